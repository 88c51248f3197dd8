"""Choose the skills that a briefing names. A skill's instructions come when it is loaded."""

import re
from collections.abc import Collection, Iterable

from seizu_core.agent.query_listing import has_its_data, main_part, subjects_of
from seizu_core.agent.tool_groups import MANAGEMENT_GROUPS
from seizu_core.graph.schema.describe import joined_within
from seizu_core.graph.schema.structure import SchemaMap
from seizu_core.plugins.skill import Skill
from seizu_core.plugins.skill_library import SkillLibrary, may_offer_skill
from seizu_core.plugins.skill_tools import listing
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.tools.registry import Toolbox, group_of
from seizu_core.util.search_terms import plain, terms, without_identifiers

MAX_LISTED = 5  # Limit (turns): The model is told of {} skills, and can search for more.
_OTHERS_CHARS = 400
_MOST_FOR_A_TASK = 3
_MOST_WORDS = 0.7
_CLAUSE_START = re.compile(r"(?:^|[.,;?] |\b(?:please|you|and|then|now) )(?=([a-z]+))")
# "Make a list of users" asks for an answer, and for no change.
_FOR_AN_ANSWER = re.compile(
    r"\b(?:make|create|build|write)(?: me| us)? an? (?:\w+ )?(?:list|table|summary|inventory)\b"
)
_TO_CHANGE = frozenset(
    """make create save add delete remove rename change edit update schedule run send email post
    notify alert publish share pin copy restore enable disable turn set write build grant""".split()
)
_TO_INVESTIGATE = frozenset("triage investigate review assess audit".split())


def skills_to_list(
    library: SkillLibrary,
    toolbox: Toolbox,
    question: str,
    graph: SchemaMap,
    shown: Collection[str],
    max_bytes: int,
) -> list[Skill]:
    """Return the skills that fit the question, and whose data the graph has."""
    asked = _terms(without_identifiers(question))
    # One shared word is enough for a request to do something, and for a skill of the user's own.
    verbs = set(_CLAUSE_START.findall(_FOR_AN_ANSWER.sub("", question[:4000].lower())))
    is_a_task = bool(verbs & (_TO_CHANGE | _TO_INVESTIGATE))
    is_lenient = is_a_task or not all(map(library.is_bundled, library))
    found = library.search(question, 2 * MAX_LISTED) if is_lenient else []
    near = found[:_MOST_FOR_A_TASK] if is_a_task else []
    if not verbs & _TO_CHANGE:  # "Review our roles" is about the estate, and not Seizu's own roles.
        near = [skill for skill in near if not _manages_seizu(skill)]
    near += [skill for skill in found if not library.is_bundled(skill)]
    near += [skill for skill in library if library.is_bundled(skill) and _fits(skill, asked)]
    candidates = {skill.id: skill for skill in (*triggered(library, toolbox, question), *near)}
    chosen: list[Skill] = []
    for skill in (each for each in candidates.values() if each.id not in shown):
        if len(chosen) == MAX_LISTED or len(as_text([*chosen, skill]).encode()) > max_bytes:
            break
        is_named = skill.id in question
        if may_offer_skill(toolbox, skill) and (is_named or _has_its_data(skill, toolbox, graph)):
            chosen.append(skill)
    return chosen


def other_skills(library: SkillLibrary, toolbox: Toolbox, listed: Collection[Skill]) -> str:
    """Name the user's own skills, since a task may need one and share no word with it."""
    own = [skill for skill in library if not library.is_bundled(skill) and skill not in listed]
    names = [skill.id for skill in own[: _OTHERS_CHARS // 8] if may_offer_skill(toolbox, skill)]
    return f"Other skills (skills__search): {joined_within(names, _OTHERS_CHARS)}" if names else ""


def triggered(library: SkillLibrary, toolbox: Toolbox, question: str) -> list[Skill]:
    """Return the skills whose name, or one of whose trigger phrases, the question holds."""
    asked = " ".join(question.casefold().split())
    found = (s for s in library if any(t.casefold() in asked for t in (s.id, *s.triggers) if t))
    return [skill for skill in found if may_offer_skill(toolbox, skill)]


def as_text(skills: Iterable[Skill]) -> str:
    lines = [f"- {listing(skill)}" for skill in skills]
    return "\n".join(["Skills (skills__load one if it fits the task):", *lines]) if lines else ""


def _fits(skill: Skill, asked: set[str]) -> bool:
    """Return True if the question has all of one of the skill's phrases, or is mostly its words."""
    names = (skill.title, *skill.triggers, *skill.aliases)
    wording = " ".join((*names, skill.description)).lower()
    if sum(term[:4] in wording for term in asked) < 2:  # Stemming every skill would cost time.
        return False
    phrases = [_terms(text) for text in names]
    if any(len(phrase) > 1 and phrase <= asked for phrase in phrases):
        return True
    shared = asked & _terms(skill.description).union(*phrases)
    return len(shared) > 2 and len(shared) >= len(asked) * _MOST_WORDS


def _manages_seizu(skill: Skill) -> bool:
    return any(group_of(name) in MANAGEMENT_GROUPS for name in skill.tools)


def _terms(text: str) -> set[str]:
    return {plain(term).strip("{}") for term in terms(text)}


def _has_its_data(skill: Skill, toolbox: Toolbox, graph: SchemaMap) -> bool:
    """Return True unless the graph lacks the data of most of the skill's saved queries."""
    catalogue = catalogue_of(toolbox.context.services)
    queries = [catalogue.get(name) for name in skill.tools if name in catalogue]
    usable = [has_its_data(query, graph) for query in queries if subjects_of(main_part(query))]
    return 2 * sum(usable) >= len(usable)
