"""This module suggests the names that would fit where a query put a wrong one."""

from collections.abc import Collection

from msgspec.structs import replace

from seizu_core.graph.checks.directions import joining_patterns
from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.checks.nouns import vendor_of
from seizu_core.graph.cypher.usage import Entity, GraphUsage, Hop
from seizu_core.graph.renames import label_in
from seizu_core.graph.schema.model import Pattern
from seizu_core.util.search_terms import name_terms
from seizu_core.util.text import closest

_MOST = 3
_ANY_NODE = Entity(is_node=True)


def nearest(name: str, known: Collection[str]) -> list[str]:
    """Return names near in spelling, then in meaning, as `Server` is to `EC2Instance`."""
    wanted = name_terms(name)
    alike = [other for other in known if wanted and wanted <= name_terms(other)]
    by_meaning = sorted(alike, key=lambda other: (other.startswith("_"), len(other), other))
    spelt_alike = [other for other in closest(name, known) if _shares_a_word(name, other)]
    return list(dict.fromkeys(spelt_alike + by_meaning))[:_MOST]


def labels_meant(label: str, usage: GraphUsage, graph: Inspector) -> list[str]:
    vendor = vendor_of(label)
    keys = {field.key for field in usage.fields if label in field.owner.names} - {"id", "name"}
    hops = [hop for each in usage.hops for hop in (each, each.turned) if label in hop.left.names]
    fitting = [
        name
        for name, profile in graph.schema.labels.items()
        if _is_same_name(label, name)
        or name == label_in(graph.schema, label)
        or (
            (vendor is None or vendor_of(name) == vendor)
            and (not keys or not graph.schema.exact or not keys.isdisjoint(profile.properties))
            and all(_can_take(name, hop, graph) for hop in hops)
        )
    ]
    return nearest(label, fitting)


def types_meant(type_: str, usage: GraphUsage, graph: Inspector) -> list[str]:
    hops = [hop for hop in usage.hops if type_ in hop.relationship.names]
    fitting = list(graph.schema.relationship_types)
    for hop in hops:
        joining = [pattern.type for pattern in _joining(hop, graph)]
        fitting = [name for name in dict.fromkeys(joining) if name in fitting]
    fitting += [name for name in graph.schema.relationship_types if _is_same_name(type_, name)]
    is_pinned = any(
        _is_labelled(hop.left, graph) and _is_labelled(hop.right, graph) for hop in hops
    )
    return nearest(type_, fitting) or (fitting[:_MOST] if is_pinned else [])


def _joining(hop: Hop, graph: Inspector) -> list[Pattern]:
    left, right = (end if graph.is_real(end) else _ANY_NODE for end in (hop.left, hop.right))
    if not hop.repeats:
        return joining_patterns(left, right, graph.schema)
    return [p for end in (left, right) for p in joining_patterns(end, _ANY_NODE, graph.schema)]


def _can_take(label: str, hop: Hop, graph: Inspector) -> bool:
    """Return True unless the graph has the hop's type, and never at this label."""
    if hop.may_be_absent or not graph.is_real(hop.relationship):
        return True
    placed = replace(hop, left=Entity.named(label))
    return any(hop.relationship.fits([pattern.type]) for pattern in _joining(placed, graph))


def _is_labelled(node: Entity, graph: Inspector) -> bool:
    return not node.is_open and graph.is_real(node)


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _is_same_name(name: str, other: str) -> bool:
    """Return True if they differ only in case, underscores or a plural."""
    first, second = (_plain(each).removesuffix("s") for each in (name, other))
    return first == second


def _shares_a_word(name: str, other: str) -> bool:
    """Return False for names with only a few letters in common, as `CAN_READ` and `CREATED`."""
    from rapidfuzz.distance import OSA

    first, second = sorted((_plain(name), _plain(other)), key=len)
    is_slip = OSA.distance(first, second) <= max(1, len(first) // 4)
    return is_slip or first in second or not name_terms(name).isdisjoint(name_terms(other))
