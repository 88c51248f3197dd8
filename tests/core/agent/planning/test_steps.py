"""Dispatch, what each step is given, and the one answer."""

import re
import threading

import pytest
from msgspec.structs import astuple

from tests.support.asking import PUBLIC, PUBLIC_ROWS, querying
from tests.support.fake_provider import Failure, Reply
from tests.support.planning import (
    COMPLEX,
    evidence_in,
    finding,
    lone_step,
    statuses,
    step,
)

NAMES = [name for (name,) in PUBLIC_ROWS]


async def test_a_step_starts_as_soon_as_its_own_dependencies_pass(planning, ask):
    model, c_has_begun = planning(step("slow"), step("b"), step("c", "b")), threading.Event()

    def slow(request):
        assert c_has_begun.wait(60)
        return finding()(request)

    model.workers["Do slow"] = slow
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
    model = planning(step("a"), step("b"))
    model.worker = lambda _: Failure(403, "Not you.")
    asked = await ask(COMPLEX)
    assert (asked.outcome, model.requests("synthesizer")) == ("failure", [])
    assert "Not you" in asked.errors[0].message


async def test_a_worker_that_dies_is_a_failed_step(planning, ask, monkeypatch):
    from seizu_core.agent.planning.runner import LocalRunner

    async def run(self, ref, usual=LocalRunner.run):
        assert all(isinstance(value, str) for value in astuple(ref))
        return 1 / 0 if ref.step_id == "a" else await usual(self, ref)

    monkeypatch.setattr(LocalRunner, "run", run)
    planning(step("a"), step("b"))
    assert statuses(await ask(COMPLEX)) == {"a": "failed", "b": "passed"}


@pytest.mark.parametrize("reply", [Reply(""), Failure(403)])
async def test_without_a_synthesis_the_steps_own_results_are_the_answer(planning, ask, reply):
    planning(lone_step()).synthesizer = lambda _: reply
    asked = await ask(COMPLEX)
    assert asked.answer == asked.streamed == "**Do a**\n\nFound it [E1]."
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["no_answer"])


@pytest.mark.slow
async def test_long_results_are_cut_in_the_middle_for_later_stages(planning, ask):
    model = planning(step("a"), step("b", "a"), step("c"))
    long = "START " + "word " * 500 + "[E1] VERDICT"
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
        step("a", skills=[skill["name"], "nope"]), step("b", tools=["roles__list", "nope"])
    )
    await agent.client.ask(COMPLEX).result()
    first, second = (model.requests("worker", goal)[0] for goal in ("Do a", "Do b"))
    assert "## From this conversation" in first.user_texts[0]
    assert ("skills__load adds them" in first.user_texts[0]) != is_up_front
    assert f"- {skill['name']}" not in first.user_texts[0]
    assert "## From this conversation" not in second.user_texts[0]
    assert ("reports__create" in first.tool_names, "roles__list" in first.tool_names) == (
        is_up_front,
        False,
    )
    assert ("reports__create" in second.tool_names, "roles__list" in second.tool_names) == (
        False,
        True,
    )
    assert "graph__query" in second.tool_names


async def test_a_stored_or_forked_turn_has_the_same_plan(planning, agent):
    planning(step("a"), step("b", for_each="a"))
    result = await agent.client.ask(COMPLEX).result()
    session = await agent.client.session(result.session_id)
    for each in (session, await agent.client.fork_session(session, 1, "A fork")):
        (turn,) = await agent.client.turns(each)
        assert (turn.result.plan, turn.result.evidence) == (result.plan, result.evidence)
        assert len(turn.step_messages) == 4


async def test_steps_get_all_the_piped_input(planning, ask):
    model = planning(step("a"), step("b"))
    piped = " ".join(f"host{n}" for n in range(4000))
    await ask(COMPLEX, context=piped)
    assert piped in model.requests("worker")[0].user_texts[0]


@pytest.mark.slow
async def test_in_a_small_window_every_step_still_reaches_the_synthesis(planning, ask):
    model = planning(*map(step, "abcdefgh"))
    model.worker = lambda r: (
        Reply(f"{'word ' * 320}[{evidence_in(r)[0]}]") if r.tool_results else querying(PUBLIC)
    )
    asked = await ask(COMPLEX, chat_llm_context_window_tokens=4096)
    assert len(re.findall(r"## \w \(passed\)", model.requests("synthesizer")[0].user_texts[0])) == 8
    assert (len(asked.citations), "context_cut" in asked.caveat_codes) == (8, True)
