"""The ledger under many callers at once, which no turn has yet."""

import asyncio
import math
from random import Random

import pytest
from msgspec.structs import asdict

from seizu_core import load_settings
from seizu_core.agent.budget.ledger import Ledger
from seizu_core.agent.budget.limits import Amount
from seizu_core.agent.budget.quote import Quote
from seizu_core.models.facts import facts_about
from seizu_core.models.usage import priced
from seizu_core.types.results import Usage
from seizu_core.util.errors import BudgetBusyError, BudgetExhaustedError

FACTS = facts_about("m", "m input=3 output=15 cache_read=0.3 cache_write=3.75")
CALLERS = 64


def ledger_of(dollars=math.inf, tokens=math.inf, calls=math.inf, **settings):
    return Ledger(Amount(dollars, tokens, calls), load_settings(**settings))


def quote(input_tokens=1000, max_output=8000):
    return Quote(FACTS, input_tokens, max_output)


async def spend(ledger, output, phase="worker", input_tokens=1000):
    """Returns the output tokens that were reserved."""
    async with ledger.reserve(phase, quote(input_tokens)) as reservation:
        reservation.used = priced(FACTS, input_tokens, output)
    return reservation.amount.tokens - input_tokens


class Crowd:
    """Callers that keep their own books, to compare with the ledger's."""

    def __init__(self, ledger, chance, modest):
        self.ledger, self.chance, self.modest = ledger, chance, modest
        self.used = Amount()
        self.unreserved = []
        """For each call, what it used beyond its reservation."""
        self.open = self.most_open = self.refused = 0

    async def caller(self):
        for _ in range(12):
            try:
                await self.call()
            except BudgetExhaustedError:
                self.refused += 1
            except ConnectionError:
                continue

    async def call(self):
        chance = self.chance
        asked = quote(chance.randint(200, 30_000), chance.choice([300, 4000, 32_000]))
        phase, final = chance.choice(["planner", "worker", "verifier"]), chance.random() < 0.1
        async with self.ledger.reserve(phase, asked, final=final) as held:
            self.open += 1
            self.most_open = max(self.most_open, self.open)
            try:
                await self.stream(asked.input_tokens, held)
            finally:
                used = held.used
                amount = Amount(used.cost_usd, used.input_tokens + used.output_tokens, 1)
                self.used += amount
                self.unreserved.append(amount - held.amount)
                self.open -= 1

    async def stream(self, sent, held):
        most = int(held.amount.tokens - sent) if self.modest else held.max_output
        output, written = self.chance.randint(0, most), self.chance.choice([0, sent])
        for part in range(1, 5):
            await asyncio.sleep(0)
            if self.chance.random() < 0.05:
                raise ConnectionError
            held.used = priced(FACTS, sent, output * part // 4, written=written)


@pytest.mark.parametrize("modest", [True, False], ids=["within reservations", "beyond them"])
async def test_64_callers_that_fail_and_are_cancelled_keep_the_books_and_the_bound(modest):
    cancelled = refused = 0
    for seed in range(12):
        chance = Random(seed)
        limits = [{"dollars": 4}, {"tokens": 900_000}, {"calls": 90}][seed % 3]
        ledger = ledger_of(**limits, chat_budget_output_estimate_tokens=chance.choice([50, 4096]))
        crowd = Crowd(ledger, chance, modest)
        tasks = [asyncio.create_task(crowd.caller()) for _ in range(CALLERS)]
        for victim in chance.sample(tasks, CALLERS // 4):
            await asyncio.sleep(0)
            victim.cancel()
        # A caller that was never woken would end in BudgetBusyError.
        ends = await asyncio.gather(*tasks, return_exceptions=True)
        assert all(end is None or isinstance(end, asyncio.CancelledError) for end in ends)
        assert ledger.reserved == Amount()
        assert asdict(ledger.spent) == pytest.approx(asdict(crowd.used))
        assert crowd.most_open > 8
        for name, limit in limits.items():
            beyond = sorted(max(0, getattr(extra, name)) for extra in crowd.unreserved)
            bound = 0 if modest else sum(beyond[-crowd.most_open :])
            assert getattr(ledger.spent, name) <= limit + bound + 1e-9
        cancelled += sum(end is not None for end in ends)
        refused += crowd.refused
    assert min(cancelled, refused) > 50


async def test_a_call_is_reserved_at_the_dearest_price_and_settled_at_the_real_one():
    ledger = ledger_of(dollars=1, chat_budget_output_estimate_tokens=2000)
    async with ledger.reserve("worker", quote(10_000)) as reservation:
        assert ledger.reserved.dollars == pytest.approx(0.0375 + 0.03)
        reservation.used = priced(FACTS, 10_000, 100, read=9000, written=400)
    assert ledger.spent.dollars == pytest.approx(0.0018 + 0.0027 + 0.0015 + 0.0015)
    assert ledger.spent.tokens == 10_100


async def test_each_phase_learns_what_it_writes():
    ledger = ledger_of(dollars=5, chat_budget_output_estimate_safety=2)
    assert [await spend(ledger, output) for output in (100, 300, 50)] == [4096, 200, 400]
    assert await spend(ledger, 10, "planner") == 4096


async def test_a_call_waits_for_budget_that_another_only_holds():
    ledger = ledger_of(tokens=10_000)
    async with ledger.reserve("worker", quote()) as first:
        second = asyncio.create_task(spend(ledger, 10))
        await asyncio.sleep(0.01)
        assert not second.done()
        first.used = priced(FACTS, 1000, 10)
    await second
    assert ledger.spent.calls == 2


@pytest.mark.parametrize("seconds", [0, 0.02])
async def test_the_wait_has_a_limit(seconds):
    ledger = ledger_of(tokens=10_000, chat_budget_contention_wait_seconds=seconds)
    async with ledger.reserve("worker", quote()):
        with pytest.raises(BudgetBusyError, match=f"for {seconds} s"):
            await spend(ledger, 10)
    assert (ledger.reserved, ledger.spent.calls) == (Amount(), 1)


async def test_only_the_final_answer_may_use_the_reserve():
    ledger = ledger_of(tokens=10_000, chat_run_reserve_percent=50)
    await spend(ledger, 3500)
    with pytest.raises(BudgetExhaustedError, match="10,000 tokens"):
        await spend(ledger, 10)
    async with ledger.reserve("synthesizer", quote(), final=True) as final:
        assert final.max_output == 4500


def test_a_call_with_no_price_hides_nothing_that_a_paused_turn_had_spent():
    paid, unpriced = Usage(calls=1, cost_usd=0.25), Usage(calls=1, cost_usd=None)
    stored = Usage.model_validate_json((paid + unpriced + paid).model_dump_json())
    (ledger := ledger_of(dollars=2)).carry_over(stored)
    assert (stored.cost_usd, ledger.left(final=True).dollars) == (None, 1.5)
