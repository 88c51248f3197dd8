"""Asks a batch's questions side by side, and gives their answers in order."""

import asyncio
import heapq
import math
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.budget.ledger import tells_of_calls
from seizu_core.agent.budget.limits import Amount
from seizu_core.client.batches.budget import BatchBudget
from seizu_core.client.batches.journal import Journal, digest
from seizu_core.client.batches.resuming import earlier_attempts
from seizu_core.client.front_end import FrontEndClient
from seizu_core.types.events import DoneEvent, Event, NoticeEvent, StartEvent
from seizu_core.types.results import Remark, Usage
from seizu_core.types.running_turn import STOPPED, Turn
from seizu_core.types.turn_requests import Question
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import QuotaExceededError, SeizuError, TooBusyError

# Limit (batches): After {} failures in a row, no more questions are asked. Run it again to go on.
MOST_FAILURES_IN_A_ROW = 5
# Limit (batches): It also stops after a busy server has refused {} questions in a row.
MOST_REFUSALS_IN_A_ROW = 30
_REFUSAL_PAUSE_SECONDS = 2
_NOT_THE_QUESTIONS_FAULT = frozenset(
    "model model_unavailable graph_unavailable settings store unavailable access_lost".split()
)


class BatchStoppedError(SeizuError):
    code = STOPPED.code


class BatchAnswer(Struct, frozen=True):
    number: int
    question: str
    result: TurnResult
    answered_at: str | None = None
    """This is set only if an earlier run gave the answer."""
    was_asked: bool = True


@dataclass(order=True, frozen=True)
class _Waiting:
    number: int
    wanted: Amount = field(default=Amount(), compare=False)


class Batch:
    def __init__(
        self,
        client: FrontEndClient,
        questions: Sequence[Question],
        journal: Journal,
        budget: BatchBudget,
        jobs: int,
        on_event: Callable[[int, Event], None],
    ) -> None:
        """`on_event` gets each question's number with each of its events except `done`."""
        self.budget = budget
        self.halt: SeizuError | None = None
        """This says why no more questions are asked."""
        self.could_not_begin: SeizuError | None = None
        """This is set if not even one question could be asked, as when the model has no key."""
        self._client = client
        self._questions = dict(enumerate(questions, start=1))
        self._keys = dict(enumerate(_keys(questions), start=1))
        self._journal = journal
        self._jobs = jobs
        self._on_event = on_event
        self._answers: dict[int, BatchAnswer] = {}
        self._short: dict[int, BatchAnswer] = {}
        """These answers ran out of their share, and stand unless a second try is made."""
        self._waiting: list[_Waiting] = []
        self._running: dict[asyncio.Task[TurnResult], tuple[int, Amount, Turn]] = {}
        self._needs_more = False
        # The first goes alone: a wrong key then fails once, and the rest find the cache warm.
        self._width = 1.0
        self._has_widened = False
        self._has_begun = False
        self._failures = 0
        self._refusals = 0

    async def resume(self) -> int:
        """Take over what earlier runs answered and spent, and return how many answers stand."""
        for number, question in self._questions.items():
            earlier = await earlier_attempts(
                self._client, self._journal.earlier.get(self._keys[number], [])
            )
            for used in earlier.spent:
                self.budget.count(used)
            if earlier.result:
                self._answers[number] = BatchAnswer(
                    number, question.text, earlier.result, earlier.at
                )
        self._has_begun = bool(self._answers)
        return len(self._answers)

    async def answers(self) -> AsyncGenerator[BatchAnswer]:
        """Yield an answer for every question in order, even for one that was never asked."""
        self._waiting = [_Waiting(n) for n in self._questions if n not in self._answers]
        try:
            for number in self._questions:
                while number not in self._answers and await self._advance():
                    pass
                yield self._take(number)
            if self._needs_more:
                self.halt = self.halt or self.budget.exhausted()
            if not self.halt:
                self._journal.end()
        finally:
            for _, _, turn in self._running.values():
                turn.stop()
            await asyncio.gather(*self._running, return_exceptions=True)

    def stop(self) -> None:
        self.halt = BatchStoppedError("The batch was stopped.", hint="Run it again to go on.")
        for _, _, turn in self._running.values():
            turn.stop()

    async def _advance(self) -> bool:
        """Wait for a question to end. Return False if none is running and none can start."""
        if self._refusals and not self._running and not self.halt:
            await asyncio.sleep(_REFUSAL_PAUSE_SECONDS)
        while self._waiting and not self.halt and self._start_next():
            pass
        if not self._running:
            self.halt = self.halt or self.budget.exhausted()
            return False
        ended, _ = await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            number, share, _ = self._running.pop(task)
            try:
                self._answered(number, share, task.result())
            except SeizuError as error:
                self._refused(number, share, error)
        return True

    def _start_next(self) -> bool:
        places = min(int(self._width) - len(self._running), len(self._waiting))
        if places < 1 or not (share := self.budget.reserve(places, self._waiting[0].wanted)):
            return False
        number = heapq.heappop(self._waiting).number
        turn = self._client.submit(
            replace(
                self._questions[number],
                budget_usd=share.dollars if share.dollars < math.inf else None,
                budget_tokens=math.ceil(share.tokens) if share.tokens < math.inf else None,
            )
        )
        self._running[asyncio.create_task(self._follow(number, turn))] = (number, share, turn)
        return True

    async def _follow(self, number: int, turn: Turn) -> TurnResult:
        try:
            async for event in turn:
                if isinstance(event, StartEvent):
                    self._journal.note(self._keys[number], event.session_id)
                if not isinstance(event, DoneEvent):
                    self._on_event(number, event)
        except BaseException:
            turn.stop()  # It would spend with nobody following it.
            raise
        return await turn.result()

    def _answered(self, number: int, share: Amount, result: TurnResult) -> None:
        codes = {error.code for error in result.errors} if result.outcome == "failure" else set()
        self.budget.release(share, None if "unavailable" in codes else result.usage)
        self._answers[number] = BatchAnswer(number, self._questions[number].text, result)
        self._has_begun, self._refusals = True, 0
        if codes & _NOT_THE_QUESTIONS_FAULT:
            self._failed(result.errors[0])
            return
        self._failures = 0
        self._width = min(self._jobs, self._width + 0.25) if self._has_widened else self._jobs
        self._has_widened = True
        if _wanted_more(result) and self.budget.was_short(share) and not self.halt:
            self._ran_short(number, share, result)

    def _ran_short(self, number: int, share: Amount, result: TurnResult) -> None:
        if not (larger := self.budget.more_than(share)):
            # What is left may still do for the others.
            self._needs_more |= result.outcome == "budget_exhausted"
        elif not result.changes:
            message = "It needs more than its share of the budget, and is asked again."
            self._on_event(number, NoticeEvent(code="asked_again", message=message))
            self._short[number] = self._answers.pop(number)
            heapq.heappush(self._waiting, _Waiting(number, larger))

    def _failed(self, error: Remark) -> None:
        self._width = max(1, self._width / 2)
        self._failures += 1
        if self._failures >= MOST_FAILURES_IN_A_ROW and not self.halt:
            self.halt = SeizuError(
                f"{self._failures} questions in a row failed. {error.message}",
                hint="Run the batch again to go on.",
            )

    def _refused(self, number: int, share: Amount, error: SeizuError) -> None:
        """Handle a question that never began: retry it if the server is only busy, else halt."""
        self.budget.release(share, Usage())
        self._refusals += not self._running
        may_pass = isinstance(error, TooBusyError) and not isinstance(error, QuotaExceededError)
        if may_pass and self._refusals < MOST_REFUSALS_IN_A_ROW:
            self._width = max(1, len(self._running))
            heapq.heappush(self._waiting, _Waiting(number))
        else:
            self.halt = self.halt or error
            self.could_not_begin = None if self._has_begun else error

    def _take(self, number: int) -> BatchAnswer:
        short = self._short.pop(number, None)
        if answer := self._answers.pop(number, None) or short:
            return answer
        assert self.halt
        result = TurnResult(
            outcome="budget_exhausted" if self.halt.code == "budget_exhausted" else "failure",
            errors=[Remark(code=self.halt.code, message=f"Not asked. {self.halt}")],
        )
        return BatchAnswer(number, self._questions[number].text, result, was_asked=False)


def _wanted_more(result: TurnResult) -> bool:
    """Return True if the turn, or a step of its plan, ran out of money or tokens."""
    if result.outcome == "partial":
        return any(caveat.code == "step_budget" for caveat in result.caveats)
    reasons = (caveat.message for caveat in result.caveats if caveat.code == "budget_exhausted")
    return result.outcome == "budget_exhausted" and not any(map(tells_of_calls, reasons))


def _keys(questions: Sequence[Question]) -> list[str]:
    """Key the questions by text and repetition, so that keys hold when lines are moved."""
    seen: Counter[str] = Counter()
    keys = []
    for question in questions:
        seen[question.text] += 1
        keys.append(digest([question.text, seen[question.text]]))
    return keys
