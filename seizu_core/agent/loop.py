"""Ask the model, run what it asks for, and repeat until it answers."""

from msgspec.structs import replace

from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.continuation import whole_reply
from seizu_core.agent.correction import Corrector
from seizu_core.agent.disclosure import Disclosure
from seizu_core.agent.model_call import ModelCaller
from seizu_core.agent.repeats import repeats_in
from seizu_core.agent.tool_runner import ToolRunner
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.cells import markdown_table
from seizu_core.types.events import Emit, NoticeEvent, TextEvent
from seizu_core.types.messages import AssistantMessage, Message, UserMessage
from seizu_core.types.results import Evidence
from seizu_core.util.errors import BudgetExhaustedError, ModelError
from seizu_core.util.text import compact_json, counted

_ANSWER_NOW = UserMessage(
    text="No tool calls are left for this question. Answer from the evidence so far, and say what "
    "is unchecked."
)
_SAY_SOMETHING = UserMessage(text="Your reply was empty. Call a tool, or answer the question.")
_ASKING_AGAIN = NoticeEvent(
    code="empty_reply", message="The model's reply was empty. Asking again."
)
_REPEATING = UserMessage(
    text="You had made that call before, and its result is the same. Answer the question from it, "
    "or make a different call."
)
_ROWS_SHOWN = 20


class Pacer:
    """This decides when a model that goes on calling tools must stop."""

    def __init__(self, caller: ModelCaller, tool_runner: ToolRunner) -> None:
        self._tool_runner = tool_runner
        self._transcript = caller.transcript
        self._settings = caller.settings

    def steering(self) -> list[UserMessage]:
        return [_REPEATING] if repeats_in(self._transcript.messages).replies else []

    def must_stop(self) -> bool:
        """Return True if the model must stop calling tools, and record why as a caveat."""
        if self._tool_runner.refused_some:
            limit = counted(self._tool_runner.most_calls, "tool call")
            message = f"The model was stopped after {limit}. See CHAT_LLM_MAX_AUTO_ACTIONS."
        elif repeats_in(self._transcript.messages).is_circle:
            message = "The model was stopped, because it kept making the same tool calls."
        else:
            return False
        self._transcript.caveat("action_limit", message, partial=True)
        return True


async def run_agent(
    caller: ModelCaller,
    prompt: Prompt,
    disclosure: Disclosure,
    tool_runner: ToolRunner,
    pacer: Pacer | None = None,
    corrector: Corrector | None = None,
) -> str:
    """Return the answer. A turn with no plan, a step and a sub-agent all run this."""
    transcript, emit = caller.transcript, caller.emit
    pacer = pacer or Pacer(caller, tool_runner)

    async def next_reply(steering: list[Message], may_act: bool = True) -> AssistantMessage:
        asked = replace(
            prompt,
            tools=disclosure.specs(),
            disclosed=disclosure.names,
            turn=[*transcript.messages],
            steering=steering,
            may_call_tools=may_act,
        )
        return await whole_reply(caller, asked)

    was_empty = False
    await tool_runner.run()  # What a turn that was paused left open.
    try:
        while not pacer.must_stop():
            nudge = [_SAY_SOMETHING] if was_empty else []
            reply = await next_reply([*pacer.steering(), *nudge])
            if corrector and reply.text and not reply.tool_calls:
                reply = await corrector.checked(reply, next_reply)
            if reply.tool_calls:
                was_empty = False
                transcript.add_reply(reply)
                await tool_runner.run()
            elif reply.text or was_empty:
                return _answer(reply, transcript, emit)
            else:
                was_empty = True
                emit(_ASKING_AGAIN)
    except BudgetExhaustedError as exhausted:
        transcript.run_out_of_budget(str(exhausted))
    reply = AssistantMessage()
    try:
        if transcript.rounds:  # With nothing found, the reserve could only buy a guess.
            reply = await next_reply([_ANSWER_NOW], may_act=False)
    except BudgetExhaustedError as exhausted:
        transcript.run_out_of_budget(str(exhausted))
    return _answer(reply, transcript, emit)


def _answer(reply: AssistantMessage, transcript: Transcript, emit: Emit) -> str:
    if not reply.text or reply.tool_calls:
        added = ("\n\n" if reply.text else "") + _the_evidence(transcript)
        emit(TextEvent(text=added))
        reply = AssistantMessage(text=reply.text + added)
    transcript.add_reply(reply)
    return reply.text


def _the_evidence(transcript: Transcript) -> str:
    """Return the results as text, for when the model does not sum them up."""
    found = [each for each in transcript.evidence if each.columns and not each.withdrawn]
    if not found and not transcript.is_partial:
        raise ModelError("The model gave no answer.", hint="Ask again, or use another model.")
    spent = transcript.is_out_of_budget
    parts = ["The budget ran out before an answer." if spent else "The model gave no answer."]
    if found:
        parts[0] += " These are the results so far."
        transcript.caveat("no_answer", "The model did not interpret its results.", partial=True)
    for evidence in _without_repeats(found):
        parts.append(f"[{evidence.id}] has {counted(len(evidence.rows), 'row')}.")
        if evidence.rows:
            parts.append(markdown_table(evidence.columns, evidence.rows[:_ROWS_SHOWN]))
        if len(evidence.rows) > _ROWS_SHOWN:
            parts.append(f"Only the first {_ROWS_SHOWN} are shown.")
    return "\n\n".join(parts)


def _without_repeats(found: list[Evidence]) -> list[Evidence]:
    first: dict[str, Evidence] = {}
    for each in found:
        first.setdefault(compact_json([each.tool, each.query, each.params, each.rows]), each)
    return [*first.values()]
