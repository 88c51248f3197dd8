"""Define the plugins__* tools."""

import base64
import hashlib
from typing import Annotated

from msgspec.structs import replace

from seizu_core.plugins.installed import Plugin, Plugins, plugin_body
from seizu_core.plugins.packages.package import Package, definitions_in, read_package
from seizu_core.plugins.packages.sources import unzip
from seizu_core.plugins.python_tools import installed_groups, load_package
from seizu_core.plugins.templates import templates_of
from seizu_core.store.diffs import diff_of_files
from seizu_core.store.records import Record, Records
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.record_json import Comment
from seizu_core.tools.registry import Toolbox, registry_of
from seizu_core.tools.tool import Json, JsonLists, ToolGroup
from seizu_core.util.errors import UsageError
from seizu_core.util.text import counted
from seizu_core.util.yaml_file import YamlFile

GROUP = ToolGroup("plugins")
_reads = GROUP.read("plugins:read")
_Zip = Annotated[str, "The plugin's zip, in base64."]


@_reads
def list_(context: ToolContext) -> JsonLists:
    """List the plugins, and the Python packages that add tools."""
    packages = []
    for group in installed_groups():
        package = load_package(group, registry_of(context).reserved_names)
        tools = [name for name, tool in package.tools.items() if tool.is_declared]
        packages.append({"name": group, "tools": tools, "problems": package.problems})
    plugins = [_described(plugin) for plugin in Plugins(context.database).all()]
    return {"plugins": plugins, "packages": packages}


@_reads
def get(context: ToolContext, plugin_id: str) -> Json:
    """Show a plugin."""
    return _described(Plugins(context.database).get(plugin_id))


@GROUP.read("plugins:read", "skills:read")
def list_skills(
    context: ToolContext, plugin_id: Annotated[str, "Default: every plugin."] = ""
) -> JsonLists:
    """List skills, and say why any is hidden from the agent."""
    plugins, toolbox = Plugins(context.database), Toolbox(context, for_agent=True)
    found = [
        skill.model_dump()
        | {"plugin_id": plugin.id, "enabled": plugin.enabled}
        | {"missing_tools": toolbox.lacking(skill.tools)}
        for plugin in ([plugins.get(plugin_id)] if plugin_id else plugins.all())
        for skill in plugin.skills
    ]
    return {"skills": found}


@_reads
def list_versions(context: ToolContext, plugin_id: str) -> Json:
    """List each time that a plugin was installed."""
    plugins = Plugins(context.database)
    plugin = plugins.get(plugin_id)
    versions = plugins.records.versions(plugin.id) or [plugin.record]
    return {"versions": [_described(replace(plugin, record=record)) for record in versions]}


@_reads
def validate(context: ToolContext, package_base64: _Zip) -> Json:
    """Check a plugin without installing it."""
    plugin, package, warnings = _checked(context, package_base64)
    return _described(plugin) | {"valid": package.is_whole, "warnings": warnings}


@GROUP.change("plugins:write")
def install(context: ToolContext, package_base64: _Zip, comment: Comment = "") -> Edit:
    """Install a plugin, or replace the one of its name."""
    plugins = Plugins(context.database)
    plugin, package, warnings = _checked(context, package_base64)
    _refuse_clashes(context, plugin)
    write = replace(
        plugins.records.put(plugin.id, plugin.record.body, comment), files=package.files
    )
    title = f"{plugin.id} {package.version}".strip()
    return Edit(
        f"{'Replace' if write.before else 'Install'} the plugin {title}, "
        f"with {counted(len(package.skills), 'skill')}",
        [write],
        lambda: get.function(context, plugin.id),
        warnings,
        more_diff=diff_of_files(plugins.records.files(plugin.id), package.files),
    )


@GROUP.change("plugins:write")
def set_enabled(context: ToolContext, plugin_id: str, enabled: bool) -> Edit:
    """Enable or disable a plugin, with its skills and saved queries."""
    plugins = Plugins(context.database)
    id_ = plugins.get(plugin_id).id
    write = plugins.disabled.put(id_, None if enabled else {"name": id_, "enabled": False})
    summary = f"{'Enable' if enabled else 'Disable'} the plugin {id_}"
    return Edit(summary, [write], lambda: get.function(context, id_))


@GROUP.change("plugins:delete")
def delete(context: ToolContext, plugin_id: str) -> Edit:
    """Remove an installed plugin."""
    plugins = Plugins(context.database)
    plugin = plugins.get(plugin_id)
    if plugin.folder:
        raise UsageError(f"The plugin {plugin.id} ships with Seizu.", hint="Disable it instead.")
    writes = [plugin.record.removal(), plugins.disabled.put(plugin.id, None)]
    return Edit(f"Remove the plugin {plugin.id}", writes)


def _described(plugin: Plugin) -> Json:
    body, stamp = plugin.record.body, plugin.record.stamp
    return {
        "id": plugin.id,
        "plugin_id": plugin.id,
        **stamp,
        "revision": stamp["version"],
        **{field: body[field] for field in ("name", "version", "description")},
        "enabled": plugin.enabled,
        "bundled": plugin.folder is not None,
        "skills": [skill["id"] for skill in body["skills"]],
        "toolsets": [toolset["toolset_id"] for toolset in body["toolsets"]],
        "reports": list(templates_of(plugin, "report")),
    }


def _checked(context: ToolContext, package_base64: str) -> tuple[Plugin, Package, list[str]]:
    try:
        content = base64.b64decode("".join(package_base64.split()), validate=True)
    except ValueError:
        raise UsageError("package_base64 is not base64.") from None
    package = read_package(unzip(content))
    _checked_definitions(context, package, "reports")
    _checked_definitions(context, package, "rules", group="findings")
    toolsets = _checked_definitions(context, package, "toolsets")
    digests = {path: hashlib.sha256(data).hexdigest()[:16] for path, data in package.files.items()}
    body = plugin_body(package, toolsets) | {"files": digests}
    plugin = Plugin(Record.built_in("plugin", package.name, body), enabled=True)
    own = {f"{each['toolset_id']}__{t['tool_id']}" for each in toolsets for t in each["tools"]}
    toolbox = Toolbox(context, for_agent=True)
    hidden = [
        f"The skill {skill.name} is hidden until there is a tool {tool}."
        for skill in package.skills
        for tool in skill.tools
        if tool not in own and not toolbox.find(tool) and not toolbox.may_have(tool)
    ]
    return plugin, package, [*package.warnings, *hidden]


def _checked_definitions(
    context: ToolContext, package: Package, folder: str, group: str = ""
) -> list[Json]:
    """Have a tool group, by default that of the same name, check each file in a folder."""
    paths = definitions_in(folder, package.files)
    files = (YamlFile.parse(path, package.files[path]) for path in paths)
    return [registry_of(context).group(group or folder).check_file(context, file) for file in files]


def _refuse_clashes(context: ToolContext, new: Plugin) -> None:
    """Refuse a plugin that would stand in for a toolset or skill that users already trust."""
    plugins = Plugins(context.database).all()
    ids = [toolset["toolset_id"] for toolset in new.toolsets]
    in_use = {each["toolset_id"] for p in plugins if p.id != new.id for each in p.toolsets}
    in_use |= Records(context.database, "toolset").bodies().keys()
    taken = [f"toolset {id_}" for id_ in ids if id_ in in_use or ids.count(id_) > 1]
    skills = {skill.id for skill in new.skills}
    for other in plugins:
        if other.id == new.id and other.folder:
            taken.insert(0, f"bundled plugin {other.id}")
        elif other.id != new.id:
            taken += [f"skill {skill.id}" for skill in other.skills if skill.id in skills]
    if taken:
        raise UsageError(f"There is already a {taken[0]}.", hint="Rename it in the plugin.")
