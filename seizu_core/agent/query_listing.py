"""Choose the saved queries that a briefing names: those that fit, and whose data the graph has."""

import re
from collections.abc import Iterable

from seizu_core.agent.question_kinds import access_queries_for
from seizu_core.graph.renames import label_in
from seizu_core.graph.schema.ontology import ontology
from seizu_core.graph.schema.relevance import Relevance
from seizu_core.graph.schema.structure import SchemaMap
from seizu_core.queries.catalogue import Catalogue
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.util.heavy_work import threaded
from seizu_core.util.search_terms import plain, terms, without_identifiers

_MOST_SIMILAR = 3
_ON_THE_SUBJECT = 0.3
# A query must have this share of the question's words, and this share of what the best one has.
_LEAST_SHARE = 0.2
_LEAST_OF_THE_BEST = 0.6
_NEARLY_ALL = 0.9
_NODE_LABEL = re.compile(r"\(\s*\w*\s*:\s*`?(\w+)")
_FIRST_PATTERN = re.compile(r"(?:\s*ALL\b)?\s*MATCH\b([^\n|]*?)(?:\bWHERE\b|\n|$)")
_SYNCS = ("ModuleSyncMetadata", "SyncMetadata")
_SAYS_LITTLE = ("AWSAccount", "AWSTag", *_SYNCS)


@threaded
def similar_queries(catalogue: Catalogue, question: str, relevance: Relevance) -> list[SavedQuery]:
    """Return the saved queries that share the question's words and subject, the closest first."""
    index = catalogue.index
    wanted = {plain(term): index.weight(term) for term in terms(without_identifiers(question))}
    shares = {}
    for query in catalogue.search(question, 3 * _MOST_SIMILAR):
        mentions = index.entries[query.id].mentions
        shared = sum(weight for term, weight in wanted.items() if term in mentions)
        share = shared / sum(wanted.values())
        fits = share >= _NEARLY_ALL or _is_on_the_subject(query, relevance)
        if fits and has_its_data(query, relevance.graph):
            shares[query.id] = share
    least = max(_LEAST_SHARE, _LEAST_OF_THE_BEST * max(shares.values(), default=0))
    return [catalogue.get(id_) for id_, share in shares.items() if share >= least][:_MOST_SIMILAR]


def access_queries(catalogue: Catalogue, question: str, relevance: Relevance) -> list[SavedQuery]:
    """Return the access queries that may fit. They know only of AWS."""
    found = [catalogue.get(name) for name in access_queries_for(question) if name in catalogue]
    is_of_others = relevance.providers and relevance.providers.keys().isdisjoint(
        {"aws", "kubernetes", "okta"}
    )
    return [] if is_of_others else [each for each in found if has_its_data(each, relevance.graph)]


def labels_of(cypher: str) -> list[str]:
    """Return the first label of each of the query's nodes."""
    return list(dict.fromkeys(_NODE_LABEL.findall(cypher)))


def subjects_of(cypher: str) -> list[str]:
    return [label for label in labels_of(cypher) if label not in _SAYS_LITTLE]


def has_its_data(query: SavedQuery, graph: SchemaMap) -> bool:
    """Return True if the graph has the data of the query, or of its main part."""
    if not any(_can_match(part, graph) for part in query.cypher.split("UNION")):
        return False
    return _has_data(query.pattern, graph) or _has_data(main_part(query), graph)


def main_part(query: SavedQuery) -> str:
    """Return the first part of a union. The others add the same from further providers."""
    return query.pattern.partition("UNION")[0]


def _can_match(cypher: str, graph: SchemaMap) -> bool:
    """Return False if the graph lacks a label of the first pattern, which every row must match."""
    first = _FIRST_PATTERN.match(cypher)
    labels = subjects_of(first[1]) if first else []
    return len(_in_graph(labels, graph)) == len(labels)


def _has_data(cypher: str, graph: SchemaMap) -> bool:
    """Return True if the graph has most of the query's labels, and the provider of its first."""
    labels, known = subjects_of(cypher), ontology().labels
    present = _in_graph(labels, graph)
    reads_syncs = _in_graph([label for label in labels_of(cypher) if label in _SYNCS], graph)
    if len(present) == len(labels) or reads_syncs:
        return True
    first = known.get(labels[0])
    if first and not any(graph.provider(label) == first.provider for label in graph.labels):
        return False
    # An account where nobody has MFA has no `AWSMfaDevice`, though IAM was synced.
    services = {entry.module for entry in graph.entries.values() if "/" in entry.module}
    synced = {label for label in labels[1:] if label in known and known[label].module in services}
    return 2 * len({*present, *synced}) > len(labels)


def _is_on_the_subject(query: SavedQuery, relevance: Relevance) -> bool:
    graph = relevance.graph
    labels = _in_graph(subjects_of(query.pattern), graph)
    if not labels or not relevance.labels:
        return True
    own = {graph.stands_for.get(label_in(graph.schema, label), label) for label in labels}
    own |= {member for label in own for member in graph.members.get(label, ())}
    providers = {graph.provider(label) for label in own} - {""}
    # Pods run in any cloud, so naming one does not rule out a query about them.
    named = relevance.providers
    if named and providers - {"kubernetes"} and providers.isdisjoint(named):
        return False
    return any(relevance.labels.get(label, 0) >= _ON_THE_SUBJECT for label in own)


def _in_graph(labels: Iterable[str], graph: SchemaMap) -> list[str]:
    return [label for label in labels if label_in(graph.schema, label) in graph.schema.labels]
