"""Let a server's tasks call the store without blocking their event loop.

Each task runs in a greenlet, so a plain function can suspend it, as in SQLAlchemy's asyncio
support. Other tasks therefore run during any call of the store. A cancellation still arrives only
at an `await`, so it never comes between a write and the code that relies on it.
"""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import greenback

from seizu_core.util.waiting import THREAD, Waiter

P = ParamSpec("P")
T = TypeVar("T")
_MOST_THREADS = 200  # The pool of connections is what really limits them.


def cooperative(main: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Decorate a process's main coroutine, so that none of its tasks blocks the loop."""

    @wraps(main)
    async def run(*args: P.args, **kwargs: P.kwargs) -> T:
        loop = asyncio.get_running_loop()
        factory, waiter = loop.get_task_factory(), THREAD.waiter
        # Not the loop's own executor, where a statement would queue behind heavy work.
        threads = ThreadPoolExecutor(_MOST_THREADS, "store")
        loop.set_task_factory(_new_task)
        THREAD.waiter = _TaskWaiter(loop, threads)
        try:
            return await loop.create_task(main(*args, **kwargs))
        finally:
            loop.set_task_factory(factory)
            THREAD.waiter = waiter
            threads.shutdown(wait=False)

    return run


class _Task(asyncio.Task[T]):
    """This task puts off its cancellation for as long as it waits for the store."""

    def __init__(self, coroutine: Coroutine[Any, Any, T], **options: Any) -> None:
        self._is_waiting = False
        self._put_off: list[object] = []
        """This has the message of each cancellation that is still to be delivered."""
        super().__init__(greenback.with_portal_run(lambda: coroutine), **options)
        self.add_done_callback(lambda _: coroutine.close())  # It may never have been started.

    def wait_for(self, future: asyncio.Future[Any]) -> Any:
        self._is_waiting = True
        try:
            return greenback.await_(future)
        finally:
            self._is_waiting = False
            if self._put_off:
                self.get_loop().call_soon(self._deliver)

    def cancel(self, msg: object = None) -> bool:
        if not self._is_waiting and asyncio.current_task(self.get_loop()) is not self:
            return super().cancel(msg)
        self._put_off.append(msg)
        self.get_loop().call_soon(self._deliver)
        return True

    def cancelling(self) -> int:
        return super().cancelling() + len(self._put_off)

    def uncancel(self) -> int:
        """Take a cancellation back, as a timeout does whose block has ended in the meantime."""
        if self._put_off:
            self._put_off.pop()
        else:
            super().uncancel()
        return self.cancelling()

    def _deliver(self) -> None:
        while self._put_off and not self._is_waiting:
            super().cancel(self._put_off.pop(0))


def _new_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    return _Task(coroutine, loop=loop, **options)


class _TaskWaiter(Waiter):
    def __init__(self, loop: asyncio.AbstractEventLoop, threads: ThreadPoolExecutor) -> None:
        self._loop = loop
        self._threads = threads

    def caller(self) -> _Task[Any]:
        if not isinstance(task := asyncio.current_task(), _Task):
            raise RuntimeError("A callback would block the event loop. Use the store in a task.")
        return task

    def call(self, blocking: Callable[[], T]) -> T:
        result: T = self.caller().wait_for(self._loop.run_in_executor(self._threads, blocking))
        return result

    def for_future(self, future: Future[None], seconds: float) -> None:
        ready = self._loop.create_future()

        def wake(_: object) -> None:
            if THREAD.waiter is self:  # This saves a pass of the loop, which is long under load.
                _settle(ready, True)
            else:
                self._loop.call_soon_threadsafe(_settle, ready, True)

        future.add_done_callback(wake)
        self._until(ready, seconds)

    def for_socket(self, socket: int, seconds: float | None, *, or_writable: bool = False) -> None:
        ready = self._loop.create_future()
        self._loop.add_reader(socket, _settle, ready, True)
        if or_writable:
            self._loop.add_writer(socket, _settle, ready, True)
        try:
            self._until(ready, seconds)
        finally:
            self._loop.remove_reader(socket)
            if or_writable:
                self._loop.remove_writer(socket)

    def _until(self, ready: asyncio.Future[bool], seconds: float | None) -> None:
        timer = None if seconds is None else self._loop.call_later(seconds, _settle, ready, False)
        try:
            if not self.caller().wait_for(ready):
                raise TimeoutError
        finally:
            if timer:
                timer.cancel()


def _settle(ready: asyncio.Future[bool], is_in_time: bool) -> None:
    if not ready.done():
        ready.set_result(is_in_time)
