"""What an external server asks of the user in the middle of a tool call, and their answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from seizu_core.frozen import Frozen

Action: TypeAlias = Literal["accept", "decline", "cancel"]


class Ask(Frozen):
    key: str
    """Tells it from the others of its call."""
    kind: Literal["form", "url"]
    message: str
    requested_schema: dict[str, Any] | None = None
    url: str | None = None


class Answer(Frozen):
    action: Action
    content: dict[str, Any] | None = None


@dataclass(frozen=True)
class Round:
    """What came of one InputNeededError."""

    state: str
    answers: dict[str, Answer]
    """By their keys."""


class InputNeededError(Exception):
    """Pauses the turn. The call is made again, with the same arguments, once all are answered."""

    def __init__(self, server: str, tool: str, asks: Sequence[Ask], state: str = "") -> None:
        """`state` is for the tool itself. It is stored, and shown to nobody."""
        self.server, self.tool, self.asks, self.state = server, tool, asks, state
