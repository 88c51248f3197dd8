"""All Cypher reaches a graph through this reader, which guards, bounds and checks it."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from seizu_core.graph.checks.inspector import Facts, Inspector
from seizu_core.graph.checks.review import QueryReview, review
from seizu_core.graph.cypher.guard import Guard
from seizu_core.graph.cypher.preamble import modes_of
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.port import Graph, QueryPlan
from seizu_core.graph.rows import MANY_ROWS, RowLimits, Rows
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.settings import Settings
from seizu_core.types.results import QueryResult, QueryWarning
from seizu_core.util.errors import QueryError, QueryRefusedError
from seizu_core.util.heavy_work import off_loop

COSTLY_ROWS = 100_000


class GraphReader:
    def __init__(self, graph: Graph, settings: Settings, *, checks: bool = True) -> None:
        """`checks` is turned off only to measure what they are worth. The guard always stands."""
        self._checks = checks
        self.graph = graph
        self._settings = settings
        self._guard = Guard.of(settings)
        self._schema: GraphSchema | None = None
        self._facts: Facts = {}

    async def run(
        self, query: str | Statement, params: Mapping[str, Any], limits: RowLimits
    ) -> QueryResult:
        if (query := Statement.of(query)).is_long_with(params):
            return await off_loop(self._run, query, params, limits)
        return await self._run(query, params, limits)

    async def check(
        self, query: str | Statement, params: Mapping[str, Any]
    ) -> tuple[QueryPlan, list[QueryWarning]]:
        """Judge a query without running it. Raises QueryError if it could not run."""
        if (query := Statement.of(query)).is_long_with(params):
            return await off_loop(self._check, query, params)
        return await self._check(query, params)

    async def _run(
        self, query: Statement, params: Mapping[str, Any], limits: RowLimits
    ) -> QueryResult:
        self._guard.check(query)
        # It has no rows, which would read as "none".
        if any(mode.word == "EXPLAIN" for mode in modes_of(query.tokens)):
            raise QueryRefusedError(
                "Refused: EXPLAIN does not run the query.",
                hint="Leave it out, and use `seizu query --check` or graph__explain for the plan.",
            )
        _check_integers(params)
        plan = await self.graph.explain(_plannable(query), params) if self._checks else None
        started = time.monotonic()
        found = await self.graph.read(query, params, limits)
        # A query that stopped early says nothing of how long all of its rows would take.
        stopped_early = found.truncated or any(token.word == "LIMIT" for token in query.tokens)
        took = None if stopped_early else time.monotonic() - started
        reviewed = await self._review(query, params, found, took) if plan else QueryReview([])
        return QueryResult(
            columns=found.columns,
            rows=found.rows,
            truncated=found.truncated,
            warnings=reviewed.warnings + (_plan_warnings(plan) if plan else []),
            coverage=reviewed.coverage,
        )

    async def _check(
        self, query: Statement, params: Mapping[str, Any]
    ) -> tuple[QueryPlan, list[QueryWarning]]:
        self._guard.check(query)
        _check_integers(params)
        plan = await self.graph.explain(_plannable(query), params)
        return plan, (await self._review(query, params, None, None)).warnings + _plan_warnings(plan)

    async def _review(
        self, query: Statement, params: Mapping[str, Any], rows: Rows | None, took: float | None
    ) -> QueryReview:
        schema = await self.graph.schema()
        if schema is not self._schema:
            self._schema, self._facts = schema, {}
        inspector = Inspector(self.graph, schema, self._facts, rows, took)
        checks = partial(
            review, query, params, rows, inspector, self._settings.seizu_stale_after_days
        )
        return await (off_loop(checks) if rows and len(rows.rows) > MANY_ROWS else checks())


def _plannable(query: Statement) -> Statement:
    text = query.text
    for mode in reversed(modes_of(query.tokens)):
        text = text[: mode.start] + text[mode.end :]
    return query if text == query.text else Statement(text)


def _plan_warnings(plan: QueryPlan) -> list[QueryWarning]:
    reasons = list(dict.fromkeys(plan.notices))
    if (plan.estimated_rows or 0) > COSTLY_ROWS:
        reasons.append(f"Its plan handles about {plan.estimated_rows:,.0f} rows.")
    message = " ".join(["This query may be slow.", *reasons])
    return [QueryWarning(code="costly_plan", message=message)] if reasons else []


def _check_integers(value: object) -> None:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            _check_integers(item)
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise QueryError(
            "A parameter holds an integer beyond 64 bits.", hint="Pass it as a string."
        )
