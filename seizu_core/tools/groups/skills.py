"""The skills__* tools: how the model finds instructions, and the tools that go with them."""

from typing import Annotated

from seizu_core.errors import NotFoundError
from seizu_core.extensions.saved_query import parameter_list
from seizu_core.extensions.search import SearchIndex
from seizu_core.extensions.skill import Skill, render_skill
from seizu_core.text import decode_saved_text, shorten
from seizu_core.tools.context import ToolContext
from seizu_core.tools.tool import Group, Json
from seizu_core.tools.toolbox import ANSWERING_GROUPS, Toolbox, group_of

GROUP = Group("skills")
_MOST_FOUND = 5


@GROUP.read("skills:render")
def _load(
    context: ToolContext,
    name: str,
    inputs: Annotated[Json | None, "Its parameters, if it has any."] = None,
) -> Json:
    """Get a skill's instructions, and the tools that it uses."""
    skill = _usable(context, name)
    text = render_skill(skill, context.library.skill_file(skill), inputs or {})
    tools = [*skill.tools, *["skills__read_file"] * bool(skill.files)]
    if context.conversation:
        context.conversation.disclose(tools)
    files = {"files": skill.files} if skill.files else {}
    return {"skill": skill.id, "tools": tools, **files, "instructions": text}


@GROUP.read("skills:read")
def _search(context: ToolContext, text: str) -> Json:
    """Find skills and further tools for a task, such as saving or changing something."""
    toolbox = Toolbox(context)
    near = context.library.search_skills(text, 4 * _MOST_FOUND)
    skills = [skill for skill in near if toolbox.offers_skill(skill)][:_MOST_FOUND]
    wording = {
        name: ([name.replace("_", " ")], list[str](), tool.spec.description)
        for tool in toolbox.offered()
        if group_of(name := tool.spec.name) not in ANSWERING_GROUPS
    }
    tools = SearchIndex(wording).search(text, _MOST_FOUND)
    if context.conversation:
        context.conversation.disclose(tools)
    return {"skills": [listing(skill) for skill in skills], "tools_you_can_now_call": tools}


@GROUP.read("skills:render")
def _read_file(context: ToolContext, name: Annotated[str, "The skill."], path: str) -> Json:
    """Read a file that comes with a skill. Scripts are never run."""
    content = context.library.skill_file(_usable(context, name), path.removeprefix("./"))
    text = decode_saved_text(content)
    return {"path": path, "text": "<not a text file>" if "\0" in text else text}


def listing(skill: Skill) -> str:
    takes = parameter_list(skill.parameters)
    return f"{skill.id}{f'({takes})' * bool(takes)}: {shorten(skill.description, 300)}"


def _usable(context: ToolContext, name: str) -> Skill:
    skill = context.library.skill(name)
    if missing := Toolbox(context).lacking(skill):
        raise NotFoundError(
            f"The skill {skill.id} is not available: it needs {', '.join(missing)}, which this "
            "role or installation lacks."
        )
    return skill
