"""Write one answer from all the steps. If no model will, their results are the answer."""

from contextlib import suppress

from msgspec.structs import replace

from seizu_core.agent.briefing import SMALL_WINDOW
from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.context.history import History
from seizu_core.agent.continuation import whole_reply
from seizu_core.agent.correction import Corrector
from seizu_core.agent.grounding import Assessor
from seizu_core.agent.model_call import CallPolicy, ModelCaller
from seizu_core.agent.planning.cited_rows import MAX_CITED_CHARS, evidence_text
from seizu_core.agent.planning.context import PlanContext, instructions
from seizu_core.agent.planning.findings import as_answer, earlier_turns_text, results_text
from seizu_core.agent.tool_runner import ToolRunner
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.citations import resolve_citations
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.models.port import ToolSpec
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.tools.context import Conversation
from seizu_core.tools.registry import Toolbox
from seizu_core.types.events import TextEvent
from seizu_core.types.messages import AssistantMessage, Message, UserMessage
from seizu_core.types.plans import working_steps
from seizu_core.types.sessions import StoredTurn
from seizu_core.util.errors import BudgetExhaustedError, SeizuError
from seizu_core.util.text import cut_in_middle

MAX_READS = 4  # Limit (plans): To join what the steps found, the answer may make {} more reads.
_READS = ("graph__query", "graph__schema", "queries__run", "evidence__read")
_ROWS_SETTING = "chat_orchestrator_synthesis_evidence_max_chars"


async def synthesize(
    context: PlanContext, transcript: Transcript, turn: StoredTurn, history: History
) -> str:
    text = ""
    # With nothing found, a model could only guess.
    if turn.evidence or turn.changes or any(step.status == "passed" for step in turn.plan):
        text = await _written(context, transcript, turn, history)
    if not text:
        text = as_answer(turn)
        context.emit(TextEvent(text=text))
    transcript.add_reply(AssistantMessage(text=text))
    return text


async def _written(
    context: PlanContext, transcript: Transcript, turn: StoredTurn, history: History
) -> str:
    schema = await context.tools.reader.graph.schema()
    case = _case(context, transcript, turn, history, schema)
    writer = _Writer(context, transcript, case, _read_tools(context, transcript, turn))
    assessor = Assessor(transcript, schema, history)
    cause = ""
    try:
        if text := await writer.answer(Corrector(assessor.objection, transcript, context.emit)):
            return text
    except BudgetExhaustedError as exhausted:
        transcript.run_out_of_budget(str(exhausted))
    except SeizuError as error:
        if transcript.unsaved_text:
            raise
        cause = f" {error}"
    message = f"No model summed the steps up, so their own results are shown.{cause}"
    transcript.caveat("no_answer", message, partial=True)
    return ""


def _case(
    context: PlanContext,
    transcript: Transcript,
    turn: StoredTurn,
    history: History,
    schema: GraphSchema,
) -> UserMessage:
    """Return the question, with all that the steps found as its input."""
    settings = context.settings
    # Each step gets its part of the window, so that none is lost to a cut of the whole.
    room = context.window_chars("synthesizer")
    each = min(settings.chat_orchestrator_synthesis_step_max_chars, room // 3 // len(turn.plan))
    if cut := [step.id for step in turn.plan if len(step.result) > each]:
        message = f"The answer was written from a part of the results of {', '.join(cut)}."
        transcript.caveat("context_cut", message)
    piped = min(settings.chat_orchestrator_dependency_context_max_chars, room // 16)
    given = (
        results_text(turn.plan, turn.plan, each),
        *(f"The plan was repaired: {repair}" for repair in turn.repairs),
        *(f"Changed: {change.summary}" for change in turn.changes),
        _rows(context, transcript, turn, schema),
        earlier_turns_text(history.turns, min(3000, room // 40)),
        cut_in_middle(turn.asked.piped, piped),
    )
    return UserMessage(text=turn.question, piped="\n\n".join(filter(None, given)))


def _rows(
    context: PlanContext, transcript: Transcript, turn: StoredTurn, schema: GraphSchema
) -> str:
    settings, room = context.settings, context.window_chars("synthesizer")
    usual = settings.chat_orchestrator_synthesis_evidence_max_chars
    # A limit that the user chose holds for the cited rows too.
    most = usual if _ROWS_SETTING in settings.model_fields_set else MAX_CITED_CHARS
    results = [step.result for step in turn.plan]
    _, cited, _ = resolve_citations("\n".join(results), transcript.find_evidence)
    standing = Assessor(transcript, schema).footing("").standing
    rows = evidence_text([*cited, *standing], results, min(most, room // 3), min(usual, room // 8))
    if rows.lacking:
        message = f"The answer was written from a part of the rows of {', '.join(rows.lacking)}."
        transcript.caveat("context_cut", message)
    return rows.text


def _read_tools(context: PlanContext, transcript: Transcript, turn: StoredTurn) -> list[ToolSpec]:
    """Return the tools to offer, which is none if there is nothing to join or to pay with."""
    is_short = transcript.is_out_of_budget or context.resources.ledger.past_soft_limit
    is_small = context.resources.window("synthesizer") <= SMALL_WINDOW
    if is_short or is_small or len(working_steps(turn.plan)) < 2:
        return []
    toolbox = Toolbox(context.tools, for_agent=True)
    return [tool.spec for name in _READS if (tool := toolbox.offer(name))]


class _Writer:
    """This asks for the answer, and makes the few reads that the model wants first."""

    def __init__(
        self, context: PlanContext, transcript: Transcript, case: UserMessage, tools: list[ToolSpec]
    ) -> None:
        self._transcript = transcript
        self._case = case
        self._tools = tools
        self._can_pay_for_reads = True
        policy = CallPolicy("synthesizer")
        self._caller = ModelCaller(context.resources, transcript, context.emit, policy)
        settings, saved = context.settings, catalogue_of(context.tools.services)
        most = min(MAX_READS, settings.chat_llm_max_auto_actions)
        reading = replace(
            context.tools,
            settings=settings.model_copy(update={"chat_llm_max_auto_actions": most}),
            conversation=Conversation(
                context.session_id, context.turn_id, transcript.reopen, lambda _: None
            ),
        )
        self._tool_runner = ToolRunner(
            reading, transcript, context.emit, lambda name: name in _READS or name in saved
        )

    async def answer(self, corrector: Corrector) -> str:
        """Return the answer, or "" if the model twice gives none."""
        empty_replies = 0
        while empty_replies < 2:
            reply = await self._reply_to([])
            if reply.text and not reply.tool_calls:
                reply = await corrector.checked(reply, self._reply_to)
            if reply.tool_calls:
                await self._read(reply)
            elif reply.text:
                return reply.text
            else:
                empty_replies += 1
        return ""

    async def _read(self, reply: AssistantMessage) -> None:
        self._transcript.add_reply(reply)
        try:
            await self._tool_runner.run()
        finally:
            self._transcript.take_in_steps()

    async def _reply_to(self, steering: list[Message]) -> AssistantMessage:
        """Return the next reply, which has tool calls only while reads are left."""
        reads = self._transcript.messages[1:]
        prompt = Prompt(instructions("synthesizer"), turn=[self._case, *reads], steering=steering)
        may_read = self._can_pay_for_reads and self._tool_runner.has_calls_left
        if self._tools and (may_read or reads):
            system = f"{prompt.system}\n{instructions('synthesizer_reads')}"
            prompt = replace(prompt, system=system, tools=self._tools)
        if self._tools and may_read:
            with suppress(BudgetExhaustedError):
                return await whole_reply(self._caller, prompt)
            self._can_pay_for_reads = False  # The reserve is only for the answer.
            return await self._reply_to(steering)
        reply = await whole_reply(self._caller, replace(prompt, may_call_tools=False))
        return AssistantMessage(text=reply.text)
