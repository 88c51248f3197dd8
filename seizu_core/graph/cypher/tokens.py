"""The lexer splits Cypher into these tokens."""

import re
from typing import Literal, TypeAlias

from msgspec import Struct

Kind: TypeAlias = Literal["word", "quoted", "string", "number", "parameter", "symbol", "unclosed"]

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "'": "'", '"': '"', "\\": "\\"}


class Token(Struct):
    kind: Kind
    text: str
    start: int
    keyword: str = ""
    """This is the word in upper case, if a clause or an operator can begin here."""
    may_be_name: bool = False
    """This is True for a keyword that could as well be a variable."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def word(self) -> str:
        return self.text.upper() if self.kind == "word" else ""

    @property
    def value(self) -> str:
        """Return a name, parameter or string without its quotes."""
        if self.kind == "string":
            return _ESCAPE.sub(_unescape, self.text[1:-1])
        text = self.text.removeprefix("$") if self.kind == "parameter" else self.text
        return text[1:-1].replace("``", "`") if text.startswith("`") else text


def _unescape(match: re.Match[str]) -> str:
    code = match.group(1)
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, match.group())
