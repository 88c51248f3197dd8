"""Vaults over HTTP."""

import io
import json
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from httpx_sse import connect_sse
from PIL import Image

from seizu_core.agent.tool_groups import REGISTRY
from seizu_core.types.api import MAX_FILE_BYTES
from tests.server.test_schedules import CHAT, created, ended
from tests.server.test_turns import code_of
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.vaults import encoded

ORG_OF = {"aardvark": "default", "badger": "default", "civet": "red", "dingo": "red"}
BY_RECORD = ("fetch", "references", "entities")
READS = {
    "search": {"text": "shared 10.9.9", "limit": 50},
    "list": {},
    "entities": {},
    "about": {"entity": "CVE-2024-3094"},
}
ROUNDS = 9


def filled(admin, name, number):
    """Every word that is a vault's own holds its name. All share a CVE, and link by one name."""
    made = {"headers": {"X-Seizu-Org": ORG_OF[name]}}
    vault = admin.post("/vaults", json={"name": name, "description": name}, **made).json()
    ids = []
    for kind in ("title", "trashed"):
        text = f"# {name} {kind}\n\nShared CVE-2024-3094 on {name}-host-01 and 10.9.9.{number}."
        sent = {"name": f"{kind}.md", "content_base64": encoded(f"{text} [x](title.md)")}
        ids.append(admin.post(f"/vaults/{vault['id']}/documents", json=sent, **made).json()["id"])
    assert admin.delete(f"/documents/{ids[1]}", **made).status_code == 204
    return {"id": vault["id"], "record": ids[0], "trashed": ids[1], "number": number}


def shuffle_access(admin, random, vaults):
    """Returns a token's settings, and the vaults that the rules say it reads."""
    is_red, role = random.random() < 0.5, random.choice(["viewer", "editor", "admin"])
    admin.patch("/users/eve", json={"role": role})
    moved = {"org": "red", "add" if is_red else "remove": ["eve"]}
    assert admin.post("/tools/orgs__update/call", json={"arguments": moved}).is_success
    active, readable = random.choice(["default", "red"]) if is_red else "default", set()
    for name, vault in vaults.items():
        grant, members = (random.choice(["none", "none", "read", "write"]) for _ in range(2))
        there = {"headers": {"X-Seizu-Org": ORG_OF[name]}}
        assert admin.put(
            f"/vaults/{vault['id']}/grants/eve", json={"access": grant}, **there
        ).is_success
        admin.patch(f"/vaults/{vault['id']}", json={"members": members}, **there)
        if ORG_OF[name] == active:
            readable |= {name} if {grant, members} != {"none"} else set()
        elif ORG_OF[name] == "red" and not is_red and grant != "none":
            readable.add(name)
    home = [name for name in vaults if ORG_OF[name] == "default"]
    limit = random.choice([None, None, random.sample(home, 1), home])
    token = admin.post("/tokens", json={"user": "eve", "vaults": limit}).json()["token"]
    return token, active, readable & set(limit or vaults)


def test_nothing_comes_from_outside_the_effective_vaults(store, alone, provider, embeddings):
    alone.start(seizu_graph="demo", seizu_requests_per_minute=10**6, **embeddings.settings)
    admin, random, sizes = alone.api(role="admin"), Random(9), set()
    admin.post("/tools/orgs__create/call", json={"arguments": {"name": "red"}})
    admin.post("/users", json={"name": "eve"})
    vaults = {name: filled(admin, name, number) for number, name in enumerate(ORG_OF, start=101)}
    calls = [Call(f"knowledge__{verb}", given) for verb, given in READS.items()]
    calls += [Call("knowledge__fetch", {"record": vault["record"]}) for vault in vaults.values()]
    provider.always(lambda request: Reply("Seen.") if request.tool_results else Reply(calls=calls))
    for _ in range(ROUNDS):
        token, active, readable = shuffle_access(admin, random, vaults)
        eve, named = alone.api(token=token), random.sample([*vaults], random.randint(1, 4))
        eve.headers["X-Seizu-Org"] = active
        scope, kept = [vaults[name]["id"] for name in named], readable & set(named)
        sizes.add(len(kept))

        def call(tool, eve=eve, **arguments):
            return eve.post(f"/tools/{tool}/call", json={"arguments": arguments})

        found = eve.post("/search", json={"query": "shared", "vault_ids": scope, "limit": 50})
        assert found.status_code == (200 if kept else 400)
        assert {hit["vault"] for hit in found.json().get("hits", ())} == kept
        listed = {v["name"]: v["documents"] for v in eve.get("/vaults").json()["vaults"]}
        assert {name: count for name, count in listed.items() if name != "demo"} == dict.fromkeys(
            readable, 1
        )
        counted = call("knowledge__entities", vault_ids=scope, kind="vulnerability").json()
        counts = [row[2] for row in counted.get("evidence", {}).get("rows", [])[:1]]
        assert counts == ([len(kept)] if kept else [])

        replies = [
            found,
            eve.get("/trash"),
            eve.get("/orgs"),
            call("vaults__embed", only_look=True),
        ]
        replies += [call(f"knowledge__{verb}", **given) for verb, given in READS.items()]
        for name, vault in vaults.items():
            by_id = [eve.get(f"/vaults/{vault['id']}{end}") for end in ("", "/documents")]
            by_id += [eve.get(f"/documents/{vault['record']}")]
            by_id += [call(f"knowledge__{verb}", record=vault["record"]) for verb in BY_RECORD]
            assert {reply.is_success for reply in by_id} == {name in readable}
            replies += by_id if name in readable else [*by_id, *changes_of(eve, call, vault)]
        sent = len(provider.requests)
        said = [
            eve.result(eve.start("What is shared?")),
            [r.body for r in provider.requests[sent:]],
        ]
        seen = json.dumps(said) + "".join(reply.text for reply in replies)
        for name in vaults.keys() - readable:
            assert name not in seen
            assert f"10.9.9.{vaults[name]['number']}" not in seen
    assert "-host-01" not in admin.get("/audit", params={"limit": 1000}).text
    assert sizes >= {0, 1, 2}
    assert {*READS, *BY_RECORD, "write", "forget"} == {
        n.split("__")[1] for n in REGISTRY.group("knowledge").tools
    }


def changes_of(eve, call, vault):
    replies = [
        eve.delete(f"/documents/{vault['record']}"),
        eve.post(f"/documents/{vault['trashed']}/restore"),
        call("knowledge__write", vault=vault["id"], title="T", text="Text."),
        call("vaults__digests", vault=vault["id"]),
        call("vaults__empty_trash", vault=vault["id"]),
    ]
    assert {reply.status_code for reply in replies} <= {403, 404}
    return replies


def test_a_completion_streams_the_five_events_within_the_quota(deployment, provider):
    search = Call("knowledge__search", {"text": "okapi"})
    provider.script(Reply("Look.", thinking="Hm", calls=[search]), Failure(400, "No."))
    provider.always(Reply("Yes."))
    api = deployment.start(seizu_monthly_turns=4).api()
    vault = api.post("/vaults", json={"name": "team"}).json()["id"]
    assert code_of(api.post("/chat/sessions", json={"vault_ids": ["x"]})) == (400, "no_valid_vault")
    session = api.post("/chat/sessions", json={"vault_ids": ["team"]}).json()
    assert session["vault_ids"] == [vault]
    files = [{"name": "a.md", "content_base64": encoded("An okapi.")}]
    body = {"message": "What got in?", "vault_ids": [vault], "attachments": files}
    with connect_sse(
        api, "POST", f"/chat/sessions/{session['id']}/completions", json=body
    ) as source:
        events = [sent.json() for sent in source.iter_sse() if sent.data]
    kinds = [*dict.fromkeys(event["type"] for event in events)]
    assert kinds == ["text", "tool_call", "tool_result", "error", "done"]
    assert "An okapi." in events[-3]["evidence"]["rows"][0]
    assert api.get(f"/chat/sessions/{session['id']}").json()["title"] == "What got in?"

    apis = [api, deployment.api(token=api.token, url=deployment.serve().url)]
    with ThreadPoolExecutor(8) as pool:
        replies = [*pool.map(lambda each: each.send_turn(), apis * 4)]
    assert sorted(reply.status_code for reply in replies) == [201] * 3 + [429] * 5
    keyless = deployment.serve(chat_llm_model="", chat_llm_base_url="")
    refused = deployment.api(url=keyless.url).post(
        f"/chat/sessions/{session['id']}/completions", json=body
    )
    assert refused.status_code == 503


def with_a_secret(api, name="team"):
    vault = api.post("/vaults", json={"name": name}).json()["id"]
    api.post(
        f"/vaults/{vault}/documents", json={"name": "a.md", "content_base64": encoded("okapi")}
    )
    return vault


def test_a_token_for_some_vaults_opens_no_session_that_had_more(alone, provider):
    note = Call("knowledge__write", {"title": "T", "text": "okapi", "vault": "team"})
    provider.always(Reply(calls=[note]))
    ana = alone.start(seizu_graph="demo").api("ana", "admin")
    with_a_secret(ana), with_a_secret(ana, "open")
    wide = ana.result(ana.start("Save it."))
    own = ana.post("/chat/sessions", json={"vault_ids": ["open"]}).json()["id"]
    token = ana.post("/tokens", json={"user": "ana", "vaults": ["open"]}).json()["token"]
    narrow, session = alone.api(token=token), wide["session_id"]
    assert [each["id"] for each in narrow.get("/chat/sessions").json()["sessions"]] == [own]
    for path in (
        f"/chat/sessions/{session}",
        f"/chat/turns/{wide['turn_id']}/stream",
        f"/confirmations/{wide['confirmations'][0]['id']}",
    ):
        assert (ana.get(path).status_code, narrow.get(path).status_code) == (200, 404), path
    drafting = {"arguments": {"session_id": session}}
    assert narrow.post("/tools/reports__create_from_session/call", json=drafting).status_code == 404


def test_an_admin_reads_no_vault_through_anothers_schedule(alone, provider):
    provider.script(Reply(calls=[Call("knowledge__search", {"text": "okapi"})]), Reply("An okapi."))
    ana = alone.start(seizu_graph="demo", seizu_schedule_poll_seconds=1).api("ana")
    admin, vault = alone.api("cy", "admin"), with_a_secret(ana)
    chat = created(ana, "/chat/schedules", CHAT)
    paths = (f"{chat}/runs/1", f"{chat}/sessions/{ended(ana, chat)['thread_id']}/history")
    assert all("okapi" in ana.get(path).text for path in paths)
    assert [admin.get(path).status_code for path in paths] == [403, 403]
    assert "okapi" not in admin.get(chat).text + admin.get(f"{chat}/runs").text
    ana.put(f"/vaults/{vault}/grants/cy", json={"access": "read"})
    assert all("okapi" in admin.get(path).text for path in paths)


def test_namesakes_are_not_guessed_at_and_a_grant_can_be_given_up(alone):
    admin = alone.start(seizu_graph="demo").api("cy", "admin")
    ana, bo = alone.api("ana"), alone.api("bo")
    vaults = [with_a_secret(ana), with_a_secret(bo)]
    for reply in (
        admin.delete("/vaults/team"),
        admin.post("/tokens", json={"user": "ana", "vaults": ["team"]}),
    ):
        assert all(vault in reply.text for vault in vaults)
    assert ana.put(f"/vaults/{vaults[0]}/grants/cy", json={"access": "read"}).is_success
    assert admin.post("/tools/vaults__leave/call", json={"arguments": {"vault": "team"}}).is_success
    assert admin.get(f"/vaults/{vaults[0]}/documents").status_code in (400, 404)


def test_whoever_has_left_an_organisation_cannot_go_on_in_its_sessions(alone, provider):
    provider.always(Reply("Yes."))
    admin, ana = alone.start(seizu_graph="demo").api("cy", "admin"), alone.api("ana")
    admin.post("/tools/orgs__create/call", json={"arguments": {"name": "red"}})
    admin.post("/tools/orgs__update/call", json={"arguments": {"org": "red", "add": ["ana"]}})
    session = ana.post("/chat/sessions", json={}, headers={"X-Seizu-Org": "red"}).json()["id"]
    admin.post("/tools/orgs__update/call", json={"arguments": {"org": "red", "remove": ["ana"]}})
    assert ana.send_turn(thread=session).status_code == 403


def test_a_server_takes_a_file_of_any_size_that_the_command_takes(alone, seizu, tmp_path):
    alone.start(seizu_embedding_model="none")
    env, api = alone.client_env(), alone.api()
    vault = api.post("/vaults", json={"name": "a/b"}).json()["id"]
    path = f"/vaults/{vault}/documents"
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    largest = picture.getvalue().ljust(MAX_FILE_BYTES, b"\0")  # Quick to read, unlike prose.
    (tmp_path / "big.png").write_bytes(largest)
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 and no more")

    ran = seizu("vault", "add", "a/b", tmp_path / "big.png", tmp_path / "bad.pdf", **env)
    assert "2 files: 1 added, 1 not read" in ran.err
    assert "bad.pdf is damaged" in ran.err

    as_json = {"name": "again.png", "content_base64": encoded(largest[: 13 * 2**20])}
    assert api.post(path, json=as_json).json()["status"] == "added"
    too_large = api.put(path, params={"name": "c.png"}, content=largest + b"\0")
    assert (code_of(too_large), "50 MiB" in too_large.text) == ((413, "too_large"), True)
    assert code_of(api.post("/queries", content=largest)) == (413, "too_large")

    with connect_sse(api, "PUT", path, params={"name": "a.md"}, content=b"# A\n\nB.") as source:
        first, *_, last = (sent.json() for sent in source.iter_sse())
    assert (first["type"], last["type"], last["result"]["title"]) == ("progress", "done", "A")


@pytest.mark.soak
def test_a_slow_upload_is_timed_out_only_by_silence(alone):
    api = alone.start(seizu_embedding_model="none", api_request_timeout=3).api()
    vault = api.post("/vaults", json={"name": "team"}).json()["id"]

    def slowly():
        for _ in range(40):
            yield b"A line.\n"
            time.sleep(0.1)

    reply = api.put(f"/vaults/{vault}/documents", params={"name": "a.txt"}, content=slowly())
    assert '"status":"added"' in reply.text
