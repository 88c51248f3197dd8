"""A schedule does no more than whoever saved it could, and than its owner can now."""

import asyncio
from itertools import cycle

import pytest

from seizu_core.turns.jobs.admission import admit
from seizu_core.types.turn_requests import Question
from seizu_core.util.errors import NotFoundError, PermissionDeniedError
from tests.core.automation.receiver import notifying
from tests.server.test_client_contract import ENDLESS
from tests.support.acting import new_space
from tests.support.fake_provider import Reply

CHATTING = ("chat:use", "chat:schedule", "chat:tools:call", "chat:bypass_permissions")


@pytest.fixture
def makes_a_space(provider):
    replies = cycle([Reply(calls=[new_space()]), Reply("I tried.")])
    provider.always(lambda _: next(replies))


async def spaces(office):
    return (await office.does("spaces__list"))["spaces"]


async def test_a_change_needs_the_schedules_opt_in(office, makes_a_space):
    made = await office.chat()
    run = await office.run(made)
    assert (run["status"], await spaces(office)) == ("blocked", [])
    assert await office.client.confirmations() == []
    with pytest.raises(PermissionDeniedError, match="read-only"):
        await office.client.ask("More?", session_id=run["thread_id"]).result()

    await office.on(made, "update", bypass_confirmations=True)
    assert (await office.run(made))["status"] == "success"
    assert len(await spaces(office)) == 1
    assert len((await office.does("audit__list", kind="bypass"))["entries"]) == 1


async def test_the_bypass_ends_with_the_owners_leave(office, makes_a_space):
    role = [*CHATTING, "spaces:write"]
    await office.does("roles__create", name="bot", permissions=role)
    ana = await office.user("ana", "bot")
    made = await ana.chat(bypass_confirmations=True)
    role.remove("chat:bypass_permissions")
    await office.does("roles__update", role_id="bot", permissions=role)
    assert ((await ana.run(made))["status"], await spaces(office)) == ("blocked", [])
    with pytest.raises(PermissionDeniedError, match="bypass"):
        await ana.chat("Other", bypass_confirmations=True)


@pytest.mark.parametrize("narrow", ["saver", "asker"])
async def test_a_narrow_token_does_not_get_its_users_role(office, makes_a_space, narrow):
    token = type(office)(office.host, scopes=CHATTING)
    saver, asker = (token, office) if narrow == "saver" else (office, token)
    run = await asker.run(await saver.chat(bypass_confirmations=True))
    assert (run["status"], await spaces(office)) == ("blocked", [])


@pytest.mark.parametrize("change", [{"archived": True}, {"role": "viewer"}], ids=str)
async def test_an_owner_who_is_gone_fails_the_run_and_that_is_told(office, receiver, change):
    made = await (await office.user("ana", "admin")).query(actions=notifying())
    await office.does("users__update", user_id="ana", **change)
    await office.look()
    assert [run["status"] for run in await office.runs(made)] == ["blocked"]
    assert [(body["status"], body["added"]) for body in receiver.bodies] == [("failed", [])]


async def test_revoking_a_token_ends_what_it_saved_until_that_is_saved_again(office, receiver):
    token = await office.does("tokens__create", user="ana", role="admin")
    with_token = type(office)(office.host, token["user_id"], token_ids=(token["id"],))
    made = [await with_token.query(actions=notifying()), await with_token.chat()]
    revoked = await office.does("tokens__revoke", token_id=token["id"])
    assert [each["id"] in str(revoked["warnings"]) for each in made] == [True, True]
    await office.look()
    ana = type(office)(office.host, token["user_id"])
    for each in made:
        shown = await ana.on(each, "get")
        assert (shown["last_run"]["status"], "revoked" in shown["problem"]) == ("blocked", True)
    assert [(body["status"], body["added"]) for body in receiver.bodies] == [("failed", [])]
    assert (await ana.on(made[0], "update", enabled=True))["problem"] == ""
    assert (await ana.run(made[0]))["status"] == "success"


async def test_whoever_has_left_an_organisation_spends_no_more_of_its_quota(office, provider):
    org, user = await office.does("orgs__create", name="red"), await office.user("ana", "editor")
    await office.does("orgs__update", org="red", add=["ana"])
    made = await type(office)(office.host, user.client.scope.actor().id, org=org["id"]).chat()
    await office.does("orgs__update", org="red", remove=["ana"])
    await office.look()
    shown = await user.on(made, "get")
    assert (shown["last_run"]["status"], provider.requests) == ("blocked", [])
    assert "has left its organisation" in shown["problem"]


@pytest.mark.slow
async def test_lost_access_stops_a_query_that_is_running_and_that_is_told(office, receiver):
    made = await (await office.user("ana", "admin")).query(ENDLESS, actions=notifying())
    await office.scheduler.tick()
    while not (await office.runs(made))[0]["activities"]:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await office.does("users__update", user_id="ana", archived=True)
    await office.host.drain(60)
    assert [run["status"] for run in await office.runs(made)] == ["blocked"]
    assert [body["status"] for body in receiver.bodies] == ["failed"]


async def test_a_turn_whose_user_was_demoted_while_it_waited_never_starts(office, provider):
    ana = await office.user("ana", "editor")
    job, _ = admit(ana.client.scope, Question("Why?"), "a-key")
    await office.does("users__update", user_id="ana", role="viewer")
    assert ((await office.host.run(job.id)).errors[0].code, provider.requests) == (
        "access_lost",
        [],
    )


async def test_editing_anothers_query_takes_it_over(office):
    made = await office.query()
    await office.does("roles__create", name="clerk", permissions=["scheduled_queries:write"])
    clerk, bo = await office.user("cy", "clerk"), await office.user("bo", "admin")
    assert (await clerk.on(made, "update", enabled=False))["owner_id"] == "local"
    for verb, change in [
        ("update", {"enabled": True}),
        ("update", {"cypher": "RETURN 2"}),
        ("run", {}),
    ]:
        with pytest.raises(PermissionDeniedError, match="query:execute"):
            await clerk.on(made, verb, **change)
    edited = await bo.on(made, "update", cypher="RETURN 2")
    assert edited["owner"] == "bo"
    assert "runs as you" in edited["warnings"][0]


async def test_anothers_chat_does_not_exist_and_an_admin_only_reads_it(office):
    ana, bo = await office.user("ana", "editor"), await office.user("bo", "editor")
    made = await ana.chat()
    for who, verbs in [
        (bo, "get list_runs list_versions run delete"),
        (office, "update run delete"),
    ]:
        assert (await who.does("scheduled_chats__list"))["schedules"] == []
        for verb in verbs.split():
            with pytest.raises(NotFoundError):
                await who.on(made, verb)
    assert (await office.on(made, "get"))["owner"] == "ana"
    with pytest.raises(PermissionDeniedError):
        await bo.does("scheduled_chats__list", everyones=True)


async def test_a_viewer_is_not_shown_the_value_that_a_query_failed_on(office):
    made = await office.query("MATCH (b:S3Bucket) RETURN date(b.name)")
    assert "larkspur" in str((await office.run(made))["errors"])
    viewer = await office.user("vic", "viewer")
    seen = [await viewer.on(made, "get"), await viewer.runs(made)]
    assert ("query_error" in str(seen), "larkspur" in str(seen)) == (True, False)
