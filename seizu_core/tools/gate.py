"""Every tool call passes the gate, which checks, confirms, runs, caps and logs it."""

import asyncio
import random
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec.structs import replace

from seizu_core.access.audit import AuditKind, AuditLog
from seizu_core.access.confirmations import CallOrigin, Confirmations
from seizu_core.graph.rows import json_size, shrunk_row
from seizu_core.store.diffs import diff_of, diff_of_arguments
from seizu_core.store.locks import Lock
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.store.records import StaleViewError, apply
from seizu_core.telemetry.genai import tracing_tool
from seizu_core.tools.context import Edit, Output, ToolContext
from seizu_core.tools.evidence import as_evidence, masking_errors
from seizu_core.tools.registry import Toolbox, group_of
from seizu_core.tools.tool import Json
from seizu_core.types.changes import Change, Confirmation, Proposal
from seizu_core.types.input_requests import InputRound
from seizu_core.types.results import Evidence
from seizu_core.util.errors import (
    ActionDeniedError,
    InputRefusedError,
    PermissionDeniedError,
    SeizuError,
    ToolError,
    UsageError,
)
from seizu_core.util.text import shorten

if TYPE_CHECKING:
    from seizu_core.tools.input_requests import PausableCall

_MOST_ATTEMPTS = 25
_PAUSE_SECONDS = 0.02


class CallResult(NamedTuple):
    result: Json
    change: Change | None = None


class ToolGate:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self.toolbox = Toolbox(context)
        self.confirmations = Confirmations(context.database, context.settings, context.actor)

    async def call(
        self, name: str, arguments: Json, call_id: str = "", batch_id: str = ""
    ) -> Evidence | CallResult | Confirmation:
        """Run a tool, and return its evidence or its result.

        If this returns a Confirmation or raises InputPendingError, call it again once the user has
        answered. Any SeizuError but a BlockedError is a mistake that the caller may correct.
        """
        self._context.checkpoint()
        await self.toolbox.discover([name])
        # This comes first, since a name that a model made up is content, and gets no span.
        tool = self.toolbox.get(name)
        with tracing_tool(name, call_id) as span:
            if span.takes_content:
                span.record("gen_ai.tool.call.arguments", arguments)
            if tool.may_ask_for_input and self._context.conversation:
                outcome = await self._call_pausable(name, arguments, call_id, batch_id)
            else:
                outcome = await self._call(name, arguments, call_id, batch_id, None)
            if span.takes_prompts if tool.gives_instructions else span.takes_content:
                result = outcome.result if isinstance(outcome, CallResult) else outcome.model_dump()
                span.record("gen_ai.tool.call.result", result)
            return outcome

    async def _call_pausable(
        self, name: str, arguments: Json, call_id: str, batch_id: str
    ) -> Evidence | CallResult | Confirmation:
        from seizu_core.tools.input_requests import PausableCall

        pausable = PausableCall(self._context, self._origin(call_id, batch_id))
        try:
            with pausable.pausing():
                outcome = await self._call(name, arguments, call_id, batch_id, pausable)
        except InputRefusedError as refusal:
            if pausable.consent:
                self._log_unfinished(name, refusal)
            raise
        if not isinstance(outcome, Confirmation):
            pausable.close(delivered=True)
        return outcome

    async def _call(
        self,
        name: str,
        arguments: Json,
        call_id: str,
        batch_id: str,
        pausable: "PausableCall | None",
    ) -> Evidence | CallResult | Confirmation:
        """Make the call. A change is worked out again if another has overtaken what it read."""
        for attempt in range(1, _MOST_ATTEMPTS):
            with suppress(StaleViewError):
                return await self._attempt(name, arguments, call_id, batch_id, pausable)
            await asyncio.sleep(random.uniform(0, attempt * _PAUSE_SECONDS))
        return await self._attempt(name, arguments, call_id, batch_id, pausable)

    async def _attempt(
        self,
        name: str,
        arguments: Json,
        call_id: str,
        batch_id: str,
        pausable: "PausableCall | None",
    ) -> Evidence | CallResult | Confirmation:
        view, is_change = RecordView(), self.toolbox.get(name).effect == "change"
        with viewing_records(view) if is_change else nullcontext():
            output = await self._run(name, arguments, pausable.rounds if pausable else ())
        if isinstance(output, Output):
            return await as_evidence(self._context, name, arguments, output)
        if not isinstance(output, Edit):
            return CallResult(self._capped(output))
        proposal = _proposal(name, arguments, output)
        change: Change | Confirmation | None = None
        if pausable and self._still_holds(pausable.consent):
            change = Change(**dict(proposal), consent=pausable.consent)
        elif proposal.diff:
            change = self._commit(proposal, output, view, call_id, batch_id)
        if isinstance(change, Confirmation):
            return change
        if pausable and change:
            pausable.consent = change.consent
        try:
            result = await output.effect() if change and output.effect else output.result()
        except (ToolError, asyncio.CancelledError) as error:
            self._log_unfinished(name, error)
            raise
        notes = {
            "changed": change is not None,
            "summary": proposal.summary,
            "warnings": proposal.warnings,
        }
        return CallResult(self._capped(result) | notes, change)

    async def preview(self, name: str, arguments: Json) -> Proposal:
        """Return what the call would change. The diff is empty if that is nothing."""
        edit = await self._run(name, arguments)
        return _proposal(name, arguments, edit if isinstance(edit, Edit) else Edit(""))

    async def ask_ahead(
        self, name: str, arguments: Json, call_id: str, batch_id: str
    ) -> Confirmation | None:
        """Ask the user to approve a change that waits behind another call, without making it."""
        edit = await self._run(name, arguments)
        if not isinstance(edit, Edit) or not edit.needs_confirmation:
            return None
        if not (proposal := _proposal(name, arguments, edit)).diff:
            return None
        return self.confirmations.request(self._origin(call_id, batch_id), proposal)

    def _log_unfinished(self, name: str, error: BaseException) -> None:
        self._log("failure", name, str(error) or f"{name} was stopped. Its outcome is unknown.")
        if isinstance(error, SeizuError):
            message = f"{name} was begun and not finished, and may have made its change."
            self._context.caveat("change_unknown", message)

    def _still_holds(self, consent: str) -> bool:
        """Return True if the consent that the call had before it paused is still good."""
        may_bypass = self._context.actor.can("chat:bypass_permissions")
        return consent == "approved" or (consent == "bypassed" and may_bypass)

    async def _run(
        self, name: str, arguments: Json, answered: Sequence[InputRound] = ()
    ) -> Output | Edit | Json:
        context, tool = replace(self._context, answered=answered), self.toolbox.get(name)
        if tool.effect == "change" and context.conversation and context.conversation.is_delegated:
            raise UsageError(f"{name} changes something, so only the main agent may call it.")
        try:
            context.actor.require(*self.toolbox.needs(tool), to=f"use {name}")
            with masking_errors(str(arguments.get("query", "")), context.masker()):
                output = await tool.run(context, arguments)
        except PermissionDeniedError as refusal:
            self._log("refusal", name, refusal.message)
            raise
        assert isinstance(output, Edit) == (tool.effect == "change"), f"{name} is misdeclared"
        return output

    def _commit(
        self, proposal: Proposal, edit: Edit, view: RecordView, call_id: str, batch_id: str
    ) -> Change | Confirmation:
        """Use up the approval, make the change and log both, in one transaction."""
        context, name, consent = self._context, proposal.tool_name, self._consent(edit)
        detail: dict[str, Any] = {"consent": consent, "comment": _comment(edit)}
        # Not a plugin's files, which can be megabytes: its record holds their digests.
        logged = diff_of(edit.writes, context.masker())
        if edit.effect and not edit.is_private:
            logged = diff_of_arguments(name, context.masker().mask(proposal.arguments))
        # A stop takes the session's lock too, so no change is made after one.
        locks = [Lock("session", context.conversation.session_id)] if context.conversation else []
        try:
            with context.database.transaction(*locks):
                context.checkpoint()
                if consent == "approved" and context.is_headless:
                    raise ActionDeniedError(
                        "This needs an approval, and a scheduled run has nobody to give one."
                    )
                if consent == "approved":
                    asked = self.confirmations.claim(self._origin(call_id, batch_id), proposal)
                    if asked.status != "executed":
                        return asked
                    detail["confirmation_id"] = asked.id
                elif consent == "bypassed":
                    self.confirmations.supersede(self._origin(call_id, batch_id), proposal)
                    self._log("bypass", name, proposal.summary)
                apply(context.database, edit.writes, context.actor.name, view)
                self._log("change", name, proposal.summary, diff=logged, **detail)
        except ActionDeniedError as refusal:
            self._log("refusal", name, f"{proposal.summary}: {refusal.message}")
            raise
        context.services.forget_records()
        return Change(**dict(proposal), consent=consent)

    def _consent(self, edit: Edit) -> Literal["approved", "bypassed", "not_needed", "direct"]:
        """Return the kind of consent that the change needs."""
        conversation = self._context.conversation
        if conversation is None:
            return "direct"
        if not edit.needs_confirmation:
            return "not_needed"
        may_bypass = conversation.bypass and self._context.actor.can("chat:bypass_permissions")
        return "bypassed" if may_bypass else "approved"

    def _origin(self, call_id: str, batch_id: str) -> CallOrigin:
        conversation = self._context.conversation
        assert conversation is not None, "only the agent asks for approval"
        return CallOrigin(conversation.session_id, conversation.turn_id, call_id, batch_id)

    def _capped(self, result: Json) -> Json:
        room = self._context.limits.bytes
        return shrunk_row([result], room)[0] if json_size(result) > room else result

    def _log(self, kind: AuditKind, tool: str, summary: str, **detail: object) -> None:
        context = self._context
        session_id = context.conversation.session_id if context.conversation else None
        AuditLog(context.database).add(kind, context.actor, tool, summary, session_id, **detail)


def _comment(edit: Edit) -> str:
    return shorten(next((write.comment for write in edit.writes if write.comment), ""), 1000)


def _proposal(name: str, arguments: Json, edit: Edit) -> Proposal:
    first = next(iter(edit.writes), None)
    diff = "\n".join(filter(None, (diff_of(edit.writes), edit.more_diff)))
    if diff and (comment := _comment(edit)):
        diff += f"\n# Comment: {comment}"
    return Proposal(
        tool_name=name,
        arguments=arguments,
        action=name.partition("__")[2],
        resource_type=first.kind if first else group_of(name),
        resource_id=first.id if first and first.before else "",
        summary=" ".join(edit.summary.split()),
        diff=diff,
        warnings=list(edit.warnings),
    )
