"""Plain functions wait through here, so that a server can suspend one task and not its loop."""

import selectors
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Waiter:
    """This one blocks its thread, which suits a command. Each wait may raise TimeoutError."""

    def caller(self) -> object:
        """Return whoever is calling, to whom an open transaction belongs."""
        return threading.get_ident()

    def call(self, blocking: Callable[[], T]) -> T:
        return blocking()

    def for_future(self, future: "Future[None]", seconds: float) -> None:
        future.result(seconds)

    def for_socket(self, socket: int, seconds: float | None, *, or_writable: bool = False) -> None:
        if not is_ready(socket, seconds, or_writable=or_writable):
            raise TimeoutError


class _PerThread(threading.local):
    waiter = Waiter()


THREAD = _PerThread()
"""`THREAD.waiter` is how this thread waits. In a server's loop, `cooperative` replaces it."""


_IS_URGENT = ContextVar("is_urgent", default=False)


@contextmanager
def urgently() -> Iterator[None]:
    """Go to the head of every queue. This is for what a process does for all its turns at once."""
    token = _IS_URGENT.set(True)
    try:
        yield
    finally:
        _IS_URGENT.reset(token)


def is_ready(socket: int, seconds: float | None, *, or_writable: bool = False) -> bool:
    events = selectors.EVENT_READ | (selectors.EVENT_WRITE if or_writable else 0)
    with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
        selector.register(socket, events)
        return bool(selector.select(seconds))


class Semaphore:
    """Tasks and threads can share this semaphore, and get its slots in the order of asking."""

    def __init__(self, slots: int = 1) -> None:
        self._free = slots
        self._queue: deque[Future[None]] = deque()
        self._guard = threading.Lock()

    @contextmanager
    def held(self, seconds: float, too_late: Callable[[], Exception]) -> Iterator[None]:
        """Hold a slot during the block, or raise `too_late()` after waiting this long."""
        if turn := self._take_or_queue():
            try:
                THREAD.waiter.for_future(turn, seconds)
            except BaseException as error:
                self._leave_queue(turn)
                if isinstance(error, TimeoutError):
                    raise too_late() from None
                raise
        try:
            yield
        finally:
            self._release()

    def _take_or_queue(self) -> "Future[None] | None":
        with self._guard:
            if self._free:
                self._free -= 1
                return None
            from concurrent.futures import Future

            turn = Future[None]()
            self._queue.insert(0 if _IS_URGENT.get() else len(self._queue), turn)
            return turn

    def _leave_queue(self, turn: "Future[None]") -> None:
        with self._guard:
            if not turn.done():
                self._queue.remove(turn)
                return
        self._release()  # The slot came at the last moment.

    def _release(self) -> None:
        with self._guard:
            if self._queue:
                self._queue.popleft().set_result(None)
            else:
                self._free += 1
