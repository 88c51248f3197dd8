"""A plan makes only the calls that it needs, and each stage sees what it must judge."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seizu_core import load_settings
from seizu_core.agent.planning.cited_rows import evidence_text
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.types.graph_records import NodeRecord
from seizu_core.types.results import Evidence
from tests.support.acting import new_space
from tests.support.asking import PUBLIC, Asked, both_wires, must_answer, querying, querying_anew
from tests.support.fake_provider import Call, Reply
from tests.support.planning import (
    COMPLEX,
    evidence_in,
    finding,
    lone_step,
    rejecting,
    saved,
    statuses,
    step,
)

SAVED = {"a": "s3__public_buckets", "b": "iam__administrators", "c": "identity__dormant_okta_users"}
WIDE = "UNWIND range(1, 90) AS n RETURN '{}-' + toString(n) AS name, '" + "x" * 300 + "' AS text"


def rows_in(text):
    """Every line that starts as a row must be a whole one."""
    return [
        json.loads(re.sub(r"(,|\]\})$", "", line)) for line in re.findall(r"(?m)^\[\d+,.*", text)
    ]


async def test_three_steps_on_saved_queries_take_nine_calls(planning, ask):
    model = planning(*map(step, SAVED))
    model.workers = {f"Do {id_}": saved(name) for id_, name in SAVED.items()}
    asked = await ask(COMPLEX)
    assert (asked.outcome, asked.usage.calls, model.requests("verifier")) == ("success", 9, [])
    assert set(statuses(asked).values()) == {"passed"}
    given = model.requests("synthesizer")[0].user_texts[0]
    assert sorted(map(str, rows_in(given))) == sorted(
        str(row) for evidence in asked.evidence for row in evidence.numbered_rows
    )
    assert "The saved query s3__public_buckets" in given


async def test_a_model_verifies_a_step_that_also_wrote_cypher(planning, ask):
    model = planning(lone_step())
    calls = [Call("s3__public_buckets"), *querying(PUBLIC).calls]
    model.worker = lambda r: Reply("See [E1].") if r.tool_results else Reply(calls=calls)
    model.verifier = rejecting("Wrong account.")
    (only,) = (await ask(COMPLEX)).plan
    assert (only.attempts, len(model.requests("verifier"))) == (2, 2)


async def test_a_saved_query_spares_no_check_by_code(planning, ask):
    model = planning(lone_step())
    model.worker = lambda r: Reply("See [E1:9].") if r.tool_results else saved(SAVED["a"])(r)
    assert statuses(await ask(COMPLEX)) == {"a": "failed"}


async def test_a_model_verifies_an_empty_saved_query_about_something_else(planning, ask):
    model = planning(lone_step(goal="Find the public Azure storage accounts"))
    model.worker = saved("access__public_keys")
    asked = await ask(COMPLEX)
    assert (asked.evidence[0].basis.status, len(model.requests("verifier"))) == ("none", 1)


@pytest.mark.slow
async def test_a_step_is_not_tried_again_for_data_that_the_graph_lacks(planning, ask):
    GraphLibrary(load_settings()).build("bare", [NodeRecord("a", ("AWSAccount",), {})], "a test")
    model = planning(lone_step())
    model.worker = saved("identity__okta_users_without_mfa")
    asked = await ask(COMPLEX, seizu_graph="bare")
    assert (asked.plan[0].attempts, asked.basis.status, asked.outcome) == (1, "unknown", "partial")


@pytest.mark.parametrize(("cite", "numbers"), [(":2,88-90", {2, 88, 89, 90}), ("", range(1, 91))])
async def test_every_cited_row_reaches_the_verifier_and_the_answer(planning, ask, cite, numbers):
    def citing(name):
        def work(request):
            found = evidence_in(request)
            return Reply(f"See [{found[0]}{cite}].") if found else querying(WIDE.format(name))

        return work

    model = planning(step("a"), step("b"))
    model.workers = {"Do a": citing("a"), "Do b": citing("b")}
    asked = await ask(COMPLEX, chat_llm_context_window_tokens=128_000)
    wanted = {f"{name}-{number}" for name in "ab" for number in numbers}
    for stage in ("verifier", "synthesizer"):
        rows = [row for each in model.requests(stage) for row in rows_in(each.user_texts[0])]
        names = [name for _, name, _ in rows]
        assert (wanted <= set(names), len(set(names))) == (True, len(names))
        assert rows[0][0] == min(numbers)
        assert {text for *_, text in rows} == {"x" * 300}
    assert asked.outcome == "success"


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.text(max_size=60), max_size=12), min_size=1, max_size=4),
    st.lists(st.tuples(st.integers(1, 4), st.integers(1, 12)), max_size=6),
    st.integers(0, 2500),
)
@pytest.mark.slow
def test_rows_are_whole_and_a_cited_one_is_shown_or_reported(tables, citations, room):
    found = [
        Evidence(
            id=f"E{n}",
            tool="graph__query",
            arguments={},
            query=f"Q{n}",
            columns=["table", "text"],
            rows=[[n, text] for text in texts],
        )
        for n, texts in enumerate(tables, start=1)
    ]
    result = " ".join(f"[E{n}:{row}]" for n, row in citations)
    text, lacking = evidence_text(found * 2, [result], room, room // 2)
    shown = rows_in(text)
    assert len(text) <= room + 100
    assert all(row in found[row[1] - 1].numbered_rows and shown.count(row) == 1 for row in shown)
    for n, row in citations:
        if n <= len(tables) and row <= len(tables[n - 1]):
            assert found[n - 1].numbered_rows[row - 1] in shown or f"E{n}" in lacking


def test_a_repeated_read_comes_once_and_passages_have_a_heading():
    fields = {"kind": "passage", "tool": "knowledge__search", "arguments": {"text": "keys"}}
    found = [
        Evidence(id=id_, columns=["passage"], rows=[["Rotate."]], **fields) for id_ in ("E1", "E2")
    ]
    text, _ = evidence_text(found, ["[E2:1]"], 2000, 2000)
    assert '### E1 = E2: Passages of documents, from knowledge__search {"text":"keys"}' in text
    assert rows_in(text) == [[1, "Rotate."]]


async def test_a_chain_runs_as_one_loop_with_its_skills(planning, ask):
    model = planning(step("b", "a", skills=["privesc"]), step("a"), step("c", "b", "a"))
    model.assistant = lambda r: Reply("See [E3].") if len(r.tool_results) == 3 else querying_anew(r)
    asked = await ask(COMPLEX, chat_llm_max_auto_actions=1)
    assert model.stages == ["router", "planner", *["assistant"] * 4]
    assert (asked.outcome, asked.plan, len(asked.evidence)) == ("success", [], 3)
    first = model.requests("assistant")[0]
    assert "1. Do a.\n2. Do b.\n3. Do c." in first.user_texts[0]
    assert ("## Rank" in first.user_texts[0], "iam__administrators" in first.tool_names) == (
        True,
        True,
    )


async def test_a_single_step_runs_as_one_loop(planning, ask):
    model = planning(step("a"))
    model.assistant = finding()
    asked = await ask(COMPLEX)
    assert model.stages == ["router", "planner", "assistant", "assistant"]
    assert (asked.outcome, asked.plan, asked.basis.status) == ("success", [], "rows")


async def test_a_chain_goes_on_after_an_approval(planning, agent_with):
    agent, model = (
        await agent_with(chat_llm_max_auto_actions=1),
        planning(step("a"), step("b", "a")),
    )
    replies = [Reply(calls=[new_space()]), querying(PUBLIC), Reply("Made. See [E1].")]
    model.assistant = lambda _: replies.pop(0)
    paused = Asked([event async for event in agent.client.ask(COMPLEX)])
    done = await agent.decides(paused, True)
    assert (done.outcome, len(done.changes), len(done.evidence)) == ("success", 1, 1)
    assert "1. Do a." in model.requests("assistant")[-1].user_texts[0]


@both_wires
async def test_the_answer_may_read_to_join_the_steps(planning, ask, provider):
    model = planning(step("a"), step("b"))
    joining = Reply("One more.", calls=[Call("queries__run", {"name": "iam__administrators"})])
    model.synthesizer = lambda r: Reply("See [E1] [E3:1].") if r.tool_results else joining
    asked = await ask(COMPLEX)
    assert (asked.outcome, asked.answer) == ("success", "See [E1] [E3:1].")
    assert ([e.id for e in asked.evidence], "[E3]" in asked.basis.summary) == (
        ["E1", "E2", "E3"],
        True,
    )
    assert asked.usage.calls == len(model.stages)
    assert ((await ask("Thanks", after=asked)).errors, provider.rejections) == ([], [])


async def test_the_answer_makes_only_a_few_reads_and_no_change(planning, agent):
    model = planning(step("a"), step("b"))

    def greedy(request):
        if must_answer(request):
            return Reply("See [E1].")
        return querying(PUBLIC) if request.tool_results else Reply(calls=[new_space()])

    model.synthesizer = greedy
    result = await agent.client.ask(COMPLEX, bypass_confirmations=True).result()
    assert (result.answer, len(result.evidence)) == ("See [E1].", 5)
    assert (result.changes, await agent.names("spaces")) == ([], [])


async def test_reads_never_cost_the_answer_its_call(planning, ask):
    model = planning(step("a"), step("b"))
    model.synthesizer = lambda r: Reply("See [E1].") if must_answer(r) else querying_anew(r)
    asked = await ask(COMPLEX, chat_run_max_llm_calls=10)
    assert (asked.answer, asked.outcome) == ("See [E1].", "success")
    assert (asked.usage.calls, len(asked.evidence)) == (10, 3)
