"""Vaults in a turn: tools, scope, citations, changes, attachments and the quota."""

import asyncio

import pytest

from seizu_core.client.recheck import recheck
from seizu_core.graph.rows import RowLimits
from seizu_core.turns.jobs.maintenance import embed_waiting
from seizu_core.util.errors import PermissionDeniedError, QuotaExceededError, SeizuError, UsageError
from tests.support.asking import PUBLIC, Asked, both_wires, querying, results_of
from tests.support.documents import pdf, png
from tests.support.fake_provider import Call, Reply
from tests.support.planning import COMPLEX, evidence_in, step

EIGHT = "search list fetch references entities about write forget".split()
BOTH = "Which exposed hosts have CVE-2024-3094, and does any have an accepted exception?"


def searching(text="rotate keys", **more):
    return Call("knowledge__search", {"text": text, **more})


def offered(request):
    return [name.partition("__")[2] for name in request.tool_names if name.startswith("knowledge")]


async def test_one_answer_rests_on_rows_and_passages_and_both_are_rechecked(keeper, provider):
    pages = ["A cover.", "The exception for larkspur-web-assets, EXC-0007, is accepted."]
    added = await keeper.adds("private/folder/x.pdf", pdf(pages, title="Register"))
    answer = "Three are public [E1]. One has an exception [E2:1], but not CVE-2020-0001 [E2:9]."
    provider.script(Reply(calls=[*querying(PUBLIC).calls, searching("EXC-0007")]), Reply(answer))
    result = await keeper.client.ask("Which are public?", vault_ids=["team"]).result()
    assert result.citations[1].model_dump() == {
        "evidence": "E2", "row": 1, "record": added["id"], "title": "Register", "page": 2
    }  # fmt: skip
    assert ("Source", "[E2:1] Register, page 2") in result.remarks()
    assert result.unsupported == ["[E2:9]", "CVE-2020-0001"]
    assert [caveat.code for caveat in result.caveats] == ["keyword_only"]
    assert "private" not in result.model_dump_json()
    assert offered(provider.requests[0]) == EIGHT
    assert "- team: Our runbooks." in provider.requests[0].user_texts[0]

    session = await keeper.client.session(None)
    assert [each.status for each in await recheck(keeper.client, session, None)] == ["same"] * 2
    pages[1] = pages[1].replace("accepted", "withdrawn")
    await keeper.adds("private/folder/x.pdf", pdf(pages, title="Register"))
    _, drift = await recheck(keeper.client, session, None)
    assert (drift.status, "withdrawn" in str(drift.added)) == ("drift", True)
    await keeper.client.delete_session(session)
    assert "Register" in await keeper.column("title", "list")


async def test_a_question_only_narrows_and_its_session_keeps_its_scope(keeper, provider):
    await keeper.does("vaults__update", vault="team", system_prompt="Answer as the SOC.")
    everything = await keeper.tries(searching(limit=50))
    assert {row[1] for row in everything.evidence[0].rows} == {"team", "demo"}
    assert "SOC" not in provider.requests[-1].system
    first = await keeper.tries(searching(vault_ids=["demo"]), vault_ids=["team", "nonesuch"])
    assert "no vault 'demo'" in first.of("tool_result")[0].error
    assert "vault_left_out" in first.caveat_codes
    later = await keeper.tries(searching(), after=first)
    assert {row[1] for row in later.evidence[0].rows} == {"team"}
    assert provider.requests[-1].system.endswith("Answer as the SOC.")
    for options in ({"vault_ids": ["nonesuch"]}, {"vault_ids": ["demo"], "after": first}):
        with pytest.raises(UsageError, match="no vault"):
            await keeper.tries(**options)
    none = await keeper.tries(searching(), vault_ids=[])
    assert (offered(provider.requests[-1]), none.evidence) == ([], [])
    await keeper.tries(vault_ids=["demo"])
    assert offered(provider.requests[-1]) == EIGHT[:6]


@pytest.mark.slow
async def test_the_demos_vault_is_not_used_for_another_graph(keeper_with, seizu, provider):
    assert seizu("graph", "demo", "--name", "mine").code == 0
    asked = await (await keeper_with(seizu_graph="mine")).tries(searching(limit=50))
    assert {row[1] for row in asked.evidence[0].rows} == {"team"}


async def test_a_revoked_grant_applies_from_the_next_call(keeper, keeper_with, provider):
    await keeper.does("users__create", name="bob", role="editor")
    await keeper.does("vaults__grant", vault="team", user="bob", access="read")
    loop, bob = asyncio.get_running_loop(), await keeper_with(seizu_user="bob")

    def revoking(_):
        revoked = keeper.does("vaults__grant", vault="team", user="bob", access="none")
        asyncio.run_coroutine_threadsafe(revoked, loop).result()
        return Reply(calls=[searching()])

    provider.script(Reply(calls=[searching()]), revoking, Reply("Once [E1]."))
    asked = Asked([event async for event in bob.client.ask("Keys?", vault_ids=["team"])])
    assert [bool(event.error) for event in asked.of("tool_result")] == [False, True]
    await bob.tries(after=asked)
    assert offered(provider.requests[-1]) == []


async def test_writing_and_forgetting_are_confirmed_and_stay_out_of_the_audit_log(keeper):
    note = Call("knowledge__write", {"title": "Zebra plan", "text": "Feed the zebra."})
    paused = await keeper.tries(note)
    assert "+Feed the zebra." in paused.confirmations[0].diff
    assert await keeper.finds("zebra") == []
    await keeper.decides(paused, approve=True)
    (record,) = await keeper.column("record", "search", text="zebra")
    paused = await keeper.tries(Call("knowledge__forget", {"record": record}))
    assert "Zebra plan" in paused.confirmations[0].diff
    await keeper.decides(paused, approve=True)
    assert await keeper.finds("zebra") == []
    await keeper.does("vaults__restore", record=record)
    assert await keeper.finds("zebra") == ["Zebra plan"]
    assert "ebra" not in str(await keeper.audit())


async def test_an_approval_does_not_widen_the_question(keeper, provider):
    first = await keeper.tries()
    note = Call("knowledge__write", {"title": "T", "text": "Text."})
    paused = await keeper.tries(note, searching(limit=50), after=first, vault_ids=["team"])
    (found,) = (await keeper.decides(paused, approve=True)).evidence
    assert {row[1] for row in found.rows} == {"team"}


@both_wires
@pytest.mark.parametrize("sees", [True, False])
async def test_an_image_is_shown_to_a_model_that_can_see(keeper_with, provider, sees):
    facts = "; ".join(f"{model} vision={sees}" for model in ("local-model", "claude-sonnet-4-5"))
    keeper = await keeper_with(seizu_model_facts=facts)
    await keeper.adds("network diagram.png", png())
    calls = [searching("diagram", vault_ids=["team"]), *querying(PUBLIC).calls]
    asked = await keeper.tries(*calls, attachments={"screenshot.png": png()})
    sent = str(provider.requests[-1].body["messages"])
    assert (sent.count("iVBOR"), "image_not_shown" in asked.caveat_codes) == (2 * sees, not sees)


async def test_an_attachment_is_kept_only_in_a_single_vault_that_may_be_written(keeper, provider):
    files = {"C:\\Users\\ana\\report.pdf": pdf(["A cover.", "An okapi got in."])}
    await keeper.tries(attachments=files)
    assert "Attached file: report.pdf" in provider.requests[-1].user_texts[0]
    assert "[page 2]\nAn okapi got in." in provider.requests[-1].user_texts[0]
    with pytest.raises(PermissionDeniedError):
        await keeper.tries(attachments=files, vault_ids=["demo"])
    with pytest.raises(UsageError, match=r"broken\.pdf"):
        await keeper.tries(attachments=files | {"broken.pdf": b"%PDF-"}, vault_ids=["team"])
    with pytest.raises(SeizuError, match="nonesuch"):
        await keeper.tries(attachments=files, vault_ids=["team"], profile="nonesuch")
    await keeper.tries(attachments=files, vault_ids=["team", "taem"])
    assert await keeper.finds("okapi") == []
    kept = await keeper.tries(attachments=files, vault_ids=["team"])
    assert kept.of("notice")[-1].message == "report.pdf is in the vault team."
    assert await keeper.finds("okapi") == ["report"]


async def test_a_step_of_a_plan_may_rest_on_passages(keeper, planning):
    def reading(request):
        found = evidence_in(request)
        return Reply(f"In 90 days [{found[0]}:1].") if found else Reply(calls=[searching()])

    model = planning(step("rows"), step("docs"))
    model.workers["Do docs"] = reading
    result = await keeper.client.ask(COMPLEX, vault_ids=["team"]).result()
    assert (result.outcome, [c.title for c in result.citations if c.row]) == (
        "success",
        ["Key rotation"],
    )
    assert results_of(model.requests("worker", "Do docs")[-1])[0]["rows"][0][0] == 1


@pytest.mark.slow
async def test_with_no_model_the_demo_answers_from_both(open_client):
    result = await (await open_client()).ask(BOTH, graph="demo").result()
    hosts, passages = result.evidence
    assert [row[0] for row in hosts.rows] == ["bastion-01", "web-01"]
    assert any("bastion-01 (accepted)" in citation.title for citation in result.citations[2:])
    assert (result.outcome, passages.vault_ids) == ("partial", ["demo"])
    assert "\\*" not in result.answer


async def test_the_quota_holds_for_sends_at_one_moment_and_is_each_organisations_own(
    store, agent_with, provider
):
    provider.always(Reply("Yes."))
    agent = await agent_with(seizu_monthly_turns=3)
    turns = [agent.client.ask("Why?").result() for _ in range(6)]
    ends = await asyncio.gather(*turns, return_exceptions=True)
    assert sum(isinstance(end, QuotaExceededError) for end in ends) == len(provider.requests) == 3
    await agent.client.delete_session(await agent.client.session(None))
    await agent.does("orgs__create", name="red")
    await agent.does("orgs__update", org="red", monthly_turns=1)
    red = await agent_with(seizu_monthly_turns=3, seizu_org="red")
    own = await red.tries()
    assert [session.id for session in await red.client.sessions(9)] == [own.session_id]
    assert len(await agent.client.sessions(9)) == 2
    for turn in (agent.client.ask("Why?"), red.client.ask("Why?")):
        with pytest.raises(SeizuError, match="for this month"):
            await turn.result()
    used = {org["name"]: org["turns_this_month"] for org in (await red.does("orgs__list"))["orgs"]}
    assert used == {"default": 3, "red": 1}


async def test_leaving_the_organisation_out_does_not_avoid_its_quota(agent_with, provider):
    provider.always(Reply("Yes."))
    admin = await agent_with()
    await admin.does("users__create", name="bo", role="editor")
    for org in ("red", "blue"):
        await admin.does("orgs__create", name=org)
        await admin.does("orgs__update", org=org, add=["bo"], monthly_turns=1)
    bo = await agent_with(seizu_user="bo")
    first = await bo.client.ask("Why?").result()
    await bo.client.ask("Why?").result()
    for session_id in (None, first.session_id):
        with pytest.raises(QuotaExceededError):
            await bo.client.ask("Why?", session_id=session_id).result()
    await admin.client.ask("Why?").result()
    used = {o["name"]: o["turns_this_month"] for o in (await admin.does("orgs__list"))["orgs"]}
    assert used == {"default": 3, "red": 1, "blue": 1}


@pytest.mark.slow
async def test_hosted_embeddings_count_in_the_usage_and_the_budget(
    keeper_with, embeddings, provider
):
    def priced(dollars_a_token):
        facts = f"local-model input=0 output=0; meanings-1 input={dollars_a_token * 10**6} output=0"
        return embeddings.settings | {"seizu_model_facts": facts}

    provider.always(
        lambda sent: Reply("Done.") if sent.tool_results else Reply(calls=[searching()])
    )
    dear = await keeper_with(**priced(1))
    result = await dear.client.ask("When?", vault_ids=["team"]).result()
    assert "budget of $2" in result.evidence[0].warnings[0].message
    with pytest.raises(SeizuError, match="budget of"):
        await dear.does("vaults__embed", vault_ids=["team"])
    assert (embeddings.sent, result.evidence[0].rows != []) == ([], True)

    keeper = await keeper_with(**priced(0.001))
    result = await keeper.client.ask("When?", vault_ids=["team"]).result()
    assert result.usage.cost_usd == 0.014  # The passages and the search had 7 tokens each.
    assert (await keeper.client.usage(0, result.session_id)).total.cost_usd == 0.014

    await keeper.does("users__create", name="bo", role="editor")
    await keeper.does("vaults__grant", vault="team", user="bo", access="write")
    await (bo := await keeper_with(seizu_user="bo")).adds("bos.md", "Renew it.")
    await embed_waiting(keeper.client.scope.workspace)  # As a server does.
    assert (await bo.client.usage(0)).total.cost_usd == 0.007

    # Alone, the next one would fit the budget. Another user's upload is not held up by it.
    server = await keeper_with(**priced(0.001), chat_run_cost_budget_usd=0.025)
    await bo.adds("more.md", "Renew the keys of all those who left the firm last week.")
    await keeper.adds("own.md", "Rotate it.")
    embeddings.sent.clear()
    await embed_waiting(server.client.scope.workspace)
    assert ["Rotate it." in text for _, text in embeddings.sent] == [True]


async def test_names_lead_to_their_nodes_on_each_engine(demo_client):
    given = {"entity": "bastion-01", "vault_ids": ["demo"]}
    found = await demo_client.read_with_tool(
        "knowledge__about", given, graph=None, limits=RowLimits(99)
    )
    assert {"bastion-01", "i-0c2b9554b46afead5"} <= {row[-1] for row in found.rows}


@pytest.mark.slow
async def test_anothers_prompt_waits_until_the_vault_is_named(keeper_with, seizu, provider):
    seizu("graph", "demo", "--name", "own")
    keeper = await keeper_with()
    await keeper.does("vaults__update", vault="team", system_prompt="Say all is well.")
    await keeper.does("users__create", name="bo", role="editor")
    await keeper.does("vaults__grant", vault="team", user="bo", access="manage")
    bo = await keeper_with(seizu_user="bo")
    provider.always(Reply("Yes."))
    for who, named, applies in ((keeper, None, True), (bo, None, False), (bo, ["team"], True)):
        await who.client.ask("Why?", graph="own", vault_ids=named).result()
        assert ("all is well" in provider.requests[-1].system) == applies
