"""Apply Claude's rules for caching and thinking, which hold in every wire format."""

from msgspec.structs import asdict

from seizu_core.models.facts import ModelFacts
from seizu_core.models.port import ModelRequest
from seizu_core.models.providers.replay import Replay
from seizu_core.models.providers.wire import Features, Json
from seizu_core.models.reasoning import Reasoning
from seizu_core.types.messages import AssistantMessage
from seizu_core.util.text import compact_json

SYSTEM = -1
CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
_BYTES_PER_PROSE_TOKEN = 4


def cache_marks(request: ModelRequest, sent: Replay, features: Features) -> set[int]:
    """Return the indexes of the messages to mark, with SYSTEM for the system prompt.

    They are the system prompt, the end of the last request, and the end of what will last of this
    one. Claude looks back only twenty blocks from a mark, and one round of calls can be longer.
    """
    if request.cache_min_tokens is None or not features.use("cache_control"):
        return set()
    lasting = sent.messages[: sent.lasting]
    replies = [i for i, message in enumerate(lasting) if isinstance(message, AssistantMessage)]
    marks = {len(lasting) - 1}
    if replies:  # The notes of the last request came after its mark.
        last = lasting[replies[-1]]
        marks.add(replies[-1] - _notes_before(last) - 1)
    # A mark on too short a prefix is ignored, so an estimate is enough here.
    fixed = request.system + "".join(compact_json(asdict(tool)) for tool in sent.tools)
    is_long = len(fixed.encode()) / _BYTES_PER_PROSE_TOKEN >= request.cache_min_tokens
    return marks | {SYSTEM} if is_long else marks - {SYSTEM}


def allowed_reasoning(reasoning: Reasoning, sent: Replay) -> Reasoning:
    if reasoning.budget and sent.has_foreign_round:
        return Reasoning(dropped="it cannot start to think in a turn that another model began")
    return reasoning


def will_think(facts: ModelFacts, reasoning: Reasoning) -> bool:
    if reasoning.level:
        return reasoning.level != "none"
    return bool(reasoning.budget) or facts.thinks_by_default


def is_returnable(block: Json, facts: ModelFacts) -> bool:
    """Return True if a thinking block may be sent back. Only Claude requires a signature."""
    return bool(block.get("signature") or block.get("data") or not facts.provider)


def _notes_before(message: object) -> int:
    if not (isinstance(message, AssistantMessage) and message.model):
        return 0
    return sum(1 + _notes_before(note) for note in message.steering)
