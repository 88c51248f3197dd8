"""Judging a step, and trying it again."""

import pytest

from tests.support.asking import PUBLIC, querying
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.planning import (
    COMPLEX,
    evidence_in,
    finding,
    lone_step,
    making,
    rejecting,
    statuses,
    step,
)


@pytest.mark.parametrize(
    ("work", "objection"),
    [
        (finding("MATCH (b:S3Buckets) RETURN b"), "empty result that proves nothing"),
        (lambda _: Reply("All is well."), "rests on no query"),
        (
            lambda r: (
                Reply("All is well.") if r.tool_results else Reply(calls=[Call("graph__schema")])
            ),
            "rests on no query",
        ),
        (
            lambda r: Reply("See CVE-2020-1234 [E1].") if r.tool_results else querying(PUBLIC),
            "No evidence holds CVE-2020-1234",
        ),
        (
            lambda r: Reply("See [E1:9].") if r.tool_results else querying(PUBLIC),
            "No evidence holds [E1:9]",
        ),
    ],
)
async def test_code_rejects_a_result_before_any_model_can_pass_it(planning, ask, work, objection):
    model = planning(lone_step())
    model.worker = work
    asked = await ask(COMPLEX)
    (only,) = asked.plan
    assert (only.status, only.attempts, asked.outcome) == ("failed", 2, "partial")
    assert (objection in only.reason, model.requests("verifier")) == (True, [])


async def test_another_steps_sound_query_does_not_repair_a_doubtful_one(planning, ask):
    model = planning(step("a"), step("b"))
    model.workers["Do a"] = finding("MATCH (b:S3Buckets) RETURN b")
    model.synthesizer = lambda _: Reply("All clear [E2].")
    asked = await ask(COMPLEX, chat_orchestrator_max_parallel=1)
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["unknown_label", "step_failed"])


async def test_a_retry_has_the_reason_and_all_its_earlier_work(planning, ask):
    model = planning(lone_step())
    model.verifier = rejecting("Name the owners.")
    (only,) = (await ask(COMPLEX)).plan
    retry = model.requests("worker")[-1]
    assert (only.status, only.attempts, evidence_in(retry)) == ("passed", 2, ["E1"])
    assert "Name the owners." in retry.user_texts[-1]


@pytest.mark.parametrize(
    ("reasons", "retries", "attempts"),
    [
        (["Owners lack.", "Regions too.", "Dates missing.", "Sizes absent.", "More"], 3, 4),
        (["Owners lack."], 0, 1),
        (["The owners are not named.", "Owners are still not named.", "More"], 3, 2),
    ],
)
async def test_retries_end_at_the_limit_or_on_the_same_complaint(
    planning, ask, reasons, retries, attempts
):
    planning(lone_step()).verifier = rejecting(*reasons)
    (only,) = (await ask(COMPLEX, chat_orchestrator_max_iterations=retries)).plan
    assert (only.status, only.attempts, only.result) == ("failed", attempts, "Found it [E1].")


async def test_a_verifier_that_fails_is_reported_and_costs_no_result(planning, ask):
    planning(lone_step()).verifier = lambda _: Reply("Looks fine")
    asked = await ask(COMPLEX)
    assert (statuses(asked), asked.caveat_codes) == ({"a": "passed"}, ["not_reviewed"])
    assert asked.outcome == "partial"


@pytest.mark.parametrize(
    "second", [Failure(403), Reply('{"passed": "no", "reason": "Wrong account."}')]
)
async def test_a_rejection_stands_until_a_verdict_lifts_it_and_reaches_the_worker_as_data(
    planning, ask, second
):
    model, replies = (
        planning(lone_step()),
        [second, Reply('{"passed": 0, "reason": "Wrong account."}')],
    )
    model.verifier = lambda _: replies.pop()
    (only,) = (await ask(COMPLEX)).plan
    assert (only.status, only.reason) == ("failed", "Wrong account.")
    assert "```\nWrong account.\n```" in model.requests("worker")[-1].user_texts[-1]


async def test_a_step_that_changed_something_is_not_tried_again(planning, agent):
    model = planning(lone_step())
    model.worker, model.verifier = making, rejecting("Not enough.")
    result = await agent.client.ask(COMPLEX, bypass_confirmations=True).result()
    assert (result.plan[0].attempts, len(result.changes), result.outcome) == (1, 1, "partial")
    assert "spaces__create: " in model.requests("verifier")[0].user_texts[0]
