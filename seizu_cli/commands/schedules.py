"""Implements `seizu schedules`, the shorthand for a workflow of one query or one question."""

from typing import Annotated

import typer

from seizu_cli.commands import schedules_flags as flags
from seizu_cli.commands.shared import options
from seizu_cli.commands.shared.groups import listing_group
from seizu_cli.commands.shared.options import argument, switch
from seizu_cli.commands.shared.runtime import with_client
from seizu_cli.commands.shared.tool_calls import call, change, destroy, print_versions
from seizu_cli.commands.shared.workflow_runs import finished_run
from seizu_cli.render.schedules import (
    note_what_follows,
    print_run,
    print_runs,
    print_schedule,
    print_schedules,
)
from seizu_cli.terminal import exits
from seizu_cli.terminal.output import say_json
from seizu_core.client import tools
from seizu_core.client.workflows import Json, find_schedule, list_schedules, tools_for
from seizu_core.util.errors import UsageError

app = listing_group("Ask a question or run a query at set times, or after each sync.")
Which = Annotated[str, argument("SCHEDULE", "Its name or id.")]
All = Annotated[bool, switch("--all", "Other users' chats too, for an admin.")]


@app.command("list")
def list_(everyones: All = False, as_json: options.Json = False) -> None:
    """List your scheduled chats, and all scheduled queries."""
    found = with_client(lambda client: list_schedules(client, everyones))
    print_schedules(found, as_json, "No schedules yet. Try `seizu schedules create --help`.")


@app.command()
def show(
    schedule: Which,
    version: options.Version = None,
    everyones: All = False,
    as_json: options.Json = False,
) -> None:
    """Show a schedule, with its next and its last run."""
    found = _find(schedule, everyones)
    shown = call(tools_for(found).get_version(found["id"], version)) if version else found
    (say_json if as_json else print_schedule)(shown)


@app.command()
def create(
    name: options.Name,
    query: flags.Cypher = None,
    ask: flags.Prompt = None,
    every: flags.Every = None,
    cron: flags.Cron = None,
    timezone: flags.Zone = None,
    after_sync: flags.AfterSync = False,
    watch: flags.Watch = None,
    slack: flags.Slack = None,
    webhook: flags.Webhook = None,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    param: options.Params = None,
    max_rows: flags.MaxRows = None,
    bypass: flags.Bypass = None,
    disabled: Annotated[bool, switch("--disabled", "Do not let it fire yet.")] = False,
    as_json: options.Json = False,
) -> None:
    """Schedule a query (--query) or a chat (--ask)."""
    if (query is None) == (ask is None):
        raise UsageError("A schedule does one thing.", hint="Give either --query or --ask.")
    if not (fields := flags.trigger(every, cron, timezone, after_sync, watch)):
        raise UsageError("It needs a trigger.", hint="Give --every, --cron or --after-sync.")
    fields |= flags.content(ask is not None, query, param, max_rows, ask, bypass)
    fields |= {"graph": options.chosen_graph(demo, graph), "actions": flags.actions(slack, webhook)}
    tool = tools.scheduled_queries.create if ask is None else tools.scheduled_chats.create
    note_what_follows(change(tool(name, enabled=not disabled, **fields), as_json))


@app.command()
def edit(
    schedule: Which,
    name: options.NewName = None,
    query: flags.Cypher = None,
    ask: flags.Prompt = None,
    every: flags.Every = None,
    cron: flags.Cron = None,
    timezone: flags.Zone = None,
    after_sync: flags.AfterSync = False,
    watch: flags.Watch = None,
    slack: flags.Slack = None,
    webhook: flags.Webhook = None,
    silent: Annotated[bool, switch("--no-notify", "Notify nobody.")] = False,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    param: options.Params = None,
    max_rows: flags.MaxRows = None,
    bypass: flags.Bypass = None,
    comment: options.Comment = "",
    as_json: options.Json = False,
) -> None:
    """Save a new version. Destinations, and parameters, replace those that it had."""
    found, actions = _find(schedule), flags.actions(slack, webhook)
    options.refuse_together("--no-notify", silent, "a destination", bool(actions))
    fields = flags.trigger(every, cron, timezone, after_sync, watch, found["schedule"])
    fields |= flags.content(found["kind"] == "scheduled_chat", query, param, max_rows, ask, bypass)
    fields |= {"graph": options.chosen_graph(demo, graph), "name": name, "comment": comment}
    if actions or silent:
        fields["actions"] = actions
    change(tools_for(found).update(found["id"], **fields), as_json)


@app.command()
def enable(schedule: Which, as_json: options.Json = False) -> None:
    """Let a schedule fire again."""
    found = _find(schedule)
    change(tools_for(found).update(found["id"], enabled=True), as_json)


@app.command()
def disable(schedule: Which, as_json: options.Json = False) -> None:
    """Keep a schedule from firing. `run` still runs it."""
    found = _find(schedule)
    change(tools_for(found).update(found["id"], enabled=False), as_json)


@app.command()
def run(schedule: Which, as_json: options.Json = False) -> None:
    """Run a schedule now, with its notifications, and show the outcome. It needs no server."""
    ended = finished_run(_find(schedule))
    (say_json if as_json else print_run)(ended)
    raise typer.Exit(exits.FOR_OUTCOME[ended["status"]])


@app.command()
def runs(
    schedule: Which,
    number: flags.Run = None,
    everyones: All = False,
    as_json: options.Json = False,
) -> None:
    """List a schedule's runs, the latest first, or show one."""
    found = _find(schedule, everyones)
    if number is None:
        print_runs(call(tools_for(found).list_runs(found["id"]))["runs"], as_json)
    else:
        one = call(tools_for(found).get_run(found["id"], number))
        (say_json if as_json else print_run)(one)


@app.command()
def history(schedule: Which, everyones: All = False, as_json: options.Json = False) -> None:
    """List a schedule's versions, the latest first."""
    found = _find(schedule, everyones)
    print_versions(call(tools_for(found).list_versions(found["id"]))["versions"], as_json)


@app.command()
def delete(schedule: Which, yes: options.Yes = False, as_json: options.Json = False) -> None:
    """Delete a schedule with its versions, its runs and their sessions."""
    found = _find(schedule)
    destroy(tools_for(found).delete(found["id"]), yes, as_json)


def _find(reference: str, everyones: bool = False) -> Json:
    return with_client(lambda client: find_schedule(client, reference, everyones))
