"""Writes the events of all this process's turns in batches."""

import asyncio
import secrets
import time
from collections import defaultdict

from seizu_core.store.database import Database
from seizu_core.store.jobs import Jobs
from seizu_core.store.pool import BUSY_TIMEOUT_SECONDS
from seizu_core.turns.jobs.signals import Signals
from seizu_core.types.events import DoneEvent, Event
from seizu_core.util.errors import StoreError
from seizu_core.util.waiting import Semaphore, urgently

# Each write wakes every reader, so events gather for this share of the time between polls.
_PAUSE_SHARE = 0.25


class _Batch:
    def __init__(self) -> None:
        self.id = 1 + secrets.randbits(62)
        self.events: dict[str, list[str]] = defaultdict(list)
        self.ended: dict[str, float] = {}
        """These jobs end with this batch, and their logs are kept for this many seconds."""


class EventLog:
    def __init__(self, database: Database, signals: Signals, latency_ms: int) -> None:
        self._db = database
        self._jobs = Jobs(database)
        self._signals = signals
        self._poll_seconds = latency_ms / 1000
        self._filling = _Batch()
        self._in_doubt: _Batch | None = None
        self._writing = Semaphore()
        self._writer: asyncio.Task[None] | None = None

    def add(self, job_id: str, event: Event) -> None:
        self._filling.events[job_id].append(event.model_dump_json())
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())

    def finish(self, job_id: str, done: DoneEvent, retention: float) -> None:
        """Write the job's last events, and end it in the same transaction."""
        self.add(job_id, done)
        self._filling.ended[job_id] = retention
        self.flush()

    def flush(self) -> None:
        """Write the events so far. After a StoreError they are kept for the next flush."""
        batch = self._filling
        with self._writing.held(BUSY_TIMEOUT_SECONDS, lambda: StoreError("The database is busy.")):
            if earlier := self._in_doubt:  # The connection may have been lost after the commit.
                if not self._jobs.has_batch(earlier.events, earlier.id):
                    self._write(earlier)
                self._in_doubt = None
            if batch is self._filling and batch.events:  # Else another flush has taken it.
                self._in_doubt, self._filling = batch, _Batch()
                self._write(batch)
                self._in_doubt = None

    async def close(self) -> None:
        if self._writer:
            self._writer.cancel()
            await asyncio.wait([self._writer])

    def _write(self, batch: _Batch) -> None:
        with urgently(), self._db.transaction():
            self._jobs.append(batch.events, batch.id)
            for job_id, retention in batch.ended.items():
                self._jobs.finish(job_id, retention)
            self._signals.send(batch.events)

    async def _write_all(self) -> None:
        began = time.monotonic()
        while self._filling.events or self._in_doubt:
            # The last write's own time counts toward the pause, since events waited then too.
            # On a busy loop, even a pause of no time would put the write behind every stream.
            if (pause := began + self._poll_seconds * _PAUSE_SHARE - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            began = time.monotonic()
            try:
                with urgently():
                    self.flush()
            except StoreError:
                await asyncio.sleep(self._poll_seconds)
