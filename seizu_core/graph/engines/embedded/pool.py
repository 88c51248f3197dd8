"""Share idle engines among the clients of one process, since each costs time and memory."""

import os
import threading
from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary

from msgspec import Struct

from seizu_core.graph.engines.embedded.process import EngineProcess


class _Shared(Struct, weakref=True):
    room: int = 0
    """The clients want this many engines kept, all together."""
    idle: list[EngineProcess] = []
    """The next to be taken is last."""


_shared: WeakValueDictionary[Hashable, _Shared] = WeakValueDictionary()
_lock = threading.Lock()


class EnginePool:
    """This lends one client the engines that `start` makes. Equal keys share the idle ones.

    No client waits for another's query, and the last one to close stops every engine.
    """

    def __init__(self, key: Hashable, start: Callable[[], EngineProcess], kept: int) -> None:
        """`kept` engines are started now, so that they are ready for the first queries."""
        self._start = start
        self._kept = kept
        self._taken: set[EngineProcess] = set()
        with _lock:
            # A forked child must not write to the pipes of its parent's engines.
            self._shared = _shared.setdefault((os.getpid(), key), _Shared())
        self.fill()
        with _lock:
            self._shared.room += kept

    def fill(self) -> None:
        """Start as many engines as are missing. Those that are ready are taken before them."""
        with _lock:
            while len(self._shared.idle) + len(self._taken) < self._kept:
                self._shared.idle.insert(0, self._start())

    def take(self) -> EngineProcess:
        """Return a running engine that nobody else uses until it is released or discarded."""
        with _lock:
            while self._shared.idle and not self._shared.idle[-1].alive:
                self._shared.idle.pop().close()
            engine = self._shared.idle.pop() if self._shared.idle else self._start()
            self._taken.add(engine)
        return engine

    def release(self, engine: EngineProcess) -> None:
        """Offer the engine to others. Call this only after its call has been answered."""
        with _lock:
            self._taken.discard(engine)
            if is_kept := self._kept and len(self._shared.idle) < self._shared.room:
                self._shared.idle.append(engine)
        if not is_kept:
            engine.close()

    def discard(self, engine: EngineProcess) -> None:
        """Give up an engine that may be at work. The caller closes it."""
        self._taken.discard(engine)

    def retire(self) -> None:
        """Keep no more engines, but let those that are at work finish."""
        with _lock:
            self._shared.room -= self._kept
            self._kept = 0
            while len(self._shared.idle) > self._shared.room:
                self._shared.idle.pop().close()

    def close(self) -> None:
        self.retire()
        while self._taken:
            self._taken.pop().close()
