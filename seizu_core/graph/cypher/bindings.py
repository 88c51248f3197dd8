"""Work out which labels a pattern's variables can have."""

from msgspec.structs import replace

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Element, Expression, both
from seizu_core.graph.cypher.usage import Entity, Hop, Meaning, Scope


def name_of(element: Element) -> str:
    """Return the element's variable, or for an anonymous one a name that no query uses."""
    return element.variable or f"\0{id(element)}"


def entity_of(element: Element, scope: Scope) -> Entity:
    bound = scope.get(name_of(element))
    if isinstance(bound, Entity) and element.labels.choices == syntax.ANYTHING:
        return bound
    earlier = bound.choices if isinstance(bound, Entity) else syntax.ANYTHING
    return Entity(element.direction is None, both(earlier, element.labels.choices))


def narrowed(condition: Expression | None, scope: Scope) -> dict[str, Meaning]:
    """Return the variables whose labels a condition narrows, as `WHERE n:A OR n:B` does."""
    return {
        name: Entity(bound.is_node, both(bound.choices, required))
        for name, bound in (scope.items() if condition else ())
        if isinstance(bound, Entity) and frozenset() not in (required := _labels(condition, name))
    }


def _labels(condition: Expression | None, name: str) -> syntax.Choices:
    match condition:
        case syntax.HasLabels(syntax.Variable(tested), labels) if tested == name:
            return labels.choices
        case syntax.OperatorCall("AND", [left, right]):
            return both(_labels(left, name), _labels(right, name))
        case syntax.OperatorCall("OR", [left, right]):
            return _labels(left, name) | _labels(right, name)
    return syntax.ANYTHING


def placed_by_hops(chain: list[Element], scope: Scope) -> dict[str, Meaning]:
    """Return the nodes with no label, each with the first single hop that it is part of."""
    placed: dict[str, Meaning] = {}
    for left, step, right in zip(chain[::2], chain[1::2], chain[2::2], strict=False):
        for near, far in ((left, right), (right, left)):
            node, other = entity_of(near, scope), replace(entity_of(far, scope), via=None)
            if node == Entity(is_node=True) and not step.repeats:
                hop = Hop(node, entity_of(step, scope), other, step.direction or "--")
                via = hop if near is left else hop.flipped
                placed.setdefault(name_of(near), replace(node, via=via))
    return placed
