"""Hold what one process needs to work on a turn's plan."""

from functools import cache
from importlib.resources import files

from msgspec import Struct

from seizu_core.agent.context.tokens import BYTES_PER_TOKEN
from seizu_core.agent.model_call import ModelResources
from seizu_core.settings import Settings
from seizu_core.store.steps import Steps
from seizu_core.tools.context import ToolContext
from seizu_core.types.events import Emit
from seizu_core.types.profiles import Phase


class PlanContext(Struct, frozen=True):
    resources: ModelResources
    tools: ToolContext
    session_id: str
    turn_id: str
    emit: Emit
    bypass: bool = False
    is_remote: bool = False
    """The step runs in another process, whose ledger holds only what the turn lent to it."""

    @property
    def steps(self) -> Steps:
        return Steps(self.tools.database, self.turn_id)

    @property
    def settings(self) -> Settings:
        return self.resources.settings

    def window_chars(self, phase: Phase) -> int:
        """Return the context window of the stage's model, in characters."""
        return self.resources.window(phase) * BYTES_PER_TOKEN


@cache
def instructions(stage: str) -> str:
    return (files(__package__) / "prompts" / f"{stage}.md").read_text("utf-8").strip()
