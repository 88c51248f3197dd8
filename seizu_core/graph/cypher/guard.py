"""Refuse every query that is not a plain read. Read-only transactions are a second defence."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec import Struct

from seizu_core.graph.cypher.lexer import tokenize, without_unicode_escapes
from seizu_core.graph.cypher.preamble import without_preamble
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.cypher.tokens import Token
from seizu_core.settings import Settings
from seizu_core.util.errors import QueryRefusedError
from seizu_core.util.text import shorten

MAX_QUERY_CHARS = 100_000  # Limit (queries): A query of over {} characters is refused.

_WRITES = frozenset("CREATE INSERT MERGE SET REMOVE DELETE DETACH NODETACH FOREACH".split())
_ADMINISTRATION = frozenset(
    "SHOW TERMINATE GRANT DENY REVOKE DROP ALTER RENAME START STOP ENABLE DEALLOCATE REALLOCATE "
    "DRYRUN".split()
)
_STARTS_A_READ = frozenset("MATCH OPTIONAL WITH UNWIND RETURN CALL LET FOR FILTER WHEN {".split())
_PROCEDURES = (
    "db.labels",
    "db.relationshiptypes",
    "db.propertykeys",
    "db.ping",
    "db.schema.visualization",
    "db.schema.nodetypeproperties",
    "db.schema.reltypeproperties",
)
# A function with no namespace is part of the language. Any other could be a plugin that runs
# Cypher or reaches out, as apoc.cypher.*, gds.*, genai.* and the embedded engine's sql.* do.
_FUNCTIONS = (
    *(f"{name}.*" for name in "date datetime localdatetime time localtime duration".split()),
    *(f"{name}.*" for name in "point coll string vector.similarity".split()),
    *(f"apoc.{name}.*" for name in "agg coll convert date label map math node number".split()),
    *(f"apoc.{name}.*" for name in "path rel temporal text meta.cypher".split()),
    "apoc.util.md5",
    "apoc.util.sha*",
)
# Neo4j gives the four characters to Java's parseInt, which takes a sign and any script's digits.
_LOOSE_ESCAPE = re.compile(r"\\\\|(\\u(?:[+-]|[0-9a-fA-F]{0,3}[^\x00-\x7f]))")
_READS_ONLY = "Seizu only reads the graph; use MATCH … RETURN."


class Guard(Struct, frozen=True):
    more_procedures: str = ""
    """This and `more_functions` hold names or `prefix.*` patterns, separated by commas."""
    more_functions: str = ""

    @classmethod
    def of(cls, settings: Settings) -> "Guard":
        return cls(
            settings.query_validator_allowed_procedures, settings.query_validator_allowed_functions
        )

    def check(self, query: str | Statement) -> None:
        """Raise QueryRefusedError unless `query` is one read."""
        statement = Statement.of(query)
        text = statement.text
        if len(text) > MAX_QUERY_CHARS:
            raise QueryRefusedError(
                f"Refused: the query is longer than {MAX_QUERY_CHARS:,} characters.",
                hint="Pass long lists as parameters.",
            )
        if loose := next(filter(None, _LOOSE_ESCAPE.findall(text)), None):
            raise QueryRefusedError(
                f"Refused: {loose} is not an escape of four hexadecimal digits.",
                hint="Write a backslash as \\\\.",
            )
        # Neo4j decodes \u escapes before it finds strings and keywords; the embedded engine
        # does not. A query must be a read both ways.
        decoded = without_unicode_escapes(text)
        readings = [statement.tokens] if decoded == text else [tokenize(decoded), statement.tokens]
        for tokens in readings:
            for reason, hint in self._objections(list(tokens)):
                raise QueryRefusedError(f"Refused: {reason}.", hint=hint)

    def _objections(self, tokens: list[Token]) -> Iterator[tuple[str, str]]:
        while tokens and tokens[-1].text == ";":
            tokens.pop()
        yield from _character_objections(tokens)
        tokens = without_preamble(tokens)
        if not tokens:
            yield "the query is empty", "Give a query such as MATCH (n) RETURN count(n)."
            return
        for index in range(len(tokens)):
            yield from _clause_objections(tokens, index)
            yield from self._call_objections(tokens, index)
        if (tokens[0].word or tokens[0].text) not in _STARTS_A_READ:
            start = shorten(tokens[0].text, 30)
            yield f"a read cannot start with {start}", "Start with MATCH, WITH, UNWIND or RETURN."

    def _call_objections(self, tokens: list[Token], index: int) -> Iterator[tuple[str, str]]:
        before = tokens[index - 1] if index else None
        if not tokens[index].is_name or (before and before.text == "."):
            return
        name, following = _dotted_name(tokens, index)
        # A dotted name straight after CALL is a procedure wherever it stands.
        if before and (before.keyword == "CALL" or (before.word == "CALL" and "." in name)):
            if not _allowed(name, _PROCEDURES, self.more_procedures):
                yield (
                    f"the procedure {shorten(name, 80)} is not on the allow list",
                    f"If it is a variable, write `{before.text}`."
                    if before.may_be_name and "." not in name
                    else "If it only reads, add it to QUERY_VALIDATOR_ALLOWED_PROCEDURES.",
                )
        elif (
            following == "(" and "." in name and not _allowed(name, _FUNCTIONS, self.more_functions)
        ):
            yield (
                f"the function {shorten(name, 80)} may run Cypher or reach files or the network",
                "If it does not, add it to QUERY_VALIDATOR_ALLOWED_FUNCTIONS.",
            )


def _character_objections(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    """Object to each character that one engine may take for space, and another for a name."""
    for token in tokens:
        if token.kind in ("word", "parameter") and not token.text.endswith("`"):
            for char in "" if token.text.isidentifier() else token.text:
                if char != "$" and not f"a{char}".isidentifier():
                    shown = f" ({char})" if char.isprintable() else ""
                    yield (
                        f"the character U+{ord(char):04X}{shown} stands outside quotes",
                        "Use plain quotes, dashes and spaces, and put such a name in backticks.",
                    )


def _clause_objections(tokens: list[Token], index: int) -> Iterator[tuple[str, str]]:
    token = tokens[index]
    following = tokens[index + 1].word if index + 1 < len(tokens) else ""
    instead = f"If it is a variable, write `{token.text}`." if token.may_be_name else ""
    if token.kind == "unclosed":
        yield f"{shorten(token.text, 30)} is never closed", "Close the quote or comment."
    elif token.text == ";":
        yield "there are several statements", "Send one query at a time."
    elif (token.word, following) == ("LOAD", "CSV"):
        yield "LOAD CSV reads files and URLs", "Use `seizu graph import` to load a file."
    elif token.keyword in _WRITES:
        yield f"{token.keyword} changes the graph", f"{_READS_ONLY} {instead}".strip()
    elif token.keyword in _ADMINISTRATION:
        yield f"{token.keyword} is an administration command", f"{_READS_ONLY} {instead}".strip()
    elif token.keyword == "USE":
        hint = f"Choose the database with NEO4J_DATABASE. {instead}".strip()
        yield "USE switches to another database", hint


def _dotted_name(tokens: list[Token], index: int) -> tuple[str, str]:
    """Return the name that starts at `index`, and the text of the token after it."""
    parts = [tokens[index].value]
    while index + 2 < len(tokens) and tokens[index + 1].text == "." and tokens[index + 2].is_name:
        index += 2
        parts.append(tokens[index].value)
    return ".".join(parts), tokens[index + 1].text if index + 1 < len(tokens) else ""


def _allowed(name: str, built_in: tuple[str, ...], configured: str) -> bool:
    patterns = (*built_in, *configured.lower().replace(",", " ").split())
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)
