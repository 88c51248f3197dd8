"""Admits a turn: a new question, the user's own read, or the rest of a paused turn."""

from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from seizu_core.access.permissions import Actor
from seizu_core.access.users import limited
from seizu_core.agent.actions import Actions
from seizu_core.agent.fixed_call import add_call, carry_out, read_for_user
from seizu_core.agent.keyless import answer_without_model
from seizu_core.agent.transcript import Transcript, open_calls
from seizu_core.errors import BlockedError, NotFoundError, PermissionDeniedError, UsageError
from seizu_core.events import Emit
from seizu_core.graph.targets import resolve_target
from seizu_core.messages import UserMessage, call_key
from seizu_core.models.lineup import Lineup
from seizu_core.models.pool import ModelPool
from seizu_core.results import Confirmation, TurnResult
from seizu_core.store.sessions import Session, new_id
from seizu_core.store.turns import Pause, StoredTurn
from seizu_core.tools.toolbox import Toolbox
from seizu_core.turns.admission import checked_input, close_open_turn, holding_session
from seizu_core.turns.run import OWN_READ, Run
from seizu_core.turns.selection import Selection, select_lineup
from seizu_core.turns.workspace import Workspace


@dataclass(frozen=True)
class Question:
    text: str
    context: str = ""
    graph: str | None = None
    session_id: str | None = None
    selection: Selection = field(default_factory=Selection)
    bypass: bool = False


async def run_turn(workspace: Workspace, question: Question, emit: Emit) -> TurnResult:
    with _admitted(workspace, question, emit) as (run, message):
        lineup = select_lineup(workspace, question.selection, run.session)
        close_open_turn(workspace.database, run.session_id)
        if lineup is None:
            library = workspace.library
            return await run.without_model(
                message, lambda *turn: answer_without_model(library.catalogue, *turn)
            )
        async with aclosing(ModelPool(workspace.settings)) as models:
            return await run.with_model(message, lineup, models, question.selection.effort)


async def run_read(
    workspace: Workspace, question: Question, tool: str, arguments: dict[str, Any], emit: Emit
) -> TurnResult:
    """The user's own call of a tool that reads the graph. Its rows become evidence like any."""

    async def work(actions: Actions, transcript: Transcript, emit: Emit) -> str:
        add_call(transcript, tool, arguments)
        return await read_for_user(actions, transcript, emit)

    with _admitted(workspace, question, emit) as (run, message):
        found = Toolbox(workspace.tool_context(run.actor, None, OWN_READ), for_agent=True).get(tool)
        if found.effect != "read" or not found.needs_graph:
            raise UsageError(f"{tool} does not read the graph.")
        for permission in found.permissions:
            workspace.require(permission, to=f"use {tool}")
        close_open_turn(workspace.database, run.session_id)
        return await replace(run, by_user=True).without_model(message, work)


@contextmanager
def _admitted(
    workspace: Workspace, question: Question, emit: Emit
) -> Iterator[tuple[Run, UserMessage]]:
    text, piped = checked_input(question.text, question.context)
    message, actor = UserMessage(text=text, piped=piped), workspace.require("chat:use", to="ask")
    if question.bypass:
        workspace.require("chat:bypass_permissions", to="bypass confirmations")
    id_ = workspace.sessions.get(question.session_id).id if question.session_id else new_id()
    with holding_session(workspace.settings.folders.locks, id_):
        # Read under the lock: the turn before may have locked it to a profile just now.
        session = workspace.sessions.get(id_) if question.session_id else None
        graph = _target(workspace, question.graph, session)
        yield Run(workspace, actor, id_, session, graph, emit, question.bypass), message


async def resume_turn(workspace: Workspace, confirmation_id: str, emit: Emit) -> TurnResult:
    """If its turn is over, an approval is carried out as a turn of its own, with no model."""
    actor, confirmations = workspace.require("chat:use", to="ask"), workspace.confirmations()
    session = workspace.sessions.get(confirmations.get(confirmation_id).session_id)
    with holding_session(workspace.settings.folders.locks, session.id):
        asked, turn = confirmations.get(confirmation_id), workspace.turns.latest(session.id)
        actor = _as_it_asked(workspace, actor, workspace.turns.pause(asked.turn_id))
        run = Run(workspace, actor, session.id, session, session.graph, emit)
        if turn is None or not _waits_for(turn, asked):
            return await _late(run, asked)
        if turn.lineup is None:
            return await run.without_model(turn, carry_out)
        async with aclosing(ModelPool(workspace.settings)) as models:
            return await run.with_model(turn, Lineup(**turn.lineup), models, None)


def _waits_for(turn: StoredTurn, asked: Confirmation) -> bool:
    is_paused = turn.id == asked.turn_id and bool(turn.result and turn.result.confirmations)
    keys = (
        call_key(id_, c.id) for id_, said in turn.conversations.items() for c in open_calls(said)
    )
    return is_paused and asked.call_id in keys


def _as_it_asked(workspace: Workspace, actor: Actor, pause: Pause | None) -> Actor:
    """Approving must not lift the question's --role, or bring back what that has lost since."""
    if pause is None:
        return actor
    try:
        actor = limited(actor, lambda: workspace.database, pause.limit) if pause.limit else actor
    except NotFoundError:
        raise PermissionDeniedError(f"The role {pause.role}, which asked, was deleted.") from None
    return actor.within(pause.role, frozenset(pause.permissions), actor.limit)


async def _late(run: Run, asked: Confirmation) -> TurnResult:
    if asked.status != "approved":
        state = "was already carried out" if asked.status == "executed" else f"is {asked.status}"
        raise BlockedError(f"Confirmation {asked.id} {state}, and no turn is waiting for it.")

    async def work(actions: Actions, transcript: Transcript, emit: Emit) -> str:
        add_call(transcript, asked.tool_name, asked.arguments)
        return await carry_out(actions, transcript, emit)

    close_open_turn(run.workspace.database, run.session_id)
    return await run.without_model(UserMessage(text=f"Approved: {asked.summary}"), work)


def _target(workspace: Workspace, named: str | None, session: Session | None) -> str:
    if session is None:
        return resolve_target(workspace.settings, named)
    if named is not None:
        session.refuse_other_graph(resolve_target(workspace.settings, named))
    return session.graph
