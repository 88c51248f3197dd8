"""Closes dead turns, embeds new documents, and removes old logs and idle sessions."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

from seizu_core.access.audit import AuditLog
from seizu_core.access.permissions import Actor
from seizu_core.store.jobs import Job, Jobs
from seizu_core.store.leases import LeaseSweeper
from seizu_core.store.locks import Lock
from seizu_core.store.sessions import Sessions, idle_sessions
from seizu_core.turns.holding import DIED, holding_session
from seizu_core.turns.jobs.host import JobHost
from seizu_core.turns.workspace import Workspace
from seizu_core.types.events import NoticeEvent
from seizu_core.types.results import Remark
from seizu_core.util.errors import BudgetExhaustedError, SeizuError, SessionBusyError, StoreError
from seizu_core.util.text import timestamp
from seizu_core.vaults.documents import Documents
from seizu_core.vaults.embedding_costs import CommandAccount
from seizu_core.vaults.vaults import vault_records

_NEVER_RAN = Remark(
    code="not_started", message="No worker took this turn in time. Is `seizu worker` running?"
)
_NOT_LAUNCHED = Remark(code="not_started", message="The server could not start this turn.")
_CAUSES = {"running": DIED, "queued": _NEVER_RAN, "admitted": _NOT_LAUNCHED}
_WAITING = NoticeEvent(
    code="no_worker", message="Waiting for a worker. Either none is running, or all are busy."
)
_SERVER = Actor("server", "server", "server", frozenset())
_EMBEDDED_AT_ONCE = 20_000
_LOGS_AT_ONCE = 20
_log = logging.getLogger("seizu")


async def sweep_forever(host: JobHost) -> None:
    """Abandon dead jobs and drop expired logs. Every server and worker does, so one is enough."""
    jobs, sweeper = Jobs(host.workspace.database), LeaseSweeper[Job]("Turn")
    announced: set[str] = set()
    while True:
        await asyncio.sleep(host.workspace.settings.seizu_turn_lease_seconds / 3)
        try:
            live = jobs.live()
            announced &= {job.id for job in live}
            for job in sweeper.sweep(live, partial(_abandon, host)):
                if job.state == "queued" and job.id not in announced:
                    _announce_wait(host, jobs, job)
                    announced.add(job.id)
            while jobs.drop_expired_logs(_LOGS_AT_ONCE):  # noqa: ASYNC110
                await asyncio.sleep(0)
        except StoreError as error:
            _log.warning("%s", error.message)
            sweeper.reset()


def _abandon(host: JobHost, job: Job) -> None:
    host.abandon(job.id, _CAUSES[job.state], lapsed_at=job.expires_at)


def _announce_wait(host: JobHost, jobs: Jobs, job: Job) -> None:
    with host.workspace.database.transaction(Lock("session", job.session_id)):
        if not jobs.events(job.id, after=1, limit=1):
            jobs.append({job.id: [_WAITING.model_dump_json()]})
    host.signals.send([job.id])


async def embed_waiting(workspace: Workspace) -> None:
    """Embed the documents that were uploaded, or all of them after a change of the model."""
    meanings, ids = workspace.semantic_index, [*vault_records(workspace.database).bodies()]
    if not (meanings.pending(ids, 1) and meanings.embedder):
        return
    for name in Documents(workspace.database).uploaders():
        payer = CommandAccount.of_uploader(workspace.database, workspace.settings, name)
        try:
            await meanings.catch_up(ids, _EMBEDDED_AT_ONCE, payer, fetch=True, uploader=name)
        except BudgetExhaustedError as error:
            _log.warning("Some documents of %s wait for the next day's budget. %s", name, error)
        except SeizuError as error:
            _log.warning("Documents can be found by keyword only. %s", error)
            return


async def retire_idle_sessions(workspace: Workspace) -> int:
    """Delete idle sessions and return how many. A turn that races this wins or is refused."""
    settings, database, retired = workspace.settings, workspace.database, 0
    if not (settings.chat_session_reap_enabled and settings.chat_session_reap_idle_seconds):
        return 0
    cutoff = timestamp(in_seconds=-settings.chat_session_reap_idle_seconds)
    for session_id, user_id in idle_sessions(database, cutoff):
        with suppress(SessionBusyError):
            with (
                holding_session(workspace, session_id),
                database.transaction(Lock("session", session_id)),
            ):
                if not idle_sessions(database, cutoff, session_id):
                    continue
                Sessions(database, user_id).delete(session_id, "retired")
                summary = "Retire the idle session"
                AuditLog(database).add("change", _SERVER, "sessions__retire", summary, session_id)
            database.forget_session(session_id)
            retired += 1
        await asyncio.sleep(0)
    return retired
