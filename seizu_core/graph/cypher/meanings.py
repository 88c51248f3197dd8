"""Infer what an operator or function gives, where its operands tell."""

from functools import reduce
from typing import Any

from msgspec.structs import replace

from seizu_core.graph.cypher.usage import (
    Entity,
    Field,
    Known,
    ListOf,
    MapOf,
    Meaning,
    NameOf,
    OneOf,
    known,
)

# Functions of one property, whose result still stands for that property.
_WRAPPERS: dict[str, dict[str, Any]] = {
    **{name: {"case": name} for name in ("tolower", "toupper")},
    **{name: {"as_text": True} for name in ("tostring", "tostringornull")},
    **{name: {"has_default": True} for name in ("min", "max")},
    "trim": {"trimmed": True},
}
_RESULT_TYPES = {
    **dict.fromkeys(("datetime", "datetime.fromepoch", "datetime.fromepochmillis"), "datetime"),
    **dict.fromkeys(("localdatetime", "datetime.truncate"), "datetime"),
    **dict.fromkeys(("date", "date.truncate"), "date"),
    **dict.fromkeys(("timestamp", "tointeger", "tofloat", "size", "count"), "number"),
    "tostring": "string",
    "duration": "duration",
}


def item_of(collection: Meaning) -> Meaning:
    if isinstance(collection, Field) and not collection.is_item:
        return replace(collection, is_item=True)
    if isinstance(collection, Known) and isinstance(collection.value, list):
        return OneOf(collection.value)
    return collection.item if isinstance(collection, ListOf) else None


def either(left: Meaning, right: Meaning) -> Meaning:
    if isinstance(left, Entity) and isinstance(right, Entity) and left.is_node == right.is_node:
        return Entity(left.is_node, left.choices | right.choices)
    if isinstance(left, ListOf) and isinstance(right, ListOf):
        return ListOf(either(left.item, right.item))
    # `WITH {a: x, b: x} AS x` doubles a map at each clause, so nested ones are not compared.
    nests = isinstance(left, MapOf) and any(
        isinstance(entry, MapOf | ListOf) for entry in left.entries.values()
    )
    return left if left is right or (not nests and left == right) else None


def result_of(name: str, values: list[Meaning]) -> Meaning:
    first = values[0] if values else None
    if isinstance(first, Field) and name in _WRAPPERS:
        return replace(first, **_WRAPPERS[name])
    if name in _RESULT_TYPES:
        return Known(_RESULT_TYPES[name])
    if name == "LIST":
        return _list_result(values)
    if name in ("+", "-", "*", "/"):
        return _arithmetic_result(first, values[-1])
    if name in ("tolower", "toupper") and isinstance(first, Known) and isinstance(first.value, str):
        return known(first.value.lower() if name == "tolower" else first.value.upper())
    if name in ("head", "last", "INDEX") and isinstance(first, Known):
        return None
    results: dict[str, Meaning] = {
        # It leaves nulls out, so a missing value drops no row.
        "collect": ListOf(replace(first, has_default=True) if isinstance(first, Field) else first),
        "labels": ListOf(NameOf(is_node=True)),
        "type": NameOf(is_node=False),
        "nodes": ListOf(Entity(is_node=True)),
        "relationships": ListOf(Entity(is_node=False)),
        **dict.fromkeys(("startnode", "endnode"), Entity(is_node=True)),
        **dict.fromkeys(("head", "last", "INDEX"), item_of(first)),
        **dict.fromkeys(("tail", "SLICE"), ListOf(item_of(first))),
    }
    return results.get(name)


def _list_result(values: list[Meaning]) -> Meaning:
    constants = [value.value for value in values if isinstance(value, Known)]
    if len(constants) == len(values) and not any(isinstance(item, list) for item in constants):
        return known(constants)
    return ListOf(reduce(either, values))


def _arithmetic_result(left: Meaning, right: Meaning) -> Meaning:
    if isinstance(left, Known) and isinstance(right, Known):
        same_kind = left.type == right.type != "list" or right.type == "duration"
        return Known(left.type) if same_kind else None
    return either(left, right) if isinstance(left, ListOf) else None
