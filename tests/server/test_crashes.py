"""Real processes that are killed, and real services that restart."""

import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg
import pytest

from seizu_core.util.text import timestamp
from tests.server.test_turns import code_of, until_text
from tests.support.acting import new_space
from tests.support.asking import PUBLIC, querying
from tests.support.fake_provider import Reply
from tests.support.planning import COMPLEX, finding, goal_of, step
from tests.support.services import new_database, running_postgres, running_temporal
from tests.support.waiting import Withheld, wait_until

WORDS = [f"word{number} " for number in range(200)]
SHORT_LEASE = {"seizu_turn_lease_seconds": 6}
"""A healthy process on a busy machine can be silent for a few seconds."""


def without_ids(events):
    return [{name: value for name, value in event.items() if name != "id"} for event in events]


@pytest.mark.services
def test_the_server_is_killed_and_the_client_gets_every_event_once(team, provider, seizu):
    provider.script(Reply(WORDS, calls=querying(PUBLIC).calls, gap=0.01), Reply("Three [E1]."))
    api = team.start().api()
    asking = seizu.start("ask", "--stream-json", "Which are public?", **team.client_env())
    early = [asking.stdout.readline() for _ in range(20)]
    team.server.kill()
    team.serve(team.server.port)
    rest = asking.stdout.read()
    ran = seizu.finish(asking)
    ran.out = b"".join([*early, rest]).decode()
    assert ran.lines == without_ids(api.events(ran.lines[0]))
    assert [event["text"] for event in ran.lines[1:201]] == WORDS
    assert (ran.code, len(provider.requests)) == (0, 2)


async def test_a_turn_whose_process_died_is_failed_and_nothing_runs_again(
    deployment, provider, open_client
):
    provider.script(Reply(calls=[new_space()]), Reply(["So far"], stall=True), Reply("Fine."))
    deployment.start(**SHORT_LEASE)
    client, events = await open_client(**deployment.client_settings(role="admin")), []
    async for event in client.ask("Make a space", bypass_confirmations=True):
        events.append(event)
        if event.type == "text":
            (deployment.worker or deployment.server).kill()
            deployment.work() if deployment.worker else deployment.serve(deployment.server.port)
    assert [event.type for event in events[-3:]] == ["text", "error", "done"]
    result = events[-1].result
    assert (result.errors[0].code, len(result.changes), result.usage.calls) == (
        "process_died",
        1,
        1,
    )
    assert (await client.session(None)).run_status == "failure"
    assert (await client.ask("Well?", session_id=result.session_id).result()).answer == "Fine."
    made = await client.call("audit__list", {"action": "spaces__", "kind": "change"})
    assert (len(made["entries"]), len(provider.requests)) == (1, 3)


async def test_a_client_that_loses_its_server_for_good_says_so(alone, provider, open_client):
    provider.script(Reply(["So far"], stall=True))
    client = await open_client(**alone.start().client_settings(), seizu_reconnect_seconds=0.3)
    async for event in client.ask("Why?"):
        if event.type == "text":
            alone.server.kill()
    assert event.result.outcome == "failure"
    assert f"may still be running: `seizu sessions show {event.result.session_id}`" in str(event)


@pytest.mark.services
def test_a_worker_is_killed_in_a_fan_out_and_the_other_steps_answer(team, planning):
    model, doomed_goals, everyone = planning(*map(step, "abc")), [], threading.Barrier(4)

    def worker(request):
        is_doomed = "doomed" in request.headers["Authorization"]
        if not request.tool_results:
            doomed_goals.extend([goal_of(request)] * is_doomed)
            everyone.wait(60)
        return Reply(thinking="Hm", stall=True) if is_doomed else finding()(request)

    model.worker = worker
    api = team.start(temporal_max_concurrent_activities=2, **SHORT_LEASE).api()
    doomed = team.work(
        "--steps-only", temporal_max_concurrent_activities=1, chat_llm_api_key="sk-doomed-worker"
    )
    turn = api.start(COMPLEX)
    everyone.wait(60)
    doomed.kill()
    result = api.result(turn)
    (failed,) = [each for each in result["plan"] if each["status"] != "passed"]
    assert ([failed["goal"]], "worker died" in failed["reason"]) == (doomed_goals, True)
    assert (result["outcome"], len(result["citations"])) == ("partial", 2)
    assert len(model.requests("worker", failed["goal"])) == 1


@pytest.mark.services
@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_postgres_restarts_and_no_acknowledged_message_is_lost(team, provider, mode):
    long = Reply(WORDS, gap=0.01)
    provider.always(lambda request: long if "long" in request.user_texts[0][-9:] else Reply("Yes."))
    with running_postgres() as postgres, new_database(postgres.url) as url:
        roomy = {"seizu_max_turns_per_user": 500, "seizu_requests_per_minute": 10**6}
        api = team.start(seizu_database_url=url, seizu_turn_lease_seconds=9, **roomy).api()
        acknowledged, is_over = {}, threading.Event()

        def keep_asking():
            while not is_over.wait(0.03):
                with suppress(httpx.TransportError):
                    if (reply := api.send_turn(text := secrets.token_hex(4))).status_code == 201:
                        acknowledged[text] = reply.json()

        until_text(api, streaming := api.start("A long one"))
        with ThreadPoolExecutor() as pool:
            events, asking = pool.submit(list, api.events(streaming)), pool.submit(keep_asking)
            try:
                wait_until(lambda: len(acknowledged) > 5)
                postgres.stop(mode)
                before = len(acknowledged)
                postgres.start()
                wait_until(lambda: len(acknowledged) > before + 5)
            finally:
                is_over.set()
            asking.result()
        assert [event.get("text") for event in events.result()[1:201]] == WORDS
        assert events.result() == [*api.events(streaming)]
        for text, turn in acknowledged.items():
            result, (question, answer) = api.result(turn), api.history(turn)
            assert (question["text"], answer["text"]) == (text, result["answer"])
        questions = [request.user_texts[0][-8:] for request in provider.requests]
        assert len(questions) == len(set(questions))
        team.close()


@pytest.mark.services
@pytest.mark.soak
def test_temporal_is_down_and_the_same_key_gets_through_once(team, provider):
    provider.always(Reply("Hello."))
    with running_temporal() as temporal:
        api = team.start(temporal_address=temporal.address, temporal_namespace="other").api()
        impatient = team.api(url=team.serve(seizu_turn_lease_seconds=1).url)
        assert api.get(f"{team.url}/readyz").status_code == 200
        temporal.stop()
        with ThreadPoolExecutor() as pool:
            ready = pool.submit(api.get, f"{team.url}/readyz")
            missed = pool.submit(impatient.send_turn, idempotency_key="missed-key")
            assert code_of(api.send_turn(idempotency_key="retried-key")) == (503, "unavailable")
        assert (ready.result().json()["temporal"], missed.result().status_code) == (
            "unavailable",
            503,
        )
        temporal.start()
        again = wait_until(
            lambda: (r := api.send_turn(idempotency_key="retried-key")).is_success and r
        )
        assert api.result(again.json())["answer"] == "Hello."
        expired = api.send_turn(idempotency_key="missed-key")
        assert (expired.status_code, expired.headers["X-Seizu-Chat-Admission"]) == (503, "expired")
        assert len(provider.requests) == 1
        assert temporal.histories(team.settings["temporal_task_queue"], namespace="other")
        team.close()


@pytest.mark.services
@pytest.mark.soak
def test_a_plan_waits_for_a_temporal_that_is_restarting(team, planning):
    model = planning(step("a"), step("b"))
    model.planner = held = Withheld(Reply(json.dumps({"steps": model.plans[0]})))
    with running_temporal() as temporal:
        api = team.start(temporal_address=temporal.address).api()
        events = api.events(api.start(COMPLEX))
        wait_until(lambda: model.requests("planner"))
        temporal.stop()
        held.release()
        next(event for event in events if event["type"] == "step")
        assert api.get(f"{team.url}/readyz").status_code == 503  # As long as one attempt takes.
        temporal.start()
        assert [*events][-1]["result"]["outcome"] == "success"
        team.close()


@pytest.mark.services
def test_with_no_worker_a_turn_says_so_and_can_be_stopped_or_runs_out(team, provider):
    team.serve(chat_turn_timeout_seconds=9000, **SHORT_LEASE)
    api = team.api()
    stopped, left = api.start(), api.start()
    api.post(f"/chat/turns/{stopped['turn_id']}/cancel")
    assert api.result(stopped)["errors"][0]["code"] == "interrupted"
    codes = (event.get("code") for event in api.events(left))
    assert [next(codes), next(codes)] == [None, "no_worker"]
    with psycopg.connect(team.settings["seizu_database_url"], autocommit=True) as database:
        ((expiry,),) = database.execute("SELECT expires_at FROM jobs WHERE state = 'queued'")
        assert timestamp(in_seconds=8000) < expiry < timestamp(in_seconds=9001)
        sql = "UPDATE jobs SET expires_at = %s WHERE state = 'queued'"
        database.execute(sql, [timestamp(in_seconds=-1)])
    assert [*codes] == ["not_started", None]
    provider.script(Reply("Hello."))
    team.work()
    assert api.result(api.start())["answer"] == "Hello."
    assert len(provider.requests) == 1


@pytest.mark.services
def test_a_turn_that_was_not_claimed_is_handed_out_again_and_at_last_fails(team, provider):
    provider.script(Reply("Hello."))
    api = team.start().api()
    with psycopg.connect(team.settings["seizu_database_url"], autocommit=True) as database:
        database.execute("CREATE SEQUENCE claims")
        database.execute("ALTER TABLE jobs ADD CHECK (state <> 'running' OR nextval('claims') > 4)")
    assert api.result(api.start())["outcome"] == "failure"
    assert team.worker.log.count("WARNING The activity run-turn") == 3
    assert (api.result(api.start())["answer"], len(provider.requests)) == ("Hello.", 1)
    team.close()
