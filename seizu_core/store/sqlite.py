"""The database as one file in Seizu's folder."""

import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seizu_core.errors import StoreError
from seizu_core.files import private_folder
from seizu_core.settings.folders import Folders
from seizu_core.store.database import BUSY_TIMEOUT_SECONDS, Database, session_busy
from seizu_core.store.migrations import MIGRATIONS

_PRAGMAS = ("foreign_keys=ON", "recursive_triggers=ON", "synchronous=NORMAL", "secure_delete=ON")


class Sqlite(Database):
    dialect = "sqlite"

    def __init__(self, folders: Folders) -> None:
        path = folders.database
        self.name = str(path)
        self._locks = folders.locks
        with self._translated_errors():
            private_folder(path.parent)
            path.touch(mode=0o600)
            self._db = sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
            for pragma in _PRAGMAS:
                self._db.execute(f"PRAGMA {pragma}")
            if self._version() != len(MIGRATIONS):
                import sqlite_utils  # Only now, since it loads numpy.
                from filelock import FileLock

                # The switch to WAL ignores the busy timeout, so first starts must take turns.
                with FileLock(path.with_suffix(".lock"), timeout=BUSY_TIMEOUT_SECONDS):
                    if self._version() < len(MIGRATIONS):
                        sqlite_utils.Database(self._db, execute_plugins=False).enable_wal()
                    self._migrate()

    @contextmanager
    def holding_session(self, session_id: str) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._lock_file(session_id), timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise session_busy(session_id) from None
        try:
            yield
        finally:
            lock.release()

    def forget_session(self, session_id: str) -> None:
        self._lock_file(session_id).unlink(missing_ok=True)

    def announce(self, topics: Iterable[str]) -> None:
        """SQLite cannot, so other processes find out when they poll."""

    async def announcements(self) -> AsyncIterator[str]:
        for topic in tuple[str]():
            yield topic

    def close(self) -> None:
        self._db.close()

    def _run(self, sql: str, params: Sequence[object]) -> list[dict[str, Any]]:
        with self._translated_errors():
            cursor = self._db.execute(sql, params)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        # A deferred transaction that reads first fails at once if another process writes.
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            with self._translated_errors():
                self._db.commit()
        except BaseException:
            with self._translated_errors():
                self._db.rollback()
            raise

    def _version(self) -> int:
        if not self.rows("SELECT 1 FROM sqlite_master WHERE name = 'format'"):
            return 0
        return int(self.rows("SELECT max(version) AS version FROM format")[0]["version"])

    def _lock_file(self, session_id: str) -> Path:
        return private_folder(self._locks) / f"session-{session_id}.lock"

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"Cannot use the session database {self.name}: {error}.",
                hint="Check its permissions and the free space, move a damaged file away, "
                "or point SEIZU_HOME at another folder.",
            ) from None
