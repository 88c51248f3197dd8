"""This module sorts a schema's labels into sorts of nodes, their other names, and their families.

Cartography puts several labels on a node: its own (`AWSS3Bucket`), an old name for that
(`S3Bucket`), and one that nodes of other sorts share (`ObjectStorage`), which makes a family.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from seizu_core.graph.schema.model import GraphSchema, LabelProfile
from seizu_core.graph.schema.ontology import LabelEntry, ontology
from seizu_core.util.caching import cached

_BOOKKEEPING = ("_module_", "_sub_resource_")
_HUB_KINDS = frozenset({"Tenant", "Tag"})
# These were AWS's own labels before other providers' nodes could have them too.
_ONCE_OF_AWS = frozenset(
    "IpPermissionInbound IpRange IpRule LoadBalancerV2 MfaDevice NetworkInterface".split()
)
CONTAINMENT = "RESOURCE"
"""Everything hangs off its account by this type, so it explains little."""


class Link(NamedTuple):
    start: str
    type: str
    end: str

    def far_from(self, label: str) -> str:
        return self.end if label == self.start else self.start


class SchemaMap:
    def __init__(self, schema: GraphSchema) -> None:
        self.schema = schema
        self.entries = {label: e for label in schema.labels if (e := self._entry(label))}
        """This has what Cartography says of each label that it wrote."""
        self._aliases = {label for label in schema.labels if self._is_alias(label)}
        self._mains = {tuple(labels): self._main(labels) for labels in schema.label_sets if labels}
        sorts: defaultdict[str, set[str]] = defaultdict(set)
        for labels, main in self._mains.items():
            for label in labels:
                sorts[label].add(main)
        self.stands_for: dict[str, str] = {}
        """This has the label under which each label of the graph is described."""
        self.members: dict[str, list[str]] = {}
        """This has the sorts of nodes in each family."""
        self.carried: defaultdict[str, list[str]] = defaultdict(list)
        """This has the other labels, old names apart, that nodes of each sort have."""
        for label in schema.labels.keys() - self._aliases:
            own = sorted(sorts.get(label) or {label})
            self.stands_for[label] = label if own[1:] else own[0]
            if own[1:]:
                self.members[label] = [sort for sort in own if sort != label]
            for sort in own:
                self.carried[sort] += [label] if label != sort else []
        for label in self._aliases:
            if (current := _current_name(label)) in self.stands_for:
                self.stands_for[label] = self.stands_for[current]
        self.sorts = {main for own in sorts.values() for main in own} - self._aliases
        self.labels = sorted(set(self.stands_for.values()))
        """These are the sorts and the families."""

    def provider(self, label: str) -> str:
        entry = self.entries.get(label)
        is_shared = label in self.members and label in (*ontology().kinds, "Dependency")
        return entry.provider if entry and not is_shared else ""

    @cached
    def kinds(self) -> dict[str, set[str]]:
        """Return every name for each label's nodes, even one that this graph does not use."""
        found = {label: {label, *self.carried.get(label, ())} for label in self.labels}
        for label in found.keys() & self.entries.keys():
            found[label].update(self.entries[label].kinds.split(), [_current_name(label)])
        return found

    @cached
    def hubs(self) -> set[str]:
        """Return the accounts and tags, which are next to everything and so join nothing."""
        owners = Counter(link.start for link in self.links if link.type == CONTAINMENT)
        named = {label for label, kinds in self.kinds.items() if kinds & _HUB_KINDS}
        return named | {label for label, count in owners.items() if count > 3}

    @cached
    def links(self) -> list[Link]:
        """Return the relationship patterns between sorts."""
        found = (
            Link(self._sort(pattern.start), pattern.type, self._sort(pattern.end))
            for pattern in sorted(self.schema.patterns, key=lambda pattern: -pattern.count)
        )
        return list(dict.fromkeys(found))

    @cached
    def links_of(self) -> defaultdict[str, list[Link]]:
        found: defaultdict[str, list[Link]] = defaultdict(list)
        for link in self.links:
            for label in {link.start, link.end}:
                found[label].append(link)
        return found

    @cached
    def neighbours(self) -> dict[str, set[str]]:
        """Return the sorts next to each label, less what an account merely holds."""
        return {
            label: {
                link.far_from(label)
                for link in self.links_of[label]
                if not (label in self.hubs and link.type in (CONTAINMENT, "TAGGED"))
            }
            - {label, ""}
            for label in self.labels
        }

    @cached
    def keys(self) -> dict[str, list[str]]:
        """Return each label's properties that are worth describing."""
        return {label: self._keys(label) for label in self.labels}

    def own_keys(self, profile: LabelProfile) -> list[str]:
        """Return the properties of a label or type, less Cartography's bookkeeping."""
        times = ("firstseen", "lastupdated") if self.entries else ()
        return [k for k in profile.properties if k not in times and not k.startswith(_BOOKKEEPING)]

    def always_with(self, label: str) -> list[str]:
        """Return the other labels that every node of this one has, old names apart."""
        sets = [set(labels) for labels in self._mains if label in labels]
        return sorted(set.intersection(*sets) - self._aliases - {label}) if sets else []

    def _keys(self, label: str) -> list[str]:
        """A family has only the properties that its sorts share, or that the ontology maps."""
        profile = self.schema.labels[label]
        keys = self.own_keys(profile)
        if label in self.sorts or label not in self.members:
            return keys
        shared = [key for key in keys if profile.properties[key].count > profile.examined * 2 / 3]
        mapped = [key for key in keys if key.startswith("_ont_") and label in ontology().kinds]
        return [*mapped, *(key for key in shared if not key.startswith("_ont_"))]

    def _sort(self, labels: list[str]) -> str:
        return self._mains.get(tuple(labels)) or self._main(labels)

    def _main(self, labels: Iterable[str]) -> str:
        def rank(label: str) -> tuple[bool, bool, int, int]:
            is_general = label in ontology().kinds or label not in self.entries
            return label in self._aliases, is_general, self.schema.count_of(label), -len(label)

        return min(labels, key=rank, default="")

    def _entry(self, label: str) -> LabelEntry | None:
        entry = ontology().labels.get(current := _current_name(label))
        if entry is None:
            return None
        # Any graph may have a `User` or a `Device`, and mean something else by it.
        is_prefixed = bool(entry.provider) and current.lower().startswith(entry.provider[:3])
        was_synced = "lastupdated" in self.schema.labels[label].properties
        return entry if is_prefixed or was_synced else None

    def _is_alias(self, label: str) -> bool:
        if label == "Ontology":  # It only marks what Cartography's ontology step wrote.
            return [label] not in self.schema.label_sets
        current, count_of = _current_name(label), self.schema.count_of
        return current != label and count_of(current) == count_of(label)


_latest: list[SchemaMap] = []


def map_of(schema: GraphSchema) -> SchemaMap:
    """Return the schema's map. A turn needs it several times, so the latest is kept."""
    for known in _latest[:1]:
        if known.schema is schema:
            return known
    made = SchemaMap(schema)
    _latest[:] = [made]
    return made


def _current_name(label: str) -> str:
    if label in _ONCE_OF_AWS:
        return f"AWS{label}"
    return ontology().aliases.get(label, label)
