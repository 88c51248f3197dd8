"""Dispatch, fan-out, verification and the one answer."""

import asyncio
import re
import threading

import pytest

from tests.support.acting import new_space
from tests.support.asking import PUBLIC, PUBLIC_ROWS, Asked, querying
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.planning import (
    COMPLEX,
    as_json,
    evidence_in,
    finding,
    goal_of,
    item_of,
    step,
)

NAMES = [name for (name,) in PUBLIC_ROWS]
CRITICAL = """MATCH (f:AWSInspectorFinding) WHERE f.severity = 'CRITICAL'
    RETURN count(f) AS findings, f.vulnerabilityid AS cve ORDER BY cve"""
EXPOSED = """MATCH (f:AWSInspectorFinding {vulnerabilityid: $cve})-[:AFFECTS]->(i:EC2Instance)
    <-[:RESOURCE]-(a:AWSAccount) WHERE i.exposed_internet = true
    RETURN i.id AS id, a.name AS owner"""


def statuses(asked):
    return {each.id: each.status for each in asked.plan}


def rejecting(*reasons):
    left = list(reasons)
    return lambda request: as_json(request, {"passed": not left, "reason": left and left.pop(0)})


async def test_a_step_starts_as_soon_as_its_own_dependencies_pass(planning, ask):
    model, c_has_begun = planning(step("slow"), step("b"), step("c", "b")), threading.Event()
    # It stalls for good unless c starts beside it.
    model.workers["Do slow"] = lambda r: (
        finding()(r)
        if c_has_begun.is_set()
        else querying(f"RETURN {len(r.tool_results)}", delay=0.1)
    )
    model.workers["Do c"] = lambda r: c_has_begun.set() or finding()(r)
    assert set(statuses(await ask(COMPLEX)).values()) == {"passed"}


@pytest.mark.parametrize("most", [1, 3])
async def test_only_so_many_steps_run_at_once(planning, ask, most):
    planning(*map(step, "abcde"))
    asked, running, peak = await ask(COMPLEX, chat_orchestrator_max_parallel=most), set(), 0
    for event in asked.of("step"):
        (running.add if event.step.status == "running" else running.discard)(event.step.id)
        peak = max(peak, len(running))
    assert (peak, [e.id for e in asked.evidence]) == (most, ["E1", "E2", "E3", "E4", "E5"])


async def test_one_failed_step_stops_only_what_needs_it(planning, ask):
    model = planning(step("a"), step("b", "a"), step("c", "b"), step("d"))
    model.workers["Do a"] = lambda _: Failure(403, "Not you.")
    asked = await ask(COMPLEX)
    assert statuses(asked) == {"a": "failed", "b": "failed", "c": "failed", "d": "passed"}
    assert (asked.outcome, asked.answer) == ("partial", "In sum [E1].")
    reasons = [caveat.message for caveat in asked.caveats]
    assert reasons[1:] == [
        f"Step {s} failed. It never ran, because {d} did not pass." for s, d in ("ba", "cb")
    ]
    assert "## a (FAILED)" in model.requests("synthesizer")[0].user_texts[0]


async def test_if_no_step_finds_anything_no_model_is_asked_to_guess(planning, ask):
    model = planning(step("a"))
    model.worker = lambda _: Failure(403, "Not you.")
    asked = await ask(COMPLEX)
    assert (asked.outcome, model.requests("synthesizer")) == ("failure", [])
    assert "Not you" in asked.errors[0].message


async def test_a_worker_that_dies_is_a_failed_step(planning, ask, monkeypatch):
    from seizu_core.orchestration.runner import LocalRunner

    async def run(self, ref, usual=LocalRunner.run):
        assert all(isinstance(value, str) for value in vars(ref).values())
        return 1 / 0 if ref.step_id == "a" else await usual(self, ref)

    monkeypatch.setattr(LocalRunner, "run", run)
    planning(step("a"), step("b"))
    assert statuses(await ask(COMPLEX)) == {"a": "failed", "b": "passed"}


async def test_each_critical_cve_fans_out_to_one_cited_answer(planning, ask):
    model = planning(step("cves"), step("impact", for_each="cves", item_column="CVE"))

    def impact(request):
        if not (found := evidence_in(request)):
            params = {"cve": item_of(request)}
            return Reply(calls=[Call("graph__query", {"query": EXPOSED, "params": params})])
        ids = re.findall(r"i-\w+", request.tool_results[0])
        return Reply(
            " ".join(f"{id_} [{found[0]}:{n}]" for n, id_ in enumerate(ids, 1))
            or f"None [{found[0]}]."
        )

    model.workers = {"Do cves": finding(CRITICAL), "Do impact": impact}
    asked = await ask("For each critical CVE, find the exposed workloads and their owners")
    cves = [cve for _, cve in asked.evidence[0].rows]
    children = [each for each in asked.plan if each.parent == "impact"]
    assert len(cves) > 1
    assert [each.id for each in children] == [f"impact.{cve}" for cve in cves]
    assert (asked.outcome, asked.unsupported, len(model.requests("synthesizer"))) == (
        "success",
        [],
        1,
    )
    assert {c.evidence for c in asked.citations} == {e.id for e in asked.evidence}
    (xz,) = (e for e in asked.evidence if e.params == {"cve": "CVE-2024-3094"})
    assert ["i-0c2b9554b46afead5", "production"] in xz.rows
    assert "in a column called CVE" in model.requests("worker", "Do cves")[0].user_texts[0]
    assert all("one item only" in r.user_texts[0] for r in model.requests("verifier")[1:])


async def test_a_cut_collection_names_what_was_not_covered(planning, ask):
    planning(step("a"), step("b", for_each="a"))
    asked = await ask(COMPLEX, chat_orchestrator_max_expansion=2)
    assert ([each.item for each in asked.plan[2:]], asked.plan[1].uncovered) == (
        NAMES[:2],
        NAMES[2:],
    )
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["not_covered"])
    assert f"covered 2 of 3 items, and not {NAMES[2]}" in asked.caveats[0].message


async def test_items_from_rows_that_were_cut_are_called_incomplete(planning, ask):
    planning(step("a"), step("b", for_each="a"))
    asked = await ask(COMPLEX, chat_tool_result_max_rows=2)
    assert (asked.outcome, "not_covered" in asked.caveat_codes) == ("partial", True)


@pytest.mark.parametrize(("query", "most"), [(f"{PUBLIC} LIMIT 0", 8), (PUBLIC, 0)])
async def test_with_no_items_or_no_expansion_the_step_runs_once(planning, ask, query, most):
    model = planning(step("a"), step("b", for_each="a"))
    model.workers["Do a"] = finding(query)
    asked = await ask(COMPLEX, chat_orchestrator_max_expansion=most)
    assert statuses(asked) == {"a": "passed", "b": "passed"}


async def test_with_no_rows_the_items_are_those_that_the_result_lists(planning, ask):
    model = planning(step("a"), step("b", for_each="a"))
    listing = Reply(calls=[Call("graph__schema", {})])
    model.workers["Do a"] = lambda r: (
        Reply("- x y [E1]\n- x/y\n- x y") if r.tool_results else listing
    )
    ids = [each.id for each in (await ask(COMPLEX)).plan[2:]]
    assert (len(set(ids)), ids[0]) == (2, "b.x-y")


async def test_what_follows_a_fan_out_gets_the_items_that_passed_and_hears_of_the_rest(
    planning, ask
):
    model = planning(step("a"), step("b", for_each="a"), step("c", "b"))
    model.workers["Do b"] = lambda r: Failure(403) if item_of(r) == NAMES[0] else finding()(r)
    asked = await ask(COMPLEX)
    assert (asked.plan[1].reason, asked.plan[2].status) == ("2 of 3 items passed.", "passed")
    assert f"## b.{NAMES[0]} (FAILED)" in model.requests("worker", "Do c")[0].user_texts[0]
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["step_failed"])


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
    model = planning(step("a"))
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
    model = planning(step("a"))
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
    planning(step("a")).verifier = rejecting(*reasons)
    (only,) = (await ask(COMPLEX, chat_orchestrator_max_iterations=retries)).plan
    assert (only.status, only.attempts, only.result) == ("failed", attempts, "Found it [E1].")


async def test_a_verifier_that_fails_is_reported_and_costs_no_result(planning, ask):
    planning(step("a")).verifier = lambda _: Reply("Looks fine")
    asked = await ask(COMPLEX)
    assert (statuses(asked), asked.caveat_codes) == ({"a": "passed"}, ["not_reviewed"])
    assert asked.outcome == "partial"


@pytest.mark.parametrize("reply", [Reply(""), Failure(403)])
async def test_without_a_synthesis_the_steps_own_results_are_the_answer(planning, ask, reply):
    planning(step("a")).synthesizer = lambda _: reply
    asked = await ask(COMPLEX)
    assert asked.answer == asked.streamed == "**Do a**\n\nFound it [E1]."
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["no_answer"])


async def test_long_results_are_cut_in_the_middle_for_later_stages(planning, ask):
    model, long = planning(step("a"), step("b", "a")), "START " + "word " * 500 + "[E1] VERDICT"
    model.workers["Do a"] = lambda r: Reply(long) if r.tool_results else querying(PUBLIC)
    for chars, rows in ((300, 0), (9000, 9000)):
        await ask(
            COMPLEX,
            chat_orchestrator_dependency_context_max_chars=chars,
            chat_orchestrator_synthesis_step_max_chars=chars,
            chat_orchestrator_synthesis_evidence_max_chars=rows,
        )
        for request in (
            model.requests("worker", "Do b")[-1],
            summed := model.requests("synthesizer")[-1],
        ):
            text = request.user_texts[0]
            assert ("START" in text, "VERDICT" in text, long in text) == (True, True, chars > 300)
        assert (NAMES[0] in summed.user_texts[0]) == bool(rows)


@pytest.mark.parametrize(
    ("settings", "is_up_front"),
    [
        ({}, True),
        ({"chat_llm_disclose_skill_tools": False}, False),
        ({"chat_llm_disclose_skill_tools_max_tokens": 10}, False),
    ],
)
async def test_tools_are_scoped_to_the_step(planning, agent_with, settings, is_up_front):
    agent = await agent_with(**settings)
    skills = (await agent.does("plugins__list_skills"))["skills"]
    skill = next(each for each in skills if "reports__create" in each["tools"])
    model = planning(
        step("a", skills=[skill["name"], "nope"]), step("b", "a", tools=["roles__list", "nope"])
    )
    await agent.client.ask(COMPLEX).result()
    first, second = (model.requests("worker", goal)[0] for goal in ("Do a", "Do b"))
    assert f"First load the skill {skill['id']}" in first.user_texts[0]
    assert ("reports__create" in first.tool_names, "roles__list" in first.tool_names) == (
        is_up_front,
        False,
    )
    assert ("reports__create" in second.tool_names, "roles__list" in second.tool_names) == (
        False,
        True,
    )
    assert "graph__query" in second.tool_names


def making(request):
    """With the same id in every step, as a local server gives them."""
    call = new_space(goal_of(request))
    return (
        Reply("Made.")
        if request.tool_results
        else Reply(calls=[Call(call.name, call.arguments, "call_0")])
    )


async def test_an_approval_pauses_one_step_and_no_finished_step_runs_again(planning, agent):
    model = planning(step("a"), step("b"), step("c", "a"))
    model.workers["Do a"] = making
    paused = Asked([event async for event in agent.client.ask(COMPLEX)])
    assert statuses(paused) == {"a": "waiting", "b": "passed", "c": "pending"}
    assert (paused.outcome, await agent.names("spaces")) == ("blocked", [])
    before = len(model.stages)
    done = await agent.decides(paused, True)
    assert model.stages[before:] == [
        "worker",
        "verifier",
        "worker",
        "worker",
        "verifier",
        "synthesizer",
    ]
    assert (done.outcome, done.turn_id, await agent.names("spaces")) == (
        "success",
        paused.turn_id,
        ["Do a"],
    )
    assert ([c.summary for c in done.changes], done.usage.calls) == (
        ["Create the space Do a"],
        len(model.stages),
    )
    assert [e.id for e in done.evidence] == ["E1", "E2"]


async def test_each_step_gets_only_its_own_decision(planning, agent):
    planning(step("a"), step("b"), step("c", "b")).worker = making
    paused = Asked([event async for event in agent.client.ask(COMPLEX)])
    for asked in paused.confirmations:
        await agent.client.decide(asked.id, approve="Do a" in asked.summary)
    done = await agent.resumes(paused)
    assert statuses(done) == {"a": "passed", "b": "failed", "c": "failed"}
    assert (done.outcome, await agent.names("spaces")) == ("blocked", ["Do a"])


async def test_a_new_question_discards_a_paused_plan(planning, agent):
    model = planning(step("a"), step("b", "a"))
    model.workers["Do a"] = making
    paused = await agent.client.ask(COMPLEX).result()
    assert (
        await agent.client.ask("Hello", session_id=paused.session_id).result()
    ).answer == "Directly."
    first, _ = await agent.client.turns(await agent.client.session(paused.session_id))
    assert (statuses(first), model.requests("worker", "Do b")) == (
        {"a": "stopped", "b": "stopped"},
        [],
    )


async def test_stopping_stops_every_step_and_keeps_what_they_found(planning, agent, provider):
    model = planning(step("a"), step("b"), step("c", "a"))
    model.worker = lambda r: Reply("So far", stall=True) if r.tool_results else querying(PUBLIC)
    turn = agent.client.ask(COMPLEX)
    while len(model.requests("worker")) < 4:  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    turn.stop()
    result = await turn.result()
    assert (set(statuses(result).values()), len(result.evidence)) == ({"stopped"}, 2)
    assert (result.errors[0].code, result.usage.calls) == ("interrupted", len(model.stages))
    assert await asyncio.to_thread(provider.hung_up.wait, 30)


async def test_a_stored_or_forked_turn_has_the_same_plan(planning, agent):
    planning(step("a"), step("b", for_each="a"))
    result = await agent.client.ask(COMPLEX).result()
    session = await agent.client.session(result.session_id)
    for each in (session, await agent.client.fork_session(session, 1, "A fork")):
        (turn,) = await agent.client.turns(each)
        assert (turn.result.plan, turn.result.evidence) == (result.plan, result.evidence)
        assert len(turn.step_messages) == 4


@pytest.mark.parametrize(
    ("query", "said", "column", "items"),
    [
        (PUBLIC, "Of [E1], one qualifies.\n\n**Items:** [E1:2]", "", NAMES[1:2]),
        (PUBLIC, "None of [E1] qualifies.\nItems: none", "", []),
        ("RETURN 4 AS findings, 'x' AS cve", "See [E1].", "cve_id", ["x"]),
        ("RETURN 4 AS findings, 'x' AS cve", "See [E1].", "", ["x"]),
        (PUBLIC, "Only one qualifies [E1:1].", "", None),
        ("RETURN 4 AS findings, 'x' AS name", "See [E1].", "cve", None),
    ],
)
async def test_the_items_are_never_a_guess(planning, ask, query, said, column, items):
    model = planning(step("a"), step("b", for_each="a", item_column=column))
    model.workers["Do a"] = lambda r: Reply(said) if r.tool_results else querying(query)
    asked = await ask(COMPLEX)
    assert [each.item for each in asked.plan[2:]] == (items or [])
    assert asked.outcome == ("partial" if items is None else "success")


@pytest.mark.parametrize("values", ["['x', null, '']", "[null]"])
async def test_rows_with_no_name_are_called_uncovered(planning, ask, values):
    model = planning(step("a"), step("b", for_each="a"))
    model.workers["Do a"] = finding(f"UNWIND {values} AS name RETURN name, 'y' AS other")
    model.plans[0][1]["item_column"] = "name"
    asked = await ask(COMPLEX)
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["not_covered"])


@pytest.mark.parametrize(
    "second", [Failure(403), Reply('{"passed": "no", "reason": "Wrong account."}')]
)
async def test_a_rejection_stands_until_a_verdict_lifts_it_and_reaches_the_worker_as_data(
    planning, ask, second
):
    model, replies = (
        planning(step("a")),
        [second, Reply('{"passed": 0, "reason": "Wrong account."}')],
    )
    model.verifier = lambda _: replies.pop()
    (only,) = (await ask(COMPLEX)).plan
    assert (only.status, only.reason) == ("failed", "Wrong account.")
    assert "```\nWrong account.\n```" in model.requests("worker")[-1].user_texts[-1]


async def test_a_step_that_changed_something_is_not_tried_again(planning, agent):
    model = planning(step("a"))
    model.worker, model.verifier = making, rejecting("Not enough.")
    result = await agent.client.ask(COMPLEX, bypass_confirmations=True).result()
    assert (result.plan[0].attempts, len(result.changes), result.outcome) == (1, 1, "partial")
    assert "spaces__create: " in model.requests("verifier")[0].user_texts[0]


async def test_steps_get_all_the_piped_input(planning, ask):
    model, piped = planning(step("a")), " ".join(f"host{n}" for n in range(4000))
    await ask(COMPLEX, context=piped)
    assert piped in model.requests("worker")[0].user_texts[0]


async def test_in_a_small_window_every_step_still_reaches_the_synthesis(planning, ask):
    model = planning(*map(step, "abcdefgh"))
    model.worker = lambda r: (
        Reply(f"{'word ' * 320}[{evidence_in(r)[0]}]") if r.tool_results else querying(PUBLIC)
    )
    asked = await ask(COMPLEX, chat_llm_context_window_tokens=4096)
    assert len(re.findall(r"## \w \(passed\)", model.requests("synthesizer")[0].user_texts[0])) == 8
    assert (len(asked.citations), "context_cut" in asked.caveat_codes) == (8, True)


async def test_a_stop_keeps_the_findings_and_caveats_and_a_later_approval_works(
    planning, agent_with
):
    agent, model = await agent_with(), planning(*map(step, "abcd"))

    def doubtful(request):
        return (
            Reply(stall=True) if request.tool_results else querying("MATCH (b:S3Buckets) RETURN b")
        )

    model.workers = {"Do a": making, "Do b": doubtful}
    turn, over = agent.client.ask(COMPLEX), set()
    async for event in turn:
        if event.type == "step" and event.step.status in ("passed", "waiting"):
            over.add(event.step.id)
        if event.type == "tool_result" and event.step_id == "b":
            over.add("b")
        if len(over) == 4:
            turn.stop()
    stopped = await turn.result()
    assert ("**Do c**\n\nFound it" in stopped.answer, [c.code for c in stopped.caveats]) == (
        True,
        ["unknown_label"],
    )
    (asked,) = await agent.client.confirmations()
    await agent.client.decide(asked.id, approve=True)
    assert (await agent.client.resume(asked.id).result()).answer == "Done: Create the space Do a."


async def test_the_next_turn_learns_what_an_abandoned_plan_found(planning, agent):
    model = planning(step("a"), step("b"))
    model.workers["Do a"] = making
    paused = await agent.client.ask(COMPLEX).result()
    await agent.client.ask("Go on", session_id=paused.session_id).result()
    assert "Found it [E1]" in str(model.requests("assistant")[0].body["messages"])
