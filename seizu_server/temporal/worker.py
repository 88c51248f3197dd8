"""Implements `seizu worker`."""

import asyncio
import logging
import math
import signal
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from datetime import timedelta
from typing import Any

from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from seizu_core.automation.scheduler import Scheduler
from seizu_core.settings import Settings
from seizu_core.store.cooperative import cooperative
from seizu_core.store.leases import RENEWALS_PER_LEASE
from seizu_core.util.errors import SettingsError
from seizu_server.periodic import periodic_tasks
from seizu_server.process import freeze_loaded_objects, hosting, prepare_for_turns
from seizu_server.temporal.activities import WorkerActivities
from seizu_server.temporal.connection import TemporalConnection
from seizu_server.temporal.schedules import sync_schedule
from seizu_server.temporal.workflows import (
    PeriodicWorkflow,
    RunWorkflow,
    StepWorkflow,
    TurnWorkflow,
)

_WORKFLOW_TASKS = 8
"""Each takes a thread for a moment, and many would take Python's lock from the event loop."""
_log = logging.getLogger("seizu")


@cooperative
async def work(settings: Settings, steps_only: bool = False) -> None:
    """Take work from Temporal until SIGINT or SIGTERM."""
    if not settings.temporal_address:
        raise SettingsError(
            "A worker takes its turns from Temporal, and TEMPORAL_ADDRESS is not set.",
            hint="Set it. Without Temporal, `seizu serve` runs the turns itself.",
        )
    stopping, temporal = asyncio.Event(), TemporalConnection(settings)
    async with hosting(settings) as host, AsyncExitStack() as workers:
        await temporal.check()
        await prepare_for_turns(host.workspace)
        freeze_loaded_objects()
        scheduler = Scheduler(host, temporal.launch_run)
        tasks = periodic_tasks(host, scheduler)
        activities = WorkerActivities(temporal, host, tasks)

        async def start(
            kind: str, workflows: Sequence[type], *work: Callable[..., Any], beat: float = math.inf
        ) -> None:
            async with temporal.calling() as client:
                beat = min(beat, settings.seizu_turn_lease_seconds / RENEWALS_PER_LEASE)
                worker = Worker(
                    client,
                    task_queue=temporal.queue(kind),
                    workflows=workflows,
                    activities=work,
                    # The sandbox imports the workflows anew for each turn, which stalls streams.
                    workflow_runner=UnsandboxedWorkflowRunner(),
                    max_concurrent_workflow_tasks=_WORKFLOW_TASKS,
                    max_concurrent_activities=settings.temporal_max_concurrent_activities,
                    max_heartbeat_throttle_interval=timedelta(seconds=beat),
                    # How long a workflow waits for the worker that had it, which may be dead.
                    sticky_queue_schedule_to_start_timeout=timedelta(seconds=max(beat, 1)),
                    graceful_shutdown_timeout=timedelta(seconds=settings.seizu_shutdown_seconds),
                    disable_eager_activity_execution=True,  # It would keep steps on one worker.
                )
            await workers.enter_async_context(worker)

        # Steps start first, and so stop last: a turn that is finishing may still need them.
        await start("steps", [StepWorkflow], activities.run_step, beat=1)
        if not steps_only:
            await start(
                "turns",
                [TurnWorkflow, RunWorkflow],
                activities.run_turn,
                activities.close_turn,
                activities.run_stage,
            )
            await start("chores", [PeriodicWorkflow], activities.run_periodic_task)
            host.start_loop(scheduler.start_as_runs_end())
            for name, task in tasks.items():
                await sync_schedule(temporal, name, task)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        _log.info("Working for %s at %s.", settings.temporal_task_queue, settings.temporal_address)
        await stopping.wait()
        _log.info("Stopping. Running turns get %g s.", settings.seizu_shutdown_seconds)
