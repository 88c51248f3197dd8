"""These types record what a query assumes about the graph: its names, hops and comparisons."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.syntax import ANYTHING, Choices, Direction

_FLIPPED: dict[Direction, Direction] = {"->": "<-", "<-": "->", "--": "--"}


class Entity(Struct, frozen=True):
    """This is a node or relationship, with the labels or types that the query gave it."""

    is_node: bool
    choices: Choices = ANYTHING
    via: "Hop | None" = None
    """If a node has no label, this hop from it tells what it can be."""

    @classmethod
    def named(cls, name: str, *, is_node: bool = True) -> "Entity":
        return cls(is_node, frozenset({frozenset({name})}))

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*self.choices)

    @property
    def is_open(self) -> bool:
        return frozenset() in self.choices

    @property
    def labels(self) -> str:
        """Return the labels as Cypher, with their colon."""
        options = sorted("&".join(map(quote_name, sorted(names))) for names in self.choices)
        return "" if self.is_open else ":" + "|".join(options)

    @property
    def pattern(self) -> str:
        """Return Cypher that binds every such entity to `x`."""
        if self.via:
            return "(x" + str(self.via)[1:]
        return f"(x{self.labels})" if self.is_node else f"()-[x{self.labels}]->()"

    def fits(self, labels: Iterable[str]) -> bool:
        return any(names.issubset(labels) for names in self.choices)

    def __str__(self) -> str:
        if self.via:
            return f"node x in {self.pattern}"
        return f"{self.labels[1:]} {'node' if self.is_node else 'relationship'}".strip()


class Field(Struct, frozen=True):
    """This is a property of an entity, or one item of it if it is a list."""

    owner: Entity
    key: str
    is_item: bool = False
    has_default: bool = False
    """This is True inside `coalesce`, which handles a missing value."""
    default: str | float | None = None
    as_text: bool = False
    """This is True inside `toString`, which takes any type."""
    trimmed: bool = False
    case: str | None = None
    """This is `tolower` or `toupper`, if the query applies one."""

    @property
    def source(self) -> tuple[Entity, str]:
        return self.owner, self.key

    def __str__(self) -> str:
        return f"{self.owner.labels[1:]}.{quote_name(self.key)}".lstrip(".")


@dataclass(frozen=True)
class Known:
    """This value does not come from the graph. `value` is None if only its type is known."""

    type: str
    value: Any = None
    span: tuple[int, int] | None = field(default=None, compare=False)
    """The constant or parameter stands at this place in the query."""


class NameOf(Struct, frozen=True):
    """This is one of `labels(n)`, or `type(r)`."""

    is_node: bool


class OneOf(Struct, frozen=True):
    """This is an item of a list of constants."""

    values: list[Any]


class ListOf(Struct, frozen=True):
    item: "Meaning"


class MapOf(Struct, frozen=True):
    entries: "Scope"
    is_whole: bool = False
    """The query spells out every key, unlike with a parameter or `n {.*}`."""


Meaning: TypeAlias = Entity | Field | Known | NameOf | OneOf | ListOf | MapOf | None
Scope: TypeAlias = Mapping[str, Meaning]


class Hop(Struct, frozen=True):
    left: Entity
    relationship: Entity
    right: Entity
    direction: Direction
    repeats: bool = False
    may_be_absent: bool = False

    @property
    def flipped(self) -> "Hop":
        return replace(self, direction=_FLIPPED[self.direction])

    @property
    def turned(self) -> "Hop":
        """Return the same hop, written from its other end."""
        return replace(self.flipped, left=self.right, right=self.left)

    def __str__(self) -> str:
        middle = self.relationship.labels + ("*" if self.repeats else "")
        head, tail = {"->": ("-", "->"), "<-": ("<-", "-"), "--": ("-", "-")}[self.direction]
        return f"({self.left.labels}){head}[{middle}]{tail}({self.right.labels})"


class Comparison(Struct, frozen=True):
    field: Field
    operator: str
    """This is Cypher's own operator, or HAS for `value IN n.list`."""
    other: Known | Field
    negated: bool
    filters: bool
    """It stands in a WHERE or a pattern, where it decides which rows remain."""
    group: int
    """The comparisons of one OR or one IN list share this, and only one has to hold."""

    @property
    def value(self) -> Any:
        return self.other.value if isinstance(self.other, Known) else None


class GraphUsage(Struct):
    labels: list[str] = []
    types: list[str] = []
    name_parts: list[tuple[NameOf, str]] = []
    """The query looks for this text in labels or types, as in `type(r) STARTS WITH 'CAN_'`."""
    missing_keys: dict[str, list[str]] = {}
    """The query reads these keys from a map that lacks them. Each lists the map's keys."""
    hops: list[Hop] = []
    nodes: list[Entity] = []
    entities: dict[int, Entity] = {}
    """This says what each element of a pattern can be, by the `id()` of that element."""
    fields: list[Field] = []
    comparisons: list[Comparison] = []
    null_tested: set[str] = set()
    """The query tests these properties with IS NULL."""
    fallbacks: list[list[Field]] = []
    """Each list has the properties of one `coalesce`, of which only one needs to exist."""


def known(value: Any, span: tuple[int, int] | None = None) -> Known | None:
    types = {bool: "boolean", int: "number", float: "number", str: "string", list: "list"}
    return Known(types[type(value)], value, span) if type(value) in types else None
