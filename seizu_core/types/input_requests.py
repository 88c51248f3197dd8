"""An external server may ask the user for input in the middle of a tool call."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias
from urllib.parse import urlsplit

from msgspec import Struct
from pydantic import computed_field

from seizu_core.types.frozen import Frozen

Action: TypeAlias = Literal["accept", "decline", "cancel"]


class InputPrompt(Frozen):
    key: str
    """The key tells this prompt from the others of its call."""
    kind: Literal["form", "url"]
    message: str
    requested_schema: dict[str, Any] | None = None
    url: str | None = None


class InputRequest(InputPrompt):
    id: str
    session_id: str
    turn_id: str
    call_id: str
    group_id: str
    """Requests that must all be answered before their call goes on share this id."""
    server: str
    tool: str
    status: Literal["pending", "answered", "delivered", "expired"]
    action: Action | None = None
    created_at: str
    expires_at: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def elicitation_id(self) -> str:
        return self.id

    @computed_field  # type: ignore[prop-decorator]
    @property
    def host(self) -> str | None:
        """Return the link's host in ASCII, so that a look-alike letter shows."""
        name = urlsplit(self.url or "").hostname
        return name and name.encode("idna").decode()


class InputAnswer(Frozen):
    action: Action
    content: dict[str, Any] | None = None


class InputRound(Struct, frozen=True):
    """This holds the answers to one InputNeededError, with the tool's own state."""

    state: str
    answers: dict[str, InputAnswer]
    """The keys are those of the prompts."""


class InputNeededError(Exception):
    """A tool raises this to pause the turn. It is called again once all are answered."""

    def __init__(
        self, server: str, tool: str, asks: Sequence[InputPrompt], state: str = ""
    ) -> None:
        """Ask for input. `state` is stored for the tool itself, and shown to nobody."""
        self.server, self.tool, self.asks, self.state = server, tool, asks, state


class InputPendingError(Exception):
    """The gate raises this once it has saved a call's requests. The call stays open."""

    def __init__(self, requests: Sequence[InputRequest]) -> None:
        self.requests = requests


OPEN_INPUT_REQUEST = ("pending", "answered")
