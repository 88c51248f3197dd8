"""Keep the records that a server reads again and again, such as users, roles and profiles.

Each kind of record has a counter that every change raises, so one query checks the whole cache.
The cache is used only inside `viewing_records`, and never under a lock. A view never goes back in
time: once a read from the database has shown a change, so does every later read.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from seizu_core.store.pool import Rows

COUNTER_PREFIX = "records:"
_LONGEST_UNCHECKED_SECONDS = 1
_MOST_CHARS = 32_000_000
_CHARS_OF_A_ROW = 500
_COUNTER = "SELECT value FROM counters WHERE name = ?"
_COUNTERS = (
    "SELECT name, value FROM counters WHERE name > ? AND name < ?",
    COUNTER_PREFIX,
    f"{COUNTER_PREFIX}~",
)


class RecordView:
    def __init__(self) -> None:
        self.not_before = time.perf_counter()
        """The view shows every change that was saved before this moment."""
        self.seen: dict[str, int] = {}
        """This has each kind that was read, with its counter at the first read."""


_VIEW: ContextVar[RecordView | None] = ContextVar("record_view", default=None)


@contextmanager
def viewing_records(view: RecordView | None) -> Iterator[None]:
    """Read records through this view in the block and in the tasks that it starts.

    A view shows this process's changes at once, and another's within a second.
    """
    token = _VIEW.set(view)
    try:
        yield
    finally:
        _VIEW.reset(token)


class RecordCache:
    def __init__(self, rows_of: Callable[..., list[Rows]]) -> None:
        self._rows_of = rows_of
        self._checked: tuple[float, dict[str, int]] = (-math.inf, {})
        """This says when the latest check began, and which counters it found."""
        self._changed_at = -math.inf
        self._kept: dict[tuple[object, ...], Rows] = {}
        self._chars = 0

    def rows(self, kind: str, sql: str, *params: object) -> Rows:
        """Return the rows of a query about one kind of record. The caller must not change them."""
        if (view := _VIEW.get()) is None:
            return self.fresh_rows(kind, sql, *params)
        counter = self._counters(view).get(COUNTER_PREFIX + kind, 0)
        view.seen.setdefault(kind, counter)
        if (rows := self._kept.get(key := (counter, sql, *params))) is None:
            rows = self.fresh_rows(kind, sql, *params)
            self._chars += _CHARS_OF_A_ROW * (len(rows) + 1)
            self._chars += sum(len(row.get("body", "")) for row in rows)
            if self._chars > _MOST_CHARS:
                self._kept, self._chars = {}, 0
            self._kept[key] = rows
        return rows

    def fresh_rows(self, kind: str, sql: str, *params: object) -> Rows:
        """Return the rows from the database. If they are ahead of the cache, it catches up."""
        if _VIEW.get() is None:
            return self._rows_of((sql, *params))[0]
        name = COUNTER_PREFIX + kind
        rows, counters = self._rows_of((sql, *params), (_COUNTER, name))
        if counters and counters[0]["value"] > self._checked[1].get(name, 0):
            self.note_change()
        return rows

    def check_along_with(self, *queries: tuple[object, ...]) -> list[Rows]:
        """Bring every view up to date, in the same round trip as these queries."""
        began = time.perf_counter()
        *results, rows = self._rows_of(*queries, _COUNTERS)
        checked_at, before = self._checked
        if began > checked_at:
            counters = {row["name"]: row["value"] for row in rows}
            # Either another check overtook this one, or the database has lost its latest changes.
            if any(counters.get(name, 0) < value for name, value in before.items()):
                self._kept, self._chars = {}, 0
                self.note_change()
            self._checked = (began, counters)
        return results

    def counts_of(self, kinds: Iterable[str], view: RecordView) -> list[int]:
        """Return how often the records of each kind have been changed."""
        counters = self._counters(view)
        return [counters.get(COUNTER_PREFIX + kind, 0) for kind in kinds]

    def note_change(self) -> None:
        self._changed_at = time.perf_counter()

    def _counters(self, view: RecordView) -> dict[str, int]:
        oldest = time.perf_counter() - _LONGEST_UNCHECKED_SECONDS
        if self._checked[0] <= max(view.not_before, self._changed_at, oldest):
            self.check_along_with()
        return self._checked[1]
