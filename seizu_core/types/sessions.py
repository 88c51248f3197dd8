"""These are a session, its saved turns and its files, as a front end gets them."""

from typing import Any

from pydantic import Field, computed_field

from seizu_core.types.changes import Asker, Change
from seizu_core.types.frozen import Frozen
from seizu_core.types.messages import Message, UserMessage, changes_in
from seizu_core.types.plans import Step
from seizu_core.types.results import Evidence, QueryWarning, Remark
from seizu_core.types.turn_requests import Origin
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import UsageError

MCP = "mcp"
"""This starts the id of an unlisted session that only holds the changes of MCP clients."""


class Session(Frozen):
    id: str
    title: str
    graph: str
    created_at: str
    updated_at: str
    turns: int = 0
    profile_id: str | None = None
    """The session is locked to this profile."""
    origin: Origin = "interactive"
    """A session that is not interactive is read-only, and left out of listings."""
    run_status: str | None = None
    """This is the latest turn's outcome, or `unfinished`."""
    org_id: str = "default"
    vault_ids: list[str] | None = None
    """Its turns may use at most these vaults. None allows whatever its user may use."""
    is_closed: bool = False
    """A closed session is being deleted, and takes no more turns."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def thread_id(self) -> str:
        return self.id

    def refuse_other_graph(self, graph: str) -> None:
        if graph != self.graph:
            raise UsageError(
                f"Session {self.id} is about the graph {self.graph}.",
                hint="Leave out --graph and --demo to go on with it, or start a new session.",
            )


class Pause(Asker):
    """A turn needs this, besides its messages, to go on after an approval."""

    caveats: list[Remark]
    is_partial: bool


class StoredTurn(Frozen):
    id: str
    number: int
    question: str
    model: str | None
    lineup: dict[str, Any] | None
    """The turn was admitted with this profile, and these models and efforts."""
    created_at: str
    finished_at: str | None
    messages: list[Message]
    """Later turns see these messages. A plan's steps have their own."""
    plan: list[Step] = []
    repairs: list[str] = []
    step_messages: dict[str, list[Message]] = {}
    evidence: list[Evidence]
    result: TurnResult | None
    """This is None while the turn runs, or if its process died."""
    pause: Pause | None = Field(None, exclude=True)

    @property
    def asked(self) -> UserMessage:
        return next(message for message in self.messages if isinstance(message, UserMessage))

    @property
    def changes(self) -> list[Change]:
        return changes_in(m for messages in self.conversations.values() for m in messages)

    @property
    def conversations(self) -> dict[str | None, list[Message]]:
        """Map each step's id to its messages, and None to the turn's own."""
        return {None: self.messages} | dict(self.step_messages.items())

    @property
    def byline(self) -> str:
        when = self.created_at[:16].replace("T", " ") + " UTC"
        outcome = self.result.outcome if self.result else "unfinished"
        return f"{when} · {self.model or 'saved queries'} · {outcome}"


class Provenance(Frozen):
    """This says what a file is for, and what limited the rows that it was made from."""

    purpose: str
    warnings: list[QueryWarning] = []
    inconclusive: bool = False


class SandboxFile(Provenance):
    path: str
    size: int
    turn_id: str
    written_at: str
