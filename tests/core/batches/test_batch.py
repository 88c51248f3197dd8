"""Batches, on the local client and on a server's."""

import asyncio
import re
import threading
import time
from contextlib import aclosing

import pytest
from msgspec.structs import replace

from seizu_core import load_settings
from seizu_core.client.batches.opening import BatchRequest, open_batch
from seizu_core.types.turn_requests import Question
from seizu_core.util.errors import SessionBusyError
from tests.support.acting import new_space
from tests.support.asking import PUBLIC, must_answer, querying, querying_anew
from tests.support.fake_provider import Failure, Reply
from tests.support.planning import COMPLEX, Planning, finding, step

PRICED = {"seizu_model_facts": "local-model input=1 output=1"}
both_sides = pytest.mark.parametrize("side", ["local", "alone"])


def number_of(request):
    return int(re.search(r"Question (\d+)", "".join(request.user_texts))[1])


def answering(request):
    return Reply(f"Answer {number_of(request)} [E1].") if request.tool_results else querying(PUBLIC)


def asked_of(provider):
    return sorted(number_of(r) for r in provider.requests if not r.tool_results)


def request_for(numbers, jobs=4, reuse="if_interrupted", **like):
    questions = [f"Question {number}" for number in numbers]
    return BatchRequest("/questions.txt", questions, replace(Question(""), **like), jobs, reuse)


async def run(client, numbers, hear=lambda *_: None, settings=None, **options):
    request, settings = request_for(numbers, **options), load_settings(**settings or {})
    async with open_batch(client, settings, request, lambda *heard: hear(batch, *heard)) as batch:
        await batch.resume()
        async with aclosing(batch.answers()) as answers:
            batch.all = [answer async for answer in answers]
    batch.outcomes = [answer.result.outcome for answer in batch.all]
    return batch


def stopping_at(number):
    return lambda batch, at, event: batch.stop() if (at, event.type) == (number, "usage") else None


async def test_questions_overlap_up_to_jobs_and_answers_keep_their_order(client_of, provider):
    together, last_is_answered = threading.Barrier(3, timeout=60), threading.Event()
    running, most = set(), []

    def model(request):
        number = number_of(request)
        if not request.tool_results:
            running.add(number)
            most.append(len(running))
            if 2 <= number <= 4:
                together.wait()
        elif number == 2:
            assert last_is_answered.wait(60)
        else:
            running.remove(number)
        if request.tool_results and number == 8:
            last_is_answered.set()
        return answering(request)

    provider.always(model)
    batch = await run(await client_of("local"), range(1, 9), jobs=3)
    assert [a.result.answer for a in batch.all] == [f"Answer {n} [E1]." for n in range(1, 9)]
    assert (most[:2], max(most)) == ([1, 1], 3)
    assert len({answer.result.session_id for answer in batch.all}) == 8
    assert batch.budget.usage.calls == 16


@pytest.mark.slow
@both_sides
async def test_one_budget_bounds_all_and_a_higher_one_goes_on(client_of, provider, side):
    provider.always(answering)
    client = await client_of(side, **PRICED)
    batch = await run(client, range(1, 13), budget_usd=0.04)
    answered = batch.outcomes.count("success")
    assert 2 < answered < 12
    assert set(batch.outcomes[answered:]) == {"budget_exhausted"}
    assert "budget of $0.04" in batch.all[-1].result.errors[0].message
    assert not batch.all[-1].was_asked
    assert batch.budget.usage.cost_usd == (await client.usage(0)).total.cost_usd <= 0.04

    await run(client, range(1, 13), budget_usd=0.04)
    assert (await client.usage(0)).total.cost_usd <= 0.04

    provider.requests.clear()
    again = await run(client, range(1, 13), budget_usd=1)
    assert again.outcomes == ["success"] * 12
    assert asked_of(provider) == [*range(answered + 1, 13)]
    assert [bool(answer.answered_at) for answer in again.all] == [n < answered for n in range(12)]
    assert again.budget.usage.cost_usd == (await client.usage(0)).total.cost_usd


@both_sides
async def test_tokens_bound_a_model_with_no_price(client_of, provider, side):
    provider.always(
        lambda request: querying_anew(request) if not must_answer(request) else Reply("So.")
    )
    client, settings = await client_of(side), {"chat_run_token_budget": 20_000}
    batch = await run(client, range(1, 4), settings=settings)
    used = (await client.usage(0)).total
    assert 10_000 < used.input_tokens + used.output_tokens <= 20_000
    assert "CHAT_RUN_TOKEN_BUDGET" in batch.halt.hint


@pytest.mark.slow
async def test_a_question_that_needs_more_than_its_share_gets_it(client_of, provider):
    def model(request):
        if number_of(request) == 2 and not must_answer(request):
            return (
                Reply("Done [E1].") if len(request.tool_results) == 10 else querying_anew(request)
            )
        return Reply("So far [E1].") if request.tool_results else Reply("Hello.")

    provider.always(model)
    notices = []
    batch = await run(
        await client_of("local", **PRICED),
        range(1, 10),
        lambda _, number, event: notices.append((number, getattr(event, "code", ""))),
        jobs=8,
        budget_usd=0.2,
    )
    assert batch.all[1].result.answer == "Done [E1]."
    assert [number for number, code in notices if code == "asked_again"] == [2]
    assert batch.halt is None
    assert batch.budget.usage.cost_usd <= 0.2


async def test_a_question_that_reaches_its_own_cap_stops_no_other(client_of, provider):
    def model(request):
        return querying_anew(request) if number_of(request) == 1 else answering(request)

    provider.always(lambda request: Reply("So far.") if must_answer(request) else model(request))
    client = await client_of("local", **PRICED, chat_run_cost_budget_usd=0.02)
    batch = await run(client, range(1, 4), budget_usd=1)
    assert batch.outcomes == ["budget_exhausted", "success", "success"]
    assert asked_of(provider) == [1, 2, 3]


async def test_a_question_that_runs_out_of_calls_is_asked_once(client_of, provider):
    def model(request):
        return querying_anew(request) if number_of(request) == 2 else answering(request)

    provider.always(lambda request: Reply("So far.") if must_answer(request) else model(request))
    client = await client_of("local", **PRICED, chat_run_max_llm_calls=3)
    batch = await run(client, range(1, 5))
    assert batch.outcomes == ["success", "budget_exhausted", "success", "success"]
    assert (asked_of(provider), batch.halt) == ([1, 2, 3, 4], None)


async def test_a_question_too_dear_for_what_is_left_holds_up_no_cheap_one(client_of, provider):
    second_is_over = threading.Event()

    def model(request):
        if number_of(request) == 2:
            return (
                Reply("So far.")
                if must_answer(request)
                else querying_anew(request, input_tokens=200_000)
            )
        assert number_of(request) != 3 or second_is_over.wait(60)
        return answering(request)

    def hear(_, number, event):
        if (number, event.type) == (2, "text"):
            second_is_over.set()

    provider.always(model)
    batch = await run(await client_of("local", **PRICED), range(1, 8), hear, jobs=2)
    assert batch.outcomes == ["success", "budget_exhausted", *["success"] * 5]
    assert "higher --budget" in batch.halt.hint


@pytest.mark.slow
async def test_a_plan_whose_step_outgrew_its_part_of_a_share_gets_more(client_of, provider):
    def work(request):
        is_done = len(request.tool_results) == 4 or must_answer(request)
        query = f"{PUBLIC} LIMIT {10 + len(request.tool_results)}"
        return finding()(request) if is_done else querying(query, input_tokens=10_000)

    planning = Planning(provider, *(step(f"s{n}") for n in range(1, 5)))
    planning.workers["Do s1"] = work
    client = await client_of("local", **PRICED, chat_orchestrator_step_share_hard_multiple=1)
    batch = await run(client, [1, f"2. {COMPLEX}", 3, 4, 5], budget_usd=0.5)
    assert (batch.all[1].result.caveats, batch.outcomes[1]) == ([], "success")


@pytest.mark.slow
async def test_dollars_count_in_a_turn_that_also_uses_a_model_with_no_price(client_of, provider):
    Planning(provider, step("s1"), step("s2"))
    client = await client_of("local", **PRICED, chat_llm_worker_model="other-model")
    for _ in range(2):
        await run(client, [f"{number}. {COMPLEX}" for number in range(1, 7)], budget_usd=0.015)
        assert 0.005 < (await client.usage(0)).total.cost_usd <= 0.015


async def test_tokens_bound_a_batch_whose_plans_use_a_model_with_no_price(client_of, provider):
    Planning(provider, step("s1"), step("s2"))
    unpriced = {"chat_llm_worker_model": "other-model", "chat_run_unpriced_token_budget": 30_000}
    client = await client_of("local", **PRICED, **unpriced)
    batch = await run(client, [f"{number}. {COMPLEX}" for number in range(1, 5)])
    assert 10_000 < batch.budget.usage.tokens <= 30_000


@pytest.mark.parametrize(
    ("again", "asked"),
    [
        ({}, [3, 4]),
        ({"reuse": "never"}, [1, 2, 3, 4]),
        ({"context": "Other input"}, [1, 2, 3, 4]),
        ({"vault_ids": []}, [1, 2, 3, 4]),
        ({"numbers": [9, 2, 2, 1]}, [2, 9]),
    ],
)
@pytest.mark.slow
async def test_a_stopped_batch_goes_on_if_it_is_the_same(client_of, provider, again, asked):
    provider.always(answering)
    client = await client_of("local")
    stopped = await run(client, range(1, 5), stopping_at(3), jobs=1)
    assert stopped.outcomes == ["success", "success", "failure", "failure"]
    provider.requests.clear()
    assert (await run(client, **{"numbers": range(1, 5)} | again)).outcomes == ["success"] * 4
    assert asked_of(provider) == asked


async def test_old_answers_are_reused_only_on_request(client_of, provider, monkeypatch):
    provider.always(answering)
    client = await client_of("local")

    async def asked(**options):
        provider.requests.clear()
        batch = await run(client, [1, 2], **options)
        return asked_of(provider), batch

    assert (await asked())[0] == [1, 2]
    numbers, ended = await asked()
    assert (numbers, (await asked(reuse="always"))[0]) == ([1, 2], [])
    await client.delete_session(await client.session(ended.all[1].result.session_id))
    assert (await asked(reuse="always"))[0] == [2]

    await asked(hear=stopping_at(2))
    tomorrow = time.time() + 86_400
    monkeypatch.setattr("seizu_core.client.batches.journal.time.time", lambda: tomorrow)
    assert (await asked())[0] == [1, 2]


async def test_a_change_is_never_made_twice(client_of, provider):
    provider.script(Reply(calls=[new_space()]), Reply(stall=True))
    client = await client_of("local")

    def hear(batch, _, event):
        if event.type == "tool_result":
            batch.stop()

    await run(client, [1], hear, bypass=True)
    (again,) = (await run(client, [1], bypass=True)).all
    assert [error.code for error in again.result.errors] == ["interrupted", "not_repeated"]
    assert (len(again.result.changes), asked_of(provider)) == (1, [1])


async def test_a_provider_that_is_down_halts_it(client_of, provider):
    provider.always(Failure(401, "Wrong key."))
    batch = await run(await client_of("local"), range(1, 20))
    assert asked_of(provider) == [1, 2, 3, 4, 5]
    assert "5 questions in a row failed" in batch.halt.message
    assert batch.outcomes == ["failure"] * 19


@pytest.mark.slow
async def test_it_keeps_within_the_turns_that_a_server_allows(client_of, provider):
    provider.always(answering)
    batch = await run(await client_of("alone", seizu_max_turns_per_user=2), range(1, 9), jobs=8)
    assert (batch.outcomes, asked_of(provider)) == (["success"] * 8, [*range(1, 9)])


async def test_one_batch_runs_once_at_a_time_and_its_journal_holds_no_text(
    client_of, provider, home
):
    provider.always(Reply(stall=True))
    client = await client_of("local")
    first = asyncio.create_task(run(client, [1]))
    await asyncio.to_thread(provider.stalled.wait, 60)
    with pytest.raises(SessionBusyError, match="already running"):
        await run(client, [1])
    first.cancel()
    await asyncio.wait([first])
    (journal,) = (home / "batches").glob("*.log")
    assert (await client.session(None)).id in journal.read_text()
    assert "Question" not in journal.read_text()
    assert {path.stat().st_mode & 0o077 for path in journal.parent.iterdir()} == {0}
