"""Profiles, and the turns that use them."""

import pytest

from seizu_core import SeizuError
from seizu_core.turns.selection import select_models
from seizu_core.types.profiles import ProfileSettings
from seizu_core.types.turn_requests import Selection
from tests.support.asking import PUBLIC, Asked, looping, model_settings, querying
from tests.support.fake_provider import Reply

FACTS = "; ".join(f"{name} input=10 output=10 reasoning=true" for name in ("big", "small"))


@pytest.fixture
async def client(provider, open_client):
    provider.always(Reply("Done."))
    return await open_client(
        **model_settings(provider),
        seizu_graph="demo",
        seizu_model_facts=FACTS,
        chat_run_cost_budget_usd=0.2,
    )


def save(client, name, model="big", **fields):
    settings = ProfileSettings(name=name, primary={"model_id": model}, **fields)
    return client.scope.profiles.save(settings, replacing=client.scope.profiles.find(name))


async def ask(client, after=None, **choice):
    turn = client.ask("Which buckets?", session_id=after and after.session_id, **choice)
    return Asked([event async for event in turn])


def sent(provider):
    return [(r.body["model"], r.body.get("reasoning_effort")) for r in provider.requests]


async def test_the_first_profile_replaces_the_settings_unless_a_model_is_named(client, provider):
    await ask(client)
    save(client, "deep")
    save(client, "quick", "small")
    assert (await ask(client)).of("start")[0].profile == "deep"
    await ask(client, profile="QUICK", effort="low")
    await ask(client, model="other")
    expected = [("local-model", None), ("big", "medium"), ("small", "low"), ("other", None)]
    assert sent(provider) == expected


async def test_a_profiles_chosen_effort_gets_a_notice_if_it_is_dropped(client):
    save(client, "usual", "plain")
    save(client, "deep", "plain", default_reasoning_effort="high")
    asked = [await ask(client, profile=name) for name in ("usual", "deep")]
    assert [len(each.notices("effort_unsupported")) for each in asked] == [0, 1]
    assert (await ask(client, after=asked[0])).notices("effort_unsupported") == []


def test_a_profiles_usual_effort_counts_as_chosen_where_a_stage_fixes_it(client):
    save(client, "usual", stage_overrides={"verifier": {"reasoning_effort": "medium"}})
    assert select_models(client.scope, Selection()).chosen_efforts == ["verifier"]


async def test_a_session_keeps_its_profile_and_may_change_its_effort(client, provider):
    save(client, "deep")
    save(client, "quick", "small")
    first = await ask(client, effort="high")
    client.scope.profiles.make_default("quick")
    await ask(client, first)
    await ask(client, first, effort="low")
    assert sent(provider) == [("big", "high"), ("big", "high"), ("big", "low")]
    for other in ({"profile": "quick"}, {"model": "small"}):
        with pytest.raises(SeizuError, match="locked to the profile deep"):
            await ask(client, first, **other)
    with pytest.raises(SeizuError, match="Choose one of low, medium, high"):
        await ask(client, first, effort="xhigh")


async def test_no_other_profile_stands_in_for_a_disabled_or_deleted_one(client, provider):
    save(client, "usual")
    save(client, "deep")
    first = await ask(client, profile="deep")
    save(client, "deep", enabled=False)
    with pytest.raises(SeizuError, match="deep, is disabled"):
        await ask(client, first)
    client.scope.profiles.delete("deep")
    save(client, "deep")
    with pytest.raises(SeizuError, match="was deleted"):
        await ask(client, first)
    assert len(provider.requests) == 1


async def test_an_edit_does_not_reach_a_running_turn(client, provider):
    save(client, "deep")
    provider.script(querying(PUBLIC, delay=0.1))
    turn = client.ask("Which buckets?")
    async for event in turn:
        if event.type == "start":
            save(client, "deep", "small")
    await ask(client, await turn.result())
    assert [model for model, _ in sent(provider)] == ["big", "big", "small"]


@pytest.mark.parametrize(("own", "applied"), [(0.08, 0.08), (5, 0.2)])
async def test_the_lower_cost_cap_applies(client, provider, own, applied):
    save(client, "deep", run_cost_budget_usd=own)
    provider.always(looping)
    asked = await ask(client)
    assert asked.outcome == "budget_exhausted"
    assert applied / 2 < asked.usage.cost_usd <= applied


async def test_the_economy_model_keeps_its_own_effort(client, provider):
    save(client, "deep", economy={"model_id": "gpt-5-mini", "reasoning_effort": "low"})
    provider.always(looping)
    await ask(client, effort="high")
    assert list(dict.fromkeys(sent(provider))) == [("big", "high"), ("gpt-5-mini", "low")]


async def test_a_stage_inherits_the_chosen_effort_unless_it_is_fixed(client):
    overrides = {"planner": {"model_id": "small"}, "verifier": {"reasoning_effort": "none"}}
    save(client, "deep", stage_overrides=overrides)
    stages = select_models(client.scope, Selection(effort="high")).stages
    picks = [(stages[n].model, stages[n].effort) for n in ("planner", "verifier", "worker")]
    assert picks == [("small", "high"), ("big", "none"), ("big", "high")]


async def test_exactly_one_enabled_profile_is_the_default(client):
    save(client, "off", enabled=False)
    assert client.scope.profiles.default() is None
    save(client, "deep")
    save(client, "quick")
    for refused in (
        lambda: client.scope.profiles.delete("deep"),
        lambda: save(client, "deep", enabled=False),
        lambda: client.scope.profiles.make_default("off"),
    ):
        with pytest.raises(SeizuError, match="default"):
            refused()
    assert [p.name for p in client.scope.profiles.all() if p.is_default] == ["deep"]


async def test_an_edit_of_a_stale_version_is_refused(client):
    stale = save(client, "deep")
    save(client, "deep", "small")
    with pytest.raises(SeizuError):
        client.scope.profiles.save(stale.settings(), replacing=stale)
    assert client.scope.profiles.get("deep").primary.model_id == "small"
