"""Keeps a Temporal Schedule for each chore."""

from contextlib import suppress
from datetime import timedelta

from temporalio.client import (
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleSpec,
    ScheduleUpdate,
)
from temporalio.service import RPCError

from seizu_server.chores import Chore
from seizu_server.temporal.link import Link

_LONGEST_CHORE_SECONDS = 3600


async def keep_timer(link: Link, name: str, chore: Chore) -> None:
    """The last worker to start decides. A run that would overlap the one before is skipped."""
    id_ = link.queue(name)
    async with link.calling() as client:
        if chore.every_seconds is None:
            with suppress(RPCError):  # There is none.
                await client.get_schedule_handle(id_).delete()
            return
        action = ScheduleActionStartWorkflow(
            "seizu-chore",
            args=[name, link.limits(_LONGEST_CHORE_SECONDS)],
            id=id_,
            task_queue=link.queue("chores"),
        )
        every = ScheduleIntervalSpec(every=timedelta(seconds=round(chore.every_seconds)))
        schedule = Schedule(action, ScheduleSpec(intervals=[every]))
        try:
            await client.create_schedule(id_, schedule)
        except ScheduleAlreadyRunningError:
            await client.get_schedule_handle(id_).update(lambda _: ScheduleUpdate(schedule))
