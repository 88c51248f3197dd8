"""Keep long computations off the event loop, with few at once and a fair share for each user."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, cast

from seizu_core.util.fair_slots import FairSlots
from seizu_core.util.waiting import THREAD

if TYPE_CHECKING:
    from seizu_core.util.child_processes import ChildProcesses

P = ParamSpec("P")
T = TypeVar("T")
# Limit (server): A process runs {} analyses or other long computations at once, and a user half of
# them. The others wait.
_THREADS = 4
# A loop gives up the interpreter's lock at each read or write, and a busy thread then keeps it for
# this long. A turn does that hundreds of times, so Python's own 5 ms would add seconds to it.
_SWITCH_SECONDS = 0.0001
_slots = FairSlots(_THREADS)
_threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="heavy")
_children: "ChildProcesses | None" = None


@contextmanager
def serving_users() -> Iterator[None]:
    """Mark this process as one that many users share, in which none may hold up the others."""
    from seizu_core.util.child_processes import ChildProcesses

    global _children
    _children, usual = ChildProcesses(), sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        _children.close()
        _children = None
        sys.setswitchinterval(usual)


def is_serving_users() -> bool:
    return _children is not None


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Compute on what this process holds in memory. If cancelled, the work runs to its end."""
    if not _is_on_loop():
        return function(*args, **kwargs)
    user = await _slots.acquire()
    work = _threads.submit(copy_context().run, partial(function, *args, **kwargs))
    work.add_done_callback(lambda _: _slots.release(user))
    return await asyncio.wrap_future(work)


def threaded(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a plain function that is slow only on large input. A server runs it in a thread.

    Only the calling task waits, and never behind heavy work. It sees no transaction of that task.
    """

    @wraps(function)
    def called(*args: P.args, **kwargs: P.kwargs) -> T:
        return THREAD.waiter.call(partial(copy_context().run, function, *args, **kwargs))

    return called


async def in_process(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Compute from the arguments alone, which on a server is done in a child process.

    The function, its arguments and its result must pickle. Cancelling kills the child. A command
    has nobody else to hold up, and uses a thread.
    """
    if _children is None or not _is_on_loop():
        return await in_thread(function, *args, **kwargs)
    return await _children.run(partial(function, *args, **kwargs))


async def off_loop(function: Callable[P, Awaitable[T]], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a coroutine that computes much between its reads, a stretch at a time in a thread.

    It may wait only through `on_loop` functions, as a graph's methods are. It holds no thread
    while it waits, and cancelling it takes effect at its next wait.
    """
    if not _is_on_loop():
        return await function(*args, **kwargs)

    def stretches() -> Generator[Any, Any, T]:
        return (yield from function(*args, **kwargs).__await__())

    work = stretches()
    resume: Callable[[], object] = partial(work.send, None)
    while not isinstance(reached := await in_thread(_until_it_waits, resume), StopIteration):
        try:
            resume = partial(work.send, await reached.start())
        except Exception as error:
            resume = partial(work.throw, error)
    return cast(T, reached.value)


def on_loop(
    function: Callable[P, Coroutine[Any, Any, T]],
) -> Callable[P, Coroutine[Any, Any, T]]:
    """Let `off_loop` work await this function, which needs the event loop."""

    @wraps(function)
    async def called(*args: P.args, **kwargs: P.kwargs) -> T:
        start = partial(function, *args, **kwargs)
        return await (start() if _is_on_loop() else _Wait(start))

    return called


class _Wait(Generic[T]):
    """Awaiting this hands a call back to the `off_loop` that drives the coroutine."""

    def __init__(self, start: Callable[[], Awaitable[T]]) -> None:
        self.start = start

    def __await__(self) -> Generator["_Wait[T]", T, T]:
        return (yield self)


def _until_it_waits(resume: Callable[[], object]) -> _Wait[object] | StopIteration:
    try:
        return cast(_Wait[object], resume())
    except StopIteration as end:  # A future cannot raise this.
        return end


def _is_on_loop() -> bool:
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False
