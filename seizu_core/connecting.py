"""Gives the client that the settings call for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, aclosing
from typing import TYPE_CHECKING

from seizu_core.settings import Settings, load_settings

if TYPE_CHECKING:
    from seizu_core.turns.client import Client
    from seizu_core.turns.front_end import FrontEndClient


def connect(settings: Settings | None = None) -> AbstractAsyncContextManager[Client]:
    """Use with `async with`. On leaving, a turn that still runs here is stopped and saved.

    With SEIZU_SERVER, the client is that server's, and its turns run on.
    """
    return aclosing(open_client(settings or load_settings()))


def open_client(
    settings: Settings, notify: Callable[[str], None] = lambda _: None
) -> FrontEndClient:
    """`notify` hears of slow work outside a turn's events, such as reconnecting."""
    if settings.seizu_server:
        from seizu_core.remote.client import RemoteClient

        return RemoteClient(settings, notify)
    from seizu_core.turns.local import LocalClient

    return LocalClient(settings, notify)
