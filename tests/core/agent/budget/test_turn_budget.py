"""A turn stays inside its budget, and says what it spent."""

import pytest

from tests.support.asking import PUBLIC, both_wires, looping, querying, querying_anew
from tests.support.fake_provider import Failure, Reply

PRICED = {"seizu_model_facts": "local-model input=10 output=30; cheap input=0.1 output=0.3"}
ENDLESS = {"chat_llm_max_auto_actions": 1000}


@both_wires
async def test_a_looping_model_stops_inside_its_budget_with_an_answer(ask, provider):
    provider.always(looping)
    asked = await ask(chat_run_cost_budget_usd=0.15, **PRICED, **ENDLESS)
    assert (asked.outcome, asked.answer) == ("budget_exhausted", "Three so far [E1].")
    assert 0.05 < asked.usage.cost_usd <= 0.15
    assert asked.caveat_codes == ["budget_exhausted"]
    assert "$0.15" in asked.caveats[0].message


@pytest.mark.parametrize("budget", [0.06, 0.11, 0.3])
async def test_a_model_that_writes_all_it_may_cannot_pass_the_cap(ask, provider, budget):
    def verbose(request):
        return querying(PUBLIC, text="word" * (request.body.get("max_tokens", 2000) - 40))

    provider.always(verbose)
    asked = await ask(chat_run_cost_budget_usd=budget, **PRICED, **ENDLESS)
    assert budget * 0.7 < asked.usage.cost_usd <= budget
    assert "larkspur-db-backups" in asked.answer


async def test_a_budget_too_small_for_one_call_spends_nothing(ask, provider):
    asked = await ask(chat_run_cost_budget_usd=0.001, **PRICED)
    assert (asked.outcome, asked.usage.calls, provider.requests) == ("budget_exhausted", 0, [])
    assert asked.answer == "The budget ran out before an answer."


async def test_with_no_reserve_the_rows_are_the_answer(ask, provider):
    provider.always(looping)
    asked = await ask(chat_run_max_llm_calls=2, chat_run_reserve_percent=0)
    assert (asked.outcome, asked.usage.calls) == ("budget_exhausted", 2)
    assert "| larkspur-db-backups |" in asked.answer


@pytest.mark.parametrize(
    ("settings", "calls"),
    [
        ({"chat_run_max_llm_calls": 3}, 3),
        ({"chat_run_unpriced_llm_calls_per_step": 2}, 10),
        ({"chat_run_llm_calls_per_step": 1}, 9),
        (
            {"chat_run_llm_calls_per_step": 4, "chat_run_unpriced_llm_calls_per_step": 1} | PRICED,
            12,
        ),
    ],
)
async def test_the_call_ceiling_counts_the_direct_path_as_one_step(ask, provider, settings, calls):
    provider.always(looping)
    asked = await ask(**settings, **ENDLESS)
    assert (asked.usage.calls, asked.answer) == (calls, "Three so far [E1].")


@pytest.mark.parametrize(
    ("settings", "binds"),
    [
        ({"chat_run_token_budget": 15_000} | PRICED, True),
        ({"chat_run_unpriced_token_budget": 15_000}, True),
        ({"chat_run_unpriced_token_budget": 15_000, "chat_run_cost_budget_usd": 0} | PRICED, True),
        ({"chat_run_unpriced_token_budget": 15_000} | PRICED, False),
    ],
)
async def test_tokens_bound_a_turn_that_dollars_cannot(ask, provider, settings, binds):
    provider.always(looping)
    asked = await ask(**settings)
    assert (asked.usage.input_tokens + asked.usage.output_tokens <= 15_000) is binds
    assert asked.outcome == ("budget_exhausted" if binds else "partial")


async def test_the_economy_model_takes_over_at_the_soft_limit(ask, provider):
    used = {}
    for percent in (10, 40):
        provider.script(*[querying_anew] * 6, Reply("Three [E1]."))
        asked = await ask(
            chat_llm_economy_model="cheap",
            chat_run_cost_budget_usd=0.2,
            chat_run_soft_limit_percent=percent,
            **PRICED,
        )
        models = [event.model for event in asked.of("usage")]
        used[percent] = models.index("cheap")
        assert set(models[used[percent] :]) == {"cheap"}
        assert [request.body["model"] for request in provider.requests[-7:]] == models
        assert (asked.outcome, asked.caveat_codes) == ("success", ["economy_model"])
    assert 0 < used[10] < used[40]


@both_wires
async def test_cache_reads_and_writes_have_their_own_prices(ask, provider, wire):
    provider.script(querying(PUBLIC), Reply("Three [E1]."))
    facts = "local-model input=3 output=15 cache_read=0.3"
    usage = (await ask(seizu_model_facts=facts)).usage
    assert usage.cache_read_tokens > 1024
    assert bool(usage.cache_write_tokens) is (wire == "anthropic")
    fresh = usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens
    cached = usage.cache_read_tokens * 0.3 + usage.cache_write_tokens * 3.75
    assert usage.cost_usd * 1e6 == pytest.approx(fresh * 3 + cached + usage.output_tokens * 15)


@pytest.mark.parametrize(
    ("step", "charged"),
    [
        (Reply("Done.", usage=False), True),
        (Reply("Half an ans", disconnect=True), True),
        (Reply(stall=True), True),
        (Failure(401, "Wrong key."), False),
    ],
    ids=["no usage", "broken off", "silent", "refused"],
)
async def test_a_call_with_no_report_is_estimated_unless_refused(ask, provider, step, charged):
    provider.script(step)
    seconds = 0.5 if step == Reply(stall=True) else 60
    usage = (await ask(chat_llm_timeout_seconds=seconds, chat_llm_max_retries=0, **PRICED)).usage
    assert (usage.estimated, usage.cost_usd > 0.01) == (charged, charged)


@pytest.mark.slow
async def test_an_estimate_stays_inside_the_cap(ask, provider):
    provider.script(Reply("Done.", usage=False))
    asked = await ask(
        context="information about infrastructure " * 5000,
        chat_llm_model="gpt-4o",
        seizu_model_facts="gpt-4o input=10 output=10",
        chat_run_cost_budget_usd=0.3,
    )
    assert (asked.answer, 0.15 < asked.usage.cost_usd <= 0.3) == ("Done.", True)


async def test_a_priced_model_with_no_known_limits_is_given_one(ask, provider):
    provider.script(Reply("Done."))
    await ask(**PRICED)
    assert provider.requests[0].body["max_tokens"] == 8192


@pytest.mark.parametrize("economy", ["cheap", "anthropc/claude-haiku-4-5"])
@pytest.mark.slow
async def test_the_main_model_goes_on_if_the_economy_model_fails(ask, provider, economy):
    provider.script(querying(PUBLIC))
    provider.always(lambda r: Failure(404) if r.body["model"] == "cheap" else Reply("Three [E1]."))
    asked = await ask(chat_llm_economy_model=economy, chat_run_soft_limit_percent=0.1, **PRICED)
    assert (asked.outcome, asked.answer, asked.caveats) == ("success", "Three [E1].", [])
    assert "The economy model failed" in asked.notices("economy_model")[-1]


async def test_an_unknown_price_is_not_zero(ask, provider):
    provider.script(Reply("Done."))
    assert (await ask()).usage.cost_usd is None
