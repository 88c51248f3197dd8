"""This module builds a schema from nodes and relationships, in bounded memory."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from seizu_core.graph.schema.model import GraphSchema, LabelProfile, Pattern, PropertyProfile
from seizu_core.util.masking import Masker

Labels = tuple[str, ...]

_MOST_VALUES = 8
_LONGEST_VALUE = 40
_MOST_LAGGING_NAMES = 200
_MOST_SHAPES = 32
_SCALARS = frozenset({str, int, float, bool})
_HOUR = 3600
# Accounts are synced one after another, so only a gap of over a day means "not seen".
_LAG_HOURS = 25
_FIRST_PLAUSIBLE_SYNC = 1_420_070_400  # 2015
_DATE_TEXT = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d)")
_TYPE_NAMES: dict[type, str] = {
    str: "string",
    int: "integer",
    float: "float",
    bool: "boolean",
    list: "list",
    dict: "map",
    date: "date",
    datetime: "datetime",
    bytes: "string",
}


def sync_time(update_tag: object) -> float | None:
    """Return the time that Cartography's tag stands for, if any. It may be any integer."""
    if type(update_tag) is not int:
        return None
    latest = time.time() + 24 * _HOUR
    readings = (update_tag, update_tag / 1000)
    return next((t for t in readings if _FIRST_PLAUSIBLE_SYNC <= t <= latest), None)


def lags_behind(seen: float, last_sync: float) -> bool:
    """Return True if the sync at `last_sync` did not see a node that was last seen at `seen`."""
    return seen // _HOUR < last_sync // _HOUR - _LAG_HOURS


class _Tally:
    """This counts what was seen on the nodes of one label set, or relationships of one type."""

    def __init__(self) -> None:
        self.count = 0
        self._types: Counter[tuple[str, type]] = Counter()
        self._shapes: Counter[tuple[Any, ...]] = Counter()
        self.values: defaultdict[str, dict[Any, None]] = defaultdict(dict)
        self.varied: set[str] = set()
        self.last_sync = 0.0
        self.tags: Counter[int] = Counter()
        self.names: defaultdict[int, list[str]] = defaultdict(list)

    def add(self, properties: Mapping[str, Any]) -> None:
        self.count += 1
        # Most records have the keys and types of an earlier one, and are counted in one step.
        self._shapes[(*properties, *map(type, properties.values()))] += 1
        if len(self._shapes) > _MOST_SHAPES:
            self._count_shapes()
        for key in properties.keys() - self.varied:
            value, seen = properties[key], self.values[key]
            if type(value) in _SCALARS and value in seen:
                continue
            if isinstance(value, str | int | float):
                seen[value[: _LONGEST_VALUE + 1] if isinstance(value, str) else value] = None
            if len(seen) > _MOST_VALUES or not seen:
                self.varied.add(key)

    def types(self) -> Counter[tuple[str, type]]:
        self._count_shapes()
        return self._types

    def _count_shapes(self) -> None:
        for shape, times in self._shapes.items():
            half = len(shape) // 2
            for key_and_type in zip(shape[:half], shape[half:], strict=True):
                self._types[key_and_type] += times
        self._shapes.clear()

    def add_sync(self, properties: Mapping[str, Any]) -> None:
        if when := sync_time(properties.get("lastupdated")):
            self.last_sync = max(self.last_sync, when)
            hour = int(when // _HOUR)
            self.tags[hour] += 1
            if self.tags[hour] <= _MOST_LAGGING_NAMES:
                names = (properties.get("id"), properties.get("name"))
                self.names[hour] += [name for name in names if isinstance(name, str)]


class SchemaBuilder:
    def __init__(self) -> None:
        self._nodes: defaultdict[Labels, _Tally] = defaultdict(_Tally)
        self._relationships: defaultdict[str, _Tally] = defaultdict(_Tally)
        self._label_sets: set[Labels] = set()
        self._patterns: Counter[tuple[Labels, str, Labels]] = Counter()

    def add_node(
        self, labels: Labels, properties: Mapping[str, Any], *, sampled_for: str | None = None
    ) -> None:
        """Add a node. A sample taken for one label counts for that label alone."""
        self._label_sets.add(labels)
        tally = self._nodes[labels if sampled_for is None else (sampled_for,)]
        tally.add(properties)
        tally.add_sync(properties)

    def add_relationship(self, type_: str, properties: Mapping[str, Any]) -> None:
        self._relationships[type_].add(properties)

    def add_pattern(self, start: Labels, type_: str, end: Labels, count: int = 1) -> None:
        self._patterns[start, type_, end] += count

    def build(self) -> GraphSchema:
        """Return the schema of a graph whose every record was added."""
        label_counts: Counter[str] = Counter()
        for labels, tally in self._nodes.items():
            label_counts.update(dict.fromkeys(labels, tally.count))
        type_counts = {type_: tally.count for type_, tally in self._relationships.items()}
        nodes = sum(tally.count for tally in self._nodes.values())
        sampled = self.build_sampled(nodes, sum(type_counts.values()), label_counts, type_counts)
        return replace(sampled, exact=True)

    def build_sampled(
        self,
        nodes: int,
        relationships: int,
        label_counts: Mapping[str, int],
        type_counts: Mapping[str, int],
    ) -> GraphSchema:
        by_label = defaultdict(list)
        for labels, tally in self._nodes.items():
            for label in labels:
                by_label[label].append(tally)
        ends = {labels for start, _, end in self._patterns for labels in (start, end)}
        return GraphSchema(
            nodes=nodes,
            relationships=relationships,
            labels={name: _profile(n, by_label[name]) for name, n in sorted(label_counts.items())},
            relationship_types={
                name: _profile(n, [self._relationships[name]])
                for name, n in sorted(type_counts.items())
            },
            label_sets=sorted(list(labels) for labels in self._label_sets | ends),
            patterns=[
                Pattern(start=list(start), type=type_, end=list(end), count=count)
                for (start, type_, end), count in sorted(self._patterns.items())
            ],
            exact=False,
        )


def _profile(count: int, tallies: list[_Tally]) -> LabelProfile:
    types: defaultdict[str, Counter[type]] = defaultdict(Counter)
    for tally in tallies:
        for (key, type_), times in tally.types().items():
            types[key][type_] += times
    # Each label set is written by one sync job, so it lags only behind its own newest node.
    lagging = [
        (tally, hour)
        for tally in tallies
        for hour in tally.tags
        if lags_behind(hour * _HOUR, tally.last_sync)
    ]
    names = sorted({name for tally, hour in lagging for name in tally.names[hour]})
    return LabelProfile(
        count=count,
        examined=sum(tally.count for tally in tallies),
        properties={key: _property(key, types[key], tallies) for key in sorted(types)},
        last_sync=float(max((tally.last_sync for tally in tallies), default=0)) or None,
        lagging=sum(tally.tags[hour] for tally, hour in lagging),
        lagging_names=names[: 2 * _MOST_LAGGING_NAMES],
    )


def _property(key: str, types: Counter[type], tallies: list[_Tally]) -> PropertyProfile:
    seen = {value for tally in tallies for value in tally.values.get(key, ())}
    texts = [value for value in seen if isinstance(value, str)]
    dated = bool(texts) and all(_DATE_TEXT.match(text) for text in texts)
    count = sum(types.values())
    few = len(seen) <= min(_MOST_VALUES, count // 2) and not any(key in t.varied for t in tallies)
    listable = few and not dated and all(len(text) <= _LONGEST_VALUE for text in texts)
    values = sorted((value for value in seen if not isinstance(value, float)), key=str)
    names = {_TYPE_NAMES.get(type_, type_.__name__.lower()) for type_ in types}
    return PropertyProfile(
        types=sorted("date string" if dated and name == "string" else name for name in names),
        count=count,
        values=Masker().sample_values(key, values) if listable else [],
    )
