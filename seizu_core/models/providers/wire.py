"""Define a wire format, and what the formats share."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

from msgspec import Struct

from seizu_core.models.port import Accepted, Delta, FinishReason, ModelRequest
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.reasoning import Reasoning
from seizu_core.util.errors import TransientModelError

Json: TypeAlias = dict[str, Any]
_NO = (
    "support|deprecat|not allowed|not permitted|unknown|unrecogni|unexpected|may only|extra"
    "|unavailable|must be verified|does not match|should be|invalid value|not enabled"
)
# One table serves both formats, since a gateway may pass on the maker's own word.
_FINISH_REASONS: dict[str, FinishReason] = {
    "tool_calls": "tool_calls",
    "tool_use": "tool_calls",
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",  # It too is unfinished, and goes on when asked to.
    "content_filter": "content_filter",
    "safety": "content_filter",
    "recitation": "content_filter",
    "prohibited_content": "content_filter",
    "refusal": "refusal",
}
# A reply that ends so must be discarded, with its calls.
_GAVE_UP = (
    "error",
    "abort",
    "insufficient_system_resource",
    "server_timeout",
    "schema_enforcement_failed",
)


class Features(Struct):
    """This records the optional features that one request uses. A server may refuse any."""

    refused: Collection[str]
    used: list[str] = []

    def use(self, name: str) -> bool:
        """Return True, and note its use, unless the server is known to refuse the feature."""
        if name not in self.refused:
            self.used.append(name)
        return name not in self.refused

    def temperature(self, request: ModelRequest) -> float | None:
        is_sent = request.temperature is not None and self.use("temperature")
        return request.temperature if is_sent else None

    def forbids_tools(self, request: ModelRequest) -> bool:
        """Return True if `tool_choice` is to tell the model to call none of its tools."""
        return bool(request.tools) and not request.may_call_tools and self.use("tool_choice")


class WireRequest(Struct, frozen=True):
    body: Json
    accepted: Accepted
    headers: Mapping[str, str] = {}


class Decoder(Protocol):
    def read(self, event: Json) -> Iterator[Delta]:
        """Yield the deltas of one event. One of the wrong shape may raise any lookup error."""


class WireFormat(ABC):
    name: str
    title: str
    refusals: Mapping[str, str]
    """Each feature has a pattern for the error that refuses it. The first that matches counts."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._facts = endpoint.facts

    @abstractmethod
    def path(self, base: str) -> str:
        """Return the path of a request, given that of the base URL."""

    @abstractmethod
    def encode(self, request: ModelRequest, features: Features) -> WireRequest: ...

    @abstractmethod
    def decoder(self) -> Decoder: ...


def refusing(words: str) -> str:
    """Return a pattern for an error that has these words, and that refuses something."""
    return rf"(?=.*(?:{_NO})).*(?:{words})"


def refused_feature(refusals: Mapping[str, str], features: Features, reason: str) -> str | None:
    """Return the feature that this error refuses. A name such as `effort:low` is one value's."""
    for name, pattern in refusals.items():
        used = (each for each in features.used if each.partition(":")[0] == name)
        if (feature := next(used, None)) and re.match(pattern, reason, re.I | re.S):
            return feature
    return None


def unless_refused(reasoning: Reasoning, features: Features) -> Reasoning:
    wanted = reasoning.level or (reasoning.budget and "budget")
    if wanted and not features.use(f"effort:{wanted}"):
        return Reasoning(dropped="its server refuses that effort")
    return reasoning


def count_in(report: object, name: str) -> int:
    value = report.get(name) if isinstance(report, dict) else None
    return value if isinstance(value, int) and 0 <= value < 2**40 else 0


def json_object(text: str) -> Json | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def without_none(body: Json) -> Json:
    return {name: value for name, value in body.items() if value is not None}


def media_type(image: str) -> str:
    return "image/png" if image.startswith("iVBOR") else "image/jpeg"


def data_url(image: str) -> str:
    return f"data:{media_type(image)};base64,{image}"


def finish_reason(endpoint: Endpoint, said: str) -> FinishReason:
    """Return why a reply ended. Raise TransientModelError if its server gave up on it."""
    word = said.partition(":")[0].lower()  # Gemini adds its grounds.
    if word in _GAVE_UP:
        message = f"The reply of {endpoint.name} broke off ({word})."
        raise TransientModelError(message, hint="Ask again.")
    return _FINISH_REASONS.get(word, "stop")
