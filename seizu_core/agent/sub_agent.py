"""Run one delegated task in the usual loop, on the turn's budget. Its rows go to files."""

import asyncio
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any

from msgspec.structs import replace

from seizu_core.agent.briefing import brief
from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.context.history import History
from seizu_core.agent.context.tokens import BYTES_PER_TOKEN
from seizu_core.agent.disclosure import Disclosure
from seizu_core.agent.grounding import Assessor, left_undone
from seizu_core.agent.loop import run_agent
from seizu_core.agent.memory import Episode, recall, remember
from seizu_core.agent.model_call import CallPolicy, ModelCaller, ModelResources
from seizu_core.agent.sub_transcript import SubTranscript
from seizu_core.agent.tool_groups import REGISTRY
from seizu_core.agent.tool_runner import ToolRunner
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.caveats import NO_EVIDENCE, caveats_of, once_each
from seizu_core.graph.rows import RowLimits
from seizu_core.sandbox import limits_of, open_engine
from seizu_core.sandbox.files import SandboxFiles
from seizu_core.sandbox.port import Program
from seizu_core.tools.context import ToolContext
from seizu_core.tools.registry import Toolbox
from seizu_core.types.events import Emit, Event, TextEvent, ThinkingEvent
from seizu_core.types.messages import UserMessage
from seizu_core.util.errors import BudgetBusyError, ModelError, ToolError
from seizu_core.util.text import cut_in_middle

_FOR_FOLLOW_UPS = ("sandbox__run_python", "sandbox__read_file", "sandbox__list_files")
_DELEGATE = "sandbox__delegate"
_MOST_FILES_NAMED = 20


class SubAgent:
    def __init__(
        self, context: ToolContext, resources: ModelResources, parent: Transcript, emit: Emit
    ) -> None:
        assert context.conversation
        self._above = context.conversation
        self._resources = resources
        self._settings = settings = resources.settings
        self._parent = parent
        self._emit_above = emit
        self._window = resources.window("sandbox_subagent")
        self._room = self._window * BYTES_PER_TOKEN // 4
        self._context = replace(
            context,
            settings=settings,
            limits=RowLimits(settings.sandbox_result_max_rows, settings.sandbox_result_max_bytes),
            text_chars=min(self._room, settings.seizu_inline_result_bytes),
            conversation=replace(self._above, bypass=False, is_delegated=True),
            is_headless=True,
        )
        self._toolbox = Toolbox(self._context)

    async def work(self, task: str, given: str, tools: Sequence[str]) -> dict[str, Any]:
        settings, context, parent = self._settings, self._context, self._parent
        engine = open_engine(settings)
        # If there is no sandbox, that is refused before anything is spent.
        await engine.run(Program("python", ""), {}, limits_of(settings))
        briefing = await brief(context, task, History(), self._window)
        told = (briefing.text, recall(context, parent.session_id, parent.turn_id))
        question = UserMessage(text=task, piped=given, briefing="\n\n".join(filter(None, told)))
        usual = self._reads(
            [*(spec.name for spec in briefing.tools), *REGISTRY.group("sandbox").tools]
        )
        specs = [self._toolbox.get(name).spec for name in usual]
        rules = (files(__package__) / "prompts" / "sandbox.md").read_text("utf-8")
        own = SubTranscript(parent, context, question)
        try:
            answer = await self._answer(own, Prompt(f"{rules}\n{engine.guide}", specs), tools)
        finally:
            parent.take_in_delegated(own.rounds)
        self._above.disclose(_FOR_FOLLOW_UPS)
        return await self._report(own, cut_in_middle(answer, parent.result_bytes))

    async def _answer(self, own: SubTranscript, prompt: Prompt, tools: Sequence[str]) -> str:
        settings = self._settings
        disclosure = Disclosure(self._toolbox, own, prompt.tools, self._room)
        above = Disclosure(self._toolbox, self._parent, [], self._room)
        await self._toolbox.discover(tools)
        disclosure.add(self._reads([*above.names, *tools]))
        assert self._context.conversation
        conversation = replace(
            self._context.conversation,
            reopen=own.reopen,
            disclose=lambda names: disclosure.add(self._reads(names)),
        )
        tool_runner = ToolRunner(replace(self._context, conversation=conversation), own, self._emit)
        policy = CallPolicy("sandbox_subagent", has_reserve=False)
        caller = ModelCaller(self._resources, own, self._emit, policy)
        try:
            async with asyncio.timeout(settings.sandbox_timeout_seconds):
                return await run_agent(caller, prompt, disclosure, tool_runner)
        except TimeoutError:
            cause = f"It took over {settings.sandbox_timeout_seconds:g} s, SANDBOX_TIMEOUT_SECONDS."
        except (ModelError, BudgetBusyError) as error:
            cause = str(error)
        raise ToolError(f"The task was not finished. {cause} Its files are kept.")

    async def _report(self, own: SubTranscript, answer: str) -> dict[str, Any]:
        """Return the sub-agent's result, and say which of its words no evidence supports."""
        context, schema = self._context, await self._context.reader.graph.schema()
        found = Assessor(own, schema, user_question=self._parent.question).assess(answer)
        footing, review = found.footing, found.review
        for failed in left_undone(own.messages):
            message = f"In the sandbox, a call of {failed.tool} failed, and was not made good."
            own.caveat("tool_failed", message, partial=True)
        caveats = [*caveats_of(own.question.text, footing.standing), *review.caveats, *own.caveats]
        caveats = once_each(caveats, {evidence.id for evidence in footing.standing})
        if not footing.used:
            caveats.append(NO_EVIDENCE)
        elif not (review.has_faults or footing.in_doubt or own.is_partial):
            episode = Episode(turn_id=own.turn_id, task=own.question.text, result=answer)
            remember(context, own.session_id, episode)
        receipts = SandboxFiles(context.database, own.session_id).receipts()
        report = {
            "note": "Cite the evidence that this result cites.",
            "no_evidence_holds": review.unsupported,
            "caveats": [caveat.message for caveat in caveats],
            "result": answer,
            "evidence": [evidence.id for evidence in own.evidence],
            "files": [receipt.path for receipt in receipts[:_MOST_FILES_NAMED]],
        }
        return {name: value for name, value in report.items() if value}

    def _reads(self, names: Iterable[str]) -> list[str]:
        found = (self._toolbox.offer(name) for name in dict.fromkeys(names) if name != _DELEGATE)
        return [tool.spec.name for tool in found if tool and tool.effect == "read"]

    def _emit(self, event: Event) -> None:
        if not isinstance(event, TextEvent | ThinkingEvent):
            self._emit_above(event)
