"""From a question to a valid plan, or to the direct way."""

import json

import pytest

from seizu_core.agent.question_kinds import is_plainly_simple
from seizu_core.evaluation.probes.trials import try_planner, try_router
from seizu_core.evaluation.suite import load_suite
from seizu_core.types.turn_requests import Selection
from tests.support.asking import both_wires
from tests.support.fake_provider import Failure, Reply
from tests.support.planning import COMPLEX, as_json, step


def shape(asked):
    return {each.id: each.depends_on for each in asked.plan}


async def test_a_plainly_simple_question_costs_no_extra_call(planning, ask):
    model = planning(step("a"))
    asked = await ask("Which buckets are public and unencrypted?")
    assert (model.stages, asked.plan) == (["assistant"], [])


def test_nearly_all_of_the_demo_suite_is_plainly_simple():
    questions = [case.question for case in load_suite("demo").cases]
    assert sum(map(is_plainly_simple, questions)) >= 0.9 * len(questions)


@pytest.mark.parametrize(
    "question",
    [
        "For each critical CVE, find the exposed workloads and their owners",
        "Which buckets are public? Who can write to them?",
        "1. List the admins\n2. List their keys",
        "How ready are we for ransomware? Cover backups, entry points and admin access.",
        "word " * 41,
    ],
)
def test_several_tasks_go_to_the_router(question):
    assert not is_plainly_simple(question)


def test_a_word_that_leads_into_a_follow_up_is_no_second_task():
    assert all(map(is_plainly_simple, ["And which is worst?", "OK, then who owns it?"]))
    assert not is_plainly_simple("And which is worst, and who owns it?")


async def test_the_orchestrator_can_be_turned_off(planning, ask):
    model = planning(step("a"))
    await ask(COMPLEX, chat_orchestrator_enabled=False)
    assert model.stages == ["assistant"]


@pytest.mark.parametrize(
    ("reply", "has_failed"),
    [
        (Reply('{"route": "direct"}'), False),
        (Reply("Hard to say."), True),
        (Reply('{"route": ["both"]}'), True),
        (Failure(403), True),
    ],
)
async def test_unless_the_router_asks_for_a_plan_the_turn_goes_directly(
    planning, ask, reply, has_failed
):
    model = planning(step("a"))
    model.router = lambda _: reply
    asked = await ask(COMPLEX)
    assert (model.stages, asked.answer) == (["router", "assistant"], "Directly.")
    assert bool(asked.notices("router_failed")) == has_failed


@both_wires
async def test_a_planned_turn_passes_each_stage_and_streams_only_the_answer(planning, ask):
    model = planning(step("a"), step("b", "a"), step("c", "a"))
    asked = await ask(COMPLEX, chat_orchestrator_max_parallel=1)
    one_step = ["worker", "worker", "verifier"]
    assert model.stages == ["router", "planner", *one_step * 3, "synthesizer"]
    assert (asked.outcome, asked.caveats, asked.unsupported) == ("success", [], [])
    assert asked.streamed == asked.answer == "In sum [E1] [E2] [E3]."
    assert [(e.step_id, e.evidence.id) for e in asked.of("tool_result")] == [
        ("a", "E1"),
        ("b", "E2"),
        ("c", "E3"),
    ]
    assert asked.usage.calls == len(model.stages)
    assert "Found it [E1]." in model.requests("worker", "Do b")[0].user_texts[0]
    assert len({request.system for request in model.requests("worker")}) == 1


async def test_each_stage_gets_its_own_model(planning, ask):
    model = planning(step("a"), step("b"))
    stages = ("router", "planner", "worker", "verifier", "synthesizer")
    models = {f"chat_llm_{stage}_model": f"for-{stage}" for stage in stages}
    asked = await ask(COMPLEX, chat_orchestrator_max_parallel=1, **models)
    assert set(model.stages) == set(stages)
    assert [r.body["model"] for r in model.provider.requests] == [f"for-{s}" for s in model.stages]
    assert [event.phase for event in asked.of("usage")] == model.stages


async def test_the_planners_output_limit_is_its_own(planning, ask):
    model = planning(step("a"), step("b"))
    await ask(COMPLEX, chat_llm_max_tokens=500, chat_orchestrator_planner_max_tokens=9000)
    limits = [model.requests(stage)[0].body["max_tokens"] for stage in ("planner", "worker")]
    assert limits == [9000, 500]


@pytest.mark.parametrize("refused", [[], ["response_format"], ["response_format", "tools"]])
async def test_json_comes_by_schema_by_tool_or_as_text(planning, ask, refused):
    model = planning(step("a"), step("b"))

    def picky(answer):
        def reply(request):
            for name in (name for name in refused if name in request.body):
                return Failure(400, f"This model does not support {name}.")
            found = answer(request)
            wordy = f"<think>{{}}</think>Here {{it}} is:\n```json\n{found.text}\n```"
            return Reply(wordy) if "tools" in refused else found

        return reply

    model.router, model.planner, model.verifier = map(
        picky, (model.router, model.planner, model.verifier)
    )
    asked = await ask(COMPLEX, chat_orchestrator_max_parallel=1)
    assert (asked.outcome, asked.caveats, asked.plan[0].status) == ("success", [], "passed")
    (planner,) = model.requests("planner")  # What was refused once is not tried again.
    ways = [name for name in ("response_format", "tools") if name in planner.body]
    assert ways == [["response_format"], ["tools"], []][len(refused)]


async def test_a_faulty_plan_is_sent_back_once_with_its_faults(planning, ask):
    model = planning()
    model.plans = [[step("a", "b"), step("b", "a")], [step("a"), step("b")]]
    asked = await ask(COMPLEX)
    assert "wait for each other" in model.requests("planner")[1].user_texts[-1]
    assert (shape(asked), asked.errors) == ({"a": [], "b": []}, [])


@pytest.mark.parametrize(
    ("steps", "mended", "repair"),
    [
        ([step("a", "b"), step("b", "a")], {"a": [], "b": ["a"]}, "a runs without waiting for b"),
        ([step("a", "a")], {"a": []}, "a depends on itself"),
        ([step("a", for_each="ghost")], {"a": []}, "ghost, which is not in the plan"),
        ([step("a"), step("a")], {"a": [], "a-2": []}, "Two steps are called a"),
        ([step("a", goal="Check CVE-2021-44228")], {"a": []}, "the request does not give"),
    ],
)
async def test_a_plan_that_is_faulty_twice_is_repaired_and_says_so(
    planning, ask, steps, mended, repair
):
    model = planning(*steps)
    asked = await ask(COMPLEX)
    assert (len(model.requests("planner")), shape(asked)) == (2, mended)
    assert asked.outcome == ("partial" if "request" in repair else "success")
    assert [(e.code, repair in e.message) for e in asked.errors] == [("plan_repaired", True)]
    assert asked.of("plan")[0].repairs == [asked.errors[0].message]


async def test_steps_past_the_limit_are_left_out_and_the_answer_is_partial(planning, ask):
    planning(step("a", "c"), step("b"), step("c"))
    asked = await ask(COMPLEX, chat_orchestrator_max_steps=2)
    assert (shape(asked), asked.outcome) == ({"a": [], "b": []}, "partial")
    assert "left out: Do c" in asked.errors[0].message


async def test_a_last_step_that_only_sums_up_is_dropped(planning, ask):
    model = planning(step("a"), step("b"), step("z", "a", "b", goal="Summarize the findings"))
    asked = await ask(COMPLEX)
    assert shape(asked) == {"a": [], "b": []}
    assert (asked.errors, len(model.requests("planner"))) == ([], 1)


async def test_real_work_is_not_taken_for_a_summary(planning, ask):
    planning(step("a"), step("b"), step("z", "a", goal="Summarize the permissions of those roles"))
    assert shape(await ask(COMPLEX)) == {"a": [], "b": [], "z": ["a"]}


async def test_loose_types_are_read_as_they_were_meant(planning, ask):
    loose = {"id": "b c", "goal": "Do b", "depends_on": 1, "for_each": "none", "tools": None}
    planning({"id": 1, "goal": "Do a", "estimated_tokens": "many"}, loose, {"goal": "Do c"})
    assert shape(await ask(COMPLEX)) == {"1": [], "b-c": ["1"], "step-3": []}


@pytest.mark.parametrize(
    "reply", [Reply('{"steps": []}'), Reply('{"steps": [{"go', finish="length"), Failure(403)]
)
async def test_with_no_plan_the_turn_goes_directly_and_says_so(planning, ask, reply):
    model = planning()
    model.planner = lambda _: reply
    asked = await ask(COMPLEX)
    assert (asked.answer, "planner_failed" in asked.caveat_codes) == ("Directly.", True)


@both_wires
async def test_a_plan_sees_the_conversation_and_later_turns_see_only_its_answer(planning, ask):
    model = planning(step("a"), step("b"))
    first = await ask(COMPLEX, chat_orchestrator_max_parallel=1)
    await ask("Investigate those further", after=first)
    assert "Its answer: In sum [E1] [E2]." in model.requests("planner")[1].user_texts[0]
    assert f"Earlier question: {COMPLEX}" in model.requests("worker")[-1].user_texts[0]
    await ask("Thanks", after=first)
    assert "Found it" not in json.dumps(model.provider.requests[-1].body)


async def test_a_trial_of_one_stage_is_paid_for_and_saves_no_session(planning, agent):
    model = planning(step("a"))
    routed = await try_router(agent.client.scope, "Hello", Selection(model="other", effort="low"))
    model.planner = lambda request: as_json(request, {"steps": "none"})
    planned = await try_planner(agent.client.scope, None, COMPLEX, Selection())
    assert (routed.route, routed.model, routed.effort) == ("plan", "other", "low")
    assert (planned.steps, planned.usage.calls, "must be a list" in planned.error) == ([], 2, True)
    assert (await agent.client.sessions(9), (await agent.client.usage(0)).total.calls) == ([], 3)
