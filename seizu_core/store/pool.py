"""Lend connections, which are made when they are first needed."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from seizu_core.util.errors import StoreError
from seizu_core.util.waiting import Semaphore

# Limit (questions): A command fails if it has waited {} s for another process to finish a write.
BUSY_TIMEOUT_SECONDS = 30
Rows: TypeAlias = list[dict[str, Any]]


class Statement(NamedTuple):
    sql: str
    params: Sequence[object] = ()
    refusal: BaseException | None = None
    """If this is set, the SQL is a condition, and this is raised unless it holds."""


class Connection(Protocol):
    def run(self, statements: Sequence[Statement], ending: Sequence[Statement] = ()) -> list[Rows]:
        """Run both lists in one round trip, up to the first error. `ending` arrives whole."""

    def is_usable(self) -> bool:
        """Return True if the connection is sound and in no transaction. This never waits."""

    def close(self) -> None: ...


C = TypeVar("C", bound=Connection)


class Pool(Generic[C]):
    def __init__(self, name: str, size: int, connect: Callable[[], C]) -> None:
        self._name = name
        self._connect = connect
        self._slots = Semaphore(size)
        self._idle: list[C] = []
        self._queues: WeakValueDictionary[Hashable, Semaphore] = WeakValueDictionary()
        self._guard = threading.Lock()
        self._is_closed = False

    @contextmanager
    def lent(self, needing: Hashable | None = None) -> Iterator[C]:
        """Lend a connection, to only one at a time of those who need the same lock.

        The others queue here, so a lock that is stuck elsewhere costs one connection at most.
        """
        with ExitStack() as held:
            if needing is not None:
                with self._guard:
                    queue = self._queues.setdefault(needing, Semaphore())
                held.enter_context(queue.held(BUSY_TIMEOUT_SECONDS, self.busy))
            held.enter_context(self._slots.held(BUSY_TIMEOUT_SECONDS, self.busy))
            if self._is_closed:
                raise StoreError(f"Cannot use the database {self._name}: it was closed.")
            connection = self.take_idle() or self._connect()
            try:
                yield connection
            finally:
                if connection.is_usable() and not self._is_closed:
                    self._idle.append(connection)
                else:
                    connection.close()

    def take_idle(self) -> C | None:
        with suppress(IndexError):
            while not (connection := self._idle.pop()).is_usable():
                connection.close()
            return connection
        return None

    def busy(self) -> StoreError:
        return StoreError(
            f"Cannot use the database {self._name}: it was busy for {BUSY_TIMEOUT_SECONDS} s.",
            hint="Try again. If this goes on, look for a process that is suspended.",
        )

    def close(self) -> None:
        self._is_closed = True
        while connection := self.take_idle():
            connection.close()
