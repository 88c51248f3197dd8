"""A tool takes a ToolContext, and returns an Output, an Edit or plain JSON."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from msgspec import Struct, field

from seizu_core.access.permissions import Actor
from seizu_core.graph.cypher.guard import MAX_QUERY_CHARS
from seizu_core.graph.cypher.statement import Statement
from seizu_core.graph.reader import GraphReader
from seizu_core.graph.renames import in_graph_names
from seizu_core.graph.rows import RowLimits
from seizu_core.settings import Settings
from seizu_core.store.database import Database
from seizu_core.store.records import Write
from seizu_core.tools.services import Services
from seizu_core.types.input_requests import InputRound
from seizu_core.types.results import Evidence, EvidenceKind, QueryResult, Usage
from seizu_core.util.errors import UsageError
from seizu_core.util.heavy_work import in_thread
from seizu_core.util.masking import Masker


class Delegate(Protocol):
    async def __call__(self, task: str, given: str, tools: Sequence[str]) -> dict[str, Any]:
        """Have a sub-agent do the task with these tools, and return its result."""
        ...


class Conversation(Struct, frozen=True):
    """This describes the turn in which the agent calls a tool."""

    session_id: str
    turn_id: str
    reopen: Callable[[str], Evidence | None]
    """This finds the session's evidence by its id."""
    disclose: Callable[[Iterable[str]], None]
    """This shows the named tools to the model from now on."""
    bypass: bool = False
    by_user: bool = False
    """The call is a read that the user wrote, so it needs none of the agent's permissions."""
    has_model: bool = True
    """If not, Seizu chooses the calls itself, and may use a tool that no model is shown."""
    delegate: Delegate | None = None
    is_delegated: bool = False
    """The caller is the sandbox's sub-agent, which may change nothing and ask nothing."""


class Account(Protocol):
    """This pays for the calls that a tool makes to an embedding model."""

    def require_room(self, estimate: Usage) -> None:
        """Raise BudgetExhaustedError if this much may not be spent."""

    def charge(self, model: str, usage: Usage) -> None: ...


class Graphs(Protocol):
    """This opens the graphs that the caller may name. A server offers only its own."""

    def usual_graph(self) -> str | None: ...

    def target(self, named: str | None) -> str: ...

    async def reader(self, target: str, notify: Callable[[str], None]) -> GraphReader: ...


class ToolContext(Struct, frozen=True):
    settings: Settings
    database: Database
    actor: Actor
    services: Services
    graph: GraphReader | None
    limits: RowLimits
    text_chars: int = 12_000
    """The model has room for this many characters of one result or other text."""
    conversation: Conversation | None = None
    """This is None when the user's own command calls the tool."""
    is_headless: bool = False
    """Nobody is there to approve a change."""
    timezone: str | None = None
    """This is the time zone of the user who asked, if it is known."""
    checkpoint: Callable[[], None] = lambda: None
    """This raises CancelledError if the turn was stopped from elsewhere."""
    graphs: Graphs | None = None
    caveat: Callable[[str, str], None] = lambda _code, _message: None
    """This adds a caveat, with a code and a message, to the turn's answer."""
    withdraw: Callable[[str, str], None] | None = None
    """This marks the evidence of an id as wrong, for a reason. Only the agent has it."""
    answered: Sequence[InputRound] = ()
    """These are the answers to each InputNeededError that this call raised, the oldest first."""
    upload: bytes | None = None
    """This file came beside the call, since as an argument it would be copied many times."""
    account: Account | None = None
    """In a turn, what a tool spends is charged to this."""
    arguments: Mapping[str, Any] = {}
    """These are the checked arguments that the call gave, for a tool that only passes them on."""

    @property
    def reader(self) -> GraphReader:
        if self.graph is None:
            raise UsageError("This needs a graph.", hint="Give --demo or --graph.")
        return self.graph

    def masker(self) -> Masker:
        return Masker(self.settings.seizu_masked_properties)

    async def statement(self, query: str) -> Statement:
        """Return the query in the names that this graph uses."""
        statement, schema = Statement.of(query), await self.reader.graph.schema()
        if len(statement.text) > MAX_QUERY_CHARS:  # The guard refuses it unread.
            return statement
        rename = partial(in_graph_names, statement, schema)
        return await in_thread(rename) if statement.is_long else rename()

    async def run_query(self, query: str, params: dict[str, Any]) -> "Output":
        statement = await self.statement(query)
        return Output(await self.reader.run(statement, params, self.limits), statement, params)


class Output(Struct, frozen=True):
    """A tool returns this for what it found outside Seizu. The gate masks it, as evidence."""

    result: QueryResult = field(default_factory=QueryResult)
    query: Statement | None = None
    params: dict[str, Any] = {}
    detail: dict[str, Any] | None = None
    names: Collection[object] = ()
    """These values name an account or a thing. If one is absent, an empty result proves nothing."""
    vaults: Sequence[str] = ()
    images: Sequence[str] = ()
    inconclusive: bool = False
    """This is True if it was computed from an inconclusive result."""
    kind: EvidenceKind = "cypher"
    lists_findings: bool = False
    """Every row is a finding, also one whose counts are zero."""
    says_no: bool = False
    """Its rows only say why nothing matched, so it counts as empty."""


class Edit(Struct, frozen=True):
    """A tool returns this for a change that it wants made. Only the gate makes it."""

    summary: str
    writes: Sequence[Write] = ()
    result: Callable[[], dict[str, Any]] = dict
    """The gate calls this for the tool's result, once the writes are saved."""
    warnings: Sequence[str] = ()
    needs_confirmation: bool = True
    more_diff: str = ""
    """An approver sees this text besides the diff of the writes."""
    effect: Callable[[], Awaitable[dict[str, Any]]] | None = None
    """This makes a change outside Seizu's database, and returns the tool's result."""
    is_private: bool = False
    """The call's arguments are a vault's content, so they stay out of the audit log."""
