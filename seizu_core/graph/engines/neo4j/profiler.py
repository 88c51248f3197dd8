"""Profile a live Neo4j with plain Cypher, under a time limit, and cache the result."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.engines.neo4j.encoding import storable
from seizu_core.graph.schema.builder import SchemaBuilder
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.util.digests import json_digest
from seizu_core.util.errors import QueryTimeoutError
from seizu_core.util.files import private_folder, replace_text
from seizu_core.util.version import VERSION

Fetch = Callable[[str, float], Awaitable[list[list[Any]]]]

SAMPLE = 100
# Limit (queries): The schema of a Neo4j graph with {} nodes or more is sampled.
_READ_WHOLE_BELOW = 5000
_PATTERN_SCAN = 2_000_000
_NAMES_PER_QUERY = 25
# A change that leaves the fingerprint as it was, such as one edited value, shows after this long.
_CACHE_SECONDS = 24 * 3600
_FINGERPRINT = """
    CALL { MATCH (n) RETURN count(n) AS nodes }
    CALL { MATCH ()-[r]->() RETURN count(r) AS relationships }
    CALL { CALL db.labels() YIELD label RETURN collect(label) AS labels }
    CALL { CALL db.relationshipTypes() YIELD relationshipType AS t RETURN collect(t) AS types }
    CALL { CALL db.propertyKeys() YIELD propertyKey RETURN count(propertyKey) AS keys }
    CALL { MATCH (s:SyncMetadata) RETURN toString(max(s.lastupdated)) AS synced }
    RETURN nodes, relationships, labels, types, keys, synced
"""


class Profiler:
    def __init__(self, fetch: Fetch, cache: Path, cache_key: str, timeout: float) -> None:
        self._fetch = fetch
        self._timeout = timeout
        self._file = cache / "schemas" / f"{json_digest(cache_key)[:32]}.json"
        self._one_at_a_time = asyncio.Lock()
        self._held: tuple[str, GraphSchema] | None = None

    async def schema(self, *, refresh: bool) -> GraphSchema:
        async with self._one_at_a_time:
            (facts,) = await self._fetch(_FINGERPRINT, self._timeout)
            period = time.time() // _CACHE_SECONDS
            fingerprint = json_digest([VERSION, period, facts])
            if refresh or not self._held or self._held[0] != fingerprint:
                schema = None if refresh else self._cached(fingerprint)
                if schema is None:
                    schema = await _Survey(self._fetch, self._timeout).run(*facts[:4])
                    self._save(fingerprint, schema)
                self._held = fingerprint, schema
            return self._held[1]

    def _cached(self, fingerprint: str) -> GraphSchema | None:
        with suppress(OSError, ValueError):
            saved, _, body = self._file.read_bytes().partition(b"\n")
            if saved.decode() == fingerprint:
                return GraphSchema.from_json(body)
        return None

    def _save(self, fingerprint: str, schema: GraphSchema) -> None:
        with suppress(OSError):  # A cache that cannot be written only costs time.
            private_folder(self._file.parent)
            replace_text(self._file, f"{fingerprint}\n{schema.to_json()}")


class _Survey:
    """This makes one pass over the graph, and leaves out what it does not reach in time."""

    def __init__(self, fetch: Fetch, timeout: float) -> None:
        self._fetch = fetch
        self._deadline = time.monotonic() + timeout
        self._builder = SchemaBuilder()

    async def run(
        self, nodes: int, relationships: int, labels: list[str], types: list[str]
    ) -> GraphSchema:
        label_counts = await self._counts("MATCH (x:{})", labels)
        type_counts = await self._counts("MATCH ()-[x:{}]->()", types)
        await self._nodes(nodes, labels)
        await self._patterns(relationships, types)
        sample = f"MATCH ()-[x:{{}}]->() WITH x LIMIT {SAMPLE} WITH properties(x) AS found"
        for type_, properties in await self._for_each(sample, types):
            self._builder.add_relationship(type_, storable(properties))
        return self._builder.build_sampled(nodes, relationships, label_counts, type_counts)

    async def _counts(self, match: str, names: list[str]) -> dict[str, int]:
        counts = await self._for_each(match + " WITH count(x) AS found", names)
        if len(counts) < len(names):  # A count of 0 would tell the model that there are none.
            raise QueryTimeoutError(
                "The graph's labels could not be counted in time.",
                hint="Try again, or raise SEIZU_QUERY_TIMEOUT_SECONDS.",
            )
        return dict(counts)

    async def _nodes(self, total: int, labels: list[str]) -> None:
        found: list[tuple[str | None, Any]]
        if total < _READ_WHOLE_BELOW:
            found = [(None, node) for (node,) in await self._rows("MATCH (n) RETURN n")]
        else:
            found = [*await self._for_each(f"MATCH (found:{{}}) WITH found LIMIT {SAMPLE}", labels)]
        for label, node in found:
            self._builder.add_node(tuple(sorted(node.labels)), storable(node), sampled_for=label)

    async def _patterns(self, total: int, types: list[str]) -> None:
        tally = "WITH labels(a) AS s, type(r) AS t, labels(b) AS e, count(*) AS n"
        tally += " WITH [s, t, e, n] AS found"
        if total <= _PATTERN_SCAN:
            found = [row for (row,) in await self._rows(f"MATCH (a)-[r]->(b) {tally} RETURN found")]
        else:
            share = f"MATCH (a)-[r:{{}}]->(b) WITH a, r, b LIMIT {_PATTERN_SCAN // len(types)} "
            found = [row for _, row in await self._for_each(share + tally, types)]
        for start, type_, end, count in found:
            self._builder.add_pattern(tuple(sorted(start)), type_, tuple(sorted(end)), count)

    async def _for_each(self, template: str, names: list[str]) -> list[tuple[str, Any]]:
        """Run `template`, which ends in a variable `found`, for each name, several to a query."""
        parts = [
            template.format(quote_name(name)) + f" RETURN {index} AS index, found"
            for index, name in enumerate(names)
        ]
        results = []
        for first in range(0, len(parts), _NAMES_PER_QUERY):
            query = " UNION ALL ".join(parts[first : first + _NAMES_PER_QUERY])
            results += [(names[index], found) for index, found in await self._rows(query)]
        return results

    async def _rows(self, query: str) -> list[list[Any]]:
        if (left := self._deadline - time.monotonic()) > 0.01:
            with suppress(QueryTimeoutError):
                return await self._fetch(query, left)
        return []
