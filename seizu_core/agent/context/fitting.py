"""Fit a whole request to a model's context window."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import asdict

from seizu_core.agent.context.cutting import cut_to
from seizu_core.agent.context.history import History, history_budget
from seizu_core.agent.context.tokens import TokenCounter, texts_of
from seizu_core.models.choice import context_window, output_ceiling
from seizu_core.models.facts import ModelFacts
from seizu_core.models.port import ToolSpec
from seizu_core.settings import Settings
from seizu_core.types.messages import Message
from seizu_core.util.text import compact_json


class Prompt(Struct, frozen=True):
    """These are a request's parts, from the one that changes least to the one that changes most."""

    system: str
    tools: Sequence[ToolSpec] = ()
    history: History = field(default_factory=History)
    turn: Sequence[Message] = ()
    steering: Sequence[Message] = ()
    """These notes are sent with this call alone."""
    may_call_tools: bool = True
    reply_schema: ToolSpec | None = None
    """The provider is to hold the reply to this JSON schema."""
    disclosed: Sequence[str] = ()
    """A skill or a search has added the tools of these names."""

    def fixed_texts(self) -> list[str]:
        specs = filter(None, (*self.tools, self.reply_schema))
        return [self.system, *(compact_json(asdict(tool)) for tool in specs)]


class FittedPrompt(NamedTuple):
    prompt: Prompt
    messages: list[Message]
    max_output: int
    cut: bool
    """This is True if anything of the turn in progress was left out."""

    @property
    def lasting(self) -> list[Message]:
        """Return the messages with which the next request should start."""
        return self.messages[: len(self.messages) - len(self.prompt.steering)]

    def texts(self) -> list[str]:
        return [*self.prompt.fixed_texts(), *texts_of(self.messages)]


def fit(
    prompt: Prompt,
    settings: Settings,
    facts: ModelFacts,
    counter: TokenCounter,
    most: float = math.inf,
) -> FittedPrompt:
    """Fit the prompt to the window, and its messages to `most` tokens as well."""
    window, ceiling = context_window(settings, facts), output_ceiling(settings, facts)
    usable = int(window * (1 - settings.chat_llm_context_safety_margin))
    reply = min(ceiling or window, window // 6)
    turn = [*prompt.turn, *prompt.steering]
    whole = FittedPrompt(prompt, [*prompt.history.messages(), *turn], ceiling or reply, cut=False)
    roomy = min(usable - whole.max_output, most)
    if (size := counter.size(whole.texts(), roomy)) <= roomy:
        return FittedPrompt(prompt, whole.messages, ceiling or usable - size, cut=False)

    fixed = counter.size(prompt.fixed_texts())
    room = int(min(usable - reply - fixed, most))
    cut = not counter.fits(turn, room)
    messages = cut_to(turn, counter, room) if cut else whole.messages
    # Halving, unlike fitting exactly, gives the next call of this turn the same start.
    budget = history_budget(settings, window)
    while not counter.fits(messages, room):
        messages = [*prompt.history.within(budget, settings, counter).messages(), *turn]
        budget //= 2
    left = usable - fixed - counter.size(texts_of(messages))
    return FittedPrompt(prompt, messages, min(ceiling or left, left), cut)
