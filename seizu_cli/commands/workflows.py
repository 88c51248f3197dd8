"""Implements `seizu workflows`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from seizu_cli.commands import schedules_flags as flags
from seizu_cli.commands.shared import definition_files as definitions
from seizu_cli.commands.shared import options
from seizu_cli.commands.shared.groups import listing_group
from seizu_cli.commands.shared.options import argument, option, switch
from seizu_cli.commands.shared.tool_calls import call, change, destroy, print_versions, show_dry_run
from seizu_cli.commands.shared.workflow_runs import finished_run
from seizu_cli.render.schedules import note_what_follows, print_runs, print_schedules
from seizu_cli.render.workflows import print_run, print_workflow
from seizu_cli.terminal import exits
from seizu_cli.terminal.output import note, say, say_json
from seizu_core.client import tools, workflow_files
from seizu_core.util.errors import UsageError

app = listing_group("Chain queries, agent sessions and notifications.")
Which = Annotated[str, argument("WORKFLOW", "Its name or id.")]
File = Annotated[Path, argument("FILE", "YAML or JSON.")]
_FILE_FIELDS = (
    "name description enabled graph schedule watch_scans "
    "budget_usd bypass_confirmations trigger_workflows stages"
)


@app.command("list")
def list_(as_json: options.Json = False) -> None:
    """List the workflows."""
    found = call(tools.workflows.list_())
    empty = "No workflows yet. Try `seizu workflows create FILE`."
    print_schedules(found["workflows"], as_json, empty, with_kind=False)
    if found["from_plugins"] and not as_json:
        note(f"From plugins, to show or adopt: {', '.join(found['from_plugins'])}.")


@app.command()
def show(workflow: Which, version: options.Version = None, as_json: options.Json = False) -> None:
    """Show a workflow's stages, with its next and its last run."""
    from seizu_core.util.yaml_text import as_yaml

    found = _get(workflow, version)
    if as_json:
        say_json(found)
    elif "template" in found:
        say(as_yaml(found["template"]).rstrip())
    else:
        print_workflow(found, _definition(found))


@app.command()
def create(
    file: File,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    as_json: options.Json = False,
) -> None:
    """Save a new workflow from a file."""
    with workflow_files.read(file, options.chosen_graph(demo, graph)) as fields:
        _create(fields, as_json)


@app.command("import")
def import_(
    file: File,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    comment: options.Comment = "",
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Save a workflow from a file. One whose name exists becomes its next version."""
    with workflow_files.read(file, options.chosen_graph(demo, graph)) as fields:
        fields["comment"] = comment
        id_ = _id_of_namesake(fields["name"])
        request = tools.workflows.update(id_, **fields) if id_ else tools.workflows.create(**fields)
        if dry_run:
            shown = show_dry_run(request, as_json)
            if as_json:
                say_json(shown)
        elif id_:
            change(request, as_json)
        else:
            _create(fields, as_json)


@app.command()
def adopt(
    template: Annotated[str, argument("NAME", "One that `list` offers.")],
    name: options.NewName = None,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    as_json: options.Json = False,
) -> None:
    """Save a plugin's workflow as your own. It stays disabled until you enable it."""
    if "template" not in (found := _get(template)):
        raise UsageError(f"{found['name']} is saved already.", hint="Enable or run it.")
    fields = workflow_files.fields_of(found["template"], options.chosen_graph(demo, graph))
    fields |= {"name": name or fields["name"], "comment": f"Adopted {found['id']}"}
    _create(fields | {"enabled": False, "bypass_confirmations": False}, as_json)


@app.command()
def export(
    workflow: Which,
    output: options.Output = None,
    version: options.Version = None,
    as_json: options.Json = False,
) -> None:
    """Write a workflow's definition as YAML, to edit and import."""
    found = _get(workflow, version)
    definitions.export(found.get("template") or _definition(found), as_json, output)


@app.command()
def edit(
    workflow: Which,
    name: options.NewName = None,
    every: flags.Every = None,
    cron: flags.Cron = None,
    timezone: flags.Zone = None,
    after_sync: flags.AfterSync = False,
    watch: flags.Watch = None,
    manual: Annotated[bool, switch("--no-trigger", "Remove its trigger.")] = False,
    demo: options.Demo = False,
    graph: options.GraphName = None,
    budget: Annotated[str | None, option("USD", "The most that a run may cost.")] = None,
    bypass: flags.Bypass = None,
    comment: options.Comment = "",
    as_json: options.Json = False,
) -> None:
    """Change its name, trigger, graph or budget. For its stages, export and import it."""
    found = _saved(workflow)
    fields = flags.trigger(every, cron, timezone, after_sync, watch, found["schedule"])
    options.refuse_together("--no-trigger", manual, "a trigger", bool(fields))
    if manual:
        fields |= {"schedule": {}, "watch_scans": []}
    fields |= {"graph": options.chosen_graph(demo, graph), "name": name, "comment": comment}
    fields |= {"budget_usd": options.parsed_dollars(budget), "bypass_confirmations": bypass}
    change(tools.workflows.update(found["id"], **fields), as_json)


@app.command()
def enable(workflow: Which, as_json: options.Json = False) -> None:
    """Let its trigger, and other workflows, start it."""
    id_ = _saved(workflow)["id"]
    note_what_follows(change(tools.workflows.update(id_, enabled=True), as_json))


@app.command()
def disable(workflow: Which, as_json: options.Json = False) -> None:
    """Let nothing but `run` start it."""
    change(tools.workflows.update(workflow, enabled=False), as_json)


@app.command()
def run(workflow: Which, as_json: options.Json = False) -> None:
    """Run a workflow now, and those that it starts, and show the outcome. It needs no server."""
    waiting: list[tuple[str, str | None]] = [(workflow, None)]
    ended = []
    for reference, run_id in waiting:
        found = _saved(reference)
        ended.append(finished_run(found, run_id))
        if not as_json:
            print_run(ended[-1], found["name"])
        started = ((each["output"] or {}).get("started") for each in ended[-1]["activities"])
        waiting += [(each["workflow_id"], each["run_id"]) for each in started if each]
    if as_json:
        say_json(ended[0] | {"followed_by": ended[1:]})
    raise typer.Exit(next(filter(None, (exits.FOR_OUTCOME[each["status"]] for each in ended)), 0))


@app.command()
def runs(workflow: Which, number: flags.Run = None, as_json: options.Json = False) -> None:
    """List a workflow's runs, the latest first, or show one."""
    if number is None:
        print_runs(call(tools.workflows.list_runs(workflow))["runs"], as_json)
    else:
        one = call(tools.workflows.get_run(workflow, number))
        (say_json if as_json else print_run)(one)


@app.command("history", hidden=True)
@app.command()
def versions(workflow: Which, as_json: options.Json = False) -> None:
    """List a workflow's versions, the latest first."""
    print_versions(call(tools.workflows.list_versions(workflow))["versions"], as_json)


@app.command()
def delete(workflow: Which, yes: options.Yes = False, as_json: options.Json = False) -> None:
    """Delete a workflow with its versions, its runs and their sessions."""
    destroy(tools.workflows.delete(workflow), yes, as_json)


def _create(fields: dict[str, Any], as_json: bool) -> None:
    note_what_follows(change(tools.workflows.create(**fields), as_json))


def _get(workflow: str, version: int | None = None) -> dict[str, Any]:
    if version is None:
        return call(tools.workflows.get(workflow))
    return call(tools.workflows.get_version(workflow, version))


def _definition(saved: dict[str, Any]) -> dict[str, Any]:
    """Return a workflow as its file has it, with others by name, since ids are not portable."""
    known = call(tools.workflows.list_())["workflows"] if saved["trigger_workflows"] else ()
    names = {each["id"]: each["name"] for each in known}
    named = saved | {"trigger_workflows": [names.get(i, i) for i in saved["trigger_workflows"]]}
    return {name: named[name] for name in _FILE_FIELDS.split() if named[name] or name == "enabled"}


def _id_of_namesake(name: str) -> str | None:
    wanted, known = name.casefold().split(), call(tools.workflows.list_())["workflows"]
    return next((each["id"] for each in known if each["name"].casefold().split() == wanted), None)


def _saved(workflow: str) -> dict[str, Any]:
    if "template" in (found := _get(workflow)):
        raise UsageError(
            f"{found['id']} is a plugin's, and is not saved.",
            hint=f"Adopt it first: seizu workflows adopt {found['id']}",
        )
    return found
