"""Importers, snapshots and the demo all produce a graph as a stream of these records."""

from datetime import date, datetime
from typing import TypeAlias

from msgspec import Struct


class Temporal(Struct, frozen=True):
    """This holds a value that Python has no exact type for, such as a duration with months."""

    text: str
    """The text is in ISO 8601."""

    @property
    def type(self) -> str:
        """Return the name of the Cypher function that makes the value from its text."""
        return type(self).__name__.lower()


class Time(Temporal, frozen=True):
    """This is a time of day with an offset."""


class LocalTime(Temporal, frozen=True):
    """This is a time of day with no offset."""


class Duration(Temporal, frozen=True):
    """A duration has months, days and seconds, none of which is a fixed number of another."""


class DateTime(Temporal, frozen=True):
    """This is a datetime with nanoseconds. Every other one is a `datetime`."""


class LocalDateTime(Temporal, frozen=True):
    """This is a local datetime with nanoseconds. Every other one is a `datetime`."""


class Point(Struct, frozen=True):
    srid: int
    coordinates: tuple[float, ...]
    """These are x, y and perhaps z. In WGS 84 they are longitude, latitude and height."""


Scalar: TypeAlias = str | int | float | bool | bytes | date | datetime | Temporal | Point
Property: TypeAlias = Scalar | list["Property"] | dict[str, "Property"] | None


class NodeRecord(Struct):
    id: str
    """The id is unique within one stream. It joins relationships to nodes and is not stored."""
    labels: tuple[str, ...]
    properties: dict[str, Property]
    origin: str = ""
    """This tells error messages where the record came from, such as `nodes.csv:12`."""


class RelationshipRecord(Struct):
    type: str
    start: str
    end: str
    properties: dict[str, Property]
    origin: str = ""


Record: TypeAlias = NodeRecord | RelationshipRecord
