"""/mcp on real servers."""

import asyncio

import httpx
import pytest

from tests.server.test_client_contract import ENDLESS
from tests.support.acting import new_space
from tests.support.asking import PUBLIC, PUBLIC_ROWS, querying
from tests.support.fake_provider import Reply
from tests.support.identity_provider import IdentityProvider
from tests.support.mcp_clients import DISMISSED, GENERATIONS, NO, YES, User, over_http
from tests.support.vaults import KEYS, encoded
from tests.support.waiting import wait_until

SKILL = "security_graph__internet_exposure"
METADATA = "/.well-known/oauth-protected-resource/mcp"


async def test_any_server_can_take_any_request(deployment, provider):
    urls = (deployment.start().url, deployment.serve().url)
    api = deployment.api()
    for mode in GENERATIONS:
        provider.script(querying(PUBLIC), Reply(calls=[new_space(f"{mode} 2")]), Reply("3 [E1]."))
        user = User(YES, NO, DISMISSED, YES)
        async with over_http(api.token, *urls, mode=mode, user=user) as host:
            assert "ask" in await host.names()
            assert (await host.gets("graph__query", query=PUBLIC))["rows"] == PUBLIC_ROWS
            assert SKILL in [prompt.name for prompt in (await host.list_prompts()).prompts]
            assert (await host.get_prompt(SKILL)).messages
            await host.gets("spaces__create", name=f"{mode} 1")
            assert f"+name: {mode} 1" in user.shown[0]
            assert "Not today." in (await host.is_refused("spaces__create", name=mode))["message"]
            waiting = await host.gets("spaces__create", name=f"{mode} 3")
            answered = await host.gets("ask", question="Count them, and make a space")
            assert (answered["answer"], len(answered["changes"])) == ("3 [E1].", 1)
            await _stops_when_cancelled(host, api, provider)

        api.post(f"/confirmations/{waiting['id']}/decision", json={"decision": "approved"})
        assert api.result(api.start(None, resume_confirmation_id=waiting["id"]))["changes"]
        async with over_http(api.token, *urls, mode=mode) as formless:
            assert (await formless.gets("spaces__create", name=f"{mode} 3"))["already_carried_out"]
            assert (await formless.gets("spaces__create", name=mode))["confirmation_required"]
            made = [name for name in await formless.spaces() if mode in name]
            assert made == [f"{mode} {number}" for number in (1, 2, 3)]


async def _stops_when_cancelled(host, api, provider):
    provider.script(Reply("So far", stall=True))
    told, sent = asyncio.Queue(), len(provider.requests)

    async def hear(_, __, message):
        told.put_nowait(message)

    call = asyncio.create_task(host.call_tool("ask", {"question": "Why?"}, None, hear))
    session = f"/chat/sessions/{(await told.get()).split()[-1]}"
    await asyncio.to_thread(wait_until, lambda: len(provider.requests) > sent)
    call.cancel()
    await asyncio.to_thread(wait_until, lambda: api.get(session).json()["run_status"] == "failure")


async def test_nobody_gets_more_than_over_rest(alone, provider):
    provider.script(Reply("Mine."), Reply("Nothing."))
    ana, url = alone.start(seizu_monthly_turns=2).api(), alone.url
    records = {}
    for name in ("open", "closed"):
        vault = ana.post("/vaults", json={"name": name}).json()["id"]
        sent = {"name": "keys.md", "content_base64": encoded(f"{KEYS}\n{name}")}
        records[name] = ana.post(f"/vaults/{vault}/documents", json=sent).json()["id"]
    report = ana.post("/reports", json={"name": "Mine"}).json()["id"]
    async with over_http(ana.token, url) as host:
        session = (await host.gets("ask", question="Whose?"))["session_id"]
        asked = await host.gets("spaces__create", name="Cloud")
        assert "closed" in (await host.gets("fetch", id=records["closed"]))["text"]

    callers = {
        "viewer": alone.api("vic", "viewer"),
        "limited": alone.api(vaults=["open"]),
        "other": alone.api("bob"),
    }
    saved_queries = ("access__can", "access__who_can", "access__paths")
    for who, api in callers.items():
        async with over_http(api.token, url, user=User()) as host:
            by_rest = {tool["name"] for tool in api.get("/tools?limit=1000").json()["tools"]}
            assert await host.names() - {"ask", "search", "fetch", *saved_queries} < by_rest
            assert (await host.gets("queries__run", name="freshness__last_sync"))["rows"]
            await host.is_refused("fetch", id=records["closed"])
            found = {each["id"] for each in (await host.gets("search", query="rotate"))["results"]}
            assert found & {*records.values()} == ({records["open"]} if who == "limited" else set())
            refusal = await host.is_refused("ask", question="And?", session_id=session)
            assert refusal["code"] == "not_found"
            stolen = await host.call_tool(
                "ask", {"question": "?"}, input_responses={asked["id"]: YES}
            )
            assert "no confirmation" in stolen.content[0].text
            if who != "limited":
                assert (await host.is_refused("reports__get", report_id=report))[
                    "code"
                ] == "not_found"
            if who == "viewer":
                for tool in ("graph__query", "spaces__create"):
                    assert (await host.is_refused(tool))["code"] == "permission_denied"
        reply = {"jsonrpc": "2.0", "id": f"approve-{asked['id']}", "result": YES.model_dump()}
        headers = {"Mcp-Session-Id": "forms-1", "Accept": "application/json, text/event-stream"}
        assert api.post(f"{url}/mcp", json=reply, headers=headers).status_code == 202
    assert ana.get(f"/confirmations/{asked['id']}").json()["status"] == "pending"
    refused = alone.api("root", "admin").get("/audit", params={"kind": "refusal"}).json()["entries"]
    assert {each["session_id"] for each in refused} == {"mcp"}

    async with over_http(ana.token, url) as host:
        await host.gets("ask", question="And?")
        assert (await host.is_refused("ask", question="And?"))["code"] == "quota_exceeded"
    async with over_http(ana.token, url, path="/mcp?graph=private") as host:
        with pytest.raises(Exception, match="does not offer that graph"):
            await host.names()


async def test_the_door_is_the_same_and_leads_to_the_issuer(alone):
    own = {"mcp_public_url": "https://seizu.example/mcp", "mcp_allowed_origins": "app://editor"}
    limits = {"seizu_max_body_bytes": 2000, "api_request_timeout": 5, "chat_enabled": False}
    with IdentityProvider() as issuer:
        url = alone.start(**issuer.settings, **own, **limits).url
        api = alone.api(token=issuer.bearer())
        assert api.get("/me").status_code == 200
    ping, accept = (
        {"jsonrpc": "2.0", "id": 1, "method": "ping"},
        "application/json, text/event-stream",
    )

    def post(sender=api, body=ping, **headers):
        return sender.post(f"{url}/mcp", json=body, headers={"Accept": accept, **headers})

    pointer = f'resource_metadata="https://seizu.example{METADATA}"'
    assert post(httpx).headers["WWW-Authenticate"] == f'Bearer realm="seizu", {pointer}'
    wrong = post(Authorization="Bearer seizu_guess")
    assert (wrong.status_code, "invalid_token" in wrong.headers["WWW-Authenticate"]) == (401, True)
    metadata = (await asyncio.to_thread(httpx.get, url + METADATA)).json()
    assert metadata["resource"] == own["mcp_public_url"]
    assert metadata["authorization_servers"] == [issuer.url]
    wait_until(lambda: post().status_code == 200)  # The first one loads the SDK.
    assert [post(Origin=each).status_code for each in ("app://editor", url)] == [200, 403]
    assert [post(body=each).status_code for each in ("x" * 2000, [], {"id": []})] == [413, 400, 400]
    assert api.get(f"{url}/mcp").status_code == 405
    assert "POST /mcp 403" in alone.server.log

    async def slowly():
        await asyncio.sleep(limits["api_request_timeout"] + 0.1)
        return YES

    async with over_http(api.token, url, mode="legacy", user=User(slowly, DISMISSED)) as host:
        assert "ask" not in await host.names()
        assert "There is no tool" in (await host.is_refused("ask", question="Why?"))["message"]
        assert (await host.gets("spaces__list"))["spaces"] == []
        made, endless = await asyncio.gather(
            host.gets("spaces__create", name="Cloud"),
            host.is_refused("graph__query", query=ENDLESS),
        )
        assert (made["changed"], endless["code"]) == (True, "request_timeout")
        assert "CHAT_ENABLED" in (await host.is_refused("spaces__create", name="Two"))["hint"]
