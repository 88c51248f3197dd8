"""Write MATCH, and the search for shortest paths.

The engine finds one shortest path between two bound nodes correctly, and can test each
relationship on the way. It knows no selector, and tests a WHERE only on the path that it has found.
"""

from abc import ABC

from msgspec.structs import replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Bounds, Element, Expression, Match, Path, conjuncts
from seizu_core.graph.engines.embedded.refusals import refusal
from seizu_core.graph.engines.embedded.rewriting.code import (
    ANY,
    BOOLEAN,
    INTEGER,
    NODE,
    PATH,
    RELATIONSHIP,
    Code,
    Scope,
    case,
)
from seizu_core.graph.engines.embedded.rewriting.expressions import (
    as_condition,
    clause_where,
    where,
)
from seizu_core.graph.engines.embedded.rewriting.groups import GroupWriter
from seizu_core.graph.engines.embedded.rewriting.patterns import Matched


class MatchWriter(GroupWriter, ABC):
    def match(self, clause: Match, outer: Scope) -> tuple[str, Scope]:
        if not any(path.selector for path in clause.patterns):
            matched = self.patterns(clause.patterns, outer)
            matched.conditions += self.conditions(clause.where, matched.scope)
            text, scope = self._written(matched, optional=clause.optional)
        else:
            text, scope = self._search(clause, outer)
            if clause.optional:
                new = {code.text: code for name, code in scope.items() if name not in outer}
                text = (
                    f"OPTIONAL CALL ({names(outer)}) {{ {text} RETURN {names(new) or '1 AS one'} }}"
                )
        if clause.optional:
            scope = {name: replace(code, is_present=False) for name, code in scope.items()} | outer
        return text, scope

    def _written(self, matched: Matched, *, optional: bool = False) -> tuple[str, Scope]:
        opening, variables = "", [*matched.declared, *matched.scope.values()]
        if matched.nullable:  # The engine would bind a null node afresh, to any node that fits.
            are_bound = " AND ".join(f"{node} IS NOT NULL" for node in matched.nullable)
            if optional:
                may_match = self.context.variable("bound", BOOLEAN)
                opening = f"WITH *, ({are_bound}) AS {may_match} "
                matched.conditions.insert(0, f"{may_match} = true")
            else:
                opening = f"WITH * WHERE {are_bound} "
        tests = clause_where(matched.conditions, variables)
        text = f"MATCH {', '.join(matched.patterns)}{tests}"
        scope, items = dict(matched.scope), []
        for name in matched.derived:
            scope[name] = self.context.variable(name, scope[name].type)
            items.append(f"{matched.scope[name]} AS {scope[name]}")
        text += f" WITH *, {', '.join(items)}" if items else ""
        return opening + ("OPTIONAL " if optional else "") + text, scope

    def _search(self, clause: Match, outer: Scope) -> tuple[str, Scope]:
        """Match the ends and the other patterns, search, and test what is left of the WHERE."""
        searches = [path for path in clause.patterns if path.selector and _is_one_step(path)]
        if any(path.selector and not _is_one_step(path) for path in clause.patterns):
            return self._enumerated(clause, outer)
        plain = [path for path in clause.patterns if not path.selector]
        ends = [Path([path.parts[index]]) for path in searches for index in (0, -1)]
        matched = self.patterns([*ends, *plain], outer)
        unknown = [_bound_by(path) for path in searches]
        pending = conjuncts(clause.where)
        for condition in _taken(pending, without=set().union(*unknown)):
            matched.conditions += self.conditions(condition, matched.scope)
        text, scope = self._written(matched)
        for index, path in enumerate(searches):
            ready = _taken(pending, without=set().union(*unknown[index + 1 :]))
            start, end = matched.ends[2 * index][0], matched.ends[2 * index + 1][0]
            search, scope = self._between(start, end, path, ready, scope)
            text += f" {search}"
        return text, scope

    def _between(
        self, start: Code, end: Code, path: Path, conditions: list[Expression], outer: Scope
    ) -> tuple[str, Scope]:
        step, selector = path.parts[1], path.selector
        assert isinstance(step, Element)
        assert selector
        found = self.context.variable(path.variable or "path", PATH, is_present=True)
        each = self.context.variable("step", RELATIONSHIP, is_present=True)
        scope = dict(outer)
        if path.variable:
            scope[path.variable] = found
        if step.variable:
            is_list = step.bounds or selector.is_function
            text = f"relationships({found})" + ("" if is_list else "[0]")
            scope[step.variable] = Code(text, RELATIONSHIP.listed if is_list else RELATIONSHIP)
        bounds = step.bounds or Bounds(1, 1)
        on_the_way = self.filters(step, each, outer, labels=False)
        before, on_whole, after = [], [], []
        for condition in conditions:
            if not selector.is_function:
                after += self.conditions(condition, scope)
            elif tests := self._on_each_step(condition, path, each, (start, end), outer):
                on_the_way.append(tests[0])
                before += tests[1:]
            elif (most := _longest(condition, path)) is not None and most >= bounds.least:
                bounds = Bounds(
                    bounds.least, min(most, most if bounds.most is None else bounds.most)
                )
            else:
                on_whole += self.conditions(condition, scope)
        if selector.is_function and bounds.least:  # Neo4j never searches from a node to itself.
            before.append(f"{start} <> {end}")

        def pattern(least: int) -> str:
            within = Bounds(least, bounds.most)
            return (
                f"({start}){self.repeated([step], within, each, on_the_way, is_named=False)}({end})"
            )

        function = "allShortestPaths" if selector.groups else "shortestPath"
        text = f"WITH *{clause_where(before, [start, end, *outer.values()])} " if before else ""
        if selector.is_function and not on_whole and bounds.least <= 1:
            text += f"MATCH {found} = {function}({pattern(bounds.least)})"
        else:
            quick = f"MATCH {found} = {function}({pattern(0)})"
            every = f"MATCH {found} = {pattern(bounds.least)}"
            text += self._with_fallback(found, quick, every, on_whole, selector, bounds.least)
        matched = Matched(scope, derived=[step.variable] if step.variable else [])
        for name in matched.derived:
            code, scope[name] = scope[name], self.context.variable(name, scope[name].type)
            text += f" WITH *, {code} AS {scope[name]}"
        return text + (
            f" WITH *{clause_where(after, [found, *scope.values()])}" if after else ""
        ), scope

    def _with_fallback(
        self,
        path: Code,
        quick: str,
        every: str,
        tests: list[str],
        selector: syntax.Selector,
        least: int,
    ) -> str:
        """As Neo4j does, go through every path only if the shortest does not fit."""
        shortest, fitting = (self.context.variable("paths", PATH.listed) for _ in range(2))
        one, other, third = (self.context.variable("path", PATH) for _ in range(3))

        def about(text: str, name: Code) -> str:
            return text.replace(path.text, name.text)

        fits = about(where([f"length({path}) >= {least}", *tests]), other)
        chosen = self._chosen(third.text, f"length({third})", [], selector)
        search = about(every + clause_where(tests, [path]), third)
        all_paths = f"COLLECT {{ {search} {chosen} RETURN {third} }}"
        is_enough = f"size({fitting}) > 0" if selector.count == 1 else "(false)"
        paths = case((f"size({shortest}) = 0", "[]"), (is_enough, fitting), otherwise=all_paths)
        return (
            f"WITH *, COLLECT {{ {about(quick, one)} RETURN {one} }} AS {shortest} "
            f"WITH *, [{other} IN {shortest}{fits} | {other}] AS {fitting} UNWIND {paths} AS {path}"
        )

    def _chosen(self, value: str, length: str, keys: list[str], selector: syntax.Selector) -> str:
        """Return clauses that keep the shortest values for each key, under the name `value`."""
        size = self.context.variable("length", INTEGER)
        equals, ranked, best = (self.context.variable("paths", ANY) for _ in range(3))
        by = "".join(f"{key}, " for key in dict.fromkeys(keys))
        if selector.groups:
            text = f"WITH {by}{length} AS {size}, collect({value}) AS {equals} ORDER BY {size} "
        else:
            text = f"WITH {by}{length} AS {size}, [{value}] AS {equals} ORDER BY {size} "
        if not keys:
            return f"{text}LIMIT {selector.count} UNWIND {equals} AS {value}"
        return (
            f"{text}WITH {by}collect({equals}) AS {ranked} "
            f"UNWIND {ranked}[..{selector.count}] AS {best} UNWIND {best} AS {value}"
        )

    def _enumerated(self, clause: Match, outer: Scope) -> tuple[str, Scope]:
        """Choose among all the paths of a pattern that has several steps."""
        path = clause.patterns[0]
        if len(clause.patterns) > 1 or not path.selector or path.selector.is_function:
            raise refusal(
                "this search for a shortest path",
                "Give it a MATCH of its own, and in shortestPath() one relationship.",
            )
        name = path.variable or "\0"
        matched = self.patterns([replace(path, variable=name)], outer)
        text, scope = self._written(matched)
        new = {name: code for name, code in scope.items() if name not in outer}
        row = self.context.variable("row", ANY)
        start, end = (code.text for code in matched.ends[0])
        text += f" WITH *, [{', '.join(map(str, new.values()))}] AS {row} "
        text += self._chosen(row.text, f"length({scope[name]})", [start, end], path.selector)
        scope |= {name: self.context.variable(name, code.type) for name, code in new.items()}
        items = ", ".join(f"{row}[{index}] AS {scope[name]}" for index, name in enumerate(new))
        text = f"CALL ({names(outer)}) {{ {text} RETURN {items} }}"
        scope.pop("\0", None)
        tests = self.conditions(clause.where, scope)
        return text + (f" WITH *{clause_where(tests, scope.values())}" if tests else ""), scope

    def _on_each_step(
        self, condition: Expression, path: Path, step: Code, ends: tuple[Code, Code], scope: Scope
    ) -> list[str]:
        """For `all` or `none` of a path's parts, return a test of each step, then of its ends."""
        match condition:
            case syntax.Iteration("all" | "none" as name, item, source, test) if test:
                if (syntax.names_in(test) - {item}) & _bound_by(path):
                    return []
            case _:
                return []

        def passes(code: Code) -> str:
            result = self.predicate(test, {**scope, item: code})
            return as_condition(result) if name == "all" else f"{result} = false"

        match source:
            case syntax.Variable(steps) if steps in _bound_by(path):
                return [passes(step)]
            case syntax.OperatorCall("relationships", [syntax.Variable(path.variable)]):
                return [passes(step)]
            case syntax.OperatorCall("nodes", [syntax.Variable(path.variable)]):
                sides = (Code(f"{side}Node({step})", NODE, True, True) for side in ("start", "end"))
                return [" AND ".join(map(passes, sides)), *map(passes, ends)]
        return []


def names(scope: Scope) -> str:
    return ", ".join(dict.fromkeys(code.text for code in scope.values()))


def _is_one_step(path: Path) -> bool:
    elements = [part for part in path.parts if isinstance(part, Element)]
    return len(path.parts) == len(elements) == 3 and elements[1].direction is not None


def _bound_by(path: Path) -> set[str]:
    step = path.parts[1]
    found = (path.variable, step.variable if isinstance(step, Element) else None)
    return {name for name in found if name}


def _taken(conditions: list[Expression], without: set[str]) -> list[Expression]:
    """Remove and return the conditions that need none of these variables."""
    ready = [condition for condition in conditions if not syntax.names_in(condition) & without]
    conditions[:] = [condition for condition in conditions if syntax.names_in(condition) & without]
    return ready


def _longest(condition: Expression, path: Path) -> int | None:
    match condition:
        case syntax.OperatorCall(
            "<" | "<=" as operator,
            [
                syntax.OperatorCall("length", [syntax.Variable(path.variable)]),
                syntax.Constant(int(n)),
            ],
        ):
            return n - 1 if operator == "<" else n
    return None
