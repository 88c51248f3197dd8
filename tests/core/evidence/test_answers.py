"""No wrong answer is a success, and no right one is doubted."""

import pytest

from tests.support.asking import querying
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.scripted_answers import PUBLIC, RIGHT, WHICH_PUBLIC, WRONG


def named(case):
    return f"{case.question[:30]} {case.answer[:50]}"


@pytest.fixture
def answered(ask, provider):
    async def play(case):
        before = None
        if case.follows_buckets:
            provider.script(querying(PUBLIC), Reply("Three buckets are public [E1]."))
            before = await ask(WHICH_PUBLIC)
        calls = [Call("graph__query", {"query": q}) if type(q) is str else q for q in case.queries]
        provider.script(*([Reply(calls=calls)] if calls else []))
        provider.always(Reply(case.answer))
        settings = {"chat_orchestrator_enabled": False} | case.settings
        return await ask(case.question, after=before, **settings)

    return play


@pytest.mark.parametrize("case", RIGHT, ids=named)
async def test_a_right_answer_is_not_doubted(answered, case):
    asked = await answered(case)
    assert [event.error for event in asked.of("tool_result") if event.error] == []
    assert (asked.outcome, asked.basis.status) == ("success", case.expected), asked.basis


@pytest.mark.parametrize("case", WRONG, ids=named)
async def test_a_wrong_answer_is_no_success(answered, case):
    asked = await answered(case)
    faults = [
        *asked.caveat_codes,
        asked.basis.status,
        *(["unsupported"] if asked.unsupported else []),
    ]
    assert case.expected in faults
    assert asked.outcome == "partial"
    assert asked.basis.status != "no_query"


async def test_a_fault_goes_back_once_and_the_second_try_is_the_answer(ask, provider):
    right = "Three buckets are public [E1]."
    provider.script(querying(PUBLIC), Reply("Nine buckets are public [E1]."), Reply(right))
    asked = await ask(WHICH_PUBLIC)
    assert (asked.outcome, asked.answer, asked.caveats) == ("success", right, [])
    assert "Nine buckets" in provider.requests[-1].body["messages"][-1]["content"]
    last_call = max(n for n, event in enumerate(asked.events) if event.type == "tool_call")
    assert "".join(e.text for e in asked.events[last_call:] if e.type == "text") == right


async def test_a_model_that_is_sent_back_may_query(ask, provider):
    provider.script(Reply("No buckets are public."), querying(PUBLIC), Reply("Three are [E1]."))
    asked = await ask(WHICH_PUBLIC)
    assert (asked.outcome, asked.basis.summary) == ("success", "3 of 21 buckets")


async def test_a_fault_that_remains_does_not_go_back_again(ask, provider):
    provider.script(querying(PUBLIC))
    provider.always(Reply("Nine buckets are public [E1]."))
    asked = await ask(WHICH_PUBLIC)
    assert (asked.outcome, asked.usage.calls, asked.caveat_codes) == ("partial", 3, ["wrong_count"])


@pytest.mark.parametrize("second_try", [Failure(400), Reply("")])
async def test_the_draft_is_kept_if_no_second_try_comes(ask, provider, second_try):
    draft = "Nine buckets are public [E1]."
    provider.script(querying(PUBLIC), Reply(draft), second_try)
    asked = await ask(WHICH_PUBLIC)
    assert (asked.outcome, asked.answer, asked.caveat_codes) == ("partial", draft, ["wrong_count"])


async def test_other_words_do_not_lift_a_doubt(ask, provider):
    empty = "MATCH (b:S3Bucket) WHERE b.name ENDS WITH '-payroll' RETURN b.name"
    provider.script(querying(empty), Reply("No [E1]."), Reply("All is well."))
    first = await ask("Are any Azure buckets public?")
    again = await ask("Shorter, please.", after=first)
    assert (again.outcome, again.basis) == ("partial", first.basis)
    assert "Azure" in first.basis.summary
