"""Starts and stops turns, and deletes their sessions, whichever process runs them."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeAlias

from seizu_core.store.database import SessionHeldError
from seizu_core.store.jobs import Job, Jobs
from seizu_core.store.locks import Lock
from seizu_core.turns.holding import delete_session
from seizu_core.turns.jobs.admission import admit
from seizu_core.turns.jobs.host import JobHost
from seizu_core.turns.jobs.signals import STOP
from seizu_core.turns.run import with_attachments
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types.running_turn import STOPPED
from seizu_core.types.sessions import Session
from seizu_core.types.turn_requests import Request
from seizu_core.util.errors import NotFoundError, ServerUnavailableError, SessionBusyError
from seizu_core.util.fair_slots import FairSlots
from seizu_core.util.text import shorten

Launch: TypeAlias = Callable[[str], Awaitable[None]]
"""A launch hands a job to some host, or raises ServerUnavailableError. It is safe to repeat."""
# Limit (server): Deleting a session gets 503 if its turn takes over {} s to stop. Repeat the
# request.
STOPPING_SECONDS = 5
_PAUSE_SECONDS = 0.05
_ENDING_SECONDS = 0.4
"""A question waits this long for the session's turn, which may have been stopped just now."""
_ADMITTING_SECONDS = 5
"""It waits this long for a process that holds the session, which may be admitting the same one."""
# Limit (server): A server admits {} turns at once, and half of them for one user. The others wait.
_ADMISSIONS = 16
"""A whole burst at once would use up Temporal's time, and keep readers from their streams."""


class AdmissionExpiredError(ServerUnavailableError):
    code = "admission_expired"


class NotLaunchedError(ServerUnavailableError):
    """The turn is saved, and holds its session until it is tried again, stopped or swept."""

    def __init__(self, cause: ServerUnavailableError, job_id: str) -> None:
        super().__init__(cause.message, hint=cause.hint)
        self.turn_id = job_id


class TurnControl:
    def __init__(self, host: JobHost, launch: Launch | None = None) -> None:
        """Turns run in this process unless `launch` is given."""
        self._host = host
        self._launch = launch or self._launch_here
        self._jobs = Jobs(host.workspace.database)
        self._admissions = FairSlots(_ADMISSIONS)

    async def start(self, scope: ServerScope, request: Request, key: str) -> tuple[Job, bool]:
        """Admit and launch a turn, and return its job and whether this request created it."""
        request = await with_attachments(scope, request)
        async with self._admissions.slot():
            job, is_new = await self._admit(scope, request, key)
            if job.state == "missed":
                raise AdmissionExpiredError(
                    "The turn of that key could not be started in time, and never ran.",
                    hint="Ask again, with a new key.",
                )
            if job.state == "admitted":
                try:
                    await self._launch(job.id)
                except ServerUnavailableError as error:
                    raise NotLaunchedError(error, job.id) from None
                self._jobs.queue(job.id, scope.settings.chat_turn_timeout_seconds)
        return job, is_new

    def job(self, scope: ServerScope, job_id: str) -> Job:
        if (job := self._jobs.find_among(scope.sessions, job_id)) is None:
            raise NotFoundError(f"There is no turn {shorten(job_id, 40)!r}.")
        return job

    def active(self, session: Session) -> Job | None:
        return self._jobs.live_in(session.id)

    def stop(self, job: Job) -> None:
        with self._host.workspace.database.transaction(Lock("session", job.session_id)):
            self._jobs.ask_to_stop(job.id)
            is_running = (now := self._jobs.find(job.id)) and now.state == "running"
        if not is_running:  # A host that claims it this moment stops at its first checkpoint.
            self._host.abandon(job.id, STOPPED)
        self._host.signals.send([STOP])

    async def delete(self, scope: ServerScope, session: Session) -> None:
        """Stop the session's turn and delete the session, or only close it if the turn runs on."""
        scope.sessions.close(session.id)
        if job := self.active(session):
            self.stop(job)
        with suppress(TimeoutError):
            async with asyncio.timeout(STOPPING_SECONDS):
                while True:
                    with suppress(SessionBusyError):
                        return delete_session(scope, session.id)
                    await asyncio.sleep(_PAUSE_SECONDS)
        raise ServerUnavailableError(
            f"The turn in session {session.id} has not stopped yet, so nothing was deleted.",
            hint="The session takes no more turns. Delete it again in a moment.",
        )

    async def _admit(self, scope: ServerScope, request: Request, key: str) -> tuple[Job, bool]:
        began = time.monotonic()
        while True:
            waited = time.monotonic() - began
            try:
                return admit(scope, request, key)
            except SessionBusyError as busy:
                is_held = isinstance(busy, SessionHeldError)
                if waited > (_ADMITTING_SECONDS if is_held else _ENDING_SECONDS):
                    raise
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _launch_here(self, job_id: str) -> None:
        self._host.spawn(self._host.run(job_id))
