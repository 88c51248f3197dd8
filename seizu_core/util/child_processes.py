"""Run functions in child processes, which share no interpreter lock with the event loop.

Python's own pools cannot stop a call, and fail every call when one process dies.
"""

import asyncio
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from typing import IO, Any, TypeVar, cast

from seizu_core.util.child_pipes import kill_child, lower_priority, pipes_to_parent
from seizu_core.util.errors import SeizuError
from seizu_core.util.fair_slots import FairSlots

T = TypeVar("T")
# Limit (server): A process reads {} files or writes as many exports at once, and a user half of
# them. The others wait.
_CHILDREN = 4


class ChildProcesses:
    """A child is started when none is idle, and is kept for the next call."""

    def __init__(self) -> None:
        self._slots = FairSlots(_CHILDREN)
        self._idle: list[_Child] = []

    async def run(self, work: Callable[[], T]) -> T:
        async with self._slots.slot():
            child = self._take()
            try:
                result, error = await asyncio.to_thread(child.call, work)
            except BaseException:
                child.close()
                raise
            self._idle.append(child)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> "_Child":
        while self._idle:
            if (child := self._idle.pop()).is_alive:
                return child
            child.close()
        return _Child()


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps a module in the working directory from shadowing ours.
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # Ctrl-C is the parent's to handle.
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, work: Callable[[], object]) -> Any:
        try:
            pickle.dump(pickle.dumps(work), self._requests)
            self._requests.flush()
            return pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise SeizuError(
                "The process that did this work stopped, perhaps for lack of memory.",
                hint="Try again, or with less at once.",
            ) from None

    def close(self) -> None:
        kill_child(self._process)


def _reply_to(request: bytes) -> bytes:
    try:
        return pickle.dumps((pickle.loads(request)(), None))
    except SeizuError as error:
        return pickle.dumps((None, error))
    except Exception:
        return pickle.dumps((None, RuntimeError(traceback.format_exc())))


def _main() -> None:
    lower_priority()
    requests, replies = pipes_to_parent()
    while True:
        replies.write(_reply_to(requests.get()))
        replies.flush()


if __name__ == "__main__":
    _main()
