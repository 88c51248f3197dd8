"""Get one whole reply from a model that may stop at its output limit."""

from msgspec.structs import replace

from seizu_core.agent.context.fitting import Prompt
from seizu_core.agent.model_call import ModelCaller, Reply
from seizu_core.agent.transcript import Transcript
from seizu_core.types.events import Emit, TextEvent
from seizu_core.types.messages import AssistantMessage, ThinkingPart, UserMessage
from seizu_core.util.errors import BudgetBusyError, BudgetExhaustedError, ModelError

_GO_ON = UserMessage(
    text="Your reply was cut off. Continue exactly where it stopped, repeating nothing."
)
_IN_WORDS = UserMessage(text="No tool can be called now. Write your answer from the results above.")
_REFUSED = "The provider refused to answer, so any part of a reply was discarded."
# A model that continues often repeats its last words. A shorter match may be chance.
_SHORTEST_OVERLAP = 12
_LONGEST_OVERLAP = 400


class _TooLongError(Exception):
    pass


async def whole_reply(caller: ModelCaller, prompt: Prompt) -> AssistantMessage:
    transcript, settings, emit = caller.transcript, caller.settings, caller.emit
    stitcher = _Stitcher(transcript, emit, settings.chat_llm_max_response_chars)
    try:
        reply = await caller.call(prompt, stitcher.add, final=not prompt.may_call_tools)
        if reply.message.tool_calls and prompt.tools and not prompt.may_call_tools:
            # The server ignored `tool_choice`. Taking the tools away voids the cache and bound
            # thinking, so it is done only now.
            prompt = replace(prompt, tools=(), disclosed=())
            reply = await _in_words(caller, prompt, stitcher) or reply
        for _ in range(settings.chat_llm_max_continuations):
            if reply.finish.reason != "length" or reply.message.tool_calls or not stitcher.text:
                break
            stitcher.expect_overlap()
            steering = [*prompt.steering, AssistantMessage(text=stitcher.text), _GO_ON]
            reply = await caller.call(replace(prompt, steering=steering), stitcher.add, final=True)
            stitcher.release()
    except BudgetExhaustedError as exhausted:
        if not stitcher.text:
            raise
        transcript.run_out_of_budget(str(exhausted))
        return AssistantMessage(text=stitcher.text)
    except _TooLongError:
        message = f"The answer was cut at {len(stitcher.text):,} characters."
        transcript.caveat(
            "output_limit", f"{message} See CHAT_LLM_MAX_RESPONSE_CHARS.", partial=True
        )
        return AssistantMessage(text=stitcher.text)
    return _whole(reply, stitcher.text, transcript, emit)


async def _in_words(caller: ModelCaller, prompt: Prompt, stitcher: "_Stitcher") -> Reply | None:
    """Ask for an answer in place of the calls. Return None if none can be had."""
    steering = [*prompt.steering, AssistantMessage(text=stitcher.text), _IN_WORDS]
    stitcher.add("\n\n")
    shown = stitcher.text
    try:
        return await caller.call(replace(prompt, steering=steering), stitcher.add, final=True)
    except (ModelError, BudgetExhaustedError, BudgetBusyError):
        if stitcher.text != shown:
            raise
        return None


def _whole(reply: Reply, text: str, transcript: Transcript, emit: Emit) -> AssistantMessage:
    """Return the message for all the text that was shown, of which `reply` is the last piece."""
    reason, message = reply.finish.reason, reply.message
    if reason == "refusal" or (reason == "content_filter" and not text):
        transcript.caveat("content_filter", str(reply.refusal()), partial=True)
        emit(TextEvent(text=f"\n\n{_REFUSED}" if text else _REFUSED))
        return AssistantMessage(text=_REFUSED)
    if reason == "content_filter":
        withheld = f"The provider withheld part of the reply. {reply.refusal().hint}"
        transcript.caveat("content_filter", withheld, partial=True)
        return AssistantMessage(text=text)
    if reason == "length" and not message.tool_calls:
        note = "The model reached its output limit. To get the rest, ask it to continue."
        transcript.caveat("output_limit", note, partial=True)
    if text != message.text and not message.tool_calls:
        # Its state belongs to its last piece, and would have to go back after all the others.
        shown = [part for part in message.parts if isinstance(part, ThinkingPart)]
        message = message.model_copy(update={"parts": shown, "steering": []})
    return message.with_text(text)


class _Stitcher:
    """This joins the pieces of a reply as they stream, without the words that they repeat."""

    def __init__(self, transcript: Transcript, emit: Emit, max_chars: int) -> None:
        self.text = ""
        self._transcript = transcript
        self._emit = emit
        self._max_chars = max_chars
        self._held: str | None = None

    def expect_overlap(self) -> None:
        self._held = ""

    def add(self, piece: str) -> None:
        if self._held is None:
            self._show(piece)
            return
        self._held += piece
        if self._held not in self.text[-_LONGEST_OVERLAP:]:
            self.release()

    def release(self) -> None:
        held, self._held = self._held or "", None
        sizes = range(min(len(held), _LONGEST_OVERLAP), _SHORTEST_OVERLAP - 1, -1)
        self._show(held[next((size for size in sizes if self.text.endswith(held[:size])), 0) :])

    def _show(self, piece: str) -> None:
        piece = piece if self.text else piece.lstrip()
        fitting = piece[: self._max_chars - len(self.text)] if self._max_chars else piece
        if fitting:
            self._transcript.unsaved_text = self.text = self.text + fitting
            self._emit(TextEvent(text=fitting))
        if fitting != piece:
            raise _TooLongError
