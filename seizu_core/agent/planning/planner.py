"""Ask a model for a plan. A faulty one is sent back once, and then repaired."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.briefing import SMALL_WINDOW, brief
from seizu_core.agent.context.history import History
from seizu_core.agent.memory import with_earlier_work
from seizu_core.agent.planning.context import PlanContext
from seizu_core.agent.planning.findings import earlier_turns_text
from seizu_core.agent.planning.structured import JsonAsker, object_schema
from seizu_core.agent.planning.validation import PlanFault, repaired, step_id
from seizu_core.agent.tool_groups import ANSWERING_GROUPS
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.identifiers import held_text, holds, identifiers_in, names_in
from seizu_core.evidence.vulnerability_names import may_mean
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.models.port import ToolSpec
from seizu_core.store.turns import evidence_of
from seizu_core.tools.registry import Toolbox, group_of
from seizu_core.types.messages import AssistantMessage, Message, UserMessage
from seizu_core.types.plans import Step
from seizu_core.util.errors import BudgetExhaustedError, ModelError
from seizu_core.util.text import compact_json, cut_in_middle, shorten

_TEXT: dict[str, Any] = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_STEP = object_schema(
    id=_TEXT,
    goal=_TEXT,
    success_criteria=_TEXT,
    depends_on=_TEXTS,
    for_each={"type": ["string", "null"]},
    item_column=_TEXT,
    tools=_TEXTS,
    skills=_TEXTS,
    estimated_tokens={"type": "integer"},
)
_PLAN = ToolSpec("plan", "Give the plan.", object_schema(steps={"type": "array", "items": _STEP}))
_IDENTIFYING = re.compile(r"[\d@:]")
_MOST_DRAFTS = 200


class Plan(Struct, frozen=True):
    steps: list[Step]
    faults: list[PlanFault]
    attempts: int

    @property
    def repairs(self) -> list[str]:
        return [f"{fault.cause} {fault.repair}" for fault in self.faults]


async def make_plan(context: PlanContext, transcript: Transcript, history: History) -> Plan:
    """Return the best of at most two plans. Raise ValueError if neither holds a step."""
    usual, schema = context.settings, await context.tools.reader.graph.schema()
    own = usual.model_copy(
        update={"chat_llm_max_tokens": usual.chat_orchestrator_planner_max_tokens}
    )
    resources = replace(context.resources, settings=own)
    asker = JsonAsker(resources, transcript, context.emit, "planner")
    request = await _request(context, transcript.question, history)
    messages: list[Message] = [request]
    best: Plan | None = None
    for attempt in (1, 2):
        try:
            drafted = await asker.ask(_PLAN, messages)
            messages.append(AssistantMessage(text=compact_json(drafted)))
            steps, faults = repaired(_drafts(drafted["steps"]), usual.chat_orchestrator_max_steps)
            faults += _made_up(steps, request, history, schema)
            best = Plan(steps, faults, attempt)
            problems = [fault.cause for fault in faults]
        except (ValueError, ModelError, BudgetExhaustedError) as error:
            if best:
                return replace(best, attempts=attempt)
            if attempt == 2 or not isinstance(error, ValueError):
                raise
            problems = [str(error)]
        if not problems:
            break
        messages.append(UserMessage(text=f"{' '.join(problems)} Send the whole plan again."))
    assert best
    return best


async def _request(context: PlanContext, question: UserMessage, history: History) -> UserMessage:
    window, settings = context.resources.window("planner"), context.settings
    briefing = await brief(context.tools, question.text, History(), window)
    parts = [with_earlier_work(briefing.text, context.tools, context.session_id, context.turn_id)]
    if window > SMALL_WINDOW:
        offered = (tool.spec.name for tool in Toolbox(context.tools, for_agent=True).offered())
        if others := [name for name in offered if group_of(name) not in ANSWERING_GROUPS]:
            parts.append(f"Other tools: {', '.join(others)}")
    parts.append(f"Write at most {settings.chat_orchestrator_max_steps} steps.")
    piped = cut_in_middle(question.piped, settings.chat_orchestrator_dependency_context_max_chars)
    given = "\n\n".join(filter(None, (earlier_turns_text(history.turns, 3000), piped)))
    return UserMessage(text=question.text, briefing="\n\n".join(filter(None, parts)), piped=given)


def _drafts(written: Any) -> list[Step]:
    """Read the steps that a model wrote, forgiving wrong types. Only a goal is needed."""
    if not (isinstance(written, list) and 0 < len(written) <= _MOST_DRAFTS):
        raise ValueError(f'"steps" must be a list of 1 to {_MOST_DRAFTS} steps.')
    if not all(isinstance(each, dict) and _text(each.get("goal")) for each in written):
        raise ValueError('Each step must be an object with a "goal".')
    return [
        Step(
            id=step_id(_text(each.get("id"))),
            goal=_text(each["goal"]),
            success_criteria=_text(each.get("success_criteria")),
            depends_on=[step_id(name) for name in _texts(each.get("depends_on"))],
            for_each=next(map(step_id, _texts(each.get("for_each"))), None) or None,
            item_column=shorten(_text(each.get("item_column")), 100),
            tools=_texts(each.get("tools")),
            skills=_texts(each.get("skills")),
            estimated_tokens=_count(each.get("estimated_tokens")),
        )
        for each in written
    ]


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))[:2000]
    return "" if value is None or value is False else str(value).strip()[:2000]


def _texts(value: Any) -> list[str]:
    found = map(_text, value if isinstance(value, list) else [value])
    return [text[:200] for text in found if text.lower() not in ("", "null", "none")][:50]


def _count(value: Any) -> int:
    return int(min(max(value, 0), 1_000_000)) if isinstance(value, int | float) else 0


def _made_up(
    steps: list[Step], request: UserMessage, history: History, schema: GraphSchema
) -> Iterator[PlanFault]:
    """Yield a fault for each step that names an account, CVE or the like from nowhere."""
    rows = [[each.rows, each.params] for each in evidence_of(history.turns)]
    given = held_text([request.text, request.piped, rows, "0.0.0.0/0"])
    known = held_text([given, request.briefing, [*schema.labels], [step.id for step in steps]])
    for step in steps:
        # Not the prose names, since a goal is free to speak of `cross-account-trust`.
        goal = step.goal.replace("`", "")
        guessed = [name for name in identifiers_in(goal) if not holds(given, name)]
        guessed += [name for name in names_in(goal) if not holds(known, name)]
        meant = {n for n in guessed if n.startswith("CVE-") and may_mean(request.text, n)}
        if names := [name for name in guessed if _IDENTIFYING.search(name) and name not in meant]:
            cause = f"{step.id} names {', '.join(names)}, which the request does not give."
            yield PlanFault(cause, "It runs as written.", strays=True)
