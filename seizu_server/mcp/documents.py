"""`search` and `fetch` offer two knowledge tools in the shape that connectors expect."""

from collections.abc import Awaitable, Callable

from mcp import types
from msgspec.structs import replace

from seizu_core.client import tools
from seizu_core.tools.context import ToolContext
from seizu_core.tools.signature import checked_arguments, spec_of
from seizu_core.tools.tool import Json
from seizu_core.types.results import Evidence
from seizu_core.types.tool_requests import ToolRequest
from seizu_server.mcp.offering import described, gate_for
from seizu_server.mcp.replies import reply, schema_of

_PASSAGES_SEARCHED = 20
_MOST_PASSAGES = 10_000  # Limit (vaults): MCP's `fetch` cuts a document at {} passages.


async def _search(context: ToolContext, query: str) -> types.CallToolResult:
    """Search the team's documents, such as runbooks and advisories. Not the security graph."""
    found, passages = await _read(context, tools.knowledge.search(query, limit=_PASSAGES_SEARCHED))
    best: dict[str, Json] = {}
    for passage in passages:
        best.setdefault(passage["record"], _named(passage) | {"text": passage["text"]})
    return reply(_limits(found) | {"results": [*best.values()]})


async def _fetch(context: ToolContext, id: str) -> types.CallToolResult:
    """Read a document that `search` found."""
    whole = replace(context, limits=replace(context.limits, rows=_MOST_PASSAGES))
    found, passages = await _read(whole, tools.knowledge.fetch(record=id))
    parts, heading = [], None
    for passage in passages:
        if passage["heading"] not in (heading, "", None):
            parts.append(f"## {passage['heading']}")
        parts.append(passage["text"])
        heading = passage["heading"]
    if found.truncated:
        parts.append(f"[Cut. Read on with knowledge__fetch, from_passage={len(passages) + 1}.]")
    first = passages[0]
    metadata = {"vault": first["vault"], "date": first["date"]} | _limits(found)
    return reply(_named(first) | {"text": "\n\n".join(parts), "metadata": metadata}, found.images)


_ALIASES: dict[str, tuple[Callable[..., Awaitable[types.CallToolResult]], Json]] = {
    "search": (_search, schema_of(results="array")),
    "fetch": (
        _fetch,
        schema_of(id="string", title="string", text="string", url="string", metadata="object"),
    ),
}
NAMES = tuple(_ALIASES)


def alias_of(tool: types.Tool) -> types.Tool | None:
    name = tool.name.removeprefix("knowledge__")
    if name not in NAMES or tool.annotations is None:
        return None
    function, gives = _ALIASES[name]
    return described(spec_of(name, function, skip=1), tool.annotations, gives)


async def call_alias(context: ToolContext, name: str, arguments: Json) -> types.CallToolResult:
    function, _ = _ALIASES[name]
    return await function(context, **checked_arguments(spec_of(name, function, skip=1), arguments))


async def _read(
    context: ToolContext, request: ToolRequest[Evidence]
) -> tuple[Evidence, list[Json]]:
    found = await gate_for(context).call(request.name, request.arguments)
    assert isinstance(found, Evidence)
    return found, found.keyed_rows


def _named(passage: Json) -> Json:
    id_ = passage["record"]
    return {"id": id_, "title": passage["title"], "url": f"seizu://documents/{id_}"}


def _limits(found: Evidence) -> Json:
    return {
        "warnings": [each.model_dump() for each in found.warnings],
        "truncated": found.truncated,
    }
