"""Who may use which route, and the limits on all of them."""

import re

import httpx
import pytest

from seizu_core.agent.tool_groups import REGISTRY
from tests.server.test_client_contract import ENDLESS
from tests.server.test_turns import code_of, until_text
from tests.support.acting import CONFIG, new_space
from tests.support.asking import PUBLIC, querying
from tests.support.fake_provider import Reply
from tests.support.serving import run_apart
from tests.support.waiting import wait_until

OPEN = {"/healthz", "/readyz", "/api/v1/config"}
FOR_ANY_USER = {"GET /metrics", "GET /me", "GET /tools", "GET /usage", "GET /graph"}
OWNED = r"\{(thread|turn|confirmation|batch|report|vault|document)_id\}|/chat/schedules/\{"
PROFILE = {"name": "p", "primary": {"model_id": "m"}}
DAILY = {"type": "cron", "cron": "0 9 * * *"}
BODIES = {
    r"/turns$": {"idempotency_key": "a-long-key", "message": "Why?"},
    r"/fork$": {"through_turn": 1, "title": "t"},
    r"/sessions/\{thread_id\}$": {"title": "t"},
    r"/acceptance$": {"reason": "Known.", "until": "30d"},
    r"/decision$": {"decision": "approved"},
    r"/response$": {"action": "decline"},
    r"/workflows(/\{\w+\})?$": {"name": "w", "stages": [{"activities": [{"type": "log"}]}]},
    r"/restore$": {"version": 1},
    r"/model-profiles(/\{profile_id\})?$": PROFILE,
    r"/queries": {"query": PUBLIC},
    r"/reports.*/versions$": {"config": CONFIG},
    r"/(reports|users)$": {"name": "n"},
    r"/vaults$": {"name": "n"},
    r"/grants/": {"access": "read"},
    r"/documents$": {"name": "a.md", "content_base64": "QQ=="},
    r"/search$": {"query": "keys"},
    r"/completions$": {"message": "Why?"},
    r"/tokens$": {"user": "eve"},
    r"/(call|preview)$": {"arguments": {"name": "n"}},
    r"/chat/schedules(/\{schedule_id\})?$": {"name": "s", "prompt": "Why?", "schedule": DAILY},
    r"/scheduled-queries(/\{\w+\})?$": {"name": "s", "cypher": PUBLIC, "schedule": DAILY},
}


def operations(url):
    paths = httpx.get(f"{url}/openapi.json").json()["paths"]
    return [(verb.upper(), path, spec) for path in paths for verb, spec in paths[path].items()]


def test_every_route_refuses_no_token_a_wrong_user_and_a_low_role(alone, provider):
    provider.script(querying(PUBLIC), Reply(calls=[new_space()]))
    ana = alone.start().api()
    (asked,) = ana.result(turn := ana.start())["confirmations"]
    run_apart(alone.operator, "roles__create", name="nothing", permissions=[])
    ids = turn | {name: asked[name] for name in ("confirmation_id", "batch_id")}
    ids |= {"report_id": ana.post("/reports", json={"name": "Mine"}).json()["id"]}
    ids |= {"vault_id": ana.post("/vaults", json={"name": "mine"}).json()["id"]}
    note = ana.post(f"/vaults/{ids['vault_id']}/documents", json=BODIES["/documents$"])
    chat = ana.post("/chat/schedules", json={"name": "s", "prompt": "Why?", "schedule": DAILY})
    ids |= {"document_id": note.json()["id"], "schedule_id": chat.json()["id"]}
    ids |= {"evidence_id": "E1", "version": 1, "name": "spaces__create", "graph": "demo"}
    alone.api("bob").post("/vaults", json={"name": "bobs"})
    callers = {
        "no token": httpx.Client(),
        "a wrong token": alone.api(token=ana.token[:-3] + "abc"),
        "another user": alone.api("bob"),
        "a viewer": alone.api("vic", "viewer"),
        "no permission": alone.api("nia", "nothing"),
    }
    for method, path, spec in operations(alone.url):
        query = {
            p["name"]: ids[p["name"]]
            for p in spec.get("parameters", ())
            if p["in"] == "query" and p["required"]
        }
        url = alone.url + re.sub(r"\{(\w+)\}", lambda name: str(ids.get(name[1], "other")), path)
        body = next((body for ending, body in BODIES.items() if re.search(ending, path)), {})
        route = f"{method} {path.removeprefix('/api/v1')}"
        wanted = dict.fromkeys(("no token", "a wrong token"), 200 if path in OPEN else 401)
        wanted["no permission"] = 200 if path in OPEN or route in FOR_ANY_USER else 403
        if "thread_id" in query or re.search(OWNED, path):
            wanted["another user"] = 404
        if re.search(r" /(model-profiles|tokens|audit|queries)|(POST|PATCH) /users", route):
            wanted["a viewer"] = 403
        if route.endswith("/acceptance"):
            wanted["a viewer"] = 403
        sent = {"params": query, "json": body if "requestBody" in spec else None}
        found = {who: callers[who].request(method, url, **sent).status_code for who in wanted}
        assert found == wanted, route
    bob = callers["another user"]
    for path in ("/confirmations", "/chat/standing", "/usage"):
        assert bob.get(path, params={"thread_id": turn["thread_id"]}).status_code == 404
    assert bob.send_turn(None, resume_confirmation_id=asked["id"]).status_code == 404
    for path in ("sessions", "questions"):
        assert bob.get(f"/chat/{path}").json()[path] == []
    assert ana.get(f"/confirmations/{asked['id']}").json()["status"] == "pending"
    assert len(ana.history(turn)) == 2
    for tool in REGISTRY.built_in_tools():
        path = f"/tools/{tool.spec.name}/call"
        refusal = 400 if tool.spec.name.startswith("sandbox__") else 403  # Only a chat has those.
        assert callers["no permission"].post(path, json={}).status_code == refusal, path
        assert ana.post(path, json={}).status_code < 500, path


def test_a_token_is_hashed_scoped_and_ends(alone, seizu, home):
    alone.start()
    made = seizu("tokens", "create", "ana", "--role", "editor", "--scope", "query:execute")
    scoped, whole = alone.api(token=made.out.strip()), alone.api()
    assert made.out == f"{scoped.token}\n"
    assert scoped.post("/queries", json={"query": PUBLIC}).status_code == 200
    assert code_of(scoped.send_turn()) == (403, "permission_denied")
    assert code_of(whole.send_turn(model="dear/model")) == (403, "permission_denied")
    viewing = {"headers": {"X-Seizu-Role": "viewer"}, "json": {"query": PUBLIC}}
    assert whole.post("/queries", **viewing).status_code == 403
    assert seizu("tokens", "create", "ana", "--role", "admin").code == 2

    run_apart(alone.operator, "users__update", user_id="ana", role="admin")
    assert whole.get("/me").json()["role"] == "seizu-editor"
    brief = alone.api(expires_in_days=0.00001)
    wait_until(lambda: "expired" in brief.get("/me").text)
    assert seizu("tokens", "revoke", scoped.token).code == 0
    assert "revoked" in scoped.get("/me").json()["error"]["message"]
    states = [each["state"] for each in seizu("tokens", "--json").json]
    assert states == ["expired", "active", "revoked"]
    run_apart(alone.operator, "users__update", user_id="ana", archived=True)
    assert whole.get("/me").status_code == 403
    kept = (
        b"".join(file.read_bytes() for file in home.glob("seizu.db*")) + alone.server.log.encode()
    )
    assert scoped.token[-40:].encode() not in kept


def test_a_client_can_name_only_the_graphs_that_are_offered(alone, seizu, provider):
    for name in ("shared", "private"):
        assert seizu("graph", "demo", "--name", name).code == 0
    api = alone.start(seizu_served_graphs="shared").api(role="admin")
    own_listener = provider.url.replace("http", "bolt")
    for graph, status in (("shared", 200), ("private", 404), ("../x", 404), (own_listener, 404)):
        assert api.post("/queries", json={"query": PUBLIC, "graph": graph}).status_code == status
        made = api.post("/chat/sessions", json={"graph": graph})
        assert made.status_code == status + (status == 200)
    assert api.get("/me").json()["graphs"] == ["seizu-demo", "shared"]


def test_size_time_and_turns_are_limited(alone, provider):
    provider.always(Reply("So far", stall=True))
    limits = {"seizu_max_body_bytes": 2000, "seizu_max_turns_per_user": 2, "seizu_max_turns": 3}
    ana, bob = alone.start(api_request_timeout=6, **limits).api(), alone.api("bob")
    assert code_of(ana.send_turn("x" * 2000)) == (413, "too_large")
    assert ana.post("/queries", content=iter([b" " * 1500] * 2)).status_code == 413
    for body in (b"{", b'{"query": NaN}', b"\xff", b"[" * 99 + b"]" * 99):
        assert code_of(ana.post("/queries", content=body)) == (400, "usage")
    assert code_of(ana.send_turn(bypass_confirmation=True)) == (422, "usage")

    first, _ = ana.start(), ana.start()
    assert "You have 2 turns" in ana.send_turn().text
    bob.start()
    assert code_of(bob.send_turn()) == (429, "too_busy")
    following = ana.events(first)
    next(following)
    assert code_of(ana.post("/queries", json={"query": ENDLESS})) == (504, "request_timeout")
    until_text(ana, first)
    metrics = ana.get(f"{alone.url}/metrics").text
    assert 'seizu_turns{state="running"} 3.0' in metrics
    assert 'route="/api/v1/queries",status="504"} 1.0' in metrics
    ana.post(f"/chat/turns/{first['turn_id']}/cancel")
    assert [*following][-1]["type"] == "done"
    bob.start()


def test_the_rate_is_limited_for_each_user_and_chat_and_mcp_can_be_turned_off(alone, seizu):
    ana = alone.start(seizu_requests_per_minute=3, chat_enabled=False, mcp_enabled=False).api()
    assert [ana.get("/me").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert 0 < int(ana.get("/me").headers["Retry-After"]) <= 20
    stranger = alone.api(token="seizu_guess")
    assert [stranger.get("/me").status_code for _ in range(4)] == [401, 401, 401, 429]
    config = ana.get("/config").json()
    assert (any(config["features"].values()), config["keepalive_seconds"]) == (False, 15)
    assert alone.api("cat").post(f"{alone.url}/mcp", json={}).status_code == 404
    assert not [path for _, path, _ in operations(alone.url) if "/chat/" in path]
    env = alone.client_env("bob")
    assert seizu("query", PUBLIC, **env).code == 0
    assert "CHAT_ENABLED" in seizu("ask", "Why?", **env).err


@pytest.mark.parametrize(
    ("args", "env", "said"),
    [
        (("serve", "--host", ""), {}, "--host is empty"),
        (("serve", "--graph", "nope", "--port", "0"), {}, "nope"),
        (("serve", "--port", "0"), {"CHAT_LLM_MODEL": "openai/gpt-5"}, "needs an API key"),
        (("worker",), {}, "TEMPORAL_ADDRESS"),
        (("sessions",), {"SEIZU_DATABASE_URL": "mysql://a:hunter2!x@b/c"}, "not a PostgreSQL"),
        (("sessions",), {"SEIZU_DATABASE_URL": "postgres://a:h@hunter2!x@b/c"}, "%40"),
    ],
)
@pytest.mark.slow
def test_a_wrong_set_up_is_named(seizu, args, env, said):
    ran = seizu(*args, **env)
    assert (ran.code, said in ran.err, "hunter2" in ran.err) == (2, True, False)
