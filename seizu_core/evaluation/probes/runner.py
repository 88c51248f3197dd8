"""Put questions to arms, round by round, and keep count of the spending."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import product
from typing import Any, TypeVar

from msgspec import Struct

from seizu_core.agent.budget.ledger import tells_of_exhaustion
from seizu_core.evaluation.case_file import Q
from seizu_core.evaluation.probes.arms import Arm
from seizu_core.evaluation.probes.client import ProbeClient
from seizu_core.evaluation.probes.report import Measure, Stop
from seizu_core.evaluation.probes.spending_cap import CapReachedError, ProbeBudget
from seizu_core.evaluation.probes.trials import PlannerTrial, RouterTrial
from seizu_core.evaluation.run import ask_once
from seizu_core.types.events import Event, UsageEvent
from seizu_core.types.names import DEMO
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.text import counted, dollars, shorten, timestamp

M = TypeVar("M", bound=Measure)
T = TypeVar("T", RouterTrial, PlannerTrial)
_FAILURES_IN_A_ROW = 3


class MeasuredTurn(Struct, frozen=True):
    result: TurnResult
    seconds: float
    calls: list[UsageEvent]

    @property
    def ran_short(self) -> bool:
        """Return True if the budget stopped the turn or one of its steps."""
        remarks = (*self.result.caveats, *self.result.errors)
        return any("budget" in r.code or tells_of_exhaustion(r.message) for r in remarks)

    @property
    def economised(self) -> bool:
        return any(caveat.code == "economy_model" for caveat in self.result.caveats)

    @property
    def error(self) -> str | None:
        failed = self.result.outcome == "failure"
        return " ".join(error.message for error in self.result.errors) if failed else None


class ProbeRunner:
    def __init__(
        self, client: ProbeClient, budget: ProbeBudget, progress: Callable[[str], None]
    ) -> None:
        self.client = client
        self.settings = client.settings
        self.progress = progress
        self.stopped: Stop | None = None
        self._budget = budget
        self._notes: list[str] = []
        self._left_out = 0
        self._failures = 0

    def warn(self, note: str) -> None:
        """Tell the user now, while they can still stop the probe, and again in the report."""
        self._notes.append(note)
        self.progress(note)

    def usual_graph(self) -> str:
        """Fall back on the demo. A probe shows no answers, so none can be taken for the user's."""
        if usual := self.client.scope.usual_graph():
            return usual
        self.warn("No graph is chosen, so the demo stands in. --graph names another.")
        return DEMO

    async def rounds(
        self,
        arms: list[Arm],
        cases: Sequence[Q],
        repeats: int,
        measure: Callable[[Arm, Q, int], Awaitable[M]],
        kept: list[M],
    ) -> None:
        """Put each question to every arm in a round, and add only whole rounds to `kept`."""
        self._budget.cover(arms)
        total, current = len(arms) * len(cases) * repeats, list[M]()
        self.progress(f"Running {counted(total, 'trial')}, within {self._cap}.")
        try:
            for number, (repeat, case) in enumerate(product(range(1, repeats + 1), cases)):
                # Arms take turns to go first, since those after it find the prompt in the cache.
                for offset in range(len(arms)):
                    current.append(await measure(arms[(number + offset) % len(arms)], case, repeat))
                    self._show(current[-1], number * len(arms) + offset + 1, total)
                kept += current
                refused = all(done.error and not done.tokens for done in current)
                self._failures, current = self._failures + 1 if refused else 0, []
                if self._failures >= min(_FAILURES_IN_A_ROW, len(cases) * repeats):
                    self.stopped = "failing"
                    self._notes.append(f"The model keeps failing: {kept[-1].error}")
                    return
        except CapReachedError:
            self.stopped = "cap"
        except BaseException as error:
            self.stopped = "error" if isinstance(error, Exception) else "interrupted"
            raise
        finally:
            self._left_out += len(current)

    async def turn(self, arm: Arm, question: str, graph: str | None) -> MeasuredTurn:
        grant, calls = self._budget.grant(arm), []

        def watch(event: Event) -> None:
            if event.type == "usage":
                calls.append(event)
                self._budget.pay(event.usage)

        self.client.use(grant.settings)
        result, seconds = await ask_once(
            self.client, question, graph=graph, selection=arm.selection, watch=watch
        )
        asked = MeasuredTurn(result, seconds, calls)
        grant.check([call.usage for call in calls], asked.ran_short or asked.economised)
        return asked

    async def call(self, arm: Arm, phase: str, trial: Callable[[], Awaitable[T]]) -> T:
        grant, started = self._budget.grant(arm), timestamp()
        self.client.use(grant.settings)
        earlier = len(self.client.paid_since(started, phase))  # In the same millisecond.
        try:
            tried = await trial()
        except asyncio.CancelledError:
            for usage in self.client.paid_since(started, phase)[earlier:]:
                self._budget.pay(usage)
            raise
        self._budget.pay(tried.usage)
        grant.check([tried.usage], tells_of_exhaustion(tried.error or ""))
        return tried

    def account(self) -> dict[str, Any]:
        """Return the fields of a ProbeReport, except `probe` and `advice`."""
        notes = [*self._notes]
        if self.stopped == "cap":
            flags = "--cap or --cap-tokens" if self._budget.tokens else "--cap"
            notes.append(f"Stopped with too little left of {self._cap}. Raise {flags} to finish.")
        if self._left_out:
            trials = counted(self._left_out, "trial")
            notes.append(f"The figures leave out {trials} of a round that not every arm finished.")
        return {
            "cap_usd": self._budget.dollars,
            "cap_tokens": self._budget.tokens,
            "spent": self._budget.spent,
            "stopped": self.stopped,
            "notes": notes,
        }

    @property
    def _cap(self) -> str:
        tokens = self._budget.tokens
        return dollars(self._budget.dollars) + (f" and {tokens:,} tokens" if tokens else "")

    def _show(self, done: Measure, number: int, total: int) -> None:
        spent = self._budget.spent
        so_far = dollars(spent.cost_usd) if spent.cost_usd else counted(spent.tokens, "token")
        self.progress(
            f"{number:>{len(str(total))}}/{total}  {done.word:<15} {done.seconds:6.1f} s  "
            f"{so_far:>14}  {done.arm}  {shorten(done.id, 40)}"
        )
        if done.error:
            self.progress(f"  {shorten(done.error, 200)}")
