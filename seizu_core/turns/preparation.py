"""Get a turn ready for its model: the history, the briefing and the budget."""

import asyncio
from collections.abc import Iterator

from seizu_core.agent.briefing import brief, system_prompt
from seizu_core.agent.budget.ledger import Ledger
from seizu_core.agent.budget.limits import run_limits
from seizu_core.agent.budget.quote import Quote
from seizu_core.agent.context.digest import Digest, has_piped_input
from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.context.history import (
    History,
    briefing_budget,
    history_budget,
    summary_budget,
)
from seizu_core.agent.context.tokens import TokenCounter
from seizu_core.agent.memory import with_earlier_work
from seizu_core.agent.model_call import ModelResources
from seizu_core.models.choice import context_window, facts_of
from seizu_core.models.pool import ModelPool
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.settings import Settings
from seizu_core.store.turns import Turns
from seizu_core.store.working_state import WorkingState
from seizu_core.tools.context import ToolContext
from seizu_core.turns.holding import holding_session
from seizu_core.turns.selection import select_models
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Emit, NoticeEvent
from seizu_core.types.messages import UserMessage
from seizu_core.types.profiles import StageModels
from seizu_core.types.sessions import Session, StoredTurn
from seizu_core.types.turn_requests import Selection
from seizu_core.util.errors import UsageError
from seizu_core.util.text import counted

_LEAST_HISTORY = 2000  # One question on a tiny budget must not wipe the session's memory.


async def first_prompt(
    spec: TurnSpec,
    start: UserMessage | StoredTurn,
    endpoint: Endpoint,
    ledger: Ledger,
    tools: ToolContext,
    emit: Emit,
) -> tuple[UserMessage | StoredTurn, Prompt]:
    """Return the question with its briefing, and the prompt. A paused turn keeps its briefing."""
    question = start.asked if isinstance(start, StoredTurn) else start
    # With this many tokens of history, a turn can still pay for a few uncached calls.
    everything = Quote(endpoint.facts, 0, 0).input_within(ledger.left(final=False), 0)
    affordable = max(_LEAST_HISTORY, everything / 4)
    history = await _history(tools, spec, endpoint, affordable, emit)
    briefing = await brief(tools, question.text, history, endpoint.window)
    if isinstance(start, UserMessage):
        told = briefing.text
        if spec.new_title is None:
            told = with_earlier_work(told, tools, spec.session_id, spec.turn_id)
        start = question.model_copy(update={"briefing": told, "briefed": briefing.covers})
    return start, Prompt(system_prompt(tools), briefing.tools, history)


async def _history(
    tools: ToolContext, spec: TurnSpec, endpoint: Endpoint, affordable: float, emit: Emit
) -> History:
    """Return the history that fits, reading only the turns since the last compaction."""
    if spec.new_title is not None:
        return History()
    settings, state = tools.settings, WorkingState(tools.database, spec.session_id)
    digest = state.get("digest", Digest) or Digest()
    turns = Turns(tools.database).of_session(spec.session_id, after=digest.through_turn)
    stored = History(digest, [turn for turn in turns if turn.id != spec.turn_id])
    history = await asyncio.to_thread(
        stored.within,
        int(min(history_budget(settings, endpoint.window), affordable)),
        settings,
        TokenCounter(endpoint.facts),
        briefing_budget(settings, endpoint.window),
    )
    if history.digest != digest:
        state.put("digest", history.digest)
    if settings.chat_llm_history_compaction and (gone := len(stored.turns) - len(history.turns)):
        message = f"Condensed {counted(gone, 'earlier turn')} for the model. No evidence is lost."
        if any(map(has_piped_input, stored.turns[:gone])):
            message += " It no longer sees the input that was piped to them."
        emit(NoticeEvent(code="compacted", message=message))
    return history


async def compact(scope: UserScope, session: Session, wanted: Selection) -> int:
    """Condense all but the latest turn now. Returns how many turns that was."""
    settings, state = scope.settings, WorkingState(scope.database, session.id)
    if (stage_models := select_models(scope, wanted, session)) is None:
        raise UsageError("There is no model, so there is no context to condense.")
    facts = facts_of(settings, stage_models.base.model)
    room = summary_budget(settings, history_budget(settings, context_window(settings, facts)))
    with holding_session(scope.workspace, session.id):
        scope.sessions.get(session.id)  # It may have been deleted before it was held.
        digest = state.get("digest", Digest) or Digest()
        turns = scope.turns.of_session(session.id, after=digest.through_turn)[:-1]
        counter = TokenCounter(facts)
        state.put("digest", await asyncio.to_thread(digest.adding, turns, counter, room))
    return len(turns)


def open_resources(
    settings: Settings, stage_models: StageModels, models: ModelPool
) -> ModelResources:
    """Open the turn's ledger. This raises before anything is spent if a model has no key."""
    for name in stage_models.models("assistant"):
        models.endpoint(name)
    ledger = Ledger(run_limits(settings, stage_models), settings)
    return ModelResources(settings, stage_models, models, ledger)


def ineffective_choices(
    settings: Settings, spec: TurnSpec, endpoint: Endpoint
) -> Iterator[NoticeEvent]:
    """Yield a notice for each choice of the user's that cannot have the effect they expect."""
    hint, stage_models = "SEIZU_MODEL_FACTS can state", spec.lineup
    assert stage_models
    if "assistant" in stage_models.chosen_efforts and not endpoint.facts.efforts:
        message = (
            f"{endpoint.name} is not known to reason, so no effort is sent. {hint} that it does."
        )
        yield NoticeEvent(code="effort_unsupported", message=message)
    if not (asked_cap := spec.budget_usd or settings.asked_budget_usd):
        return
    if not endpoint.facts.rates:
        message = f"{endpoint.name} has no known price, so only tokens bound the turn. {hint} one."
        yield NoticeEvent(code="unpriced", message=message)
    elif stage_models.cost_cap_usd != asked_cap:
        is_own = stage_models.cost_cap_usd != settings.chat_run_cost_budget_usd
        holder = f"The profile {stage_models.profile}" if is_own else "The server"
        message = f"{holder} has a lower cost cap, which applies."
        yield NoticeEvent(code="profile_cap", message=message)
