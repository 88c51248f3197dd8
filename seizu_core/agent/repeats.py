"""Notice a model that goes round in a circle, making the same calls for the same results."""

import json
from collections.abc import Sequence

from seizu_core.types.messages import AssistantMessage, Message, ToolCall, ToolMessage
from seizu_core.util.text import compact_json


def repeated_rounds(messages: Sequence[Message]) -> int:
    """Count the latest replies in a row whose calls had all been made before, to the same end."""
    results = {each.call_id: each for each in messages if isinstance(each, ToolMessage)}
    earlier: dict[str, ToolMessage] = {}
    count = 0
    for reply in (each for each in messages if isinstance(each, AssistantMessage)):
        made = {_key(call): results[call.id] for call in reply.tool_calls if call.id in results}
        is_repeat = all(
            key in earlier and result_itself(earlier[key]) == result_itself(result)
            for key, result in made.items()
        )
        count = count + 1 if made and is_repeat else 0
        earlier |= made
    return count


def result_itself(result: ToolMessage) -> dict[str, object]:
    """Return a result without the parts that depend on its place in the turn."""
    view: dict[str, object] = json.loads(result.content)
    return view | {"evidence": None, "note": None, "file": None}


def _key(call: ToolCall) -> str:
    return compact_json([call.name, call.shown_arguments()])
