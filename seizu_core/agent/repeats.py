"""Notice a model that goes round in a circle, in a turn, a step or a sub-agent's task."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from seizu_core.types.messages import AssistantMessage, Message, ToolMessage
from seizu_core.util.text import compact_json

# Limit (questions): A model is stopped once it has repeated its earlier calls {} times in a row.
_MOST_REPEATS = 2


class Repeats(NamedTuple):
    replies: int
    """This many of the latest replies only made earlier calls again, with the same results."""
    fruitless_calls: int
    """This many of the latest calls failed, or gave a result that the model already had."""

    @property
    def is_circle(self) -> bool:
        return self.replies >= _MOST_REPEATS


def repeats_in(messages: Sequence[Message]) -> Repeats:
    results = {each.call_id: each for each in messages if isinstance(each, ToolMessage)}
    calls_with: dict[str, set[str]] = {}
    replies = fruitless = 0
    for reply in (each for each in messages if isinstance(each, AssistantMessage)):
        were_made = []
        for call in (call for call in reply.tool_calls if call.id in results):
            result, made = results[call.id], compact_json([call.name, call.shown_arguments()])
            # These parts depend on the result's place in the turn.
            view = json.loads(result.content) | {"evidence": None, "note": None, "file": None}
            earlier = calls_with.setdefault(compact_json(view), set())
            # All empty results look alike, yet each new query's rules something out.
            is_sound_and_empty = view.get("rows") == [] and not view.get("warnings")
            is_known = made in earlier if is_sound_and_empty else bool(earlier)
            fruitless = fruitless + 1 if result.is_error or is_known else 0
            were_made.append(made in earlier)
            earlier.add(made)
        replies = replies + 1 if were_made and all(were_made) else 0
    return Repeats(replies, fruitless)
