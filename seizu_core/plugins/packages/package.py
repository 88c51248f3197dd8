"""Turn a plugin's files into its skills, or into a list of what is wrong with them."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from msgspec import Struct

from seizu_core.plugins.packages.contents import check_contents
from seizu_core.plugins.packages.front_matter import MAX_DESCRIPTION, FrontMatter, read_front_matter
from seizu_core.plugins.packages.manifest import (
    SCHEMA,
    SkillExtension,
    read_manifest,
    read_servers,
)
from seizu_core.plugins.packages.other_agents import MANIFESTS, other_manifest, read_other_plugin
from seizu_core.plugins.packages.problems import Problems, listed, one_line, shown
from seizu_core.plugins.skill import Skill, skill_id
from seizu_core.util.errors import InputFileError
from seizu_core.util.heavy_work import threaded
from seizu_core.util.text import spelling_hint
from seizu_core.util.yaml_file import ENDINGS

_SKILL_FILE = re.compile(r"skills/([^/]+)/SKILL\.md")


class Package(Struct, frozen=True):
    name: str
    version: str
    """This is empty if the plugin states no version."""
    description: str
    skills: list[Skill]
    files: dict[str, bytes]
    """The keys are POSIX paths from the plugin's root."""
    warnings: list[str]
    is_whole: bool
    """This is False if a faulty skill was left out."""


@threaded
def read_package(files: Mapping[str, bytes]) -> Package:
    """Parse a plugin. As the format asks, a faulty manifest is fatal, and a skill is left out."""
    problems = Problems()
    other = other_manifest(files)
    extensions: dict[str, SkillExtension] = {}
    if other:
        manifest, files, servers = read_other_plugin(other, files, problems)
    else:
        files = files if "plugin.json" in files else _plugin_of_one_skill(files, problems)
        manifest, extensions = read_manifest(files["plugin.json"], problems)
        servers = read_servers(files, problems)
    check_contents((path, len(content)) for path, content in files.items())
    read = partial(read_front_matter, servers=servers, problems=problems, by_folder=bool(other))
    skills = _skills(manifest.name if manifest else "", files, extensions, read, problems)
    usable = skills or any(definitions_in(each, files) for each in ("toolsets", "reports", "rules"))
    if not manifest or problems.fatal or (problems.skipped and not usable):
        raise problems.error()
    if not usable:
        problems.ignored.append("The plugin has no skills, toolsets or reports.")
    return Package(
        name=manifest.name,
        version=one_line(manifest.version, 64),
        description=one_line(manifest.description, MAX_DESCRIPTION),
        skills=skills,
        files=dict(sorted(files.items())),
        warnings=listed([f"Skipped {why}" for why in problems.skipped] + problems.ignored),
        is_whole=not problems.skipped,
    )


def definitions_in(folder: str, paths: Iterable[str]) -> list[str]:
    """Return the YAML and JSON files in one of a plugin's folders."""
    return [p for p in paths if p.startswith(f"{folder}/") and p.lower().endswith(ENDINGS)]


def _skills(
    plugin: str,
    files: Mapping[str, bytes],
    extensions: Mapping[str, SkillExtension],
    read: Callable[[str, bytes], FrontMatter | None],
    problems: Problems,
) -> list[Skill]:
    skills, folders = [], []
    for path in sorted(files):
        if found := _SKILL_FILE.fullmatch(path):
            folders.append(found[1])
            if front := read(path, files[path]):
                extension = extensions.get(front.name) or SkillExtension()
                root = path.removesuffix("SKILL.md")
                others = [name for name in sorted(files) if name.startswith(root) and name != path]
                skill = Skill(
                    id=skill_id(plugin, front.name),
                    name=front.name,
                    title=one_line(extension.title, 200)
                    or front.name.replace("-", " ").capitalize(),
                    description=front.description,
                    triggers=extension.triggers,
                    aliases=extension.aliases,
                    parameters=extension.parameters,
                    tools=front.tools,
                    files=[name.removeprefix(root) for name in others],
                )
                skills.append(skill)
        elif _is_misplaced_skill(path, files):
            problems.skipped.append(f"{path}: a skill's file must be skills/<name>/SKILL.md.")
    for name in sorted(extensions.keys() - folders)[:10]:
        hint = spelling_hint(shown(name), folders)
        problems.ignored.append(f"plugin.json: there is no skill {shown(name)}. {hint}".strip())
    return skills


def _is_misplaced_skill(path: str, files: Mapping[str, bytes]) -> bool:
    """Return True for a SKILL.md in the wrong place, unless it is inside another skill."""
    found = re.fullmatch(r"(skills/([^/]+/)?(.*/)?)?skill\.md(\.txt)?", path, re.IGNORECASE)
    return found is not None and f"skills/{found[2]}SKILL.md" not in files


def _plugin_of_one_skill(files: Mapping[str, bytes], problems: Problems) -> dict[str, bytes]:
    if "SKILL.md" not in files:
        raise InputFileError(
            "There is no plugin.json or SKILL.md at the top of the plugin.", hint=_where_else(files)
        )
    front = read_front_matter("SKILL.md", files["SKILL.md"], [], problems)
    if front is None:
        raise problems.error()
    # It is read again in its new place, which would repeat each warning.
    problems.ignored.clear()
    manifest = {"$schema": SCHEMA, "name": front.name, "description": front.description}
    manifest |= {"version": front.version} if front.version else {}
    moved = {f"skills/{front.name}/{path}": content for path, content in files.items()}
    return moved | {"plugin.json": json.dumps(manifest, indent=2).encode()}


def _where_else(files: Mapping[str, bytes]) -> str:
    """Return a hint at where the plugin may be, since a repository often holds several."""
    for path in files:
        if path.lower().removesuffix(".txt") in ("plugin.json", "skill.md"):
            return f"Rename {shown(path)}: the name must match exactly."
    for marker in ("/plugin.json", *(f"/{path}" for path in MANIFESTS), "/SKILL.md"):
        found = [path.removesuffix(marker) for path in sorted(files) if path.endswith(marker)]
        if folders := [shown(name) for name in found if not name.split("/")[-1].startswith(".")]:
            return (
                f"Name a subfolder instead, such as {' or '.join(folders[:3])}. "
                "After a git URL, write #:<subfolder>."
            )
    return "Name the folder that holds one of them."
