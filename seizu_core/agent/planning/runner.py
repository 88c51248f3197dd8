"""Say where a step runs. Only ids pass, since its inputs and result are in the store."""

from typing import Protocol

from msgspec import Struct

from seizu_core.agent.planning.context import PlanContext
from seizu_core.agent.planning.worker import run_step


class StepRef(Struct, frozen=True):
    session_id: str
    turn_id: str
    step_id: str


class StepRunner(Protocol):
    async def run(self, step: StepRef) -> None:
        """Return when the step is over, or waits for an approval. Cancelling stops it."""
        ...


class LocalRunner:
    """This runs a step in the turn's own process."""

    def __init__(self, context: PlanContext) -> None:
        self._context = context

    async def run(self, step: StepRef) -> None:
        await run_step(self._context, step.step_id)
