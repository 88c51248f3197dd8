"""Check each part of a set-up. This spends nothing unless it is told to."""

import os
import shlex
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import aclosing, closing, suppress
from typing import Literal

from msgspec.structs import asdict

from seizu_core.access.users import identity_claims
from seizu_core.client.connecting import open_client
from seizu_core.client.local import LocalClient, open_local_client
from seizu_core.graph.engines.embedded.availability import has_engine
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.graph.rows import RowLimits
from seizu_core.graph.schema.describe import SchemaText
from seizu_core.graph.targets import NoGraphError, is_uri
from seizu_core.mcp_client.configuration import configured_servers, without_effect
from seizu_core.mcp_client.failures import LoginNeededError
from seizu_core.mcp_client.remote import RemoteServer, refresh_all
from seizu_core.mcp_client.server import McpServer
from seizu_core.models.choice import choose_model, open_model
from seizu_core.settings import Settings, load_settings
from seizu_core.settings.binding import listed
from seizu_core.settings.secrets import keyring_name
from seizu_core.store.opening import open_database
from seizu_core.turns.local_scope import LocalScope
from seizu_core.turns.selection import select_models
from seizu_core.turns.workspace import Workspace
from seizu_core.types.frozen import Frozen
from seizu_core.types.turn_requests import Selection
from seizu_core.util.errors import SeizuError, UsageError
from seizu_core.util.masking import Masker
from seizu_core.util.text import counted


class Finding(Frozen):
    id: str
    status: Literal["ok", "note", "problem"] = "ok"
    message: str
    fix: str = ""


async def examine(graph: str | None, call_model: bool) -> list[Finding]:
    try:
        settings = load_settings()
    except UsageError as error:
        return [_problem("settings", error)]
    file = settings.folders.config_file
    found = Finding(id="settings", message=str(file) if file.exists() else f"{file} (none yet)")
    if settings.seizu_server:
        return [found, _keyring(), await _guarded("server", _server(settings, graph))]
    async with aclosing(open_local_client(settings)) as client:
        return [
            found,
            await _guarded("store", _store(client)),
            *_privacy(settings),
            _keyring(),
            *await _model_findings(client, call_model),
            await _guarded("graph", _graph(client, graph)),
            *_engine(),
            *await _external(settings),
        ]


async def _guarded(part: str, check: Awaitable[Finding]) -> Finding:
    try:
        return await check
    except SeizuError as error:
        return _problem(part, error)


def _problem(part: str, error: SeizuError) -> Finding:
    return Finding(id=part, status="problem", message=error.message, fix=error.hint)


async def _store(client: LocalClient) -> Finding:
    with closing(open_database(client.settings)) as database:
        database.check_sound()
        database.check_writable()
    await client.sessions(1)
    return Finding(id="store", message=client.scope.database.name)


def _privacy(settings: Settings) -> Iterator[Finding]:
    """Yield a note for each of Seizu's folders whose files other users can read."""
    folders, exposed = settings.folders, {}
    for path in (folders.config_file, folders.database):
        with suppress(OSError):
            is_open = path.parent.stat().st_mode & 0o011 and path.stat().st_mode & 0o044
            if is_open and os.name == "posix":
                exposed[path.parent] = path
    for folder, path in exposed.items():
        fix = f"Run: chmod go= {shlex.quote(str(folder))}"
        yield Finding(id="privacy", status="note", message=f"Other users can read {path}.", fix=fix)


async def _server(settings: Settings, graph: str | None) -> Finding:
    async with aclosing(open_client(settings)) as client:
        me, overview = await client.me(), await client.overview(graph)
    user = f"{me.user}, as {me.role}"
    return Finding(id="server", message=f"{me.server}: {user}, on the graph {overview.name}")


def _keyring() -> Finding:
    if name := keyring_name():
        return Finding(id="keyring", message=name)
    message = "There is none. Keys in the environment or config.toml work without it."
    return Finding(id="keyring", status="note", message=message)


async def _model_findings(client: LocalClient, call_model: bool) -> list[Finding]:
    model = await _guarded("model", _model(client, will_call=call_model))
    if model.status == "problem" or not (call_model and select_models(client.scope, Selection())):
        return [model]
    from seizu_core.turns.model_check import check_model

    try:
        checks = await check_model(client.scope)
    except SeizuError as error:
        return [_problem("model", error)]
    answers = model.model_copy(update={"message": f"{model.message}; it answers"})
    return [answers, *(Finding(**asdict(check)) for check in checks)]


async def _model(client: LocalClient, will_call: bool) -> Finding:
    settings, stage_models = client.settings, select_models(client.scope, Selection())
    if stage_models is None:
        message = "None is configured, so only saved queries answer."
        fix = "To add one, run `seizu init --model MODEL`, or `seizu init` to be asked."
        return Finding(id="model", status="note", message=message, fix=fix)
    endpoint = choose_model(settings, stage_models.base.model)
    if stage_models.economy:  # A turn would refuse to start without its key.
        choose_model(settings, stage_models.economy.model)
    key = f"key from {endpoint.keys.key.source}" if endpoint.keys.key else "no key"
    window = f"{endpoint.window:,}-token window"
    assumed = not endpoint.facts.window and not settings.chat_llm_context_window_tokens
    source = f" (profile {stage_models.profile})" if stage_models.profile else ""
    price = "" if endpoint.facts.rates else ", no known price"
    message = f"{endpoint.name}{source}, {key}, {'assumed ' if assumed else ''}{window}{price}"
    async with aclosing(open_model(endpoint)) as model:
        await model.ready()
        reached = not will_call and await model.ping()
    if reached:
        message += "; it answers"
    if endpoint.keys.held_back and not endpoint.keys.key:
        return Finding(id="model", status="note", message=message, fix=endpoint.keys.hint)
    fix = "" if reached or will_call else "To try it for real, run `seizu doctor --call-model`."
    return Finding(id="model", message=message, fix=fix)


async def _graph(client: LocalClient, name: str | None) -> Finding:
    try:
        graph = await client.graph(name)
    except NoGraphError as error:
        return Finding(id="graph", status="note", message=error.message, fix=error.hint)
    if not is_uri(graph.name):
        GraphLibrary(client.settings).check_sound(graph.name)
    await graph.read("RETURN 1", {}, RowLimits(1))
    if is_uri(graph.name):
        from seizu_core.graph.engines.neo4j.graph import Neo4jGraph

        if isinstance(graph, Neo4jGraph):
            graph.require_supported_version()
    schema = await graph.schema()
    message = f"{graph.name}: {SchemaText(schema, Masker()).headline()}"
    if not schema.nodes:
        fix = "Fill it with Cartography, or check NEO4J_DATABASE."
        return Finding(id="graph", status="problem", message=f"{graph.name} is empty.", fix=fix)
    if schema.is_stale(client.settings.seizu_stale_after_days):
        return Finding(id="graph", status="note", message=message, fix="Sync it again.")
    return Finding(id="graph", message=message)


def _engine() -> list[Finding]:
    if has_engine():
        return []
    message = "The embedded engine is not installed, so there is no demo or import. Neo4j works."
    return [Finding(id="engine", status="note", message=message)]


async def _external(settings: Settings) -> list[Finding]:
    """Check the external MCP servers that the agent could start too."""
    try:
        servers = configured_servers(settings)
        notes = without_effect(settings, servers)
        findings = [Finding(id="external", status="note", message=note) for note in notes]
        if used := [s for s in servers if s.enabled and settings.mcp_external_enabled]:
            checked = await check_external(settings, used)
            findings += (finding.model_copy(update={"id": "external"}) for finding in checked)
    except SeizuError as error:
        return [_problem("external", error)]
    return findings


async def list_external(settings: Settings, servers: Sequence[McpServer]) -> list[RemoteServer]:
    """Connect to each server, as the user whom the settings name."""
    workspace = Workspace(settings)
    try:
        actor = LocalScope(workspace).require("chat:tools:call", to="use an external MCP server")
        identity = identity_claims(workspace.database, actor)
    finally:
        await workspace.close()
    remotes = [RemoteServer(server, settings, lambda: identity) for server in servers]
    await refresh_all(remotes)
    return remotes


async def check_external(settings: Settings, servers: Sequence[McpServer]) -> list[Finding]:
    findings = []
    for remote in await list_external(settings, servers):
        name, tools = remote.server.name, remote.cache.tools.values()
        if failure := remote.cache.failure:
            fix = remote.login_hint if isinstance(failure, LoginNeededError) else failure.hint
            fix = f"Its stderr ends: {failure.log}" if failure.log else fix
            findings.append(Finding(id=name, status="problem", message=failure.message, fix=fix))
            continue
        asking = sum(map(remote.asks, tools))
        message = f"{name} has {counted(len(tools), 'tool')}, {asking} of them behind an approval"
        findings.append(Finding(id=name, message=message))
        for pattern in listed(settings.mcp_external_confirmation_required_tools):
            if remote.owns(pattern) and not any(t.matches(remote.server, pattern) for t in tools):
                message = f"{pattern} in MCP_EXTERNAL_CONFIRMATION_REQUIRED_TOOLS is no tool."
                fix = f"`seizu external tools {name}` has the names."
                findings.append(Finding(id=name, status="note", message=message, fix=fix))
    return findings
