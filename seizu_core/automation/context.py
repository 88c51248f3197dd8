"""Gives an activity what it needs to run: its workflow, its input, its budget and its state."""

import logging
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from seizu_core.settings.secrets import redact
from seizu_core.store.locks import Lock
from seizu_core.turns.jobs.host import FAULT, JobHost
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types.results import Remark
from seizu_core.util.errors import SeizuError
from seizu_core.util.text import shorten
from seizu_core.workflows.runs import ActivityResult, Runs, WorkflowRun
from seizu_core.workflows.state import WorkflowState
from seizu_core.workflows.workflow import Activity, Workflow

NOT_ALL_CLEAR = "This is not an all-clear."
_CHAT_FIELDS = ("status", "thread_id", "summary", "error", "budget")
_log = logging.getLogger("seizu")


class InputRows(Struct, frozen=True):
    """These are the rows that an activity gets from an earlier one."""

    name: str
    rows: list[dict[str, Any]]
    is_whole: bool
    """This is False if the rows were cut, or came from rows that were."""
    gaps: list[str]
    """Each clause says what the graph lacks that could have hidden more rows."""

    @property
    def proves_nothing(self) -> bool:
        return not (self.rows or self.is_whole)

    @property
    def caveat(self) -> str:
        return "" if self.is_whole else f"Its input {self.name} is not complete."

    def not_run(self) -> ActivityResult:
        """Return the result of an activity that had no rows to work on, and so passes none on."""
        if self.proves_nothing:
            summary = f"{self.name} is inconclusive. {NOT_ALL_CLEAR}"
            return ActivityResult(status="partial", summary=summary)
        return ActivityResult(summary=f"Nothing to do: {self.name} has no rows.")


class ActivityContext(Struct, frozen=True):
    """This describes one activity of one run."""

    host: JobHost
    scope: ServerScope
    run: WorkflowRun
    workflow: Workflow
    activity: Activity
    earlier: Mapping[str, ActivityResult]
    """These are the results of the earlier stages, by name."""
    budget_usd: float | None
    """This is the activity's share of what the run has left, or None if there is no limit."""

    @property
    def input(self) -> ActivityResult | None:
        return self.earlier.get(self.activity.input or "")

    @property
    def input_type(self) -> str | None:
        return self.workflow.activity(self.activity.input).type if self.activity.input else None

    def input_rows(self) -> InputRows | None:
        if (result := self.input) is None:
            return None
        output, rows = result.output or {}, []
        if "answer" in output:
            rows = [{field: output[field] for field in _CHAT_FIELDS}]
        elif output and not output.get("inconclusive"):  # Its count of 0 must not pass on, either.
            rows = [dict(zip(output["columns"], row, strict=True)) for row in output["rows"]]
        gaps = output.get("coverage", {}).get("gaps", [])
        return InputRows(self.activity.input or "", rows, result.status == "success", gaps)

    @property
    def state(self) -> WorkflowState:
        name, basis = self.workflow.state_key(self.activity)
        return WorkflowState(self.scope.database, self.run.schedule_id, name, basis)

    def save_state(self, body: dict[str, Any]) -> None:
        with self.scope.database.transaction(Lock("schedule", self.run.schedule_id)):
            if Runs(self.scope.database).find(self.run.id):  # Else it was deleted meanwhile.
                self.state.write(body)

    @property
    def may_bypass(self) -> bool:
        """Return True if the workflow bypasses confirmations and its owner still may."""
        is_wanted = self.workflow.bypass_confirmations
        return is_wanted and self.scope.actor().can("chat:bypass_permissions")


def remark_of(error: Exception, run: WorkflowRun) -> Remark:
    """Return an error as a run's history keeps it, with no secret and no traceback."""
    if isinstance(error, SeizuError):
        return Remark(code=error.code, message=shorten(redact(str(error)), 1000))
    if isinstance(error, TimeoutError):
        return Remark(code="timeout", message="It took too long, and was stopped.")
    _log.error("Run %s hit a fault.", run.id, exc_info=error)
    return FAULT
