"""Load the kinds, conditions and wording that plain questions are made of."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from seizu_core.analysis.saved_queries.scope import Source

_OF_ANY_THING = ("name", "id", "kind", "owner", "region", "account", "tags")
_WORKED_OUT = {"ports": "port", "trusts": "trusts"}


class Kind(Struct, frozen=True):
    noun: str
    labels: Sequence[str]
    words: str
    name: str = "name"
    aliases: Sequence[str] = ()
    needs: Source | None = None
    unless: str = ""
    held_by: str = ""
    """One is shown with the thing of this kind that has it, since its own name says little."""
    shows: Mapping[str, str] = {}
    verbs: Mapping[str, Sequence[str]] = {}


class Test(Struct, frozen=True):
    """A test is a condition without its value."""

    says: str
    by: Mapping[str, Mapping[str, Any]]
    rules: Sequence[str] = ()
    topic: str = ""
    needs_kind: bool = False

    def method_for(self, kind: str) -> Mapping[str, Any] | None:
        return self.by.get(kind) or self.by.get("any")


def _text_of(name: str) -> str:
    return (Path(__file__).with_name("data") / name).read_text(encoding="utf-8")


@cache
def data(name: str) -> Any:
    return yaml.load(_text_of(f"{name}.yaml"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def rules(name: str) -> list[tuple[str, str]]:
    """Return each pattern of a file of rules, with the symbols that take its place."""
    lines = _text_of(f"{name}.rules").replace("\n    ", "").splitlines()
    parted = (line.partition("  =>") for line in lines if line and not line.startswith("#"))
    return [(pattern, symbols.strip()) for pattern, _, symbols in parted]


@cache
def kinds() -> dict[str, Kind]:
    return {name: Kind(**written) for name, written in data("kinds")["kinds"].items()}


@cache
def tests() -> dict[str, Test]:
    found = {}
    for name, written in data("conditions").items():
        by = {kind: how for several, how in written["by"].items() for kind in several.split()}
        found[name] = Test(**written | {"by": by})
    return found


def families() -> Mapping[str, Sequence[str]]:
    found: Mapping[str, Sequence[str]] = data("kinds")["families"]
    return found


def columns_of(wanted: Sequence[str]) -> list[str]:
    """Return the columns that all of these kinds have. With no kinds, return those of any."""
    own = {
        name: [
            *kind.shows,
            *(c for c, test in _WORKED_OUT.items() if tests()[test].method_for(name)),
        ]
        for name, kind in kinds().items()
    }
    every = dict.fromkeys(column for columns in own.values() for column in columns)
    shared = [column for column in every if all(column in own[name] for name in wanted)]
    return list(dict.fromkeys([*_OF_ANY_THING, *shared]))


def are_linked(first: str, second: str) -> bool:
    pairs = [{a, b} for a, b, _ in data("kinds")["links"]]
    pairs += [{a, b} for a, _, b in data("kinds")["chains"]]
    return {first, second} in pairs


def actions_for(verb: str, kind: str) -> Sequence[str]:
    """Return the IAM actions that a verb means for a kind. A verb may itself be an action."""
    return [verb] if ":" in verb else kinds()[kind].verbs.get(verb, ())
