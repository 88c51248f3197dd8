"""These types say what a caller asks of a turn: a question, a model, or to go on."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from pydantic import ConfigDict

from seizu_core.types.frozen import Frozen
from seizu_core.util.errors import UsageError
from seizu_core.util.text import valid_unicode

Origin: TypeAlias = Literal["interactive", "scheduled", "workflow"]
MAX_QUESTION_CHARS = 32_000  # Limit (questions): A question of over {} characters is refused.
# Limit (questions): Piped input and attachments of over {} characters together are refused.
MAX_CONTEXT_CHARS = 2_000_000
CONTINUE = "Continue your last response exactly where it stopped, and repeat nothing."


@dataclass(frozen=True)
class Selection:
    """The user chose this. None leaves it to the session, the default profile or the settings."""

    __pydantic_config__ = ConfigDict(extra="forbid")  # A route refuses a misspelt field.

    model: str | None = None
    profile: str | None = None
    effort: str | None = None


class ModelStatus(Frozen):
    """This is the model, effort and budget that the next turn would get."""

    model: str | None = None
    """This is None when saved queries answer alone."""
    profile: str | None = None
    is_locked: bool = False
    """The session can have no other profile or model."""
    effort: str = "default"
    efforts: list[str] = []
    cost_cap_usd: float | None = None
    token_cap: int | None = None
    """This is the lowest that the turn may get, since only a plan may use an unpriced model."""
    window: int = 0


class FixedCall(Frozen):
    tool: str
    arguments: dict[str, Any] = {}


class Attachment(Frozen):
    name: str
    content_base64: str


def attached(files: Mapping[str, bytes] | None) -> list[Attachment]:
    return [
        Attachment(name=valid_unicode(name), content_base64=b64encode(content).decode())
        for name, content in (files or {}).items()
    ]


class Question(Struct, frozen=True):
    text: str
    context: str = ""
    graph: str | None = None
    session_id: str | None = None
    selection: Selection = Selection()
    bypass: bool = False
    read: FixedCall | None = None
    """This is the user's own call of a tool that reads the graph. No model is asked."""
    budget_usd: float | None = None
    budget_tokens: int | None = None
    """Both budgets can only lower the turn's limits."""
    origin: Origin = "interactive"
    """Unless this is "interactive", nobody can approve a change, and the session is read-only."""
    title: str = ""
    """A new session gets this title, or else the question."""
    timeout_seconds: float | None = None
    timezone: str | None = None
    """This is the user's, as a name or an offset. A client fills in that of its own machine."""
    continues: str | None = None
    """If this is set, the rest of the latest reply is wanted. It is that turn's id, or empty."""
    vault_ids: Sequence[str] | None = None
    """These ids or names only narrow the vaults, and a new session keeps them."""
    attachments: Sequence[Attachment] = ()
    """Once the files are read, this has only those that are to be kept in a vault."""
    images: Sequence[str] = ()
    """Once the attachments are read, this has their images."""
    unread: Sequence[str] = ()
    """Once the attachments are read, this says what was left out of those that are not kept."""


class Resumption(Struct, frozen=True):
    confirmation_id: str
    """This may also be an input request's id."""
    session_id: str | None = None
    """If given, the confirmation must be of this session."""


Request: TypeAlias = Question | Resumption


def checked_input(question: str, context: str) -> tuple[str, str]:
    question, context = (valid_unicode(text).strip() for text in (question, context))
    if not question:
        raise UsageError(
            "The question is empty.", hint='Try: seizu ask "Which buckets are public?"'
        )
    if len(question) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The question is longer than {MAX_QUESTION_CHARS:,} characters.",
            hint="Give a short question as the argument, and pipe the rest in as context.",
        )
    if len(context) > MAX_CONTEXT_CHARS:
        raise UsageError(
            f"The context is longer than {MAX_CONTEXT_CHARS:,} characters.", hint="Send less of it."
        )
    return question, context
