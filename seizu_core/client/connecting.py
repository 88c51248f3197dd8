"""Open the client that the settings call for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, aclosing, nullcontext
from typing import TYPE_CHECKING, Any

from seizu_core.settings import Settings, load_settings
from seizu_core.util.errors import UsageError

if TYPE_CHECKING:
    from seizu_core.client.front_end import FrontEndClient
    from seizu_core.client.public import Client


def connect(
    settings: Settings | None = None, *, tools: Iterable[Callable[..., Any]] = ()
) -> AbstractAsyncContextManager[Client]:
    """Open a client for `async with`. On leaving, a turn that still runs here is stopped and saved.

    With SEIZU_SERVER, the client is that server's, and its turns run on.
    `tools` are functions marked with `@tool`, which the agent may call.
    """
    settings = settings or load_settings()
    if not (functions := [*tools]):
        return aclosing(open_client(settings))
    if settings.seizu_server:
        raise UsageError(
            "A server runs its turns itself, so it cannot call this program's tools.",
            hint="Install them there as a package, or unset SEIZU_SERVER.",
        )
    from seizu_core.client.local import open_local_client
    from seizu_core.plugins.python_tools import custom_tools

    return aclosing(open_local_client(settings, custom=custom_tools(functions)))


def preparing_graph(settings: Settings, graph: str | None) -> AbstractContextManager[None]:
    """Let a graph open in the background, for a client that is opened within the block."""
    if settings.seizu_server:
        return nullcontext()
    from seizu_core.graph.targets import starting_engine

    return starting_engine(settings, graph)


def open_client(
    settings: Settings, notify: Callable[[str], None] = lambda _: None
) -> FrontEndClient:
    """Return the client for a front end. `notify` is told of slow work, such as reconnecting."""
    if settings.seizu_server:
        from seizu_core.client.remote.client import RemoteClient

        return RemoteClient(settings, notify)
    from seizu_core.client.local import open_local_client

    return open_local_client(settings, notify)
