"""The loop, through the real adapters and a strict provider."""

import asyncio

import pytest

from tests.support.asking import (
    PUBLIC,
    PUBLIC_ROWS,
    SHOWN_ROWS,
    both_wires,
    model_settings,
    querying,
    results_of,
)
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.graphs import ENDLESS


@both_wires
async def test_a_question_is_answered_through_a_tool_call(ask, provider):
    provider.script(
        querying(PUBLIC, text="Let me look.", thinking="I need the buckets."),
        Reply("Three are public 🔥 [E1], such as larkspur-db-backups [E1:1]."),
    )
    asked = await ask()
    kinds = [event.type for event in asked.events]
    assert list(dict.fromkeys(kinds)) == [
        "start",
        "thinking",
        "text",
        "usage",
        "tool_call",
        "tool_result",
        "done",
    ]
    assert "".join(event.text for event in asked.of("thinking")) == "I need the buckets."
    assert asked.answer == "Three are public 🔥 [E1], such as larkspur-db-backups [E1:1]."
    assert asked.streamed == "Let me look." + asked.answer
    assert (asked.outcome, asked.caveats, asked.unsupported) == ("success", [], [])
    assert [(c.evidence, c.row) for c in asked.citations] == [("E1", None), ("E1", 1)]
    assert [(e.id, e.rows) for e in asked.evidence] == [("E1", PUBLIC_ROWS)]
    assert results_of(provider.requests[1]) == [
        {
            "evidence": "E1",
            "basis": "3 of 21 buckets",
            "columns": ["#", "name"],
            "rows": SHOWN_ROWS,
            "truncated": False,
            "warnings": [],
        }
    ]
    assert (asked.usage.calls, asked.usage.estimated) == (2, False)


@both_wires
async def test_thinking_goes_back_unchanged_after_a_resume(ask, provider):
    provider.script(querying(PUBLIC, thinking="First… the buckets."), Reply("Three [E1]."))
    first = await ask()
    provider.script(querying("RETURN 1"), Reply("Still three [E1] [E2]."))
    second = await ask("And now?", after=first)
    assert "First… the buckets." in str(provider.requests[-1].body["messages"])
    assert (second.session_id, second.unsupported) == (first.session_id, [])
    assert [evidence.id for evidence in second.evidence] == ["E2"]


async def test_another_model_can_take_over_a_session(ask, provider):
    provider.script(querying(PUBLIC, thinking="Private thoughts."), Reply("Three [E1]."))
    first = await ask(**model_settings(provider, "anthropic"))
    provider.script(Reply("Yes [E1]."))
    assert (await ask("Sure?", after=first)).outcome == "success"
    assert "Private thoughts." not in str(provider.requests[-1].body)


@pytest.mark.parametrize(
    "style", ["standard", "interleaved", "same_index", "no_ids", "same_index_no_ids"]
)
async def test_parallel_calls_stay_apart_and_are_numbered_in_order(ask, provider, style):
    queries = [f"RETURN {{n: {n}}}.n" for n in (1, 2, 2, 4)]
    provider.script(
        querying(*queries, call_style=style), querying("RETURN 5", call_style=style), Reply("Done.")
    )
    asked = await ask()
    assert [(e.id, e.rows) for e in asked.evidence] == [
        (f"E{index}", [[n]]) for index, n in enumerate((1, 2, 2, 4, 5), start=1)
    ]


async def test_an_id_that_the_provider_reuses_is_replaced(ask, provider):
    same = Reply(calls=[Call("graph__query", {"query": "RETURN 1"}, id="call_0")])
    provider.script(same, same, Reply("Done."))
    assert len({event.call_id for event in (await ask()).of("tool_result")}) == 2


@pytest.mark.parametrize(("slots", "waits"), [(1, False), (3, True)])
@pytest.mark.slow
async def test_calls_run_side_by_side_up_to_the_limit(ask, provider, slots, waits):
    """With one engine, calls that have begun together wait for it, and one never gets it."""
    provider.script(querying(*(f"{ENDLESS[0]} AS n{n}" for n in range(3))), Reply("Done."))
    limits = {"seizu_embedded_engines": 1, "seizu_query_timeout_seconds": 0.3}
    asked = await ask(chat_llm_max_parallel_tool_calls=slots, **limits)
    errors = [result.error for result in asked.of("tool_result")]
    assert any("stopped after 0.3 s" in error for error in errors)
    assert any("did not start" in error for error in errors) is waits


@both_wires
async def test_mistakes_go_back_to_the_model_and_stay_in_the_transcript(ask, provider):
    mistakes = {
        "not a valid JSON object": Call("graph__query", '{"query": "RETURN 1'),
        "query is missing": Call("graph__query", {"cypher": "RETURN 1"}),
        "query must be a JSON string": Call("graph__query", {"query": ["RETURN 1"]}),
        "Did you mean graph__query?": Call("graph_query", {"query": "RETURN 1"}),
        "Syntax error": Call("graph__query", {"query": "MATCH (n RETURN n"}),
        "DELETE changes the graph": Call("graph__query", {"query": "MATCH (n) DELETE n"}),
        "needs the parameter cve": Call("queries__run", {"name": "vulnerabilities__cve_impact"}),
    }
    provider.script(Reply(calls=list(mistakes.values())), querying(PUBLIC), Reply("Three [E1]."))
    first = await ask()
    assert (first.outcome, [e.id for e in first.evidence]) == ("success", ["E1"])
    provider.script(Reply("Yes [E1]."))
    await ask("Sure?", after=first)
    for cause, result in zip(mistakes, results_of(provider.requests[-1]), strict=False):
        assert cause in result["error"]


@pytest.mark.parametrize("arguments", ["[1]", '{"query": NaN}', '{"query": 1e999}', "[" * 5000])
async def test_arguments_that_are_no_plain_object_run_nothing(ask, provider, arguments):
    provider.script(
        Reply(calls=[Call("graph__query", arguments), Call("a.b c", {})]), Reply("Sorry.")
    )
    asked = await ask()
    assert "not a valid JSON object" in asked.of("tool_result")[0].error
    assert asked.evidence == []


@both_wires
@pytest.mark.parametrize("arguments", ["", None])
async def test_empty_arguments_mean_none(ask, provider, arguments):
    provider.script(Reply(calls=[Call("graph__schema", arguments)]), Reply("Done."))
    assert "S3Bucket" in (await ask()).evidence[0].detail["labels"]


@both_wires
async def test_the_bound_on_actions_ends_in_an_answer(ask, provider):
    provider.script(
        querying("RETURN 1", "RETURN 2"), querying("RETURN 3", "RETURN 4"), Reply("So far [E1].")
    )
    asked = await ask(chat_llm_max_auto_actions=3)
    assert [evidence.rows for evidence in asked.evidence] == [[[1]], [[2]], [[3]]]
    assert (asked.outcome, asked.answer, asked.caveat_codes) == (
        "partial",
        "So far [E1].",
        ["action_limit"],
    )
    assert provider.requests[-1].body["tool_choice"] in ("none", {"type": "none"})


async def test_using_exactly_the_allowed_actions_is_a_success(ask, provider):
    provider.script(querying("RETURN 1"), Reply("One [E1]."))
    assert (await ask(chat_llm_max_auto_actions=1)).outcome == "success"


async def test_a_model_that_never_stops_still_leaves_its_rows(ask, provider):
    provider.always(querying(PUBLIC))
    asked = await ask(chat_llm_max_auto_actions=2)
    assert (asked.outcome, len(asked.evidence), asked.usage.calls) == ("partial", 2, 5)
    assert "| larkspur-db-backups |" in asked.answer


async def test_a_model_that_repeats_a_call_is_told_so_and_then_stopped(ask, provider):
    provider.script(querying(PUBLIC), querying(PUBLIC), Reply("Three [E1]."))
    assert (await ask()).outcome == "success"
    told = ["made that call before" in request.user_texts[-1] for request in provider.requests]
    assert told == [False, False, True]

    provider.always(querying(PUBLIC))
    asked = await ask()
    assert (asked.outcome, asked.usage.calls) == ("partial", 5)
    assert "kept making the same tool calls" in asked.caveats[0].message
    assert asked.answer.count("| larkspur-db-backups |") == 1


@pytest.mark.parametrize(("aside", "before"), [("", ""), ("Once more.", "Once more.\n\n")])
async def test_a_server_that_ignores_the_ban_on_tools_is_sent_none(ask, provider, aside, before):
    provider.script(*[querying(PUBLIC)] * 3, querying(PUBLIC, text=aside), Reply("Three [E1]."))
    asked = await ask()
    assert asked.answer == asked.streamed == f"{before}Three [E1]."
    assert [bool(request.tool_names) for request in provider.requests] == [*[True] * 4, False]

    provider.script(*[querying(PUBLIC)] * 4, Failure(400, "Tool calls need `tools`."))
    assert "| larkspur-db-backups |" in (await ask()).answer


async def test_a_call_whose_result_changes_or_that_has_a_new_one_beside_it_is_no_repeat(
    ask, provider
):
    mixed = (querying(PUBLIC, f"RETURN {number}") for number in range(3))
    provider.script(*mixed, *[querying("RETURN rand()")] * 3, Reply("Three [E1]."))
    assert (await ask()).outcome == "success"


async def test_an_empty_reply_is_asked_for_once_more(ask, provider):
    provider.script(Reply(""), Reply("Hello."))
    assert (await ask()).answer == "Hello."
    provider.script(Reply(" \n"), Reply(""))
    asked = await ask()
    assert (asked.outcome, asked.errors[0].code) == ("failure", "model")


@both_wires
async def test_a_cut_off_reply_is_continued_without_repeats(ask, provider):
    provider.script(
        Reply("The first finding is that the bucket is pub", finish="length"),
        Reply("lic. The second finding is that", finish="length"),
        Reply(["second find", "ing is that it is old."]),
    )
    asked = await ask("Tell me a story.")
    whole = "The first finding is that the bucket is public. The second finding is that it is old."
    assert (asked.answer, asked.streamed, asked.outcome) == (whole, whole, "success")


@pytest.mark.parametrize(
    ("settings", "answer"),
    [
        ({}, "abcabcabc"),
        ({"chat_llm_max_continuations": 0}, "abc"),
        ({"chat_llm_max_response_chars": 5}, "abcab"),
    ],
)
async def test_continuation_is_bounded(ask, provider, settings, answer):
    provider.always(Reply("abc", finish="length"))
    asked = await ask(**settings)
    assert (asked.answer, asked.streamed, asked.outcome) == (answer, answer, "partial")
    assert "output_limit" in asked.caveat_codes


async def test_a_filtered_reply_is_partial(ask, provider):
    provider.script(Reply("The exploit", finish="content_filter"))
    assert "content_filter" in (await ask()).caveat_codes


@pytest.mark.parametrize(
    ("settings", "count"),
    [({}, 100), ({"chat_tool_result_max_rows": 7}, 7), ({"chat_tool_result_max_bytes": 1000}, 50)],
)
async def test_a_cut_is_told_to_the_model_and_the_user(ask, provider, settings, count):
    provider.script(
        querying("UNWIND range(100, 349) AS n RETURN n + 'abcdefghijkl'"), Reply("All [E1].")
    )
    asked = await ask(**settings)
    (result,) = results_of(provider.requests[1])
    assert (len(result["rows"]), result["truncated"]) == (count, True)
    assert (asked.caveat_codes, asked.outcome) == (["truncated"], "partial")


@both_wires
async def test_stopping_ends_the_model_call_and_the_session_goes_on(
    ask, provider, wire, open_client
):
    provider.script(Reply("Half an ans", stall=True))
    client = await open_client(seizu_graph="demo", **model_settings(provider, wire))
    turn, text = client.ask("Which buckets are public?"), ""
    async for event in turn:
        text += event.text if event.type == "text" else ""
        if text == "Half an ans":
            turn.stop()
    stopped = await turn.result()
    assert (stopped.outcome, stopped.answer, stopped.errors[0].code) == (
        "failure",
        "Half an ans",
        "interrupted",
    )
    assert stopped.usage.calls == 1
    assert await asyncio.to_thread(provider.hung_up.wait, 30)
    provider.script(Reply("The rest."))
    assert (await ask("Go on", after=stopped)).answer == "The rest."
    assert "Half an ans" in str(provider.requests[-1].body)


@pytest.mark.slow
async def test_the_turn_has_a_time_limit(ask, provider):
    provider.script(querying("RETURN 1", ENDLESS[0]))
    asked = await ask(chat_turn_timeout_seconds=4)
    assert (asked.outcome, asked.errors[0].code) == ("failure", "turn_timeout")
    assert [bool(event.error) for event in asked.of("tool_result")] == [False, True]
    provider.script(Reply("Fine."))
    assert (await ask("Again", after=asked)).outcome == "success"
