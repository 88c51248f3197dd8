"""Join the deltas of a stream into one reply."""

import json
import secrets
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import Any

from msgspec import Struct, field

from seizu_core.models.port import (
    Accepted,
    CallDelta,
    Delta,
    Finish,
    StateDelta,
    TextDelta,
    ThinkingDelta,
    TokenCounts,
)
from seizu_core.types.messages import (
    AssistantMessage,
    Part,
    ProviderState,
    StateKind,
    TextPart,
    ThinkingPart,
    ToolCall,
    parse_json,
)
from seizu_core.util.errors import ModelError
from seizu_core.util.text import valid_unicode

MAX_CALLS = 128  # Limit (models): A call fails if it streams over {} tool calls.
MAX_REPLY_CHARS = 4_000_000  # Limit (models): A call fails if it streams over {} characters.


class _Text(Struct):
    """This collects text whose pieces may end between the two halves of an escaped emoji."""

    pieces: list[str] = []
    half: str = ""
    state: dict[str, Any] = {}

    def add(self, piece: str) -> str:
        piece, self.half = self.half + piece, ""
        if piece and "\ud800" <= piece[-1] <= "\udbff":
            piece, self.half = piece[:-1], piece[-1]
        self.pieces.append(valid_unicode(piece))
        return self.pieces[-1]

    def part(self) -> Part:
        return TextPart(text="".join(self.pieces), provider_state=self.state)


class _Thinking(_Text):
    def part(self) -> Part:
        return ThinkingPart(text="".join(self.pieces))


class _Call(Struct):
    id: str = ""
    name: str = ""
    pieces: list[str] = []
    state: dict[str, Any] = {}

    def part(self) -> Part:
        return ToolCall(
            id=valid_unicode(self.id),
            name=valid_unicode(self.name),
            arguments=valid_unicode("".join(self.pieces)),
            provider_state=self.state,
        )


class _State(Struct):
    kind: StateKind
    values: dict[str, Any] = {}
    pieces: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def part(self) -> Part:
        texts = {name: valid_unicode("".join(pieces)) for name, pieces in self.pieces.items()}
        return ProviderState(kind=self.kind, data=self.values | texts)


class ReplyAssembler:
    """This collects a reply. A value of the wrong type raises TypeError or ValueError."""

    def __init__(self) -> None:
        self.accepted = Accepted()
        self.finish: Finish | None = None
        self.usage: TokenCounts | None = None
        self.size = 0
        """This counts the characters of text, thinking and arguments."""
        self.began = False
        self.has_text = False
        self._parts: dict[Hashable, Any] = {}
        self._calls = 0
        self._state_size = 0

    def add(self, delta: Delta) -> str:
        """Return the text or thinking of this delta that is ready to be shown."""
        shown = ""
        self.began |= not isinstance(delta, Accepted)
        match delta:
            case Accepted():
                self.accepted = delta
            case Finish():
                self.finish = delta
            case TokenCounts():
                self.usage = delta
            case ThinkingDelta():
                thinking = self._parts.setdefault(("thinking", delta.part), _Thinking())
                shown = thinking.add(delta.text)
            case TextDelta():
                text = self._parts.setdefault(("text", delta.part), _Text())
                shown = text.add(delta.text)
                text.state |= self._storable(delta.state)
                self.has_text |= bool(shown.strip())
            case CallDelta():
                self._add_call(delta)
            case StateDelta():
                self._add_state(delta)
        self.size += len(shown)
        size = max(self.size, self._state_size, len(self._parts) * 100)
        if size > MAX_REPLY_CHARS or self._calls > MAX_CALLS:
            raise ModelError(
                f"The model's reply passed {MAX_REPLY_CHARS:,} characters or {MAX_CALLS} calls.",
                hint="Set CHAT_LLM_MAX_TOKENS, or use another model.",
            )
        return shown

    def message(self, model: str, used_ids: Collection[str]) -> AssistantMessage:
        """Return the reply. A call whose id is missing or already in use gets a new one."""
        taken, parts = {"", *used_ids}, []
        for part in (each.part() for each in self._parts.values()):
            if isinstance(part, ToolCall):
                if part.id in taken:
                    part = part.model_copy(update={"id": f"call_{secrets.token_hex(8)}"})
                taken.add(part.id)
            parts.append(part)
        return AssistantMessage(parts=parts, model=model, prefix=self.accepted.prefix)

    def _add_call(self, delta: CallDelta) -> None:
        if ("call", delta.part) not in self._parts:
            self._calls += 1
        call = self._parts.setdefault(("call", delta.part), _Call())
        call.id, call.name = call.id or _text(delta.id), call.name or _text(delta.name)
        call.pieces.append(_text(delta.arguments))
        call.state |= self._storable(delta.state)
        self.size += len(delta.arguments)

    def _add_state(self, delta: StateDelta) -> None:
        state = self._parts.setdefault((delta.kind, delta.part), _State(delta.kind))
        state.values |= self._storable(delta.values)
        for name, piece in delta.pieces.items():
            state.pieces[name].append(_text(piece))
            self._state_size += len(piece)

    def _storable(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """Check and count state that the provider wants back, since it will be stored."""
        if not state:
            return {}
        text = json.dumps(state)
        self._state_size += len(text)
        return dict(parse_json(text))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("Text was expected.")
    return value
