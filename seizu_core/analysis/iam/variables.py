"""This module replaces policy variables with the values of their context keys."""

import re
from collections.abc import Callable
from typing import TypeAlias

from msgspec import Struct

from seizu_core.analysis.iam.patterns import escaped


class Like(Struct, frozen=True):
    """Only the form of this value is known, such as a role's id and then any session name."""

    pattern: str


Value: TypeAlias = tuple[str, ...] | Like | None
"""A key has no values if it is absent, and None if it is open."""
Lookup: TypeAlias = Callable[[str], Value]
"""A lookup takes a key in lower case."""

_VARIABLE = re.compile(r"\$\{\s*([^,}]+?)\s*(?:,\s*'((?:[^']|'')*)'\s*)?\}")
_ESCAPES = ("*", "?", "$")


def variable_keys(text: str) -> list[str]:
    return [key for key, _ in _VARIABLE.findall(text) if key not in _ESCAPES]


def resolve(text: str, lookup: Lookup, *, wildcards: bool = True) -> tuple[str, bool] | None:
    """Return the pattern that the text means, and whether all of its variables were known.

    It is None if a variable has no value, and so nothing matches. An open one becomes `*`.
    """
    plain = str if wildcards else escaped
    pieces, position, is_known = [], 0, True
    for found in _VARIABLE.finditer(text):
        key, default = found.groups()
        value = (key,) if key in _ESCAPES else lookup(key.lower())
        if value is None or isinstance(value, Like):
            piece, is_known = value.pattern if value else "*", False
        elif len(value) == 1:
            piece = escaped(value[0])
        elif default is not None:
            piece = escaped(default.replace("''", "'"))
        else:
            return None
        pieces += [plain(text[position : found.start()]), piece]
        position = found.end()
    return "".join(pieces) + plain(text[position:]), is_known
