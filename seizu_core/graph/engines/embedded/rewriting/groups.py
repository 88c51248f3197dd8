"""Write a quantified path, such as `((a)-->(b) WHERE a.up)+`, as one relationship that repeats.

The engine's own takes a loop twice, and loses filters.
"""

from abc import ABC

from msgspec.structs import replace

from seizu_core.graph.cypher.syntax import Bounds, Element, Group
from seizu_core.graph.engines.embedded.refusals import refusal
from seizu_core.graph.engines.embedded.rewriting.code import (
    INTEGER,
    NODE,
    RELATIONSHIP,
    Code,
    Scope,
    case,
)
from seizu_core.graph.engines.embedded.rewriting.patterns import Matched, PatternWriter, flattened


class GroupWriter(PatternWriter, ABC):
    def group(self, group: Group, start: Code, steps: Code, matched: Matched) -> str:
        parts = flattened(group.path)
        elements = [part for part in parts if isinstance(part, Element) and not part.bounds]
        hops = [element for element in elements if element.direction]
        if len(elements) < len(parts) or not hops or not group.bounds:
            raise refusal("this quantified path", "Give it a relationship, and one quantifier.")
        outer, size = dict(matched.scope), len(hops)
        early = self._tests_of_each_step(group, elements, steps, outer) if size == 1 else []
        early = self.tested_on_the_way(early, steps, matched)

        along = self.context.variable("nodes", NODE.listed)
        first = self.context.variable("first", INTEGER)
        nodes = [Code(f"{along}[{first} + {i}]", NODE, True, True) for i in range(size + 1)]
        taken = [Code(f"{steps}[{first} + {i}]", RELATIONSHIP, True, True) for i in range(size)]
        tests, bound = self._round(group, elements, nodes, taken, outer)
        rounds = f"{first} IN range(0, size({steps}) - {size}, {size})"

        def with_nodes(text: str) -> str:
            if along.text not in text:
                return text
            return f"head([{along} IN [{self._nodes_along(start, steps)}] | {text}])"

        if size > 1:
            matched.conditions.append(f"size({steps}) % {size} = 0")
        if tests and (size > 1 or hops[0].direction == "--"):
            test = with_nodes(f"all({rounds} WHERE {' AND '.join(tests)})")
            matched.conditions.append(f"{test} = true")
        for name, code in bound.items():
            matched.scope[name] = Code(
                case((f"{steps} IS NOT NULL", with_nodes(f"[{rounds} | {code}]"))), code.type.listed
            )
            matched.derived.append(name)
        least, most = group.bounds.least, group.bounds.most
        bounds = Bounds(least * size, None if most is None else most * size)
        return self.repeated(hops, bounds, steps, early, is_named=True)

    def _tests_of_each_step(
        self, group: Group, elements: list[Element], steps: Code, scope: Scope
    ) -> list[str]:
        """Return the tests of each step. With no direction, it may fit either way round."""
        step = replace(steps, type=RELATIONSHIP)
        ends = [Code(f"{side}Node({step})", NODE, True, True) for side in ("start", "end")]
        (direction,) = (element.direction for element in elements if element.direction)
        orders = {"->": [ends], "<-": [ends[::-1]], "--": [ends, ends[::-1]]}[direction]
        ways = [self._round(group, elements, nodes, [step], scope)[0] for nodes in orders]
        if len(ways) == 1 or not ways[0]:
            return ways[0]
        return ["(" + " OR ".join(f"({' AND '.join(tests)})" for tests in ways) + ")"]

    def _round(
        self,
        group: Group,
        elements: list[Element],
        nodes: list[Code],
        steps: list[Code],
        outer: Scope,
    ) -> tuple[list[str], Scope]:
        """Return the tests of one round through the group, and its variables in that round."""
        tests: list[str] = []
        bound: Scope = {}
        placed, index = [], 0
        is_mixed = len({element.direction for element in elements if element.direction}) > 1
        for element in elements:
            code = steps[index] if element.direction else nodes[index]
            placed.append((element, code))
            if element.variable and bound.setdefault(element.variable, code) != code:
                tests.append(f"{bound[element.variable]} = {code}")
            if is_mixed and element.direction in ("->", "<-"):
                side = "start" if element.direction == "->" else "end"
                tests.append(f"{side}Node({code}) = {nodes[index]}")
            index += element.direction is not None
        scope = {**outer, **bound}
        for element, code in placed:
            tests += self.filters(
                element, code, scope, labels=len(steps) > 1 or not element.direction
            )
        return tests + self.conditions(group.where, scope), bound

    def _nodes_along(self, start: Code, steps: Code) -> str:
        seen = self.context.variable("seen", NODE.listed)
        step = self.context.variable("step", RELATIONSHIP)
        is_forward = f"startNode({step}) = last({seen})"
        following = case((is_forward, f"endNode({step})"), otherwise=f"startNode({step})")
        return f"reduce({seen} = [{start}], {step} IN {steps} | {seen} + [{following}])"
