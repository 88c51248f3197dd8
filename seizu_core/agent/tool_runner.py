"""Run a reply's tool calls, and record them in the order in which they were made.

Reads run side by side. A change runs alone, and may pause the turn for the user's approval.
"""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from seizu_core.agent.transcript import INTERRUPTED, Transcript, open_calls
from seizu_core.evidence.other_providers import with_provider_warning
from seizu_core.tools.context import ToolContext
from seizu_core.tools.gate import CallResult, ToolGate
from seizu_core.types.changes import Confirmation
from seizu_core.types.events import (
    ConfirmationEvent,
    Emit,
    InputRequestEvent,
    ToolCallEvent,
    ToolResultEvent,
)
from seizu_core.types.input_requests import InputPendingError, InputRequest
from seizu_core.types.messages import ToolCall, ToolMessage, call_key
from seizu_core.types.results import Evidence
from seizu_core.util.errors import (
    BlockedError,
    GraphUnavailableError,
    QueryError,
    SeizuError,
    ToolError,
    UsageError,
)
from seizu_core.util.text import shorten

_OVER_THE_LIMIT = "Not run: this turn has used all its tool calls."
_NOT_OFFERED = "Not run: only the tools that you are shown may be called now."
_ERRORS_FOR_THE_MODEL = (UsageError, QueryError, BlockedError, ToolError)


class ApprovalNeededError(Exception):
    """This pauses the turn with its calls still open, until the user has decided."""

    def __init__(
        self, confirmations: list[Confirmation], input_requests: Sequence[InputRequest] = ()
    ) -> None:
        self.confirmations = confirmations
        self.input_requests = [*input_requests]


class _Finished(NamedTuple):
    output: Evidence | CallResult | Confirmation | InputPendingError | SeizuError
    seconds: float = 0.0


class ToolRunner:
    def __init__(
        self,
        context: ToolContext,
        transcript: Transcript,
        emit: Emit,
        may_call: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """`may_call` narrows the tools further than the gate does."""
        assert context.conversation, "without one, the gate would take the agent for the user"
        made = sum(isinstance(message, ToolMessage) for message in transcript.messages)
        steps = transcript.question.chained_steps or 1
        self.most_calls = context.settings.chat_llm_max_auto_actions * steps
        self._left = self.most_calls - made
        self._may_call = may_call
        self._slots = asyncio.Semaphore(context.settings.chat_llm_max_parallel_tool_calls)
        self._gate = ToolGate(
            replace(context, caveat=transcript.caveat, withdraw=transcript.withdraw)
        )
        self._context = context
        self._transcript = transcript
        self._emit = emit

    @property
    def has_calls_left(self) -> bool:
        return self._left > 0

    @property
    def refused_some(self) -> bool:
        return self._left < 0

    async def run(self) -> list[SeizuError]:
        """Give every open call a result, even if the turn is stopped, unless it pauses."""
        errors: list[SeizuError] = []
        try:
            await self._gate.toolbox.discover(call.name for call in self._open)
            for calls in self._batches(self._open):
                outputs = [finished.output for finished in await self._run_together(calls)]
                self._pause_for_input(outputs)
                for output in outputs:
                    if isinstance(output, Confirmation):
                        await self._pause(output)
                    if isinstance(output, SeizuError):
                        errors.append(output)
        except ApprovalNeededError:
            raise
        except BaseException:
            for call in self._open:
                self._record(call, _failed(INTERRUPTED))
            raise
        return errors

    @property
    def _open(self) -> list[ToolCall]:
        return open_calls(self._transcript.messages)

    @property
    def _batch_id(self) -> str:
        transcript = self._transcript
        return f"{transcript.turn_id}-{call_key(transcript.step_id, str(len(transcript.rounds)))}"

    def _key(self, call: ToolCall) -> str:
        return call_key(self._transcript.step_id, call.id)

    def _is_change(self, call: ToolCall) -> bool:
        tool = self._gate.toolbox.find(call.name)
        return tool is not None and tool.effect == "change"

    def _batches(self, calls: Sequence[ToolCall]) -> Iterator[list[ToolCall]]:
        reads: list[ToolCall] = []
        for call in calls:
            tool = self._gate.toolbox.find(call.name)
            if tool and (tool.effect == "change" or tool.runs_alone):
                yield from (reads, [call])
                reads = []
            else:
                reads.append(call)
        yield reads

    async def _run_together(self, calls: Sequence[ToolCall]) -> list[_Finished]:
        tasks = {}
        for call in calls:
            self._emit(
                ToolCallEvent(
                    call_id=self._key(call), tool=call.name, arguments=call.shown_arguments()
                )
            )
            tasks[call.id] = asyncio.create_task(self._run_one(call, allowed=self._left > 0))
            self._left -= 1
        try:
            for call in calls:
                finished = await tasks[call.id]
                self._record(call, finished)
                if isinstance(finished.output, GraphUnavailableError):
                    raise finished.output  # Nothing that the model could do would help.
        except BaseException:
            for task in tasks.values():
                task.cancel()
            ends = await asyncio.gather(*tasks.values(), return_exceptions=True)
            by_id = dict(zip(tasks, ends, strict=True))
            for call in (call for call in self._open if call.id in by_id):
                end = by_id[call.id]
                if isinstance(end, BaseException) and self._is_change(call):
                    message = f"{call.name} was stopped as it ran, and may have made its change."
                    self._transcript.caveat("change_unknown", message)
                self._record(call, end if isinstance(end, _Finished) else _failed(INTERRUPTED))
            raise
        return [task.result() for task in tasks.values()]

    async def _run_one(self, call: ToolCall, allowed: bool) -> _Finished:
        if not allowed:
            return _failed(_OVER_THE_LIMIT)
        if not self._may_call(call.name):
            return _failed(_NOT_OFFERED)
        async with self._slots:
            started = time.monotonic()
            try:
                output = await self._gate.call(
                    call.name, _arguments(call), self._key(call), self._batch_id
                )
                if isinstance(output, Evidence) and output.coverage:
                    output = await self._held_to_the_question(output)
                return _Finished(output, time.monotonic() - started)
            except (*_ERRORS_FOR_THE_MODEL, GraphUnavailableError, InputPendingError) as error:
                return _Finished(error, time.monotonic() - started)

    async def _held_to_the_question(self, evidence: Evidence) -> Evidence:
        context, transcript = self._context, self._transcript
        if context.graph is None or (context.conversation and context.conversation.by_user):
            return evidence
        schema = await context.graph.graph.schema()
        return with_provider_warning(
            evidence, transcript.evidence, transcript.question.text, schema
        )

    def _pause_for_input(self, outputs: Sequence[object]) -> None:
        asked = [
            r for each in outputs if isinstance(each, InputPendingError) for r in each.requests
        ]
        for request in asked:
            self._emit(InputRequestEvent(input_request=request))
        if asked:
            raise ApprovalNeededError([], asked)

    async def _pause(self, first: Confirmation) -> None:
        """Ask the user about this change, and the reply's others that can be judged yet."""
        asked: list[Confirmation | None] = [first]
        for call in filter(self._is_change, self._open[1 : 1 + self._left]):
            with suppress(*_ERRORS_FOR_THE_MODEL):
                ahead = self._gate.ask_ahead(
                    call.name, _arguments(call), self._key(call), self._batch_id
                )
                asked.append(await ahead)
        waiting = [each for each in asked if each and each.status == "pending"]
        for confirmation in waiting:
            self._emit(ConfirmationEvent(confirmation=confirmation))
        raise ApprovalNeededError(waiting)

    def _record(self, call: ToolCall, finished: _Finished) -> None:
        transcript, output, fields = self._transcript, finished.output, dict[str, Any]()
        if isinstance(output, Confirmation | InputPendingError):
            return
        seconds, is_change = round(finished.seconds, 3), self._is_change(call)
        if isinstance(output, Evidence):
            fields["evidence"] = transcript.add_evidence(call, output, seconds)
        elif isinstance(output, CallResult):
            transcript.add_output(call, output.result, output.change, seconds)
            fields["change"] = output.change
        else:
            transcript.add_error(call, output, seconds, is_change)
            fields |= {"error": str(output), "refused": isinstance(output, BlockedError)}
        if is_change:
            self._gate.confirmations.withdraw(
                transcript.session_id, transcript.turn_id, self._key(call)
            )
        if isinstance(output, BlockedError):
            transcript.refusal(call.name, output, is_change)
        self._emit(
            ToolResultEvent(call_id=self._key(call), tool=call.name, seconds=seconds, **fields)
        )


def _failed(reason: str) -> _Finished:
    return _Finished(UsageError(reason))


def _arguments(call: ToolCall) -> dict[str, Any]:
    try:
        return call.parsed_arguments()
    except ValueError as error:
        raise UsageError(
            f"Nothing was run, because the arguments are not a valid JSON object ({error}): "
            f"{shorten(call.arguments, 300)}",
            hint="Send the call again.",
        ) from None
