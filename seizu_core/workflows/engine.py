"""Carries out a run, a stage at a time. Stages share only the store, so any process can do one."""

import asyncio
import logging
from contextlib import suppress
from typing import get_args

from pydantic import TypeAdapter

from seizu_core.access.users import Identity
from seizu_core.errors import BlockedError, SeizuError, StoreError
from seizu_core.hosting.guest import Guest
from seizu_core.hosting.host import FAULT, Host
from seizu_core.results import Outcome, Remark
from seizu_core.schedules.definitions import schedule_in
from seizu_core.schedules.history import DIED, fail, prune
from seizu_core.settings import Settings
from seizu_core.settings.secrets import redact
from seizu_core.store.records import Records
from seizu_core.store.runs import Done, Run, Runs
from seizu_core.text import shorten
from seizu_core.workflows.activities import ask_agent, run_query
from seizu_core.workflows.notifying import notify
from seizu_core.workflows.plan import Activity, Performer, Plan, Task, plan_of

PERFORMERS: dict[str, Performer] = {
    "query": run_query,
    "agent_chat": ask_agent,
    "webhook": notify,
    "slack": notify,
}
_STOPPED = Remark(code="shut_down", message="The process that ran this was stopped.")
_BEST_FIRST: tuple[Outcome, ...] = get_args(Outcome)
_log = logging.getLogger("seizu")


def stage_seconds(settings: Settings) -> float:
    """A last resort: each activity has a limit of its own, and ends more tidily at that."""
    return max(settings.seizu_schedule_timeout_seconds, settings.seizu_query_timeout_seconds) + 60


class Engine:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._db = host.workspace.database
        self._runs = Runs(self._db)
        self._lease = host.workspace.settings.seizu_turn_lease_seconds

    async def run(self, run_id: str, stage: int = 0) -> None:
        while await self.run_stage(run_id, stage):
            stage += 1

    async def run_stage(self, run_id: str, stage: int) -> bool:
        """Whether another follows. False also if it was taken, or has ended, elsewhere."""
        if (run := self._runs.claim(run_id, stage, self._lease)) is None:
            return False
        work = asyncio.create_task(self._stage(run))
        try:
            while not (await asyncio.wait([work], timeout=self._lease / 6))[0]:
                with suppress(StoreError):
                    if not self._runs.renew(run.id, self._lease):
                        return False
            return work.result()
        except asyncio.CancelledError:
            self.abandon(run.id, _STOPPED)
            raise
        except Exception as error:
            self.abandon(run.id, _remark(error, run))
            return False
        finally:
            work.cancel()
            await asyncio.wait([work])

    def abandon(self, run_id: str, why: Remark = DIED) -> None:
        with suppress(StoreError):  # Its lease then runs out, and the scheduler does this.
            if run := self._runs.find(run_id):
                fail(self._db, run, why)

    async def _stage(self, run: Run) -> bool:
        records = Records(self._db, run.kind)
        if (latest := records.find(run.schedule_id)) is None:
            raise SeizuError("The schedule was deleted.")
        plan = plan_of(schedule_in(records.version(latest, run.version)))
        earlier = self._runs.activities(run.id, outputs=True)
        has_failed = any(done.status in ("failure", "blocked") for done in earlier.values())
        wanted = [each for each in plan.stages[run.stage] if each.reports_failure or not has_failed]
        await asyncio.gather(*(self._perform(run, plan, each, earlier) for each in wanted))
        if run.stage + 1 < len(plan.stages):
            self._runs.advance(run.id)
            return True
        done = self._runs.activities(run.id).values()
        statuses = ("failure" if each.status == "running" else each.status for each in done)
        worst = max(statuses, key=_BEST_FIRST.index, default=_BEST_FIRST[-1])
        self._runs.finish(run.id, worst, [error for each in done for error in each.errors])
        prune(self._db, run.schedule_id)
        return False

    async def _perform(
        self, run: Run, plan: Plan, activity: Activity, earlier: dict[str, Done]
    ) -> None:
        if not self._runs.begin_activity(run, activity.output):
            return
        who, workspace = run.identity, self._host.workspace
        guest = Guest(workspace, TypeAdapter(Identity).validate_python(who))
        source = next((a for each in plan.stages for a in each if a.output == activity.input), None)
        given = earlier.get(activity.input or "")
        task = Task(self._host, guest, run, plan, activity, source, given)
        try:
            # That a schedule has lost its owner is news which must still get out.
            for permission in () if given and given.output is None else plan.needs:
                guest.require(permission, to="run this schedule")
            async with asyncio.timeout(stage_seconds(workspace.settings)):
                done = await PERFORMERS[activity.type](task)
        except Exception as error:
            status: Outcome = "blocked" if isinstance(error, BlockedError) else "failure"
            done = Done(status=status, errors=[_remark(error, run)])
        self._runs.save_activity(run.id, activity.output, done)


def _remark(error: Exception, run: Run) -> Remark:
    if isinstance(error, SeizuError):
        return Remark(code=error.code, message=shorten(redact(str(error)), 1000))
    if isinstance(error, TimeoutError):
        return Remark(code="timeout", message="It took too long, and was stopped.")
    _log.error("Run %s hit a fault.", run.id, exc_info=error)
    return FAULT
