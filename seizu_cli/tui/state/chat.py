"""A chat is a session that the app has open. Its turn runs whether or not it is on the screen."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

from msgspec.structs import replace

from seizu_cli.tui.failures import explain
from seizu_cli.tui.state.requests import ChatRequest
from seizu_cli.tui.state.turn_log import TurnLog
from seizu_core.client.front_end import FrontEndClient
from seizu_core.types.changes import Confirmation
from seizu_core.types.events import StartEvent, UsageEvent
from seizu_core.types.input_requests import InputRequest
from seizu_core.types.running_turn import Turn
from seizu_core.types.sessions import Session
from seizu_core.types.spending import SessionSpending
from seizu_core.types.turn_requests import FixedCall, ModelStatus, Question, Selection
from seizu_core.util.errors import UsageError

PAGE = 3
"""This many turns are read at a time, so that a long session opens as fast as a short one."""


class ChatOwner(Protocol):
    """The owner gives a chat its client, and is told what happens in the chat."""

    client: FrontEndClient
    vault_ids: list[str] | None
    bypass: bool
    changed: Callable[[], None]

    async def refresh_sessions(self) -> None: ...
    async def turn_ended(self, chat: Chat) -> None: ...


class Chat:
    def __init__(
        self,
        owner: ChatOwner,
        graph: str | None,
        selection: Selection,
        session: Session | None = None,
    ) -> None:
        self.graph = graph
        self.selection = selection
        self.session = session
        """This is None until the first question is admitted."""
        self.vault_ids = session.vault_ids if session else owner.vault_ids
        """The next question may use these vaults."""
        self.model_status = ModelStatus()
        self.spending = SessionSpending()
        self.logs: list[TurnLog] = []
        """Only the latest turns are loaded."""
        self.queue: deque[ChatRequest] = deque()
        self.returned: list[ChatRequest] = []
        """These were not sent, and go back to the composer."""
        self.draft = ""
        self.problem = ""
        self.is_paused = False
        """The turn has paused for a decision, and the queue waits with it."""
        self.is_bypassing = False
        self.is_stopping = False
        self.running_since = 0.0
        self._owner = owner
        self._turn: Turn | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def session_id(self) -> str | None:
        return self.session.id if self.session else None

    @property
    def is_running(self) -> bool:
        return self._task is not None

    @property
    def vault_limit(self) -> list[str] | None:
        """Return the most vaults that the session can still be given, or None for no limit."""
        if self.session:
            return self.session.vault_ids
        return self.vault_ids if self.is_running else None

    @property
    def has_older(self) -> bool:
        return bool(self.logs) and self.logs[0].number > 1

    @property
    def latest_answer(self) -> TurnLog | None:
        """Return the latest turn that was a question, and not a query that the user ran."""
        return next((log for log in reversed(self.logs) if not log.is_own_query), None)

    def required_graph(self) -> str:
        if not self.graph:
            raise UsageError(
                "No graph is chosen.", hint="/graph offers the demo, and /setup yours."
            )
        return self.graph

    async def load(self) -> None:
        """Read the session afresh, since another process may have added to it."""
        if self.session and not self.is_running:
            running = await self._owner.client.attach(self.session)
            self.session = await self._owner.client.session(self.session.id)
            self.logs = await self._page(self.session.turns)
            if running and not self.is_running:
                latest, self.is_paused = self.logs.pop(), False
                self.logs.append(TurnLog(latest.question, latest.context, asked_at=latest.asked_at))
                self.queue.appendleft(ChatRequest(latest.question, running=running))
                self._start_next()
        await self.refresh_status()

    async def load_older(self) -> None:
        first = self.logs[0]
        older = await self._page(first.number - 1)
        if self.logs[0] is first:
            self.logs[:0] = older

    async def refresh_status(self) -> None:
        try:
            if self.session:
                self.spending = await self._owner.client.spending(self.session)
            self.model_status = await self._owner.client.model_status(
                self.selection, self.session_id
            )
        except Exception as error:  # A session whose profile is gone can still be read.
            self.problem = explain(error)

    def send(self, request: ChatRequest) -> None:
        # As they are now: a later choice must not send a queued file to another vault.
        self.queue.append(replace(request, vault_ids=self.vault_ids))
        self._start_next()

    def resume(self, decided: list[Confirmation]) -> None:
        """Resume the paused turn once, and carry out any other approval as a turn of its own."""
        awaited = [c for c in decided if self.logs and self.logs[-1].waits_for(c.id)]
        late = [c for c in decided if c not in awaited and c.status == "approved"]
        for each in reversed([*awaited[:1], *late]):
            self.queue.appendleft(ChatRequest(f"Approved: {each.summary}", confirmation_id=each.id))
        self.is_paused = False
        self._start_next()

    def deliver(self, answered: InputRequest) -> None:
        self.queue.appendleft(
            ChatRequest(f"Answered {answered.server}", confirmation_id=answered.id)
        )
        self.is_paused = False
        self._start_next()

    def stop(self) -> None:
        """Stop the running turn, and take back everything that was queued."""
        self._return_queue()
        self.is_paused = False
        self.is_stopping = self.is_running
        if self._turn:
            self._turn.stop()
        self._owner.changed()

    def detach(self) -> None:
        """Stop following the running turn, and leave it to the client to end it or let it run."""
        if self._task:
            self._task.cancel()

    async def finished(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    def _start_next(self) -> None:
        if self.queue and not self._task and not self.is_paused:
            self.problem, self.running_since = "", time.monotonic()
            self._task = asyncio.create_task(self._drain())
        self._owner.changed()

    def _return_queue(self) -> None:
        self.returned += [request for request in self.queue if request.is_typed]
        self.queue.clear()

    async def _drain(self) -> None:
        try:
            while self.queue and not self.is_paused:
                await self._run(self.queue.popleft())
                await self.refresh_status()
                await self._owner.turn_ended(self)
        except Exception as error:
            self.problem = explain(error)
            self._return_queue()
        finally:
            self._task, self._turn, self.is_bypassing = None, None, False
            self._owner.changed()

    async def _run(self, request: ChatRequest) -> None:
        is_awaited = bool(self.logs) and self.logs[-1].waits_for(request.confirmation_id)
        goes_on = is_awaited or request.running is not None
        if not goes_on:
            self.logs.append(
                TurnLog(request.text, request.context, attached=[*request.attachments])
            )
        log, began, self.is_stopping = self.logs[-1], False, False
        self._owner.changed()
        try:
            self._turn = self._begin(request)
            async for event in self._turn:
                began |= isinstance(event, StartEvent)
                if began or event.type == "notice":
                    log.add(event)
                if isinstance(event, StartEvent):
                    self.session = await self._owner.client.session(event.session_id)
                    self.graph, log.number = self.session.graph, self.session.turns
                    await self._owner.refresh_sessions()
                elif isinstance(event, UsageEvent):
                    tokens = event.usage.tokens
                    self.spending = self.spending.model_copy(update={"context_tokens": tokens})
                self._owner.changed()
        finally:
            if not began:  # Nothing was saved, so nothing is shown, and the text goes back.
                self.logs = [each for each in self.logs if goes_on or each is not log]
                self.queue.appendleft(request)
        if began and request.attachments:  # So that /retry and /edit keep the files' text.
            log.context = (await self._page(log.number))[-1].context
        if request.running and log.result and log.result.evidence != log.evidence:
            self.logs = await self._page(log.number)  # Its log began after a pause, or had expired.
        self.is_paused = began and bool(log.awaited)
        if not began or log.has_failed:
            self._return_queue()

    def _begin(self, request: ChatRequest) -> Turn:
        if request.running:
            return request.running
        if request.confirmation_id:
            return self._owner.client.resume(request.confirmation_id)
        graph, session_id = None if self.session else self.graph, self.session_id
        if request.tool:
            question = Question(
                request.text,
                graph=graph,
                session_id=session_id,
                read=FixedCall(tool=request.tool, arguments=request.arguments),
                vault_ids=None if self.session else request.vault_ids,
            )
            return self._owner.client.submit(question)
        self.is_bypassing = self._owner.bypass
        # Naming the session's own vaults again would fail once they are gone. Only a file needs it.
        is_implied = (
            self.session and request.vault_ids == self.vault_limit and not request.attachments
        )
        return self._owner.client.ask(
            request.text,
            graph=graph,
            session_id=session_id,
            context=request.context,
            bypass_confirmations=self.is_bypassing,
            vault_ids=None if is_implied else request.vault_ids,
            attachments=request.attachments,
            model=self.selection.model,
            profile=self.selection.profile,
            effort=self.selection.effort,
        )

    async def _page(self, through: int) -> list[TurnLog]:
        assert self.session
        return [
            *map(TurnLog.of, await self._owner.client.turns(self.session, through - PAGE, through))
        ]
