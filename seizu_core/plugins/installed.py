"""List the plugins that ship with Seizu, and those that are installed in its database."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from seizu_core.plugins.skill import Skill
from seizu_core.store.database import Database
from seizu_core.store.records import Record, Records, pick
from seizu_core.util.disk_cache import cached

if TYPE_CHECKING:
    from seizu_core.plugins.packages.package import Package

PLUGIN_RECORD_KINDS = ("plugin", "disabled_plugin")
_PACKAGE_FILES = ("plugin.json", "skills/**/*.md")
_TOOLSETS = "toolsets/*.yaml"


class Plugin(Struct, frozen=True):
    record: Record
    enabled: bool
    folder: Path | None = None
    """Only a plugin that ships with Seizu has a folder."""

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def skills(self) -> list[Skill]:
        return [Skill(**skill) for skill in self.record.body["skills"]]

    @property
    def paths(self) -> list[str]:
        if self.folder is None:
            return list(self.record.body["files"])
        return sorted(path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*.*"))

    @property
    def toolsets(self) -> list[dict[str, Any]]:
        """Return the data of each toolset, which was checked when the plugin was installed."""
        return list(self.record.body["toolsets"])


class Plugins:
    def __init__(self, database: Database, cache_folder: Path | None = None) -> None:
        self._cache_folder = cache_folder
        self.records = Records(database, "plugin")
        self.disabled = Records(database, "disabled_plugin")

    def all(self) -> list[Plugin]:
        off = self.disabled.bodies()
        installed = [(record, None) for record in self.records.latest()]
        found = [*_bundled(self._cache_folder), *installed]
        return [Plugin(record, record.id not in off, folder) for record, folder in found]

    def get(self, reference: str) -> Plugin:
        by_id = {plugin.id: plugin for plugin in self.all()}
        return by_id[pick((p.record for p in by_id.values()), reference, "plugin", "plugins").id]

    def file(self, plugin: Plugin, path: str) -> bytes:
        """Return the content of a file. `path` must be one of the plugin's `paths`."""
        if plugin.folder:
            return (plugin.folder / path).read_bytes()
        return self.records.files(plugin.id, path).get(path, b"")


def bundled_folder() -> Path:
    """Return where the bundled plugins are: inside a wheel's package, or at a checkout's root."""
    here = Path(__file__).parent
    return here / "bundled" if (here / "bundled").is_dir() else here.parents[1] / "plugins"


def plugin_body(package: "Package", toolsets: list[dict[str, Any]]) -> dict[str, Any]:
    """Return all that a question needs to know of a plugin, so that its files stay unread."""
    return {
        "name": package.name,
        "version": package.version,
        "description": package.description,
        "skills": [skill.model_dump(exclude_defaults=True) for skill in package.skills],
        "toolsets": toolsets,
    }


@cache
def _bundled(cache_folder: Path | None) -> list[tuple[Record, Path | None]]:
    """Return the bundled plugins. Parsing them is slow, so it is cached until a file changes."""
    root, here = bundled_folder(), Path(__file__).parent
    if cache_folder is None:
        bodies = _bundled_bodies()
    else:
        files = [path for kind in (*_PACKAGE_FILES, _TOOLSETS) for path in root.glob(f"*/{kind}")]
        parser = [
            *here.glob("*.py"),
            *here.glob("packages/*.py"),
            here.parent / "types/parameters.py",
            here.parent / "util/yaml_file.py",
        ]
        inputs = (bytes(path) + path.read_bytes() for path in sorted([*files, *parser]))
        bodies = cached(cache_folder / "plugins.json", inputs, _bundled_bodies, dict)
    return [(Record.built_in("plugin", body["name"], body), root / n) for n, body in bodies.items()]


@cache
def _bundled_bodies() -> dict[str, dict[str, Any]]:
    """Parse each bundled plugin, and return the results by the name of its folder."""
    import yaml

    from seizu_core.plugins.packages.package import read_package

    bodies, quick_loader = {}, getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    for manifest in sorted(bundled_folder().glob("*/plugin.json")):
        folder = manifest.parent
        paths = [path for kind in _PACKAGE_FILES for path in folder.glob(kind)]
        package = read_package({p.relative_to(folder).as_posix(): p.read_bytes() for p in paths})
        # Our own files need no tolerance, and the C loader is ten times as quick.
        toolsets = [yaml.load(p.read_bytes(), quick_loader) for p in sorted(folder.glob(_TOOLSETS))]
        bodies[folder.name] = plugin_body(package, toolsets)
    return bodies
