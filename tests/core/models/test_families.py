"""A model's rules are found under the names that makers, gateways and LiteLLM give it."""

import json

import pytest

from seizu_core.models.facts import facts_about
from seizu_core.models.price_table import litellm_file, table_entry
from tests.support.fake_provider import Reply
from tests.support.routes import Route


def rules_of(model):
    return facts_about(model)._replace(rates=(), version=(0, 0))


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("o5", "o4-mini"),
        ("azure/o5-mini-2027-03-01", "o4-mini"),
        ("openrouter/openai/o3", "o3"),
        ("openrouter/openai/gpt-4o-mini", "gpt-4o-mini"),
        ("openai/team-gpt-5-5", "gpt-5.5"),
        ("openai/gpt5.5", "gpt-5.5"),
        ("openai/gpt-5-2027-03-01", "gpt-5"),
        ("openrouter/~openai/gpt-latest", "gpt-90"),
        ("openai/anthropic--claude-4.6-sonnet", "claude-sonnet-4-6"),
        ("anthropic/claude-90", "claude-opus-90"),
        ("openai/team-gemini-3-5-flash", "gemini/gemini-3.5-flash"),
        ("deepseek/deepseek-r9", "deepseek/deepseek-v90"),
    ],
)
def test_an_unlisted_name_has_its_familys_rules_and_no_price(name, listed):
    assert facts_about(name).window
    assert (rules_of(name), facts_about(name).rates) == (rules_of(listed), ())


@pytest.mark.parametrize(
    "name",
    [
        "ollama/qwen3.5-27b-claude-4.6-opus-reasoning",
        "openai/Qwen3-GPT-5.2-Distill",
        "ollama/marco-o1",
        "openai/O1-OPEN/OpenO1-Qwen",
        "openai/gpt-oss-latest",
        "gpt4all",
    ],
)
def test_an_open_model_does_not_get_the_limits_of_a_namesake(name):
    assert (facts_about(name).window, facts_about(name).efforts) == (None, ())


def test_an_entry_is_found_however_the_table_indents_it():
    text = litellm_file("model_prices_and_context_window_backup.json").read_text("utf-8")
    table = json.loads(text)
    usual = {line[5:].rpartition('"')[0] for line in text.splitlines() if line[:5] == '    "'}
    for name in ("claude-opus-5-5", *(table.keys() - usual)):
        assert table_entry(name) == table[name]


@pytest.mark.parametrize(
    ("route", "is_resolved"),
    [
        (Route("anthropic/claude-opus-latest", "anthropic"), True),
        (Route("gpt-sol-latest", "responses"), True),
        (Route("gpt-sol-latest", "responses", "/v1"), False),
    ],
)
async def test_litellms_alias_is_resolved_for_the_maker(ask_by, provider, route, is_resolved):
    provider.script(Reply("Done."))
    asked = await ask_by(route)
    alias = route.model.rpartition("/")[2]
    (request,) = provider.requests
    assert request.body["model"] == (table_entry(alias)["alias_of"] if is_resolved else alias)
    assert (request.format, asked.usage.cost_usd > 0) == (route.format, True)
