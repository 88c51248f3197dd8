"""The sub-agent, the session's files, and what is remembered of both."""

import json
import re

import pytest

from seizu_core.agent.context.tokens import TokenCounter
from seizu_core.client.replay import replayed
from seizu_core.models.facts import facts_about
from tests.support.acting import new_space, packed, plugin_files, skill_md
from tests.support.asking import PUBLIC, Asked, querying, results_of
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.planning import COMPLEX, evidence_in, statuses, step

PAIRS = (
    "MATCH (a:AWSAccount {name: 'production'}) UNWIND range(1, 50000) AS n "
    "RETURN labels(a)[0] AS kind, a.id AS one, n AS other"
)
COUNT = "import json\nrows = json.loads(open({!r}).read())\nprint('rows', len(rows))"


def sandbox(verb, **arguments):
    return Call(f"sandbox__{verb}", arguments)


def is_sub_agents(request):
    return "You do one task" in request.system


def counting(query):
    """A sub-agent that counts a result's rows, from a file of earlier work if it is told of one."""

    def reply(request):
        files = re.findall(r"results/\w+\.json", "".join(request.user_texts + request.tool_results))
        if not files:
            return querying(query)
        if "output" not in "".join(request.tool_results):
            return Reply(calls=[sandbox("run_python", code=COUNT.format(files[0]))])
        return Reply(f"Counted [{evidence_in(request)[-1]}:1].")

    return reply


@pytest.fixture
def boxed(agent_with):
    return lambda **settings: agent_with(sandbox_enabled=True, **settings)


@pytest.fixture
def delegates(provider):
    async def asked(agent, sub_agent, *also, after=None, tasks=("Count them.",)):
        calls = [*(sandbox("delegate", task=task) for task in tasks), *also]
        sent = len(provider.requests)

        def reply(request):
            if is_sub_agents(request):
                return sub_agent(request) if callable(sub_agent) else sub_agent
            if len(provider.requests) == sent + 1:
                return Reply(calls=calls)
            return Reply(results_of(request)[-1].get("result", "It is done."))

        provider.always(reply)
        turn = agent.client.ask("How many?", session_id=after and after.session_id)
        return Asked([event async for event in turn])

    return asked


@pytest.mark.slow
async def test_50_000_rows_never_pass_through_a_model(boxed, delegates, provider):
    agent = await boxed()
    first = await delegates(agent, counting(PAIRS))
    rows, counted = first.evidence
    assert (rows.file.rows, len(rows.rows), counted.rows) == (50_000, 100, [["rows 50000"]])
    assert (first.outcome, first.answer, first.caveats) == ("success", "Counted [E2:1].", [])
    assert first.usage.calls == len(provider.requests) == 5
    assert {event.phase for event in first.of("usage")} == {"assistant", "sandbox_subagent"}

    later = await delegates(await boxed(), counting("This query would fail."), after=first)
    assert [(each.tool, each.rows) for each in later.evidence] == [(counted.tool, counted.rows)]
    assert rows.file.path in provider.requests[5].user_texts[-1]
    tokens = TokenCounter(facts_about("gpt-5", ""))
    assert max(tokens.size([json.dumps(each.body)]) for each in provider.requests) < 10_000

    session = await agent.client.session(None)
    assert len(json.loads(await agent.client.file(session, rows.file.path))) == 50_000
    turn, _ = await agent.client.turns(session)
    calls = [event for event in replayed(turn) if event.type == "tool_call"]
    assert calls == first.of("tool_call")


async def test_it_is_off_by_default_and_needs_its_permission(agent, boxed, provider):
    await agent.does("roles__create", name="plain", permissions=["chat:use", "chat:tools:call"])
    for each, cause in ((agent, "no tool"), (await boxed(seizu_role="plain"), "sandbox:delegate")):
        asked = await each.tries(sandbox("run_python", code="1"))
        assert cause in asked.of("tool_result")[0].error
        assert "sandbox__delegate" not in provider.requests[-1].tool_names
    asked = await (await boxed()).tries(sandbox("run_bash", command="true"))
    assert "no tool" in asked.of("tool_result")[0].error
    assert "sandbox__delegate" in provider.requests[-1].tool_names


async def test_a_missing_sandbox_is_refused_before_its_agent_is_paid(
    boxed, delegates, provider, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    asked = await delegates(await boxed(sandbox_engine="bubblewrap"), counting(PUBLIC))
    assert (asked.outcome, any(map(is_sub_agents, provider.requests))) == ("blocked", False)


async def test_a_task_with_no_evidence_is_not_remembered(boxed, delegates, provider):
    agent = await boxed()
    first = await delegates(agent, Reply("No bucket is public."))
    assert "no query" in str(results_of(provider.requests[-1])[0]["caveats"])
    await agent.tries(after=first)
    assert "Earlier work" not in provider.requests[-1].user_texts[-1]


async def test_its_doubts_failures_and_inventions_reach_the_reader(boxed, delegates, provider):
    def careless(request):
        broken = sandbox("run_python", code="print('none'); 1 / 0")
        calls = [*querying("MATCH (b:S3Bukket) RETURN b").calls, broken, new_space()]
        return Reply("Only CVE-2020-0001.") if request.tool_results else Reply(calls=calls)

    agent = await boxed()
    asked = await delegates(agent, careless)
    assert (asked.outcome, asked.unsupported) == ("partial", ["CVE-2020-0001"])
    assert {"unknown_label", "tool_failed"} <= {*asked.caveat_codes}
    assert (await agent.names("spaces"), asked.confirmations, len(asked.evidence)) == ([], [], 1)
    assert results_of(provider.requests[-1])[0]["no_evidence_holds"] == ["CVE-2020-0001"]
    await agent.tries(after=asked)
    assert "Earlier work" not in provider.requests[-1].user_texts[-1]


@pytest.mark.parametrize(
    ("settings", "sub_agent", "outcome", "said"),
    [
        ({"sandbox_timeout_seconds": 0.2}, Reply(stall=True), "partial", "tool_failed"),
        ({}, Failure(400, "No."), "partial", "tool_failed"),
        ({"chat_run_max_llm_calls": 4}, querying(PUBLIC), "budget_exhausted", "budget_exhausted"),
        ({"sandbox_result_max_rows": 200}, counting(PAIRS), "success", "cut at 200 rows"),
        ({"sandbox_result_max_bytes": 20_000}, counting(PAIRS), "success", "truncated"),
    ],
)
async def test_a_limit_leaves_a_caveat(boxed, delegates, settings, sub_agent, outcome, said):
    asked = await delegates(await boxed(**settings), sub_agent)
    assert (asked.outcome, said in str(asked.caveats)) == (outcome, True)


async def test_tokens_bound_a_sub_agent_that_dollars_cannot(boxed, delegates):
    agent = await boxed(
        seizu_model_facts="local-model input=1 output=1",
        chat_llm_worker_model="unpriced",
        chat_run_unpriced_token_budget=15_000,
    )
    asked = await delegates(agent, querying(PUBLIC))
    assert (asked.outcome, asked.usage.tokens <= 15_000) == ("budget_exhausted", True)


@pytest.mark.parametrize(
    ("query", "outcome", "said"),
    [
        (PUBLIC, "success", "only the first 2 rows"),
        ("MATCH (b:S3Bukket) RETURN count(b)", "partial", "S3Bukket"),
    ],
)
async def test_a_results_doubts_follow_it_into_later_turns(
    boxed, delegates, provider, query, outcome, said
):
    agent = await boxed(sandbox_result_max_rows=2)
    first = await delegates(agent, counting(query))
    copying = f"open('copy', 'w').write(open({first.evidence[0].file.path!r}).read())"
    await agent.tries(sandbox("run_python", code=copying), after=first)
    assert ("Task: Count" in provider.requests[-1].user_texts[-1]) == (outcome == "success")
    later = await agent.tries(sandbox("run_python", code=COUNT.format("copy")), after=first)
    assert (later.outcome, said in str(later.caveats)) == (outcome, True)


async def test_the_limits_of_a_program_are_settings(boxed):
    hasty = await boxed(sandbox_run_timeout_seconds=0.2)
    endless = await hasty.tries(sandbox("run_python", code="while True: pass"))
    assert "SANDBOX_RUN_TIMEOUT_SECONDS" in endless.of("tool_result")[0].error
    limits = {"sandbox_memory_mb": 64, "sandbox_disk_mb": 1, "sandbox_max_output_bytes": 1000}
    agent = await boxed(**limits)
    programs = ("x = 'x' * 10**8", "open('f', 'w').write('x' * 2_000_000)")
    asked = await agent.tries(
        *(sandbox("run_python", code=code) for code in (*programs, "print('x\\n' * 900)"))
    )
    for result, name in zip(asked.of("tool_result"), [*limits][:2], strict=False):
        assert name.upper() in result.error
    assert asked.evidence[0].truncated
    full = await agent.tries(
        sandbox("run_python", code="open('a', 'w').write('x' * 999_990)"),
        sandbox("write_file", path="b", content="x" * 20),
    )
    assert ["is full" in (each.error or "") for each in full.of("tool_result")] == [False, True]


async def test_its_evidence_outlasts_a_pause(boxed, delegates):
    agent = await boxed()
    paused = await delegates(agent, counting(PUBLIC), new_space())
    done = await agent.decides(paused, True)
    assert (done.outcome, [each.id for each in done.evidence]) == ("success", ["E1", "E2"])


async def test_files_last_for_their_session_alone(store, boxed, provider):
    agent, note = await boxed(), sandbox("write_file", path="./a/b.txt", content="okapi")
    reading = [
        sandbox("run_python", code="open('a/b.txt').read()"),
        sandbox("read_file", path="a/b.txt"),
    ]
    first = await agent.tries(note, sandbox("write_file", path="a", content=""))
    assert "a file and a folder" in first.of("tool_result")[1].error
    await agent.tries(*reading, sandbox("list_files", path="a"), after=first)
    ran, read, listed = results_of(provider.requests[-1])[-3:]
    assert ("okapi" in ran["rows"][0][1], read["text"], len(listed["rows"])) == (True, "okapi", 1)
    assert all(each.error for each in (await agent.tries(*reading)).of("tool_result"))

    client = agent.client
    session = await client.session(first.session_id)
    fork = await client.fork_session(session, 1, "Fork")
    await client.delete_session(session)
    assert [len(await client.files(each)) for each in (session, fork)] == [0, 1]
    brief = await (await boxed(sandbox_session_persist=False)).tries(note, reading[0])
    assert brief.evidence
    assert await client.files(await client.session(brief.session_id)) == []


async def test_steps_that_run_side_by_side_share_the_files(boxed, planning):
    def using(call):
        return lambda request: (
            Reply(f"So [{evidence_in(request)[-1]}].")
            if request.tool_results
            else Reply(calls=[call])
        )

    model = planning(step("a"), step("b"), step("c", "a", "b"))
    for name in "ab":
        code = f"open('{name}', 'w').write('{name}')"
        model.workers[f"Do {name}"] = using(sandbox("run_python", code=code))
    model.workers["Do c"] = using(
        sandbox("run_python", code="print(open('a').read() + open('b').read())")
    )
    done = await (await boxed()).client.ask(COMPLEX).result()
    assert ({*statuses(done).values()}, done.evidence[-1].rows) == ({"passed"}, [["ab"]])


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        (None, "turn session file digest"),
        ("chat_episodic_recall_max_chars", "digest"),
        ("chat_episodic_max_entries", "session file digest"),
        ("chat_session_memory_max_entries", "turn file digest"),
        ("chat_session_memory_max_receipts", "turn session digest"),
        ("chat_session_memory_digest_max_chars", "turn session file"),
    ],
)
async def test_each_part_of_the_memory_has_its_setting(boxed, delegates, provider, setting, told):
    agent, note = (
        await boxed(**{setting: 0} if setting else {}),
        sandbox("write_file", path="n", content=""),
    )
    running = Reply(calls=[sandbox("run_python", code="1")])

    def sub_agent(request):
        return Reply("Found.") if request.tool_results else running

    first = await delegates(agent, sub_agent, note, tasks=["Aardvark"])
    await delegates(agent, sub_agent, after=first, tasks=["Badger", "Civet"])
    last, top = (request.user_texts[-1] for request in provider.requests[-2:])
    seen = {"turn": "Badger" in last, "session": "Aardvark" in last, "file": "File n," in last}
    assert [
        name for name, is_there in (seen | {"digest": "Earlier work" in top}).items() if is_there
    ] == told.split()


@pytest.mark.services
async def test_a_skills_script_runs_under_bubblewrap(boxed, provider):
    agent = await boxed(sandbox_engine="bubblewrap")
    files = {
        "skills/one/SKILL.md": skill_md("one"),
        "skills/one/scripts/say.py": "import sys; print(open(sys.argv[1]).read())",
    }
    await agent.does("plugins__install", package_base64=packed(plugin_files(**files)))
    asked = await agent.tries(
        Call("skills__load", {"name": "acme__one"}),
        sandbox("run_bash", command="echo okapi > 'a b'"),
        sandbox("run_script", plugin_id="acme", skill_id="one", script="say.py", arguments=["a b"]),
    )
    assert ["okapi"] in asked.evidence[1].rows
    assert "sandbox__run_script" in provider.requests[-1].tool_names
