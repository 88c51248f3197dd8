"""Named numbers that only go up."""

from seizu_core.store.database import Database


def count_of(database: Database, name: str) -> int:
    rows = database.rows("SELECT value FROM counters WHERE name = ?", name)
    return int(rows[0]["value"]) if rows else 0


def count_up(database: Database, name: str, by: int = 1) -> int:
    """Returns the new value."""
    (row,) = database.rows(
        """INSERT INTO counters VALUES (?, ?) ON CONFLICT (name)
        DO UPDATE SET value = counters.value + excluded.value RETURNING value""",
        *(name, by),
    )
    return int(row["value"])
