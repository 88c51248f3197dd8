"""Make a client's change. It waits as a confirmation, and may be sent again to any server."""

import asyncio
import json
from contextlib import suppress

from mcp import types
from msgspec.structs import replace

from seizu_core.store.sessions import new_id
from seizu_core.tools.context import ToolContext
from seizu_core.tools.gate import CallResult
from seizu_core.tools.tool import Json
from seizu_core.turns.holding import holding_session
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.changes import Confirmation
from seizu_core.types.messages import AssistantMessage, ToolMessage
from seizu_core.types.sessions import MCP
from seizu_core.util.errors import SessionBusyError, ToolError
from seizu_server.mcp.approving import Approver
from seizu_server.mcp.caller import Caller, conversation
from seizu_server.mcp.offering import gate_for
from seizu_server.mcp.replies import how_to_approve, reply

_PAUSES = (0.05, 0.1, 0.2, *[0.5] * 40)
_TURNS_LOOKED_AT = 50


async def change(
    caller: Caller, approver: Approver, name: str, arguments: Json
) -> types.CallToolResult:
    while isinstance(outcome := await _attempt(caller, name, arguments), Confirmation):
        if await approver.put([outcome]):
            continue
        if not caller.has_chat:
            raise ToolError(
                "Nothing was changed: the user was not asked, and cannot approve it elsewhere.",
                hint="With CHAT_ENABLED=false, a change needs a client that can elicit.",
            )
        after = "Approving makes it. Once they have decided, the same call tells what came of it."
        waiting = {"confirmation_required": True, "note": f"{how_to_approve([outcome])} {after}"}
        return reply(waiting | outcome.model_dump())
    return reply(outcome)


async def _attempt(caller: Caller, name: str, arguments: Json) -> Json | Confirmation:
    """Try the change while holding the session, since an approval may be making it too."""
    scope = caller.scope

    async def alone() -> Json | Confirmation:
        with holding_session(scope.workspace, session_id):
            return await _through_gate(scope, context, session_id, name, arguments)

    async with caller.time_limit():
        context = await caller.on_graph(caller.context(), is_needed=True)
        session_id = scope.sessions.for_mcp(scope.target(caller.graph))
        for pause in _PAUSES:
            with suppress(SessionBusyError):
                return await alone()
            await asyncio.sleep(pause)
        return await alone()


async def _through_gate(
    scope: UserScope, context: ToolContext, session_id: str, name: str, arguments: Json
) -> Json | Confirmation:
    """Call the gate. Repeats of a call are one turn, until one has been told its outcome."""
    confirmations, outcome = scope.confirmations(), None
    earlier = confirmations.awaited(session_id, MCP, name, arguments)
    turn_id = earlier.turn_id if earlier else new_id()
    try:
        if earlier and earlier.status == "executed":
            return _made_elsewhere(scope, earlier)
        gate = gate_for(replace(context, conversation=conversation(session_id, turn_id)))
        outcome = await gate.call(name, arguments, MCP, turn_id)
        assert isinstance(outcome, CallResult | Confirmation), "a change gives no evidence"
        return outcome.result if isinstance(outcome, CallResult) else outcome
    finally:
        if earlier and not isinstance(outcome, Confirmation):
            confirmations.release(session_id, turn_id, MCP)


def _made_elsewhere(scope: UserScope, asked: Confirmation) -> Json:
    """Return the result from the turn that carried the approval out."""
    result: Json = {}
    after = scope.sessions.get(asked.session_id).turns - _TURNS_LOOKED_AT
    for turn in scope.turns.of_session(asked.session_id, max(after, 0)):
        match turn.messages:
            case [_, AssistantMessage(tool_calls=[call]), ToolMessage() as outcome, *_] if (
                turn.created_at >= asked.created_at
                and (call.name, call.shown_arguments()) == (asked.tool_name, asked.arguments)
            ):
                result = json.loads(outcome.content)
                if outcome.is_error:
                    raise ToolError(f"The user approved this, and it failed: {result['error']}")
    note = "The user approved this, and it was carried out then. This call changed nothing more."
    return {"already_carried_out": True, "note": note, "confirmation_id": asked.id} | result
