"""Define what every model adapter offers: a request goes in, and typed deltas come out."""

from collections.abc import AsyncGenerator, Collection, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from msgspec import Struct, field

from seizu_core.models.reasoning import Reasoning
from seizu_core.types.messages import Message, StateKind
from seizu_core.util.errors import TransientModelError

REFUSAL_HINT = (
    "Defensive security work can trip its safeguards. Reword the question in a new session, or "
    "choose another model with --model."
)


class SilenceError(TransientModelError):
    """The provider may be at work on the request, and charge for it."""


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class ModelRequest(Struct, frozen=True):
    """This is what is wanted of a model. Its adapter decides how to ask the provider."""

    system: str
    messages: Sequence[Message]
    steering: Sequence[Message] = ()
    """These notes follow the messages in this call alone."""
    tools: Sequence[ToolSpec] = ()
    disclosed: Collection[str] = ()
    """The conversation did not have these of the tools from its start."""
    may_call_tools: bool = True
    """When False the tools are still sent: earlier calls need them, and so does the cache."""
    temperature: float | None = None
    max_tokens: int | None = None
    reasoning: Reasoning = field(default_factory=Reasoning)
    reply_schema: ToolSpec | None = None
    """The reply must be JSON of this shape, as text or as a call of a tool of this name."""
    cache_min_tokens: int | None = None
    """A shorter prefix is not worth caching. With None, nothing is marked for a cache."""


class Accepted(NamedTuple):
    """The provider has taken the request. This comes first, and says what was really sent."""

    prefix: str = ""
    temperature: float | None = None
    effort_dropped: str = ""
    """If the effort was not sent, this says why."""


class TextDelta(Struct, frozen=True):
    text: str
    part: Hashable = 0
    """Deltas of one type with the same `part` make one part of the message."""
    state: Mapping[str, Any] = {}


class ThinkingDelta(NamedTuple):
    text: str
    part: Hashable = 0


class CallDelta(Struct, frozen=True):
    part: Hashable
    id: str = ""
    name: str = ""
    arguments: str = ""
    state: Mapping[str, Any] = {}


class StateDelta(Struct, frozen=True):
    kind: StateKind
    part: Hashable
    values: Mapping[str, Any] = {}
    pieces: Mapping[str, str] = {}
    """These texts are added to the end of the values of the same names."""


class TokenCounts(NamedTuple):
    sent: int
    """This includes the tokens that were read from and written to the cache."""
    received: int
    cache_read: int = 0
    cache_write: int = 0


FinishReason: TypeAlias = Literal["stop", "tool_calls", "length", "content_filter", "refusal"]


class Finish(NamedTuple):
    """This ends a reply. A stream that has none broke off."""

    reason: FinishReason
    detail: str = ""
    """This holds the provider's grounds for a refusal."""


Delta: TypeAlias = (
    Accepted | TextDelta | ThinkingDelta | CallDelta | StateDelta | TokenCounts | Finish
)


class Model(Protocol):
    name: str

    async def ready(self) -> None:
        """Finish any slow set-up, which a call's timeout should not count."""

    async def ping(self) -> bool:
        """Check the connection without spending anything. Return False if there is no way to."""

    def stream(self, request: ModelRequest) -> AsyncGenerator[Delta, None]:
        """Make one attempt. Raise ModelError, or TransientModelError if a retry may help."""

    async def aclose(self) -> None: ...
