"""Runs a command's work against a client."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager
from typing import TYPE_CHECKING, TypeVar

import typer

from seizu_cli.terminal.output import note
from seizu_cli.terminal.prompting import is_interactive
from seizu_core.util.errors import UsageError, missing_extra
from seizu_core.util.text import visible

if TYPE_CHECKING:
    from seizu_core.client.front_end import FrontEndClient
    from seizu_core.settings import Settings

T = TypeVar("T")


def with_client(work: Callable[[FrontEndClient], Awaitable[T]], **flags: object) -> T:
    """Run `work` with a local or remote client. `flags` are settings from the command line."""
    from seizu_core.settings import load_settings

    return _run(work, load_settings(**flags))


def with_graph(
    graph: str | None, work: Callable[[FrontEndClient], Awaitable[T]], **flags: object
) -> T:
    """Do as `with_client` does, for work that will read this graph, or else the usual one."""
    from seizu_core.client.connecting import preparing_graph
    from seizu_core.settings import load_settings

    settings = load_settings(**flags)
    with preparing_graph(settings, graph):
        return _run(work, settings)


def _run(work: Callable[[FrontEndClient], Awaitable[T]], settings: Settings) -> T:
    import asyncio

    from seizu_core.client.connecting import open_client

    async def main() -> T:
        async with aclosing(open_client(settings, tell_of_slow_work)) as client:
            return await work(client)

    return asyncio.run(main())


def local_settings(**flags: object) -> Settings:
    """Load the settings for a command that only this machine can do. Refuse a server's."""
    from seizu_core.settings import load_settings

    if (settings := load_settings(**flags)).seizu_server:
        raise UsageError(
            "This command works on this machine's data, and SEIZU_SERVER names a server.",
            hint="Run it on the server, or add `--server none` to run it here.",
        )
    return settings


@contextmanager
def needing_extra(what: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError:
        raise missing_extra(what) from None


def confirm(question: str, yes: bool) -> None:
    """Ask at a terminal. In a script, the command itself is the request."""
    if not yes and is_interactive():
        typer.confirm(visible(question), abort=True, err=True)


def tell_of_slow_work(message: str) -> None:
    if sys.stderr.isatty():
        note(f"{message}…")
