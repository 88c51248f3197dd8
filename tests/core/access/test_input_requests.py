"""A tool call that waits for the user's input."""

import pytest

from seizu_core.access.tokens import Tokens
from seizu_core.client.local import LocalClient
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types.forms import asks_for_secret, checked_content, fields_of
from seizu_core.util.errors import BlockedError, NotFoundError, UsageError
from tests.support.acting import new_space
from tests.support.asking import PUBLIC, Asked, querying
from tests.support.fake_provider import Call, Reply
from tests.support.mcp_servers import FORM, Tickets, saying
from tests.support.planning import COMPLEX, statuses, step

FILLED = {"project": "okapi", "days": 3}


def ticket(name, **arguments):
    return Call(f"ext__tickets__{name}", arguments)


def form(**properties):
    return {"type": "object", "properties": properties}


@pytest.fixture
def tickets(tmp_path):
    with Tickets(tmp_path) as server:
        yield server


@pytest.fixture
def asker_with(agent_with, tickets):
    return lambda **settings: agent_with(**tickets.settings() | settings)


async def submits(agent, paused, content=FILLED):
    (request,) = paused.input_requests
    await agent.client.answer_input(request.id, "accept", content)
    return Asked([event async for event in agent.client.resume(request.id)])


@pytest.mark.slow
async def test_a_paused_turn_ends_with_the_token_that_began_it(asker_with, tickets):
    agent = await asker_with()
    made, own = await agent.does("tokens__create", user="local"), agent.client
    identity = Tokens(own.scope.database).identity(made["token"])
    agent.client = LocalClient(ServerScope(own.scope.workspace, identity))
    paused = await agent.tries(ticket("ask_several"))
    agent.client = own
    await agent.does("tokens__revoke", token_id=made["id"])
    with pytest.raises(BlockedError, match="revoked"):
        await own.resume(paused.input_requests[0].id).result()


@pytest.mark.slow
async def test_a_call_goes_on_once_all_its_requests_are_answered(store, asker_with, tickets):
    agent = await asker_with()
    paused = await agent.tries(ticket("ask_several"), *querying(PUBLIC).calls)
    first, reason, url = paused.input_requests
    assert [event.input_request for event in paused.of("input_request")] == paused.input_requests
    assert (paused.outcome, url.host, len(paused.evidence)) == (
        "blocked",
        "login.tickets.example",
        1,
    )
    await agent.does("users__create", name="bo", role="admin")
    with pytest.raises(NotFoundError):
        await (await asker_with(seizu_user="bo")).client.answer_input(first.id, "cancel")

    client = (await asker_with()).client
    for wrong in ({}, FILLED | {"days": 0}, FILLED | {"other": 1}, FILLED | {"notify": "yes"}):
        with pytest.raises(UsageError):
            await client.answer_input(first.id, "accept", wrong)
    await client.answer_input(first.id, "accept", FILLED)
    await client.answer_input(reason.id, "decline")
    with pytest.raises(UsageError, match="already answered"):
        await client.answer_input(first.id, "cancel")
    with pytest.raises(UsageError, match=url.id):
        await client.resume(first.id).result()
    await client.answer_input(url.id, "accept")
    done = await client.resume(first.id).result()
    assert (done.outcome, [each.tool for each in done.evidence][1:]) == ("success", [first.tool])
    assert all(word in done.evidence[1].model_dump_json() for word in ("okapi", "decline"))
    assert tickets.steps == ["ask_several", "ask_several done"]
    assert {each.status for each in await client.input_requests()} == {"delivered"}
    assert "okapi" not in str(await agent.audit())
    with pytest.raises(BlockedError, match="already delivered"):
        await client.resume(first.id).result()


@pytest.mark.parametrize("bypass", [False, True])
async def test_consent_to_a_change_holds_while_it_asks(asker_with, tickets, bypass):
    agent = await asker_with()
    paused = await agent.tries(ticket("create_asking"), bypass_confirmations=bypass)
    paused = paused if bypass else await agent.decides(paused, True)
    assert (paused.confirmations, paused.changes) == ([], [])
    done = await submits(agent, paused)
    assert [change.consent for change in done.changes] == ["bypassed" if bypass else "approved"]
    assert tickets.steps == ["create_asking", "create_asking done"]


@pytest.mark.parametrize(
    ("old", "action", "calls", "caveats"),
    [
        (True, "accept", 2, {"call_repeated"}),
        (True, "cancel", 1, {"input_declined", "change_unknown", "change_failed"}),
        (False, "decline", 1, {"input_declined"}),
    ],
)
async def test_the_reader_learns_what_became_of_a_change(
    asker_with, tickets, old, action, calls, caveats
):
    agent, tickets.old = await asker_with(), old
    (asked,) = (
        await agent.tries(ticket("create_asking"), bypass_confirmations=True)
    ).input_requests
    await agent.client.answer_input(asked.id, action, FILLED if action == "accept" else None)
    done = await agent.client.resume(asked.id).result()
    assert {caveat.code for caveat in done.caveats} - {"no_evidence"} == caveats
    assert tickets.steps.count("create_asking") == calls


@pytest.mark.parametrize(("second", "outcome"), [("xz", "success"), ("bucket", "partial")])
async def test_only_the_same_call_makes_a_failed_one_good(
    asker_with, tickets, provider, second, outcome
):
    async def down_once(context, params):
        del tickets.replies["find"]
        return saying("It is down.", is_error=True)

    tickets.replies["find"] = down_once
    provider.script(
        *(Reply(calls=[ticket("find", text=text)]) for text in ("xz", second)), Reply("So [E1].")
    )
    assert (await (await asker_with()).client.ask("Any?").result()).outcome == outcome


async def test_a_second_round_and_a_question_that_sets_it_aside(asker_with, tickets):
    agent = await asker_with()
    again = await submits(agent, await agent.tries(ticket("ask_twice"), new_space()))
    assert ([each.message for each in again.input_requests], again.confirmations) == (["Why?"], [])
    await agent.tries(after=again)
    with pytest.raises(UsageError, match="expired"):
        await submits(agent, again, {"reason": "None."})
    assert (tickets.steps, await agent.names("spaces")) == (["ask_twice"], [])


async def test_an_expired_request_is_neither_answered_nor_replayed(asker_with):
    agent = await asker_with(seizu_input_ttl_seconds=0.001)
    paused = await agent.tries(ticket("ask_form"))
    with pytest.raises(UsageError, match="expired"):
        await submits(agent, paused)
    with pytest.raises(BlockedError, match="expired"):
        await agent.client.resume(paused.input_requests[0].id).result()


@pytest.mark.slow
async def test_only_the_step_that_asked_waits(asker_with, planning):
    agent, model = await asker_with(), planning(step("a"), step("b"))
    model.workers["Do a"] = lambda request: (
        Reply("It is so [E2].") if request.tool_results else Reply(calls=[ticket("ask_form")])
    )
    paused = await agent.client.ask(COMPLEX).result()
    assert statuses(paused) == {"a": "waiting", "b": "passed"}
    done = await submits(agent, paused)
    assert (done.outcome, len(model.requests("worker", "Do b"))) == ("success", 2)


@pytest.mark.slow
async def test_what_cannot_be_shown_safely_is_refused(asker_with):
    agent, text = await asker_with(), {"type": "string"}
    for call, cause in (
        (ticket("ask_form", schema=form(apiKey=text)), "a secret"),
        (ticket("ask_form", schema=form(inner=form())), "cannot be shown"),
        (ticket("ask_form", schema=form(**{f"f{n}": text for n in range(33)})), "32 fields"),
    ):
        asked = await agent.tries(call)
        assert (asked.outcome, asked.input_requests) == ("blocked", [])
        assert cause in asked.caveats[-1].message
    crowd = await agent.tries(*[ticket("ask_several")] * 6)
    assert (len(crowd.input_requests), "16 times" in crowd.caveats[-1].message) == (15, True)


@pytest.mark.parametrize(
    ("message", "field", "is_secret"),
    [
        ("", {"title": "Your API key"}, True),
        ("", {"title": "otp", "type": "integer"}, True),
        ("", {"format": "password"}, True),
        ("Please enter your GitHub token.", {}, True),
        ("", {"description": "Paste the verification code"}, True),
        ("Password for admin@db:", {}, True),
        ("", {"description": "Your GitHub personal access token"}, True),
        *(("", {"title": name}, True) for name in ("password1", "APIToken", "pass", "2FA")),
        ("", {"title": "max_tokens"}, False),
        ("Do not enter a password. Which project?", {}, False),
        ("Which secret is to be rotated?", {"title": "secret_name"}, False),
        ("Do not enter a password.", {"title": "Project key"}, False),
        ("", {"title": "Reset the password?", "type": "boolean"}, False),
    ],
)
def test_a_secret_is_told_by_its_wording(message, field, is_secret):
    assert asks_for_secret(message, fields_of(form(value={"type": "string"} | field))) == is_secret


def test_typed_values_become_those_of_the_form():
    fields = fields_of(FORM)
    typed = ("x", " HIGH", "3", "n")
    values = {field.name: field.parsed(text) for field, text in zip(fields, typed, strict=True)}
    assert [*checked_content(fields, values).values()] == ["x", "high", 3, False]
    for field, text in zip(fields, ("x" * 4097, "medium", "1.5", "perhaps"), strict=True):
        with pytest.raises(UsageError, match="must be"):
            field.parsed(text)
