"""Store the vaults' documents, with their passages and the entities that those name."""

import json
from collections.abc import Collection, Sequence
from posixpath import basename
from typing import Any

from msgspec import Struct

from seizu_core.store.database import Repository, parsed, placeholders
from seizu_core.store.locks import Lock
from seizu_core.types.frozen import Frozen
from seizu_core.vaults.document_filter import DocumentFilter
from seizu_core.vaults.text_index import text_index


class StoredDocument(Frozen):
    id: str
    vault_id: str
    name: str
    """A later file with this name replaces the document. It is never an absolute path."""
    origin: str
    """This is a digest of where its file was."""
    title: str
    media_type: str
    sha256: str
    dated: str
    passages: int
    links: list[str]
    added_by: str
    changed_at: str
    is_trashed: bool = False
    reader_version: int = 0


class NewPassage(Struct, frozen=True):
    heading: str
    page: int | None
    text: str
    terms: str
    entities: dict[str, str]
    """This maps each entity's name to its kind."""


class StoredPassage(Frozen):
    id: int
    document_id: str
    vault_id: str
    title: str
    media_type: str
    dated: str
    number: int
    heading: str
    page: int | None
    text: str

    @property
    def in_context(self) -> str:
        return in_context(self.title, self.heading, self.text)


def in_context(title: str, heading: str, text: str) -> str:
    """Return a passage as it is indexed: under its title and heading, which say its topic."""
    above = heading if heading.startswith(title) else f"{title} › {heading}".strip(" ›")
    return f"{above}\n{text}"


def change_counter(vault_id: str) -> str:
    """Name the counter that tells a process that its copy of a vault's vectors is out of date."""
    return f"changes:{vault_id}"


def document_lock(vault_id: str, name: str) -> Lock:
    """Return the lock for every document that a file of this name could replace."""
    return Lock("document", f"{vault_id}/{basename(name)}")


_PASSAGES = """SELECT p.id, p.document_id, p.vault_id, d.title, d.media_type, p.dated, p.number,
    p.heading, p.page, p.text FROM passages p JOIN documents d ON d.id = p.document_id"""


class Documents(Repository):
    def save(
        self, document: StoredDocument, passages: Sequence[NewPassage], image: bytes | None
    ) -> None:
        """Save a document, in place of any that has its id."""
        db, id_ = self._db, document.id
        fields = document.model_dump() | {"links": json.dumps(document.links), "is_trashed": 0}
        with db.transaction(document_lock(document.vault_id, document.name)):
            with_ids = [*zip(self._new_passage_ids(len(passages)), passages, strict=True)]
            db.execute("DELETE FROM documents WHERE id = ?", id_)
            db.insert_row("documents", fields)
            db.insert("document_images", [(id_, image)] if image else [])
            shared = (id_, document.vault_id, document.dated)
            db.insert(
                "passages (document_id, vault_id, dated, id, number, heading, page, text)",
                [
                    (*shared, passage_id, number, p.heading, p.page, p.text)
                    for number, (passage_id, p) in enumerate(with_ids, start=1)
                ],
            )
            text_index(db).add([(passage_id, p.terms) for passage_id, p in with_ids])
            named = {name: kind for p in passages for name, kind in p.entities.items()}
            db.insert("entities", [(id_, name, kind) for name, kind in named.items()])
            db.count_up(change_counter(document.vault_id))

    def set_reader_version(self, document: StoredDocument, version: int) -> None:
        sql = "UPDATE documents SET reader_version = ? WHERE id = ?"
        self._db.execute(sql, version, document.id)

    def set_trashed(self, document: StoredDocument, is_trashed: bool, now: str) -> None:
        with self._db.transaction(document_lock(document.vault_id, document.name)):
            sql = "UPDATE documents SET is_trashed = ?, changed_at = ? WHERE id = ?"
            self._db.execute(sql, int(is_trashed), now, document.id)
            sql = "UPDATE passages SET is_trashed = ? WHERE document_id = ?"
            self._db.execute(sql, int(is_trashed), document.id)
            self._db.count_up(change_counter(document.vault_id))

    def destroy_all(self, vault_id: str) -> None:
        """Delete the documents of a vault whose record is gone."""
        # This waits for any document that found the record just now, and is being committed.
        self._db.count_up(change_counter(vault_id))
        with self._db.transaction(Lock("vault", vault_id), is_long=True):
            self._db.execute("DELETE FROM documents WHERE vault_id = ?", vault_id)

    def destroy_trashed(self, ids: Collection[str]) -> int:
        """Delete these documents, unless they were restored meanwhile, and return how many."""
        sql = "DELETE FROM documents WHERE id = ? AND is_trashed = 1 RETURNING id"
        with self._db.transaction():
            return sum(len(self._db.rows(sql, id_)) for id_ in sorted(ids))

    def find(
        self, scope: DocumentFilter, id_: str, *, trashed: bool = False
    ) -> StoredDocument | None:
        return next(iter(self._select(scope, trashed, "AND d.id = ?", id_)), None)

    def named(self, vault_id: str, name: str) -> list[StoredDocument]:
        """Return the documents of this name: the live one first, and then those in Trash."""
        sql = "SELECT * FROM documents WHERE vault_id = ? AND name = ? ORDER BY is_trashed, id"
        return [*map(_document, self._db.rows(sql, vault_id, name))]

    def made_from(self, vault_id: str, origin: str) -> list[StoredDocument]:
        sql = "SELECT * FROM documents WHERE vault_id = ? AND origin = ? ORDER BY is_trashed, id"
        return [*map(_document, self._db.rows(sql, vault_id, origin))] if origin else []

    def listed(
        self, scope: DocumentFilter, limit: int = 10**9, skip: int = 0, *, trashed: bool = False
    ) -> list[StoredDocument]:
        order = "d.changed_at DESC" if trashed else "d.title"
        return self._select(scope, trashed, f"ORDER BY {order}, d.id LIMIT ? OFFSET ?", limit, skip)

    def counts(self, scope: DocumentFilter) -> dict[str, int]:
        sql = f"SELECT vault_id, count(*) AS n FROM documents d WHERE {scope.sql('d')} GROUP BY 1"
        return {row["vault_id"]: row["n"] for row in self._db.rows(sql, *scope.params)}

    def image(self, document_id: str) -> bytes | None:
        rows = self._db.rows("SELECT image FROM document_images WHERE document_id = ?", document_id)
        return bytes(rows[0]["image"]) if rows else None

    def passages(self, scope: DocumentFilter, ids: Collection[int]) -> dict[int, StoredPassage]:
        where = f"p.id IN ({placeholders(ids) or 'NULL'}) AND {scope.sql('d')}"
        rows = self._db.rows(f"{_PASSAGES} WHERE {where}", *ids, *scope.params)
        return {row["id"]: StoredPassage(**row) for row in rows}

    def uploaders(self) -> list[str]:
        """Return the name of everyone who has added a document."""
        return [row["added_by"] for row in self._db.rows("SELECT DISTINCT added_by FROM documents")]

    def passages_of(self, document: StoredDocument, first: int, limit: int) -> list[StoredPassage]:
        where = "p.document_id = ? AND p.number >= ? ORDER BY p.number LIMIT ?"
        rows = self._db.rows(f"{_PASSAGES} WHERE {where}", document.id, first, limit)
        return [StoredPassage(**row) for row in rows]

    def entities(
        self,
        scope: DocumentFilter,
        limit: int,
        document_id: str | None,
        kind: str | None,
        part: str,
    ) -> list[dict[str, Any]]:
        """Return entities with their kind and number of documents, the commonest first."""
        sql = f"""SELECT min(e.name) AS name, min(e.kind) AS kind, count(DISTINCT d.id) AS documents
            FROM entities e JOIN documents d ON d.id = e.document_id
            WHERE {scope.sql("d")} AND d.id = coalesce(?, d.id) AND e.kind = coalesce(?, e.kind)
            AND (? = '' OR replace(lower(e.name), lower(?), '') <> lower(e.name))
            GROUP BY lower(e.name) ORDER BY documents DESC, name LIMIT ?"""
        return self._db.rows(sql, *scope.params, document_id, kind, part, part, limit)

    def sharing_entities(
        self, scope: DocumentFilter, id_: str, limit: int
    ) -> list[tuple[str, int]]:
        """Return the ids of other documents, each with the number of entities that it shares."""
        sql = f"""SELECT d.id, count(*) AS shared FROM entities own
            JOIN entities e ON e.name = own.name JOIN documents d ON d.id = e.document_id
            WHERE own.document_id = ? AND d.id <> ? AND {scope.sql("d")}
            GROUP BY d.id ORDER BY shared DESC, d.id LIMIT ?"""
        rows = self._db.rows(sql, id_, id_, *scope.params, limit)
        return [(row["id"], row["shared"]) for row in rows]

    def unembedded(
        self, vault_ids: Sequence[str], model: str, limit: int, uploader: str | None = None
    ) -> list[int]:
        """Return ids of passages that this model has not embedded."""
        # It reads two ranges, since `<>` would read the whole index on every search.
        part = f"""SELECT id FROM passages WHERE vault_id IN ({placeholders(vault_ids) or "NULL"})
            AND is_trashed = 0"""
        params = [*vault_ids]
        if uploader is not None:
            part += " AND document_id IN (SELECT id FROM documents WHERE added_by = ?)"
            params.append(uploader)
        sql = f"{part} AND embedded_with < ? UNION ALL {part} AND embedded_with > ? LIMIT ?"
        return [row["id"] for row in self._db.rows(sql, *params, model, *params, model, limit)]

    def mark_embedded(self, passages: Collection[StoredPassage], model: str) -> None:
        """Mark those of the passages that are left, in the transaction that saves their vectors."""
        ids = [passage.id for passage in passages]
        sql = f"UPDATE passages SET embedded_with = ? WHERE id IN ({placeholders(ids)})"
        self._db.execute(sql, model, *ids)
        for vault_id in {passage.vault_id for passage in passages}:
            self._db.count_up(change_counter(vault_id))

    def mark_unembedded(self, vault_id: str) -> None:
        with self._db.transaction(Lock("vault", vault_id), is_long=True):
            self._db.execute("UPDATE passages SET embedded_with = '' WHERE vault_id = ?", vault_id)
            self._db.count_up(change_counter(vault_id))

    def _new_passage_ids(self, count: int) -> list[int]:
        """No id is used twice, or a vector that is being made could land on another passage."""
        if self._db.dialect == "postgres":  # A sequence makes nobody wait for this transaction.
            sql = "SELECT nextval('passage_ids') AS id FROM generate_series(1, CAST(? AS BIGINT))"
            return sorted(row["id"] for row in self._db.rows(sql, count))
        sql = """INSERT INTO counters VALUES ('passages', ?) ON CONFLICT (name)
            DO UPDATE SET value = value + excluded.value RETURNING value"""
        last = self._db.rows(sql, count)[0]["value"]
        return [*range(last - count + 1, last + 1)]

    def _select(
        self, scope: DocumentFilter, trashed: bool, rest: str, *params: object
    ) -> list[StoredDocument]:
        sql = f"SELECT * FROM documents d WHERE {scope.sql('d', trashed=trashed)} {rest}"
        return [*map(_document, self._db.rows(sql, *scope.params, *params))]


def _document(row: dict[str, Any]) -> StoredDocument:
    return StoredDocument(**row | {"links": parsed(row["links"])})
