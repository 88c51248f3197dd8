"""Run one step of a plan with the agent's usual loop, and save its verdict."""

import math
import sys
from collections.abc import Sequence

from msgspec.structs import asdict, replace

from seizu_core.agent.briefing import brief, system_prompt
from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.context.history import History
from seizu_core.agent.delegation import with_delegation
from seizu_core.agent.disclosure import Disclosure
from seizu_core.agent.loop import run_agent
from seizu_core.agent.memory import with_earlier_work
from seizu_core.agent.model_call import CallPolicy, ModelCaller
from seizu_core.agent.planning.assignment import assignment
from seizu_core.agent.planning.context import PlanContext, instructions
from seizu_core.agent.planning.fan_out import steps_fanning_out_over
from seizu_core.agent.planning.pacing import StepPacer, used_its_part
from seizu_core.agent.planning.skills import load_skills
from seizu_core.agent.planning.structured import JsonAsker
from seizu_core.agent.planning.verifier import StepChecker, is_same_complaint, second_opinion
from seizu_core.agent.tool_runner import ApprovalNeededError, ToolRunner
from seizu_core.agent.transcript import Transcript
from seizu_core.models.port import SilenceError
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.store.turns import Turns
from seizu_core.telemetry.genai import tracing_step
from seizu_core.tools.context import Conversation
from seizu_core.tools.registry import Toolbox
from seizu_core.types.events import Event, StepEvent, StepScopedEvent, TextEvent
from seizu_core.types.messages import UserMessage
from seizu_core.types.plans import Step, StepStatus
from seizu_core.types.results import Remark
from seizu_core.util.errors import BudgetExhaustedError, SeizuError

_TRY_AGAIN = "That result was rejected, for the reason in the input. Put it right."
_NO_MODEL_NEEDED = "It rests on saved queries or the analysis, and passed Seizu's checks."
_QUEUE_HINT = "If its server answers one call at a time, set CHAT_ORCHESTRATOR_MAX_PARALLEL=1."


async def run_step(context: PlanContext, step_id: str) -> None:
    """Run the step. However it ends, the store then holds what it found."""
    turn = Turns(context.tools.database).latest(context.session_id)
    assert turn, "the session is held while its steps run"
    step, toolbox = context.steps.get(step_id), Toolbox(context.tools, for_agent=True)
    skills = await load_skills([step], context, toolbox, "worker")
    topic = " ".join([step.goal, step.item or "", *skills.ids])
    window = context.resources.window("worker")
    briefing = await brief(context.tools, topic, History(), window, skills.ids)
    told = with_earlier_work(briefing.text, context.tools, context.session_id, context.turn_id)
    told = "\n\n".join(filter(None, (skills.text, told)))
    question = assignment(step, turn, context).model_copy(update={"briefing": told})
    transcript = Transcript(context.tools, context.session_id, context.turn_id, question, step_id)
    transcript.restore(turn.step_messages.get(step_id, []), turn.evidence)
    if not transcript.messages:
        transcript.add_message(question)
    transcript.usage, transcript.caveats = step.usage, [*step.caveats]
    transcript.is_partial = step.is_cut_short
    disclosure = Disclosure(
        toolbox, transcript, briefing.tools, context.window_chars("worker") // 4
    )
    disclosure.add([*step.tools, *skills.tools_up_front])
    named = map(toolbox.find, (*step.tools, *skills.tools))
    only_reads = all(tool.effect == "read" for tool in named if tool)
    schema = await context.tools.reader.graph.schema()
    later_steps = steps_fanning_out_over(step, turn.plan)
    checker = StepChecker(transcript, schema, later_steps, catalogue_of(context.tools.services))
    # One system prompt for every step, so that they share the provider's cache.
    system = f"{system_prompt(context.tools)}\n\n{instructions('worker')}"
    worker = _Worker(context, step, transcript, disclosure, checker, only_reads)
    with tracing_step(context.session_id, context.turn_id, context.steps.number_of(step_id)):
        await worker.work(Prompt(system, briefing.tools))


class _Worker:
    def __init__(
        self,
        context: PlanContext,
        step: Step,
        transcript: Transcript,
        disclosure: Disclosure,
        checker: StepChecker,
        only_reads: bool,
    ) -> None:
        self._context = context
        self._step = step
        self._transcript = transcript
        self._disclosure = disclosure
        self._checker = checker
        self._model_objects = bool(step.reason)
        """A model may have rejected the step, and only a model can then pass it."""
        resources, settings = context.resources, context.settings
        policy = CallPolicy(
            "worker", "worker_summary", has_reserve=context.is_remote, may_economise=only_reads
        )
        self._caller = ModelCaller(resources, transcript, self._emit, policy)
        is_bounded = any(map(math.isfinite, asdict(resources.ledger.limits).values()))
        most = sys.maxsize if is_bounded else settings.chat_orchestrator_worker_max_actions
        tools = replace(
            context.tools,
            settings=settings.model_copy(update={"chat_llm_max_auto_actions": most}),
            conversation=Conversation(
                context.session_id,
                context.turn_id,
                transcript.reopen,
                disclosure.add,
                context.bypass,
            ),
        )
        tools = with_delegation(tools, resources, transcript, self._emit)
        self._tool_runner = ToolRunner(tools, transcript, self._emit)
        self._pacer = StepPacer(step, context, self._caller, self._tool_runner)

    async def work(self, prompt: Prompt) -> None:
        try:
            while await self._attempt(prompt):
                # As data, since the verifier has read the graph's text and may quote it.
                self._transcript.add_message(UserMessage(text=_TRY_AGAIN, piped=self._step.reason))
        except ApprovalNeededError:
            self._save("waiting", self._step.reason, ())  # It is judged afresh when it goes on.
        except SeizuError as error:
            is_crowded = self._context.resources.ledger.running_steps > 1
            hint = _QUEUE_HINT if is_crowded and isinstance(error, SilenceError) else ""
            self._save(self._unfinished, f"{error} {hint}".strip())
        except BaseException:
            self._save("stopped", "The turn was stopped.")
            raise

    @property
    def _unfinished(self) -> StepStatus:
        return "partial" if self._transcript.evidence else "failed"

    async def _attempt(self, prompt: Prompt) -> bool:
        """Run the step once and judge it. Return True if it should be tried again."""
        transcript = self._transcript
        result = await run_agent(
            self._caller, prompt, self._disclosure, self._tool_runner, self._pacer
        )
        self._step = self._step.changed(result=result, attempts=self._step.attempts + 1)
        if transcript.is_out_of_budget:
            whose = "Its part of the" if self._context.is_remote else "The turn's"
            self._save(self._unfinished, f"{whose} budget ran out.")
            return False
        objection = self._checker.objection(result)
        passed, reason = (False, objection) if objection else await self._verdict()
        status: StepStatus = "passed" if passed else "failed"
        if not passed and self._pacer.has_stopped:
            status = self._unfinished
        elif not passed and self._may_retry(reason):
            status = "running"
        self._save(status, reason)
        return status == "running"

    def _may_retry(self, reason: str) -> bool:
        """Return True if another try may help, and cannot repeat a change or a refused call."""
        if self._transcript.changes or self._checker.was_refused:
            return False
        most = self._context.settings.chat_orchestrator_max_iterations
        return self._step.attempts <= most and not is_same_complaint(reason, self._step.reason)

    async def _verdict(self) -> tuple[bool, str]:
        context, transcript = self._context, self._transcript
        if not (self._model_objects or self._checker.needs_a_model(self._step)):
            return True, _NO_MODEL_NEEDED
        self._model_objects = True  # If it passes the step, there is no further try.
        asker = JsonAsker(context.resources, transcript, self._emit, "verifier")
        try:
            return await second_opinion(
                asker, self._step.result, transcript, context.window_chars("verifier")
            )
        except (ValueError, SeizuError) as error:
            if isinstance(error, BudgetExhaustedError):
                transcript.run_out_of_budget(str(error))
            if self._step.reason:  # Nobody has said that the earlier rejection is answered.
                return False, self._step.reason
            message = f"{self._step.id} passed Seizu's checks, but no model reviewed it. {error}"
            transcript.caveat("not_reviewed", message, partial=True)
            return True, "No model reviewed it."

    def _save(
        self, status: StepStatus, reason: str, judged: Sequence[Remark] | None = None
    ) -> None:
        transcript = self._transcript
        judged = self._checker.caveats(self._step.result) if judged is None else judged
        caveats, is_remote = [*judged, *transcript.caveats], self._context.is_remote
        if is_remote:  # The turn's budget has not run out just because this part of it has.
            caveats = [
                used_its_part(self._step) if c.code == "budget_exhausted" else c for c in caveats
            ]
        self._step = self._step.changed(
            status=status,
            reason=reason,
            evidence=[evidence.id for evidence in transcript.evidence],
            caveats=[*dict.fromkeys(caveats)],
            is_cut_short=transcript.is_partial,
            is_out_of_budget=transcript.is_out_of_budget and not is_remote,
            usage=transcript.usage,
        )
        if self._context.steps.save_unless_over(self._step):
            self._context.emit(StepEvent(step=self._step))

    def _emit(self, event: Event) -> None:
        """Pass an event on as this step's. Text is dropped, since only the answer is shown."""
        if isinstance(event, StepScopedEvent):
            event = event.model_copy(update={"step_id": self._step.id})
        if not isinstance(event, TextEvent):
            self._context.emit(event)
