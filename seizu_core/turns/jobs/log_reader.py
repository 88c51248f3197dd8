"""Follows the logs of turns, with one query at a time for all of this process's readers."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import TypeAlias

from msgspec import Struct

from seizu_core.store.database import Database
from seizu_core.store.jobs import Jobs
from seizu_core.turns.jobs.signals import Signals, wait_for_signal
from seizu_core.util.errors import StoreError
from seizu_core.util.waiting import urgently

Page: TypeAlias = list[tuple[int, str]]
_PAGE = 200
_SLOWEST_POLL_SECONDS = 2.0
_DONE = '{"type":"done"'


class _Reader(Struct, eq=False):
    job_id: str
    after: int
    poll_seconds: float
    poll_at: float = 0
    """A signal may be lost, so the log is read at this time even if none has come."""
    has_news: bool = False


class LogReader:
    def __init__(self, database: Database, signals: Signals, latency_ms: int) -> None:
        self._jobs = Jobs(database)
        self._signals = signals
        self._poll_seconds = latency_ms / 1000
        self._waiting: dict[_Reader, asyncio.Future[Page | None]] = {}
        self._changed = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def follow(self, job_id: str, after: int) -> AsyncGenerator[Page, None]:
        """Yield pages of numbered events until the `done` event, or until the log is gone."""
        reader = _Reader(job_id, after, self._poll_seconds)

        def note_news() -> None:
            reader.has_news = True
            self._changed.set()

        with self._signals.calling(job_id, note_news):
            while page := await self._next_page(reader):
                yield page
                if page[-1][1].startswith(_DONE):
                    return

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _next_page(self, reader: _Reader) -> Page | None:
        """Wait for more events, or return None past the log's end."""
        page: asyncio.Future[Page | None] = asyncio.get_running_loop().create_future()
        self._waiting[reader] = page
        self._changed.set()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._read_all())
        try:
            return await page
        finally:
            self._waiting.pop(reader, None)

    async def _read_all(self) -> None:
        while self._waiting:
            self._changed.clear()
            now = time.monotonic()
            if due := [each for each in self._waiting if each.has_news or each.poll_at <= now]:
                self._read(due)
                await asyncio.sleep(0)  # Those who got a page may want another at once.
            else:
                next_poll = min(each.poll_at for each in self._waiting)
                await wait_for_signal(self._changed, next_poll - now)

    def _read(self, readers: list[_Reader]) -> None:
        places = [(reader.job_id, reader.after) for reader in readers]
        in_doubt = {reader.job_id for reader in readers if not reader.has_news}
        for reader in readers:
            reader.has_news = False
        try:
            with urgently():
                pages, ended = self._jobs.pages(places, _PAGE, in_doubt)
        except StoreError:  # The readers keep their places through an outage.
            pages, ended = [[] for _ in readers], set()
        except Exception as error:
            for reader in readers:
                if future := self._take_future(reader):
                    future.set_exception(error)
            return
        for reader, page in zip(readers, pages, strict=True):
            self._move_on(reader, page)
            if (page or reader.job_id in ended) and (future := self._take_future(reader)):
                future.set_result(page or None)

    def _move_on(self, reader: _Reader, page: Page) -> None:
        if page:
            reader.after, reader.poll_seconds = page[-1][0], self._poll_seconds
            reader.has_news |= len(page) == _PAGE
        else:
            slower = min(reader.poll_seconds * 1.5, _SLOWEST_POLL_SECONDS)
            reader.poll_seconds = max(slower, self._poll_seconds)
        reader.poll_at = time.monotonic() + reader.poll_seconds

    def _take_future(self, reader: _Reader) -> asyncio.Future[Page | None] | None:
        """Return what the reader waits on, unless it has gone away meanwhile."""
        future = self._waiting.pop(reader, None)
        return None if future is None or future.cancelled() else future
