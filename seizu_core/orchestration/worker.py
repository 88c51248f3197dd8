"""One step, from what the store says of it to its verdict. It runs the direct path's loop."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from seizu_core.agent.actions import Actions, ApprovalNeededError
from seizu_core.agent.briefing import brief, system_prompt
from seizu_core.agent.disclosure import Disclosure
from seizu_core.agent.loop import run_agent
from seizu_core.agent.model_call import ModelCaller, Role
from seizu_core.agent.transcript import Transcript
from seizu_core.context.fitting import Prompt
from seizu_core.context.history import History
from seizu_core.context.tokens import BYTES_PER_TOKEN
from seizu_core.errors import BudgetExhaustedError, NotFoundError, SeizuError
from seizu_core.events import Event, OfStep, StepEvent, TextEvent
from seizu_core.extensions.skill import Skill
from seizu_core.graph.rows import json_size
from seizu_core.messages import UserMessage
from seizu_core.orchestration.findings import results_text
from seizu_core.orchestration.plan import workers_of
from seizu_core.orchestration.shares import StepPacer
from seizu_core.orchestration.site import Site, instructions
from seizu_core.orchestration.structured import JsonAsker
from seizu_core.orchestration.verifier import check, is_the_same, second_opinion
from seizu_core.results import Remark, Step, StepStatus
from seizu_core.store.turns import StoredTurn, Turns
from seizu_core.text import cut_in_middle
from seizu_core.tools.context import Conversation
from seizu_core.tools.toolbox import Toolbox


async def run_step(site: Site, step_id: str) -> None:
    """However it ends, the store then holds what it found."""
    turn = Turns(site.tools.database).latest(site.session_id)
    assert turn, "the session is held while its steps run"
    step, toolbox = site.steps.get(step_id), Toolbox(site.tools, for_agent=True)
    skills = _skills_of(step, site, toolbox)
    topic = " ".join([step.goal, step.item or "", *(skill.id for skill in skills)])
    briefing = await brief(site.tools, topic, History(), site.window("worker"))
    saved = turn.step_messages.get(step_id)
    question = _assignment(step, turn, skills, site).model_copy(update={"briefing": briefing.text})
    transcript = Transcript(
        *(site.tools.database, site.tools.actor.id, site.session_id, site.turn_id),
        *(question, site.tools.text_chars, step_id),
    )
    if saved:
        transcript.restore(saved, turn.evidence)
    else:
        transcript.messages.clear()
        transcript.add_message(question)
    transcript.usage, transcript.caveats = step.usage, [*step.caveats]
    transcript.is_partial = step.is_cut_short
    room = site.window("worker") * BYTES_PER_TOKEN // 4
    scope = f":{site.turn_id}:{step_id}"
    shown = Disclosure(toolbox, transcript.working_state, briefing.tools, room, scope)
    shown.add([*step.tools, *_tools_up_front(skills, site, toolbox)])
    # One system prompt for every step, so that they share the provider's cache.
    system = f"{system_prompt(site.means.settings)}\n\n{instructions('worker')}"
    await _Worker(site, step, transcript, shown, toolbox).work(Prompt(system, briefing.tools))


class _Worker:
    def __init__(
        self, site: Site, step: Step, transcript: Transcript, shown: Disclosure, toolbox: Toolbox
    ) -> None:
        self._site = site
        self._step = step
        self._transcript = transcript
        self._shown = shown
        self._judged: list[Remark] = []
        means, settings = site.means, site.means.settings
        tools = filter(None, map(toolbox.find, step.tools))
        only_reads = all(tool.effect == "read" for tool in tools)
        role = Role("worker", "worker_summary", has_reserve=False, may_economise=only_reads)
        self._caller = ModelCaller(means, transcript, self._emit, role)
        is_bounded = any(map(math.isfinite, asdict(means.ledger.limits).values()))
        most = sys.maxsize if is_bounded else settings.chat_orchestrator_worker_max_actions
        context = replace(
            site.tools,
            settings=settings.model_copy(update={"chat_llm_max_auto_actions": most}),
            conversation=Conversation(
                site.session_id, site.turn_id, transcript.reopen, shown.add, site.bypass
            ),
        )
        self._actions = Actions(context, transcript, self._emit)
        self._pacer = StepPacer(step, means, self._caller, self._actions, transcript)

    async def work(self, prompt: Prompt) -> None:
        try:
            while await self._attempt(prompt):
                self._transcript.add_message(
                    UserMessage(text=f"That result was rejected. {self._step.reason} Put it right.")
                )
        except ApprovalNeededError:
            self._judged = []  # It is judged afresh when it goes on.
            self._save("waiting", self._step.reason)
        except SeizuError as error:
            self._save("partial" if self._transcript.evidence else "failed", str(error))
        except BaseException:
            self._save("stopped", "The turn was stopped.")
            raise

    async def _attempt(self, prompt: Prompt) -> bool:
        """Whether to try again."""
        transcript, settings, earlier = (
            self._transcript,
            self._site.means.settings,
            self._step.reason,
        )
        result = await run_agent(
            self._caller,
            prompt,
            self._shown,
            self._actions,
            transcript,
            settings,
            self._emit,
            self._pacer,
        )
        self._step = self._step.changed(result=result, attempts=self._step.attempts + 1)
        checked = check(result, transcript, await self._site.tools.reader.graph.schema())
        self._judged = checked.caveats
        if transcript.is_out_of_budget:
            self._save("partial" if transcript.evidence else "failed", "The turn's budget ran out.")
            return False
        passed, reason = (False, checked.objection) if checked.objection else await self._verdict()
        is_last = (
            checked.is_final
            or self._step.attempts > settings.chat_orchestrator_max_iterations
            or is_the_same(reason, earlier)
        )
        status: StepStatus = "passed" if passed else "failed" if is_last else "running"
        if not passed and self._pacer.has_stopped:
            status = "partial" if transcript.evidence else "failed"
        self._save(status, reason)
        return status == "running"

    async def _verdict(self) -> tuple[bool, str]:
        site, transcript = self._site, self._transcript
        asker = JsonAsker(site.means, transcript, self._emit, "verifier", site.refused_formats)
        try:
            passed, reason = await second_opinion(asker, self._step.result, transcript)
        except (ValueError, SeizuError) as error:
            cause = "The budget ran out." if isinstance(error, BudgetExhaustedError) else str(error)
            message = f"{self._step.id} passed Seizu's checks, but no model reviewed it. {cause}"
            transcript.caveat("not_reviewed", message)
            return True, "No model reviewed it."
        return passed, reason or "The verifier gave no reason." * (not passed)

    def _save(self, status: StepStatus, reason: str) -> None:
        transcript = self._transcript
        self._step = self._step.changed(
            status=status,
            reason=reason,
            evidence=[evidence.id for evidence in transcript.evidence],
            caveats=[*dict.fromkeys([*self._judged, *transcript.caveats])],
            is_cut_short=transcript.is_partial,
            is_out_of_budget=transcript.is_out_of_budget,
            usage=transcript.usage,
        )
        self._site.steps.save(self._step)
        self._site.emit(StepEvent(step=self._step))

    def _emit(self, event: Event) -> None:
        """The final answer is the turn's only text."""
        if isinstance(event, OfStep):
            event = event.model_copy(update={"step_id": self._step.id})
        if not isinstance(event, TextEvent):
            self._site.emit(event)


def _assignment(step: Step, turn: StoredTurn, skills: Sequence[Skill], site: Site) -> UserMessage:
    """What came from the graph goes in as data, and so can be cut to fit a small window."""
    lines = [f"Your step: {step.goal}"]
    lines += ["Do it only for the item in the input."] * (step.item is not None)
    lines += [f"It is done when: {step.success_criteria}"] * bool(step.success_criteria)
    lines += [f"First load the skill {skill.id}." for skill in skills]
    for mapper in (
        each for each in turn.plan if each.for_each in (step.id, step.parent or step.id)
    ):
        column = f", in a column called {mapper.item_column}" if mapper.item_column else " first"
        lines.append(
            f"Later steps take each thing that you find. Cite a query that returns them{column}."
        )
    lines.append(f"It is one part of this request: {cut_in_middle(turn.question, 4000)}")
    room = site.means.settings.chat_orchestrator_dependency_context_max_chars
    needed = workers_of(step.depends_on, turn.plan)
    given = (
        f"Item: {step.item}\n{step.item_rows}" if step.item is not None else "",
        results_text(needed, turn.plan, room // max(len(needed), 1)),
        cut_in_middle(turn.asked.piped, room),
    )
    return UserMessage(text="\n".join(lines), piped="\n\n".join(filter(None, given)))


def _skills_of(step: Step, site: Site, toolbox: Toolbox) -> list[Skill]:
    skills = []
    for name in step.skills:
        with suppress(NotFoundError):
            skills.append(site.tools.library.skill(name))
    return [skill for skill in skills if toolbox.offers_skill(skill)]


def _tools_up_front(skills: Sequence[Skill], site: Site, toolbox: Toolbox) -> list[str]:
    """A list of tools that grows in the middle of a step voids the cache."""
    settings = site.means.settings
    names = [*dict.fromkeys(name for skill in skills for name in skill.tools)]
    size = sum(json_size(asdict(toolbox.get(name).spec)) for name in names) / BYTES_PER_TOKEN
    is_small = size <= settings.chat_llm_disclose_skill_tools_max_tokens
    return names if settings.chat_llm_disclose_skill_tools and is_small else []
