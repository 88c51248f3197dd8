"""One tool call that Seizu makes itself, with no model."""

import secrets
from typing import Any

from seizu_core.agent.actions import Actions
from seizu_core.agent.transcript import Transcript
from seizu_core.errors import BlockedError
from seizu_core.events import Emit, TextEvent
from seizu_core.evidence.cells import escape_markdown
from seizu_core.messages import AssistantMessage, ToolCall
from seizu_core.text import compact_json


def add_call(transcript: Transcript, tool: str, arguments: dict[str, Any]) -> None:
    call = ToolCall(id=f"call_{secrets.token_hex(8)}", name=tool, arguments=compact_json(arguments))
    transcript.add_reply(AssistantMessage(tool_calls=[call]))


async def carry_out(actions: Actions, transcript: Transcript, emit: Emit) -> str:
    """Makes the open call, which is a change, and says what came of it."""
    errors = await actions.run()
    answer = "Nothing was changed."
    for change in transcript.changes:
        answer = f"Done: {escape_markdown(change.summary)}."
    if errors and not isinstance(errors[0], BlockedError):
        raise errors[0]
    return say(answer, transcript, emit)


def say(answer: str, transcript: Transcript, emit: Emit) -> str:
    emit(TextEvent(text=answer))
    transcript.add_reply(AssistantMessage(text=answer))
    return answer
