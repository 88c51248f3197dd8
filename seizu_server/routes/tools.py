"""These routes call any tool as the caller's own command, through the agent's gate."""

from msgspec.structs import asdict

from seizu_core.client.operations.tool_calls import ToolOperations
from seizu_core.graph.rows import RowLimits
from seizu_core.tools.registry import Toolbox
from seizu_core.types.frozen import Frozen
from seizu_server.routes.common import Json, ThePage, TheScope, listing
from seizu_server.routes.operations import router_of

router = router_of("tools", ToolOperations.declared())


class ToolEntry(Frozen):
    name: str
    description: str
    parameters: Json
    effect: str | None
    permissions: list[str]


@router.get("/tools", response_model=listing("tools", ToolEntry))
async def list_tools(scope: TheScope, page: ThePage) -> Json:
    """List the tools that the caller may use, except the saved queries."""
    offered = Toolbox(scope.tool_context(scope.actor(), None, RowLimits(1))).offered()
    entries = [
        ToolEntry(**asdict(tool.spec), effect=tool.effect, permissions=[*tool.permissions])
        for tool in offered
    ]
    return page.of("tools", entries)
