"""Decode a chat completion, however its provider splits and numbers the chunks."""

import json
from collections.abc import Iterator

from msgspec import Struct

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
from seizu_core.models.providers.wire import (
    Json,
    count_in,
    finish_reason,
    json_object,
    without_none,
)

CALL_STATE = ("extra_content", "provider_specific_fields")  # Gemini signs its calls here.


class _PartialCall(Struct):
    number: int
    index: object
    id: str
    name: str = ""
    arguments: str = ""

    @property
    def is_complete(self) -> bool:
        text = self.arguments.strip() or "{}"
        # The first test spares a parse of all of it at each piece.
        return text.endswith("}") and json_object(text) is not None


class ChatDecoder:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._calls: list[_PartialCall] = []
        self._block_number, self._block_text = 0, ""
        self._detail_number = 0
        self._last_detail: object = None
        self._is_in_thought = False

    def read(self, event: Json) -> Iterator[Delta]:
        if usage := event.get("usage"):
            yield _token_counts(usage)
        choice = (event.get("choices") or [{}])[0]
        yield from self._delta(choice.get("delta") or choice.get("message") or {})
        if reason := choice.get("finish_reason"):
            yield self._finish(reason, choice.get("native_finish_reason"))

    def _finish(self, reason: str, native: object) -> Finish:
        known = finish_reason(self._endpoint, reason)
        is_claude = self._endpoint.facts.family == "claude"
        if native == "refusal" or (known == "content_filter" and is_claude):
            return Finish("refusal")
        return Finish(known)

    def _delta(self, delta: Json) -> Iterator[Delta]:
        for block in delta.get("thinking_blocks") or ():
            yield self._block(block)
        details = delta.get("reasoning_details") or ()
        yield from map(self._detail, details)
        if reasoning := delta.get("reasoning_content"):
            yield StateDelta("fields", 0, pieces={"reasoning_content": reasoning})
        summary = "".join(each.get("text") or each.get("summary") or "" for each in details)
        if thinking := reasoning or delta.get("reasoning") or summary:
            yield ThinkingDelta(thinking)
        yield from self._content(delta)
        for fragment in delta.get("tool_calls") or ():
            yield self._call(fragment, whole="role" in delta and "index" not in fragment)

    def _content(self, delta: Json) -> Iterator[Delta]:
        """Yield the content as text, or as thinking where Gemini flags it as a summary."""
        text = delta.get("content") or delta.get("refusal") or ""
        if isinstance(text, list):
            text = "".join(part.get("text") or "" for part in text)
        google = (delta.get("extra_content") or {}).get("google") or {}
        if google.get("thought_signature"):
            yield StateDelta("fields", 0, {"extra_content": delta["extra_content"]})
        if not text:
            return
        if google.get("thought"):
            self._is_in_thought = True
            thought, _, text = text.removeprefix("<thought>").partition("</thought>")
            yield ThinkingDelta(thought)
        elif self._is_in_thought:
            self._is_in_thought, text = False, text.removeprefix("</thought>")
        if text:
            yield TextDelta(text)

    def _call(self, fragment: Json, whole: bool) -> CallDelta:
        function = fragment.get("function") or {}
        index, id_ = fragment.get("index"), str(fragment.get("id") or "")
        name, arguments = str(function.get("name") or ""), function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        call = None if whole and name else self._continued_call(index, id_, name, arguments)
        if call is None:
            call = _PartialCall(len(self._calls), index, id_)
            self._calls.append(call)
        call.id, call.name = call.id or id_, call.name or name
        call.arguments += arguments
        state = {key: fragment[key] for key in CALL_STATE if fragment.get(key)}
        return CallDelta(call.number, id_, name, arguments, state)

    def _continued_call(
        self, index: object, id_: str, name: str, arguments: str
    ) -> _PartialCall | None:
        """Find the call that a fragment continues, though its index, id or name may mislead."""
        at_index = [call for call in self._calls if index in (call.index, None)]
        same_id = [call for call in at_index if id_ and call.id == id_]
        last = next(reversed(same_id or at_index), None)
        if last is None or not (name and last.name):
            return last
        if name != last.name or (id_ and last.id and id_ != last.id):
            return None
        if same_id:
            return None if last.arguments and last.is_complete and arguments.strip() else last
        starts_anew = last.is_complete and (last.arguments or not arguments)
        return None if starts_anew else last

    def _block(self, piece: Json) -> StateDelta:
        """Return a piece of one of Claude's thinking blocks, as LiteLLM passes them on."""
        if piece.get("type") == "redacted_thinking":
            self._block_number += 2
            self._block_text = ""
            return StateDelta("thinking_block", self._block_number - 1, piece)
        number, text = self._block_number, piece.get("thinking") or ""
        values = {"type": "thinking"}
        if signature := piece.get("signature"):
            values["signature"] = signature
            text = "" if text == self._block_text else text  # This piece may repeat it all.
            self._block_number, self._block_text = number + 1, ""
        else:
            self._block_text += text
        return StateDelta("thinking_block", number, values, {"thinking": text})

    def _detail(self, piece: Json) -> StateDelta:
        """Return a piece of `reasoning_details`. OpenRouter streams one entry as several."""
        identity = (piece.get("type"), piece.get("index"))
        if identity != self._last_detail:
            self._detail_number += 1
        is_closed = piece.get("signature") or piece.get("data")
        self._last_detail = None if is_closed else identity
        values = without_none(piece)
        texts: Json = {name: values.pop(name) for name in ("text", "summary") if name in values}
        return StateDelta("reasoning_detail", self._detail_number, values, texts)


def _token_counts(report: object) -> TokenCounts:
    sent = count_in(report, "prompt_tokens")
    details = report.get("prompt_tokens_details") if isinstance(report, dict) else None
    return TokenCounts(
        sent=sent,
        # Some providers count thinking in the total alone.
        received=max(
            count_in(report, "completion_tokens"), count_in(report, "total_tokens") - sent
        ),
        cache_read=count_in(details, "cached_tokens")
        or count_in(report, "cache_read_input_tokens")
        or count_in(report, "prompt_cache_hit_tokens"),
        cache_write=count_in(report, "cache_creation_input_tokens")
        or count_in(details, "cache_write_tokens"),
    )
