"""Keep one run's account. Every model call reserves before it starts, and settles as it ends.

Calls that run one at a time cannot pass a limit, since each is told how much it may write. Calls
that overlap can, by what they write beyond their reservations, unless `running_steps` says how many
there may be. Each then gets its part of what is free, and holds all of it.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from statistics import fmean

from msgspec import Struct, field
from msgspec.structs import replace

from seizu_core.agent.budget.limits import Amount, without_reserve
from seizu_core.agent.budget.quote import Quote
from seizu_core.settings import Settings
from seizu_core.types.results import Usage
from seizu_core.util.errors import BudgetBusyError, BudgetExhaustedError
from seizu_core.util.text import counted, dollars

SHORTEST_USEFUL_REPLY = 256
_CALLS_SETTING = "CHAT_RUN_MAX_LLM_CALLS"
_TOO_LITTLE = "has too little left for another call"


class Reservation(Struct, eq=False):
    amount: Amount
    max_output: int
    """The call may write this many tokens, though it reserved only what it is likely to."""
    held: Amount
    """Other calls must leave this much alone."""
    used: Usage = field(default_factory=lambda: Usage(calls=1))
    """The caller sets this, however the call ends."""


class Ledger:
    def __init__(self, limits: Amount, settings: Settings) -> None:
        self.limits = limits
        self.spent = Amount()
        self.lent = Amount()
        """Steps in other processes may spend this much, each on a ledger of its own."""
        self.running_steps = 0
        self._settings = settings
        self._open: set[Reservation] = set()
        self._outputs: dict[str, list[int]] = defaultdict(list)
        self._settled = asyncio.Event()

    @property
    def reserved(self) -> Amount:
        return sum((reservation.held for reservation in self._open), Amount())

    @property
    def past_soft_limit(self) -> bool:
        """Return True if enough dollars or tokens are spent to switch to the economy model."""
        spent, limits = self.spent, self.limits
        used = max(spent.dollars / limits.dollars, spent.tokens / limits.tokens)
        return used * 100 >= self._settings.chat_run_soft_limit_percent

    def carry_over(self, used: Usage) -> None:
        """Count what a turn spent before it paused."""
        self.spent += Amount.of(used)

    def lend(self, amount: Amount) -> None:
        self.lent += amount.bounded()

    def take_back(self, amount: Amount, used: Amount | None) -> None:
        """End a loan. If `used` is unknown, as when a worker died, all of it is spent."""
        self.lent -= amount.bounded()
        self.spent += amount.bounded() if used is None else used

    def left(self, final: bool) -> Amount:
        """Return what may still be spent. Only the final answer may use the reserve."""
        percent = 0 if final else self._settings.chat_run_reserve_percent
        return without_reserve(self.limits, percent) - self.spent - self.lent

    def can_pay(self, quote: Quote, final: bool) -> bool:
        """Return True if the shortest useful reply fits, leaving open calls aside."""
        return quote.output_within(self.left(final)) >= _shortest(quote)

    def require_room(self, amount: Amount) -> None:
        """Raise unless this fits beside the open calls and the final answer's reserve."""
        left = self.left(final=False) - self.reserved - amount
        if left.dollars < 0 or left.tokens < 0:
            raise self._exhausted(replace(left, calls=0))

    @asynccontextmanager
    async def reserve(
        self, phase: str, quote: Quote, *, final: bool = False
    ) -> AsyncIterator[Reservation]:
        reservation = await self._admit(phase, quote, final)
        try:
            yield reservation
        finally:
            self._settle(phase, reservation)

    async def _admit(self, phase: str, quote: Quote, final: bool) -> Reservation:
        patience = self._settings.chat_budget_contention_wait_seconds
        deadline = asyncio.get_running_loop().time() + patience
        while not (reservation := self._try(phase, quote, final)):
            try:
                async with asyncio.timeout_at(deadline):
                    await self._settled.wait()
            except TimeoutError:
                raise BudgetBusyError(
                    f"Other calls held the rest of the budget for {patience:g} s.",
                    hint="Raise the budget, or CHAT_BUDGET_CONTENTION_WAIT_SECONDS.",
                ) from None
        self._open.add(reservation)
        return reservation

    def _try(self, phase: str, quote: Quote, final: bool) -> Reservation | None:
        """Return a reservation, or None if the call must wait for an open one."""
        left, shortest = self.left(final), _shortest(quote)
        if not self.can_pay(quote, final):
            raise self._exhausted(left - quote.amount(shortest))
        likely = min(self._likely_output(phase), quote.output_within(left))
        free = quote.output_within(left - self.reserved)
        if free < max(likely, shortest):
            return None
        if not self.running_steps:
            return Reservation(quote.amount(likely), free, quote.amount(likely))
        room, parts = left - self.reserved, max(self.running_steps - len(self._open), 1)
        part = Amount(room.dollars / parts, room.tokens / parts, room.calls)
        most = max(quote.output_within(part), likely, shortest)
        return Reservation(quote.amount(likely), most, quote.amount(most))

    def _likely_output(self, phase: str) -> int:
        if not (seen := self._outputs[phase]):
            return self._settings.chat_budget_output_estimate_tokens
        return math.ceil(fmean(seen) * self._settings.chat_budget_output_estimate_safety)

    def _settle(self, phase: str, reservation: Reservation) -> None:
        used = reservation.used
        self._open.remove(reservation)
        self.spent += replace(Amount.of(used), calls=1)
        if used.output_tokens:
            self._outputs[phase].append(used.output_tokens)
        waking, self._settled = self._settled, asyncio.Event()
        waking.set()

    def _exhausted(self, shortfall: Amount) -> BudgetExhaustedError:
        if shortfall.calls < 0:
            limit, setting = counted(int(self.limits.calls), "model call"), _CALLS_SETTING
        elif shortfall.tokens < 0:
            limit, setting = counted(int(self.limits.tokens), "token"), "CHAT_RUN_TOKEN_BUDGET"
        else:
            limit, setting = dollars(self.limits.dollars), "--budget or the profile"
        return BudgetExhaustedError(
            f"The budget of {limit} {_TOO_LITTLE}.", hint=f"{setting} sets it."
        )


def tells_of_exhaustion(message: str) -> bool:
    """Return True if the text of an error says that the budget ran out."""
    return _TOO_LITTLE in message


def tells_of_calls(message: str) -> bool:
    """Return True if the text of an error says that the count of calls ran out."""
    return _CALLS_SETTING in message


def _shortest(quote: Quote) -> int:
    return min(SHORTEST_USEFUL_REPLY, quote.max_output)
