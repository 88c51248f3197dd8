"""The `seizu` command."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from seizu_cli import options
from seizu_cli.commands import (
    ask,
    audit,
    config,
    confirmations,
    doctor,
    evaluate,
    graph,
    init,
    keys,
    plugins,
    profiles,
    query,
    recheck,
    reports,
    roles,
    sessions,
    tools,
    usage,
    users,
)
from seizu_cli.groups import RootGroup
from seizu_cli.runtime import GLOBAL_OPTIONS
from seizu_core import __version__

app = typer.Typer(
    name="seizu",
    cls=RootGroup,
    help="Ask questions about a security graph, and see the evidence for each answer.",
    epilog='Try: seizu ask --demo "Which S3 buckets are public?"',
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(ask.ask)
app.command()(query.query)
app.command()(recheck.recheck)
app.command("eval")(evaluate.evaluate)
app.command()(usage.usage)
app.command()(init.init)
app.command()(doctor.doctor)
app.add_typer(graph.app, name="graph")
app.add_typer(tools.app, name="tools")
app.add_typer(reports.app, name="reports")
app.add_typer(plugins.app, name="plugins")
app.add_typer(sessions.app, name="sessions")
app.add_typer(confirmations.app, name="confirmations")
app.add_typer(audit.app, name="audit")
app.add_typer(roles.app, name="roles")
app.add_typer(users.app, name="users")
app.add_typer(profiles.app, name="profiles")
app.add_typer(config.app, name="config")
app.add_typer(keys.app, name="keys")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"seizu {__version__}")
        raise typer.Exit


@app.callback()
def _global_options(
    env_file: Annotated[
        Path | None, typer.Option(help="Read settings and keys from this .env file.")
    ] = None,
    role: options.Role = None,
    user: Annotated[
        str | None, typer.Option("--as", metavar="USER", help="Act as this user.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    if env_file:
        from seizu_core.settings.env_file import load_env_file

        load_env_file(env_file)
        GLOBAL_OPTIONS.extend(("--env-file", str(env_file)))
    if role := options.named("--role", role):
        os.environ["SEIZU_ROLE"] = role
    if user := options.named("--as", user):
        os.environ["SEIZU_USER"] = user
        GLOBAL_OPTIONS.extend(("--as", user))


def run() -> None:
    # Imports create many objects and little garbage, so frequent collection only slows them.
    gc.set_threshold(100_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace", **({} if stream.isatty() else {"encoding": "utf-8"}))
    try:
        app()
    finally:
        gc.freeze()  # Spares the interpreter a last walk over everything as it exits.
