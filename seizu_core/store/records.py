"""Keep versioned records. Each kind of thing that users save and restore is one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from seizu_core.store.database import Database, parsed
from seizu_core.store.locks import Lock
from seizu_core.store.pool import Rows
from seizu_core.store.record_cache import COUNTER_PREFIX, RecordView
from seizu_core.types.frozen import Frozen
from seizu_core.util.errors import NotFoundError, UsageError
from seizu_core.util.text import (
    compact_json,
    shorten,
    spelling_hint,
    timestamp,
    valid_unicode,
    visible,
)

_IS_LATEST = "version = (SELECT max(version) FROM records WHERE kind = r.kind AND id = r.id)"
_CHANGED = "Someone changed or deleted it meanwhile, so nothing was saved."


class Record(Frozen):
    kind: str
    id: str
    version: int
    body: dict[str, Any]
    author: str
    comment: str
    saved_at: str

    @classmethod
    def built_in(cls, kind: str, id_: str, body: dict[str, Any]) -> Record:
        """Return a record that is not stored, and so has no version."""
        return cls(kind=kind, id=id_, version=0, body=body, author="", comment="", saved_at="")

    def revision(self, **changes: object) -> Write:
        """Return the write that changes these fields. A value of None removes its field."""
        body = {name: value for name, value in (self.body | changes).items() if value is not None}
        return self.replacement(body)

    def replacement(self, body: dict[str, Any], comment: str = "") -> Write:
        return Write(self.kind, self.id, self, body, comment)

    def removal(self) -> Write:
        return Write(self.kind, self.id, self, None)

    @property
    def name(self) -> str:
        return str(self.body.get("name", self.id))

    @property
    def stamp(self) -> dict[str, Any]:
        return self.model_dump(include={"version", "author", "comment", "saved_at"})


class Write(Struct, frozen=True):
    """A write describes a change to one record, so that it can be shown before it is made."""

    kind: str
    id: str
    before: Record | None
    body: dict[str, Any] | None
    """A body of None deletes the record with all its versions."""
    comment: str = ""
    files: Mapping[str, bytes] | None = None
    """These replace the record's files, of which only the latest are kept."""
    label: str = ""
    """A diff calls the record this if it has no name."""

    @property
    def changes_something(self) -> bool:
        return self.body != (self.before.body if self.before else None)


class ConflictError(UsageError):
    code = "conflict"


class StaleViewError(ConflictError):
    """The records from which a change was worked out have changed, so it must be done again."""


class Records:
    def __init__(self, database: Database, kind: str) -> None:
        self._db = database
        self._kind = kind

    def latest(self) -> list[Record]:
        return self._select(f"{_IS_LATEST} ORDER BY id")

    def bodies(self) -> dict[str, dict[str, Any]]:
        """Return each record's latest body by id. For thousands it is quicker than `latest`."""
        sql = f"SELECT id, body FROM records r WHERE kind = ? AND {_IS_LATEST} ORDER BY id"
        return {row["id"]: parsed(row["body"]) for row in _rows(self._db, self._kind, sql)}

    def find(self, id_: str) -> Record | None:
        return next(iter(self._select(f"id = ? AND {_IS_LATEST}", id_)), None)

    def versions(self, id_: str) -> list[Record]:
        """Return every version of a record, the latest first."""
        return self._select("id = ? ORDER BY version DESC", id_)

    def version(self, latest: Record, number: int) -> Record:
        if number == latest.version:
            return latest
        if not 1 <= number <= latest.version:
            raise NotFoundError(
                f"The {self._kind.replace('_', ' ')} {latest.name} has no version {number}.",
                hint=f"Its latest is {latest.version}.",
            )
        if found := self._select("id = ? AND version = ?", latest.id, number):
            return found[0]
        raise deleted_meanwhile(self._kind.replace("_", " "), latest.name)

    def files(self, id_: str, path: str | None = None) -> dict[str, bytes]:
        sql = """SELECT path, content FROM record_files
            WHERE kind = ? AND id = ? AND path = coalesce(?, path)"""
        rows = self._db.rows(sql, self._kind, id_, path)
        return {row["path"]: bytes(row["content"]) for row in rows}

    def require_existing(self, refusal: Exception, id_: str) -> None:
        """Make the open transaction raise `refusal` if the record is gone at its commit."""
        exists = "EXISTS (SELECT 1 FROM records WHERE kind = ? AND id = ?)"
        self._db.require(refusal, exists, self._kind, id_)

    def put(
        self, id_: str, body: dict[str, Any] | None, comment: str = "", label: str = ""
    ) -> Write:
        """Return the write that would make this the latest version. Nothing is saved yet."""
        return Write(self._kind, id_, self.find(id_), body, comment, label=label)

    def _select(self, where: str, *params: object) -> list[Record]:
        sql = f"SELECT * FROM records r WHERE kind = ? AND {where}"
        rows = _rows(self._db, self._kind, sql, *params)
        return [Record(**row | {"body": parsed(row["body"])}) for row in rows]


def record_lock(kind: str, id_: str) -> Lock:
    """Return the lock that `apply` takes to save this record."""
    return Lock("record", f"{kind}/{id_}")


def apply(
    database: Database, writes: Sequence[Write], author: str, view: RecordView | None = None
) -> None:
    """Save the writes, or raise ConflictError if one is out of date.

    If they were worked out in a `view`, the commit raises StaleViewError unless all that it read is
    unchanged. That keeps rules that span records, such as that names are unique, with no lock.
    """
    with database.transaction(*(record_lock(each.kind, each.id) for each in writes)):
        outdated = (StaleViewError if view else ConflictError)(_CHANGED, hint="Try again.")
        for write in writes:
            if Records(database, write.kind).find(write.id) != write.before:
                raise outdated
            _save(database, write, author)
        changed = {write.kind for write in writes if write.changes_something}
        for kind in changed:
            database.count_up(COUNTER_PREFIX + kind)
        if not changed:
            return
        for kind, counter in view.seen.items() if view else ():
            most = counter + 1 if kind in changed else counter
            database.require_at_most(outdated, COUNTER_PREFIX + kind, most)
        database.after_commit(database.record_cache.note_change)


def _save(database: Database, write: Write, author: str) -> None:
    key = (write.kind, write.id)
    if not write.changes_something:
        return
    if write.body is None or write.files is not None:
        database.execute("DELETE FROM record_files WHERE kind = ? AND id = ?", *key)
    if write.body is None:
        database.execute("DELETE FROM records WHERE kind = ? AND id = ?", *key)
        return
    version = write.before.version + 1 if write.before else 1
    body, comment = compact_json(write.body), shorten(valid_unicode(write.comment), 1000)
    database.insert("records", [(*key, version, body, author, comment, timestamp())])
    for path, content in (write.files or {}).items():
        database.insert("record_files", [(*key, path, content)])


def _rows(database: Database, kind: str, sql: str, *params: object) -> Rows:
    """Run a query whose first parameter is the kind. Under a lock it never comes from the cache."""
    if database.holds_lock:
        return database.record_cache.fresh_rows(kind, sql, kind, *params)
    return database.record_cache.rows(kind, sql, kind, *params)


def state_of(database: Database, kinds: Sequence[str]) -> object:
    """Return a value that differs after any change to a record of these kinds."""
    sql = "SELECT count(*) AS n, max(saved_at) AS latest FROM records WHERE kind = ?"
    return [_rows(database, kind, sql) for kind in kinds]


def named(records: Iterable[Record], reference: str) -> list[Record]:
    """Return the record with this id, or else those with this name in any case and spacing."""
    wanted, known = reference.casefold().split(), list(records)
    by_id = [record for record in known if [record.id] == wanted]
    return by_id or [record for record in known if record.name.casefold().split() == wanted]


def pick(records: Iterable[Record], reference: str, noun: str, listed_by: str) -> Record:
    known = list(records)
    match named(known, reference):
        case [found]:
            return found
        case []:
            raise not_found(noun, reference, (record.name for record in known), listed_by)
        case several:
            raise UsageError(
                f"Several {noun}s are called {several[0].name}.",
                hint=f"Give the id of one: {', '.join(record.id for record in several)}.",
            )


def not_found(noun: str, name: str, known: Iterable[str], listed_by: str) -> NotFoundError:
    """Return an error that offers the closest known name, or else the command that lists them."""
    hint = spelling_hint(name, known) or f"`seizu {listed_by}` lists them."
    return NotFoundError(f"There is no {noun} {shorten(name, 80)!r}.", hint=hint)


def deleted_meanwhile(noun: str, name: str) -> NotFoundError:
    """Return the error for what an earlier read found, and a later one does not."""
    return NotFoundError(f"The {noun} {name} was deleted meanwhile.")


def checked_name(name: str, noun: str, taken: Iterable[Record] = ()) -> str:
    line = " ".join(name.split())
    if not 0 < len(line) <= 200 or visible(line) != line:
        raise UsageError(f"A {noun}'s name needs 1 to 200 characters, and no control codes.")
    for namesake in named(taken, line):
        raise UsageError(
            f"There is already a {noun} called {namesake.name}.", hint="Choose another name."
        )
    return line
