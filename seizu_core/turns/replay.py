"""A stored turn as the events that it once gave, so that a front end needs only one reader."""

from collections.abc import Iterator

from seizu_core.events import (
    DoneEvent,
    Event,
    TextEvent,
    ThinkingEvent,
    ToolCallEvent,
    ToolResultEvent,
)
from seizu_core.messages import AssistantMessage, ToolMessage, parse_json
from seizu_core.results import Remark, TurnResult
from seizu_core.store.turns import StoredTurn

_UNFINISHED = Remark(
    code="unfinished", message="This turn did not finish, or is still running elsewhere."
)


def replayed(turn: StoredTurn) -> Iterator[Event]:
    """Notices and each call's usage are not stored."""
    evidence = {found.id: found for found in turn.evidence}
    for message in turn.messages:
        if isinstance(message, AssistantMessage):
            yield from _reply(message)
        elif isinstance(message, ToolMessage):
            yield ToolResultEvent(
                call_id=message.call_id,
                tool=message.tool,
                seconds=message.seconds,
                evidence=evidence.get(message.evidence_id or ""),
                error=parse_json(message.content)["error"] if message.is_error else None,
                change=message.change,
            )
    # A turn whose process died has no result, but what it read and changed still counts.
    yield DoneEvent(
        result=turn.result
        or TurnResult(
            outcome="failure", evidence=turn.evidence, changes=turn.changes, errors=[_UNFINISHED]
        )
    )


def _reply(message: AssistantMessage) -> Iterator[Event]:
    if message.thinking:
        yield ThinkingEvent(text=message.thinking)
    if message.text:
        yield TextEvent(text=message.text)
    for call in message.tool_calls:
        yield ToolCallEvent(call_id=call.id, tool=call.name, arguments=call.shown_arguments())
