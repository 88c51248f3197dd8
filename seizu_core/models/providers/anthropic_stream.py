"""Decode a reply in Anthropic's Messages format."""

import json
from collections.abc import Hashable, Iterator

from seizu_core.models.port import (
    CallDelta,
    Delta,
    Finish,
    StateDelta,
    TextDelta,
    ThinkingDelta,
    TokenCounts,
)
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.providers.wire import Json, count_in, finish_reason

_COUNTS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)


class MessagesDecoder:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._counts = dict.fromkeys(_COUNTS, 0)
        self._blocks = 0
        self._parts: dict[Hashable, int] = {}
        """This has the latest block of each index, since a gateway may give several the same."""
        self._inputs: dict[int, str] = {}
        """These calls began with their input, which counts only if none is streamed."""
        self._has_thought = False
        self._is_new_thought = False

    def read(self, event: Json) -> Iterator[Delta]:
        match event["type"]:
            case "message_start":  # Its count of output is only that of the first piece.
                yield self._usage({**(event["message"].get("usage") or {}), "output_tokens": 0})
            case "content_block_start":
                self._blocks += 1
                self._parts[event.get("index")] = self._blocks
                yield from self._block(self._blocks, event["content_block"])
            case "content_block_delta":
                part = self._parts.get(event.get("index"), self._blocks)
                yield from self._delta(part, event["delta"])
            case "message_delta":
                yield self._usage(event.get("usage"))
                yield from self._finish(event["delta"])
            case "message":  # The server ignored `stream`.
                for index, block in enumerate(event["content"]):
                    yield from self._block(index, block)
                yield self._usage(event.get("usage"))
                yield from self._finish(event)

    def _block(self, index: int, block: Json) -> Iterator[Delta]:
        match block["type"]:
            case "text":
                yield TextDelta(block.get("text") or "", index)
            case "thinking":
                self._is_new_thought = True
                yield StateDelta("thinking_block", index, block)
                yield from self._thinking(index, block.get("thinking") or "")
            case "redacted_thinking":
                yield StateDelta("thinking_block", index, block)
            case "tool_use":
                if block.get("input"):
                    self._inputs[index] = json.dumps(block["input"])
                yield CallDelta(index, block.get("id") or "", block["name"])

    def _delta(self, index: int, delta: Json) -> Iterator[Delta]:
        match delta["type"]:
            case "text_delta":
                yield TextDelta(delta["text"], index)
            case "thinking_delta":
                yield from self._thinking(index, delta["thinking"])
            case "signature_delta":
                yield StateDelta("thinking_block", index, pieces={"signature": delta["signature"]})
            case "input_json_delta" if delta["partial_json"]:
                self._inputs.pop(index, None)
                yield CallDelta(index, arguments=delta["partial_json"])

    def _thinking(self, index: int, text: str) -> Iterator[Delta]:
        yield StateDelta("thinking_block", index, pieces={"thinking": text})
        if text:
            gap = "\n\n" if self._has_thought and self._is_new_thought else ""
            self._has_thought, self._is_new_thought = True, False
            yield ThinkingDelta(gap + text, index)

    def _usage(self, report: object) -> TokenCounts:
        """Return the totals so far. A later report may leave some of them out."""
        self._counts = {name: count_in(report, name) or was for name, was in self._counts.items()}
        fresh, output, read, written = self._counts.values()
        return TokenCounts(fresh + read + written, output, read, written)

    def _finish(self, ending: Json) -> Iterator[Delta]:
        while self._inputs:
            index, arguments = self._inputs.popitem()
            yield CallDelta(index, arguments=arguments)
        if reason := ending.get("stop_reason"):
            details = ending.get("stop_details") or {}
            grounds = filter(None, (details.get("category"), details.get("explanation")))
            yield Finish(finish_reason(self._endpoint, reason), ": ".join(grounds))
