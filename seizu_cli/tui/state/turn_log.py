"""Collects one turn's events, whether they are arriving or were stored."""

from msgspec import Struct, field

from seizu_core.client.replay import replayed
from seizu_core.types.events import DoneEvent, Event, StartEvent, ToolResultEvent, UsageEvent
from seizu_core.types.results import Evidence, Usage
from seizu_core.types.sessions import StoredTurn
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.text import timestamp


class TurnLog(Struct, eq=False):
    question: str
    context: str = ""
    number: int = 0
    turn_id: str = ""
    model: str | None = None
    asked_at: str = field(default_factory=timestamp)
    finished_at: str | None = None
    events: list[Event] = []
    evidence: list[Evidence] = []
    usage: Usage = field(default_factory=Usage)
    result: TurnResult | None = None
    attached: list[str] = []
    """These are the names of its files. A stored turn has their text in `context`."""

    @classmethod
    def of(cls, turn: StoredTurn) -> "TurnLog":
        log = cls(
            turn.question, turn.asked.piped, turn.number, turn.id, turn.model, turn.created_at
        )
        for event in replayed(turn):
            log.add(event)
        log.finished_at = turn.finished_at
        return log

    def add(self, event: Event) -> None:
        self.events.append(event)
        match event:
            case StartEvent():
                self.turn_id, self.model, self.result = event.turn_id, event.model, None
            case UsageEvent():
                self.usage += event.usage
            case ToolResultEvent(evidence=Evidence() as found):
                self.evidence.append(found)
            case DoneEvent():
                self.result, self.usage = event.result, event.result.usage
                self.finished_at = timestamp()

    @property
    def is_own_query(self) -> bool:
        return self.model is None and self.question.startswith("/")

    @property
    def was_cut_off(self) -> bool:
        if not (self.model and self.result and self.result.answer):
            return False
        return self.has_failed or any(c.code == "output_limit" for c in self.result.caveats)

    @property
    def has_failed(self) -> bool:
        return bool(self.result and self.result.outcome == "failure")

    @property
    def awaited(self) -> list[str]:
        """Return the ids of the confirmations and input requests that the turn is paused for."""
        if not (result := self.result):
            return []
        return [each.id for each in result.confirmations] + [r.id for r in result.input_requests]

    def waits_for(self, id_: str) -> bool:
        return id_ in self.awaited
