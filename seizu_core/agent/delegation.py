"""Let an agent hand a task to the sandbox's sub-agent."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from seizu_core.agent.budget.account import TurnAccount
from seizu_core.agent.model_call import ModelResources
from seizu_core.agent.transcript import Transcript
from seizu_core.tools.context import ToolContext
from seizu_core.types.events import Emit


def with_delegation(
    context: ToolContext, resources: ModelResources, transcript: Transcript, emit: Emit
) -> ToolContext:
    """Return the context of an agent's tools, which spend from the same budget as the agent."""
    context = replace(context, account=TurnAccount(resources.ledger, transcript))

    async def delegate(task: str, given: str, tools: Sequence[str]) -> dict[str, Any]:
        from seizu_core.agent.sub_agent import SubAgent

        return await SubAgent(context, resources, transcript, emit).work(task, given, tools)

    assert context.conversation
    return replace(context, conversation=replace(context.conversation, delegate=delegate))
