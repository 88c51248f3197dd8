"""Run calls on a few engines of one graph, which its users share fairly."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.graph.engines.embedded.pool import EnginePool
from seizu_core.graph.engines.embedded.process import EngineProcess
from seizu_core.graph.port import timed_out
from seizu_core.util.errors import GraphUnavailableError, QueryError, QueryTimeoutError
from seizu_core.util.fair_slots import FairSlots
from seizu_core.util.heavy_work import is_serving_users

_PATIENCE_SECONDS = 1
"""A command's next query waits this long for the one before, since a new engine takes time too."""


class Engines:
    """A server keeps all of its engines ready. A command starts a second only for a slow query."""

    def __init__(self, library: GraphLibrary, name: str, timeout_seconds: float) -> None:
        self.generation = library.manifest(name).generation
        """The engines read this copy of the graph."""
        self._library = library
        self._name = name
        self._timeout = timeout_seconds
        self._keeps_all_ready = is_serving_users()
        self._slots = FairSlots(library.most_engines)
        self._front = asyncio.Lock()
        self._pool = self._new_pool()

    async def call(self, timeout: float | None, method: str, *args: object) -> Any:
        """Call a method of the engine. The wait for a free one counts toward the timeout."""
        seconds, has_engine = timeout or self._timeout, False
        try:
            # The engine's own timeout misses `reduce` and comprehensions.
            async with (
                asyncio.timeout(seconds) as deadline,
                self._slots.slot(),
                self._opened_engine(deadline) as engine,
            ):
                has_engine = True
                return await asyncio.to_thread(engine.call, method, *args)
        except (TimeoutError, QueryTimeoutError):
            raise (timed_out(seconds) if has_engine else _never_ran(seconds)) from None

    def close(self) -> None:
        self._pool.close()

    @asynccontextmanager
    async def _opened_engine(self, deadline: asyncio.Timeout) -> AsyncIterator[EngineProcess]:
        loop = asyncio.get_running_loop()
        await self._front.acquire()
        is_in_front = True

        def let_next_pass() -> None:
            nonlocal is_in_front
            if is_in_front:
                is_in_front = False
                self._front.release()

        try:
            if self._keeps_all_ready:
                let_next_pass()
            pool, engine = await self._take(deadline)
            patience = loop.call_later(_PATIENCE_SECONDS, let_next_pass)
            is_answered = False
            try:
                yield engine
                is_answered = True
            except QueryError as error:
                is_answered = not isinstance(error, QueryTimeoutError)
                raise
            finally:
                patience.cancel()
                if is_answered:
                    pool.release(engine)
                else:
                    self._replace(pool, engine)
        finally:
            let_next_pass()

    async def _take(self, deadline: asyncio.Timeout) -> tuple[EnginePool, EngineProcess]:
        """Return an engine that has opened the graph's newest copy, which is not a query's time."""
        loop = asyncio.get_running_loop()
        left = (deadline.when() or 0) - loop.time()
        deadline.reschedule(None)
        while True:
            if (generation := self._library.manifest(self._name).generation) != self.generation:
                self._pool.retire()
                self.generation = generation
                self._pool = self._new_pool()
            pool = self._pool
            engine = pool.take()
            try:
                is_open = engine.is_idle or await asyncio.to_thread(
                    has_opened, self._library, self._name, engine, generation
                )
            except BaseException:
                self._replace(pool, engine)
                raise
            if is_open:
                deadline.reschedule(loop.time() + left)
                return pool, engine
            pool.discard(engine)
            engine.close()

    def _replace(self, pool: EnginePool, engine: EngineProcess) -> None:
        pool.discard(engine)
        if self._keeps_all_ready:
            # A process with a full heap takes a while to end, and the other users must not wait.
            asyncio.get_running_loop().run_in_executor(None, engine.close)
            pool.fill()
        else:
            engine.close()

    def _new_pool(self) -> EnginePool:
        kept = self._library.most_engines if self._keeps_all_ready else 1
        return self._library.engine_pool(self._name, self.generation, self._timeout, kept)


def has_opened(library: GraphLibrary, name: str, engine: EngineProcess, generation: str) -> bool:
    """Wait for the engine to open. Return False if an import replaced its files meanwhile."""
    try:
        engine.wait()
    except GraphUnavailableError:
        if library.manifest(name).generation == generation:
            raise
    return library.manifest(name).generation == generation


def _never_ran(seconds: float) -> QueryTimeoutError:
    return QueryTimeoutError(
        f"The query did not start in {seconds:g} s, since slow queries were using the engines.",
        hint="Try again shortly, or raise SEIZU_EMBEDDED_ENGINES.",
    )
