"""Load the skills that the planner names, which spares the model a call for each."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import asdict

from seizu_core.agent.context.tokens import BYTES_PER_TOKEN
from seizu_core.agent.planning.context import PlanContext
from seizu_core.graph.rows import json_size
from seizu_core.plugins.skill import Skill, split_front_matter
from seizu_core.plugins.skill_library import offers_skill, skills_of
from seizu_core.plugins.skill_tools import tools_of
from seizu_core.tools.registry import Toolbox
from seizu_core.types.plans import Step
from seizu_core.types.profiles import Phase
from seizu_core.util.decoding import decode_text
from seizu_core.util.errors import NotFoundError


class LoadedSkills(NamedTuple):
    ids: list[str]
    text: str
    tools: list[str]
    tools_up_front: list[str]
    """These are shown at once, since adding a tool later voids the cache."""


async def load_skills(
    steps: Sequence[Step], context: PlanContext, toolbox: Toolbox, phase: Phase
) -> LoadedSkills:
    """Load those of the steps' skills that exist, and that the user's role may follow."""
    settings, skills = context.settings, await _usable_skills(steps, context, toolbox)
    tools = [*dict.fromkeys(name for skill in skills for name in tools_of(skill, toolbox))]
    size = sum(json_size(asdict(toolbox.get(name).spec)) for name in tools) / BYTES_PER_TOKEN
    is_small = size <= settings.chat_llm_disclose_skill_tools_max_tokens
    shows_tools = settings.chat_llm_disclose_skill_tools and is_small
    parts, room = [], context.window_chars(phase) // 4
    for skill in skills:
        text = _instructions(skill, context, shows_tools)
        parts.append(text if len(text) <= room else f"First load the skill {skill.id}.")
        room -= len(parts[-1])
    ids = [skill.id for skill in skills]
    return LoadedSkills(ids, "\n\n".join(parts), tools, tools if shows_tools else [])


async def _usable_skills(
    steps: Sequence[Step], context: PlanContext, toolbox: Toolbox
) -> list[Skill]:
    named: dict[str, Skill] = {}
    for name in (name for step in steps for name in step.skills):
        with suppress(NotFoundError):
            skill = skills_of(context.tools.services).get(name)
            named[skill.id] = skill
    tools = [name for step in steps for name in step.tools]
    await toolbox.discover([*tools, *(name for skill in named.values() for name in skill.tools)])
    return [skill for skill in named.values() if offers_skill(toolbox, skill)]


def _instructions(skill: Skill, context: PlanContext, shows_tools: bool) -> str:
    skill_md = skills_of(context.tools.services).file(skill)
    _, body = split_front_matter(decode_text(skill_md, "SKILL.md"))
    lines = [f"# The skill {skill.id}, loaded for you. Follow the parts that your task needs."]
    if skill.parameters:
        inputs = " ".join(f"`{each.name}`: {each.description}" for each in skill.parameters)
        lines.append(f"Take its inputs from your task. {inputs}")
    if skill.files:
        lines.append(f"Its files: {', '.join(skill.files)}")
    if not shows_tools:
        lines.append("If you lack one of its tools, skills__load adds them.")
    return "\n".join([*lines, "", body])
