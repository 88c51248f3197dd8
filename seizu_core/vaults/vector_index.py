"""Find the passages nearest to a vector, in a matrix in memory for SQLite or with pgvector.

Both compare with every passage in reach. An approximate index would rank first and filter after.
"""

from collections.abc import Sequence
from typing import Protocol, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from seizu_core.store.database import Database
from seizu_core.store.locks import Lock
from seizu_core.util.errors import StoreError
from seizu_core.vaults.document_filter import NO_DATE_LIMIT, DocumentFilter
from seizu_core.vaults.documents import change_counter

Vectors: TypeAlias = NDArray[np.float32]
"""Vectors have length 1, so that their product is their cosine."""
_READ_AT_ONCE = 5000


class NoVectorsError(StoreError):
    pass


class VectorIndex(Protocol):
    def put(self, ids: Sequence[int], vectors: Vectors) -> None:
        """Store the vectors of those passages that are left. Each is deleted with its passage."""

    def nearest(
        self, to: Vectors, model: str, scope: DocumentFilter, limit: int
    ) -> list[tuple[int, float]]:
        """Return the id and cosine of the nearest passages that this model embedded."""


def vector_index(database: Database) -> VectorIndex:
    """Return the database's index, or raise NoVectorsError if PostgreSQL has no pgvector."""
    return _Matrices(database) if database.dialect == "sqlite" else _PgVector(database)


class _Matrix(Struct, frozen=True):
    state: tuple[str, int]
    ids: NDArray[np.int64]
    dates: NDArray[np.bytes_]
    vectors: Vectors


class _Matrices:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._by_vault: dict[str, _Matrix] = {}

    def put(self, ids: Sequence[int], vectors: Vectors) -> None:
        for id_, vector in zip(ids, vectors, strict=True):
            sql = "INSERT OR REPLACE INTO passage_vectors SELECT id, ? FROM passages WHERE id = ?"
            self._db.execute(sql, vector.astype("<f4").tobytes(), id_)

    def nearest(
        self, to: Vectors, model: str, scope: DocumentFilter, limit: int
    ) -> list[tuple[int, float]]:
        found: list[tuple[int, float]] = []
        for matrix in (self._matrix(vault, model, len(to)) for vault in scope.vault_ids):
            ids, cosines = matrix.ids, matrix.vectors @ to
            if scope.as_of != NO_DATE_LIMIT:
                is_old = matrix.dates <= scope.as_of.encode()
                ids, cosines = ids[is_old], cosines[is_old]
            top = np.argpartition(-cosines, limit)[:limit] if len(ids) > limit else slice(None)
            found += zip(ids[top].tolist(), cosines[top].tolist(), strict=True)
        return sorted(found, key=lambda each: (-each[1], each[0]))[:limit]

    def _matrix(self, vault_id: str, model: str, width: int) -> _Matrix:
        state = (model, self._db.counter(change_counter(vault_id)))
        known = self._by_vault.pop(vault_id, None)
        if known is None or (known.state, known.vectors.shape[1]) != (state, width):
            del known  # Before the new one is read, so that the two never fill the memory together.
            known = self._read(vault_id, state, width)
        self._by_vault[vault_id] = known
        return known

    def _read(self, vault_id: str, state: tuple[str, int], width: int) -> _Matrix:
        ids, dates, packed = list[int](), list[str](), bytearray()
        sql = """SELECT p.id, p.dated, v.vector FROM passages p INDEXED BY passages_by_model
            JOIN passage_vectors v ON v.passage_id = p.id
            WHERE p.vault_id = ? AND p.embedded_with = ? AND p.is_trashed = 0 AND p.id > ?
            AND length(v.vector) = ? ORDER BY p.id LIMIT ?"""
        last, size = 0, 4 * width
        while rows := self._db.rows(sql, vault_id, state[0], last, size, _READ_AT_ONCE):
            last = rows[-1]["id"]
            ids += [row["id"] for row in rows]
            dates += [row["dated"] for row in rows]
            packed += b"".join(row["vector"] for row in rows)
        vectors = np.frombuffer(packed, "<f4").reshape(len(ids), width)
        return _Matrix(state, np.array(ids, np.int64), np.array(dates, "S10"), vectors)


class _PgVector:
    def __init__(self, database: Database) -> None:
        """Make the table here, so that a server with no pgvector can still run every migration."""
        self._db = database
        if database.rows("SELECT to_regclass('passage_vectors') AS found")[0]["found"]:
            return
        try:
            with database.transaction(Lock("schema")):
                database.execute("CREATE EXTENSION IF NOT EXISTS vector")
                database.execute(
                    """CREATE TABLE IF NOT EXISTS passage_vectors (
                        passage_id INTEGER PRIMARY KEY REFERENCES passages (id) ON DELETE CASCADE,
                        vector vector NOT NULL
                    )"""
                )
        except StoreError:
            database.rows("SELECT 1")  # Raises if the cause is an outage.
            raise NoVectorsError(
                "PostgreSQL has no pgvector.",
                hint="Install it, and run CREATE EXTENSION vector as a superuser.",
            ) from None

    def put(self, ids: Sequence[int], vectors: Vectors) -> None:
        sql = """INSERT INTO passage_vectors SELECT id, CAST(literal AS vector)
            FROM unnest(CAST(? AS INTEGER[]), CAST(? AS TEXT[])) AS given (id, literal)
            JOIN passages USING (id) ORDER BY id FOR NO KEY UPDATE OF passages
            ON CONFLICT (passage_id) DO UPDATE SET vector = excluded.vector"""
        self._db.execute(sql, list(ids), [*map(_as_literal, vectors)])

    def nearest(
        self, to: Vectors, model: str, scope: DocumentFilter, limit: int
    ) -> list[tuple[int, float]]:
        sql = f"""SELECT p.id, v.vector <#> CAST(? AS vector) AS negated
            FROM passages p JOIN passage_vectors v ON v.passage_id = p.id
            WHERE {scope.sql("p")} AND p.embedded_with = ? AND vector_dims(v.vector) = ?
            ORDER BY negated, p.id LIMIT ?"""
        rows = self._db.rows(sql, _as_literal(to), *scope.params, model, len(to), limit)
        return [(row["id"], -row["negated"]) for row in rows]


def _as_literal(vector: Vectors) -> str:
    return f"[{','.join(f'{value:.9g}' for value in vector.tolist())}]"
