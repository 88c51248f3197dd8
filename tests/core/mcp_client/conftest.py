"""A caller of external tools that needs no model and no graph, and so starts at once."""

import json

import pytest
from msgspec.structs import replace

from seizu_core import load_settings
from seizu_core.graph.rows import RowLimits
from seizu_core.tools.context import Edit, Output
from seizu_core.tools.registry import Toolbox
from seizu_core.turns.local_scope import LocalScope
from seizu_core.turns.workspace import Workspace
from tests.support.mcp_servers import Tickets


class Caller:
    def __init__(self, workspace):
        self.workspace = workspace
        scope = LocalScope(workspace)
        self.context = scope.tool_context(scope.actor(), None, RowLimits(100, 200_000))

    async def tool(self, name):
        name = name if name.startswith("ext__") else f"ext__tickets__{name}"
        toolbox = Toolbox(self.context, for_agent=True)
        await toolbox.discover([name])
        return toolbox.get(name)

    async def __call__(self, name, answered=(), /, **arguments):
        """A read's rows, or the result of a change that was approved."""
        context = replace(self.context, answered=answered)
        output = await (await self.tool(name)).run(context, arguments)
        if isinstance(output, Edit):
            return await output.effect()
        return output.result if isinstance(output, Output) else output


@pytest.fixture
def tickets(tmp_path):
    with Tickets(tmp_path) as server:
        yield server


@pytest.fixture
async def caller_with():
    opened = []

    def caller(*servers, **settings):
        usual = {"mcp_external_enabled": True, "mcp_external_proxies": json.dumps(servers)}
        opened.append(Workspace(load_settings(**usual | settings)))
        return Caller(opened[-1])

    yield caller
    for workspace in opened:
        await workspace.close()
