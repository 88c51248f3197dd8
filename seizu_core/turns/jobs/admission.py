"""Saves a turn and its job, once for each idempotency key."""

from seizu_core.access.users import Identity
from seizu_core.models.choice import full_name_of
from seizu_core.store.database import DuplicateError, session_busy
from seizu_core.store.jobs import Job, Jobs
from seizu_core.store.locks import Lock
from seizu_core.store.records import ConflictError
from seizu_core.store.sessions import new_id
from seizu_core.telemetry.tracing import traceparent
from seizu_core.turns.admission import actor_for, admitted, being_deleted, save_turn
from seizu_core.turns.run import start_event
from seizu_core.turns.server_scope import ServerScope
from seizu_core.turns.spec import TurnSpec
from seizu_core.types.frozen import Frozen
from seizu_core.types.turn_requests import Request
from seizu_core.util.errors import BlockedError, SessionBusyError, TooBusyError, UsageError
from seizu_core.util.text import counted


class JobBody(Frozen):
    """A job's body says who asked, and which turn is to be run."""

    identity: Identity
    order: TurnSpec
    traceparent: str = ""
    permissions: list[str] = []
    """The turn does not start if its user has lost one of these while it waited."""


def admit(scope: ServerScope, request: Request, key: str) -> tuple[Job, bool]:
    """Save the question and its job, and return the job and whether it is new."""
    if job := _existing_job(scope, request, key):
        return job, False
    try:
        with admitted(scope, request, is_job=True) as order:
            try:
                return _save(scope, order, key), True
            except DuplicateError:
                raise session_busy(order.session_id) from None
    except (SessionBusyError, BlockedError, UsageError):
        # The same request may have reached another server too, whose turn caused the refusal.
        if job := _existing_job(scope, request, key):
            return job, False
        raise


def _existing_job(scope: ServerScope, request: Request, key: str) -> Job | None:
    job = Jobs(scope.database).with_key(scope.identity.user_id, key)
    if job and request.session_id and scope.sessions.get(request.session_id).id != job.session_id:
        raise ConflictError(
            "That idempotency key was used in another session.", hint="Make a new one."
        )
    return job


def _save(scope: ServerScope, order: TurnSpec, key: str) -> Job:
    """Save the turn and its job in one round trip, whose commit checks every limit."""
    jobs, settings, user_id = Jobs(scope.database), scope.settings, scope.identity.user_id
    model = full_name_of(settings, order.lineup.base.model) if order.lineup else None
    id_ = order.turn_id if order.question else new_id()
    body = JobBody(
        identity=scope.identity,
        order=order,
        traceparent=traceparent(),
        permissions=sorted(actor_for(scope, order).permissions),
    )
    lease = settings.seizu_turn_lease_seconds
    with scope.database.transaction():
        if order.origin == "interactive":
            _require_room(scope, jobs)
        if order.question:
            save_turn(scope, order, order.question, model)
        with scope.database.transaction(Lock("session", order.session_id)):
            scope.sessions.require_open(being_deleted(order.session_id), order.session_id)
            job = jobs.add(id_, order.session_id, user_id, key, body.model_dump_json(), lease)
            jobs.append({id_: [start_event(order, model).model_dump_json()]})
    return job


def _require_room(scope: ServerScope, jobs: Jobs) -> None:
    own, everyones = scope.settings.seizu_max_turns_per_user, scope.settings.seizu_max_turns
    user_is_busy = TooBusyError(
        f"You have {counted(own, 'turn')} running, which is the limit.",
        hint="Wait for one, or stop it.",
    )
    server_is_busy = TooBusyError(
        f"The server has {counted(everyones, 'turn')} running, which is its limit.",
        hint="Try again shortly.",
    )
    jobs.require_at_most(user_is_busy, own, scope.identity.user_id)
    jobs.require_at_most(server_is_busy, everyones)
