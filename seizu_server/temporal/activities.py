"""Defines the activities that a worker runs for Temporal."""

import asyncio
import math
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from seizu_core.automation.engine import WorkflowEngine
from seizu_core.store.jobs import Jobs
from seizu_core.turns.holding import DIED
from seizu_core.turns.jobs.failures import log_failure
from seizu_core.turns.jobs.host import JobHost
from seizu_core.util.errors import SeizuError
from seizu_server.periodic import PeriodicTask
from seizu_server.temporal.connection import TemporalConnection
from seizu_server.temporal.step_runner import TemporalStepRunner
from seizu_server.temporal.workflows import StepInput

T = TypeVar("T")
_BEATS_PER_TIMEOUT = 3


class WorkerActivities:
    def __init__(
        self, temporal: TemporalConnection, host: JobHost, tasks: dict[str, PeriodicTask]
    ) -> None:
        self._temporal = temporal
        self._host = host
        self._tasks = tasks

    @activity.defn(name="run-turn")
    async def run_turn(self, job_id: str) -> None:
        is_shared = self._host.workspace.settings.chat_orchestrator_distributed_enabled
        steps = TemporalStepRunner(self._temporal, self._host, job_id) if is_shared else None
        async with heartbeating():
            await self._under_lease(self._host.run(job_id, steps))

    @activity.defn(name="close-turn")
    async def close_turn(self, job_id: str) -> None:
        async with heartbeating():
            job = Jobs(self._host.workspace.database).find(job_id)
            if job and job.state != "running":  # A running one is judged by its lease.
                self._host.abandon(job_id, DIED, lapsed_at=job.expires_at)

    @activity.defn(name="run-step")
    async def run_step(self, ticket: StepInput) -> None:
        async with heartbeating(0.25):  # A step learns that it is cancelled from their replies.
            await self._host.run_step(
                ticket.job_id, ticket.number, ticket.limits.seconds, ticket.traceparent
            )

    @activity.defn(name="run-stage")
    async def run_stage(self, run_id: str, stage: int) -> bool:
        async with heartbeating():
            return await self._under_lease(WorkflowEngine(self._host).run_stage(run_id, stage))

    @activity.defn(name="run-chore")
    async def run_periodic_task(self, name: str) -> None:
        async with heartbeating():
            await self._tasks[name].work()

    async def _under_lease(self, work: Coroutine[Any, Any, T]) -> T:
        """Run work that holds a lease in the database, which alone says whether it is alive.

        A Temporal that is busy or down misses heartbeats, and cancels work that is healthy.
        """
        task = asyncio.create_task(work)
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            why = activity.cancellation_details()
            if why and (why.timed_out or why.not_found):
                self._host.spawn(asyncio.wait_for(task, timeout=None))
                raise SeizuError("Temporal has given up on it, but its work goes on.") from None
            task.cancel()
        return await task


@asynccontextmanager
async def heartbeating(seconds: float = math.inf) -> AsyncIterator[None]:
    """Send heartbeats during the block, and keep any error's text out of Temporal's history."""

    timeout = activity.info().heartbeat_timeout
    # Temporal stores each one, so a short activity sends none.
    pause = min(seconds, timeout.total_seconds() / _BEATS_PER_TIMEOUT) if timeout else seconds

    async def beat() -> None:
        while True:
            await asyncio.sleep(pause)
            activity.heartbeat()

    beating = asyncio.create_task(beat())
    try:
        yield
    except Exception as error:
        log_failure(f"The activity {activity.info().activity_type}", error)
        raise ApplicationError(
            "The worker's log has the cause.",
            type=type(error).__name__,
            category=ApplicationErrorCategory.BENIGN,  # Or the SDK would log it again.
        ) from None
    finally:
        beating.cancel()
