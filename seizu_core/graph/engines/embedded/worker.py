"""This is the engine's process. It imports little, since it starts for every command."""

import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from seizu_core.graph.engines.embedded import refusals
from seizu_core.graph.engines.embedded.encoding import (
    EngineEncoder,
    EngineValueEncoder,
    stored_nodes,
    stored_relationships,
)
from seizu_core.graph.engines.embedded.seal import check_seal
from seizu_core.graph.engines.embedded.type_names import TypeNames
from seizu_core.graph.engines.embedded.writer import Writer
from seizu_core.graph.rows import RowLimits, Rows, too_deeply_nested
from seizu_core.util.child_pipes import lower_priority, pipes_to_parent
from seizu_core.util.errors import (
    GraphUnavailableError,
    QueryError,
    QueryRefusedError,
    QueryTimeoutError,
    SeizuError,
)

_JAVA_NOISE = re.compile(
    r"^(?:Query failed|Reading the result set failed): |\s*\(caused by .*|(?:\w+\.)+\w+Exception: ",
    re.DOTALL,
)
# The query in it is the rewritten one, which the user has never seen.
_QUERY_AND_CAUSE = re.compile(
    r"Error executing Cypher query: .*\(caused by (?P<cause>.*)\)", re.DOTALL
)


class Worker:
    def __init__(self) -> None:
        self._db: Any = None
        self._types = TypeNames({})
        self._typed_keys: list[str] = []
        self._records: Iterator[tuple[Any, ...]] = iter(())
        self._writer: Writer
        self._can_refuse = False
        self._refused: QueryError | None = None

    def give_way(self) -> None:
        lower_priority()

    def open(
        self,
        path: str,
        aliases: dict[str, list[str]],
        originals: dict[str, str],
        typed_keys: list[str],
    ) -> None:
        check_seal(Path(path), name=Path(path).parents[1].name)
        with _without_numpy():
            import arcadedb

            try:
                self._db = arcadedb.open_database(path, read_only=True)
            except arcadedb.ArcadeDBError as error:
                raise _resource_error(str(error)) or GraphUnavailableError(
                    f"The embedded graph at {path} cannot be opened: {_brief(str(error))}.",
                    hint="Import it again.",
                ) from None
        self._types, self._typed_keys = TypeNames(aliases, originals), typed_keys
        # The first query loads the parser and the planner, so this one does while the parent is
        # still busy. If it fails, as at a very short timeout, a real query says why.
        with suppress(arcadedb.ArcadeDBError):
            self.explain("MATCH (n:Nothing) WHERE n.id = 1 RETURN n.id AS id ORDER BY id", {})

    def read(
        self, query: str, params: dict[str, Any], limits: RowLimits, fields: dict[str, bool]
    ) -> Rows:
        """Run a query. `fields` says of each column whether a node or a path may be in it."""
        rows, plain = Rows(), EngineValueEncoder()
        encoder = EngineEncoder(self._db, self._types, self._typed_keys)
        encoders = {name: encoder if is_graph else plain for name, is_graph in fields.items()}
        with self._refusing(query), self._db.query("opencypher", query, params) as results:
            for row in results.iter_dicts():
                if not rows.add([encoders[name].encode(row.get(name)) for name in fields], limits):
                    break
        return rows

    def explain(self, query: str, params: dict[str, Any]) -> str:
        with self._refusing(query):
            (row,) = self._db.query("opencypher", "EXPLAIN " + query, params).to_list()
        return str(row["executionPlanAsString"])

    @contextmanager
    def _refusing(self, query: str) -> Iterator[None]:
        """Provide the function by which a query refuses a value, and raise what it refused."""
        if refusals.FUNCTION in query and not self._can_refuse:
            self._db.register_function(refusals.FUNCTION, self._refuse)
            self._can_refuse = True
        self._refused = None
        try:
            yield
        except Exception:
            if not self._refused:
                raise
        if self._refused:
            raise self._refused

    def _refuse(self, reason: str, detail: object) -> None:
        self._refused = refusals.error_for(reason, detail)
        raise ValueError(reason)

    def start_nodes(self) -> None:
        self._records = stored_nodes(self._db, self._types, self._typed_keys)

    def start_relationships(self) -> None:
        self._records = stored_relationships(self._db, self._types, self._typed_keys)

    def next_records(self, count: int) -> list[tuple[Any, ...]]:
        return list(islice(self._records, count))

    def create(self, path: str) -> None:
        self._writer = Writer(path)

    def write(self, method: str, *args: object) -> Any:
        return getattr(self._writer, method)(*args)


@contextmanager
def _without_numpy() -> Iterator[None]:
    """Keep the engine from loading numpy, which would add about 150 ms to every command."""
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]  # None: not installed.
    try:
        yield
    finally:
        if sys.modules["numpy"] is None:
            del sys.modules["numpy"]


def _brief(message: str) -> str:
    if found := _QUERY_AND_CAUSE.search(message):
        message = found["cause"]
    return _JAVA_NOISE.sub("", message).strip().rstrip(".")[:1000]


def _resource_error(message: str) -> SeizuError | None:
    if "Too many open files" in message:
        return GraphUnavailableError(
            "The embedded graph, which opens three files per label, hit the limit on open files.",
            hint="Raise the hard limit (see `ulimit -Hn`) to 8192 or more.",
        )
    if "graal_create_isolate" in message:
        return GraphUnavailableError(
            "The embedded engine cannot start, because it could not reserve its memory.",
            hint="Raise the limit on virtual memory (see `ulimit -v`). The graph is not at fault.",
        )
    if "MemoryError" in message or "heap budget exceeded" in message:
        return QueryError(
            "The embedded engine ran out of memory.",
            hint="Narrow the query, or raise SEIZU_EMBEDDED_HEAP_MB.",
        )
    return None


def _translated(error: Exception) -> SeizuError:
    message = f"{type(error).__name__}: {error}".removeprefix("ArcadeDBError: ")
    if isinstance(error, SeizuError):
        return error
    if isinstance(error, RecursionError):
        return too_deeply_nested()
    if isinstance(error, ImportError):
        return GraphUnavailableError(
            f"The embedded engine cannot be loaded: {error}.",
            hint="Reinstall Seizu, or use Neo4j through NEO4J_URI.",
        )
    if "TimeoutException" in message:
        return QueryTimeoutError(message)
    if "QueryNotIdempotentException" in message:
        return QueryRefusedError(
            "Refused: the embedded engine does not know this query to be a read.",
            hint="It may lack a function or procedure, as it does most of APOC. Use plain Cypher.",
        )
    if "Expression is too deeply" in message:
        return QueryError(
            "The query has too many terms or levels of brackets for the embedded engine.",
            hint="Put the values in one list, as in n.id IN [1, 2, 3], or split the query.",
        )
    return _resource_error(message) or QueryError(_brief(message) + ".")


def _raise_open_file_limit() -> None:
    with suppress(ImportError, OSError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def main() -> None:
    requests, replies = pipes_to_parent()
    _raise_open_file_limit()
    worker = Worker()
    while True:
        method, args = requests.get()
        try:
            reply = pickle.dumps(getattr(worker, method)(*args))
        except Exception as error:
            reply = pickle.dumps(_translated(error))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    main()
