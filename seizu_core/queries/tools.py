"""Define the queries__* tools, and offer each saved query as a tool of its own."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from seizu_core.graph.rows import ALL_ROWS, Rows
from seizu_core.models.port import ToolSpec
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.queries.saved_query import SavedQuery, analysis_arguments, is_tool_name
from seizu_core.tools.context import Output, ToolContext
from seizu_core.tools.tool import Json, Tool, ToolGroup, ToolSource
from seizu_core.util.errors import NotFoundError, QueryError, UsageError
from seizu_core.util.heavy_work import off_loop

if TYPE_CHECKING:
    from seizu_core.analysis.saved_queries.query_run import QueryRun

GROUP = ToolGroup("queries")
ACCESS_QUERIES = ("access__can", "access__who_can", "access__paths")
"""These bundled saved queries take any principal, action or resource."""
_MOST_FOUND = 6  # Limit (turns): The model's search for saved queries gives the {} closest.


class SavedQueryTools(ToolSource):
    """This supplies each saved query as a tool. There are too many to list."""

    def __init__(self, context: ToolContext) -> None:
        self._services = context.services

    def find(self, name: str) -> Tool | None:
        catalogue = catalogue_of(self._services)
        return as_tool(catalogue.get(name)) if name in catalogue else None


def as_tool(query: SavedQuery) -> Tool:
    spec = ToolSpec(query.id, query.description, query.json_schema())
    return Tool(
        spec,
        lambda context, given: run_saved(context, query, given),
        ("tools:call",),
        "read",
        needs_graph=True,
    )


async def run_saved(
    context: ToolContext, query: SavedQuery, given: Json, shared: "QueryRun | None" = None
) -> Output:
    """Run a saved query. One of many can share what another run has read of the syncs."""
    bound = query.bind(given)
    names = query.names_in(bound)
    if not (query.analysis or query.examines):
        return replace(await context.run_query(query.cypher, bound), names=names)
    from seizu_core.analysis.saved_queries.coverage import with_coverage
    from seizu_core.analysis.saved_queries.query_run import QueryRun

    values = bound | analysis_arguments(query.arguments)
    if shared:
        request = shared.asking(values, names)
    else:
        request = await QueryRun.open(context.reader.graph, context.settings, values, names)
    if query.examines and not query.analysis:
        output = await context.run_query(query.cypher, bound)
        result = await off_loop(with_coverage, output.result, query.examines, request)
        return replace(output, result=result, names=names, lists_findings=True)
    return replace(await off_loop(_analysed, context, query, request), params=bound, names=names)


async def _analysed(context: ToolContext, query: SavedQuery, request: "QueryRun") -> Output:
    from seizu_core.analysis.saved_queries.runners import COLUMN_RUNNERS, run_analysis

    if query.examines:
        # The analysis may drop rows, so the cut comes after it.
        output = await replace(context, limits=ALL_ROWS).run_query(query.cypher, {**request.values})
        result = await COLUMN_RUNNERS[query.analysis](output.result, query.examines, request)
    else:
        output, result = Output(), await run_analysis(query.analysis, request)
    kept = Rows.within(context.limits, result.rows)
    result = result.model_copy(update={"rows": kept.rows, "truncated": kept.truncated})
    return replace(output, result=result, kind="analysis", lists_findings=True)


async def run_reference(context: ToolContext, reference: str, params: Json) -> Output:
    """Run Cypher, or the saved query whose full name stands in its place."""
    if not is_tool_name(reference):
        return await context.run_query(reference, params)
    return await run_saved(context, referenced_query(context, reference, params), params)


def referenced_query(context: ToolContext, name: str, params: Json) -> SavedQuery:
    """Return the saved query of this name. Raises QueryError if it could not run with `params`."""
    try:
        query = catalogue_of(context.services).get(name.strip())
        query.bind(params)
    except (NotFoundError, UsageError) as error:
        raise QueryError(error.message, hint=error.hint) from None
    return query


@GROUP.read("tools:call", needs_graph=True)
async def run(context: ToolContext, name: str, params: Json | None = None) -> Output:
    """Run a saved query by name."""
    return await run_saved(context, catalogue_of(context.services).get(name), params or {})


@GROUP.read("tools:read")
def search(context: ToolContext, text: str) -> Json:
    """Find saved queries on a topic."""
    found = [
        {
            "name": query.id,
            "description": query.description,
            "params": query.json_schema()["properties"],
            "required": query.json_schema()["required"],
        }
        for query in catalogue_of(context.services).search(text, _MOST_FOUND)
    ]
    return {"saved_queries": found}
