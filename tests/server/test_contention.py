"""Two servers and two workers share one database, and race or are frozen in it."""

import os
import re
import secrets
import signal
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from tests.support.acting import new_space
from tests.support.asking import PUBLIC, model_settings, querying
from tests.support.database_proxy import proxying
from tests.support.fake_provider import FakeProvider, Reply
from tests.support.planning import COMPLEX, Planning, finding, step
from tests.support.services import new_database
from tests.support.serving import Deployment
from tests.support.waiting import Withheld, wait_until

pytestmark = pytest.mark.services
MOST_TURNS, CONNECTIONS = 6, 4
STEPS = "abcd"
HAS_WRITTEN = "backend_xid IS NOT NULL AND wait_event = 'ClientRead'"
BY_THE_CLOCK = re.compile(rb"job_events|FROM (counters|jobs WHERE state|runs)|UPDATE jobs")
"""The machine's speed decides how often logs are written, and how often anything is polled."""
FROZEN_IN_A_TRANSACTION = """
import os, signal
from seizu_core import load_settings
from seizu_core.access.organisations import Organisations
from seizu_core.access.permissions import Actor
from seizu_core.store.opening import open_database
from seizu_core.store.records import Write, apply

database = open_database(load_settings())
database.execute("SET idle_in_transaction_session_timeout = 0")  # Or waiting would get others by.
with database.transaction():
    Organisations(database).take_turn(Actor("x", "x", "x", frozenset()), 10**6)
    apply(database, [Write("space", "frozen", None, {"name": "Frozen"})], "x")
    database.rows("SELECT 1")
    print("freezing", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""


@pytest.fixture(scope="module")
def fleet(module_home, postgres_url, temporal):
    with (
        FakeProvider() as provider,
        new_database(postgres_url) as url,
        proxying(url) as proxy,
        closing(Deployment(module_home, **model_settings(provider))) as fleet,
    ):
        fleet.settings |= {
            "seizu_database_url": proxy.url,
            "seizu_database_connections": CONNECTIONS,
            "seizu_embedded_engines": 1,
            "seizu_max_turns": MOST_TURNS,
            "temporal_address": temporal.address,
            "temporal_task_queue": f"test-{secrets.token_hex(4)}",
            "temporal_max_concurrent_activities": len(STEPS) // 2,
        }
        with ThreadPoolExecutor() as pool:
            servers = [pool.submit(fleet.serve) for _ in range(2)]
            workers = [pool.submit(fleet.work), pool.submit(fleet.work, "--steps-only")]
        fleet.urls = [each.result().url for each in servers]
        fleet.workers = [each.result() for each in workers]
        fleet.provider, fleet.proxy, fleet.direct_url = provider, proxy, url
        yield fleet
    temporal.delete_schedules(fleet.task_queues)


def at_both(fleet, user, role="editor"):
    token = fleet.token(user, role)
    return [fleet.api(token=token, url=url) for url in fleet.urls]


def racing(send, apis, count):
    """Call `send` with each number at the same moment, through each server in turn."""
    everyone = threading.Barrier(count)

    def race(number):
        everyone.wait(60)
        return send(apis[number % len(apis)], number)

    with ThreadPoolExecutor(count) as pool:
        return [*pool.map(race, range(count))]


def statuses(replies):
    return Counter(reply.status_code for reply in replies)


def call(api, tool, **arguments):
    return api.post(f"/tools/{tool}/call", json={"arguments": arguments})


def one_query(request):
    return Reply("Three [E1].") if request.tool_results else querying(PUBLIC)


def backends(fleet, where):
    with psycopg.connect(fleet.direct_url) as database:
        sql = f"SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND {where}"
        return database.execute(sql).fetchall()


def test_frozen_clients_hold_up_nobody_else(fleet, seizu, tmp_path):
    fleet.provider.always(one_query)
    api, env = at_both(fleet, "ana", "admin")[0], {"SEIZU_DATABASE_URL": fleet.direct_url}
    api.post("/vaults", json={"name": "shared", "members": "write"}).raise_for_status()
    (large := tmp_path / "large.md").write_text("Some words first. " * 9000 + "The marked end.")
    with proxying(fleet.direct_url) as own_link:
        own_link.hold_at = b"The marked end."
        adding = seizu.start("vault", "add", "shared", large, SEIZU_DATABASE_URL=own_link.url)
        assert own_link.is_holding.wait(60)
        adding.send_signal(signal.SIGSTOP)
        frozen = wait_until(lambda: backends(fleet, f"state = 'active' AND {HAS_WRITTEN}"))
        script = [sys.executable, "-c", FROZEN_IN_A_TRANSACTION]
        with subprocess.Popen(script, stdout=subprocess.PIPE, env=os.environ | env) as changing:
            try:
                assert changing.stdout.readline() == b"freezing\n"
                upload = {"name": "small.md", "content_base64": "U21hbGwu"}
                assert api.post("/vaults/shared/documents", json=upload).status_code == 201
                assert call(api, "spaces__create", name="Thawed").status_code == 200
                assert api.result(api.start())["outcome"] == "success"
                assert frozen[0] in backends(fleet, HAS_WRITTEN)
            finally:
                changing.kill()
        own_link.hold_at = None
        adding.send_signal(signal.SIGCONT)
        assert seizu.finish(adding).code == 0
    assert len(api.get("/vaults/shared/documents").json()["documents"]) == 2


def test_a_statement_that_hangs_holds_up_only_its_own_request_or_turn(fleet):
    def answer(request):
        return one_query(request) if "hang" in request.user_texts[0][-9:] else Reply("Yes.")

    fleet.provider.always(answer)
    api, proxy = at_both(fleet, "bo")[0], fleet.proxy
    # The first hangs in the server, as it saves the question, and the second in the worker.
    for words in (b"Please hang", b"INSERT INTO evidence"):
        proxy.hold_at = words
        with ThreadPoolExecutor() as pool:
            try:
                hanging = pool.submit(lambda: api.result(api.start("Please hang")))
                assert proxy.is_holding.wait(60)
                assert api.result(api.start("Well?"))["answer"] == "Yes."
                assert not hanging.done()
            finally:
                proxy.hold_at = None
        assert hanging.result()["answer"] == "Three [E1]."


def test_racing_approvals_make_a_change_once(fleet):
    fleet.provider.always(
        lambda request: Reply("Made.") if request.tool_results else Reply(calls=[new_space("Once")])
    )
    apis = at_both(fleet, "cy", "admin")
    (asked,) = apis[0].result(turn := apis[0].start("Make a space"))["confirmations"]

    def approve(api, _):
        decision = f"/confirmations/{asked['id']}/decision"
        api.post(decision, json={"decision": "approved"}).raise_for_status()
        return api.send_turn(None, turn["thread_id"], resume_confirmation_id=asked["id"])

    (resumed,) = [reply for reply in racing(approve, apis, 8) if reply.status_code == 201]
    assert apis[0].result(resumed.json())["answer"] == "Made."
    logged = call(apis[1], "audit__list", session_id=turn["thread_id"]).json()["result"]["entries"]
    assert [each["kind"] for each in logged[::-1]] == ["send", "request", "decision", "change"]


def test_racing_sends_keep_the_quota_and_the_cap(fleet):
    fleet.provider.always(held := Withheld(Reply("Hello.")))
    member, admin = at_both(fleet, "di"), at_both(fleet, "ed", "admin")
    call(admin[0], "orgs__create", name="red").raise_for_status()
    call(admin[0], "orgs__update", org="red", add=["di"], remove=["ed"], monthly_turns=2)
    for api in member:
        api.headers["X-Seizu-Org"] = "red"
    within_quota = racing(lambda api, _: api.send_turn(), member, 10)
    within_cap = racing(lambda api, _: api.send_turn(), admin, 10)
    held.release()
    for api, replies, most, code in (
        (member[0], within_quota, 2, "quota_exceeded"),
        (admin[0], within_cap, MOST_TURNS - 2, "too_busy"),
    ):
        admitted = [reply.json() for reply in replies if reply.is_success]
        refusals = {reply.json()["error"]["code"] for reply in replies if not reply.is_success}
        assert ([api.result(turn)["answer"] for turn in admitted], refusals) == (
            ["Hello."] * most,
            {code},
        )
        assert len(api.get("/chat/sessions").json()["sessions"]) == most


def test_steps_on_two_workers_never_share_an_evidence_id(fleet):
    model, everyone = Planning(fleet.provider, *map(step, STEPS)), threading.Barrier(len(STEPS))

    def worker(request):
        if request.tool_results:
            return finding()(request)
        everyone.wait(60)  # One worker has room for only half of them.
        return Reply(calls=[*querying(PUBLIC).calls, *querying(PUBLIC).calls])

    model.worker = worker
    api = at_both(fleet, "flo")[0]
    events = [*api.events(api.start(COMPLEX))]
    result = events[-1]["result"]
    assert [each["status"] for each in result["plan"]] == ["passed"] * len(STEPS)
    assert [each["id"] for each in result["evidence"]] == [f"E{n + 1}" for n in range(8)]
    assert [event["id"] for event in events] == [*range(1, len(events) + 1)]


def test_racing_changes_keep_names_unique_and_lose_none(fleet):
    apis = at_both(fleet, "gus", "admin")
    twins = racing(lambda api, _: call(api, "users__create", name="twin"), apis, 10)
    others = racing(lambda api, n: call(api, "users__create", name=f"other{n}"), apis, 10)
    assert (statuses(twins), statuses(others)) == ({200: 1, 400: 9}, {200: 10})
    call(apis[0], "orgs__create", name="crowd")
    joins = racing(
        lambda api, n: call(api, "orgs__update", org="crowd", add=[f"other{n}"]), apis, 6
    )
    (crowd,) = [org for org in apis[0].get("/orgs").json()["orgs"] if org["name"] == "crowd"]
    assert (statuses(joins), len(crowd["members"])) == ({200: 6}, 7)
    # Each process also has one that listens, and one that holds sessions.
    assert len(backends(fleet, "application_name = 'seizu'")) <= 4 * (CONNECTIONS + 2)


def test_a_change_on_one_server_holds_at_once_on_the_other(fleet):
    admin, user = at_both(fleet, "hal", "admin")[0], at_both(fleet, "ida")[1]
    assert user.get("/me").status_code == 200
    call(admin, "users__update", user_id="ida", archived=True).raise_for_status()
    assert user.get("/me").status_code == 403


def test_a_one_query_turn_makes_few_round_trips(fleet):
    fleet.provider.always(one_query)
    api = at_both(fleet, "jo")[0]

    def round_trips():
        fleet.proxy.round_trips.clear()
        api.result(api.start())
        return [each[:100] for each in fleet.proxy.round_trips if not BY_THE_CLOCK.search(each)]

    fewest = min((round_trips() for _ in range(3)), key=len)  # A periodic task may have run too.
    assert 8 < len(fewest) <= 12, fewest
