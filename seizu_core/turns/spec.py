"""Admission turns a request into a `TurnSpec`."""

from seizu_core.access.permissions import DEFAULT_ORG
from seizu_core.types.changes import Asker
from seizu_core.types.frozen import Frozen
from seizu_core.types.messages import UserMessage
from seizu_core.types.profiles import StageModels
from seizu_core.types.turn_requests import Attachment, FixedCall, Origin


class TurnSpec(Frozen):
    """This is an admitted turn as data. Its models are fixed, and any process can run it."""

    session_id: str
    turn_id: str
    graph: str
    question: UserMessage | None
    """This is None if a paused turn goes on."""
    new_title: str | None = None
    """This is set if the turn starts its session."""
    lineup: StageModels | None = None
    budget_usd: float | None = None
    """The user asked for this budget. `lineup` has the one that applies."""
    bypass: bool = False
    read: FixedCall | None = None
    approved: FixedCall | None = None
    """This change was approved after its own turn had ended."""
    asked_in: str | None = None
    """This turn asked for the approval, and its limits on the role still hold."""
    asker: Asker | None = None
    """These limits came with the confirmation, which an MCP client asks for outside any turn."""
    origin: Origin = "interactive"
    timeout_seconds: float | None = None
    timezone: str | None = None
    org: str = DEFAULT_ORG
    vault_ids: list[str] | None = None
    """The turn may use at most these vaults. Grants are looked at afresh for each call."""
    left_out: list[str] = []
    """This has a warning for each vault that the question named in vain."""
    attachments: list[Attachment] = []
    unread: list[str] = []
    """These are to be kept in the turn's only vault."""
