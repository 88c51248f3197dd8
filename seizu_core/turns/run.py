"""Runs one admitted turn in this process, to its saved result."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

from seizu_core.access.audit import AuditLog
from seizu_core.access.permissions import Actor
from seizu_core.agent.actions import Actions, ApprovalNeededError
from seizu_core.agent.disclosure import Disclosure
from seizu_core.agent.loop import run_agent
from seizu_core.agent.model_call import Means, ModelCaller, Role
from seizu_core.agent.transcript import Transcript
from seizu_core.context.history import History
from seizu_core.context.tokens import BYTES_PER_TOKEN
from seizu_core.errors import SeizuError
from seizu_core.events import Emit, ErrorEvent, NoticeEvent, StartEvent
from seizu_core.graph.rows import RowLimits
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.messages import AssistantMessage, UserMessage
from seizu_core.models.choice import context_window
from seizu_core.models.lineup import Lineup
from seizu_core.models.pool import ModelPool
from seizu_core.orchestration.router import is_plainly_simple
from seizu_core.results import Remark, TurnResult
from seizu_core.store.sessions import Session
from seizu_core.store.turns import Pause, StoredTurn
from seizu_core.tools.context import Conversation, ToolContext
from seizu_core.tools.toolbox import Toolbox
from seizu_core.turns.conclusion import conclude
from seizu_core.turns.preparation import first_prompt, idle_choices, open_ledger
from seizu_core.turns.turn import STOPPED
from seizu_core.turns.workspace import Workspace

Start: TypeAlias = UserMessage | StoredTurn
"""A new question, or a paused turn."""
OWN_READ = RowLimits(rows=1000, bytes=8_000_000)


@dataclass(frozen=True)
class Run:
    workspace: Workspace
    actor: Actor
    session_id: str
    session: Session | None
    """None until this turn creates it."""
    graph: str
    emit: Emit
    bypass: bool = False
    by_user: bool = False
    """The turn is one read that the user wrote."""

    async def without_model(
        self, start: Start, work: Callable[[Actions, Transcript, Emit], Awaitable[str]]
    ) -> TurnResult:
        settings = self.workspace.settings
        if self.by_user:  # The user gets every row, and a later turn's model a part with totals.
            tools = replace(await self._tools(settings.seizu_inline_result_bytes), limits=OWN_READ)
        else:
            tools = await self._tools(settings.chat_tool_result_max_bytes)
        schema = await tools.reader.graph.schema()
        transcript = self._begin(start, tools)
        actions = self._actions(tools, transcript, lambda _: None)
        return await self._conduct(work(actions, transcript, self.emit), transcript, schema, None)

    async def with_model(
        self, start: Start, lineup: Lineup, models: ModelPool, effort: str | None
    ) -> TurnResult:
        settings, emit = self.workspace.settings, self.emit
        ledger, choice = open_ledger(settings, lineup, models), models.choice(lineup.base.model)
        # One result may take a quarter of the window, which leaves room for a few more.
        quarter = context_window(settings, choice.facts) * BYTES_PER_TOKEN // 4
        tools = await self._tools(min(quarter, settings.seizu_inline_result_bytes))
        model = models.model(lineup.base.model)  # After the engine, so that both start up at once.
        start, prompt = await first_prompt(
            self.workspace, self.session_id, start, choice, ledger, tools, emit
        )
        schema = await tools.reader.graph.schema()  # A graph that is down leaves no session.
        await model.ready()
        transcript = self._begin(start, tools, choice.name, lineup)
        ledger.carry_over(transcript.usage)
        for notice in idle_choices(settings, lineup, choice, effort):
            emit(notice)
        if not self.actor.can("chat:tools:call"):
            message = f"The role {self.actor.role} does not let the agent use tools or the graph."
            transcript.caveat("permission_denied", message)
        toolbox = Toolbox(tools, for_agent=True)
        shown = Disclosure(toolbox, transcript.working_state, list(prompt.tools), quarter)
        means = Means(settings, lineup, models, ledger)

        async def work() -> str:
            if self._may_plan(start, lineup):
                from seizu_core.orchestration.orchestrator import answer_with_plan
                from seizu_core.orchestration.site import Site

                site = Site(means, tools, self.session_id, transcript.turn_id, emit, self.bypass)
                if answer := await answer_with_plan(site, transcript, prompt.history):
                    return answer
            caller = ModelCaller(means, transcript, emit, Role())
            actions = self._actions(tools, transcript, shown.add)
            return await run_agent(caller, prompt, shown, actions, transcript, settings, emit)

        return await self._conduct(work(), transcript, schema, prompt.history)

    def _may_plan(self, start: Start, lineup: Lineup) -> bool:
        """A paused turn goes on the way that it began."""
        if isinstance(start, StoredTurn):
            return bool(start.plan)
        is_able = self.actor.can("chat:tools:call") and lineup.base.model != "mock"
        is_enabled = self.workspace.settings.chat_orchestrator_enabled
        return is_able and is_enabled and not is_plainly_simple(start.text)

    async def _tools(self, result_bytes: int) -> ToolContext:
        workspace, settings = self.workspace, self.workspace.settings
        reader = await workspace.reader(
            self.graph, lambda message: self.emit(NoticeEvent(code="progress", message=message))
        )
        limits = RowLimits(settings.chat_tool_result_max_rows, settings.chat_tool_result_max_bytes)
        workspace.library.refresh()  # Another process may have saved a tool since the last turn.
        return replace(workspace.tool_context(self.actor, reader, limits), text_chars=result_bytes)

    def _actions(
        self, tools: ToolContext, transcript: Transcript, disclose: Callable[[Iterable[str]], None]
    ) -> Actions:
        conversation = Conversation(
            self.session_id,
            transcript.turn_id,
            transcript.reopen,
            disclose,
            self.bypass,
            self.by_user,
        )
        return Actions(replace(tools, conversation=conversation), transcript, self.emit)

    def _begin(
        self,
        start: Start,
        tools: ToolContext,
        model: str | None = None,
        lineup: Lineup | None = None,
    ) -> Transcript:
        workspace, session_id, graph = self.workspace, self.session_id, tools.reader.graph.name
        if isinstance(start, StoredTurn):
            workspace.turns.reopen(turn_id := start.id)
        else:
            turn_id = self._add_turn(start, graph, model, lineup)
        profile = lineup.profile if lineup else None
        self.emit(
            StartEvent(
                session_id=session_id, turn_id=turn_id, graph=graph, model=model, profile=profile
            )
        )
        return Transcript(
            workspace.database, self.actor.id, session_id, turn_id, start, tools.text_chars
        )

    def _add_turn(
        self, question: UserMessage, graph: str, model: str | None, lineup: Lineup | None
    ) -> str:
        workspace, session_id = self.workspace, self.session_id
        with workspace.database.transaction():
            if self.session is None:
                workspace.sessions.create(session_id, question.text, graph)
            if lineup and lineup.profile_id:
                workspace.sessions.lock_to_profile(session_id, lineup.profile_id)
            turn_id = workspace.turns.begin(session_id, question, model, lineup)
            # Not the question: the log is for ever, and deleting a session must delete its text.
            asked = f"Ask {model or 'the saved queries'} about"
            summary = f"{'Run a query on' if self.by_user else asked} {graph}"
            AuditLog(workspace.database).add(
                "send", self.actor, "ask", summary, session_id, turn_id=turn_id, bypass=self.bypass
            )
        return turn_id

    async def _conduct(
        self,
        work: Awaitable[str],
        transcript: Transcript,
        schema: GraphSchema,
        history: History | None,
    ) -> TurnResult:
        seconds, error, pause = self.workspace.settings.chat_turn_timeout_seconds, None, None
        try:
            async with asyncio.timeout(seconds):
                answer = await work
        except ApprovalNeededError as needed:
            answer, transcript.waiting_for = "", needed.confirmations
            pause = Pause(
                role=self.actor.role,
                limit=self.actor.limit,
                permissions=sorted(self.actor.permissions),
                caveats=transcript.caveats,
                is_partial=transcript.is_partial,
            )
        except asyncio.CancelledError:
            error = STOPPED
        except TimeoutError:
            message = f"The turn was stopped after {seconds:g} s. See CHAT_TURN_TIMEOUT_SECONDS."
            error = Remark(code="turn_timeout", message=message)
        except SeizuError as failure:
            error = Remark(code=failure.code, message=str(failure))
        if error:
            self.emit(ErrorEvent(code=error.code, message=error.message))
            if answer := transcript.unsaved_text:
                transcript.add_reply(AssistantMessage(text=answer))
        result = conclude(transcript, answer, [error] if error else [], schema, history)
        self.workspace.turns.finish(self.session_id, transcript.turn_id, result, pause)
        return result
