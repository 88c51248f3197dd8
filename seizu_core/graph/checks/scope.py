"""This module counts the things that a query looked among."""

from typing import NamedTuple

from msgspec.structs import replace

from seizu_core.graph.checks.absence import is_identifying
from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.lineage import is_among
from seizu_core.graph.checks.probes import ProbeWriter
from seizu_core.graph.checks.subject import conditions_on, is_container
from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.syntax import Element, Expression
from seizu_core.graph.cypher.usage import Entity, Hop

_MOST_COUNTED = 2000
# These lead to what may belong to any account.
_ACCESS = ("CAN_", "STS_", "TRUSTS", "ASSUME", "AFFECTS", "GET_SECRET", "ALLOW")


class AccountScope(NamedTuple):
    """A query is limited to these accounts."""

    container: Entity
    match: str
    """This MATCH binds each of them to `name`."""
    name: str
    path: str
    """This pattern leads from there to the subject, which it binds to `seizu_x`."""


def scope_of(subject: Element, query: CheckedQuery) -> AccountScope | None:
    reached: list[Element] = [subject]
    paths = {id(subject): f"(seizu_x{query.entity(subject).labels})"}
    for near in reached:
        for step, far, direction in _steps_to(near, query):
            relationship, entity = query.entity(step), query.entity(far)
            if is_among(far, reached) or any(n.startswith(_ACCESS) for n in relationship.names):
                continue
            hop = Hop(Entity(True), relationship, Entity(True), direction, step.repeats)
            arrow = str(hop).replace("*]", "*0..3]").removeprefix("()").removesuffix("()")
            if not is_container(entity):
                reached.append(far)
                paths[id(far)] = f"({entity.labels}){arrow}{paths[id(near)]}"
            elif found := selection(far, conditions_on(far, query), query):
                return AccountScope(entity, *found, path=arrow + paths[id(near)])
    return None


async def examined(entity: Entity, scope: AccountScope | None, query: CheckedQuery) -> int | None:
    graph = query.graph
    if not graph.is_real(entity):
        return 0
    is_affordable = query.is_cheap or query.says_none
    if scope:
        most = "" if is_affordable else f" LIMIT {_MOST_COUNTED}"
        count = await graph.figure(
            # Without the WITH, an engine may start from every one of the subjects.
            f"{scope.match} WITH DISTINCT {scope.name} MATCH ({scope.name}){scope.path} "
            f"WITH DISTINCT seizu_x{most} RETURN count(*)",
            query.params,
        )
        return None if most and count == _MOST_COUNTED else count
    if (count := graph.count(entity)) is not None:
        return count
    if not is_affordable:
        return None
    return await graph.figure(f"MATCH {entity.pattern} RETURN count(DISTINCT x)")


def merged(entities: list[Entity]) -> Entity:
    """Return an entity that stands for any of these."""
    if len(set(entities)) == 1:
        return entities[0]
    alike = [entity for entity in entities if entity.is_node == entities[0].is_node]
    return replace(alike[0], choices=frozenset().union(*(e.choices for e in alike)), via=None)


def _steps_to(
    near: Element, query: CheckedQuery
) -> list[tuple[Element, Element, syntax.Direction]]:
    """Return each hop that ends at a node: its relationship, its other end and its direction."""
    turned: dict[str, syntax.Direction] = {"->": "<-", "<-": "->"}
    home, origin = query.lineage.place(near).clause, query.lineage.origin
    steps = []
    for place, match in query.lineage.matches:
        if match is not home and (match.optional or isinstance(place.holder, syntax.Subquery)):
            continue
        for chain in match.chains:
            for left, step, right in zip(chain[::2], chain[1::2], chain[2::2], strict=False):
                direction = step.direction or "--"
                if origin(right) is near and (far := origin(left)):
                    steps.append((step, far, direction))
                elif origin(left) is near and (far := origin(right)):
                    steps.append((step, far, turned.get(direction, direction)))
    return steps


def selection(
    node: Element, conditions: list[Expression], query: CheckedQuery, *, by_name: bool = False
) -> tuple[str, str] | None:
    """Return a MATCH for what these conditions and the inline ones pick, and its variable."""
    name = quote_name(node.variable or "seizu_picked")
    inline = [
        (key, value)
        for each in query.occurrences(node)
        for key, value in each.properties
        if is_identifying(key) or not by_name
    ]
    tests = [f"{name}.{quote_name(key)} = {query.quote(value)}" for key, value in inline]
    tests += [f"({query.quote(condition)})" for condition in conditions]
    if not tests:
        return None
    used = [part for part in syntax.walk([inline, conditions]) if isinstance(part, syntax.Variable)]
    head = f"MATCH ({name}{query.entity(node).labels}) WHERE {' AND '.join(tests)}"
    if all(part.name == node.variable for part in used):
        return head, name
    if any(part.name != node.variable and query.mentions_any(part, [node]) for part in used):
        return None  # It is tested through an alias, which this MATCH would not have.
    # The name comes from an earlier clause, as in `UNWIND $names AS name`.
    from_earlier = ProbeWriter(query).before(query.lineage.place(node))
    return f"{from_earlier}\n{head}", name
