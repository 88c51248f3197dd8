"""This module runs every check on one query."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, NamedTuple

from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.comparisons import dropped_nulls, type_mismatches
from seizu_core.graph.checks.coverage import coverage_of
from seizu_core.graph.checks.directions import broken_chains, impossible_hops
from seizu_core.graph.checks.emptiness import emptying_clauses
from seizu_core.graph.checks.inflation import inflated_aggregates
from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.checks.limits import hiding_limits
from seizu_core.graph.checks.lineage import Lineage
from seizu_core.graph.checks.missed_flags import missed_flags
from seizu_core.graph.checks.names import unknown_names
from seizu_core.graph.checks.near_values import missing_values, misspelt_choices
from seizu_core.graph.checks.optional_matches import misplaced_filters, unmatched_rows_counted
from seizu_core.graph.checks.ports import all_traffic_missed
from seizu_core.graph.checks.side_joins import side_joins
from seizu_core.graph.checks.sorting import nulls_first
from seizu_core.graph.checks.staleness import stale_aggregates, stale_data
from seizu_core.graph.checks.sync_modules import CleanAccount
from seizu_core.graph.checks.text_comparisons import compared_as_text
from seizu_core.graph.checks.units import unit_mismatches
from seizu_core.graph.cypher.analysis import analyse
from seizu_core.graph.cypher.cursor import UnparsedError
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.renames import in_graph_names
from seizu_core.graph.rows import Rows
from seizu_core.types.results import Coverage, QueryWarning
from seizu_core.util.text import shorten

_WRONG_ROWS = (
    inflated_aggregates,
    unmatched_rows_counted,
    misplaced_filters,
    hiding_limits,
    nulls_first,
    compared_as_text,
    all_traffic_missed,
)
_NOT_CHECKED = Coverage(
    gaps=["the query could not be checked for wrong names and missing values"],
    remedy="Write it in a simpler form.",
)


class QueryReview(NamedTuple):
    warnings: list[QueryWarning]
    coverage: Coverage | None = None


async def review(
    statement: Statement,
    params: Mapping[str, Any],
    result: Rows | None,
    graph: Inspector,
    stale_after_days: float,
) -> QueryReview:
    """Check a query and its result, or with `result=None` a query that was not run."""
    rows = result.rows if result else []
    try:
        usage = analyse(statement.tree, params)
        lineage = Lineage(statement.tree)
        truncated = bool(result and result.truncated)
        query = CheckedQuery(statement, params, usage, lineage, rows, truncated, graph)
        warnings = await _warnings(query, stale_after_days, has_run=result is not None)
        coverage = await coverage_of(query, warnings) if result else None
    except (UnparsedError, RecursionError) as error:
        cause = shorten(str(error), 40) if isinstance(error, UnparsedError) else "its length"
        warning = _unchecked(f"Its names and directions were not checked, because of {cause}.")
        return QueryReview([warning], Coverage() if rows else _NOT_CHECKED)
    if graph.gave_up:
        warnings.append(_unchecked("Some checks of this query against the graph did not finish."))
    return QueryReview(list({str(warning): warning for warning in warnings}.values()), coverage)


async def _warnings(
    query: CheckedQuery, stale_after_days: float, *, has_run: bool
) -> list[QueryWarning]:
    graph = query.graph
    text, params, usage, rows = query.statement.text, query.params, query.usage, query.rows
    if ignored := side_joins(query, has_run=has_run):
        usage = analyse(query.statement.tree, params, ignored)
    is_renamed = in_graph_names(query.statement, graph.schema) is not query.statement
    clean = CleanAccount(graph, uses_other_names=is_renamed)
    warnings = await _gathered(
        unknown_names(usage, graph, clean),
        impossible_hops(usage, graph, clean),
        broken_chains(usage, graph),
        type_mismatches(usage, graph),
    )
    if has_run and query.says_none:
        warnings += await _gathered(missing_values(text, params, usage, graph))
        if not any(warning.casts_doubt or warning.subject for warning in warnings):
            tree = query.statement.tree
            has_counts = bool(rows) and not ignored  # A missing display name needs no reason.
            warnings += await _gathered(emptying_clauses(text, tree, params, has_counts, graph))
    else:
        warnings += await _gathered(misspelt_choices(usage, graph))
    warnings += dropped_nulls(usage, graph)
    warnings += await _gathered(unit_mismatches(query))
    if has_run:
        warnings += await _gathered(*(check(query) for check in _WRONG_ROWS))
    if has_run and stale_after_days:
        warnings += await _gathered(stale_aggregates(query))
    warnings += await _gathered(stale_data(usage, rows, graph, stale_after_days))
    if has_run:  # It may use up the time of the checks on a large graph, so it comes last.
        warnings += await _gathered(missed_flags(query))
    return warnings


def _unchecked(message: str) -> QueryWarning:
    return QueryWarning(code="unchecked", message=message)


async def _gathered(*checks: AsyncIterator[QueryWarning]) -> list[QueryWarning]:
    return [warning for check in checks async for warning in check]
