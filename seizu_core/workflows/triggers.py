"""Queues a workflow's run when its time has come or a sync has happened."""

from collections.abc import Collection
from datetime import datetime

from seizu_core.access.permissions import Actor
from seizu_core.store.database import Database
from seizu_core.store.locks import Lock
from seizu_core.store.records import Record, Records
from seizu_core.util.text import timestamp
from seizu_core.workflows.runs import Cause, Runs, WorkflowRun
from seizu_core.workflows.shorthands import workflow_in
from seizu_core.workflows.state import WorkflowState


class Trigger:
    """Decides when one workflow fires. Any number of processes may ask at once."""

    def __init__(self, database: Database, record: Record) -> None:
        self.record = record
        self.workflow = workflow_in(record)
        self._db = database
        self._lock = Lock("schedule", record.id)
        basis = [record.body[name] for name in ("schedule", "watch_scans", "graph")]
        self._state = WorkflowState(database, record.id, "trigger", basis)

    @property
    def problem(self) -> str:
        """Return why the graph's syncs cannot be read, or "" if they can."""
        return str(self._state.read().get("problem", ""))

    def due_at(self) -> datetime | None:
        if not (self.workflow.enabled and (times := self.workflow.schedule)):
            return None
        if saved := self._state.read().get("due_at"):
            return times.at_or_after(datetime.fromisoformat(saved))
        return times.first(datetime.fromisoformat(self.record.saved_at))

    def on_time(self, now: datetime) -> WorkflowRun | None:
        """Queue a run if one is due."""
        if not (times := self.workflow.schedule) or not (due := self.due_at()) or due > now:
            return None
        with self._db.transaction(self._lock):
            if not self._is_current() or self.due_at() != due:
                return None
            following = timestamp(times.following(due, now) or now)
            self._state.write({"due_at": following, "version": self.record.version})
            return self.queue("time")

    def on_syncs(self, syncs: Collection[str]) -> WorkflowRun | None:
        """Queue a run if a sync is new. It stays new for as long as no run can be queued."""
        if self._seen().issuperset(syncs) and not self.problem:
            return None
        with self._db.transaction(self._lock):
            if not self._is_current():
                return None
            run = None if self._seen().issuperset(syncs) else self.queue("sync")
            self._state.write({"syncs": sorted(syncs if run else self._seen())})
            return run

    def on_problem(self, problem: str) -> bool:
        """Record why the syncs cannot be read, and return True if that reason is new."""
        with self._db.transaction(self._lock):
            if is_new := self._is_current() and problem != self.problem:
                self._state.write({"syncs": sorted(self._seen()), "problem": problem})
        return is_new

    def restart(self) -> None:
        """Count from now, so that times which passed while it was disabled are not made up for."""
        if self.workflow.schedule:
            with self._db.transaction(self._lock):
                # A scheduler may have fired this version already, and must not do so again.
                if self._state.read().get("version", 0) < self.record.version:
                    self._state.write({})

    def queue(self, cause: Cause, asker: Actor | None = None) -> WorkflowRun | None:
        """Queue a run. If another has not ended, a schedule gets None and a workflow waits."""
        identity = self.workflow.owner.identity(asker)
        may_wait = not self.workflow.is_shorthand
        return Runs(self._db).add(self.record, cause, identity, may_wait=may_wait)

    def _seen(self) -> set[str]:
        return set(self._state.read().get("syncs", ()))

    def _is_current(self) -> bool:
        return Records(self._db, self.record.kind).find(self.record.id) == self.record
