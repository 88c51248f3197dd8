"""The reports that plugins carry. They can be run and copied, but not changed."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from seizu_core.extensions.packages.package import definitions_in
from seizu_core.extensions.plugins import Plugin, Plugins
from seizu_core.graph.cypher.guard import Guard
from seizu_core.store.database import Database
from seizu_core.store.records import Record
from seizu_core.yaml_file import YamlFile


def templates(database: Database) -> dict[str, tuple[Plugin, str]]:
    """The plugin and path of each, by its file's name. An earlier plugin keeps a name."""
    enabled = [plugin for plugin in Plugins(database).all() if plugin.enabled]
    return {
        _name(path): (plugin, path)
        for plugin in reversed(enabled)
        for path in definitions_in("reports", plugin.paths)
    }


def find_template(database: Database, reference: str) -> Record | None:
    if not (found := templates(database).get(name := reference.strip().lower())):
        return None
    content = Plugins(database).file(*found)
    return Record.built_in("report", name, YamlFile.parse(found[1], content).data)


def template_names(plugin: Plugin) -> list[str]:
    return [_name(path) for path in definitions_in("reports", plugin.paths)]


def check_templates(files: Mapping[str, bytes], guard: Guard) -> None:
    from seizu_core.reports.definition import parse_report

    for path in definitions_in("reports", files):
        file = YamlFile.parse(path, files[path])
        parse_report(file.data, guard, file.place)


def _name(path: str) -> str:
    return PurePosixPath(path).stem.lower()
