"""Copies everything from one database into an empty one."""

from seizu_core.errors import UsageError
from seizu_core.store.database import Database

_BATCH = 500


def move(source: Database, target: Database) -> dict[str, int]:
    """From SQLite to PostgreSQL, all or nothing. Returns how many rows each table had."""
    # In the order of their creation, so that a row comes after those that it refers to.
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid"
    with source.transaction(), target.transaction():
        tables = [row["name"] for row in source.rows(listing) if row["name"] != "format"]
        if any(target.rows(f"SELECT 1 FROM {table} LIMIT 1") for table in tables):
            raise UsageError(
                f"{target.name} already holds Seizu's data, so nothing was moved.",
                hint="Name an empty database in SEIZU_DATABASE_URL.",
            )
        counts = {table: _copy(table, source, target) for table in tables}
        target.execute("SELECT setval(pg_get_serial_sequence('audit', 'id'), max(id)) FROM audit")
    return counts


def _copy(table: str, source: Database, target: Database) -> int:
    last = count = 0
    page = f"SELECT rowid AS place, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_BATCH}"
    while rows := source.rows(page, last):
        last, count = rows[-1]["place"], count + len(rows)
        columns = ", ".join([*rows[0]][1:])
        target.insert(f"{table} ({columns})", [[*row.values()][1:] for row in rows])
    return count
