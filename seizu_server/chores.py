"""What is done at intervals: by a Temporal Schedule if there is Temporal, else by the server."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seizu_core.errors import SeizuError
from seizu_core.hosting.host import Host
from seizu_core.hosting.upkeep import retire_idle_sessions

if TYPE_CHECKING:
    from seizu_server.temporal.link import Link

_log = logging.getLogger("seizu")


@dataclass(frozen=True)
class Chore:
    work: Callable[[], Awaitable[object]]
    """Several processes may do it at once."""
    every_seconds: float | None
    """None if it is turned off."""


def chores_of(host: Host, link: Link | None) -> dict[str, Chore]:
    settings = host.workspace.settings
    reaps = settings.chat_session_reap_enabled and settings.chat_session_reap_idle_seconds
    return {
        "reap": Chore(
            lambda: retire_idle_sessions(host.workspace),
            settings.chat_session_reap_interval_seconds if reaps else None,
        ),
    }


async def repeat(chore: Chore) -> None:
    while chore.every_seconds is not None:
        try:
            await chore.work()
        except SeizuError as error:
            _log.warning("%s", error)
        except Exception:
            _log.exception("A chore hit a fault.")
        await asyncio.sleep(chore.every_seconds)
