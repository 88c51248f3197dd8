"""Look up the skills of the enabled plugins, and decide which of them a caller can follow."""

from collections.abc import Iterator

from seizu_core.access.permissions import PERMISSIONS
from seizu_core.plugins.installed import PLUGIN_RECORD_KINDS, Plugins
from seizu_core.plugins.skill import Skill
from seizu_core.settings import Settings
from seizu_core.store.database import Database
from seizu_core.tools.registry import Toolbox, group_of
from seizu_core.tools.services import Services
from seizu_core.util.caching import cached
from seizu_core.util.errors import NotFoundError
from seizu_core.util.search_index import SearchIndex
from seizu_core.util.text import closest, did_you_mean, shorten


class SkillLibrary:
    """This holds the skills that were enabled when it was made."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._cache = settings.folders.cache
        self._plugins = Plugins(database, self._cache)
        enabled = (plugin for plugin in self._plugins.all() if plugin.enabled)
        self._skills = {skill.id: (skill, plugin) for plugin in enabled for skill in plugin.skills}

    def __iter__(self) -> Iterator[Skill]:
        return (skill for skill, _ in self._skills.values())

    def __contains__(self, id_: str) -> bool:
        return id_ in self._skills

    def is_bundled(self, skill: Skill) -> bool:
        return self._skills[skill.id][1].folder is not None

    def get(self, reference: str) -> Skill:
        """Return a skill by its id, or by a name or alias that no other skill has."""
        wanted = reference.strip().lower().replace("-", "_")
        found = [s for s in self if s.id == wanted] or [
            skill
            for skill in self
            if wanted in (name.lower().replace("-", "_") for name in (skill.name, *skill.aliases))
        ]
        if len(found) == 1:
            return found[0]
        near = [skill.id for skill in found] or closest(reference, self._skills)
        raise NotFoundError(
            f"There is no skill {shorten(reference, 80)!r}.",
            hint=did_you_mean(near[:3]) or "`seizu plugins skills` lists them.",
        )

    def file(self, skill: Skill, path: str = "SKILL.md") -> bytes:
        if path not in ("SKILL.md", *skill.files):
            raise NotFoundError(
                f"The skill {skill.id} has no file {shorten(path, 80)!r}.",
                hint=did_you_mean(closest(path, skill.files)),
            )
        return self._plugins.file(self._skills[skill.id][1], f"skills/{skill.name}/{path}")

    def search(self, text: str, limit: int) -> list[Skill]:
        return [self._skills[id_][0] for id_ in self._index.search(text, limit)]

    @cached
    def _index(self) -> SearchIndex:
        wording = {s.id: ([s.title, *s.triggers], s.aliases, s.description) for s in self}
        return SearchIndex(wording, self._cache / "skill-terms.json")


def skills_of(services: Services) -> SkillLibrary:
    return services.get(SkillLibrary, PLUGIN_RECORD_KINDS)


def offers_skill(toolbox: Toolbox, skill: Skill) -> bool:
    """Return True if the caller may load the skill and use every tool that it needs."""
    return all(map(toolbox.offer, ("skills__load", *skill.tools)))


def may_offer_skill(toolbox: Toolbox, skill: Skill) -> bool:
    """Do as `offers_skill` does, but trust that a server which was not asked has its tools."""
    names, context = ["skills__load", *skill.tools], toolbox.context
    if context.actor.can(*PERMISSIONS) and skills_of(context.services).is_bundled(skill):
        # Only a role can hide a management tool from such a skill, so its code need not be loaded.
        managing = set(toolbox.registry.modules).difference(toolbox.registry.answering_groups)
        names = [name for name in names if group_of(name) not in managing]
    return not toolbox.lacking(names)
