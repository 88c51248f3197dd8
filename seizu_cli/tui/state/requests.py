"""Turns what the user typed into the request for a turn."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from seizu_cli.terminal.params import parsed_params
from seizu_core.client import tools
from seizu_core.client.display.cypher import parameters_of
from seizu_core.client.display.evidence import rerun_of
from seizu_core.client.display.graphs import SavedQuery
from seizu_core.types.messages import parse_json
from seizu_core.types.results import Evidence
from seizu_core.types.running_turn import Turn
from seizu_core.util.errors import UsageError
from seizu_core.util.text import compact_json

_COMMAND = re.compile(r"/([\w-]+)(?:\s+(.*))?", re.DOTALL)
_WITH = re.compile(r"(?:^|\s)// with (\{.*)$")


class ChatRequest(Struct, frozen=True):
    text: str
    context: str = ""
    tool: str = ""
    """This is set if the user calls a tool, and no model is asked."""
    arguments: dict[str, Any] = {}
    confirmation_id: str = ""
    """This is set if the turn resumes after the decision or the input request of this id."""
    running: Turn | None = None
    """This is set if a server is running the turn already."""
    vault_ids: list[str] | None = None
    attachments: Mapping[str, bytes] = {}

    @property
    def is_typed(self) -> bool:
        return not (self.confirmation_id or self.running)


def as_command(text: str) -> tuple[str, str] | None:
    """Return a command's name and rest, or None for a question such as `/etc/passwd is what?`."""
    found = _COMMAND.fullmatch(text.rstrip())
    return (found[1], found[2] or "") if found else None


def cypher_request(source: str) -> ChatRequest:
    """Return the request for a query. A last line `// with {"name": value}` gives parameters."""
    query, params = source.strip(), {}
    if not query:
        raise UsageError("There is no query.", hint="Try: /cypher MATCH (n) RETURN n LIMIT 5")
    if given := _WITH.search(query):
        try:
            query, params = query[: given.start()].rstrip(), parse_json(given[1])
        except ValueError as error:
            raise UsageError(f"What follows `// with` is not JSON: {error}.") from None
    if name := next((name for name in parameters_of(query) if name not in params), None):
        raise UsageError(f"${name} has no value.", hint=f'End with: // with {{"{name}": …}}')
    read = tools.graph.query(query, params) if params else tools.graph.query(query)
    return ChatRequest(f"/cypher {source.strip()}", tool=read.name, arguments=read.arguments)


def saved_query_request(query: SavedQuery, rest: str) -> ChatRequest:
    try:
        words = shlex.split(rest)
    except ValueError as error:
        raise UsageError(f"{error}.", hint='Give values as name="a value".') from None
    first = next((p.name for p in query.parameters if p.required), None)
    if first and len(words) == 1 and "=" not in words[0]:
        words = [f"{first}={words[0]}"]
    if not all("=" in word for word in words):
        raise UsageError(f"{query.signature} takes its values as name=value.")
    given = parsed_params(words, tuple(p.name for p in query.parameters if p.type == "string"))
    query.bind(given)
    read = tools.queries.run(name=query.id, params=given)
    return ChatRequest(f"/{query.id} {rest}".strip(), tool=read.name, arguments=read.arguments)


def finding_request(finding_id: str) -> ChatRequest:
    read = tools.findings.show(finding_id)
    return ChatRequest(f"/findings {finding_id}", tool=read.name, arguments=read.arguments)


def rerun_request(evidence: Evidence) -> ChatRequest:
    """Return the request that reads evidence afresh. A saved query runs by its name."""
    if not (rerun := rerun_of(evidence)):
        raise UsageError(f"{evidence.id} is from {evidence.tool}, and only a query can be rerun.")
    if evidence.kind != "cypher":
        return ChatRequest(f"/rerun {evidence.id}", tool=rerun.tool, arguments=rerun.arguments)
    text = f"/cypher {cypher_source(evidence.query or '', evidence.params)}"
    return ChatRequest(text, tool=evidence.tool, arguments=evidence.arguments)


def cypher_source(query: str, params: Mapping[str, Any]) -> str:
    return query.strip() + (f"\n// with {compact_json(dict(params))}" if params else "")
