"""Runs a workflow a stage at a time. Stages share only the store, so any process can run one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from datetime import datetime
from typing import get_args

from pydantic import TypeAdapter

from seizu_core.access.users import Identity
from seizu_core.automation.activities.agent_chat import ask_agent
from seizu_core.automation.activities.cve_repo_report import report_on_repos
from seizu_core.automation.activities.notify import failures_before, notify
from seizu_core.automation.activities.query import run_query
from seizu_core.automation.activities.scan import run_scan
from seizu_core.automation.activities.sessions import session_seconds
from seizu_core.automation.activities.start_workflow import start_workflow, starting_stage
from seizu_core.automation.context import ActivityContext, remark_of
from seizu_core.settings import Settings
from seizu_core.store.locks import Lock
from seizu_core.store.records import Records
from seizu_core.turns.jobs.host import JobHost
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types.results import Remark
from seizu_core.types.turn_result import Outcome
from seizu_core.util.errors import BlockedError, SeizuError, StoreError
from seizu_core.util.fair_slots import working_for
from seizu_core.util.text import timestamp
from seizu_core.workflows import activity_types as types
from seizu_core.workflows.history import DIED, NEVER_RAN, abandon, fail, prune
from seizu_core.workflows.runs import RUN_LEASES, ActivityResult, Runs, WorkflowRun
from seizu_core.workflows.shorthands import workflow_in
from seizu_core.workflows.workflow import Activity, Workflow

HANDLERS: dict[str, Callable[[ActivityContext], Awaitable[ActivityResult]]] = {
    "query": run_query,
    "scan": run_scan,
    "agent_chat": ask_agent,
    "cve_repo_report": report_on_repos,
    "webhook": notify,
    "slack": notify,
    "log": notify,
    "workflow": start_workflow,
}
RUN_ENDED = "run-ended"
"""This signal means that there may be room for a run that waits."""
_STOPPED = Remark(code="shut_down", message="The process that ran this was stopped.")
_SKIPPED = ActivityResult(status="skipped", summary="An earlier stage failed.")
_WORST_FIRST: tuple[Outcome, ...] = get_args(Outcome)[::-1]
_MARGIN_SECONDS = 60


def stage_seconds(settings: Settings) -> float:
    """Return a time limit for a stage that is longer than any activity's own."""
    session = max(settings.seizu_schedule_timeout_seconds, 60 * types.MOST_MINUTES)
    return types.MOST_REPOS * (session + _MARGIN_SECONDS) + settings.seizu_query_timeout_seconds


class WorkflowEngine:
    def __init__(self, host: JobHost, *, is_capped: bool = True) -> None:
        """A command's own run is not capped, since its user is waiting for it."""
        self._host = host
        self._db = host.workspace.database
        self._runs = Runs(self._db)
        self._settings = host.workspace.settings
        self._most_runs = self._settings.seizu_max_runs if is_capped else None

    async def run(self, run_id: str, stage: int = 0) -> None:
        while await self.run_stage(run_id, stage):
            stage += 1

    async def run_stage(self, run_id: str, stage: int) -> bool:
        """Run a stage unless another process has it, and return True if a next one is ready."""
        lease = self._settings.seizu_turn_lease_seconds
        if (run := self._runs.claim(run_id, stage, lease, self._most_runs)) is None:
            return False
        work = asyncio.create_task(self._run_claimed(run))
        try:
            with self._host.leases.holding(RUN_LEASES, (run_id, stage), on_lost=work.cancel):
                await asyncio.wait([work])
            return not work.cancelled() and work.result()
        except asyncio.CancelledError:
            work.cancel()
            await asyncio.wait([work])
            await self._report_stop(run)
            raise
        except Exception as error:
            self._fail(run, remark_of(error, run))
            return False
        finally:
            work.cancel()
            await asyncio.wait([work])

    def recover(self, run: WorkflowRun, now: datetime | None = None) -> int | None:
        """Deal with a run that has lost its process, and return the stage it can go on from.

        Nothing that has begun is done again. A stage that was cut short has failed, and the run
        goes on only to notify of that.
        """
        with self._db.transaction(Lock("schedule", run.schedule_id)):
            if self._runs.find(run.id) == run and run.finished_at is None:
                may_wait = run.status == "queued" and run.expires_at > timestamp(now)
                why = DIED if run.status == "running" else NEVER_RAN
                if not (may_wait or (run.status != "waiting" and self._skip_stage(run, why))):
                    abandon(self._db, run)
            left = self._runs.find(run.id)
        return left.stage if left and left.status == "queued" else None

    async def _report_stop(self, run: WorkflowRun) -> None:
        """Fail a run whose process is stopping, and notify now, since there may be no other."""
        with suppress(StoreError):  # Its lease then runs out, and the scheduler does this.
            with self._db.transaction(Lock("schedule", run.schedule_id)):
                has_notification = self._skip_stage(run, _STOPPED)
            if not has_notification:
                fail(self._db, run, _STOPPED)
            elif any(each.has_failed for each in self._runs.activities(run.id).values()):
                await self.run(run.id, run.stage + 1)

    def _skip_stage(self, run: WorkflowRun, why: Remark) -> bool:
        """If a notification follows, fail the current stage, advance the run and return True."""
        try:
            activities = list(self._workflow_of(run).activities())
        except SeizuError:
            return False
        if not any(each.notifies and each.stage > run.stage for each in activities):
            return False
        failed = ActivityResult(status="failure", errors=[why])
        for activity in activities:
            if activity.stage == run.stage:
                self._runs.begin_activity(run, activity.output)
                self._runs.save_activity(run.id, activity.output, failed)
        self._runs.advance(run)
        return True

    def _fail(self, run: WorkflowRun, why: Remark) -> None:
        with suppress(StoreError):  # Its lease then runs out, and the scheduler does this.
            fail(self._db, run, why)

    def _workflow_of(self, run: WorkflowRun) -> Workflow:
        records = Records(self._db, run.kind)
        if (latest := records.find(run.schedule_id)) is None:
            raise SeizuError("It was deleted.")
        return workflow_in(records.version(latest, run.version))

    async def _run_claimed(self, run: WorkflowRun) -> bool:
        workflow, earlier = self._workflow_of(run), self._runs.activities(run.id, outputs=True)
        scope = ServerScope(
            self._host.workspace, TypeAdapter(Identity).validate_python(run.identity)
        )
        activities = [*workflow.activities(), *starting_stage(workflow)]
        stage = [each for each in activities if each.stage == run.stage]
        share = self._budget_share(run, workflow, stage)
        contexts = (
            ActivityContext(self._host, scope, run, workflow, activity, earlier, budget_usd=share)
            for activity in stage
        )
        with working_for(scope.identity.user_id):
            await asyncio.gather(*map(self._run_activity, contexts))
        if run.stage < activities[-1].stage:
            self._runs.advance(run)
            return True
        results = self._runs.activities(run.id).values()
        statuses = {"failure" if each.status == "running" else each.status for each in results}
        worst: Outcome = next((each for each in _WORST_FIRST if each in statuses), "failure")
        errors = dict.fromkeys(error for each in results for error in each.errors)
        self._runs.finish(run.id, worst, list(errors))
        self._host.signals.send([RUN_ENDED])
        prune(self._db, run.schedule_id)
        return False

    def _budget_share(
        self, run: WorkflowRun, workflow: Workflow, stage: list[Activity]
    ) -> float | None:
        """Split what earlier stages left equally among the activities that ask the agent."""
        if workflow.is_shorthand:  # Its one turn has only the cap that every turn has.
            return None
        left = workflow.budget_usd - self._runs.spent_usd(self._runs.sessions(run.id))
        return left / max(sum(each.asks_agent for each in stage), 1)

    async def _run_activity(self, context: ActivityContext) -> None:
        run, name = context.run, context.activity.output
        if not self._runs.begin_activity(run, name):
            return
        try:
            result = await self._result(context)
        except Exception as error:
            status: Outcome = "blocked" if isinstance(error, BlockedError) else "failure"
            result = ActivityResult(status=status, errors=[remark_of(error, run)])
        self._runs.save_activity(run.id, name, result)

    async def _result(self, context: ActivityContext) -> ActivityResult:
        activity, workflow = context.activity, context.workflow
        if not activity.notifies and any(each.has_failed for each in context.earlier.values()):
            return _SKIPPED
        if not failures_before(context):  # A run that has lost its owner must still report that.
            for permission in workflow.required_permissions():
                context.scope.require(permission, to=f"run this {workflow.noun}")
        is_watched = not (activity.notifies or activity.asks_agent)  # A turn has its own watch.
        async with (
            asyncio.timeout(self._timeout_seconds(activity.parameters)),
            self._host.access.cancelling(context.scope.actor) if is_watched else nullcontext(),
        ):
            return await HANDLERS[activity.type](context)

    def _timeout_seconds(self, given: types.Parameters) -> float:
        """Return a last-resort limit. Each activity has its own, and ends more tidily at that."""
        if isinstance(given, types.ScanParameters):
            return 60 * types.MOST_SCAN_MINUTES
        if not isinstance(given, types.SessionParameters):
            return self._settings.seizu_query_timeout_seconds + _MARGIN_SECONDS
        sessions = given.max_repos if isinstance(given, types.CveRepoReportParameters) else 1
        return sessions * (session_seconds(self._settings, given) + _MARGIN_SECONDS)
