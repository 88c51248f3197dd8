"""Admit a turn: a new question, the user's own read, or the rest of a paused turn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from msgspec.structs import replace

from seizu_core.access.audit import AuditLog
from seizu_core.access.organisations import Organisations
from seizu_core.access.permissions import Actor
from seizu_core.access.users import limited_to_role, require_unrevoked
from seizu_core.agent.transcript import waits_for
from seizu_core.graph.rows import RowLimits
from seizu_core.store.locks import Lock
from seizu_core.store.records import ConflictError
from seizu_core.store.sessions import new_id
from seizu_core.tools.registry import Toolbox, group_of
from seizu_core.turns.holding import close_open_turn, holding_session
from seizu_core.turns.selection import select_models
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.changes import Confirmation
from seizu_core.types.input_requests import InputRequest
from seizu_core.types.messages import UserMessage
from seizu_core.types.profiles import StageModels
from seizu_core.types.sessions import Session
from seizu_core.types.turn_requests import (
    FixedCall,
    Question,
    Request,
    Resumption,
    checked_input,
)
from seizu_core.util.errors import BlockedError, NotFoundError, PermissionDeniedError, UsageError
from seizu_core.util.time_zones import zone_named
from seizu_core.vaults.vaults import effective_vaults, left_out


@contextmanager
def admitted(scope: UserScope, request: Request, *, is_job: bool = False) -> Iterator[TurnSpec]:
    """Admit the turn and hold its session until the block ends. Nothing is saved yet."""
    scope.require("chat:use", to="ask")
    reference = request.session_id
    if isinstance(request, Resumption):
        reference = reference or _asked(scope, request.confirmation_id).session_id
    id_ = scope.sessions.get(reference).id if reference else new_id()
    is_private = is_job and not reference  # Nobody can know of it until its job holds it.
    with nullcontext() if is_private else holding_session(scope.workspace, id_):
        # Read under the lock: the turn before may have locked it to a profile just now.
        session = open_session(scope, id_) if reference else None
        if isinstance(request, Question):
            yield _asking(scope, request, id_, session)
        else:
            assert session
            yield _resuming(scope, request.confirmation_id, session)


def open_session(scope: UserScope, session_id: str) -> Session:
    session = scope.sessions.get(session_id)
    if session.is_closed:
        raise being_deleted(session.id)
    if session.origin != "interactive":
        raise PermissionDeniedError(
            f"Session {session.id} is the record of a scheduled run, and is read-only.",
            hint="Start a new session.",
        )
    if not Organisations(scope.database).is_member(scope.actor().id, session.org_id):
        raise PermissionDeniedError(
            f"You have left the organisation of session {session.id}.", hint="Start a new one."
        )
    return session


def being_deleted(session_id: str) -> NotFoundError:
    return NotFoundError(f"Session {session_id} is being deleted.", hint="Start a new one.")


def save_turn(scope: UserScope, spec: TurnSpec, question: UserMessage, model: str | None) -> None:
    sessions, stage_models, actor = scope.sessions, spec.lineup, actor_for(scope, spec)
    with scope.database.transaction():
        if stage_models:
            Organisations(scope.database).take_turn(actor, scope.settings.seizu_monthly_turns)
        with scope.database.transaction(Lock("session", spec.session_id)):
            if spec.new_title is not None:
                sessions.create(
                    spec.session_id, spec.new_title, spec.graph, spec.origin, spec.vault_ids
                )
            else:
                sessions.set_title_if_empty(spec.session_id, question.text)
            if stage_models and stage_models.profile_id:
                sessions.lock_to_profile(spec.session_id, stage_models.profile_id)
            scope.turns.begin(spec.session_id, spec.turn_id, question, model, stage_models)
        # Not the question: the log is for ever, and deleting a session must delete its text.
        asked = f"Ask {model or 'the saved queries'} about"
        asked = "Carry out an approved change beside" if spec.approved else asked
        summary = f"{'Run a query on' if spec.read else asked} {spec.graph}"
        AuditLog(scope.database).add(
            "send",
            actor,
            "ask",
            summary,
            spec.session_id,
            turn_id=spec.turn_id,
            bypass=spec.bypass,
        )


def actor_for(scope: UserScope, spec: TurnSpec) -> Actor:
    """Return the user as the turn may act. Resuming never widens what the question allowed."""
    actor = replace(scope.actor(), org=spec.org).within_vaults(spec.vault_ids)
    Organisations(scope.database).require_member(actor.id, spec.org)
    if not spec.asked_in or (pause := spec.asker or scope.turns.pause(spec.asked_in)) is None:
        return actor
    require_unrevoked(scope.database, pause.token_ids)
    actor = replace(actor, token_ids=tuple(pause.token_ids))
    try:
        if pause.limit:
            actor = limited_to_role(actor, lambda: scope.database, pause.limit)
    except NotFoundError:
        raise PermissionDeniedError(f"The role {pause.role}, which asked, was deleted.") from None
    actor = actor.within_vaults(pause.vault_ids)
    return actor.within(pause.role, frozenset(pause.permissions), actor.limit)


def scoped_actor(scope: UserScope, session: Session | None, wanted: Sequence[str] | None) -> Actor:
    """Return the user in the session's organisation, with only the vaults that both allow."""
    actor = scope.actor()
    if session:
        actor = replace(actor, org=session.org_id).within_vaults(session.vault_ids)
    if wanted is None:
        return actor
    return actor.within_vaults(v.id for v in effective_vaults(scope.database, actor, wanted))


def _asking(scope: UserScope, question: Question, id_: str, session: Session | None) -> TurnSpec:
    text, piped = checked_input(question.text, question.context)
    if question.timezone is not None:
        zone_named(question.timezone)
    if question.bypass:
        scope.require("chat:bypass_permissions", to="bypass confirmations")
    if session and question.graph is not None:
        session.refuse_other_graph(scope.target(question.graph))
    graph = scope.allowed_target(session.graph) if session else scope.target(question.graph)
    if question.continues is not None:
        latest = scope.turns.latest(id_)
        reply_ids = ("", latest.id) if latest and latest.result and latest.result.answer else ()
        if question.continues not in reply_ids:
            raise UsageError("Only a session's latest reply can be continued, if it has text.")
    if question.read:
        _check_read(scope, question.read.tool)
    stage_models = None if question.read else select_models(scope, question.selection, session)
    if stage_models and question.budget_usd:
        cap = min(question.budget_usd, stage_models.cost_cap_usd or question.budget_usd)
        stage_models = stage_models.model_copy(update={"cost_cap_usd": cap})
    if stage_models and question.budget_tokens:
        stage_models = stage_models.model_copy(update={"token_cap": question.budget_tokens})
    actor = scoped_actor(scope, session, question.vault_ids)
    if session and session.run_status not in (None, "success"):  # Else nothing was left open.
        close_open_turn(scope.database, id_)
    return TurnSpec(
        session_id=id_,
        turn_id=new_id(),
        graph=graph,
        question=UserMessage(text=text, piped=piped, images=[*question.images]),
        new_title=None if session else question.title or text,
        lineup=stage_models,
        budget_usd=question.budget_usd,
        bypass=question.bypass,
        read=question.read,
        origin=question.origin,
        timeout_seconds=question.timeout_seconds,
        timezone=question.timezone,
        org=actor.org,
        vault_ids=None if actor.vaults is None else sorted(actor.vaults),
        attachments=[*question.attachments],
        unread=[*question.unread],
        left_out=left_out(effective_vaults(scope.database, actor), question.vault_ids)
        if question.vault_ids
        else [],
    )


def _check_read(scope: UserScope, name: str) -> None:
    context = scope.tool_context(scope.actor(), None, RowLimits(1))
    tool = Toolbox(context, for_agent=True).get(name)
    if tool.effect != "read" or not (tool.needs_graph or group_of(name) == "knowledge"):
        raise UsageError(f"{name} does not read the graph or a vault.")
    for permission in tool.permissions:
        scope.require(permission, to=f"use {name}")


def _resuming(scope: UserScope, confirmation_id: str, session: Session) -> TurnSpec:
    """Admit the rest of a paused turn. If that is over, an approval gets a turn of its own."""
    asked, turn = _asked(scope, confirmation_id), scope.turns.latest(session.id)
    if asked.session_id != session.id:
        raise NotFoundError(f"Session {session.id} has no confirmation {asked.id}.")
    spec = TurnSpec(
        session_id=session.id,
        turn_id=asked.turn_id,
        graph=scope.allowed_target(session.graph),
        question=None,
        asked_in=asked.turn_id,
        asker=scope.confirmations().asker_of(asked) if isinstance(asked, Confirmation) else None,
        org=session.org_id,
        vault_ids=session.vault_ids,
    )
    actor_for(scope, spec)
    is_awaited = bool(turn and turn.result and turn.pause and waits_for(turn, asked))
    if isinstance(asked, InputRequest):
        _check_answered(scope, asked, is_awaited)
    if turn and is_awaited:
        return spec.model_copy(
            update={"lineup": StageModels(**turn.lineup) if turn.lineup else None}
        )
    assert isinstance(asked, Confirmation)
    if asked.status != "approved":
        state = "was already carried out" if asked.status == "executed" else f"is {asked.status}"
        raise BlockedError(f"Confirmation {asked.id} {state}, and no turn is waiting for it.")
    close_open_turn(scope.database, session.id)
    late = {
        "turn_id": new_id(),
        "question": UserMessage(text=f"Approved: {asked.summary}"),
        "approved": FixedCall(tool=asked.tool_name, arguments=asked.arguments),
    }
    return spec.model_copy(update=late)


def _asked(scope: UserScope, id_: str) -> Confirmation | InputRequest:
    return scope.input_requests().find(id_) or scope.confirmations().get(id_)


def _check_answered(scope: UserScope, asked: InputRequest, is_awaited: bool) -> None:
    group = [
        r for r in scope.input_requests().listed(asked.session_id) if r.group_id == asked.group_id
    ]
    if not is_awaited or asked.status == "expired":
        state = "has expired" if asked.status == "expired" else "was already delivered"
        raise BlockedError(f"The input request {asked.id} {state}.", hint="Ask the question again.")
    if pending := [each.id for each in group if each.status == "pending"]:
        raise ConflictError(f"The call still waits for an answer to {', '.join(pending)}.")
