"""This check finds labels, relationship types and properties that the graph does not have."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator

from msgspec.structs import replace

from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.checks.suggestions import labels_meant, nearest, types_meant
from seizu_core.graph.checks.sync_modules import CleanAccount
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.usage import Entity, Field, GraphUsage
from seizu_core.types.results import QueryWarning


async def unknown_names(
    usage: GraphUsage, graph: Inspector, clean: CleanAccount
) -> AsyncIterator[QueryWarning]:
    labels, types = graph.schema.labels, graph.schema.relationship_types
    for label in dict.fromkeys(usage.labels):
        if label not in labels and not await clean.lacks_label(label):
            yield QueryWarning(
                code="unknown_label",
                message=f"The graph has no data with the label {quote_name(label)}.",
                suggestions=labels_meant(label, usage, graph),
                subject=label,
            )
    for type_ in dict.fromkeys(usage.types):
        if type_ not in types and not await _is_clean_type(type_, usage, clean):
            yield QueryWarning(
                code="unknown_relationship",
                message=f"The graph has no relationship of the type {quote_name(type_)}.",
                suggestions=types_meant(type_, usage, graph),
            )
    for warning in _unknown_parts(usage, graph):
        yield warning
    for node in dict.fromkeys(usage.nodes):
        if await _never_together(node, graph):
            yield QueryWarning(
                code="unknown_label", message=f"No node has all the labels {node.labels[1:]}."
            )
    async for warning in _unknown_properties(usage, graph, clean):
        yield warning
    for key, keys in usage.missing_keys.items():
        yield QueryWarning(
            code="unknown_property",
            message=f"The query reads the key {quote_name(key)} from a map built without it.",
            suggestions=nearest(key, keys),
        )


async def _is_clean_type(type_: str, usage: GraphUsage, clean: CleanAccount) -> bool:
    alone = Entity.named(type_, is_node=False)
    hops = [hop for hop in usage.hops if type_ in hop.relationship.names]
    verdicts = [await clean.lacks_hop(replace(hop, relationship=alone)) for hop in hops]
    return bool(hops) and all(verdicts)


def _unknown_parts(usage: GraphUsage, graph: Inspector) -> Iterator[QueryWarning]:
    for subject, part in usage.name_parts:
        names = graph.catalogue(Entity(subject.is_node))
        near = [name for name in names if part.lower() in name.lower()]
        if not any(part in name for name in near):
            yield QueryWarning(
                code="unknown_label" if subject.is_node else "unknown_relationship",
                message=f"No {'label' if subject.is_node else 'relationship type'} "
                f"contains {part!r}.",
                suggestions=near[:3],
                subject=part,
            )


async def _never_together(node: Entity, graph: Inspector) -> bool:
    if min(map(len, node.choices)) < 2 or not graph.is_real(node):
        return False
    seen = any(names <= set(found) for names in node.choices for found in graph.schema.label_sets)
    return not seen and await graph.really_absent(node.pattern)


async def _unknown_properties(
    usage: GraphUsage, graph: Inspector, clean: CleanAccount
) -> AsyncIterator[QueryWarning]:
    spared = Counter(
        field.source
        for fields in usage.fallbacks
        for field in fields
        if _is_spare(field, fields, graph)
    )
    for owner, key in Counter(field.source for field in usage.fields) - spared:
        if not graph.is_real(owner) or not await graph.lacks(Field(owner, key)):
            continue
        graph.faulty.add((owner, key))
        if not await clean.lacks_property(Field(owner, key)):
            yield QueryWarning(
                code="unknown_property",
                message=f"No {owner} has the property {quote_name(key)}.",
                suggestions=nearest(key, _keys(owner, graph)),
            )


def _is_spare(field: Field, fallbacks: list[Field], graph: Inspector) -> bool:
    """Return True if a `coalesce` only tries a property that is absent, and misspells none."""
    untried = _keys(field.owner, graph) - {other.key for other in fallbacks}
    misspelt = any(_letters(key) == _letters(field.key) for key in untried)
    return not misspelt and any(map(graph.properties, fallbacks))


def _letters(key: str) -> list[str]:
    return sorted(key.lower().replace("_", "").removesuffix("s"))


def _keys(owner: Entity, graph: Inspector) -> set[str]:
    return {key for profile in graph.profiles(owner) for key in profile.properties}
