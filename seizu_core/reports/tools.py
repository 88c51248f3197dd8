"""The reports__* tools manage and run reports."""

from typing import Annotated, TypedDict

from msgspec.structs import replace

from seizu_core.graph.cypher.guard import Guard
from seizu_core.plugins.templates import Templates
from seizu_core.queries.built_in_reads import BUILT_IN_READS, require_one_graph
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.queries.review import review
from seizu_core.queries.tools import run_reference
from seizu_core.reports import panel_edits
from seizu_core.reports.definition.fields import ReportConfig
from seizu_core.reports.definition.parsing import parse_report
from seizu_core.reports.saved import Reports
from seizu_core.reports.spaces import Spaces
from seizu_core.store.records import checked_name, named
from seizu_core.store.sessions import Sessions
from seizu_core.store.turns import Turns
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.evidence import as_evidence, masking_errors
from seizu_core.tools.gate import ToolGate
from seizu_core.tools.record_json import Comment, IdOrName, history
from seizu_core.tools.tool import Json, ToolGroup
from seizu_core.types.results import Evidence
from seizu_core.util.errors import NotFoundError, PermissionDeniedError, QueryError, UsageError
from seizu_core.util.yaml_file import YamlFile

GROUP = ToolGroup("reports")
_reads, _writes = GROUP.read("reports:read"), GROUP.change("reports:write")
_Space = Annotated[str, "To file it there, which makes it public."]
_Panel = Annotated[str, "Its caption, or its row and place such as 2.1."]


class ReportList(TypedDict):
    reports: list[Json]
    from_plugins: list[str]


@_reads
def list_(context: ToolContext) -> ReportList:
    """List the saved reports."""
    spaces = Spaces(context.database)
    found = [
        report.as_data() | {"space": spaces.path(report.filing.space_id, report.filing.subspace_id)}
        for report in _reports(context).all()
    ]
    return {"reports": found, "from_plugins": Templates(context.database, "report").names()}


@_reads
def get(context: ToolContext, report_id: IdOrName) -> Json:
    """Show a report's definition."""
    is_saved = named((report.record for report in _reports(context).all()), report_id)
    if not is_saved and (template := Templates(context.database, "report").find(report_id)):
        return {"id": template.id, "name": template.name, "config": template.body}
    report = _reports(context).get(report_id)
    return report.as_data() | {"config": report.record.body}


@_reads
def get_dashboard(context: ToolContext) -> Json:
    """Show the definition of the report that is the dashboard."""
    for report in _reports(context).all():
        if report.is_dashboard:
            return get.function(context, report.id)
    raise UsageError("No report is the dashboard.", hint="Name one. `seizu reports` lists them.")


@_reads
def list_versions(context: ToolContext, report_id: IdOrName) -> Json:
    """List a report's versions."""
    return history(_reports(context).records, _reports(context).get(report_id).record)


@_reads
def get_version(context: ToolContext, report_id: IdOrName, version: int) -> Json:
    """Show the definition of an older version of a report."""
    report = _reports(context).get(report_id)
    older = _reports(context).records.version(report.record, version)
    return report.as_data() | older.stamp | {"name": older.name, "config": older.body}


@GROUP.read("reports:read", in_chat=False, needs_graph=True)
async def run(
    context: ToolContext,
    report_id: IdOrName,
    version: int | None = None,
    inputs: Json | None = None,
) -> Json:
    """Run a saved report."""
    if version is None:
        found = get.function(context, report_id)
    else:
        found = get_version.function(context, report_id, version)
    return await preview.function(context, found["config"], inputs)


@GROUP.read("query:execute", in_chat=False, needs_graph=True)
async def preview(context: ToolContext, config: Json, inputs: Json | None = None) -> Json:
    """Run a report that is not saved."""
    from seizu_core.reports.running.runner import run_report

    async def read(query: str, params: Json) -> Evidence:
        if query.strip() in BUILT_IN_READS:
            return await _read_built_in(context, query.strip(), params)
        with masking_errors(query, context.masker()):
            output = await run_reference(context, query, params)
        return await as_evidence(context, "reports__run", {}, output)

    values = {name: str(value) for name, value in (inputs or {}).items()}
    view = await run_report(_parsed(context, config), values, read, graph=context.reader.graph.name)
    return view.model_dump()


@_writes
async def create(
    context: ToolContext, name: str, space_id: _Space = "", subspace_id: str = ""
) -> Edit:
    """Create an empty report, private to the user. reports__create_version then fills it."""
    return await _creating(context, {"name": name}, space_id, subspace_id, ask=bool(space_id))


@_writes
async def create_from_session(
    context: ToolContext,
    name: Annotated[str, "Default: the session's title."] = "",
    evidence: Annotated[list[str] | None, "Such as E2. Default: all that answers rest on."] = None,
    session_id: Annotated[str, "Default: this conversation."] = "",
    captions: Annotated[Json | None, 'What each panel shows: {"E2": "Public buckets"}.'] = None,
) -> Edit:
    """Make a private report of a conversation, with a panel for each query behind an answer."""
    from seizu_core.reports.drafting import draft_report
    from seizu_core.reports.selecting import evidence_id, select_evidence

    current = context.conversation.session_id if context.conversation else ""
    vaults = None if session_id in (None, "", current) else context.actor.vaults
    session = Sessions(context.database, context.actor.id, vaults=vaults).get(session_id or current)
    turns, saved = Turns(context.database).of_session(session.id), catalogue_of(context.services)
    chosen = select_evidence(turns, evidence or (), saved)
    title = name or _reports(context).free_name(session.title)
    given = {evidence_id(id_): str(text or "").strip() for id_, text in (captions or {}).items()}
    draft = draft_report(title, chosen.findings, saved.get, given)
    edit = await _creating(context, draft, comment=f"From session {session.id}")
    return replace(edit, warnings=[*chosen.warnings, *edit.warnings])


@_writes
async def clone(context: ToolContext, report_id: IdOrName, name: str) -> Edit:
    """Copy a report. The copy is filed where the original is, and is public if that is a space."""
    source = get.function(context, report_id)
    place = (source.get("space_id") or "", source.get("subspace_id") or "")
    comment = f"Copied from {source['name']}"
    return await _creating(context, source["config"] | {"name": name}, *place, comment=comment)


@_writes
async def create_version(
    context: ToolContext,
    report_id: IdOrName,
    config: Annotated[Json, "The whole definition, in the form that reports__get shows."],
    comment: Comment = "",
) -> Edit:
    """Save a new version of a report."""
    reports = _reports(context)
    report = reports.get(report_id)
    parsed = _parsed(context, {"name": report.name} | config)
    if parsed.name != report.name:
        checked_name(parsed.name, "report", (r.record for r in reports.all() if r.id != report.id))
    version = report.record.version + 1
    return Edit(
        f"Save version {version} of the {report.filing.scope} report {report.name}",
        [report.record.replacement(parsed.as_data(), comment)],
        lambda: reports.get(report.id).as_data(),
        await review(context, parsed.statements()),
    )


@_writes
async def add_panel(
    context: ToolContext,
    report_id: IdOrName,
    panel: Annotated[Json, "Its type, caption and cypher, and any other fields."],
    row: Annotated[str, "A row's name. A new name adds a row. Default: the last row."] = "",
    comment: Comment = "",
) -> Edit:
    """Add one panel to a report."""
    config = panel_edits.with_panel(_definition(context, report_id), panel, row)
    return await _editing(context, report_id, config, comment, "Add a panel to")


@_writes
async def update_panel(
    context: ToolContext,
    report_id: IdOrName,
    panel: _Panel,
    changes: Annotated[Json, "Only the fields to change. Null removes a field."],
    comment: Comment = "",
) -> Edit:
    """Change one panel of a report."""
    config = panel_edits.with_changed_panel(_definition(context, report_id), panel, changes)
    return await _editing(context, report_id, config, comment, f"Change the panel {panel} of")


@_writes
async def remove_panel(
    context: ToolContext, report_id: IdOrName, panel: _Panel, comment: Comment = ""
) -> Edit:
    """Remove one panel from a report."""
    config = panel_edits.without_panel(_definition(context, report_id), panel)
    return await _editing(context, report_id, config, comment, f"Remove the panel {panel} from")


@GROUP.change("reports:write", in_chat=False)
async def import_(context: ToolContext, config: Json, comment: Comment = "") -> Edit:
    """Save a definition: as a new version of the report of its name, or as a new report."""
    name = _parsed(context, config).name
    if named((report.record for report in _reports(context).all()), name):
        return await create_version.function(context, name, config, comment)
    return await _creating(context, config, comment=comment)


@_writes
def update_visibility(
    context: ToolContext,
    report_id: IdOrName,
    access: Annotated[Json, '{"scope": "private"} or {"scope": "public"}.'],
) -> Edit:
    """Make a report public, or private to its owner."""
    if access not in ({"scope": "private"}, {"scope": "public"}):
        raise UsageError('access must be {"scope": "private"} or {"scope": "public"}.')
    return _refiling(context, report_id, f"Make the report {{}} {access['scope']}", **access)


@_writes
def pin(context: ToolContext, report_id: IdOrName, pinned: bool = True) -> Edit:
    """Pin a report to the top of the list, or unpin it."""
    verb = "Pin" if pinned else "Unpin"
    return _refiling(context, report_id, f"{verb} the report {{}}", pinned=pinned)


@GROUP.change("reports:set_dashboard")
def set_dashboard(
    context: ToolContext, report_id: Annotated[str, "A public report. Empty for none."]
) -> Edit:
    """Make a report the dashboard, which everyone sees first."""
    reports = _reports(context)
    report = reports.get(report_id) if report_id else None
    summary = f"Make {f'the report {report.name}' if report else 'no report'} the dashboard"
    return Edit(summary, [reports.choosing_dashboard(report)])


@GROUP.change("reports:delete")
def delete(context: ToolContext, report_id: IdOrName) -> Edit:
    """Delete a report with all its versions."""
    report = _reports(context).get(report_id)
    writes = _reports(context).deleting(report) + Spaces(context.database).forgetting(report.id)
    return Edit(f"Delete the {report.filing.scope} report {report.name} and its history", writes)


async def _read_built_in(context: ToolContext, name: str, params: Json) -> Evidence:
    """Call the tool through the gate, as the viewer. A refusal fails only its own panel."""
    require_one_graph(name, params)
    try:
        found = await ToolGate(context).call(name, params)
    except (NotFoundError, PermissionDeniedError, UsageError) as error:
        raise QueryError(error.message, hint=error.hint) from None
    assert isinstance(found, Evidence), f"{name} is no read of the graph"
    return found


def _reports(context: ToolContext) -> Reports:
    return Reports(context.database, context.actor)


def _parsed(context: ToolContext, config: Json) -> ReportConfig:
    return parse_report(config, Guard.of(context.settings))


def _definition(context: ToolContext, report_id: str) -> Json:
    return _reports(context).get(report_id).record.body


async def _editing(
    context: ToolContext, report_id: str, config: Json, comment: str, action: str
) -> Edit:
    report = _reports(context).get(report_id)
    edit = await create_version.function(context, report_id, config, comment)
    return replace(edit, summary=f"{action} the {report.filing.scope} report {report.name}")


def _refiling(context: ToolContext, report_id: str, summary: str, **changes: object) -> Edit:
    reports = _reports(context)
    report = reports.get(report_id)
    write = reports.refiling(report, **changes)
    return Edit(summary.format(report.name), [write], lambda: reports.get(report.id).as_data())


async def _creating(
    context: ToolContext,
    config: Json,
    space_id: str = "",
    subspace_id: str = "",
    *,
    comment: str = "",
    ask: bool = True,
) -> Edit:
    reports, spaces = _reports(context), Spaces(context.database)
    name = checked_name(str(config["name"]), "report", (r.record for r in reports.all()))
    parsed, place = _parsed(context, config | {"name": name}), spaces.place(space_id, subspace_id)
    writes = reports.creating(parsed.as_data(), *place, comment)
    summary = f"Create the private report {name}"
    if space_id:
        summary = f"Create the public report {name} in {spaces.path(*place)}"
    warnings = await review(context, parsed.statements())
    return Edit(summary, writes, lambda: reports.get(writes[0].id).as_data(), warnings, ask)


def _check_file(context: ToolContext, file: YamlFile) -> Json:
    """Check a report that a plugin carries."""
    parse_report(file.data, Guard.of(context.settings), file.place)
    return dict(file.data)


GROUP.check_file = _check_file
