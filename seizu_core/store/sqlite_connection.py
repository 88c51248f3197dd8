"""Run statements on one connection to SQLite, and explain its errors."""

import errno
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seizu_core.store.database import DuplicateError
from seizu_core.store.pool import BUSY_TIMEOUT_SECONDS, Rows, Statement
from seizu_core.util.errors import DamagedStoreError, StoreError
from seizu_core.util.files import NO_ROOM, advice_for_home
from seizu_core.util.waiting import THREAD

_PRAGMAS = (
    "foreign_keys=ON",
    "recursive_triggers=ON",
    "secure_delete=ON",
    "synchronous=FULL",  # With NORMAL, a power cut undoes the commits since the last checkpoint.
    "fullfsync=ON",  # On macOS, a plain fsync leaves them in the drive's cache.
)
_DUPLICATES = ("SQLITE_CONSTRAINT_UNIQUE", "SQLITE_CONSTRAINT_PRIMARYKEY")
# By the start of SQLite's name for an error. It reports a quota or a size limit as a failed write.
_ERRNOS = {
    ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHM"): errno.ENOSPC,
    ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM"): errno.EACCES,
    ("SQLITE_CORRUPT", "SQLITE_NOTADB"): errno.EBADMSG,
    ("SQLITE_BUSY",): errno.EBUSY,
}
_OTHER_SIGNS_OF_DAMAGE = ("Could not decode", "unsupported file format", "vtable constructor")


class SqliteConnection:
    def __init__(self, path: Path, options: str = "", write_error: Exception | None = None) -> None:
        """If `write_error` is given, it is the reason why the file is open only for reading."""
        self._path = path
        self._write_error = write_error
        self._db = sqlite3.connect(
            path.as_uri() + options,
            BUSY_TIMEOUT_SECONDS,
            isolation_level=None,
            check_same_thread=False,  # The pool lends it to one caller at a time.
            uri=True,
        )
        try:
            for pragma in _PRAGMAS:
                self._db.execute(f"PRAGMA {pragma}")
            self._db.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except BaseException:
            self._db.close()
            raise

    def run(self, statements: Sequence[Statement], ending: Sequence[Statement] = ()) -> list[Rows]:
        with translated_errors(self._path, self._write_error):
            return THREAD.waiter.call(lambda: [*map(self._run_one, (*statements, *ending))])

    def each_row(self, sql: str, params: Sequence[object] = ()) -> Iterator[dict[str, Any]]:
        cursor = self._db.execute(sql, params)
        names = [column[0] for column in cursor.description or ()]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def is_usable(self) -> bool:
        # One that cannot write is made anew: there may be room now, or another process's writes.
        return not (self._write_error or self._db.in_transaction)

    def close(self) -> None:
        self._db.close()

    def _run_one(self, statement: Statement) -> Rows:
        if statement.refusal is None:
            return [*self.each_row(statement.sql, statement.params)]
        if not self._db.execute(f"SELECT 1 WHERE {statement.sql}", statement.params).fetchall():
            raise statement.refusal
        return []


@contextmanager
def translated_errors(path: Path, write_error: Exception | None = None) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        is_refused_write = write_error and errno_of(error) == errno.EACCES
        raise _explained(path, write_error if is_refused_write else error) from None


def damaged(path: Path) -> DamagedStoreError:
    return DamagedStoreError(f"The database {path} is damaged.")


def _explained(path: Path, error: Exception | None) -> StoreError:
    number = errno_of(error)
    if number == errno.EBADMSG:  # Not SQLite's words, which may quote a row.
        return damaged(path)
    cause = getattr(error, "strerror", None) or error
    hint = advice_for_home(number, path.parent)
    if number == errno.EBUSY:
        hint = "Another process is writing to it. Try again, or end that process."
    elif number in NO_ROOM:
        cause = "there is no room to write"
    elif number is None:
        hint = "Run `seizu doctor`."
    kind = DuplicateError if getattr(error, "sqlite_errorname", "") in _DUPLICATES else StoreError
    return kind(f"Cannot use the database {path}: {cause}.", hint=hint)


def errno_of(error: Exception | None) -> int | None:
    if isinstance(error, OSError):
        return errno.EBUSY if isinstance(error, TimeoutError) else error.errno
    if isinstance(error, UnicodeDecodeError) or str(error).startswith(_OTHER_SIGNS_OF_DAMAGE):
        return errno.EBADMSG
    name = getattr(error, "sqlite_errorname", "")
    return next((number for starts, number in _ERRNOS.items() if name.startswith(starts)), None)
