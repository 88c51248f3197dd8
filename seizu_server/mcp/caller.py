"""A caller holds who is calling, and what differs between stdio and a server."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from msgspec.structs import replace

from seizu_core.graph.rows import RowLimits
from seizu_core.tools.context import Conversation, ToolContext
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Emit
from seizu_core.types.sessions import MCP
from seizu_core.types.turn_requests import Request
from seizu_core.types.turn_result import TurnResult
from seizu_server.mcp.approving import Approver


class Caller:
    """This is the one user of `seizu mcp`. A server has a subclass."""

    approver: Callable[..., Approver] = Approver
    has_chat = True

    def __init__(self, scope: UserScope, graph: str | None = None) -> None:
        self.scope = scope
        self.graph = graph

    async def run_turn(self, request: Request, emit: Emit) -> TurnResult:
        """Run a turn to its result. Cancelling this stops the turn."""
        from seizu_core.turns.run import run_here

        return await run_here(self.scope, request, emit)

    def time_limit(self) -> AbstractAsyncContextManager[object]:
        """Limit the time of one tool call, not counting any wait for the user."""
        return nullcontext()

    def context(self) -> ToolContext:
        """Return the context of the user's own read, which the audit log marks as from MCP."""
        scope, settings = self.scope, self.scope.settings
        scope.services.catch_up()
        limits = RowLimits.for_agent(settings)
        context = scope.tool_context(scope.actor(), None, limits)
        return replace(context, conversation=conversation(MCP, "", by_user=True))

    async def on_graph(self, context: ToolContext, is_needed: bool) -> ToolContext:
        """Open the graph if it is needed or named. A named one decides on the demo's vault."""
        if not (is_needed or self.graph):
            return context
        reader = await self.scope.reader(self.scope.target(self.graph), lambda _: None)
        return replace(context, graph=reader)


def conversation(session_id: str, turn_id: str, *, by_user: bool = False) -> Conversation:
    """Return the conversation of an MCP call, which can never bypass a confirmation."""
    return Conversation(session_id, turn_id, lambda _: None, lambda _: None, by_user=by_user)
