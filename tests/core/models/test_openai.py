"""OpenAI's own rules, and how the format of a server behind a base URL is found."""

import os

import pytest

from seizu_core.models.facts import facts_about
from seizu_core.models.providers.negotiation import REMEMBERED_DAYS
from tests.support.asking import PUBLIC, querying
from tests.support.fake_provider import Failure, Reply
from tests.support.routes import THINKERS, Route
from tests.support.sdk_types import faults_of

CHAT, RESPONSES = "/v1/chat/completions", "/v1/responses"


async def test_reasoning_is_summarized_and_goes_back_in_its_place(ask_by, provider):
    provider.script(
        querying(PUBLIC, thinking="First.", text="Looking.", later_thinking="Second."),
        Reply("Done."),
    )
    asked = await ask_by("responses")
    request = provider.requests[1]
    kinds = [item["type"] for item in request.messages[1:-1]]
    assert kinds == ["reasoning", "message", "reasoning", "function_call"]
    assert request.messages[2]["phase"] == "commentary"
    assert (request.body["store"], faults_of(request)) == (False, [])
    assert "".join(event.text for event in asked.of("thinking")) == "First.\n\nSecond."


async def test_a_gpt_newer_than_the_price_table_has_its_familys_rules(ask_by, provider):
    provider.script(Reply("Done."))
    asked = await ask_by(Route("gpt-9.1-sol", "", "/v1"), chat_llm_reasoning_effort="high")
    assert provider.paths == [RESPONSES]
    assert provider.requests[0].body["reasoning"] == {"effort": "high", "summary": "auto"}
    assert (asked.answer, asked.usage.cost_usd) == ("Done.", None)


async def test_a_model_that_does_not_reason_is_sent_nothing_about_it(ask_by, provider):
    provider.script(Reply("Done."))
    asked = await ask_by(Route("openai/gpt-4.1", ""), chat_llm_reasoning_effort="high")
    assert (asked.answer, faults_of(provider.requests[0])) == ("Done.", [])
    assert "no effort is sent" in asked.notices("effort_unsupported")[0]


async def test_a_gateways_own_name_moves_to_responses_and_that_is_remembered(
    ask_by, provider, home
):
    refusal = Failure(400, "Function tools are not supported here. Use /v1/responses.")
    provider.always(lambda request: refusal if request.format == "openai" else Reply("Done."))
    assert [(await ask_by("chat")).answer for _ in range(2)] == ["Done."] * 2
    assert provider.paths == [CHAT, RESPONSES, RESPONSES]

    (file,) = home.rglob("model-servers/*.json")
    long_ago = file.stat().st_mtime - REMEMBERED_DAYS * 86_400 - 1
    os.utime(file, (long_ago, long_ago))
    await ask_by("chat")
    assert provider.paths[3:] == [CHAT, RESPONSES]


async def test_a_gateway_with_only_responses_is_found_until_it_changes(ask_by, provider):
    provider.formats = {"responses"}
    provider.always(Reply("Done."))
    assert [(await ask_by("chat")).answer for _ in range(2)] == ["Done."] * 2
    assert provider.paths == [CHAT, RESPONSES, RESPONSES]

    provider.formats = {"openai"}
    await ask_by("chat", chat_llm_reasoning_effort="high", seizu_model_facts=THINKERS)
    assert provider.paths[3:] == [RESPONSES, CHAT]
    assert provider.requests[-1].body["reasoning_effort"] == "high"


@pytest.mark.parametrize(
    "refusal",
    [
        Failure(404, body="This is not a chat model and thus not supported in this endpoint."),
        Failure(400, "The chatCompletion operation does not work with the specified model."),
    ],
)
async def test_a_model_with_only_responses_is_found_by_its_refusal(ask_by, provider, refusal):
    provider.script(refusal, Reply("Done."))
    assert ((await ask_by("chat")).answer, provider.paths) == ("Done.", [CHAT, RESPONSES])


async def test_a_server_with_neither_format_is_quoted_on_chat(ask_by, provider):
    provider.script(Failure(404, body="No route has tools"), Failure(405), Reply("Done."))
    assert "HTTP 404: No route has tools. Check" in (await ask_by("chat")).errors[0].message
    await ask_by("chat")
    assert provider.paths == [CHAT, RESPONSES, CHAT]


async def test_a_gateway_with_only_chat_drops_the_effort_and_says_so(ask_by, provider):
    provider.formats = {"openai"}
    provider.always(Reply("Done."))
    route = Route("gpt-5.5", "", "/v1")
    for _ in range(2):
        asked = await ask_by(route, chat_llm_reasoning_effort="high")
        (notice,) = asked.notices("effort_unsupported")
        assert (asked.answer, "has no Responses API" in notice) == ("Done.", True)
    assert provider.paths == [RESPONSES, CHAT, CHAT, CHAT]
    assert ["/v1/responses" in reason for reason in provider.rejections] == [True]
    provider.rejections.clear()


async def test_a_format_that_was_down_once_is_tried_again_when_it_is_needed(ask_by, provider):
    provider.script(Failure(404, body="Not Found"), Reply("Done."))
    await ask_by(Route("gpt-5.2-pro", "", "/v1"))
    provider.formats = {"responses"}
    provider.script(Reply("Done."))
    assert (await ask_by(Route("gpt-5.2-pro", "", "/v1"))).answer == "Done."
    assert provider.paths == [RESPONSES, CHAT, CHAT, RESPONSES]


def test_two_digits_are_a_newer_version_unless_they_spell_an_old_one():
    names = ["openai/gpt-10", "gpt-12.1-sol", "azure/gpt-35-turbo", "azure/gpt-41", "gpt-7b"]
    assert [facts_about(name).needs_responses for name in names] == [True] * 2 + [False] * 3


async def test_a_request_that_fails_in_every_form_teaches_nothing(ask_by, provider):
    provider.formats = set()
    assert "Check CHAT_LLM_MODEL" in (await ask_by("responses-gateway")).errors[0].message
    provider.formats = {"openai", "responses"}
    provider.script(Reply("Done."))
    await ask_by("responses-gateway")
    assert provider.paths == [RESPONSES, CHAT, RESPONSES]


@pytest.mark.parametrize(("route", "path"), [("responses-gateway", RESPONSES), ("chat", CHAT)])
async def test_a_missing_model_is_not_taken_for_a_missing_format(ask_by, provider, route, path):
    provider.script(Failure(404, "The model does not exist"))
    assert "The model does not exist" in (await ask_by(route)).errors[0].message
    assert provider.paths == [path]


async def test_an_account_that_may_have_no_summaries_goes_without(ask_by, provider):
    said = "Your organization must be verified to generate reasoning summaries."
    provider.script(Failure(400, said), Reply("Done."))
    assert (await ask_by("responses", chat_llm_reasoning_effort="high")).answer == "Done."
    assert provider.requests[-1].body["reasoning"] == {"effort": "high"}


@pytest.mark.parametrize("route", ["responses", "messages"])
async def test_state_that_another_account_cannot_read_is_left_out(ask_by, provider, route):
    said = {
        "responses": "The encrypted content for item rs_1 could not be verified.",
        "messages": "messages.1.content.0: Invalid `signature` in `thinking` block",
    }
    provider.script(Reply("Hello.", thinking="Greet."), Failure(400, said[route]), Reply("Done."))
    assert (await ask_by(route, after=await ask_by(route))).answer == "Done."
    assert ["Greet." in str(each.messages) for each in provider.requests] == [False, True, False]
