"""Let one turn at a time into a session, and mend what the one before left open."""

from collections.abc import Iterator
from contextlib import contextmanager

from seizu_core.agent.transcript import INTERRUPTED, open_calls
from seizu_core.store.calls import Calls
from seizu_core.store.database import Database, session_busy
from seizu_core.store.jobs import Job, Jobs
from seizu_core.store.locks import Lock
from seizu_core.store.steps import Steps
from seizu_core.store.turns import Turns
from seizu_core.turns.user_scope import UserScope
from seizu_core.turns.workspace import Workspace
from seizu_core.types.events import DoneEvent, ErrorEvent, Event, StepEvent
from seizu_core.types.messages import AssistantMessage, ToolMessage, call_key
from seizu_core.types.results import Remark
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.text import compact_json, timestamp

DIED = Remark(code="process_died", message="The process ended during this turn.")
_NOT_APPROVED = "Not run: the user did not approve it. Nothing was changed."
_NOT_ANSWERED = "Not finished: it asked the user for input, and they went on without it."
_UNTENDED_SECONDS = 60


@contextmanager
def holding_session(workspace: Workspace, session_id: str) -> Iterator[None]:
    """Hold the session, or raise if a turn in any process, or a server's job, holds it."""
    with workspace.database.holding_session(session_id):
        if job := Jobs(workspace.database).live_in(session_id):
            # A server would have closed it by now, so there is none left.
            if job.expires_at > timestamp(in_seconds=-_UNTENDED_SECONDS):
                raise session_busy(session_id)
            abandon(workspace, job.id, DIED)
        yield


def delete_session(scope: UserScope, session_id: str) -> None:
    with (
        holding_session(scope.workspace, session_id),
        scope.database.transaction(Lock("session", session_id)),
    ):
        if not scope.sessions.deletion_reason(session_id):  # Else another request was first.
            scope.sessions.delete(session_id)
            scope.log("change", "sessions__delete", "Delete the session", session_id)
    scope.database.forget_session(session_id)


def close_open_turn(database: Database, session_id: str, error: Remark = DIED) -> None:
    """Call while holding the session: a turn with no result has then lost its process."""
    store = Turns(database)
    turn = store.latest(session_id)
    if turn is None:
        return
    for step_id, messages in turn.conversations.items():
        for call in open_calls(messages):
            from seizu_core.access.input_requests import close_requests

            key = call_key(step_id, call.id)
            had_asked = close_requests(database, session_id, turn.id, key, delivered=False)
            why = INTERRUPTED if not turn.result else _NOT_ANSWERED if had_asked else _NOT_APPROVED
            content = compact_json({"error": why})
            closing = ToolMessage(call_id=call.id, tool=call.name, content=content, is_error=True)
            store.add_message(turn.id, closing, step_id)
    reason = "The session went on without it." if turn.result else error.message
    if turn.plan:
        Steps(database, turn.id).stop_unfinished(reason)
    if turn.plan and len(turn.messages) == 1:  # Else later turns would not know what was done.
        from seizu_core.agent.planning.findings import as_answer

        store.add_message(
            turn.id, AssistantMessage(text=as_answer(store.latest(session_id) or turn))
        )
    if turn.result is None:
        usage = Calls(database, "").of_turn(session_id, turn.id)
        store.finish(
            session_id, turn.id, TurnResult(outcome="failure", errors=[error], usage=usage)
        )


def abandon(
    workspace: Workspace, job_id: str, error: Remark, lapsed_at: str | None = None
) -> TurnResult | None:
    """End a job that will not end by itself, and return its result, or None if it had ended.

    If `lapsed_at` is given, the job is spared unless its lease still ends at that time.
    """
    jobs = Jobs(workspace.database)
    if (found := jobs.find(job_id)) is None:
        return None
    with workspace.database.transaction(Lock("session", found.session_id)):
        if (job := jobs.find(job_id)) is None or not job.is_live:
            return None
        if lapsed_at not in (None, job.expires_at):
            return None
        events, result = _last_events(workspace, job, error)
        lines = [event.model_dump_json() for event in (*events, DoneEvent(result=result))]
        jobs.append({job.id: lines})
        jobs.finish(job.id, workspace.settings.chat_turn_retention_seconds)
        return result


def _last_events(workspace: Workspace, job: Job, error: Remark) -> tuple[list[Event], TurnResult]:
    turns = Turns(workspace.database)
    before = turns.latest(job.session_id)
    if before and before.result is None:
        close_open_turn(workspace.database, job.session_id, error)
    turn = turns.latest(job.session_id)
    assert before, "admission saved the turn"
    assert turn
    assert turn.result
    if before.finished_at and before.finished_at > job.created_at:
        return [], turn.result  # It was lost only after it had saved its answer.
    events: list[Event] = [StepEvent(step=step) for step in turn.plan if step not in before.plan]
    events.append(ErrorEvent(code=error.code, message=error.message))
    # One that was to go on with a paused turn, and never began, leaves that turn paused.
    return events, turn.result.model_copy(update={"outcome": "failure", "errors": [error]})
