"""Wakes whoever waits for a topic, in this process at once and in others through the database."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from seizu_core.store.database import Database
from seizu_core.util.errors import StoreError

STOP = "stop"
"""This topic means that some job was asked to stop. Any other is a job whose log has grown."""
_RELISTEN_SECONDS = 1


class Signals:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._watchers: dict[str, set[Callable[[], None]]] = defaultdict(set)

    def send(self, topics: Iterable[str]) -> None:
        """Wake the watchers. In a transaction that happens once it is saved."""
        topics = [*topics]
        self._db.after_commit(lambda: self._wake(topics))
        with suppress(StoreError):  # The others poll.
            self._db.announce(topics)

    @contextmanager
    def watching(self, topic: str) -> Iterator[asyncio.Event]:
        signal = asyncio.Event()
        with self.calling(topic, signal.set):
            yield signal

    @contextmanager
    def calling(self, topic: str, callback: Callable[[], None]) -> Iterator[None]:
        self._watchers[topic].add(callback)
        try:
            yield
        finally:
            self._watchers[topic].remove(callback)
            if not self._watchers[topic]:
                del self._watchers[topic]

    async def listen(self) -> None:
        while True:
            with suppress(StoreError):
                async for topic in self._db.announcements():
                    self._wake([topic])
                return
            await asyncio.sleep(_RELISTEN_SECONDS)

    def _wake(self, topics: Iterable[str]) -> None:
        for topic in topics:
            for callback in self._watchers.get(topic, ()):
                callback()


async def wait_for_signal(signal: asyncio.Event, seconds: float) -> bool:
    """Wait for the signal and reset it. Return False if the time ran out first."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await signal.wait()
    was_set = signal.is_set()
    signal.clear()
    return was_set
