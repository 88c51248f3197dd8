"""A client's vaults, as its own commands reach them."""

import base64

import pytest

from seizu_core.graph.rows import RowLimits
from tests.support.acting import Agent

KEYS = "# Key rotation\n\nRotate every access key in 90 days. See [leavers](leavers.md).\n"
LEAVERS = "# Leavers\n\nWhen a leaver goes, remove them from `i-0c2b9554b46afead5`.\n"


def encoded(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


class Keeper(Agent):
    async def adds(self, name, content, vault="team", origin="here"):
        sent = {"name": name, "content_base64": encoded(content), "origin": origin}
        return await self.does("vaults__add", vault=vault, **sent)

    async def reads(self, verb, **arguments):
        tool, limits = f"knowledge__{verb}", RowLimits(1000)
        return await self.client.read_with_tool(tool, arguments, graph=None, limits=limits)

    async def column(self, name, verb, **arguments):
        found = await self.reads(verb, **{"vault_ids": ["team"]} | arguments)
        return [row[found.columns.index(name)] for row in found.rows]

    async def finds(self, text, **more):
        return await self.column("title", "search", text=text, **more)


@pytest.fixture
def keeper_with(agent_with, provider):
    """The first one makes the vault `team`, with two documents."""

    async def opened(**settings):
        keeper = Keeper((await agent_with(**settings)).client, provider)
        if not opened.count:
            await keeper.does("vaults__create", name="team", description="Our runbooks.")
            await keeper.adds("docs/keys.md", KEYS)
            await keeper.adds("docs/leavers.md", LEAVERS)
        opened.count += 1
        return keeper

    opened.count = 0
    return opened


@pytest.fixture
async def keeper(keeper_with):
    return await keeper_with()
