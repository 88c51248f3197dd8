"""Serve one POST to /mcp. Only the store outlives it, so any server can take the next."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from typing import Annotated

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import Field, TypeAdapter
from starlette.requests import Request
from starlette.types import Send

from seizu_core.turns.jobs.control import NotLaunchedError
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types import turn_requests
from seizu_core.types.events import DoneEvent, Emit, Event
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import ServerUnavailableError, StoreError
from seizu_server.mcp.caller import Caller
from seizu_server.mcp.handshake import Exchange, StreamApprover
from seizu_server.mcp.service import create_server
from seizu_server.problems import RequestTimeoutError
from seizu_server.request_body import replaying
from seizu_server.state import ServerState

_EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


async def serve(server: ServerState, request: Request, send: Send) -> None:
    scope, body = request.scope["user_scope"], await request.body()
    exchange = Exchange(scope, request.headers, json.loads(body or "{}"), send)
    exchange.take_reply(server.control)
    caller = _HttpCaller(server, scope, request.query_params.get("graph"), exchange)
    manager = StreamableHTTPSessionManager(
        create_server(caller), stateless=True, max_request_body_size=len(body) + 1
    )
    receive = replaying(body, request.receive)
    try:
        async with manager.run():
            await manager.handle_request(request.scope, receive, exchange.send)
    except asyncio.CancelledError:  # Only a shutdown does that, and uvicorn would log a fault.
        if not exchange.has_begun.is_set():
            raise ServerUnavailableError("The server is stopping.", hint="Try again.") from None
        await send({"type": "http.response.body"})


class _HttpCaller(Caller):
    def __init__(
        self, server: ServerState, scope: ServerScope, graph: str | None, exchange: Exchange
    ) -> None:
        super().__init__(scope, graph)
        self.has_chat = server.settings.chat_enabled
        if exchange.takes_forms:
            self.approver = partial(StreamApprover, exchange)
        self._server = server
        self._scope = scope
        self._exchange = exchange

    async def run_turn(self, request: turn_requests.Request, emit: Emit) -> TurnResult:
        server, scope, key = self._server, self._scope, self._exchange.new_key()
        try:
            job, is_new = await server.control.start(scope, request, key)
            server.metrics.admitted.inc(is_new)
            async with aclosing(server.host.log_reader.follow(job.id, 0)) as pages:
                async for page in pages:
                    for event in (_EVENTS.validate_json(body) for _, body in page):
                        if isinstance(event, DoneEvent):
                            return event.result
                        emit(event)
        except (asyncio.CancelledError, NotLaunchedError):  # Nobody would read its answer.
            with suppress(StoreError):
                self._exchange.stop_turn(server.control, key)
            raise
        raise ServerUnavailableError(f"The turn's log is gone. Session {job.session_id} has it.")

    @asynccontextmanager
    async def time_limit(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(seconds := self._server.settings.api_request_timeout):
                yield
        except TimeoutError:
            raise RequestTimeoutError(seconds) from None
