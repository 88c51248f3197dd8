"""Failures, retries, keys and usage, through both adapters."""

import json
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from importlib.resources import files

import pytest

from seizu_core.models.facts import facts_about
from seizu_core.util.errors import SettingsError
from tests.support.asking import KEY, PUBLIC, both_wires, model_settings, querying, querying_anew
from tests.support.fake_provider import Failure, FakeProvider, Reply


@both_wires
async def test_retry_after_is_respected(ask, provider):
    provider.script(Failure(429, retry_after="1"), Failure(503, retry_after="0"), Reply("Done."))
    asked = await ask()
    first, second, _ = provider.requests
    assert second.received_at - first.received_at >= 1
    assert (asked.answer, asked.usage.calls) == ("Done.", 1)
    assert [event.message.rpartition(". ")[2] for event in asked.of("notice")] == [
        "Retry 1 of 2 in 1.0 s.",
        "Retry 2 of 2 in 0.0 s.",
    ]


async def test_a_long_wait_is_reported_and_not_sat_out(ask, provider):
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    provider.script(Failure(429, retry_after=later))
    assert "a wait of 3," in (await ask()).errors[0].message


@both_wires
@pytest.mark.parametrize("retries", [0, 3])
async def test_retries_are_bounded(ask, provider, retries):
    provider.always(Failure(500, "It broke", retry_after="0"))
    asked = await ask(chat_llm_max_retries=retries)
    assert (asked.outcome, len(provider.requests)) == ("failure", retries + 1)
    assert "HTTP 500: It broke." in asked.errors[0].message


@both_wires
async def test_a_wrong_key_is_not_retried_or_shown(ask, provider, home):
    provider.api_key = "another-key"
    asked = await ask()
    assert len(provider.requests) == 1
    assert "Check the API key" in asked.errors[0].message
    assert KEY not in str(asked.events)
    assert not any(KEY.encode() in file.read_bytes() for file in home.glob("seizu.db*"))


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (Failure(400, body="<html><h1>Bad Request</h1></html>"), "HTTP 400: Bad Request. Check"),
        (Failure(429, "You exceeded your current quota"), "billing"),
        (Failure(200, body="<html>Sign in</html>"), "usually ends in /v1"),
    ],
)
async def test_a_lasting_failure_names_the_next_step(ask, provider, failure, said):
    provider.script(failure)
    assert said in (await ask()).errors[0].message
    assert len(provider.requests) == 1


@both_wires
@pytest.mark.parametrize("path", ["/v1", "/v1/"])
async def test_one_base_url_serves_both_formats(ask, provider, path):
    provider.script(Reply("Done."))
    assert (await ask(chat_llm_base_url=provider.url + path)).answer == "Done."


@both_wires
async def test_a_server_that_is_down_is_explained(ask):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        asked = await ask(chat_llm_base_url=url, chat_llm_max_retries=0)
    assert "connection to the provider" in asked.errors[0].message


@both_wires
@pytest.mark.slow
async def test_silence_times_out_and_is_retried(ask, provider):
    provider.script(Reply(stall=True), Reply("Done."))
    asked = await ask(chat_llm_timeout_seconds=3)
    assert "sent nothing for 3 s" in asked.of("notice")[0].message
    assert asked.answer == "Done."


@both_wires
@pytest.mark.parametrize("fault", [{"disconnect": True}, {"error": "Overloaded"}])
async def test_a_broken_stream_is_retried_only_before_any_text(ask, provider, fault):
    provider.script(Reply(**fault), Reply("No bucket is", **fault))
    asked = await ask()
    assert (asked.outcome, asked.answer, asked.streamed) == (
        "failure",
        "No bucket is",
        "No bucket is",
    )
    assert len(provider.requests) == 2


async def test_a_refused_parameter_is_left_out_from_then_on(ask):
    with FakeProvider(forbid_temperature=True, forbid_max_tokens=True) as picky:
        picky.script(querying(PUBLIC), Reply("Three [E1]."))
        asked = await ask(chat_llm_base_url=picky.url + "/v1/", chat_llm_max_tokens=50)
    assert (asked.outcome, len(picky.rejections)) == ("success", 2)
    assert picky.requests[-1].body["max_completion_tokens"] == 50
    assert "temperature" not in picky.requests[-1].body


async def test_text_that_python_would_split_arrives_whole(ask, provider):
    provider.script(Reply(["line\u2028sep\x85", "arator \ud83d", "\udd25"]))
    assert (await ask()).answer == "line\u2028sep\x85arator 🔥"


async def test_missing_usage_is_estimated_and_an_unknown_price_is_not_zero(ask, provider):
    provider.script(Reply("Done.", usage=False))
    usage = (await ask()).usage
    assert (usage.estimated, usage.cost_usd, usage.output_tokens) == (True, None, 2)
    assert usage.input_tokens > 500


async def test_cached_tokens_are_priced_once(ask, provider):
    provider.script(querying(PUBLIC), Reply("Three [E1]."))
    usage = (await ask(chat_llm_model="gpt-4o")).usage
    fresh = usage.input_tokens - usage.cache_read_tokens
    assert usage.cache_read_tokens > 0
    assert usage.cost_usd == pytest.approx(
        (fresh * 2.5 + usage.cache_read_tokens * 1.25 + usage.output_tokens * 10) / 1e6
    )


def test_the_quick_look_up_agrees_with_litellms_whole_table():
    table = json.loads(
        (files("litellm") / "model_prices_and_context_window_backup.json").read_bytes()
    )
    models = [name for name, entry in table.items() if entry.get("mode") == "chat"][::25]
    assert len(models) > 20
    for name in models:
        assert facts_about(name).window == (table[name].get("max_input_tokens") or None), name


async def test_mock_echoes_and_needs_nothing(open_client):
    client = await open_client(chat_llm_provider="mock")
    result = await client.ask("Hello there", graph="demo").result()
    assert (result.answer, result.outcome, result.evidence) == ("Hello there", "success", [])


@pytest.mark.parametrize(
    ("legacy", "model", "path", "sent"),
    [
        ("Anthropic", "claude-sonnet-4-5", "", "anthropic"),
        ("openai", "gpt-4o", "/v1", "openai"),
        ("deepseek", "deepseek-chat", "/v1", "openai"),
    ],
)
async def test_a_legacy_provider_prefixes_a_bare_name(ask, provider, legacy, model, path, sent):
    provider.script(Reply("Done."))
    asked = await ask(
        chat_llm_provider=legacy, chat_llm_model=model, chat_llm_base_url=provider.url + path
    )
    assert asked.of("start")[0].model == f"{legacy.lower()}/{model}"
    assert (provider.requests[0].format, provider.requests[0].body["model"]) == (sent, model)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"chat_llm_provider": "litellm"}, "no model is named"),
        ({"chat_llm_base_url": "http://127.0.0.1:1/v1"}, "no model is named"),
        ({"chat_llm_model": "anthropic/claude-sonnet-4-5"}, "Set ANTHROPIC_API_KEY"),
        ({"chat_llm_model": "gpt-4o"}, "seizu keys set openai"),
        ({"chat_llm_model": "no-such-model"}, "does not know which provider"),
        ({"chat_llm_model": "gpt-4o", "chat_llm_api_key": "sk-a\nb"}, "line break"),
    ],
)
async def test_a_missing_model_or_key_is_an_error_and_no_fallback(open_client, settings, said):
    client = await open_client(**settings)
    with pytest.raises(SettingsError, match=said):
        await client.ask("Which S3 buckets are public?", graph="demo").result()
    assert await client.sessions(1) == []


async def test_a_key_in_the_environment_never_selects_a_provider(open_client, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    client = await open_client()
    result = await client.ask("Which S3 buckets are public?", graph="demo").result()
    assert (result.outcome, result.usage.calls) == ("success", 0)


@both_wires
@pytest.mark.slow
async def test_a_turn_that_ends_leaves_another_ones_stream_open(provider, wire, open_client):
    words = ["Word "] * 100
    provider.script(Reply(words, gap=0.01), Reply("Quick."))
    client = await open_client(seizu_graph="demo", **model_settings(provider, wire))
    quick = None
    async for event in client.ask("A long one?"):
        if event.type == "text":
            quick = quick or await client.ask("A short one?").result()
    assert (quick.answer, event.result.answer.split()) == ("Quick.", ["Word"] * 100)


@both_wires
async def test_the_calls_of_a_turn_share_a_connection(ask, provider):
    provider.script(*[querying_anew] * 3, Reply("Three [E1]."))
    await ask()
    # On a busy machine, the end of a body may come too late for one of them.
    assert len(provider.clients) < len(provider.requests)
