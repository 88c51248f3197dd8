"""Run one admitted turn in this process, to its saved result."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import aclosing, closing
from typing import TypeAlias

from msgspec.structs import replace

from seizu_core.agent.budget.account import TurnAccount
from seizu_core.agent.budget.ledger import Ledger
from seizu_core.agent.budget.limits import limits_without_model, run_limits
from seizu_core.agent.correction import Corrector
from seizu_core.agent.delegation import with_delegation
from seizu_core.agent.disclosure import Disclosure
from seizu_core.agent.fixed_call import add_call, carry_out, read_for_user
from seizu_core.agent.grounding import Assessor
from seizu_core.agent.loop import run_agent
from seizu_core.agent.model_call import CallPolicy, ModelCaller, ModelResources
from seizu_core.agent.question_kinds import is_plainly_simple
from seizu_core.agent.tool_runner import ApprovalNeededError, ToolRunner
from seizu_core.agent.transcript import Transcript
from seizu_core.graph.rows import RowLimits
from seizu_core.models.pool import ModelPool
from seizu_core.sandbox.files import SandboxFiles
from seizu_core.store.jobs import Jobs
from seizu_core.store.locks import Lock
from seizu_core.telemetry.genai import tracing_turn
from seizu_core.tools.context import Conversation, ToolContext
from seizu_core.tools.registry import Toolbox
from seizu_core.turns.admission import admitted, save_turn
from seizu_core.turns.conclusion import conclude
from seizu_core.turns.preparation import first_prompt, ineffective_choices, open_resources
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.tools import JobContext, TurnTools
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Emit, ErrorEvent, NoticeEvent, StartEvent
from seizu_core.types.messages import AssistantMessage, UserMessage
from seizu_core.types.profiles import StageModels
from seizu_core.types.results import Remark
from seizu_core.types.running_turn import STOPPED
from seizu_core.types.sessions import Pause, StoredTurn
from seizu_core.types.turn_requests import Question, Request
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import SeizuError, StoreError

Start: TypeAlias = UserMessage | StoredTurn
"""A turn starts from a new question, or from where it paused."""
OWN_READ = RowLimits(rows=1000, bytes=8_000_000)


async def run_here(scope: UserScope, request: Request, emit: Emit) -> TurnResult:
    with admitted(scope, await with_attachments(scope, request)) as spec:
        return await TurnRunner(scope, spec, emit).turn()


async def with_attachments(scope: UserScope, request: Request) -> Request:
    if not (isinstance(request, Question) and request.attachments):
        return request
    from seizu_core.turns.attachments import with_attachments_read

    return await with_attachments_read(scope, request)


def start_event(spec: TurnSpec, model: str | None) -> StartEvent:
    return StartEvent(
        **spec.model_dump(include={"session_id", "turn_id", "graph"}),
        model=model,
        profile=spec.lineup.profile if spec.lineup else None,
    )


class TurnRunner:
    def __init__(
        self, scope: UserScope, spec: TurnSpec, emit: Emit, job: JobContext | None = None
    ) -> None:
        self._scope = scope
        self._settings = scope.settings
        self._spec = spec
        self._emit = emit
        self._job = job
        self._tools = TurnTools(scope, spec, emit, job)
        self._actor = self._tools.actor

    async def turn(self) -> TurnResult:
        spec = self._spec
        start = spec.question or self._scope.turns.latest(spec.session_id)
        assert start, "admission found the paused turn"
        with tracing_turn(spec.session_id, spec.turn_id) as trace:
            if spec.lineup is None:
                return trace(await self._without_model(start))
            async with aclosing(ModelPool(self._settings)) as models:
                return trace(await self._with_model(start, spec.lineup, models))

    async def _without_model(self, start: Start) -> TurnResult:
        settings, spec, emit = self._settings, self._spec, self._emit
        if spec.read:  # The user gets every row, and a later turn's model a part with totals.
            tools = await self._tools.tools(settings.seizu_inline_result_bytes)
            tools = replace(tools, limits=OWN_READ)
        else:
            tools = await self._tools.tools(settings.chat_tool_result_max_bytes)
        schema = await tools.reader.graph.schema()
        transcript = self._begin(start, tools, None)
        ledger = Ledger(limits_without_model(settings, spec.budget_usd), settings)
        tools = replace(tools, account=TurnAccount(ledger, transcript))
        tool_runner = self._tool_runner(tools, transcript, lambda _: None)
        if call := spec.read or spec.approved:
            add_call(transcript, call.tool, call.arguments)
        if spec.read:
            work = read_for_user(tool_runner, transcript, emit)
        elif spec.asked_in:
            work = carry_out(tool_runner, transcript, emit)
        else:
            from seizu_core.agent.keyless import answer_without_model

            work = answer_without_model(tools, tool_runner, transcript, emit)
        return await self._run_to_result(work, Assessor(transcript, schema))

    async def _with_model(
        self, start: Start, stage_models: StageModels, models: ModelPool
    ) -> TurnResult:
        settings, spec, emit = self._settings, self._spec, self._emit
        resources = open_resources(settings, stage_models, models)
        ledger, endpoint = resources.ledger, models.endpoint(stage_models.base.model)
        tools, quarter_window = await self._tools.tools_for(stage_models)
        # This comes after the engine, so that both start up at once.
        model = models.model(stage_models.base.model)
        start, prompt = await first_prompt(spec, start, endpoint, ledger, tools, emit)
        schema = await tools.reader.graph.schema()  # A graph that is down leaves no session.
        await model.ready()
        transcript = self._begin(start, tools, endpoint.name)
        ledger.carry_over(transcript.usage)
        for notice in ineffective_choices(settings, spec, endpoint):
            emit(notice)
        if not self._actor.can("chat:tools:call"):
            message = f"The role {self._actor.role} does not let the agent use tools or the graph."
            transcript.caveat("permission_denied", message)
        toolbox = Toolbox(tools, for_agent=True)
        shown = Disclosure(toolbox, transcript, prompt.tools, quarter_window)

        assessor = Assessor(transcript, schema, prompt.history)

        async def work() -> str:
            if self._may_plan(start, stage_models):
                from seizu_core.agent.planning.context import PlanContext
                from seizu_core.agent.planning.orchestrator import answer_with_plan

                context = PlanContext(
                    resources, tools, spec.session_id, spec.turn_id, emit, spec.bypass
                )
                remote_runner = self._job.remote_runner if self._job else None
                if answer := await answer_with_plan(
                    context, transcript, prompt.history, remote_runner, shown.add
                ):
                    return answer
            if steps := transcript.question.chained_steps:
                ledger.limits = run_limits(settings, stage_models, steps)
            caller = ModelCaller(resources, transcript, emit, CallPolicy())
            tool_runner = self._tool_runner(tools, transcript, shown.add, resources)
            corrector = Corrector(assessor.objection, transcript, emit)
            return await run_agent(caller, prompt, shown, tool_runner, corrector=corrector)

        return await self._run_to_result(work(), assessor)

    def _may_plan(self, start: Start, stage_models: StageModels) -> bool:
        """Return True if the turn may use a plan. A paused turn goes on the way that it began."""
        if isinstance(start, StoredTurn):
            return bool(start.plan)
        is_able = self._actor.can("chat:tools:call") and stage_models.base.model != "mock"
        is_enabled = self._settings.chat_orchestrator_enabled
        return is_able and is_enabled and not is_plainly_simple(start.text)

    def _tool_runner(
        self,
        tools: ToolContext,
        transcript: Transcript,
        disclose: Callable[[Iterable[str]], None],
        resources: ModelResources | None = None,
    ) -> ToolRunner:
        spec = self._spec
        conversation = Conversation(
            session_id=spec.session_id,
            turn_id=spec.turn_id,
            reopen=transcript.reopen,
            disclose=disclose,
            bypass=spec.bypass,
            by_user=spec.read is not None,
            has_model=resources is not None,
        )
        tools = replace(tools, conversation=conversation)
        if resources:
            tools = with_delegation(tools, resources, transcript, self._emit)
        return ToolRunner(tools, transcript, self._emit)

    def _begin(self, start: Start, tools: ToolContext, model: str | None) -> Transcript:
        scope, spec = self._scope, self._spec
        if self._job:
            self._tools.check_access()
        with scope.database.transaction(Lock("session", spec.session_id)):
            if self._job:
                Jobs(scope.database).require_wanted(asyncio.CancelledError(), self._job.id)
            if isinstance(start, StoredTurn):
                scope.turns.reopen(spec.turn_id)
            elif self._job:
                scope.turns.replace_question(spec.turn_id, start)
            else:
                save_turn(scope, spec, start, model)
        if not self._job:
            self._emit(start_event(spec, model))
        return Transcript(tools, spec.session_id, spec.turn_id, start)

    async def _prepare_vaults(self, transcript: Transcript) -> None:
        for message in self._spec.left_out:
            transcript.caveat("vault_left_out", message)
        for message in self._spec.unread:
            self._emit(NoticeEvent(code="attached", message=message))
        if self._spec.attachments:
            from seizu_core.turns.attachments import keep_attachments

            await keep_attachments(self._scope, self._spec, self._emit)

    async def _run_to_result(
        self, work: Coroutine[None, None, str], assessor: Assessor
    ) -> TurnResult:
        transcript = assessor.transcript
        spec, error, pause = self._spec, None, None
        seconds = spec.timeout_seconds or self._settings.chat_turn_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                with closing(work):
                    await self._prepare_vaults(transcript)
                    answer = await work
        except ApprovalNeededError as needed:
            answer, transcript.waiting_for = "", needed.confirmations
            transcript.waiting_for_input = needed.input_requests
            pause = Pause(
                role=self._actor.role,
                limit=self._actor.limit,
                permissions=sorted(self._actor.permissions),
                caveats=transcript.caveats,
                is_partial=transcript.is_partial,
                vault_ids=None if self._actor.vaults is None else sorted(self._actor.vaults),
                token_ids=[*self._actor.token_ids],
            )
        except asyncio.CancelledError:
            error = self._job.why_stopped if self._job else STOPPED
        except TimeoutError:
            setting = "SEIZU_SCHEDULE" if spec.timeout_seconds else "CHAT_TURN"
            message = f"The turn was stopped after {seconds:g} s. See {setting}_TIMEOUT_SECONDS."
            error = Remark(code="turn_timeout", message=message)
        except SeizuError as failure:
            error = Remark(code=failure.code, message=str(failure))
        if error:
            self._emit(ErrorEvent(code=error.code, message=error.message))
            answer = transcript.unsaved_text
        errors = [error] if error else []
        try:
            if error and answer:
                transcript.add_reply(AssistantMessage(text=answer))
            result = conclude(assessor, answer, errors)
            self._scope.turns.finish(spec.session_id, spec.turn_id, result, pause)
        except StoreError as failure:
            if self._job:
                raise
            # The answer is paid for, so the user still gets it.
            unsaved = Remark(code=failure.code, message=f"This turn is not saved. {failure}")
            self._emit(ErrorEvent(code=unsaved.code, message=unsaved.message))
            errors = [*(each for each in errors if each.code != unsaved.code), unsaved]
            transcript.waiting_for, transcript.waiting_for_input = [], []
            return conclude(assessor, answer, errors)
        if not (pause or self._settings.sandbox_session_persist):
            SandboxFiles(self._scope.database, spec.session_id).clear()
        return result
