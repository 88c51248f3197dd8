"""Rebuild a damaged SQLite database from the rows that can still be read."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlite_utils
from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils.db import Table

from seizu_core.settings.folders import Folders
from seizu_core.store.consistency import restore_consistency
from seizu_core.store.corrupt_rows import is_corrupt
from seizu_core.store.database import newer_format
from seizu_core.store.migrations import MIGRATIONS
from seizu_core.store.sqlite import Sqlite
from seizu_core.util.errors import DamagedStoreError, StoreError
from seizu_core.util.files import advice_for_home, flush_to_disk

_HEADER_BYTES, _PAGE_BYTES = 100, 4096
_PAGE_COUNT = slice(28, 32)
_LAST_ROWID = 2**63 - 1
_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError)


class Repair(Struct, frozen=True):
    damaged_copy: Path
    incomplete: list[str]
    """These tables could not be read to the end."""
    sessions: int
    documents: int


def repair(folders: Folders) -> Repair | None:
    """Repair the database, or return None if it is sound. Only the last step changes it."""
    with suppress(DamagedStoreError), closing(Sqlite(folders)) as database:
        database.check_sound()
        return None
    path = folders.database
    try:
        state = _idle_state(path)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".repair-") as scratch:
            new = replace(folders, data=Path(scratch, "new"))
            incomplete = _salvage(path, new, Path(scratch))
            with closing(Sqlite(new)) as database:
                restore_consistency(database, incomplete)
                database.check_sound()
                sessions, documents = (
                    database.rows(f"SELECT count(*) AS n FROM {table}")[0]["n"]
                    for table in ("sessions", "documents")
                )
            kept = _keep_copy(path)
            if _idle_state(path) != state:
                raise _in_use(path)
            for ending in ("-wal", "-shm"):
                Path(f"{path}{ending}").unlink(missing_ok=True)
            new.database.replace(path)
            flush_to_disk(path.parent)
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"{path} was not repaired: {getattr(error, 'strerror', None) or error}.",
            hint=advice_for_home(getattr(error, "errno", None), path.parent),
        ) from None
    return Repair(kept, incomplete, sessions, documents)


def _salvage(damaged: Path, new: Folders, scratch: Path) -> list[str]:
    """Copy what can be read into a new database, and return the tables that lost rows."""
    Sqlite(new).close()
    blank = new.database.read_bytes()
    with (
        closing(_open_copy(damaged, blank, scratch)) as source,
        closing(sqlite_utils.Database(new.database, execute_plugins=False)) as target,
    ):
        with suppress(*_UNREADABLE):
            sql = "SELECT * FROM format WHERE version > ?"
            if source.execute(sql, [len(MIGRATIONS)]).fetchall():
                raise newer_format(str(damaged))
        # The tables behind a full-text index are filled again through the index's own name.
        internal = ("format", "sqlite_", *(f"{name}_" for name in target.table_names(fts5=True)))
        tables = [table for table in target.tables if not table.name.startswith(internal)]
        with target.atomic():
            return [table.name for table in tables if not _copy_rows(source, table)]


def _open_copy(damaged: Path, blank: bytes, scratch: Path) -> sqlite3.Connection:
    """Open a copy, with as little of a new database's first page as it needs to list its tables."""
    for borrowed in (0, _HEADER_BYTES, _PAGE_BYTES):
        (folder := scratch / str(borrowed)).mkdir()
        with _copy_files(damaged, folder).open("r+b") as file:
            file.write(blank[:borrowed])
            file.seek(_PAGE_COUNT.start)  # With none, SQLite goes by the size of the file.
            file.write(bytes(4))
        source = sqlite3.connect(folder / damaged.name)
        with suppress(*_UNREADABLE):
            source.execute("PRAGMA writable_schema=ON")  # Goes on past a damaged list of tables.
            source.execute("PRAGMA cell_size_check=ON")
            source.execute("SELECT * FROM sessions LIMIT 0")
            return source
        source.close()
        shutil.rmtree(folder)
    return sqlite3.connect(":memory:")


def _copy_rows(source: sqlite3.Connection, table: Table) -> bool:
    """Copy the sound rows of one table, and return True if no row was lost."""
    try:  # sqlite-utils would look the table up in sqlite_master, which may be the damaged part.
        present = source.execute(f"SELECT * FROM {table.name} LIMIT 0").description
    except _UNREADABLE:
        return False
    columns = ["rowid", *(name for name, *_ in present if name in table.columns_dict)]
    sql = f"SELECT {', '.join(columns)} FROM {table.name} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    seen = 0

    def sound_rows() -> Iterator[dict[str, Any]]:
        nonlocal seen
        for values in _rows(source, sql):
            seen += 1
            row = dict(zip(columns, values, strict=True)) if values else None
            if row and not is_corrupt(table.name, row):
                yield row

    table.insert_all(sound_rows(), ignore=True)  # This skips a row that breaks a constraint.
    return table.count == seen


def _rows(source: sqlite3.Connection, next_after: str) -> Iterator[tuple[Any, ...] | None]:
    """Yield each row, and None for a failed read, after which it skips ahead in growing steps."""
    last, misses = 0, 0
    while last < _LAST_ROWID:
        try:
            if not (found := source.execute(next_after, [last]).fetchall()):
                return
            if found[0][0] <= last:
                raise sqlite3.DatabaseError("the rows are out of order")
            last, misses = found[0][0], 0
            yield found[0]
        except _UNREADABLE:
            last, misses = last + 1 + misses // 100, misses + 1 + misses // 100
            yield None


def _keep_copy(path: Path) -> Path:
    prefix = f"damaged-{datetime.now(UTC):%Y%m%d}-"
    folder = Path(tempfile.mkdtemp(dir=path.parent, prefix=prefix))
    try:
        kept = _copy_files(path, folder)
        for each in (*folder.iterdir(), folder):
            flush_to_disk(each)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return kept


def _copy_files(path: Path, folder: Path) -> Path:
    for file in _files(path):
        (folder / file.name).touch(mode=0o600)
        shutil.copyfile(file, folder / file.name)
    return folder / path.name


def _files(path: Path) -> list[Path]:
    return [file for file in (path, Path(f"{path}-wal")) if file.exists()]


def _idle_state(path: Path) -> list[tuple[int, int]]:
    """Return the files' sizes and times, or raise if a connection has the database open."""
    with suppress(ImportError), path.open("r+b") as file:
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise _in_use(path) from None
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in _files(path)]


def _in_use(path: Path) -> StoreError:
    return StoreError(
        f"{path} is in use, so it was not repaired.",
        hint="Close the app, stop every `seizu serve` and `seizu mcp`, and try again.",
    )
