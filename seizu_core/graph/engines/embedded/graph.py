"""Put an embedded graph behind the Graph port."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import starmap
from typing import Any

from seizu_core.graph.cypher.cursor import UnparsedError
from seizu_core.graph.cypher.preamble import without_preamble
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.engines.embedded.engines import Engines, has_opened
from seizu_core.graph.engines.embedded.library import GraphLibrary, Manifest
from seizu_core.graph.engines.embedded.process import EngineProcess
from seizu_core.graph.engines.embedded.rewriting import (
    UNLABELLED_TYPES,
    GraphFacts,
    Rewritten,
    rewrite,
    with_written_names,
)
from seizu_core.graph.port import QueryPlan
from seizu_core.graph.rows import RowLimits, Rows
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.types.graph_records import NodeRecord, Record, RelationshipRecord
from seizu_core.util.errors import (
    QueryError,
    QueryRefusedError,
)
from seizu_core.util.heavy_work import in_thread, on_loop
from seizu_core.util.text import shorten

_RECORDS_AT_ONCE = 2000
_LONGEST_SHORT_SORT = 100_000


class EmbeddedGraph:
    def __init__(self, library: GraphLibrary, name: str, timeout_seconds: float) -> None:
        self.name = name
        self._library = library
        self._schemas: dict[str, GraphSchema] = {}
        self._facts: dict[str, GraphFacts] = {}
        self._engines = Engines(library, name, timeout_seconds)

    @on_loop
    async def read(
        self,
        query: str | Statement,
        params: Mapping[str, Any],
        limits: RowLimits,
        *,
        timeout: float | None = None,
    ) -> Rows:
        new, rows = await self._run("read", Statement.of(query), params, limits, timeout)
        return Rows(new.columns, rows.rows, rows.truncated, rows.size)

    @on_loop
    async def explain(self, query: str | Statement, params: Mapping[str, Any]) -> QueryPlan:
        _, plan = await self._run("explain", Statement.of(query), params)
        text = with_written_names(plan)
        estimates = [float(rows) for rows in re.findall(r"\brows=(\d+)", text)]
        return QueryPlan(
            text=text.partition("=\n\n")[2].strip() or text,
            estimated_rows=max(estimates, default=None),
            notices=["It builds a cartesian product."] if "CartesianProduct" in text else [],
        )

    @on_loop
    async def schema(self, *, refresh: bool = False) -> GraphSchema:
        generation = self._library.manifest(self.name).generation
        if generation not in self._schemas:
            self._schemas = {generation: self._library.schema(self.name)}
        return self._schemas[generation]

    async def state(self) -> str:
        return self._library.manifest(self.name).generation

    def records(self) -> Iterator[Record]:
        while True:
            generation = self._library.manifest(self.name).generation
            with closing(self._library.start_engine(self.name)) as engine:
                if has_opened(self._library, self.name, engine, generation):
                    yield from starmap(NodeRecord, _streamed(engine, "start_nodes"))
                    yield from starmap(RelationshipRecord, _streamed(engine, "start_relationships"))
                    return

    async def close(self) -> None:
        self._engines.close()

    async def _run(
        self,
        method: str,
        statement: Statement,
        params: Mapping[str, Any],
        limits: RowLimits | None = None,
        timeout: float | None = None,
    ) -> tuple[Rewritten, Any]:
        """Rewrite and run a query. If an import replaces the graph meanwhile, start over."""
        # One more row shows that the result is cut.
        most_rows = limits.rows + 1 if limits and limits.rows <= _LONGEST_SHORT_SORT else None
        while True:
            manifest = self._library.manifest(self.name)
            new = await self._rewritten(
                statement, params, await self._facts_of(manifest), most_rows
            )
            if new.check:
                await self._call(timeout, "read", new.check, dict(params), RowLimits(1), {})
            reading = (limits, new.fields) if limits else ()
            reply = await self._call(timeout, method, new.text, dict(params), *reading)
            if self._engines.generation == manifest.generation:
                return new, reply

    async def _facts_of(self, manifest: Manifest) -> GraphFacts:
        if manifest.generation not in self._facts:
            schema, unlabelled = await self.schema(), Rows()
            if [] in schema.label_sets:
                fields = {"key": False, "type": False}
                limits = RowLimits(sys.maxsize)
                unlabelled = await self._call(None, "read", UNLABELLED_TYPES, {}, limits, fields)
            self._facts = {manifest.generation: GraphFacts(schema, manifest, unlabelled.rows)}
        return self._facts[manifest.generation]

    async def _rewritten(
        self,
        statement: Statement,
        params: Mapping[str, Any],
        facts: GraphFacts,
        most_rows: int | None,
    ) -> Rewritten:
        try:
            work = partial(rewrite, statement, params, facts, most_rows)
            return await in_thread(work) if statement.is_long_with(params) else work()
        except RecursionError:
            obstacle = "its deep nesting"
            hint = "Use fewer levels of brackets, or work out a long sum in parts."
        except UnparsedError as error:
            obstacle = shorten(str(error), 40)
            hint = "Write it in Cypher 5, as Neo4j 5.26 takes it."
        # If it is no Cypher at all, the engine says why better than we can.
        body = without_preamble(statement.tokens)
        await self._call(None, "explain", statement.text[body[0].start if body else 0 :], {})
        raise QueryRefusedError(
            f"Refused: Seizu cannot follow the query at {obstacle}, so its rows might be wrong.",
            hint=hint,
        )

    async def _call(self, timeout: float | None, method: str, *args: object) -> Any:
        try:
            return await self._engines.call(timeout, method, *args)
        except QueryError as error:
            raise type(error)(with_written_names(error.message), hint=error.hint) from None


def _streamed(engine: EngineProcess, start: str) -> Iterator[tuple[Any, ...]]:
    engine.send(start)
    batch = engine.call("next_records", _RECORDS_AT_ONCE)
    while batch:
        engine.send("next_records", _RECORDS_AT_ONCE)  # It reads these while we use the last.
        yield from batch
        batch = engine.wait()
