"""These checks find hops that the graph has only the other way round, or not at all."""

from collections.abc import AsyncIterator

from msgspec.structs import replace

from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.checks.sync_modules import CleanAccount
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.usage import Entity, GraphUsage, Hop
from seizu_core.graph.schema.model import GraphSchema, Pattern
from seizu_core.types.results import QueryWarning


async def impossible_hops(
    usage: GraphUsage, graph: Inspector, clean: CleanAccount
) -> AsyncIterator[QueryWarning]:
    for hop in {str(hop): hop for hop in usage.hops}.values():
        if not all(map(graph.is_real, (hop.left, hop.relationship, hop.right))):
            continue
        if not await _absent(hop, graph) or await clean.lacks_hop(hop):
            continue
        flipped = hop.flipped
        if not await _absent(flipped, graph):
            yield QueryWarning(
                code="wrong_direction",
                message=f"The graph has no {hop}: the arrow points the other way.",
                suggestions=[str(flipped)],
            )
        elif not _stays_in_place(hop, graph.schema):
            yield QueryWarning(
                code="unknown_relationship",
                message=f"The graph has no {hop}, in either direction.",
                suggestions=list(dict.fromkeys(_ways_between(hop, graph.schema)))[:3],
            )


async def broken_chains(usage: GraphUsage, graph: Inspector) -> AsyncIterator[QueryWarning]:
    """Find two hops that both exist, but never at the same unlabelled node."""
    for hop in dict.fromkeys(usage.hops):
        for onward in (hop, hop.turned):
            node, labels = onward.left, graph.labels_via(onward.left)
            if not labels or onward.may_be_absent or not _in_schema(onward, graph):
                continue
            if _in_schema(replace(onward, left=Entity(True, labels)), graph):
                continue
            rest = replace(node, via=onward).pattern
            if not onward.repeats and await graph.really_absent(f"{node.pattern} MATCH {rest}"):
                yield QueryWarning(
                    code="unknown_relationship",
                    message=f"No {node} also has {rest}. A step may be missing between them.",
                )


def joining_patterns(left: Entity, right: Entity, schema: GraphSchema) -> list[Pattern]:
    """Return the patterns that join the two directly, in either direction, commonest first."""
    found = [
        pattern
        for pattern in schema.patterns
        for a, b in ((left, right), (right, left))
        if a.fits(pattern.start) and b.fits(pattern.end)
    ]
    return sorted(found, key=lambda pattern: -pattern.count)


def _ways_between(hop: Hop, schema: GraphSchema) -> list[str]:
    """Return the other types that join a hop's ends, or else the step that it may have skipped."""
    if hop.left.is_open or hop.right.is_open:
        return []
    if patterns := joining_patterns(hop.left, hop.right, schema):
        return [str(_as_hop(pattern, hop)) for pattern in patterns]
    near, far = (hop.right, hop.left) if hop.direction == "<-" else (hop.left, hop.right)
    middles = [
        p.start for p in schema.patterns if hop.relationship.fits([p.type]) and far.fits(p.end)
    ]
    return [
        f"({near.labels})-[:{quote_name(first.type)}]->()-[{hop.relationship.labels}]->({far.labels})"
        for first in schema.patterns
        if near.fits(first.start) and first.end in middles
    ]


async def _absent(hop: Hop, graph: Inspector) -> bool:
    if _in_schema(hop, graph):
        return False
    # A path of any length is too costly to confirm, so its first few steps stand for it.
    return await graph.really_absent(str(hop).replace("*]", "*1..4]"))


def _in_schema(hop: Hop, graph: Inspector) -> bool:
    steps = graph.steps(hop)
    reached = {tuple(end) for start, end in steps if hop.left.fits(start)}
    while hop.repeats and (more := {tuple(e) for s, e in steps if tuple(s) in reached} - reached):
        reached |= more
    return any(hop.right.fits(labels) for labels in reached)


def _stays_in_place(hop: Hop, schema: GraphSchema) -> bool:
    """Return True if a hop of length zero can match."""
    return hop.may_be_absent and any(
        hop.left.fits(labels) and hop.right.fits(labels) for labels in schema.label_sets
    )


def _as_hop(pattern: Pattern, asked: Hop) -> Hop:
    forward = asked.left.fits(pattern.start) and asked.right.fits(pattern.end)
    relationship = Entity.named(pattern.type, is_node=False)
    return Hop(asked.left, relationship, asked.right, "->" if forward else "<-")
