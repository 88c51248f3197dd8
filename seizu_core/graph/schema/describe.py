"""This module writes a schema as compact text for a model, within a size."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.schema.model import GraphSchema, LabelProfile
from seizu_core.util.caching import cached
from seizu_core.util.masking import Masker
from seizu_core.util.text import age, compact_json

_BOOKKEEPING = ("firstseen", "lastupdated")
_IDENTIFYING = ("id", "name", "arn", "email")


class SchemaText:
    def __init__(self, schema: GraphSchema, masker: Masker) -> None:
        self._schema = schema
        self._masker = masker

    def headline(self) -> str:
        schema = self._schema
        synced = f"last synced {age(schema.last_sync)}" if schema.last_sync else "of unknown age"
        return (
            f"{schema.nodes:,} nodes with {len(schema.labels)} labels, "
            f"{schema.relationships:,} relationships, {synced}"
        )

    def names(self, profiles: Mapping[str, LabelProfile], max_chars: int) -> str:
        """Return names with their counts, commonest first."""
        ranked = sorted(profiles, key=lambda name: -profiles[name].count)
        return joined_within([f"{quote_name(n)} {profiles[n].count}" for n in ranked], max_chars)

    def label(self, label: str, max_chars: int) -> str:
        """Describe a label's properties and relationships."""
        profile = self._schema.labels[label]
        head = f"(:{quote_name(label)}) {profile.count} nodes"
        if also := self.always_with(label):
            head += ", also :" + ":".join(map(quote_name, also[:6]))
        room = max_chars - len(head) - 8
        hops = joined_within(self._hops(label), room * 2 // 5)
        properties = self.properties(profile, room - len(hops))
        return "\n  ".join(filter(None, (head, properties, hops)))

    def properties(self, profile: LabelProfile, max_chars: int) -> str:
        def rank(key: str) -> tuple[bool, ...]:
            internal = key.startswith("_") or key in _BOOKKEEPING
            flag = "boolean" in profile.properties[key].types
            return internal, key not in _IDENTIFYING, not flag

        keys = [key for key in profile.properties if not key.startswith("_module_")]
        described = [self._property(key, profile) for key in sorted(keys, key=rank)]
        return joined_within(described, max_chars)

    def patterns(self, name: str) -> list[str]:
        """Return every pattern that a label or a type takes part in, commonest first."""
        found = sorted(self._schema.patterns, key=lambda pattern: -pattern.count)
        lines = (
            f"(:{self.main_label(p.start, [name])})"
            + _hop_text("->", p.type, self.main_label(p.end, [name]))
            for p in found
            if name in (*p.start, p.type, *p.end)
        )
        return list(dict.fromkeys(lines))

    def always_with(self, label: str) -> list[str]:
        sets = [set(labels) for labels in self._schema.label_sets if label in labels]
        return sorted(set.intersection(*sets) - {label}) if sets else []

    def main_label(self, labels: Iterable[str], near: Collection[str] = ()) -> str:
        """Return the label that best names a node: one in use, or else the most specific."""
        count_of = self._schema.count_of
        return min(labels, key=lambda n: (n not in near, count_of(n), -len(n)), default="")

    @cached
    def _neighbours(self) -> dict[str, Counter[tuple[str, str, tuple[str, ...]]]]:
        """Count each label's hops by direction, type and the labels at the far end."""
        found: defaultdict[str, Counter[tuple[str, str, tuple[str, ...]]]] = defaultdict(Counter)
        for pattern in self._schema.patterns:
            for label in pattern.start:
                found[label]["->", pattern.type, tuple(pattern.end)] += pattern.count
            for label in pattern.end:
                found[label]["<-", pattern.type, tuple(pattern.start)] += pattern.count
        return found

    def _hops(self, label: str) -> list[str]:
        hops = (
            _hop_text(direction, type_, self.main_label(labels))
            for (direction, type_, labels), _ in self._neighbours[label].most_common()
        )
        return list(dict.fromkeys(hops))

    def _property(self, key: str, profile: LabelProfile) -> str:
        found = profile.properties[key]
        text = quote_name(key) + ("?" if found.count < profile.examined else "")
        if found.types != ["string"]:
            return f"{text}:{'|'.join(found.types)}"
        values = self._masker.sample_values(key, found.values)
        return f"{text}={'|'.join(map(compact_json, values))}" if values else text


def _hop_text(direction: str, type_: str, far_label: str) -> str:
    middle = f"[:{quote_name(type_)}]"
    far = f"(:{quote_name(far_label)})" if far_label else "()"
    return f"-{middle}->{far}" if direction == "->" else f"<-{middle}-{far}"


def joined_within(items: list[str], max_chars: int) -> str:
    """Join as many items as fit, and count the rest."""
    size = 0
    for index, item in enumerate(items):
        size += len(item) + 2
        if size > max_chars - 12:
            return ", ".join([*items[:index], f"+{len(items) - index} more"])
    return ", ".join(items)
