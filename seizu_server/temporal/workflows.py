"""Defines Temporal's workflows. It replays them, so they are deterministic and import no Seizu."""

from dataclasses import dataclass
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

ONCE = RetryPolicy(maximum_attempts=1)
"""A turn costs money and may change things, so nothing that is part of one is ever retried."""
_UNTIL_CLAIMED = RetryPolicy(maximum_attempts=3)
"""Temporal can lose a task on its way to a worker. Only the first to claim the turn runs it."""
# The activity ends itself at its limit, and then needs a moment to save what it has.
_MARGIN_SECONDS = 120


@dataclass(frozen=True)
class Timeouts:
    seconds: float
    heartbeat_seconds: float

    @property
    def timeout(self) -> timedelta:
        return timedelta(seconds=self.seconds + _MARGIN_SECONDS)

    @property
    def heartbeat(self) -> timedelta:
        return timedelta(seconds=self.heartbeat_seconds)


@dataclass(frozen=True)
class StepInput:
    job_id: str
    number: int
    """A step's id is a model's own text, so its place in the plan stands for it."""
    traceparent: str
    limits: Timeouts


@workflow.defn(name="seizu-chat-turn")
class TurnWorkflow:
    @workflow.run
    async def run(self, job_id: str, limits: Timeouts) -> None:
        try:
            await workflow.execute_activity(
                "run-turn",
                job_id,
                schedule_to_start_timeout=limits.timeout,
                start_to_close_timeout=limits.timeout,
                heartbeat_timeout=limits.heartbeat,
                retry_policy=_UNTIL_CLAIMED,
            )
        except ActivityError:
            await workflow.execute_activity(
                "close-turn", job_id, schedule_to_close_timeout=limits.timeout
            )
            raise


@workflow.defn(name="seizu-chat-fanout")
class StepWorkflow:
    @workflow.run
    async def run(self, ticket: StepInput) -> None:
        await workflow.execute_activity(
            "run-step",
            ticket,
            start_to_close_timeout=ticket.limits.timeout,
            heartbeat_timeout=ticket.limits.heartbeat,
            retry_policy=ONCE,
            cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        )


@workflow.defn(name="seizu-run")
class RunWorkflow:
    """Runs the stages of a Seizu workflow. Each stage returns only whether another follows.

    If a worker is lost, this fails, and the scheduler starts it anew from the run's next stage.
    """

    @workflow.run
    async def run(self, run_id: str, stage: int, limits: Timeouts) -> None:
        while await workflow.execute_activity(
            "run-stage",
            args=[run_id, stage],
            schedule_to_start_timeout=limits.timeout,
            start_to_close_timeout=limits.timeout,
            heartbeat_timeout=limits.heartbeat,
            retry_policy=ONCE,
        ):
            stage += 1


@workflow.defn(name="seizu-chore")
class PeriodicWorkflow:
    """Runs a periodic task once. If that fails, the next run does its work."""

    @workflow.run
    async def run(self, task: str, limits: Timeouts) -> None:
        await workflow.execute_activity(
            "run-chore",
            task,
            schedule_to_close_timeout=limits.timeout,
            heartbeat_timeout=limits.heartbeat,
            retry_policy=ONCE,
        )
