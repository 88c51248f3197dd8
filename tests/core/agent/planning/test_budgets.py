"""What a plan may spend, and that it always comes to an end."""

import asyncio
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seizu_core import connect, load_settings
from seizu_core.agent.planning.validation import levels, repaired
from seizu_core.types.plans import Step
from tests.support.asking import PUBLIC, model_settings, must_answer, querying, querying_anew
from tests.support.fake_provider import Failure, Reply
from tests.support.planning import (
    COMPLEX,
    Planning,
    as_json,
    evidence_in,
    finding,
    goal_of,
    lone_step,
    step,
)

PRICED = {"seizu_model_facts": "local-model input=10 output=10"}
NUMBERS = count()


def endless(request):
    """A worker that always finds something new."""
    if must_answer(request):
        return Reply(f"So far [{evidence_in(request)[-1]}].")
    return querying(f"RETURN {next(NUMBERS)} AS n")


async def test_a_share_is_by_the_levels_left_so_a_bottleneck_gets_a_whole_one(planning, ask):
    planning(step("a"), *(step(id_, "a") for id_ in "bcde"))
    asked = await ask(COMPLEX, chat_run_cost_budget_usd=100, **PRICED)
    assert [each.share_usd for each in asked.plan] == pytest.approx([40, 20, 20, 20, 20], rel=0.01)
    assert {each.share_tokens for each in asked.plan} == {None}


@pytest.mark.parametrize(("overrun", "share"), [(12, 600_000), (0, 40_000)])
async def test_a_share_of_tokens_has_the_estimate_as_its_floor(planning, ask, overrun, share):
    planning(step("a", estimated_tokens=50_000), step("b"))
    asked = await ask(
        COMPLEX, chat_run_token_budget=100_000, chat_orchestrator_step_budget_overrun=overrun
    )
    assert asked.plan[0].share_tokens == pytest.approx(share, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("multiple", [1.5, 3])
async def test_past_its_share_a_step_is_urged_then_stopped_and_keeps_its_findings(
    planning, ask, multiple
):
    model = planning(*map(step, "abcdefgh"))
    model.workers["Do a"] = endless
    asked = await ask(
        COMPLEX,
        chat_run_cost_budget_usd=1.5,
        chat_llm_economy_model="cheap",
        chat_llm_max_tokens=300,
        chat_orchestrator_step_share_hard_multiple=multiple,
        seizu_model_facts="local-model input=10 output=10; cheap input=9 output=9",
    )
    greedy, sent = asked.plan[0], model.requests("worker", "Do a")
    assert multiple <= greedy.usage.cost_usd / greedy.share_usd < multiple + 1
    urged = [r for r in sent if "used its share" in r.user_texts[-1]]
    assert ({r.body["model"] for r in urged}, sent[0].body["model"]) == ({"cheap"}, "local-model")
    assert (greedy.status, greedy.result[:8], asked.outcome) == ("passed", "So far [", "partial")
    assert "step_budget" in asked.caveat_codes


async def test_when_the_turn_runs_out_the_reserve_still_buys_an_answer(planning, ask):
    model = planning(step("a"), step("b", "a"), step("c", "a"))
    model.workers["Do a"] = endless
    asked = await ask(COMPLEX, chat_run_cost_budget_usd=0.2, **PRICED)
    assert [each.status for each in asked.plan] == ["partial", "failed", "failed"]
    assert (asked.outcome, asked.answer[:11]) == ("budget_exhausted", "In sum [E1]")
    assert asked.usage.cost_usd <= 0.2


@pytest.mark.parametrize(("pinned", "outcome"), [(0, "success"), (11, "budget_exhausted")])
async def test_the_ceiling_on_calls_grows_with_the_plan_unless_it_is_pinned(
    planning, ask, pinned, outcome
):
    planning(step("a"), step("b", for_each="a"))  # 15 calls, where one step may make 8 + 3.
    asked = await ask(COMPLEX, chat_run_llm_calls_per_step=3, chat_run_max_llm_calls=pinned)
    assert (asked.outcome, asked.usage.calls <= (pinned or 15)) == (outcome, True)


@pytest.mark.parametrize(
    ("window", "query", "calls"),
    [(2, querying_anew, 3), (5, querying_anew, 6), (8, lambda _: querying(PUBLIC), 3)],
)
async def test_a_step_that_finds_nothing_new_is_ended_and_summed_up(
    planning, ask, window, query, calls
):
    model = planning(lone_step())
    model.worker = lambda r: Reply("The same [E1].") if must_answer(r) else query(r)
    asked = await ask(
        COMPLEX, chat_orchestrator_stuck_call_window=window, chat_llm_worker_summary_model="sum"
    )
    assert (len(asked.evidence), asked.caveat_codes) == (calls, ["step_stuck"])
    assert model.requests("worker")[-1].body["model"] == "sum"


@pytest.mark.parametrize(("calls_per_step", "evidence"), [(0, 3), (10, 14)])
async def test_actions_are_counted_only_when_nothing_else_bounds_a_step(
    planning, ask, calls_per_step, evidence
):
    planning(lone_step()).worker = endless
    asked = await ask(
        COMPLEX,
        chat_run_cost_budget_usd=0,
        chat_run_unpriced_token_budget=0,
        chat_run_llm_calls_per_step=calls_per_step,
        chat_orchestrator_worker_max_actions=3,
    )
    assert len(asked.evidence) == evidence


IDS = st.sampled_from(["a", "b", "c", "d", "a-2", "ghost", ""])
DRAFTS = st.lists(
    st.fixed_dictionaries(
        {
            "id": IDS,
            "depends_on": st.lists(IDS, max_size=3),
            "for_each": st.none() | st.none() | IDS,
        }
    ),
    min_size=1,
    max_size=7,
)
BEHAVIOURS = {
    "sound": finding(),
    "doubtful": finding("MATCH (b:S3Buckets) RETURN b"),
    "refused": lambda _: Failure(403),
    "silent": lambda _: Reply(""),
    "broken": lambda _: Reply("Half", disconnect=True),
    "stuck": lambda r: Reply("") if must_answer(r) else querying(PUBLIC),
}


@pytest.mark.slow
@settings(max_examples=300)
@given(DRAFTS, st.integers(1, 8))
def test_any_plan_is_repaired_into_one_that_can_run(drafts, most):
    steps, _ = repaired([Step(goal="Do it", **draft) for draft in drafts], most)
    ids = [each.id for each in steps]
    assert len(set(ids)) == len(ids) == min(most, len(drafts))
    assert all({*each.depends_on, each.for_each or each.id} <= set(ids) for each in steps)
    assert sum(map(len, levels(steps))) == len(steps)
    assert repaired(steps, most) == (steps, [])


@pytest.mark.slow
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    DRAFTS,
    st.lists(st.sampled_from(["sound"] * 4 + [*BEHAVIOURS]), min_size=7, max_size=7),
    st.lists(st.booleans(), max_size=4),
    st.sampled_from([0.03, 0.08, 0.2, 0.5, 5]),
    st.integers(1, 8),
)
def test_any_turn_ends_once_with_every_step_accounted_for(
    provider, drafts, behaviours, verdicts, budget, parallel
):
    provider.requests.clear()
    model = Planning(provider, *(draft | {"goal": f"Do {n}"} for n, draft in enumerate(drafts)))
    model.workers = {f"Do {n}": BEHAVIOURS[name] for n, name in enumerate(behaviours)}
    left = [*verdicts]
    model.verifier = lambda r: as_json(
        r, {"passed": left.pop() if left else True, "reason": goal_of(r)}
    )
    chosen = model_settings(provider) | PRICED | {"chat_run_cost_budget_usd": budget}
    limits = {"max_parallel": parallel, "max_expansion": 2, "stuck_call_window": 2}
    chosen |= {f"chat_orchestrator_{name}": value for name, value in limits.items()}

    async def play():
        async with connect(load_settings(**chosen)) as client:
            return [event async for event in client.ask(COMPLEX, graph="demo")]

    events = asyncio.run(play())
    (result,) = (event.result for event in events if event.type == "done")
    by_id = {each.id: each for each in result.plan}
    told = {event.step.id: event.step for event in events if event.type == "step"}
    assert told == by_id
    assert sum(each.parent is None for each in result.plan) in (0, len(drafts))
    assert result.usage.cost_usd <= budget
    assert sorted(id_ for each in result.plan for id_ in each.evidence) == sorted(
        e.id for e in result.evidence
    )
    for each in result.plan:
        assert each.status in ("passed", "partial", "failed")
        assert "died" not in each.reason
        assert each.status == "passed" or (each.reason and result.outcome != "success")
        assert not each.usage.calls or all(by_id[d].status == "passed" for d in each.depends_on)


@pytest.mark.slow
async def test_steps_side_by_side_cannot_write_past_the_budget(planning, ask):
    def all_that_it_may(request):
        return Reply("abc " * request.body["max_tokens"], delay=0.05)

    planning(*map(step, "abcdefgh")).worker = all_that_it_may
    asked = await ask(
        COMPLEX,
        chat_run_cost_budget_usd=0.5,
        chat_budget_output_estimate_tokens=300,
        chat_llm_max_response_chars=0,
        seizu_model_facts="local-model input=1 output=75 max_output=32000",
    )
    assert 0.3 < asked.usage.cost_usd <= 0.5
