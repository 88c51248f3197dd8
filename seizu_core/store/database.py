"""Define the database port. Repositories use only SQL that SQLite and PostgreSQL both accept."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any, ClassVar

from seizu_core.store.locks import Lock
from seizu_core.store.migrations import Dialect, pending_migrations
from seizu_core.store.pool import Connection, Rows, Statement
from seizu_core.store.record_cache import RecordCache
from seizu_core.store.unit_of_work import UnitOfWork
from seizu_core.util.errors import DamagedStoreError, SessionBusyError, StoreError
from seizu_core.util.text import valid_unicode
from seizu_core.util.waiting import THREAD

_MOST_PARAMS = 5000


class DuplicateError(StoreError):
    """A unique constraint refused a row."""


class SessionHeldError(SessionBusyError):
    """A process holds the session, perhaps only for as long as it takes to admit a turn."""


class Database(ABC):
    """Processes, threads and tasks can all share a database. `?` marks a parameter.

    Every call returns once it is done. In a server, other tasks run meanwhile.
    """

    dialect: ClassVar[Dialect]

    def __init__(self, name: str) -> None:
        self.name = name
        """The name says where the database is, and holds no password."""
        self.record_cache = RecordCache(self.rows_of)
        self._units: dict[object, UnitOfWork] = {}
        """This has the open transaction of each task or thread."""

    def rows(self, sql: str, *params: object) -> Rows:
        return self.rows_of((sql, *params))[0]

    def rows_of(self, *queries: tuple[Any, ...]) -> list[Rows]:
        """Run several queries in one round trip. Each is its SQL followed by its parameters."""
        statements = [_statement(sql, params) for sql, *params in queries]
        if unit := self._unit:
            return unit.read(statements)
        with self._borrow_for(statements) as connection:
            return connection.run(statements)

    def execute(self, sql: str, *params: object) -> None:
        """Run a write. In a transaction it is sent with the next read, or else with the commit."""
        if unit := self._unit:
            unit.queue(_statement(sql, params))
        else:
            self.rows(sql, *params)

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Insert rows in as few statements as possible. `table` may list its columns."""
        at_once = _MOST_PARAMS // len(rows[0]) if rows else 1
        for batch in (rows[start : start + at_once] for start in range(0, len(rows), at_once)):
            values = ", ".join([f"({placeholders(batch[0])})"] * len(batch))
            self.execute(f"INSERT INTO {table} VALUES {values}", *(v for r in batch for v in r))

    def insert_row(self, table: str, row: Mapping[str, object]) -> None:
        self.insert(f"{table} ({', '.join(row)})", [list(row.values())])

    @contextmanager
    def transaction(self, *locks: Lock, is_long: bool = False) -> Iterator[None]:
        """Make the block atomic, and hold these locks until it is saved. It must not `await`.

        Others may write meanwhile, so a block that relies on what it reads must name a lock. A
        transaction inside another joins that one. Only one that `is_long` has no time limit.
        """
        with self._joined(is_long) as unit:
            for lock in unit.claim(locks):
                for statement in self._locking(lock):
                    unit.queue(statement)
            yield

    @property
    def holds_lock(self) -> bool:
        return bool((unit := self._unit) and unit.locks)

    def counter(self, name: str) -> int:
        """Return the saved value of a named counter, which only goes up."""
        rows = self.rows("SELECT value FROM counters WHERE name = ?", name)
        return int(rows[0]["value"]) if rows else 0

    def count_up(self, name: str, by: int = 1) -> None:
        """Add to a counter at the commit. Those who count the same one commit one at a time."""
        with self._joined() as unit:
            unit.counts[name] = unit.counts.get(name, 0) + by

    def require(self, refusal: BaseException, condition: str, *params: object) -> None:
        """Save nothing, and raise `refusal`, unless this SQL condition holds at the commit.

        It sees the transaction's own writes and counts, and all that others committed before.
        """
        with self._joined() as unit:
            unit.conditions.append(_statement(condition, params, refusal))

    def require_at_most(self, refusal: Exception, counter: str, most: int) -> None:
        """Require that a counter is no higher than this once the transaction has counted."""
        self.count_up(counter, 0)
        self.require(refusal, "(SELECT value FROM counters WHERE name = ?) <= ?", counter, most)

    def after_commit(self, callback: Callable[[], None]) -> None:
        with self._joined() as unit:
            unit.after_commit.append(callback)

    def check_writable(self) -> None:
        """Raise the StoreError that the next write would raise, if any."""
        with self.transaction(Lock("schema")):  # SQLite skips an update that changes nothing.
            self.execute("DELETE FROM format WHERE version = 1")
            self.execute("INSERT INTO format VALUES (1)")

    @abstractmethod
    def check_sound(self) -> None:
        """Raise DamagedStoreError if the data is damaged. This may read all of it."""

    @abstractmethod
    def holding_session(self, session_id: str) -> AbstractContextManager[None]:
        """Keep other turns out until the block or the process ends, or raise SessionHeldError."""

    @abstractmethod
    def forget_session(self, session_id: str) -> None:
        """Remove whatever the lock of a deleted session has left behind."""

    @abstractmethod
    def announce(self, topics: Iterable[str]) -> None:
        """Notify other processes, where that is possible, once the current write is saved."""

    @abstractmethod
    def announcements(self) -> AsyncIterator[str]:
        """Yield other processes' notifications. Some may be lost, so callers must also poll."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _borrow_for(self, statements: Sequence[Statement]) -> AbstractContextManager[Connection]:
        """Lend a connection for statements that are in no transaction."""

    @abstractmethod
    def _new_unit(self, is_long: bool) -> UnitOfWork: ...

    @abstractmethod
    def _locking(self, lock: Lock) -> list[Statement]: ...

    @abstractmethod
    def _version(self) -> int: ...

    @property
    def _unit(self) -> UnitOfWork | None:
        return self._units.get(THREAD.waiter.caller())

    @contextmanager
    def _joined(self, is_long: bool = False) -> Iterator[UnitOfWork]:
        """Yield the caller's open unit of work, or else a new one that the block's end commits."""
        if unit := self._units.get(caller := THREAD.waiter.caller()):
            yield unit
            return
        with closing(self._new_unit(is_long)) as unit:
            self._units[caller] = unit
            try:
                yield unit
            finally:
                del self._units[caller]
            unit.commit()

    def _migrate(self) -> None:
        with self.transaction(Lock("schema"), is_long=True):
            if (pending := pending_migrations(self._version(), self.dialect)) is None:
                raise newer_format(self.name)
            self.execute("CREATE TABLE IF NOT EXISTS format (version INTEGER PRIMARY KEY)")
            for number, statements in pending:
                for statement in statements:
                    self.execute(statement)
                self.execute("INSERT INTO format VALUES (?)", number)


class Repository:
    """A subclass holds the SQL for some of the database's tables."""

    def __init__(self, database: Database) -> None:
        self._db = database


def placeholders(values: Sized) -> str:
    return ", ".join("?" * len(values))


def parsed(saved: str) -> Any:
    """Parse stored JSON. SQLite has no checksums, so damage inside a value shows only here."""
    try:
        return json.loads(saved)
    except ValueError:
        raise DamagedStoreError("A record in the database is damaged.") from None


def newer_format(name: str) -> StoreError:
    return StoreError(
        f"{name} was written by a newer Seizu.",
        hint="Upgrade Seizu, or name another place in SEIZU_HOME or SEIZU_DATABASE_URL.",
    )


def session_busy(
    session_id: str, kind: type[SessionBusyError] = SessionBusyError
) -> SessionBusyError:
    return kind(
        f"Session {session_id} is answering another question.", hint="Wait for it, or stop it."
    )


def _statement(
    sql: str, params: Iterable[object], refusal: BaseException | None = None
) -> Statement:
    return Statement(sql, [*map(_storable, params)], refusal)


def _storable(value: object) -> object:
    """Replace NUL, which PostgreSQL's text cannot hold. JSON keeps it, as an escape."""
    return valid_unicode(value).replace("\0", "\u2400") if isinstance(value, str) else value
