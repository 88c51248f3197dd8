"""Splits Cypher into tokens, and tells a keyword from a name that is spelt like one."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias, cast

Kind: TypeAlias = Literal["word", "quoted", "string", "number", "parameter", "symbol", "unclosed"]

_TOKEN = re.compile(
    r"""
      (?P<skip>      \s+ | //[^\r\n]* | /\*.*?\*/ )
    | (?P<string>    '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" )
    | (?P<quoted>    `(?:[^`]|``)*+` )
    | (?P<unclosed>  (?:['"`]|/\*).* )
    | (?P<parameter> \$(?:\w+|`(?:[^`]|``)*+`) )
    | (?P<number>    0x[0-9a-fA-F_]+ | 0o[0-7_]+
                     | (?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d[\d_]*)(?:[eE][+-]?\d+)? )
    | (?P<word>      \w+ )
    | (?P<symbol>    \.\. | <> | <= | >= | != | =~ | :: | \|\| | [!-~] )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "'": "'", '"': '"', "\\": "\\"}

# After these keywords comes an expression, a pattern or a name.
_TAKES_OPERAND = frozenset(
    "MATCH WHERE WITH RETURN UNWIND YIELD BY SKIP OFFSET LIMIT AS AND OR XOR IN IS CONTAINS "
    "WHEN THEN ELSE LET FILTER FOR CALL INDEX SCAN SEEK ON FROM".split()
)
# These stand where an operand is expected, and still leave one to come.
_PREFIXES = frozenset({"NOT", "DISTINCT", "CASE"})
_FOLLOWS_OPERAND = _TAKES_OPERAND | {
    *"ORDER ASC DESC ASCENDING DESCENDING STARTS ENDS END UNION OPTIONAL NEXT FINISH".split()
}


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    start: int
    keyword: str = ""
    """The upper-case word, if it stands where a clause or an operator can begin."""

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
        """A name, parameter or string without its quotes."""
        if self.kind == "string":
            return _ESCAPE.sub(_unescape, self.text[1:-1])
        text = self.text.removeprefix("$") if self.kind == "parameter" else self.text
        return text[1:-1].replace("``", "`") if text.startswith("`") else text


def tokenize(query: str) -> list[Token]:
    """Never fails. Characters that belong to no token count as space, as some do in Neo4j."""
    tokens = [
        Token(cast(Kind, match.lastgroup), match.group(), match.start())
        for match in _TOKEN.finditer(query)
        if match.lastgroup != "skip"
    ]
    _mark_keywords(tokens)
    return tokens


def quote_name(name: str) -> str:
    """A label, type or property name as Cypher text."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        return name
    # Neo4j decodes \u0060 before it looks for the closing backtick.
    return "`" + name.replace("\\u0060", "`").replace("`", "``") + "`"


def _unescape(match: re.Match[str]) -> str:
    code = match.group(1)
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, match.group())


def _mark_keywords(tokens: list[Token]) -> None:
    """Cypher reserves no words: `set` is a name wherever an operand is expected."""
    wants_operand = False
    for index, token in enumerate(tokens):
        if token.kind == "symbol":
            wants_operand = _symbol_wants_operand(tokens, index, wants_operand)
        elif token.kind != "word":
            wants_operand = False
        elif not wants_operand:
            token.keyword = token.word
            wants_operand = token.word in _TAKES_OPERAND
        elif _is_prefix(tokens, index):
            token.keyword = token.word
        else:
            wants_operand = False


def _symbol_wants_operand(tokens: list[Token], index: int, wanted: bool) -> bool:
    symbol = tokens[index].text
    if symbol == "{":  # A map, a map projection, or else a subquery that starts with a clause.
        return index + 2 < len(tokens) and tokens[index + 2].text in (":", ",", "}", "=")
    if symbol in ("*", "%") and wanted:  # `WITH *` and the label `%` are operands themselves.
        return False
    if symbol in ("*", "+", ">", "!"):  # An operator, or the end of `(...)+` or `LIST<STRING>`.
        return _fits_as_operand(tokens, index + 1)
    return symbol not in (")", "]", "}", ";")


def _is_prefix(tokens: list[Token], index: int) -> bool:
    word, before = tokens[index].word, tokens[index - 1]
    if word == "WHEN":
        return before.keyword == "CASE"
    if word not in _PREFIXES or before.keyword == "AS" or before.text in (".", ":"):
        return False
    return _fits_as_operand(tokens, index + 1)


def _fits_as_operand(tokens: list[Token], index: int) -> bool:
    """False for the DELETE in `not DELETE n`: a plain name or a bracket follows a clause word."""
    if index + 1 >= len(tokens) or tokens[index].kind != "word" or tokens[index].word in _PREFIXES:
        return True
    after = tokens[index + 1]
    return after.word in _FOLLOWS_OPERAND if after.is_name else after.text != "("


def parameters_of(cypher: str) -> list[str]:
    names = (token.value for token in tokenize(cypher) if token.kind == "parameter")
    return list(dict.fromkeys(names))


def labels_and_types(query: str) -> set[str]:
    return {
        token.value
        for before, token in pairwise(tokenize(query))
        if before.text in (":", "|", "&") and token.is_name
    }
