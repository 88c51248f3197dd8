"""A file for each command."""

from collections import UserDict
from importlib import import_module
from typing import Any

import typer

_NAMES = (
    "ask query recheck eval probe usage init doctor graph vault tools reports plugins sessions "
    "files confirmations inputs audit roles users orgs profiles config keys schedules workflows "
    "external mcp serve worker tokens login logout database"
).split()


class LazyCommands(UserDict[str, Any]):
    """Building every command takes longer than most of them run, so each waits to be named."""

    def __init__(self) -> None:
        super().__init__(dict.fromkeys(_NAMES))

    def __getitem__(self, name: str) -> Any:
        if self.data[name] is None:
            stem = "evaluate" if name == "eval" else name
            module = import_module(f"{__name__}.{stem}")
            holder = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
            if hasattr(module, "app"):
                holder.add_typer(module.app, name=name)
            else:
                holder.command(name)(getattr(module, stem))
            self.data[name] = typer.main.get_group(holder).commands[name]
        return self.data[name]
