"""Run one step of a turn that another process runs, on the part of the budget that it lent."""

import asyncio
from contextlib import aclosing

from msgspec.structs import replace

from seizu_core.agent.budget.ledger import Ledger
from seizu_core.agent.model_call import ModelResources
from seizu_core.agent.planning.context import PlanContext
from seizu_core.agent.planning.shares import loan_of
from seizu_core.agent.planning.worker import run_step
from seizu_core.models.pool import ModelPool
from seizu_core.store.steps import Steps
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.tools import JobContext, TurnTools
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Emit, StepEvent
from seizu_core.util.errors import SeizuError

_TIMEOUT = "CHAT_ORCHESTRATOR_DISTRIBUTED_STEP_TIMEOUT_SECONDS"


async def run_distributed_step(
    scope: UserScope, spec: TurnSpec, emit: Emit, job: JobContext, number: int, seconds: float
) -> None:
    assert spec.lineup, "only a model makes a plan"
    settings, steps = scope.settings, Steps(scope.database, spec.turn_id)
    step = steps.all()[number - 1]
    try:
        async with aclosing(ModelPool(settings)) as models, asyncio.timeout(seconds):
            tools, _ = await TurnTools(scope, spec, emit, job).tools_for(spec.lineup)
            resources = ModelResources(
                settings, spec.lineup, models, Ledger(loan_of(step), settings)
            )
            context = PlanContext(
                resources, tools, spec.session_id, spec.turn_id, emit, spec.bypass
            )
            await run_step(replace(context, is_remote=True), step.id)
        return
    except TimeoutError:
        reason = f"It was stopped after {seconds:g} s. See {_TIMEOUT}."
    except SeizuError as error:
        reason = str(error)
    steps.save(failed := steps.get(step.id).changed(status="failed", reason=reason))
    emit(StepEvent(step=failed))
