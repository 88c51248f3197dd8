"""Runs a session of the agent for an activity, and judges whether its answer is complete."""

import asyncio
from collections.abc import Iterator

from msgspec import Struct

from seizu_core.automation.context import ActivityContext
from seizu_core.plugins.skill_library import skills_of
from seizu_core.settings import Settings
from seizu_core.turns.jobs.admission import admit
from seizu_core.turns.selection import select_models
from seizu_core.types.messages import ToolMessage
from seizu_core.types.results import Remark
from seizu_core.types.running_turn import STOPPED
from seizu_core.types.sessions import StoredTurn
from seizu_core.types.turn_requests import Question, Selection
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import UsageError
from seizu_core.workflows.activity_types import AgentChatParameters, SessionParameters
from seizu_core.workflows.runs import Runs

LEAST_USD = 0.01
"""With less than this left, no session starts."""


class SessionRequest(Struct, frozen=True):
    text: str
    rows: str
    """The model is shown these in a fence, as data."""
    title: str
    budget_usd: float | None
    bypass: bool = False
    number: int = 0
    """This tells the sessions of one activity apart."""


def session_seconds(settings: Settings, given: SessionParameters) -> float:
    return 60 * (given.timeout_minutes or 0) or settings.seizu_schedule_timeout_seconds


def session_cap(context: ActivityContext) -> float | None:
    """Return the most that one turn may cost, or raise UsageError if no session can run."""
    if not context.scope.settings.chat_enabled:
        raise UsageError("No chat runs, since CHAT_ENABLED is false.")
    stage_models = select_models(context.scope, Selection())
    # With no model a saved query answers, which would ignore an input's rows and a skill.
    if stage_models is None and not context.workflow.is_shorthand:
        raise UsageError(f"{context.activity.type} needs a model.", hint="Run `seizu init`.")
    return stage_models.cost_cap_usd if stage_models else None


async def run_session(
    context: ActivityContext, given: SessionParameters, request: SessionRequest
) -> TurnResult:
    scope, run, name = context.scope, context.run, context.activity.output
    runs = Runs(scope.database)
    skill = given.skill and skills_of(scope.services).get(given.skill).id
    if not runs.is_open(run.id, name):
        return TurnResult(outcome="failure", errors=[STOPPED])
    question = Question(
        f"Load the skill {skill} and follow it. {request.text}" if skill else request.text,
        request.rows,
        context.workflow.graph,
        bypass=request.bypass,
        budget_usd=request.budget_usd,
        origin="scheduled" if context.workflow.is_shorthand else "workflow",
        title=f"{request.title} (run {run.number})",
        timeout_seconds=session_seconds(scope.settings, given),
    )
    job, _ = admit(scope, question, f"run:{run.id}:{name}:{request.number}")
    runs.add_session(run.id, name, job.session_id)  # The run must know it if this process dies.
    result = await context.host.run(job.id)
    if (own := asyncio.current_task()) and own.cancelling():  # The host took that to save the turn.
        raise asyncio.CancelledError
    result = result or TurnResult(outcome="failure", errors=[STOPPED])
    if given.timeout_minutes:
        late = f"It was stopped after {given.timeout_minutes:g} min. See timeout_minutes."
        errors = [
            Remark(code=e.code, message=late) if e.code == "turn_timeout" else e
            for e in result.errors
        ]
        result = result.model_copy(update={"errors": errors})
    turn = scope.turns.latest(job.session_id)
    gaps = [*_gaps(scope.settings, turn, skill, request.rows)] if turn and result.answer else []
    # The model may say that rows were cut, but one beyond the cut would never be news.
    # A repo's news is in its input, and one with many alerts must still get its report.
    codes = {caveat.code for caveat in result.caveats}
    is_cut = isinstance(given, AgentChatParameters) and "truncated" in codes
    is_short = gaps or is_cut or (request.rows and "context_cut" in codes)
    outcome = "partial" if result.outcome == "success" and is_short else result.outcome
    judged = {"session_id": job.session_id, "outcome": outcome, "caveats": [*result.caveats, *gaps]}
    return result.model_copy(update=judged)


def _gaps(settings: Settings, turn: StoredTurn, skill: str | None, rows: str) -> Iterator[Remark]:
    if skill and not _has_loaded(turn, skill):
        yield Remark(code="skill_unused", message=f"The model did not load {skill}.")
    if turn.plan and len(rows) > settings.chat_orchestrator_dependency_context_max_chars:
        yield Remark(code="context_cut", message="The plan was made from a part of the input.")


def _has_loaded(turn: StoredTurn, skill: str) -> bool:
    said = (message for messages in turn.conversations.values() for message in messages)
    loads = (m for m in said if isinstance(m, ToolMessage) and m.tool == "skills__load")
    is_planned = any(skill in step.skills for step in turn.plan)
    return is_planned or any(skill in load.content and not load.is_error for load in loads)
