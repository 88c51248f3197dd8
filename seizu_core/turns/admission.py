"""Lets one turn at a time into a session, and mends what the one before left open."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seizu_core.agent.transcript import INTERRUPTED, open_calls
from seizu_core.errors import SessionBusyError, UsageError
from seizu_core.files import private_folder
from seizu_core.messages import AssistantMessage, ToolMessage
from seizu_core.orchestration.findings import as_answer
from seizu_core.results import Remark, TurnResult
from seizu_core.store.database import Database
from seizu_core.store.steps import Steps
from seizu_core.store.turns import Turns
from seizu_core.text import compact_json, valid_unicode

MAX_QUESTION_CHARS = 32_000
MAX_CONTEXT_CHARS = 2_000_000
_NOT_APPROVED = "Not run: the user did not approve it. Nothing was changed."


def checked_input(question: str, context: str) -> tuple[str, str]:
    question, context = (valid_unicode(text).strip() for text in (question, context))
    if not question:
        raise UsageError(
            "The question is empty.", hint='Try: seizu ask "Which buckets are public?"'
        )
    if len(question) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The question is longer than {MAX_QUESTION_CHARS:,} characters.",
            hint="Give a short question as the argument, and pipe the rest in as context.",
        )
    if len(context) > MAX_CONTEXT_CHARS:
        raise UsageError(
            f"The context is longer than {MAX_CONTEXT_CHARS:,} characters.", hint="Send less of it."
        )
    return question, context


@contextmanager
def holding_session(locks: Path, session_id: str) -> Iterator[None]:
    """The system frees the lock when its process dies, so a killed turn blocks nobody."""
    from filelock import FileLock, Timeout

    lock = FileLock(session_lock_file(locks, session_id), timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise SessionBusyError(
            f"Session {session_id} is answering another question.", hint="Wait for it, or stop it."
        ) from None
    try:
        yield
    finally:
        lock.release()


def session_lock_file(locks: Path, session_id: str) -> Path:
    return private_folder(locks) / f"session-{session_id}.lock"


def close_open_turn(database: Database, session_id: str) -> None:
    """Call while holding the session: a turn with no result has then lost its process."""
    store = Turns(database)
    turn = store.latest(session_id)
    if turn is None:
        return
    content = compact_json({"error": _NOT_APPROVED if turn.result else INTERRUPTED})
    for step_id, messages in turn.conversations.items():
        for call in open_calls(messages):
            closing = ToolMessage(call_id=call.id, tool=call.name, content=content, is_error=True)
            store.add_message(turn.id, closing, step_id)
    Steps(database, turn.id).stop_unfinished("The session went on without it.")
    if turn.plan and len(turn.messages) == 1:  # Else later turns would not know what was done.
        store.add_message(
            turn.id, AssistantMessage(text=as_answer(store.latest(session_id) or turn))
        )
    if turn.result is None:
        error = Remark(code="interrupted", message="The process ended during this turn.")
        store.finish(session_id, turn.id, TurnResult(outcome="failure", errors=[error]))
