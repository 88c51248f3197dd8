"""The queries__* tools, and each saved query as a tool of its own."""

from dataclasses import replace

from seizu_core.extensions.saved_query import SavedQuery
from seizu_core.models.port import ToolSpec
from seizu_core.tools.context import Output, ToolContext
from seizu_core.tools.tool import Group, Json, Tool

GROUP = Group("queries")
_MOST_FOUND = 6


def as_tool(query: SavedQuery) -> Tool:
    spec = ToolSpec(query.id, query.description, query.json_schema())
    return Tool(
        spec,
        lambda context, given: _answer(context, query, given),
        ("tools:call",),
        "read",
        needs_graph=True,
    )


async def _answer(context: ToolContext, query: SavedQuery, given: Json) -> Output:
    bound = query.bind(given)
    return replace(await context.run_query(query.cypher, bound), names=query.names_in(bound))


@GROUP.read("tools:call", needs_graph=True)
async def _run(context: ToolContext, name: str, params: Json | None = None) -> Output:
    """Run a saved query by name."""
    return await _answer(context, context.library.catalogue.get(name), params or {})


@GROUP.read("tools:read")
def _search(context: ToolContext, text: str) -> Json:
    """Find saved queries on a topic."""
    found = [
        {
            "name": query.id,
            "description": query.description,
            "params": query.json_schema()["properties"],
            "required": query.json_schema()["required"],
        }
        for query in context.library.catalogue.search(text, _MOST_FOUND)
    ]
    return {"saved_queries": found}
