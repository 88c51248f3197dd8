"""The turn in progress. Each step is saved as it happens, so a crash loses little."""

from collections.abc import Sequence
from typing import Any

from seizu_core.errors import BlockedError, SeizuError
from seizu_core.messages import (
    AssistantMessage,
    Message,
    ToolCall,
    ToolMessage,
    UserMessage,
    changes_in,
)
from seizu_core.results import Change, Confirmation, Evidence, Remark, Usage
from seizu_core.store.calls import Calls
from seizu_core.store.database import Database
from seizu_core.store.turns import StoredTurn, Turns
from seizu_core.store.working_state import WorkingState
from seizu_core.text import compact_json
from seizu_core.tools.results import for_model

INTERRUPTED = "Interrupted before it finished. Its outcome is unknown, and it was not run again."


class Transcript:
    def __init__(
        self,
        database: Database,
        user_id: str,
        session_id: str,
        turn_id: str,
        start: UserMessage | StoredTurn,
        result_bytes: int,
    ) -> None:
        self.session_id = session_id
        self.turn_id = turn_id
        self.question = start.asked if isinstance(start, StoredTurn) else start
        self.result_bytes = result_bytes
        """The most rows of one result that the model gets at once."""
        self.messages: list[Message] = [self.question]
        self.rounds: list[list[Evidence]] = []
        """This turn's evidence, by the reply that asked for it."""
        self.reopened: list[Evidence] = []
        """Evidence that the model read again."""
        self.usage = Usage()
        self.caveats: list[Remark] = []
        self.is_partial = False
        self.is_out_of_budget = False
        self.waiting_for: list[Confirmation] = []
        self.unsaved_text = ""
        """What has streamed of a reply that is not finished."""
        self.working_state = WorkingState(database, session_id)
        self._turns = Turns(database)
        self._calls = Calls(database, user_id)
        self._earlier_evidence = self._turns.evidence_count(session_id)
        if isinstance(start, StoredTurn):
            self._go_on_from(start)

    @property
    def changes(self) -> list[Change]:
        return changes_in(self.messages)

    @property
    def evidence(self) -> list[Evidence]:
        return [evidence for found in self.rounds for evidence in found]

    def find_evidence(self, evidence_id: str) -> Evidence | None:
        """From any turn of the session."""
        return self._turns.evidence(self.session_id, evidence_id)

    def reopen(self, evidence_id: str) -> Evidence | None:
        if evidence := self.find_evidence(evidence_id):
            self.reopened.append(evidence)
        return evidence

    def earlier_turns(self) -> list[StoredTurn]:
        """All of them, which is slow in a long session."""
        return [t for t in self._turns.of_session(self.session_id) if t.id != self.turn_id]

    def add_reply(self, message: AssistantMessage) -> None:
        self._turns.add_message(self.turn_id, message)
        self.messages.append(message)
        self.rounds.append([])
        self.unsaved_text = ""

    def add_evidence(self, call: ToolCall, unnumbered: Evidence, seconds: float) -> Evidence:
        number = self._earlier_evidence + len(self.evidence) + 1
        evidence = unnumbered.model_copy(update={"id": f"E{number}"})
        doubtful = sum(earlier.inconclusive for earlier in self.evidence)
        content, cut = for_model(evidence, doubtful, self.result_bytes)
        if cut:
            message = f"{evidence.id} is large, so the model was given its totals and a part of it."
            self.caveat("context_cut", message)
        self._add_result(call, content, evidence=evidence, seconds=seconds)
        self.rounds[-1].append(evidence)
        return evidence

    def add_output(
        self, call: ToolCall, output: object, change: Change | None, seconds: float
    ) -> None:
        self._add_result(call, compact_json(output), change=change, seconds=seconds)

    def add_error(self, call: ToolCall, error: SeizuError, seconds: float) -> None:
        content, refused = compact_json({"error": str(error)}), isinstance(error, BlockedError)
        self._add_result(call, content, is_error=True, was_refused=refused, seconds=seconds)

    def add_usage(self, model: str, phase: str, usage: Usage) -> None:
        self.usage += usage
        self._calls.add(self.session_id, self.turn_id, model, phase, usage)

    def caveat(self, code: str, message: str, *, partial: bool = False, once: bool = False) -> None:
        """With `once`, the first caveat of this code stands for all."""
        if not any(c.code == code and (once or c.message == message) for c in self.caveats):
            self.caveats.append(Remark(code=code, message=message))
        self.is_partial |= partial

    def refusal(self, tool: str, error: BlockedError, is_change: bool) -> None:
        if is_change:
            self.caveat("not_changed", f"{tool} was not run. {error.message}")
        else:
            self.caveat("permission_denied", error.message)

    def run_out_of_budget(self, reason: str) -> None:
        self.is_out_of_budget = True
        self.caveat("budget_exhausted", f"The work was stopped. {reason}", partial=True, once=True)

    def _go_on_from(self, turn: StoredTurn) -> None:
        assert turn.pause, "only a paused turn goes on"
        assert turn.result
        self.messages, self.usage = [*turn.messages], turn.result.usage
        self.caveats, self.is_partial = [*turn.pause.caveats], turn.pause.is_partial
        self._earlier_evidence -= len(turn.evidence)
        for message in turn.messages:
            if isinstance(message, AssistantMessage):
                self.rounds.append([])
            elif isinstance(message, ToolMessage):
                self.rounds[-1] += [e for e in turn.evidence if e.id == message.evidence_id]

    def _add_result(
        self, call: ToolCall, content: str, evidence: Evidence | None = None, **facts: Any
    ) -> None:
        id_ = evidence.id if evidence else None
        message = ToolMessage(
            call_id=call.id, tool=call.name, content=content, evidence_id=id_, **facts
        )
        self._turns.add_result(self.session_id, self.turn_id, message, evidence)
        self.messages.append(message)


def open_calls(messages: Sequence[Message]) -> list[ToolCall]:
    answered = {message.call_id for message in messages if isinstance(message, ToolMessage)}
    replies = (message for message in messages if isinstance(message, AssistantMessage))
    return [call for reply in replies for call in reply.tool_calls if call.id not in answered]
