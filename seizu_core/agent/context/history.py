"""Choose the earlier turns that a model sees. They are cut in chunks, to stay cached."""

import math
from collections.abc import Sequence

from msgspec import Struct, field

from seizu_core.agent.context.digest import Digest
from seizu_core.agent.context.tokens import TokenCounter
from seizu_core.settings import Settings
from seizu_core.store.turns import messages_of
from seizu_core.types.messages import Message, UserMessage
from seizu_core.types.sessions import StoredTurn

MAX_BRIEFING_TOKENS = 2500  # Limit (turns): The schema sent with a question has up to {} tokens.


def history_budget(settings: Settings, window: int) -> int:
    share = int(window * settings.chat_llm_context_window_share)
    return min(share, settings.chat_llm_context_max_tokens or share)


def summary_budget(settings: Settings, history: int) -> int:
    most = min(settings.chat_llm_history_summary_max_tokens, history // 4)
    return most if settings.chat_llm_history_compaction else 0


def briefing_budget(settings: Settings, window: int) -> int:
    """Return a briefing's tokens. It stays in the history, so it must be small."""
    return min(MAX_BRIEFING_TOKENS, window // 8, max(500, history_budget(settings, window) // 6))


class History(Struct, frozen=True):
    digest: Digest = field(default_factory=Digest)
    turns: Sequence[StoredTurn] = ()
    """These are the turns after those that the digest covers."""

    def messages(self) -> list[Message]:
        return [*self.digest.messages(), *messages_of(self.turns)]

    def briefed(self) -> set[str]:
        """Return the labels and saved queries that the model can still see."""
        questions = (m for m in messages_of(self.turns) if isinstance(m, UserMessage))
        return {name for question in questions for name in question.briefed}

    def within(
        self, budget: int, settings: Settings, counter: TokenCounter, incoming: int = 0
    ) -> "History":
        """Return a history that fits `budget`, with room for `incoming` tokens of briefing."""
        caps = (settings.chat_llm_context_max_messages, settings.chat_max_persisted_messages)
        cap = min(filter(None, caps), default=math.inf)
        condensing = settings.chat_llm_history_compaction
        fits = len(messages_of(self.turns)) <= cap and counter.fits(self.messages(), budget)
        if fits and (condensing or not self.digest.lines):
            return self
        summary = summary_budget(settings, budget)
        room = budget - summary
        kept = self._latest_within(counter, room, cap)
        if condensing:
            target = settings.chat_llm_history_compaction_target
            goal = max(room * target - incoming, room * target / 2)
            # A follow-up question needs the turn before it, so that one stays if it can.
            kept = self._latest_within(counter, goal, cap * target) or min(kept, 1)
        cut = len(self.turns) - kept
        return History(self.digest.adding(self.turns[:cut], counter, summary), self.turns[cut:])

    def _latest_within(self, counter: TokenCounter, tokens: float, most_messages: float) -> int:
        kept: list[Message] = []
        for count, turn in enumerate(reversed(self.turns)):
            kept += turn.messages
            if len(kept) > most_messages or not counter.fits(kept, tokens):
                return count
        return len(self.turns)
