"""The client that calls the core in this process."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from seizu_core.graph.rows import RowLimits
from seizu_core.graph.targets import resolve_target
from seizu_core.results import Evidence, QueryResult, QueryWarning, TurnResult
from seizu_core.settings import Settings
from seizu_core.text import valid_unicode
from seizu_core.turns.turn import Turn
from seizu_core.turns.workspace import Workspace

if TYPE_CHECKING:
    from seizu_core.budget.report import UsageReport
    from seizu_core.events import Emit
    from seizu_core.extensions.catalogue import Catalogue
    from seizu_core.graph.port import Graph, Plan
    from seizu_core.graph.reader import GraphReader
    from seizu_core.models.lineup import Lineup
    from seizu_core.models.profiles import Profiles
    from seizu_core.store.sessions import Session
    from seizu_core.store.turns import StoredTurn

DEFAULT_ROW_LIMIT = 1000


class LocalClient:
    def __init__(
        self,
        settings: Settings,
        notify: Callable[[str], None] = lambda _: None,
        *,
        checks: bool = True,
    ) -> None:
        """`notify` hears of slow work outside a turn, such as building the demo."""
        self.settings = settings
        self._workspace = Workspace(settings, checks=checks)
        self._notify = notify
        self._turns: list[Turn] = []

    def ask(
        self,
        question: str,
        *,
        graph: str | None = None,
        session_id: str | None = None,
        model: str | None = None,
        profile: str | None = None,
        effort: str | None = None,
        context: str = "",
    ) -> Turn:
        async def run(emit: Emit) -> TurnResult:
            from seizu_core.turns.runner import Question, run_turn
            from seizu_core.turns.selection import Selection

            asked = Question(
                question, context, graph, session_id, Selection(model, profile, effort)
            )
            return await run_turn(self._workspace, asked, emit)

        self._turns = [*(turn for turn in self._turns if turn.is_running), Turn(run)]
        return self._turns[-1]

    async def query(
        self,
        cypher: str,
        params: Mapping[str, Any] | None = None,
        *,
        graph: str | None = None,
        limit: int = DEFAULT_ROW_LIMIT,
    ) -> QueryResult:
        return await (await self._reader(graph)).run(cypher, params or {}, RowLimits(limit))

    async def check_query(
        self, cypher: str, params: Mapping[str, Any], *, graph: str | None
    ) -> tuple[Plan, list[QueryWarning]]:
        return await (await self._reader(graph)).check(cypher, params)

    async def read_with_tool(
        self, name: str, arguments: dict[str, Any], *, graph: str | None, limits: RowLimits
    ) -> Evidence:
        """Call a tool that reads the graph, through the gate and outside any session."""
        from seizu_core.tools.gate import ToolGate
        from seizu_core.tools.tool import ToolContext

        context = ToolContext(self.settings, await self._reader(graph), self.catalogue, limits)
        evidence = await ToolGate(context).call(name, arguments)
        assert isinstance(evidence, Evidence), f"{name} does not read the graph"
        return evidence

    async def graph(self, name: str | None) -> Graph:
        return (await self._reader(name)).graph

    @property
    def catalogue(self) -> Catalogue:
        return self._workspace.library.catalogue

    @property
    def profiles(self) -> Profiles:
        return self._workspace.profiles

    def lineup(
        self, model: str | None = None, profile: str | None = None, effort: str | None = None
    ) -> Lineup | None:
        """What the first turn of a new session would get."""
        from seizu_core.turns.selection import Selection, select_lineup

        return select_lineup(self._workspace, Selection(model, profile, effort))

    async def usage(self, days: int, session: str | None = None) -> UsageReport:
        """Over this many local days, today included. 0 is all of them."""
        from seizu_core.budget.report import start_of_period, usage_report
        from seizu_core.store.calls import Calls

        calls = Calls(self._workspace.database, self._workspace.user_id)
        # A deleted session has left only its calls, and needs its whole id.
        if session is not None and not calls.since("", valid_unicode(session)):
            session = self._workspace.sessions.get(session).id
        return usage_report(calls.since(start_of_period(days), session))

    async def sessions(self, limit: int, search: str | None = None) -> list[Session]:
        store = self._workspace.sessions
        return store.newest(limit) if search is None else store.search(search, limit)

    async def session(self, reference: str | None) -> Session:
        """By its id or the start of it. None is the latest."""
        store = self._workspace.sessions
        return store.latest() if reference is None else store.get(reference)

    async def turns(self, session: Session) -> list[StoredTurn]:
        return self._workspace.turns.of_session(session.id)

    async def rename_session(self, session: Session, title: str) -> None:
        self._workspace.sessions.rename(session.id, title)

    async def delete_session(self, session: Session) -> None:
        from seizu_core.turns.admission import holding_session, session_lock_file

        with holding_session(self.settings.folders.locks, session.id):
            self._workspace.sessions.delete(session.id)
        session_lock_file(self.settings.folders.locks, session.id).unlink(missing_ok=True)

    async def aclose(self) -> None:
        for turn in self._turns:
            turn.stop()
            await turn.finished()
        await self._workspace.close()

    async def _reader(self, graph: str | None) -> GraphReader:
        return await self._workspace.reader(resolve_target(self.settings, graph), self._notify)
