"""This module notices a query for one provider's things, where the question meant everyone's."""

import re
from collections.abc import Sequence

from seizu_core.evidence.identifiers import held_text
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.graph.schema.ontology import ontology
from seizu_core.graph.schema.providers import display_name
from seizu_core.graph.schema.relevance import Relevance, relevance_of
from seizu_core.graph.schema.structure import SchemaMap, map_of
from seizu_core.types.results import Evidence, QueryWarning, Remark

_CODE = "one_provider"
# Nobody who asks about accounts or tags means those of every product.
_NOT_COMPARABLE = frozenset({"Tenant", "Tag"})
_NAMED = 0.6
_MOST_NAMED = 6
_NAME = re.compile(r"\w+(?:[-@./]\w+)+")


def with_provider_warning(
    evidence: Evidence, earlier: Sequence[Evidence], question: str, schema: GraphSchema
) -> Evidence:
    """Add a warning if neither this result nor an `earlier` one covers the other providers."""
    gap = _gap(evidence, [*earlier, evidence], question, map_of(schema))
    if not gap:
        return evidence
    warning = QueryWarning(code="one_provider", message=f"This {gap}")
    return evidence.model_copy(update={"warnings": [*evidence.warnings, warning]})


def with_provider_caveats(
    caveats: list[Remark], standing: Sequence[Evidence], question: str, schema: GraphSchema
) -> list[Remark]:
    """Replace each result's own warning with what is still left out when all are taken together."""
    gaps = (_gap(evidence, standing, question, map_of(schema)) for evidence in standing)
    own = [Remark(code=_CODE, message=f"The answer {gap}") for gap in dict.fromkeys(gaps) if gap]
    return [*(caveat for caveat in caveats if caveat.code != _CODE), *own]


def _gap(evidence: Evidence, every: Sequence[Evidence], question: str, graph: SchemaMap) -> str:
    subject, *joined = _labels(evidence, graph) or [""]
    if not graph.provider(subject) or _is_a_look_up(evidence, question):
        return ""
    read = {label for each in every for label in _labels(each, graph)}
    read |= {member for label in read for member in graph.members.get(label, ())}
    for kind in sorted(graph.kinds[subject] & {*ontology().kinds, "Device"} - _NOT_COMPARABLE):
        sorts = [n for n in graph.labels if kind in graph.kinds[n] and graph.provider(n)]
        covered = {graph.provider(sort) for sort in sorts if sort in read}
        others = [sort for sort in sorts if graph.provider(sort) not in covered]
        if others and kind not in read:
            relevance = relevance_of(graph, question, ())
            if others := _meant(others, kind, joined, evidence.query or "", relevance):
                return _described(sorted(covered), others, kind, graph)
    return ""


def _meant(
    others: list[str], kind: str, joined: list[str], query: str, relevance: Relevance
) -> list[str]:
    """Return those of the other providers' labels that the question is about as well."""
    graph = relevance.graph
    if not any(kind in concept.labels for concept in relevance.concepts):
        return []
    if relevance.providers:
        others = [label for label in others if graph.provider(label) in relevance.providers]
    # "Users who can read the bucket" are only those that can have a link to a bucket.
    for concept, found, evidence in zip(
        relevance.concepts, relevance.matches, relevance.evidence, strict=True
    ):
        is_joined = any(found.labels.get(label, 0) >= _NAMED for label in joined)
        is_followed = any(f":{name}" in query for name, fit in found.types.items() if fit >= _NAMED)
        if (is_joined or is_followed) and kind not in concept.labels:
            named = {label for label, fit in found.labels.items() if fit >= _NAMED} - graph.hubs
            others = [n for n in others if n in evidence or graph.neighbours[n] & named]
    return others


def _described(covered: list[str], others: list[str], kind: str, graph: SchemaMap) -> str:
    counts = [f"{graph.schema.count_of(label):,} {label}" for label in others[:_MOST_NAMED]]
    if rest := others[_MOST_NAMED:]:
        counts.append(f"{sum(map(graph.schema.count_of, rest)):,} other")
    text = (
        f"covers only {' and '.join(map(display_name, covered))}. "
        f"The graph also has {', '.join(counts)} nodes"
    )
    is_shared = set(others) <= set(graph.members.get(kind, ()))
    return f"{text}, which the label {kind} includes." if is_shared else f"{text}."


def _labels(evidence: Evidence, graph: SchemaMap) -> list[str]:
    """Return the labels that the read examined, with its subject first."""
    labels = evidence.coverage.labels if evidence.coverage else []
    return [graph.stands_for[label] for label in labels if label in graph.stands_for]


def _is_a_look_up(evidence: Evidence, question: str) -> bool:
    """Return True if the read found one thing by a name that the question gives, as `web-01`."""
    if not evidence.coverage or evidence.coverage.matched != 1:
        return False
    asked = held_text([evidence.query or "", *evidence.given_params.values()])
    return any(name in asked for name in _NAME.findall(question[:4000].lower()))
