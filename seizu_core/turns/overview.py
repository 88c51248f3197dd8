"""Describe a graph for a front end to show before the first question."""

from itertools import chain, zip_longest

from seizu_core.graph.cypher.lexer import labels_and_types
from seizu_core.graph.port import Graph
from seizu_core.graph.renames import in_graph_names
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.api import GraphOverview
from seizu_core.types.names import DEMO
from seizu_core.util.heavy_work import threaded

_MOST_QUESTIONS = 5
# The toolsets whose first question most often finds something that matters.
_TELLING = ("attack_paths", "vulnerabilities", "s3", "iam", "identity")


async def graph_overview(scope: UserScope, graph: Graph) -> GraphOverview:
    schema = await graph.schema()
    queries = [*catalogue_of(scope.services)] if scope.actor().can("tools:read") else []
    return GraphOverview(
        name=graph.name,
        is_demo=graph.name == DEMO,
        nodes=schema.nodes,
        relationships=schema.relationships,
        commonest_labels=sorted(schema.labels, key=lambda name: -schema.labels[name].count)[:3],
        last_sync=schema.last_sync,
        is_stale=schema.is_stale(scope.settings.seizu_stale_after_days),
        questions=_questions(queries, schema),
    )


@threaded
def _questions(queries: list[SavedQuery], schema: GraphSchema) -> list[str]:
    """Return questions that the graph can answer, one from each toolset before a second."""
    known = schema.labels.keys() | schema.relationship_types.keys()
    by_toolset: dict[str, list[str]] = {name: [] for name in _TELLING}
    for query in queries:
        complete = [text for text in query.examples if "{" not in text]
        cypher = in_graph_names(query.pattern, schema).text
        # A map's values follow a colon too, but are not capitalised.
        names = {name for name in labels_and_types(cypher) if name[:1].isupper()}
        if complete and names and names <= known and not any(p.required for p in query.parameters):
            by_toolset.setdefault(query.id.partition("__")[0], []).append(complete[0])
    ranked = chain.from_iterable(zip_longest(*by_toolset.values()))
    return [*filter(None, ranked)][:_MOST_QUESTIONS]
