"""These routes start, follow and stop turns."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Annotated, Literal, Self

from fastapi import Header, Response
from pydantic import Field, model_validator
from sse_starlette import EventSourceResponse

from seizu_core.store.jobs import Job
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types.api import LARGEST_INTEGER
from seizu_core.types.frozen import Frozen
from seizu_core.types.turn_requests import (
    CONTINUE,
    MAX_CONTEXT_CHARS,
    MAX_QUESTION_CHARS,
    Attachment,
    FixedCall,
    Question,
    Request,
    Resumption,
    Selection,
)
from seizu_server.problems import LogExpiredError
from seizu_server.routes.common import Body, Json, TheScope, TheServer, TheSession, resource
from seizu_server.state import ServerState

router = resource("turns")
_SEND_SECONDS = 60  # Limit (server): A stream is closed if its reader takes nothing for {} s.
STREAM: dict[int | str, Json] = {200: {"content": {"text/event-stream": {}}}}


class NewTurn(Body):
    """Give one of `message`, `continue_response` and the two `resume_` ids."""

    idempotency_key: str = Field(min_length=8, max_length=64)
    message: str | None = Field(None, json_schema_extra={"maxLength": MAX_QUESTION_CHARS})
    resume_confirmation_id: str | None = None
    resume_elicitation_id: str | None = Field(None, description="Once its group is answered.")
    continue_response: bool = False
    continue_message_id: str | None = Field(None, description="It must be the latest reply.")
    context: str = Field("", description=f"Data: up to {MAX_CONTEXT_CHARS:,} characters.")
    read: FixedCall | None = Field(None, description="Run this read for the user, with no model.")
    graph: str | None = None
    vault_ids: list[str] | None = Field(None, description="They only narrow. [] is no vault.")
    attachments: list[Attachment] = []
    bypass_confirmations: bool = False
    model_profile_id: str | None = None
    model: str | None = None
    reasoning_effort: str | None = None
    budget_usd: float | None = Field(None, gt=0, description="It can only lower the cap.")
    budget_tokens: int | None = Field(None, gt=0, le=LARGEST_INTEGER, description="Likewise.")
    timezone: str | None = Field(None, description="The user's: Europe/Berlin, or +02:00.")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        resumes = len(self._resumed)
        if (self.message is not None) + resumes + self.continue_response != 1:
            raise ValueError(
                "give one of message, resume_confirmation_id, resume_elicitation_id "
                "and continue_response"
            )
        if self.continue_message_id is not None and not self.continue_response:
            raise ValueError("continue_message_id needs continue_response")
        given = self.model_dump(exclude_defaults=True).keys()
        if resumes and len(given) > 2:
            raise ValueError("a paused turn goes on as it was admitted, and takes no options")
        return self

    @property
    def _resumed(self) -> list[str]:
        ids = (self.resume_confirmation_id, self.resume_elicitation_id)
        return [id_ for id_ in ids if id_ is not None]

    def request(self, session_id: str | None) -> Request:
        for id_ in self._resumed:
            return Resumption(id_, session_id)
        return Question(
            text=CONTINUE if self.message is None else self.message,
            context=self.context,
            graph=self.graph,
            session_id=session_id,
            selection=Selection(self.model, self.model_profile_id, self.reasoning_effort),
            bypass=self.bypass_confirmations,
            read=self.read,
            vault_ids=self.vault_ids,
            attachments=self.attachments,
            budget_usd=self.budget_usd,
            budget_tokens=self.budget_tokens,
            timezone=self.timezone,
            continues=(self.continue_message_id or "") if self.continue_response else None,
        )


class ActiveTurn(Frozen):
    turn_id: str
    thread_id: str


class Admitted(ActiveTurn):
    status: Literal["created", "existing"]


@router.post("/chat/turns", status_code=201, responses={200: {"model": Admitted}})
async def start_session_with_turn(
    server: TheServer, scope: TheScope, body: NewTurn, response: Response
) -> Admitted:
    """Start a turn in a new session. A question that is refused leaves no session behind."""
    return await _start(server, scope, body, None, response)


@router.post(
    "/chat/threads/{thread_id}/turns", status_code=201, responses={200: {"model": Admitted}}
)
async def start_turn(
    server: TheServer, scope: TheScope, thread_id: str, body: NewTurn, response: Response
) -> Admitted:
    """Start a turn. After a 503, send the same key unless X-Seizu-Chat-Admission is `expired`."""
    return await _start(server, scope, body, thread_id, response)


@router.get(
    "/chat/threads/{thread_id}/turns/active", response_model=ActiveTurn, responses={204: {}}
)
async def get_active_turn(server: TheServer, session: TheSession) -> ActiveTurn | Response:
    job = server.control.active(session)
    return ActiveTurn(turn_id=job.id, thread_id=session.id) if job else Response(status_code=204)


@router.get("/chat/turns/{turn_id}/stream", response_class=Response, responses=STREAM)
async def stream_turn(
    server: TheServer,
    scope: TheScope,
    turn_id: str,
    last_event_id: Annotated[int, Header(ge=0, le=LARGEST_INTEGER)] = 0,
) -> Response:
    """Stream each event as `ask --stream-json` prints it, with ids from 1, up to `done`."""
    return stream_of(server, server.control.job(scope, turn_id), last_event_id)


@router.post("/chat/turns/{turn_id}/cancel", status_code=204)
async def stop_turn(server: TheServer, scope: TheScope, turn_id: str) -> None:
    """Stop a turn. This may be repeated, and does nothing to a turn that has ended."""
    server.control.stop(server.control.job(scope, turn_id))


async def _start(
    server: ServerState,
    scope: ServerScope,
    body: NewTurn,
    session_id: str | None,
    response: Response,
) -> Admitted:
    job, is_new = await server.control.start(scope, body.request(session_id), body.idempotency_key)
    server.metrics.admitted.inc(is_new)
    response.status_code = 201 if is_new else 200
    status: Literal["created", "existing"] = "created" if is_new else "existing"
    return Admitted(turn_id=job.id, thread_id=job.session_id, status=status)


def stream_of(
    server: ServerState, job: Job, after: int, is_wanted: Callable[[str], bool] = bool
) -> Response:
    async def frames() -> AsyncIterator[bytes]:
        with server.metrics.streams.track_inprogress():
            async with aclosing(server.host.log_reader.follow(job.id, after)) as pages:
                async for page in pages:
                    wanted = (each for each in page if is_wanted(each[1]))
                    yield "".join(f"id: {id_}\ndata: {body}\n\n" for id_, body in wanted).encode()

    if not job.has_log:
        raise LogExpiredError("That turn's log has expired.", hint="Its history has the answer.")
    every = server.settings.seizu_stream_keepalive_seconds
    return EventSourceResponse(frames(), ping=every, sep="\n", send_timeout=_SEND_SECONDS)
