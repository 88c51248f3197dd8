"""Schedules on a real server, with its own timer and on Temporal."""

import asyncio
import signal
import time

import pytest

from tests.core.automation.receiver import SECRET, notifying, receiving
from tests.support.asking import KEY, PUBLIC, PUBLIC_ROWS, querying
from tests.support.fake_provider import Reply
from tests.support.serving import run_apart
from tests.support.waiting import Withheld, wait_until

HOURLY = {"schedule": {"type": "hourly", "interval_hours": 1}}
CHAT = {"name": "Morning look", "prompt": "Which buckets are public?"} | HOURLY
QUERY = {"name": "Open buckets", "cypher": PUBLIC} | HOURLY


def created(api, path, body):
    reply = api.post(path, json=body)
    assert reply.status_code == 201, reply.text
    return f"{path}/{reply.json()['id']}"


def ended(api, path):
    def latest():
        runs = api.get(f"{path}/runs").json()["runs"]
        return runs and runs[0]["finished_at"] and runs[0]

    return wait_until(latest)


def interval_with_no_multiple_soon():
    return next(
        seconds for seconds in range(3600, 0, -1) if 5 < time.time() % seconds < seconds - 300
    )


async def histories(settings):
    from temporalio.client import Client

    client = await Client.connect(settings["temporal_address"])
    ours = client.list_workflows(f"TaskQueue = '{settings['temporal_task_queue']}-turns'")
    found = [history async for history in ours.map_histories()]
    return [b"".join(event.SerializeToString() for event in each.events) for each in found]


def test_schedules_fire_by_themselves(deployment, provider):
    provider.script(querying(PUBLIC), Reply("Three are public [E1]."))
    with receiving() as receiver:
        deployment.start(seizu_schedule_poll_seconds=1, seizu_webhooks=receiver.setting)
        ana, bo, admin = deployment.api("ana"), deployment.api("bo"), deployment.api("cy", "admin")
        chat = created(ana, "/chat/schedules", CHAT)
        query = created(admin, "/scheduled-queries", QUERY | {"actions": notifying()})
        assert (ended(ana, chat)["status"], ended(ana, query)["status"]) == ("success", "success")
        assert [body["added"] for body in receiver.bodies] == [PUBLIC_ROWS]

    (session,) = ana.get(f"{chat}/sessions").json()["sessions"]
    history = f"{chat}/sessions/{session['thread_id']}/history"
    for reader in (ana, admin):
        assert reader.get(history).json()["messages"][-1]["text"] == "Three are public [E1]."
    assert ana.get("/chat/sessions").json()["sessions"] == []
    assert ana.send_turn(thread=session["thread_id"]).status_code == 403
    paths = (chat, history, f"{chat}/versions", f"{chat}/runs/1", f"{chat}/sessions")
    assert {ana.get(path).status_code for path in paths} == {200}
    refused = [*map(bo.get, paths), bo.put(chat, json={}), bo.post(f"{chat}/run"), bo.delete(chat)]
    assert {reply.status_code for reply in refused} == {404}
    assert ana.put(chat, json={"enabled": False}).json()["version"] == 2
    assert ana.get(f"{chat}/versions", params={"limit": 1}).json()["next_cursor"] == 1
    assert ana.put(chat, json={"schedule": {"type": "weekly"}}).status_code == 422
    assert (ana.delete(chat).status_code, ana.get(chat).status_code) == (204, 404)

    if "temporal_address" in deployment.settings:
        wait_until(lambda: len(asyncio.run(histories(deployment.settings))) == 2)
        kept = b"".join(asyncio.run(histories(deployment.settings)))
        assert b"run-stage" in kept
        assert not [word for word in ("ucket", "larkspur", KEY, SECRET) if word.encode() in kept]


def test_between_two_looks_only_what_is_asked_for_runs(deployment, seizu):
    # Temporal looks whenever the clock reaches a multiple of the interval.
    deployment.start(
        seizu_schedule_poll_seconds=interval_with_no_multiple_soon(), chat_enabled=False
    )
    admin, env = deployment.api("cy", "admin"), deployment.client_env("cy", "admin")
    assert admin.get("/chat/schedules").json()["error"]["code"] == "no_route"
    query = created(admin, "/scheduled-queries", QUERY)
    ran = seizu("schedules", "run", QUERY["name"], "--json", **env)
    assert (ran.code, ran.json["activities"][0]["output"]["rows"]) == (0, PUBLIC_ROWS)
    assert admin.post(f"{query}/run").status_code == 202
    assert ended(admin, query)["status"] == "success"
    causes = [run["cause"] for run in admin.get(f"{query}/runs").json()["runs"]]
    assert causes == ["manual"] * 2


def test_a_server_that_is_stopping_starts_no_run(alone, provider):
    provider.always(held := Withheld(Reply("Yes.")))
    alone.start(seizu_schedule_poll_seconds=1, seizu_shutdown_seconds=60).api().start()
    wait_until(lambda: provider.requests)
    alone.server.popen.send_signal(signal.SIGTERM)
    alone.server.says("Stopping")
    due = run_apart(alone.operator, "scheduled_queries__create", **QUERY)
    time.sleep(2)  # Two looks, had it gone on looking.
    held.release()
    assert alone.server.popen.wait(60) == 0
    runs = run_apart(alone.operator, "scheduled_queries__list_runs", scheduled_query_id=due["id"])
    assert runs["runs"] == []


def test_a_run_whose_process_is_killed_fails_and_is_not_repeated(deployment, provider):
    provider.always(Reply("Let me see", stall=True))
    deployment.start(seizu_schedule_poll_seconds=1, seizu_turn_lease_seconds=6)
    ana = deployment.api()
    chat = created(ana, "/chat/schedules", CHAT | {"enabled": False})
    assert ana.post(f"{chat}/run").status_code == 202
    wait_until(lambda: provider.requests)
    assert ana.post(f"{chat}/run").status_code == 409
    (deployment.worker or deployment.server).kill()
    deployment.work() if deployment.worker else deployment.serve(deployment.server.port)
    run = ended(ana, chat)
    assert (run["status"], run["errors"][0]["code"]) == ("failure", "process_died")
    assert run["thread_id"]
    assert len(provider.requests) == 1


async def fail_activities(settings, count):
    """Fail the running turns and stages, as Temporal does when it misses their heartbeats."""
    from temporalio.client import Client

    client, running = await Client.connect(settings["temporal_address"]), []
    while len(running) < count:  # The list lags behind.
        ours = client.list_workflows(f"TaskQueue = '{settings['temporal_task_queue']}-turns'")
        running = [each async for each in ours]
    for each in running:
        ids = {"workflow_id": each.id, "run_id": each.run_id, "activity_id": "1"}
        await client.get_async_activity_handle(**ids).fail(TimeoutError())


@pytest.mark.services
def test_work_that_temporal_has_given_up_on_goes_on(team, provider):
    provider.always(held := Withheld(Reply("Hello.")))
    ana = team.start(seizu_turn_lease_seconds=12).api()
    chat = created(ana, "/chat/schedules", CHAT | {"enabled": False, "prompt": "Hello?"})
    assert ana.post(f"{chat}/run").status_code == 202
    turn = ana.start("Hello?")
    wait_until(lambda: len(provider.requests) == 2)
    asyncio.run(fail_activities(team.settings, 2))
    wait_until(lambda: team.worker.log.count("Temporal has given up") == 2)
    held.release()
    assert (ana.result(turn)["answer"], ended(ana, chat)["status"]) == ("Hello.", "success")


def test_a_run_past_the_cap_starts_when_one_ends_and_sigterm_notifies(deployment, provider):
    provider.script(held := Withheld(Reply("Hello.")), Reply("Let me see", stall=True))
    with receiving() as receiver:
        settings = {"seizu_max_runs": 1, "seizu_webhooks": receiver.setting}
        poll = interval_with_no_multiple_soon()
        ana = deployment.start(seizu_schedule_poll_seconds=poll, **settings).api()
        first = created(ana, "/chat/schedules", CHAT | {"enabled": False, "prompt": "Hello"})
        told = {"name": "Told", "enabled": False, "actions": notifying()}
        second = created(ana, "/chat/schedules", CHAT | told)
        ana.post(f"{first}/run")
        wait_until(lambda: provider.requests)
        ana.post(f"{second}/run")
        assert ana.get(second).json()["last_run"]["status"] == "queued"
        held.release()
        wait_until(lambda: len(provider.requests) == 2)
        assert ana.get(first).json()["last_run"]["finished_at"]

        assert (deployment.worker or deployment.server).end() == 0
        (body,) = receiver.bodies
    assert (body["name"], body["status"], "was stopped" in str(body)) == ("Told", "failed", True)
