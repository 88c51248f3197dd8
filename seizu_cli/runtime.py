"""Runs a command's work against a client."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import typer

from seizu_cli.output import note
from seizu_core.text import visible

if TYPE_CHECKING:
    from seizu_core.turns.local import LocalClient

T = TypeVar("T")
GLOBAL_OPTIONS: list[str] = []
"""Those given to this command that any command which it suggests must repeat."""


def with_client(work: Callable[[LocalClient], Awaitable[T]], **flags: object) -> T:
    """`flags` are settings given on the command line."""
    import asyncio
    from contextlib import aclosing

    from seizu_core.settings import load_settings
    from seizu_core.turns.local import LocalClient

    def notify(message: str) -> None:
        if sys.stderr.isatty():
            note(f"{message}…")

    async def main() -> T:
        async with aclosing(LocalClient(load_settings(**flags), notify)) as client:
            return await work(client)

    return asyncio.run(main())


def confirm(question: str, yes: bool) -> None:
    """Ask at a terminal. In a script, the command itself is the request."""
    if not yes and is_interactive():
        typer.confirm(visible(question), abort=True, err=True)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
