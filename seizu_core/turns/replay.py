"""A stored turn as the events that it once gave, so that a front end needs only one reader."""

from collections.abc import Iterator

from seizu_core.events import (
    DoneEvent,
    Event,
    PlanEvent,
    StepEvent,
    TextEvent,
    ThinkingEvent,
    ToolCallEvent,
    ToolResultEvent,
)
from seizu_core.messages import AssistantMessage, Message, ToolMessage, call_key, parse_json
from seizu_core.results import Evidence, Remark, TurnResult
from seizu_core.store.turns import StoredTurn

_UNFINISHED = Remark(
    code="unfinished", message="This turn did not finish, or is still running elsewhere."
)


def replayed(turn: StoredTurn) -> Iterator[Event]:
    """Without notices, each call's usage, and the reasoning of a plan."""
    evidence = {found.id: found for found in turn.evidence}
    if turn.plan:
        yield PlanEvent(steps=turn.plan, repairs=turn.repairs)
    for step in turn.plan:
        yield from _conversation(turn.step_messages.get(step.id, []), evidence, step.id)
        yield StepEvent(step=step)
    yield from _conversation(turn.messages, evidence, None)
    # A turn whose process died has no result, but what it read and changed still counts.
    yield DoneEvent(
        result=turn.result
        or TurnResult(
            outcome="failure", evidence=turn.evidence, changes=turn.changes, errors=[_UNFINISHED]
        )
    )


def _conversation(
    messages: list[Message], evidence: dict[str, Evidence], step_id: str | None
) -> Iterator[Event]:
    for message in messages:
        if isinstance(message, ToolMessage):
            yield ToolResultEvent(
                step_id=step_id,
                call_id=call_key(step_id, message.call_id),
                tool=message.tool,
                seconds=message.seconds,
                evidence=evidence.get(message.evidence_id or ""),
                error=parse_json(message.content)["error"] if message.is_error else None,
                change=message.change,
                refused=message.was_refused,
            )
        elif isinstance(message, AssistantMessage):
            if message.thinking and not step_id:
                yield ThinkingEvent(text=message.thinking)
            if message.text and not step_id:
                yield TextEvent(text=message.text)
            for call in message.tool_calls:
                key, arguments = call_key(step_id, call.id), call.shown_arguments()
                yield ToolCallEvent(
                    step_id=step_id, call_id=key, tool=call.name, arguments=arguments
                )
