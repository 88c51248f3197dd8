"""This module says what a query examined, how much of that it found, and what it could not see."""

from collections.abc import AsyncIterator

from seizu_core.graph.checks.absence import COUNTERPARTS, absence_means_no, is_last_use
from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.matched import matched
from seizu_core.graph.checks.missing_values import MissingValues, missing_values_that_hide
from seizu_core.graph.checks.nouns import have_no, noun_of
from seizu_core.graph.checks.scope import examined, merged, scope_of
from seizu_core.graph.checks.subject import subjects, topics
from seizu_core.graph.checks.unsynced import Gap, absent_labels, missing_anchors, unsynced_accounts
from seizu_core.types.results import Coverage, QueryWarning
from seizu_core.util.text import plural

_MOST_GAPS = 4


async def coverage_of(query: CheckedQuery, warnings: list[QueryWarning]) -> Coverage:
    about = subjects(query)
    if not about:
        return Coverage()
    entity = merged([query.entity(element) for element in about])
    scopes = [scope_of(element, query) for element in about]
    total = None
    if len(about) == 1 or not any(scopes):
        total = await examined(entity, scopes[0], query)
    found: int | None = 0
    if query.rows:
        is_union = len(about) > 1 or len(query.statement.tree.branches) > 1
        found = None if is_union else await matched(about[0], query)
    gaps: list[Gap] = []
    if query.says_none:
        gaps += absent_labels(warnings)
        gaps += [gap async for gap in unsynced_accounts(about, query)]
        gaps += [gap async for gap in missing_anchors(about, query)]
        gaps += [gap async for gap in _missing_values(query)]
    shown = list(dict.fromkeys(gaps))[:_MOST_GAPS]
    named = [query.graph.resolved(entity), *(query.entity(element) for element in topics(query))]
    labels = [label for each in named if each.is_node for label in sorted(each.names)]
    return Coverage(
        labels=list(dict.fromkeys(labels)),
        noun=noun_of(query.graph.resolved(entity)),
        examined=None if total is not None and total < (found or 0) else total,
        matched=found,
        gaps=[gap.clause for gap in shown],
        remedy=" ".join(dict.fromkeys(gap.remedy for gap in shown)),
    )


async def _missing_values(query: CheckedQuery) -> AsyncIterator[Gap]:
    for missing in await missing_values_that_hide(query):
        owner = query.entity(missing.element)
        among = await examined(owner, scope_of(missing.element, query), query)
        clause = _clause(missing, query.noun(missing.element), among)
        yield Gap(clause, _remedy(missing, query))


def _clause(missing: MissingValues, noun: str, among: int | None) -> str:
    if missing.count is None:
        return f"some {plural(noun)} may have no `{missing.key}`, and they could not be counted"
    return have_no(missing.count, among, noun, f"`{missing.key}`")


def _remedy(missing: MissingValues, query: CheckedQuery) -> str:
    key, field = missing.key, query.field(missing.element, missing.key)
    other = COUNTERPARTS.get(key)
    if other and query.graph.properties(query.field(missing.element, other)):
        return f"Test `{other}` too, which a statement has in place of `{key}`."
    if is_last_use(key):
        return f"No `{key}` usually means never: add `OR {key} IS NULL` to include them."
    if absence_means_no(field, query.graph):
        return f"`{key}` is set only where it applies: add `OR {key} IS NULL` to include the rest."
    if not query.graph.properties(field):
        return f"Check the name `{key}`, or sync the data that holds it."
    return f"Sync them again so that `{key}` is recorded, or list them with `{key} IS NULL`."
