"""A local client calls the core in this process."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from seizu_core.client.front_end import FrontEndClient
from seizu_core.graph.rows import DEFAULT_ROW_LIMIT, RowLimits
from seizu_core.turns.local_scope import LocalScope
from seizu_core.turns.workspace import Workspace
from seizu_core.types.events import progress_to
from seizu_core.types.running_turn import Turn
from seizu_core.types.turn_requests import Question
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import SeizuError

if TYPE_CHECKING:
    from seizu_core.client.operations.declaring import Operation
    from seizu_core.graph.port import Graph
    from seizu_core.settings import Settings
    from seizu_core.tools.tool import Tool
    from seizu_core.turns.user_scope import UserScope
    from seizu_core.types.events import Emit
    from seizu_core.types.sessions import Session
    from seizu_core.types.tool_requests import ToolRequest
    from seizu_core.types.turn_requests import Request

from seizu_core.util.time_zones import local_zone

T = TypeVar("T")


class LocalClient(FrontEndClient):
    """A server makes one of these for each request, and never closes it."""

    def __init__(self, scope: UserScope) -> None:
        self.scope = scope
        self._turns: list[Turn] = []

    @property
    def settings(self) -> Settings:
        return self.scope.settings

    async def perform(self, operation: Operation, arguments: dict[str, Any]) -> Any:
        return await operation.function(self, **arguments)

    def submit(self, request: Request) -> Turn:
        if isinstance(request, Question) and not request.timezone:
            request = replace(request, timezone=local_zone())

        async def run(emit: Emit) -> TurnResult:
            await self._open_graph_early(request, emit)
            from seizu_core.turns.run import run_here

            return await run_here(self.scope, request, emit)

        self._turns = [*(turn for turn in self._turns if turn.is_running), Turn(run)]
        return self._turns[-1]

    async def _open_graph_early(self, request: Request, emit: Emit) -> None:
        """Let the engine start while the agent is imported. The turn itself reports a failure."""
        if isinstance(request, Question) and not request.session_id:
            with suppress(SeizuError):
                await self.scope.reader(self.scope.target(request.graph), progress_to(emit))

    async def attach(self, session: Session) -> Turn | None:
        """Return None, since a turn in another local process has no log to follow."""
        return None

    async def run(
        self, request: ToolRequest[T], *, graph: str | None = None, limit: int = DEFAULT_ROW_LIMIT
    ) -> T:
        return await self.scope.run_tool(request, graph=graph, limits=RowLimits(limit))

    async def add_document(
        self, vault: str, name: str, content: bytes, origin: str, on_sent: Callable[[int], None]
    ) -> dict[str, Any]:
        from seizu_core.tools.gate import CallResult, ToolGate

        on_sent(len(content))
        context = self.scope.tool_context(self.scope.actor(), None, RowLimits(DEFAULT_ROW_LIMIT))
        arguments = {"vault": vault, "name": name, "content_base64": "", "origin": origin}
        done = await ToolGate(replace(context, upload=content)).call("vaults__add", arguments)
        assert isinstance(done, CallResult)
        return done.result

    async def graph(self, name: str | None) -> Graph:
        """Open a graph for reads that are neither checked nor masked."""
        self.scope.require("query:execute", to="read the graph directly")
        return (await self.scope.open_graph(name)).graph

    async def aclose(self) -> None:
        """Stop and save the turns that still run, and close the workspace."""
        for turn in self._turns:
            turn.stop()
            await turn.finished()
        await self.scope.workspace.close()


def open_local_client(
    settings: Settings,
    notify: Callable[[str], None] = lambda _: None,
    *,
    checks: bool = True,
    custom: Mapping[str, Tool] | None = None,
) -> LocalClient:
    """Return a client for this machine's user, with a workspace of its own."""
    workspace = Workspace(settings, checks=checks, custom=custom)
    workspace.start_tracing()
    return LocalClient(LocalScope(workspace, notify))
