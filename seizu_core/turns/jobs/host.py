"""Runs jobs and their steps in this process, and keeps their leases."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, Self, TypeVar

from msgspec import Struct

from seizu_core.agent.planning.runner import StepRunner
from seizu_core.store.jobs import JOB_LEASES, Job, Jobs
from seizu_core.store.leases import RENEWALS_PER_LEASE, LeaseRenewer
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.telemetry.tracing import continuing
from seizu_core.turns.admission import actor_for
from seizu_core.turns.distributed_step import run_distributed_step
from seizu_core.turns.holding import abandon
from seizu_core.turns.jobs.access_watch import AccessWatch
from seizu_core.turns.jobs.admission import JobBody
from seizu_core.turns.jobs.event_log import EventLog
from seizu_core.turns.jobs.failures import logging_failures
from seizu_core.turns.jobs.log_reader import LogReader
from seizu_core.turns.jobs.pacing import StartPacer
from seizu_core.turns.jobs.signals import STOP, Signals, wait_for_signal
from seizu_core.turns.run import TurnRunner
from seizu_core.turns.server_scope import ServerScope
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.tools import ACCESS_LOST, AccessLostError, JobContext
from seizu_core.turns.workspace import Workspace
from seizu_core.types.events import DoneEvent, Emit
from seizu_core.types.results import Remark
from seizu_core.types.running_turn import STOPPED
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import SeizuError, StoreError
from seizu_core.util.fair_slots import working_for

T = TypeVar("T")
SHUT_DOWN = Remark(code="shut_down", message="The process that ran this turn was shut down.")
FAULT = Remark(code="failure", message="Seizu hit a fault of its own. The server's log has it.")
_LOG_POLLS_PER_LOOK = 5
_log = logging.getLogger("seizu")


class _RunningJob(Struct, eq=False):
    job_id: str
    hosting: JobContext
    task: asyncio.Task[Any]
    has_started: bool = False
    is_stopped: bool = False

    def stop(self, why: Remark) -> None:
        if not self.is_stopped:  # A second cancel would cut the saving of the turn short.
            self.is_stopped, self.hosting.why_stopped = True, why
            self.task.cancel()


class JobHost:
    """Runs this process's jobs within `async with`. Leaving that stops and saves what is left."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.signals = Signals(workspace.database)
        latency = workspace.settings.chat_turn_stream_latency_ms
        self.log = EventLog(workspace.database, self.signals, latency)
        self.log_reader = LogReader(workspace.database, self.signals, latency)
        self.leases = LeaseRenewer(workspace.database, workspace.settings.seizu_turn_lease_seconds)
        self.access = AccessWatch(workspace.database)
        self._settings = workspace.settings
        self._jobs = Jobs(workspace.database)
        self._work: set[_RunningJob] = set()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._loops: list[asyncio.Task[None]] = []
        self._pacer = StartPacer(lambda: sum(work.has_started for work in self._work))

    async def __aenter__(self) -> Self:
        self.start_loop(self.signals.listen())
        self.start_loop(self.leases.renew_forever())
        self.start_loop(self._stop_unwanted_forever())
        self.start_loop(self.access.watch_forever())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.drain(0)
        for loop in self._loops:
            loop.cancel()
        await asyncio.wait(self._loops)
        await self.log.close()
        await self.log_reader.close()

    def start_loop(self, loop: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run an endless coroutine until the host is closed."""
        self._loops.append(task := asyncio.create_task(loop))
        return task

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` in the background, until it ends or the host is drained."""
        with viewing_records(None):  # It is no part of the request that started it.
            self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._ended)

    async def drain(self, seconds: float) -> None:
        """Give the spawned work this long to finish, and then stop it."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)
        for task in (left := [*self._tasks]):
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    async def run(self, job_id: str, steps: StepRunner | None = None) -> TurnResult | None:
        """Run a job, or return None if another process has. A cancelled job is saved as failed."""
        view = RecordView()  # Made first, so that the claim's round trip brings it up to date.
        job = self._jobs.claim(job_id, self._settings.seizu_turn_lease_seconds)
        if job is None:
            return None
        hosting = JobContext(job_id, steps)
        try:
            result = await self._supervised(
                job, hosting, view, lambda *given: TurnRunner(*given).turn(), holds_lease=True
            )
            retention = self._settings.chat_turn_retention_seconds
            self.log.finish(job_id, DoneEvent(result=result), retention)
            return result
        except asyncio.CancelledError:
            return self.abandon(job_id, hosting.why_stopped)
        except SeizuError as error:
            return self.abandon(job_id, Remark(code=error.code, message=str(error)))
        except Exception:
            _log.exception("Turn %s hit a fault.", job_id)
            return self.abandon(job_id, FAULT)

    async def run_step(self, job_id: str, number: int, seconds: float, traceparent: str) -> None:
        """Run one step of a turn that another process holds, and store its outcome."""
        if (job := self._jobs.find(job_id)) is None or self._jobs.unwanted([job_id]):
            return

        async def step(
            scope: ServerScope, order: TurnSpec, emit: Emit, hosting: JobContext
        ) -> None:
            with continuing(traceparent):
                await run_distributed_step(scope, order, emit, hosting, number, seconds)

        hosting = JobContext(job_id)
        try:
            with suppress(asyncio.CancelledError):
                await self._supervised(job, hosting, RecordView(), step, holds_lease=False)
        finally:
            self.log.flush()

    def abandon(
        self, job_id: str, error: Remark, lapsed_at: str | None = None
    ) -> TurnResult | None:
        """Record the job as failed and wake its readers. Return None if it had ended."""
        with suppress(StoreError):  # Its lease then runs out, and a sweep does this.
            self.log.flush()
            result = abandon(self.workspace, job_id, error, lapsed_at)
            self.signals.send([job_id, STOP])
            return result
        return None

    async def _supervised(
        self,
        job: Job,
        hosting: JobContext,
        view: RecordView,
        do: Callable[[ServerScope, TurnSpec, Emit, JobContext], Awaitable[T]],
        holds_lease: bool,
    ) -> T:
        """Run `do` as the job's user, in a task that a stop or a shutdown cancels only once."""

        async def as_its_user() -> T:
            given = JobBody.model_validate_json(job.body or "")
            scope, emit = ServerScope(self.workspace, given.identity), partial(self.log.add, job.id)
            actor = partial(actor_for, scope, given.order)
            if not actor().can(*given.permissions):
                raise AccessLostError(ACCESS_LOST.message)
            with (
                continuing(given.traceparent),
                working_for(given.identity.user_id),
                self.access.watching(actor, on_lost=lambda: work.stop(ACCESS_LOST)),
            ):
                await self._pacer.wait()
                work.has_started = True
                return await do(scope, given.order, emit, hosting)

        with viewing_records(view):
            task = asyncio.create_task(as_its_user())
        self._work.add(work := _RunningJob(job.id, hosting, task))
        lease = self.leases.holding(JOB_LEASES, (job.id,), on_lost=partial(work.stop, STOPPED))
        try:
            with lease if holds_lease else nullcontext():
                while not task.done():
                    try:
                        await asyncio.wait([task])
                    except asyncio.CancelledError:
                        work.stop(SHUT_DOWN)
        finally:
            self._work.remove(work)
        return task.result()

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        with suppress(asyncio.CancelledError), logging_failures("Work in the background"):
            task.result()

    async def _stop_unwanted_forever(self) -> None:
        renewal = self._settings.seizu_turn_lease_seconds / RENEWALS_PER_LEASE
        log_poll = self._settings.chat_turn_stream_latency_ms / 1000
        # A stop is signalled, so this only makes up for a signal that was lost.
        poll = min(_LOG_POLLS_PER_LOOK * log_poll, renewal)
        with self.signals.watching(STOP) as signal:
            while True:
                await wait_for_signal(signal, poll)
                if self._work:
                    with suppress(StoreError):
                        unwanted = self._jobs.unwanted({work.job_id for work in self._work})
                        for work in self._work:
                            if work.job_id in unwanted:
                                work.stop(STOPPED)
