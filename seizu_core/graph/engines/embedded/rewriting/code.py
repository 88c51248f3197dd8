"""Hold a piece of Cypher for the engine, with what is known of its type before it runs."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, TypeAlias

from msgspec import Struct

from seizu_core.graph.engines.embedded import refusals
from seizu_core.util.errors import QueryError

NUMBERS = frozenset({"integer", "float"})
INSTANTS = frozenset({"date", "datetime", "localdatetime", "time", "localtime"})
TEMPORALS = INSTANTS | {"duration"}
ENTITIES = frozenset({"node", "relationship"})
_ALL = NUMBERS | TEMPORALS | ENTITIES | {"boolean", "string", "list", "map", "path", "point"}
_TYPE_NAMES = {
    "datetime": "ZONED DATETIME",
    "localdatetime": "LOCAL DATETIME",
    "time": "ZONED TIME",
    "localtime": "LOCAL TIME",
    "list": "LIST<ANY>",
}
_TAKEN_WHOLE = ("any(", "all(", "none(", "single(", "COUNT {", "EXISTS {", "COLLECT {")
_PYTHON_KINDS = {bool: "boolean", int: "integer", float: "float", str: "string", date: "date"}


class Type(Struct, frozen=True):
    """These are the kinds that a value may have, besides null. Few kinds need a repair."""

    kinds: frozenset[str] = _ALL
    contents: "Type | None" = None
    """This is the type of what a list or map holds, or None if that is unknown."""

    @classmethod
    def of(cls, *kinds: str) -> "Type":
        return cls(frozenset(kinds))

    @classmethod
    def union(cls, types: Iterable["Type"]) -> "Type":
        types = list(types)
        contents = [t.contents for t in types if t.may_be("list", "map")]
        known = [item for item in contents if item]
        return cls(
            frozenset().union(*(t.kinds for t in types)),
            cls.union(known) if known and len(known) == len(contents) else None,
        )

    @classmethod
    def of_value(cls, value: object) -> "Type":
        if value is None:
            return NULL
        if isinstance(value, Mapping):
            return cls(frozenset({"map"}), cls.union({*map(cls.of_value, value.values())}))
        if isinstance(value, list | tuple):
            return cls.union({*map(cls.of_value, value)}).listed
        if isinstance(value, datetime):
            return cls.of("datetime", "localdatetime")
        return cls.of(_PYTHON_KINDS[type(value)]) if type(value) in _PYTHON_KINDS else ANY

    @property
    def item(self) -> "Type":
        return (self.contents or ANY) if self.may_be("list", "map") else NULL

    @property
    def unwound(self) -> "Type":
        """Return what UNWIND makes of it: the items of a list, and any other value itself."""
        others = Type(self.kinds - {"list"}, self.contents)
        return Type.union([self.item, others]) if self.may_be("list") else self

    @property
    def listed(self) -> "Type":
        return Type(frozenset({"list"}), self)

    def may_be(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def may_hold(self, *kinds: str) -> bool:
        """Return whether it, or anything inside it, may be one of these."""
        return self.may_be(*kinds) or (self.may_be("list", "map") and self.item.may_hold(*kinds))

    def is_only(self, *kinds: str) -> bool:
        return self.kinds.issubset(kinds)

    def require(self, *kinds: str, of: str, hint: str) -> None:
        """Raise as Neo4j does where the value cannot fit. The engine would find no rows."""
        if self.kinds and not self.may_be(*kinds):
            wanted, found = (
                " or ".join(sorted(map(str.upper, names))) for names in (kinds, self.kinds)
            )
            raise QueryError(f"Type mismatch: {of} is {found}, and must be {wanted}.", hint=hint)


ANY, NULL = Type(), Type.of()
BOOLEAN, INTEGER, FLOAT, STRING = map(Type.of, ("boolean", "integer", "float", "string"))
NODE, RELATIONSHIP, PATH = map(Type.of, ("node", "relationship", "path"))


class Code(Struct, frozen=True):
    text: str
    """It needs no more brackets, wherever it is put."""
    type: Type = ANY
    is_cheap: bool = False
    """It may be written several times, being a name, a constant or a property of a name."""
    is_present: bool = False
    """It is never null."""
    is_comparison: bool = False
    entries: "tuple[tuple[str, Code], ...] | None" = None
    """These are the keys and values of a map that is written out."""

    def __str__(self) -> str:
        return self.text

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier() and self.text.endswith("_")

    def is_a(self, *kinds: str) -> str:
        """Return a test that is false for null."""
        names = [_TYPE_NAMES.get(kind, kind.upper()) for kind in kinds if kind in self.type.kinds]
        return (
            "(" + (" OR ".join(f"{self} IS :: {name} NOT NULL" for name in names) or "false") + ")"
        )


Scope: TypeAlias = dict[str, Code]
"""A scope maps each of the user's variables to its name or expression in the new query."""


def name_text(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def literal(value: Any) -> Code:
    if isinstance(value, str):
        text = "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    elif isinstance(value, float) and not math.isfinite(value):
        text = f"({0.0 if math.isnan(value) else math.copysign(1, value)} / 0.0)"
    elif isinstance(value, bool) or value is None:
        text = "null" if value is None else str(value).lower()
    else:
        text = repr(value).replace("e+", "e")
        text = f"({text})" if text.startswith("-") else text
    return Code(text, Type.of_value(value), is_cheap=True, is_present=value is not None)


def case(*branches: tuple[object, object], otherwise: object = "null") -> str:
    """Return a CASE, without the branches that are known never to be taken."""
    whens = [f"WHEN {when} THEN {then}" for when, then in branches if when != "(false)"]
    return f"(CASE {' '.join(whens)} ELSE {otherwise} END)" if whens else str(otherwise)


def list_text(*items: Code) -> str:
    """The engine may take a list that holds only a subquery or an `any()` for that item itself."""
    texts = (f"coalesce({it})" if it.text.startswith(_TAKEN_WHOLE) else it.text for it in items)
    return f"[{', '.join(texts)}]"


def refused_when_run(reason: str, detail: object = "''") -> str:
    return f"{refusals.FUNCTION}('{reason}', {detail})"
