"""A scope is what one user may reach of a workspace: sessions, graphs, models and tools."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, cast

from msgspec.structs import replace

from seizu_core.access.audit import AuditKind, AuditLog
from seizu_core.access.permissions import Actor
from seizu_core.graph.rows import DEFAULT_ROW_LIMIT, RowLimits
from seizu_core.settings import Settings
from seizu_core.store.database import Database
from seizu_core.store.locks import Lock
from seizu_core.store.records import Write, apply
from seizu_core.tools.services import Services
from seizu_core.turns.workspace import Workspace
from seizu_core.util.errors import PermissionDeniedError

if TYPE_CHECKING:
    from seizu_core.access.confirmations import Confirmations
    from seizu_core.access.input_requests import InputRequests
    from seizu_core.graph.reader import GraphReader
    from seizu_core.models.profiles import Commit, Profiles
    from seizu_core.store.sessions import Sessions
    from seizu_core.store.turns import Turns
    from seizu_core.tools.context import ToolContext
    from seizu_core.tools.gate import ToolGate
    from seizu_core.types.tool_requests import ToolRequest

T = TypeVar("T")


class UserScope(ABC):
    """A scope opens nothing itself. `LocalScope` and `ServerScope` give it a user and rules."""

    most_result_bytes: int
    """No result that the user asks for by hand may be larger than this."""

    def __init__(
        self, workspace: Workspace, notify: Callable[[str], None] = lambda _: None
    ) -> None:
        """`notify` is told of slow work outside a turn, such as building the demo."""
        self.workspace = workspace
        self._notify = notify

    @abstractmethod
    def actor(self) -> Actor:
        """Look the user up afresh, so that a permission that was taken away is gone at once."""

    @abstractmethod
    def graphs(self) -> list[str]:
        """List the graphs to offer the user, with the usual one first."""

    @abstractmethod
    def target(self, named: str | None) -> str:
        """Resolve a graph's name, or None for the usual graph, to the name that sessions store."""

    @abstractmethod
    def allowed_target(self, target: str) -> str:
        """Return a resolved graph, such as a session's, or raise if the user may not use it."""

    @abstractmethod
    def allow_model(self, name: str) -> None:
        """Raise PermissionDeniedError if the user may not choose this model by name."""

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def database(self) -> Database:
        return self.workspace.database

    @property
    def turns(self) -> Turns:
        from seizu_core.store.turns import Turns

        return Turns(self.database)

    @cached_property
    def services(self) -> Services:
        self.workspace.services.catch_up()
        return self.workspace.services

    @cached_property
    def sessions(self) -> Sessions:
        from seizu_core.store.sessions import Sessions

        actor = self.actor()
        return Sessions(self.database, actor.id, actor.org, actor.vaults)

    @cached_property
    def profiles(self) -> Profiles:
        from seizu_core.models.profiles import Profiles

        return Profiles(self.database, self._changing_profiles)

    def confirmations(self) -> Confirmations:
        from seizu_core.access.confirmations import Confirmations

        return Confirmations(self.database, self.settings, self.actor(), self.sessions)

    def input_requests(self) -> InputRequests:
        from seizu_core.access.input_requests import InputRequests

        return InputRequests(self.database, self.actor(), self.sessions)

    def require(self, permission: str, to: str) -> Actor:
        """Return the user if they have the permission. Otherwise log the refusal and raise it."""
        actor = self.actor()
        try:
            actor.require(permission, to=to)
        except PermissionDeniedError as refusal:
            self.log("refusal", permission, refusal.message)
            raise
        return actor

    def log(
        self,
        kind: AuditKind,
        action: str,
        summary: str,
        session_id: str | None = None,
        **detail: object,
    ) -> None:
        """Add an entry to the audit log in the user's name."""
        AuditLog(self.database).add(kind, self.actor(), action, summary, session_id, **detail)

    def usual_graph(self) -> str | None:
        return self.workspace.usual_graph()

    async def reader(self, target: str, notify: Callable[[str], None]) -> GraphReader:
        return await self.workspace.reader(target, notify)

    async def open_graph(self, named: str | None) -> GraphReader:
        """Return the reader of the graph of this name, or of the usual graph."""
        return await self.reader(self.target(named), self._notify)

    def tool_context(
        self, actor: Actor, reader: GraphReader | None, limits: RowLimits
    ) -> ToolContext:
        from seizu_core.tools.context import ToolContext

        return ToolContext(
            self.settings, self.database, actor, self.services, reader, limits, graphs=self
        )

    async def gate_for(
        self, tool: str, graph: str | None, limits: RowLimits | None = None
    ) -> ToolGate:
        """Return the gate for one call. A graph is opened if it is named or the tool needs one."""
        from seizu_core.tools.gate import ToolGate
        from seizu_core.tools.registry import Toolbox

        context = self.tool_context(self.actor(), None, limits or RowLimits(DEFAULT_ROW_LIMIT))
        if graph is not None or Toolbox(context).get(tool).needs_graph:
            context = replace(context, graph=await self.open_graph(graph))
        return ToolGate(context)

    async def run_tool(
        self, request: ToolRequest[T], *, graph: str | None = None, limits: RowLimits | None = None
    ) -> T:
        """Run a tool as the user's own command, outside any session and with no confirmation."""
        from seizu_core.tools.gate import CallResult

        gate = await self.gate_for(request.name, graph, limits)
        outcome = await gate.call(request.name, request.arguments)
        return cast(T, outcome.result if isinstance(outcome, CallResult) else outcome)

    @contextmanager
    def _changing_profiles(self, verb: str) -> Iterator[Commit]:
        from seizu_core.store.diffs import diff_of

        def commit(summary: str, writes: list[Write]) -> None:
            apply(self.database, writes, actor.name)
            if diff := diff_of(writes):
                self.log("change", f"profiles__{verb}", summary, consent="direct", diff=diff)

        needed = "delete" if verb == "delete" else "write"
        actor = self.require(f"model_profiles:{needed}", to="change a profile")
        with self.database.transaction(Lock("records", "model_profile")):
            yield commit
