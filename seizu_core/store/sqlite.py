"""Keep the database as one SQLite file in Seizu's folder."""

import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from seizu_core.settings.folders import Folders
from seizu_core.store.corrupt_rows import is_corrupt
from seizu_core.store.database import Database, SessionHeldError, newer_format, session_busy
from seizu_core.store.locks import Lock
from seizu_core.store.migrations import MIGRATIONS
from seizu_core.store.pool import BUSY_TIMEOUT_SECONDS, Connection, Pool, Statement
from seizu_core.store.sqlite_connection import (
    SqliteConnection,
    damaged,
    errno_of,
    translated_errors,
)
from seizu_core.store.unit_of_work import UnitOfWork
from seizu_core.util.errors import StoreError
from seizu_core.util.files import NO_ACCESS, NO_ROOM, private_folder, private_lock
from seizu_core.util.waiting import THREAD

_WRITING = "SQLite has one writer at a time, and so one lock for everything."


class Sqlite(Database):
    """Where nothing can be written, as on a full disk, what was saved can still be read."""

    dialect = "sqlite"

    def __init__(self, folders: Folders, connections: int = 1) -> None:
        super().__init__(str(folders.database))
        self._path = folders.database
        self._locks = folders.locks
        self._pool = Pool(self.name, connections, self._connect)
        try:
            with translated_errors(self._path):
                self._check_version()
        except BaseException:
            self.close()
            raise

    def tables(self) -> list[str]:
        """Name the tables that hold rows of their own, in the order of their creation."""
        sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 ORDER BY rowid"
        return [row["name"] for row in self.rows(sql)]

    def check_sound(self) -> None:
        (finding,) = self.rows("PRAGMA integrity_check(1)")[0].values()
        tables = self.tables()
        with self._pool.lent() as connection, translated_errors(self._path):
            if finding != "ok" or any(
                is_corrupt(table, row)
                for table in tables
                for row in connection.each_row(f'SELECT * FROM "{table}"')
            ):
                raise damaged(self._path)

    @contextmanager
    def holding_session(self, session_id: str) -> Iterator[None]:
        from filelock import Timeout

        with translated_errors(self._path):
            try:
                (lock := private_lock(self._lock_file(session_id), timeout=0)).acquire()
            except Timeout:
                raise session_busy(session_id, SessionHeldError) from None
        try:
            yield
        finally:
            lock.release()

    def forget_session(self, session_id: str) -> None:
        self._lock_file(session_id).unlink(missing_ok=True)

    def announce(self, topics: Iterable[str]) -> None:
        """Do nothing. With SQLite, other processes find out when they poll."""

    async def announcements(self) -> AsyncIterator[str]:
        for topic in tuple[str]():
            yield topic

    def close(self) -> None:
        self._pool.close()

    def _borrow_for(self, statements: Sequence[Statement]) -> AbstractContextManager[Connection]:
        only_reads = all(each.sql.startswith("SELECT") for each in statements)
        return self._pool.lent(None if only_reads else _WRITING)

    def _new_unit(self, is_long: bool) -> UnitOfWork:
        # A deferred transaction that reads first fails at once if another process writes.
        return UnitOfWork(lambda _: self._pool.lent(_WRITING), [Statement("BEGIN IMMEDIATE")])

    def _locking(self, lock: Lock) -> list[Statement]:
        return []

    def _version(self) -> int:
        if not self.rows("SELECT 1 FROM sqlite_master WHERE name = 'format'"):
            return 0
        return int(self.rows("SELECT max(version) AS version FROM format")[0]["version"])

    def _check_version(self) -> None:
        if (version := self._version()) > len(MIGRATIONS):
            raise newer_format(self.name)
        if version < len(MIGRATIONS):
            # The switch to WAL ignores the busy timeout, so first starts must take turns.
            with private_lock(self._path.with_suffix(".lock"), BUSY_TIMEOUT_SECONDS):
                if self._version() < len(MIGRATIONS):
                    self.execute("PRAGMA journal_mode=WAL")
                self._migrate()

    def _connect(self) -> SqliteConnection:
        with translated_errors(self._path):
            return THREAD.waiter.call(self._open)

    def _open(self) -> SqliteConnection:
        if self._has_log() and self._path.exists() and not self._path.stat().st_size:
            raise damaged(self._path)  # SQLite would take it for new, and delete the log.
        try:
            private_folder(self._path.parent)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # SQLite gives its other files the same mode.
            return SqliteConnection(self._path)
        except (sqlite3.Error, OSError) as error:
            is_all_in_file = self._path.exists() and not self._has_log()
            if errno_of(error) not in (*NO_ROOM, *NO_ACCESS) or not is_all_in_file:
                raise
            # It is opened as immutable, since even a reader would write an index of the log.
            return SqliteConnection(self._path, "?immutable=1", write_error=error)

    def _has_log(self) -> bool:
        with suppress(OSError):
            return Path(f"{self._path}-wal").stat().st_size > 0
        return False

    def _lock_file(self, session_id: str) -> Path:
        return self._locks / f"session-{session_id}.lock"


class ReadOnlySqlite(Sqlite):
    """This changes no file. It raises StoreError if the database is missing or out of date."""

    def _check_version(self) -> None:
        if self._version() != len(MIGRATIONS):
            raise StoreError(f"Another version of Seizu wrote {self.name}.")

    def _open(self) -> SqliteConnection:
        if not self._path.is_file():
            raise StoreError(f"There is no database {self.name}.")
        # Even a read-only connection makes the log's two files, and marks its place in one of
        # them. When they are absent, nobody has the database open and its own file is complete.
        path = self._path.resolve()
        has_log = all(Path(f"{path}-{ending}").exists() for ending in ("wal", "shm"))
        options = "?mode=ro&readonly_shm=1" if has_log else "?mode=ro&immutable=1"
        return SqliteConnection(self._path, options)
