"""An effort reaches each provider in its own form, or not at all."""

import pytest

from seizu_core.turns.selection import select_models
from seizu_core.types.turn_requests import Selection
from tests.support.asking import PUBLIC, both_wires, looping, querying
from tests.support.fake_provider import Failure, Reply
from tests.support.planning import step

SONNET = "anthropic/claude-sonnet-4-5"
DEEPSEEK = "deepseek/deepseek-v4-pro"


def thinking(budget):
    return {"thinking": {"type": "enabled", "budget_tokens": budget, "display": "summarized"}}


@pytest.mark.parametrize(
    ("wire", "model", "effort", "sent"),
    [
        ("openai", "gpt-5", "default", {}),
        ("openai", "gpt-5", "HIGH", {"reasoning_effort": "high"}),
        ("openai", "gpt-5", "none", {"reasoning_effort": "minimal"}),
        ("openai", "gpt-5", "xhigh", {"reasoning_effort": "high"}),
        ("openai", "gpt-4o", "high", {}),
        ("openai", "local-model", "high", {}),
        ("openai", "thinker", "low", {"reasoning_effort": "low"}),
        ("openai", DEEPSEEK, "high", {"thinking": {"type": "enabled"}, "reasoning_effort": "high"}),
        ("openai", DEEPSEEK, "none", {"thinking": {"type": "disabled"}}),
        ("openai", "groq/thinker", "low", {"reasoning_effort": "low"}),
        ("anthropic", SONNET, "none", {}),
        ("anthropic", SONNET, "minimal", thinking(1024)),
        ("anthropic", SONNET, "high", thinking(16_384)),
    ],
)
async def test_the_form_of_an_effort(ask, provider, model, effort, sent):
    provider.script(Reply("Done."))
    await ask(
        chat_llm_model=model,
        chat_llm_reasoning_effort=effort,
        seizu_model_facts="thinker reasoning=true",
    )
    body = provider.requests[0].body
    assert {name: body[name] for name in ("reasoning_effort", "thinking") if name in body} == sent


@pytest.mark.parametrize(
    "said",
    [
        "Model grok-4.20 does not support parameter reasoningEffort.",
        "reasoning_effort is not enabled for this model",
    ],
)
async def test_an_effort_is_dropped_however_its_refusal_is_worded(ask, provider, said):
    provider.script(Failure(400, said), Reply("Done."))
    asked = await ask(chat_llm_model="o5", chat_llm_reasoning_effort="high")
    assert (asked.answer, len(asked.notices("effort_unsupported"))) == ("Done.", 1)
    assert [r.body.get("reasoning_effort") for r in provider.requests] == ["high", None]


@pytest.mark.parametrize(
    ("settings", "starts"),
    [
        ({}, []),
        ({"planner_reasoning_effort": "low"}, ["local-model was not sent the effort low"]),
        (
            {"reasoning_effort": "high", "worker_model": "plain"},
            ["local-model is not known to reason", "plain was not sent the effort high"],
        ),
    ],
)
async def test_a_stages_effort_gets_a_notice_if_it_was_chosen(ask, planning, settings, starts):
    planning(step("a"), step("b"))
    named = {f"chat_llm_{name}": value for name, value in settings.items()}
    asked = await ask("For each public bucket, find its owner, and compare them", **named)
    notices = asked.notices("effort_unsupported")
    assert (asked.outcome, len(notices)) == ("success", len(starts))
    assert all(map(str.startswith, notices, starts))


async def test_so_does_the_economy_models(ask, provider):
    provider.script(querying(PUBLIC), Reply("Three [E1]."))
    asked = await ask(
        chat_llm_model="o5",
        chat_llm_reasoning_effort="low",
        chat_llm_economy_model="cheap",
        chat_run_token_budget=100_000,
        chat_run_soft_limit_percent=1,
    )
    (notice,) = asked.notices("effort_unsupported")
    assert notice.startswith("cheap was not sent the effort low: it is not known to reason.")


@pytest.mark.parametrize("wire", ["anthropic"])
@pytest.mark.parametrize(("budget", "thinks"), [(0.08, True), (0.03, False)])
async def test_thinking_shrinks_to_what_the_budget_leaves(ask, provider, budget, thinks):
    provider.script(Reply("Done."))
    asked = await ask(chat_llm_reasoning_effort="high", chat_run_cost_budget_usd=budget)
    assert (asked.answer, "thinking" in provider.requests[0].body) == ("Done.", thinks)


@pytest.mark.parametrize("wire", ["anthropic"])
async def test_thinking_steps_down_seldom_and_never_comes_back_in_a_turn(ask, provider):
    provider.always(looping)
    await ask(
        chat_llm_reasoning_effort="medium",
        chat_run_cost_budget_usd=0.11,
        chat_llm_max_auto_actions=100,
    )
    budgets = [r.body.get("thinking", {}).get("budget_tokens", 0) for r in provider.requests]
    assert budgets == sorted(budgets, reverse=True)
    assert set(budgets) == {4096, 2048, 1024, 0}


@both_wires
async def test_thinking_goes_back_to_its_own_model_alone(ask, provider, wire):
    economy = "cheap" if wire == "openai" else "anthropic/claude-haiku-4-5"
    provider.script(querying(PUBLIC, thinking="Look at the flag."), Reply("Three."))
    await ask(chat_llm_reasoning_effort="low")
    assert "Look at the flag." in str(provider.requests[1].body["messages"])

    provider.script(querying(PUBLIC, thinking="Look at the flag."), Reply("Three."))
    await ask(
        chat_llm_reasoning_effort="low",
        chat_llm_economy_model=economy,
        chat_run_token_budget=100_000,
        chat_run_soft_limit_percent=1,
    )
    body = provider.requests[-1].body
    assert economy.endswith(body["model"])
    assert "Look at the flag." not in str(body["messages"])
    assert "thinking" not in body


async def test_a_stage_has_its_own_model_and_effort_or_inherits(open_client):
    async def lineup(**settings):
        named = {f"chat_llm_{name}": value for name, value in settings.items()}
        client = await open_client(chat_llm_model="base", **named)
        return {
            n: f"{p.model} {p.effort}"
            for n, p in select_models(client.scope, Selection()).stages.items()
        }

    assert await lineup(planner_model="p", worker_model="w", reasoning_effort="high") == {
        "assistant": "base high",
        "router": "p none",
        "planner": "p low",
        "worker": "w high",
        "worker_summary": "w high",
        "sandbox_subagent": "w high",
        "verifier": "base high",
        "synthesizer": "base low",
    }
    for stage in ("router", "planner", "worker", "worker_summary", "verifier", "synthesizer"):
        own = await lineup(**{f"{stage}_model": "own", f"{stage}_reasoning_effort": "xhigh"})
        assert (own[stage], own["assistant"]) == ("own xhigh", "base default")
