"""Lists, saves, deletes and starts workflows. All three groups of tools are fronts for this."""

from collections.abc import Callable
from itertools import islice
from typing import Annotated

from seizu_core.access.users import Users, actor_of_identity
from seizu_core.store.diffs import diff_of
from seizu_core.store.locks import Lock
from seizu_core.store.records import (
    ConflictError,
    Record,
    Records,
    Write,
    checked_name,
    deleted_meanwhile,
    pick,
)
from seizu_core.store.sessions import new_id
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.record_json import described, history
from seizu_core.tools.tool import Json
from seizu_core.util.errors import NotFoundError, PermissionDeniedError, UsageError
from seizu_core.util.text import shorten, timestamp
from seizu_core.workflows.history import abandon, described_run, forget
from seizu_core.workflows.runs import Runs
from seizu_core.workflows.tools.run_access import run_summary, run_with_outputs
from seizu_core.workflows.tools.validation import checked_workflow, require_may_run
from seizu_core.workflows.triggers import Trigger
from seizu_core.workflows.workflow import Workflow

MOST_FOR_A_USER = 50  # Limit (automation): A user may own {} of each kind, and more are refused.
When = Annotated[Json | None, "Such as {type: cron, cron: '0 9 * * *', timezone: UTC}."]
Watches = Annotated[list[Json] | None, "Instead of schedule: {grouptype, syncedtype, groupid}."]
Actions = Annotated[list[Json] | None, "{action_type: slack|webhook, action_config: {destination}}"]


class WorkflowManager:
    """Manages the workflows of one kind that the caller can see."""

    def __init__(self, context: ToolContext, kind: type[Workflow]) -> None:
        self._context = context
        self._kind = kind
        self._db = context.database
        self._records = Records(self._db, kind.kind)

    def listed(self, everyones: bool = False) -> list[Json]:
        found = sorted(self._visible(everyones), key=lambda record: record.name.casefold())
        return [*map(self._describer(), found)]

    def get(self, reference: str, version: int | None = None) -> Json:
        record = self._readable(reference)
        if version is None:
            return self._describer()(record)
        return described(self._records.version(record, version))

    def versions(self, reference: str) -> Json:
        return history(self._records, self._readable(reference))

    def runs(self, reference: str) -> Json:
        found = Runs(self._db).newest(self._readable(reference).id)
        return {"runs": [run_summary(self._context, run) for run in found]}

    def run(self, reference: str, run_id: str) -> Json:
        record = self._readable(reference)
        for run in Runs(self._db).newest(record.id):
            if run_id in (run.id, str(run.number)):
                return run_with_outputs(self._context, run)
        raise NotFoundError(
            f"{record.name} has no run {shorten(run_id, 40)!r}.",
            hint=f"`seizu {self._kind.command} runs` lists those that are kept.",
        )

    async def save_call(self, reference: str | None, comment: str) -> Edit:
        """Create or change a workflow. Each other argument of the tool call sets a field.

        The caller becomes its owner, so borrows no permissions.
        """
        before = None if reference is None else self._find(reference)
        arguments, noun = self._context.arguments, self._kind.noun
        not_fields = ("comment", f"{self._kind.kind}_id")
        changes = {name: value for name, value in arguments.items() if name not in not_fields}
        if before and changes in ({}, {"enabled": False}):  # This can only make it do less.
            write = before.replacement(before.body | changes, comment)
            return Edit(f"Disable the {noun} {before.name}", [write], self._saved(write))
        workflow, warnings = await checked_workflow(self._context, self._kind, before, changes)
        others = [r for r in self._visible() if not before or r.id != before.id]
        body = workflow.body() | {"name": checked_name(workflow.name, noun, others)}
        if sum(r.body["owner"]["id"] == workflow.owner.id for r in others) >= MOST_FOR_A_USER:
            raise UsageError(f"One user may own {MOST_FOR_A_USER} of these.", hint="Delete one.")
        if before and before.body["owner"]["id"] != workflow.owner.id:
            warnings.append("It was another user's. From now on it is yours, and runs as you.")
        write = Write(self._kind.kind, before.id if before else new_id(), before, body, comment)
        verb = "Enable" if changes == {"enabled": True} else "Change" if before else "Create"
        return Edit(f"{verb} the {noun} {body['name']}", [write], self._saved(write), warnings)

    def delete(self, reference: str) -> Edit:
        record = self._find(reference)

        def cleared() -> Json:
            forget(self._db, record.id)
            return {}

        summary = f"Delete the {self._kind.noun} {record.name}, with its runs"
        return Edit(summary, [record.removal()], cleared)

    def start(self, reference: str) -> Edit:
        """Queue a run, which has no more permissions than either its owner or the caller."""
        record, runs = self._find(reference), Runs(self._db)
        trigger, last = Trigger(self._db, record), runs.current(record.id)
        require_may_run(self._context, trigger.workflow)
        is_running = last and last.status == "running" and last.expires_at > timestamp()
        if is_running and self._kind.is_shorthand:
            raise ConflictError(f"{record.name} is running already.", hint="Wait for that run.")

        async def queue() -> Json:
            if last and last.expires_at <= timestamp():
                abandon(self._db, last)
            with self._db.transaction(Lock("schedule", record.id)):
                gone = deleted_meanwhile(self._kind.noun, record.name)
                self._records.require_existing(gone, record.id)  # Or the run would stay for ever.
                run = trigger.queue("manual", self._context.actor)
                run = run or runs.latest(record.id)  # One that is waiting to start will do.
            assert run
            return {"run": described_run(self._db, run)}

        # An approval is for the workflow as it is shown, and lapses if that is changed.
        shown = diff_of([Write(f"run of {record.kind}", record.id, None, record.body)])
        return Edit(f"Run the {self._kind.noun} {record.name}", more_diff=shown, effect=queue)

    def _saved(self, write: Write) -> Callable[[], Json]:
        def result() -> Json:
            record = self._find(write.id)
            old = write.before.body if write.before else record.body
            if any(old[name] != record.body[name] for name in ("enabled", "schedule")):
                Trigger(self._db, record).restart()
            if not record.body["enabled"]:
                Runs(self._db).withdraw(record.id)
            return self._describer()(record)

        return result

    def _visible(self, everyones: bool = False) -> list[Record]:
        actor, found = self._context.actor, self._records.latest()
        if everyones:
            actor.require("chat:schedule:read_all", to="see the scheduled chats of others")
        is_shared = everyones or not self._kind.is_private
        return [record for record in found if is_shared or record.body["owner"]["id"] == actor.id]

    def _find(self, reference: str) -> Record:
        return pick(self._visible(), reference, self._kind.noun, self._kind.command)

    def _readable(self, reference: str) -> Record:
        sees_all = self._context.actor.can("chat:schedule:read_all")
        return (self._records.find(reference) if sees_all else None) or self._find(reference)

    def _why_ended(self, workflow: Workflow) -> str:
        """Return why the access that saved it no longer lets it run, or ""."""
        try:
            owner = actor_of_identity(self._db, workflow.owner.identity())
            owner.require(*workflow.base_permissions, to=f"run this {workflow.noun}")
        except PermissionDeniedError as refusal:
            return f"{refusal.message} It cannot run until it is edited or enabled again."
        return ""

    def _describer(self) -> Callable[[Record], Json]:
        names = {user.id: user.name for user in Users(self._context.database).all()}

        def describe(record: Record) -> Json:
            trigger, runs = Trigger(self._db, record), Runs(self._db).newest(record.id)
            due, owner = trigger.due_at(), trigger.workflow.owner.id
            failed = (run_summary(self._context, run) for run in runs if run.errors)
            errors = (dict(e, at=run["created_at"]) for run in failed for e in run["errors"])
            return described(record) | {
                "kind": record.kind,
                "owner": names.get(owner, owner),
                "owner_id": owner,
                "next_run_at": due and timestamp(due),
                "problem": self._why_ended(trigger.workflow) or trigger.problem,
                "last_run": run_summary(self._context, runs[0]) if runs else None,
                "last_errors": [*islice(errors, 5)],
            }

        return describe
