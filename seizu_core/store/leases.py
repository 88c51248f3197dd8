"""Leases let exactly one process do a piece of work, and show when that process has died.

A process claims a row, which sets its `expires_at`, and renews that while it works. Any other
process may abandon work whose lease has run out. Turns and workflow runs both work this way.
"""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from seizu_core.store.database import Database, placeholders
from seizu_core.util.errors import StoreError
from seizu_core.util.text import timestamp
from seizu_core.util.waiting import urgently

Key: TypeAlias = tuple[object, ...]
RENEWALS_PER_LEASE = 6
_log = logging.getLogger("seizu")


class LeaseTable(NamedTuple):
    """A table whose rows are leased. The values of `key_columns` name one piece of work."""

    name: str
    state_column: str
    key_columns: tuple[str, ...]

    def claim(self, database: Database, key: Key, seconds: float) -> dict[str, Any] | None:
        """Mark waiting work as running and return its row. Only one caller ever gets it."""
        query = self._leasing(database, [key], seconds, "'admitted', 'queued'", returning="*")
        (rows,) = database.record_cache.check_along_with(query)  # The work reads its user next.
        return rows[0] if rows else None

    def renew(self, database: Database, keys: Collection[Key], seconds: float) -> set[Key]:
        """Extend the leases, and return the keys of the work that is still running."""
        query = self._leasing(database, keys, seconds, "'running'", ", ".join(self.key_columns))
        (rows,) = database.rows_of(query)
        return {tuple(row[column] for column in self.key_columns) for row in rows}

    def _leasing(
        self, database: Database, keys: Collection[Key], seconds: float, states: str, returning: str
    ) -> tuple[object, ...]:
        wanted = ", ".join(f"({placeholders(key)})" for key in keys)
        # All who lock several of these rows go by their ids, so none can wait for each other.
        in_order = "ORDER BY id FOR NO KEY UPDATE" if database.dialect == "postgres" else ""
        return (
            f"""UPDATE {self.name} SET {self.state_column} = 'running', expires_at = ?
            WHERE id IN (
                SELECT id FROM {self.name} WHERE {self.state_column} IN ({states})
                AND ({", ".join(self.key_columns)}) IN (VALUES {wanted}) {in_order}
            ) RETURNING {returning}""",
            timestamp(in_seconds=seconds),
            *(value for key in keys for value in key),
        )


class LeaseRenewer:
    """Renews every lease that this process holds, with one statement for each table."""

    def __init__(self, database: Database, seconds: float) -> None:
        self._db = database
        self._seconds = seconds
        self._held: dict[LeaseTable, dict[Key, Callable[[], object]]] = {}

    @contextmanager
    def holding(self, table: LeaseTable, key: Key, on_lost: Callable[[], object]) -> Iterator[None]:
        """Renew a claimed lease during the block. Call `on_lost` if the work ends elsewhere."""
        held = self._held.setdefault(table, {})
        held[key] = on_lost
        try:
            yield
        finally:
            held.pop(key, None)

    async def renew_forever(self) -> None:
        while True:
            await asyncio.sleep(self._seconds / RENEWALS_PER_LEASE)
            for table in [*self._held]:
                with suppress(StoreError), urgently():  # A lease outlasts a few failed renewals.
                    self._renew(table)

    def _renew(self, table: LeaseTable) -> None:
        if keys := {*self._held[table]}:
            for key in keys - table.renew(self._db, keys, self._seconds):
                if on_lost := self._held[table].pop(key, None):  # Else it has ended meanwhile.
                    on_lost()


class Leased(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def expires_at(self) -> str: ...


L = TypeVar("L", bound=Leased)


class LeaseSweeper(Generic[L]):
    """Abandons work whose lease has run out and has not changed since the previous sweep.

    The second condition keeps a clock that is ahead from making a live process look dead.
    """

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._seen: dict[str, L] = {}

    def sweep(
        self, live: Iterable[L], abandon: Callable[[L], object], now: datetime | None = None
    ) -> list[L]:
        """Abandon the dead among `live`, and return the unchanged work that still has time."""
        before, self._seen = self._seen, {work.id: work for work in live}
        waiting, moment = [], timestamp(now)  # Abandoning takes time, and `live` grows old.
        for work in self._seen.values():
            if before.get(work.id) != work:
                continue
            if work.expires_at < moment:
                _log.warning("%s %s lost its process, or never had one.", self._noun, work.id)
                abandon(work)
            else:
                waiting.append(work)
        return waiting

    def reset(self) -> None:
        """Forget the previous sweep, since nobody could renew while the database was down."""
        self._seen = {}
