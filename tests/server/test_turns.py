"""Admission, the stream, Stop and Delete, over plain HTTP."""

import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import psutil
import pytest

from seizu_core.util.text import timestamp
from tests.support.acting import new_space
from tests.support.asking import PUBLIC, querying
from tests.support.fake_provider import Reply
from tests.support.serving import run_apart
from tests.support.waiting import Withheld, wait_until


def code_of(reply):
    return reply.status_code, reply.json()["error"]["code"]


def until_text(api, turn):
    return next(event for event in api.events(turn) if event["type"] == "text")


def test_a_key_admits_one_turn_and_a_session_runs_one(deployment, provider):
    provider.always(held := Withheld(Reply("Hello.")))
    api = deployment.start().api()
    apis = [api, deployment.api(token=api.token, url=deployment.serve().url)]
    with ThreadPoolExecutor(6) as pool:
        replies = [*pool.map(lambda a: a.send_turn(idempotency_key="one-key-1"), apis * 3)]
    assert sorted(reply.status_code for reply in replies) == [200] * 5 + [201]
    ((turn_id, thread),) = {(r.json()["turn_id"], r.json()["thread_id"]) for r in replies}
    active = f"/chat/threads/{thread}/turns/active"
    assert api.get(active).json()["turn_id"] == turn_id
    assert code_of(apis[1].send_turn("Another", thread)) == (409, "session_busy")
    other = api.post("/chat/sessions", json={}).json()["thread_id"]
    assert code_of(api.send_turn("Hm", other, idempotency_key="one-key-1")) == (409, "conflict")
    held.release()
    assert apis[1].result(replies[0].json())["answer"] == "Hello."
    again = api.send_turn(thread=thread, idempotency_key="one-key-1")
    assert (again.json()["status"], api.get(active).status_code) == ("existing", 204)
    assert len(provider.requests) == 1
    api.result(api.start("My title", other))
    assert api.get(f"/chat/sessions/{other}").json()["title"] == "My title"
    for key in (f"twin-key-{n}" for n in range(5)):
        with ThreadPoolExecutor(2) as pool:
            twins = [pool.submit(a.send_turn, thread=other, idempotency_key=key) for a in apis]
        assert sorted(twin.result().status_code for twin in twins) == [200, 201]
        api.result(twins[0].result().json())


def test_a_stream_resumes_anywhere_and_its_log_expires_but_not_the_history(alone, provider, home):
    provider.script(held := Withheld(querying(PUBLIC)), Reply([*"Three", " [E1]."]), Reply("More."))
    quick = {"seizu_stream_keepalive_seconds": 0.05, "seizu_turn_lease_seconds": 6}
    api = alone.start(chat_turn_retention_seconds=9000, chat_history_limit=3, **quick).api()
    turn = api.start()
    stream = f"/chat/turns/{turn['turn_id']}/stream"
    with api.stream("GET", stream, headers={"Accept-Encoding": "gzip"}) as reply:
        assert reply.headers["X-Accel-Buffering"] == "no"
        assert "Content-Encoding" not in reply.headers
        assert len([*islice((line for line in reply.iter_lines() if line[:1] == ":"), 9)]) == 9
    held.release()
    events = [*api.events(turn)]
    assert [event["id"] for event in events] == [*range(1, len(events) + 1)]
    assert all([*api.events(turn, after)] == events[after:] for after in range(len(events) + 1))
    with closing(sqlite3.connect(home / "seizu.db", timeout=60, isolation_level=None)) as database:
        ((expiry,),) = database.execute("SELECT expires_at FROM jobs")
        assert timestamp(in_seconds=8000) < expiry < timestamp(in_seconds=9001)
        database.execute("UPDATE jobs SET expires_at = ?", [timestamp(in_seconds=-1)])
        assert code_of(api.get(stream)) == (404, "log_expired")
        wait_until(lambda: not database.execute("SELECT 1 FROM job_events").fetchall())

    thread, goes_on = turn["thread_id"], {"continue_response": True}
    assert api.send_turn(None, thread, continue_message_id="old", **goes_on).status_code == 400
    api.result(api.start(None, thread, continue_message_id=turn["turn_id"], **goes_on))
    answer, question, more = api.history(turn)
    assert (answer["text"], question["role"], more["text"]) == ("Three [E1].", "user", "More.")
    assert [each["type"] for each in answer["metadata"]["details"]] == ["tool_call", "tool_result"]
    assert (answer["metadata"]["run_status"], answer["metadata"]["budget"]["calls"]) == (
        "success",
        2,
    )
    assert [each["text"] for each in api.history(turn, cursor=1)] == ["Which buckets are public?"]


def test_the_latency_decides_how_long_events_are_gathered(alone, provider):
    provider.script(Reply("So far", stall=True))
    api = alone.start(chat_turn_stream_latency_ms=60_000, seizu_stream_keepalive_seconds=0.05).api()
    turn = api.start()
    assert provider.stalled.wait(60)
    with api.stream("GET", f"/chat/turns/{turn['turn_id']}/stream") as reply:
        assert "So" not in "".join(islice(reply.iter_lines(), 12))
    api.post(f"/chat/turns/{turn['turn_id']}/cancel")
    assert api.result(turn)["answer"] == "So far"


def freeze(process, home):
    """Stop it between two writes, since one in mid-write would keep everyone else from SQLite."""
    with closing(sqlite3.connect(home / "seizu.db", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)


def test_delete_stops_the_turn_or_else_changes_nothing(deployment, provider, home):
    provider.always(Reply("So far", stall=True))
    api = deployment.start().api()
    runner, other = deployment.worker or deployment.server, deployment.serve()
    until_text(api, turn := api.start())
    api, session = deployment.api(url=other.url), f"/chat/sessions/{turn['thread_id']}"
    freeze(runner.popen, home)
    assert code_of(api.delete(session)) == (503, "unavailable")
    assert api.history(turn)[0]["text"] == "Which buckets are public?"
    runner.popen.send_signal(signal.SIGCONT)
    assert api.result(turn)["errors"][0]["code"] == "interrupted"
    assert api.send_turn("More", turn["thread_id"]).status_code == 404
    assert [api.delete(session).status_code for _ in range(2)] == [204, 204]
    assert api.get(session).status_code == 404
    assert api.get(f"/chat/turns/{turn['turn_id']}/stream").status_code == 404


def test_a_stop_that_is_saved_lets_no_further_action_run(alone, provider):
    """The process that runs the turn would not look for a stop for minutes."""
    provider.always(held := Withheld(Reply(calls=[new_space()])))
    api = alone.start(chat_turn_stream_latency_ms=60_000, seizu_turn_lease_seconds=3600).api()
    turn = api.start(bypass_confirmations=True)
    wait_until(lambda: provider.requests)
    other = alone.api(url=alone.serve().url)
    assert other.post(f"/chat/turns/{turn['turn_id']}/cancel").status_code == 204
    held.release()
    assert api.result(turn)["errors"][0]["code"] == "interrupted"
    assert api.post("/tools/spaces__list/call", json={}).json()["result"]["spaces"] == []


def test_archiving_a_user_ends_their_turn_before_its_next_action(alone, provider):
    provider.always(held := Withheld(Reply(calls=[new_space()])))
    bob, admin = alone.start().api("bob"), alone.api(role="admin")
    turn = bob.start(bypass_confirmations=True)
    wait_until(lambda: provider.requests)
    admin.patch("/users/bob", json={"archived": True})
    held.release()
    wait_until(lambda: 'state="running"} 0.0' in admin.get(f"{alone.url}/metrics").text)
    admin.patch("/users/bob", json={"archived": False})
    assert bob.result(turn)["errors"][0]["code"] == "access_lost"
    assert admin.post("/tools/spaces__list/call", json={}).json()["result"]["spaces"] == []


def test_lost_access_ends_a_turn_in_mid_call_and_its_stream(deployment, provider):
    provider.always(Reply(calls=[new_space()]))
    admin, asker = deployment.start().api("root", "admin"), deployment.api("approver")
    (asked,) = asker.result(asker.start())["confirmations"]

    provider.always(Reply("Let me see", stall=True))
    users = {name: deployment.api(name) for name in ("revoked", "archived", "demoted", "spared")}
    turns = {name: api.start() for name, api in users.items()}
    users |= {name: deployment.api(name) for name in ("approver", "leaver")}
    users["approver"].post(f"/confirmations/{asked['id']}/decision", json={"decision": "approved"})
    turns["approver"] = users["approver"].start(None, resume_confirmation_id=asked["id"])
    run_apart(deployment.operator, "orgs__create", name="red")
    run_apart(deployment.operator, "orgs__update", org="red", add=["leaver"])
    session = users["leaver"].post("/chat/sessions", json={}, headers={"X-Seizu-Org": "red"})
    turns["leaver"] = users["leaver"].start(thread=session.json()["id"])
    streams = {name: api.events(turns[name]) for name, api in users.items()}
    reader = deployment.api("spared")  # This token only follows a turn that another began.
    streams["reader"] = reader.events(turns["spared"])
    for stream in streams.values():
        next(event for event in stream if event["type"] == "text")

    for api in (users["revoked"], reader, asker):
        admin.delete(f"/tokens/{api.token.split('_')[1]}").raise_for_status()
    admin.patch("/users/archived", json={"archived": True})
    admin.patch("/users/demoted", json={"role": "viewer"})
    run_apart(deployment.operator, "orgs__update", org="red", remove=["leaver"])

    for name in ("demoted", "approver", "leaver"):
        assert [*streams[name]][-1]["result"]["errors"][0]["code"] == "access_lost", name
    rest = {name: [*streams[name]] for name in ("revoked", "archived", "reader")}
    assert "done" not in [event["type"] for event in rest["reader"]]
    assert deployment.api("revoked").result(turns["revoked"])["errors"][0]["code"] == "access_lost"
    wait_until(lambda: 'state="running"} 1.0' in admin.get(f"{deployment.url}/metrics").text)
    users["spared"].post(f"/chat/turns/{turns['spared']['turn_id']}/cancel")
    assert [*streams["spared"]][-1]["result"]["errors"][0]["code"] == "interrupted"


def test_a_turn_that_is_admitted_and_cannot_begin_is_recorded(alone):
    api = alone.start(seizu_served_graphs="missing").api()
    result = api.result(turn := api.start(graph="missing"))
    assert (result["outcome"], "missing" in result["errors"][0]["message"]) == ("failure", True)
    assert [each["metadata"]["run_status"] for each in api.history(turn)] == [None, "failure"]


@pytest.mark.parametrize(("seconds", "answer"), [(60, "Yes."), (0, "")])
def test_sigterm_gives_running_turns_their_time(deployment, provider, seconds, answer):
    provider.always(held := Withheld(Reply("Yes.")))
    api = deployment.start(seizu_shutdown_seconds=seconds).api()
    runner, turn = deployment.worker or deployment.server, api.start()
    wait_until(lambda: provider.requests)
    runner.popen.send_signal(signal.SIGTERM)
    wait_until(lambda: "Stopping" in runner.log if seconds else runner.popen.poll() is not None)
    held.release()
    assert runner.popen.wait(60) == 0
    result = deployment.api(url=deployment.serve().url).result(turn)
    assert (result["answer"], [e["code"] for e in result["errors"]]) == (
        answer,
        [] if seconds else ["shut_down"],
    )


def test_idle_sessions_are_retired_only_on_request_and_never_in_use(deployment, provider):
    provider.script(Reply("Hello."), Reply("So far", stall=True))
    often = {"chat_session_reap_idle_seconds": 0.5, "chat_session_reap_interval_seconds": 1}
    api = deployment.start(**often).api(role="admin")
    api.result(idle := api.start())
    until_text(api, busy := api.start())
    sweeper = deployment.work if deployment.worker else deployment.serve
    sweeper()
    assert len(api.get("/chat/sessions").json()["sessions"]) == 2
    if deployment.worker:  # Any worker may be given the sweep.
        api.post(f"/chat/turns/{busy['turn_id']}/cancel")
        deployment.worker.end()
    sweeper(chat_session_reap_enabled=True)
    wait_until(lambda: api.get(f"/chat/sessions/{idle['thread_id']}").status_code == 404)
    assert "retired" in api.send_turn("More", idle["thread_id"]).json()["error"]["message"]
    assert api.get("/audit", params={"action": "sessions__retire"}).json()["entries"]
    if not deployment.worker:
        assert api.get(f"/chat/sessions/{busy['thread_id']}").status_code == 200
