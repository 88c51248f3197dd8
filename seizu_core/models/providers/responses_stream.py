"""Decode a reply in OpenAI's Responses format."""

import json
from collections.abc import Iterator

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
from seizu_core.models.providers.failures import provider_failure
from seizu_core.models.providers.wire import Json, count_in, without_none


class ResponsesDecoder:
    """Text is taken from its deltas, and all else from the finished items."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._finished = 0
        """This many items are done, which also numbers the one in progress."""
        self._streamed: set[str] = set()
        self._call_ids: set[str] = set()
        self._has_thought = False
        self._gap = ""
        self._follows_commentary = False

    def read(self, event: Json) -> Iterator[Delta]:
        if event.get("object") == "response":  # The server ignored `stream`.
            yield from self._ending(event)
            return
        match event["type"].removeprefix("response."):
            case "output_text.delta" | "refusal.delta":
                self._streamed.add("message")
                yield from self._paragraph_break()
                yield TextDelta(event["delta"], self._finished)
            case "reasoning_summary_part.added":
                self._gap = "\n\n" if self._has_thought else ""
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                self._streamed.add("reasoning")
                yield ThinkingDelta(self._gap + event["delta"], self._finished)
                self._has_thought, self._gap = True, ""
            case "output_item.done":
                yield from self._item(event["item"])
            case "completed" | "incomplete" | "failed":
                yield from self._ending(event["response"])

    def _item(self, item: Json) -> Iterator[Delta]:
        kind, part = item["type"], self._finished
        was_streamed = kind in self._streamed
        self._streamed.discard(kind)
        self._finished += 1
        if kind == "reasoning":
            if not was_streamed and (summary := item.get("summary")):
                yield ThinkingDelta("\n\n".join(each["text"] for each in summary), part)
            yield StateDelta("reasoning_item", part, without_none(item))
        elif kind == "message":
            texts = (each.get("text") or each.get("refusal") or "" for each in item["content"])
            state = without_none({"id": item.get("id"), "phase": item.get("phase")})
            yield from self._paragraph_break()
            yield TextDelta("" if was_streamed else "".join(texts), part, state)
            self._follows_commentary = item.get("phase") == "commentary"
        elif kind == "function_call":
            call_id, state = item.get("call_id") or "", without_none({"id": item.get("id")})
            self._call_ids.add(call_id)
            yield CallDelta(part, call_id, item["name"], item.get("arguments") or "", state)

    def _paragraph_break(self) -> Iterator[Delta]:
        """Yield it as a part of its own, so that the messages around it go back unchanged."""
        if self._follows_commentary:
            self._follows_commentary = False
            yield TextDelta("\n\n", ("before", self._finished))

    def _ending(self, response: Json) -> Iterator[Delta]:
        had_items = bool(self._finished)
        for item in response.get("output") or ():
            is_call = item["type"] == "function_call"
            if not had_items or (is_call and (item.get("call_id") or "") not in self._call_ids):
                yield from self._item(item)
        if usage := response.get("usage"):
            details = usage.get("input_tokens_details")
            yield TokenCounts(
                sent=count_in(usage, "input_tokens"),
                received=count_in(usage, "output_tokens"),
                cache_read=count_in(details, "cached_tokens"),
                cache_write=count_in(details, "cache_write_tokens"),
            )
        if response.get("error") or response.get("status") in ("failed", "cancelled"):
            raise provider_failure(self._endpoint, None, json.dumps(response.get("error") or {}))
        if response.get("status") != "incomplete":
            yield Finish("tool_calls" if self._call_ids else "stop")
        elif (response.get("incomplete_details") or {}).get("reason") == "content_filter":
            yield Finish("content_filter")
        else:
            yield Finish("length")
