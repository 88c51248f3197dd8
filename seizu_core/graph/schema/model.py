"""These types describe what a graph holds.

They are dataclasses because two libraries read them: pydantic for the API, and msgspec, which
is several times quicker, for the stored schema that every command loads.
"""

import time
from dataclasses import dataclass, field
from typing import Any

import msgspec

from seizu_core.util.masking import Masker


@dataclass(frozen=True, slots=True)
class PropertyProfile:
    types: list[str]
    count: int
    """This many of the examined nodes or relationships have it."""
    values: list[Any] = field(default_factory=list)
    """These are all the values seen, when there are few and they repeat."""


@dataclass(frozen=True, slots=True)
class Pattern:
    start: list[str]
    type: str
    end: list[str]
    count: int


@dataclass(frozen=True)
class LabelProfile:
    """This describes one label or one relationship type."""

    count: int
    examined: int
    properties: dict[str, PropertyProfile]
    last_sync: float | None = None
    """This is the newest `lastupdated` in epoch seconds, if any value is a plausible time."""
    lagging: int = 0
    """The last sync did not touch this many examined nodes. They may be deleted resources."""
    lagging_names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class GraphSchema:
    nodes: int
    relationships: int
    labels: dict[str, LabelProfile]
    relationship_types: dict[str, LabelProfile]
    label_sets: list[list[str]]
    patterns: list[Pattern]
    exact: bool
    """This is False if the graph was sampled or can change. A query must then confirm absence."""

    @classmethod
    def from_json(cls, stored: bytes) -> "GraphSchema":
        """Read what `to_json` wrote, or raise ValueError."""
        return msgspec.json.decode(stored, type=cls)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @property
    def last_sync(self) -> float | None:
        return max((p.last_sync for p in self.labels.values() if p.last_sync), default=None)

    def count_of(self, label: str) -> int:
        return self.labels[label].count if label in self.labels else 0

    def is_stale(self, after_days: float) -> bool:
        """Return True if the last sync is known and older than this. With 0, it never is."""
        synced = self.last_sync
        return bool(after_days and synced and time.time() - synced > after_days * 86_400)

    def masked(self, masker: Masker) -> "GraphSchema":
        """Return the schema without the sample values that may be secrets."""
        data = msgspec.to_builtins(self)
        for profile in (*data["labels"].values(), *data["relationship_types"].values()):
            for key, found in profile["properties"].items():
                found["values"] = masker.sample_values(key, found["values"])
        return msgspec.convert(data, GraphSchema)
