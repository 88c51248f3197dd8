"""Write patterns with only plain labels and types in them. Every other filter is a condition."""

from abc import ABC

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.graph.cypher.syntax import (
    Bounds,
    Direction,
    Element,
    Group,
    LabelExpression,
    LabelOperation,
    Path,
)
from seizu_core.graph.engines.embedded.refusals import refusal
from seizu_core.graph.engines.embedded.rewriting import operators, properties
from seizu_core.graph.engines.embedded.rewriting.code import (
    NODE,
    PATH,
    RELATIONSHIP,
    STRING,
    Code,
    Scope,
    name_text,
)
from seizu_core.graph.engines.embedded.rewriting.expressions import (
    ExpressionWriter,
    as_condition,
    where,
)

_NO_TYPE = "~NO_TYPE~"
_REVERSED: dict[Direction | None, Direction | None] = {
    "->": "<-",
    "<-": "->",
    "--": "--",
    None: None,
}
_ARROWS = {"->": "-[{}]->", "<-": "<-[{}]-", "--": "-[{}]-"}


class Matched(Struct):
    """This holds the patterns of one MATCH, as they are being written."""

    scope: Scope
    patterns: list[str] = []
    conditions: list[str] = []
    declared: list[Code] = []
    written: list[Code] = []
    nullable: list[Code] = []
    """These nodes from earlier clauses may be null."""
    derived: list[str] = []
    """No pattern binds these variables of the user's. `scope` holds an expression for each."""
    ends: list[tuple[Code, Code]] = []
    """These are the first and the last node of each pattern."""


class _Place(Struct):
    """This is a step, or the node between two steps, which several written nodes may describe."""

    parts: list[Element | Group]
    name: Code


class PatternWriter(ExpressionWriter, ABC):
    def patterns(self, paths: list[Path], outer: Scope) -> Matched:
        matched = Matched(dict(outer))
        paths = [_from_its_bound_end(path, outer) for path in paths]
        chains = [self._places(path, matched) for path in paths]
        for path, places in zip(paths, chains, strict=True):
            text = self._node(places[0], matched)
            for start, step, end in zip(places[::2], places[1::2], places[2::2], strict=False):
                if step.parts[0].bounds and end.name.text == start.name.text:
                    # On the way back to its start, the engine keeps only the `A` of `:A|B`.
                    end.name = self.context.variable("node", NODE, is_present=True)
                    matched.declared.append(end.name)
                    matched.conditions.append(f"{end.name} = {start.name}")
                text += self._step(step, start.name, matched) + self._node(end, matched)
            name = f"{matched.scope[path.variable]} = " if path.variable else ""
            matched.patterns.append(name + text)
            matched.ends.append((places[0].name, places[-1].name))
        return matched

    def group(self, group: Group, start: Code, steps: Code, matched: Matched) -> str:
        raise NotImplementedError

    def repeated(
        self, hops: list[Element], bounds: Bounds, name: Code, tests: list[str], *, is_named: bool
    ) -> str:
        """Return a relationship that repeats. In `tests`, `name` is each one as it is taken."""
        direction = hops[0].direction if len({hop.direction for hop in hops}) == 1 else None
        repeat = f"*{bounds.least}..{'' if bounds.most is None else bounds.most}"
        inside = f"{name if is_named or tests else ''}{self._types(hops)}{repeat}{where(tests)}"
        return _ARROWS[direction or "--"].format(inside)

    def filters(self, element: Element, name: Code, scope: Scope, *, labels: bool) -> list[str]:
        """Return what an element asks of `name`. Without `labels`, the pattern tests those."""
        tests = []
        written = element.labels.expression
        if written is not None and (labels or _is_computed(written)):
            tests.append(self.has_labels(name, written, scope))
        for key, value in element.properties:
            sides = [properties.lookup(self.context, name, key), self.expression(value, scope)]
            tests.append(operators.operation(self.context, "=", sides, []))
        inner = {**scope, element.variable: name} if element.variable else scope
        return [*map(as_condition, tests), *self.conditions(element.where, inner)]

    def _places(self, path: Path, matched: Matched) -> list[_Place]:
        runs: list[list[Element | Group]] = [[]]
        for part in flattened(path):
            if isinstance(part, Element) and not part.direction:
                runs[-1].append(part)
            else:
                runs += [[part], []]
        if path.variable:
            matched.scope[path.variable] = self.context.variable(path.variable, PATH)
            matched.declared.append(matched.scope[path.variable])
        return [_Place(run, self._name(run, i % 2 == 0, matched)) for i, run in enumerate(runs)]

    def _name(self, run: list[Element | Group], is_node: bool, matched: Matched) -> Code:
        scope = matched.scope
        names = [part.variable for part in run if isinstance(part, Element) and part.variable]
        known = [scope[name] for name in names if name in scope]
        kind = "node" if is_node else "list" if run[0].bounds else "relationship"
        for name in scope.keys() & names:
            hint = "Give each thing its own name, and UNWIND a list to match its items."
            scope[name].type.require(kind, of=f"`{name}` in this pattern", hint=hint)
        if is_node and known:
            if not known[-1].is_present:
                matched.nullable.append(known[-1])
            code = replace(known.pop(), type=NODE, is_present=True)
        else:  # The engine would match a bound relationship afresh, so it gets a new name.
            type_ = NODE if is_node else RELATIONSHIP.listed if run[0].bounds else RELATIONSHIP
            stem = names[0] if names else "node" if is_node else "step"
            code = self.context.variable(stem, type_, is_present=True)
            matched.declared.append(code)
        matched.conditions += [f"{code} = {other}" for other in known if other.text != code.text]
        for name in names:
            scope[name] = replace(scope.get(name, code), type=code.type, is_present=True)
        return code

    def _node(self, place: _Place, matched: Matched) -> str:
        """Write a node. On one that it has met before, the engine would read `:A|B` as `:A:B`."""
        is_new = place.name in matched.declared and place.name not in matched.written
        matched.written.append(place.name)
        labels = ""
        for element in place.parts:
            assert isinstance(element, Element)
            plain = self._plain_labels(element.labels.expression) if is_new and not labels else ""
            labels = labels or plain
            matched.conditions += self.filters(element, place.name, matched.scope, labels=not plain)
        return f"({place.name}{labels}{self._early_values(place, matched) if is_new else ''})"

    def _early_values(self, place: _Place, matched: Matched) -> str:
        """Return again the tests for a given string, so that the engine drops a node at once."""
        entries = {}
        for element in place.parts:
            for key, tree in element.properties if isinstance(element, Element) else ():
                value = self.expression(tree, matched.scope)
                is_known = not any(code.text in value.text for code in matched.declared)
                is_stored_so = key not in self.context.facts.renamed_keys
                if value.is_cheap and is_known and is_stored_so and value.type == STRING:
                    entries[key] = f"{name_text(key)}: {value}"
        return f" {{{', '.join(entries.values())}}}" if entries else ""

    def _plain_labels(self, labels: LabelExpression | None) -> str:
        """Return `:A`, `:A:B` or `:A|B`, and nothing for any other label expression."""
        if isinstance(labels, str):
            return f":{self.context.facts.label(labels)}"
        if not labels or labels.name not in ("&", "|"):
            return ""
        names = [
            self.context.facts.label(name) for name in labels.operands if isinstance(name, str)
        ]
        is_plain = len(names) == len(labels.operands)
        return ":" + labels.name.replace("&", ":").join(names) if is_plain else ""

    def _step(self, place: _Place, start: Code, matched: Matched) -> str:
        (step,) = place.parts
        if isinstance(step, Group):
            return self.group(step, start, place.name, matched)
        each = replace(place.name, type=RELATIONSHIP)
        tests = self.filters(step, each, matched.scope, labels=False)
        if step.bounds is None:
            matched.conditions += tests
            name = place.name if step.variable or tests else ""
            return _ARROWS[step.direction or "--"].format(f"{name}{self._types([step])}")
        early = self.tested_on_the_way(tests, place.name, matched)
        is_named = bool(step.variable or tests)
        return self.repeated([step], step.bounds, place.name, early, is_named=is_named)

    def tested_on_the_way(self, tests: list[str], steps: Code, matched: Matched) -> list[str]:
        """Return the tests that need nothing from the rest of the MATCH, and put off the others."""
        others = [code.text for code in matched.declared if code.text != steps.text]
        late = [test for test in tests if any(name in test for name in others)]
        if late:
            each = self.context.variable("step", RELATIONSHIP)
            test = " AND ".join(late).replace(steps.text, each.text)
            matched.conditions.append(f"all({each} IN {steps} WHERE {test}) = true")
        return [test for test in tests if test not in late]

    def _types(self, hops: list[Element]) -> str:
        """Return the graph's relationship types that fit any of the hops."""
        tests = [hop.labels.expression for hop in hops]
        fixed = [test for test in tests if test is not None and not _is_computed(test)]
        if len(fixed) < len(tests):
            return ""
        known = self.context.facts.relationship_types
        fitting = [name for name in known if any(_fits(name, test) for test in fixed)]
        types = [self.context.facts.renamed_types.get(name, name) for name in fitting]
        return ":" + "|".join(map(name_text, types or [_NO_TYPE]))


def flattened(path: Path) -> list[Element | Group]:
    """Return the parts of a path without the brackets that have no quantifier."""
    parts: list[Element | Group] = []
    for part in path.parts:
        if isinstance(part, Group) and part.path.variable:
            raise refusal("a path that is named inside brackets", "Name the whole path.")
        if isinstance(part, Group) and not part.bounds:
            parts += [*flattened(part.path), Element(where=part.where)]
        else:
            parts.append(part)
    return parts


def _from_its_bound_end(path: Path, scope: Scope) -> Path:
    """Turn a path to start at its bound end, since the engine always starts on the left."""
    elements = [part for part in path.parts if isinstance(part, Element)]
    shows_order = path.variable or any(part.bounds and part.variable for part in elements)
    if shows_order or len(elements) < len(path.parts):
        return path
    if elements[0].variable in scope or elements[-1].variable not in scope:
        return path
    return Path([replace(part, direction=_REVERSED[part.direction]) for part in elements[::-1]])


def _is_computed(labels: LabelExpression) -> bool:
    if isinstance(labels, LabelOperation):
        return labels.computed is not None or any(map(_is_computed, labels.operands))
    return False


def _fits(type_: str, test: LabelExpression) -> bool:
    if isinstance(test, str):
        return type_ == test
    fitting = [_fits(type_, operand) for operand in test.operands]
    return (
        not fitting[0] if test.name == "!" else any(fitting) if test.name == "|" else all(fitting)
    )
