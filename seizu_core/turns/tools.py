"""Open the graph and the tools of an admitted turn, or of one of its steps."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.context.tokens import BYTES_PER_TOKEN
from seizu_core.graph.rows import RowLimits
from seizu_core.models.choice import context_window, facts_of
from seizu_core.store.jobs import Jobs
from seizu_core.tools.context import ToolContext
from seizu_core.turns.admission import actor_for
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Emit, progress_to
from seizu_core.types.profiles import StageModels
from seizu_core.types.results import Remark
from seizu_core.types.running_turn import STOPPED
from seizu_core.util.errors import PermissionDeniedError, SeizuError

if TYPE_CHECKING:
    from seizu_core.agent.planning.runner import StepRunner


class AccessLostError(SeizuError):
    code = "access_lost"


ACCESS_LOST = Remark(
    code=AccessLostError.code,
    message="Your access was changed during this turn, so it was stopped.",
)


class JobContext(Struct):
    """A turn that a server admitted has this. Such a turn is saved and announced already."""

    id: str
    remote_runner: "StepRunner | None" = None
    why_stopped: Remark = STOPPED


class TurnTools:
    def __init__(
        self, scope: UserScope, spec: TurnSpec, emit: Emit, job: JobContext | None
    ) -> None:
        self.actor = actor_for(scope, spec)
        self._scope = scope
        self._spec = spec
        self._emit = emit
        self._job = job

    async def tools_for(self, stage_models: StageModels) -> tuple[ToolContext, int]:
        """Return the tools, and the bytes that one result may take: a quarter of the window."""
        settings = self._scope.settings
        window = context_window(settings, facts_of(settings, stage_models.base.model))
        quarter = window * BYTES_PER_TOKEN // 4
        return await self.tools(min(quarter, settings.seizu_inline_result_bytes)), quarter

    async def tools(self, result_bytes: int) -> ToolContext:
        scope = self._scope
        reader = await scope.reader(self._spec.graph, progress_to(self._emit))
        scope.services.catch_up()
        tools = replace(
            scope.tool_context(self.actor, reader, RowLimits.for_agent(scope.settings)),
            text_chars=result_bytes,
            is_headless=self._spec.origin != "interactive",
            timezone=self._spec.timezone,
        )
        return replace(tools, checkpoint=self._checkpoint) if self._job else tools

    def _checkpoint(self) -> None:
        """Raise if the turn is no longer wanted, or its user has lost a permission meanwhile."""
        assert self._job
        if not Jobs(self._scope.database).is_still_wanted(self._job.id):
            raise asyncio.CancelledError
        self.check_access()

    def check_access(self) -> None:
        with suppress(PermissionDeniedError):
            if actor_for(self._scope, self._spec).can(*self.actor.permissions):
                return
        raise AccessLostError(ACCESS_LOST.message)
