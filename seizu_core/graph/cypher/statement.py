"""Split and parse a query once, for the guard, the engine, the checks and the masking."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.cursor import UnparsedError
from seizu_core.graph.cypher.fences import unfenced
from seizu_core.graph.cypher.lexer import tokenize
from seizu_core.graph.cypher.parser import parse
from seizu_core.graph.cypher.tokens import Token
from seizu_core.util.caching import cached

_LONG_CHARS = 3000
_MANY_VALUES = 2000


class Statement(Struct, frozen=True, dict=True):
    """This holds a query. Its tokens and tree are made on first use, and must not be changed."""

    text: str

    @classmethod
    def of(cls, query: "str | Statement") -> "Statement":
        return cls(unfenced(query)) if isinstance(query, str) else query

    @property
    def is_long(self) -> bool:
        """Return True if parsing and checking it would hold up the event loop noticeably."""
        return len(self.text) > _LONG_CHARS

    def is_long_with(self, params: Mapping[str, Any]) -> bool:
        """Return True if it is long, or its parameters have so many values that it is as slow."""
        return self.is_long or _has_many_values(params)

    @cached
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    @property
    def tree(self) -> syntax.Query:
        """Return the tree. Raise UnparsedError for syntax that the parser does not know."""
        if isinstance(self._parsed, UnparsedError):
            raise self._parsed
        return self._parsed

    def quote(self, part: syntax.Part) -> str:
        """Return the text of one part of the tree."""
        return self.text[part.start : part.end]

    @cached
    def _parsed(self) -> syntax.Query | UnparsedError:
        try:
            return parse(self.tokens)
        except UnparsedError as error:
            return error


def _has_many_values(params: Mapping[str, Any]) -> bool:
    values = [*params.values()]
    for value in values:  # The list grows as it is read, so every depth is counted.
        if isinstance(value, Mapping):
            values += value.values()
        elif isinstance(value, list | tuple):
            values += value
        if len(values) > _MANY_VALUES:
            return True
    return False
