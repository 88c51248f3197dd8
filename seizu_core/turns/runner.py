"""Runs one turn in this process, from the question to the saved result."""

import asyncio
from collections.abc import Awaitable
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from seizu_core.agent.actions import Actions
from seizu_core.agent.keyless import answer_from_saved_queries
from seizu_core.agent.loop import run_agent
from seizu_core.agent.model_call import ModelCaller
from seizu_core.agent.transcript import Transcript
from seizu_core.context.history import History
from seizu_core.context.tokens import BYTES_PER_TOKEN
from seizu_core.errors import SeizuError, UsageError
from seizu_core.events import Emit, ErrorEvent, NoticeEvent, StartEvent
from seizu_core.graph.rows import RowLimits
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.graph.targets import resolve_target
from seizu_core.messages import AssistantMessage, UserMessage
from seizu_core.models.choice import context_window
from seizu_core.models.lineup import Lineup
from seizu_core.models.pool import ModelPool
from seizu_core.results import Remark, TurnResult
from seizu_core.store.sessions import Session, new_id
from seizu_core.tools.tool import ToolContext
from seizu_core.turns.admission import checked_input, close_abandoned_turn, holding_session
from seizu_core.turns.conclusion import conclude
from seizu_core.turns.preparation import first_prompt, idle_choices, open_ledger
from seizu_core.turns.selection import Selection, select_lineup
from seizu_core.turns.turn import STOPPED
from seizu_core.turns.workspace import Workspace


@dataclass(frozen=True)
class Question:
    text: str
    context: str = ""
    graph: str | None = None
    session_id: str | None = None
    selection: Selection = field(default_factory=Selection)


async def run_turn(workspace: Workspace, question: Question, emit: Emit) -> TurnResult:
    text, piped = checked_input(question.text, question.context)
    message = UserMessage(text=text, piped=piped)
    id_ = workspace.sessions.get(question.session_id).id if question.session_id else new_id()
    with holding_session(workspace.settings.folders.locks, id_):
        # Read under the lock: the turn before may have locked it to a profile just now.
        session = workspace.sessions.get(id_) if question.session_id else None
        run = _Run(workspace, id_, session, _target(workspace, question.graph, session), emit)
        close_abandoned_turn(workspace.turns, id_)
        lineup = select_lineup(workspace, question.selection, session)
        if lineup is None:
            return await run.keyless(message)
        async with aclosing(ModelPool(workspace.settings)) as models:
            return await run.with_model(message, lineup, models, question.selection.effort)


def _target(workspace: Workspace, named: str | None, session: Session | None) -> str:
    if session is None:
        return resolve_target(workspace.settings, named)
    if named is not None and resolve_target(workspace.settings, named) != session.graph:
        raise UsageError(
            f"Session {session.id} is about the graph {session.graph}.",
            hint="Leave out --graph and --demo to go on with it, or start a new session.",
        )
    return session.graph


@dataclass(frozen=True)
class _Run:
    workspace: Workspace
    session_id: str
    session: Session | None
    """None until this turn creates it."""
    graph: str
    emit: Emit

    async def keyless(self, question: UserMessage) -> TurnResult:
        tools = await self._tools(self.workspace.settings.chat_tool_result_max_bytes)
        schema = await tools.reader.graph.schema()
        transcript = self._begin(question, tools)
        actions = Actions(tools, transcript, self.emit)
        work = answer_from_saved_queries(tools.catalogue, actions, transcript, self.emit)
        return await self._conduct(work, transcript, schema, None)

    async def with_model(
        self, question: UserMessage, lineup: Lineup, models: ModelPool, effort: str | None
    ) -> TurnResult:
        settings, emit = self.workspace.settings, self.emit
        ledger, choice = open_ledger(settings, lineup, models), models.choice(lineup.base.model)
        # One result may take a quarter of the window, which leaves room for a few more.
        quarter = context_window(settings, choice.facts) * BYTES_PER_TOKEN // 4
        tools = await self._tools(min(quarter, settings.seizu_inline_result_bytes))
        model = models.model(lineup.base.model)  # After the engine, so that both start up at once.
        schema = await tools.reader.graph.schema()  # A graph that is down leaves no session.
        question, prompt = await first_prompt(
            self.workspace, self.session_id, question, choice, ledger, tools, emit
        )
        await model.ready()
        transcript = self._begin(question, tools, choice.name, lineup)
        for notice in idle_choices(settings, lineup, choice, effort):
            emit(notice)
        caller = ModelCaller(settings, lineup, models, ledger, transcript, emit)
        actions = Actions(replace(tools, reopen=transcript.reopen), transcript, emit)
        work = run_agent(caller, prompt, actions, transcript, settings, emit)
        return await self._conduct(work, transcript, schema, prompt.history)

    async def _tools(self, result_bytes: int) -> ToolContext:
        workspace, settings = self.workspace, self.workspace.settings
        reader = await workspace.reader(
            self.graph, lambda message: self.emit(NoticeEvent(code="progress", message=message))
        )
        limits = RowLimits(settings.chat_tool_result_max_rows, settings.chat_tool_result_max_bytes)
        return ToolContext(settings, reader, workspace.library.catalogue, limits, result_bytes)

    def _begin(
        self,
        question: UserMessage,
        tools: ToolContext,
        model: str | None = None,
        lineup: Lineup | None = None,
    ) -> Transcript:
        workspace, session_id, graph = self.workspace, self.session_id, tools.reader.graph.name
        with workspace.database.transaction():
            if self.session is None:
                workspace.sessions.create(session_id, question.text, graph)
            if lineup and lineup.profile_id:
                workspace.sessions.lock_to_profile(session_id, lineup.profile_id)
            turn_id = workspace.turns.begin(session_id, question, model, lineup)
        profile = lineup.profile if lineup else None
        self.emit(
            StartEvent(
                session_id=session_id, turn_id=turn_id, graph=graph, model=model, profile=profile
            )
        )
        return Transcript(
            workspace.database, workspace.user_id, session_id, turn_id, question, tools.text_chars
        )

    async def _conduct(
        self,
        work: Awaitable[str],
        transcript: Transcript,
        schema: GraphSchema,
        history: History | None,
    ) -> TurnResult:
        seconds, error = self.workspace.settings.chat_turn_timeout_seconds, None
        try:
            async with asyncio.timeout(seconds):
                answer = await work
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
        self.workspace.turns.finish(self.session_id, transcript.turn_id, result)
        return result
