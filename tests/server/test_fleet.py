"""What only Temporal has: its history, and the settings of distributed steps."""

import pytest

from tests.support.acting import new_space
from tests.support.asking import KEY, PUBLIC_ROWS
from tests.support.fake_provider import Call, Failure, Reply
from tests.support.planning import COMPLEX, evidence_in, step
from tests.support.waiting import Withheld, wait_until

pytestmark = pytest.mark.services
SLOW = '''
import time
from seizu_core import tool

@tool(permission="tools:call", effect="read")
def wait() -> None:
    """Waits."""
    time.sleep(6)

TOOLS = [wait]
'''


def test_only_ids_enter_the_history_and_a_slow_step_is_stopped(team, temporal, planning):
    model = planning(step("zebra"), step("okapi"))
    model.workers["Do okapi"] = lambda _: Failure(400, "An okapi of an error.")
    api = team.start().api()
    first = api.result(api.start(COMPLEX, context="piped " * 100_000))
    assert [each["status"] for each in first["plan"]] == ["passed", "failed"]

    # Only steps that never end meet the short limit, so no healthy one has to beat it.
    queue = team.settings["temporal_task_queue"]
    limit = {"chat_orchestrator_distributed_step_timeout_seconds": 1}
    hasty = team.start(temporal_task_queue=f"{queue}-hasty", **limit).api(token=api.token)
    model.worker = lambda _: Reply(thinking="Hm", stall=True)
    second = hasty.result(hasty.start(COMPLEX))
    assert [each["status"] for each in second["plan"]] == ["failed"] * 2
    assert all("STEP_TIMEOUT_SECONDS" in each["reason"] for each in second["plan"])

    def histories():
        found = temporal.histories(queue)
        turns = (first["turn_id"], second["turn_id"])
        own = {id_: kept for id_, kept in found.items() if any(turn in id_ for turn in turns)}
        return len(own) == 6 and own

    found = wait_until(histories)
    assert {id_.partition(":")[0] for id_ in found} == {"seizu-chat-turn", "seizu-chat-fanout"}
    for text in ("zebra", "okapi", "buckets", "piped", "MATCH", PUBLIC_ROWS[0][0], KEY, api.token):
        assert not any(text.encode() in kept for kept in found.values()), text
    assert max(map(len, found.values())) < 10_000


@pytest.mark.parametrize(
    "setting",
    [
        {"chat_orchestrator_distributed_enabled": False},
        {"chat_orchestrator_distributed_min_steps": 3},
    ],
    ids=str,
)
def test_steps_can_be_kept_beside_their_turn(team, planning, setting):
    planning(step("a"), step("b"))
    api = team.start(**setting).api()
    plan = api.result(api.start(COMPLEX))["plan"]
    assert [(each["status"], each["share_calls"]) for each in plan] == [("passed", None)] * 2


def test_notify_wakes_a_stream_and_a_stop_that_would_not_poll_in_time(team, provider):
    provider.script(Reply("So far", stall=True))
    slow = {"chat_turn_stream_latency_ms": 60_000, "seizu_turn_lease_seconds": 3600}
    api = team.start(seizu_stream_keepalive_seconds=3600, **slow).api()
    api.timeout = 30  # Well before the first poll.
    events = api.events(turn := api.start())
    next(events)
    assert provider.stalled.wait(60)
    api.post(f"/chat/turns/{turn['turn_id']}/cancel")
    assert [*events][-1]["result"]["errors"][0]["code"] == "interrupted"


def test_steps_on_other_workers_share_the_sandboxs_files(team, planning):
    def running(code):
        first = Reply(calls=[Call("sandbox__run_python", {"code": code})])
        return lambda request: (
            Reply(f"So [{evidence_in(request)[-1]}].") if request.tool_results else first
        )

    model = planning(step("a"), step("b"), step("c", "a", "b"))
    model.workers = {f"Do {name}": running(f"open('{name}', 'w').write('{name}')") for name in "ab"}
    model.workers["Do c"] = running("print(open('a').read() + open('b').read())")
    api = team.start(sandbox_enabled=True).api()
    team.work("--steps-only")
    result = api.result(api.start(COMPLEX))
    assert all(each["share_calls"] for each in result["plan"][:2])
    assert result["evidence"][-1]["rows"] == [["ab"]]


def test_a_turn_outlasts_its_heartbeat_timeout_and_once_stopped_stays_so(
    team, provider, install_tools
):
    install_tools("slow", SLOW)
    slow = Reply(calls=[Call("slow__wait")], delay=6)
    provider.script(slow, held := Withheld(Reply(calls=[new_space()])))
    api = team.start(seizu_turn_lease_seconds=5).api()
    turn = api.start(bypass_confirmations=True)
    wait_until(lambda: len(provider.requests) == 2)
    api.post(f"/chat/turns/{turn['turn_id']}/cancel")
    held.release()
    result = api.result(turn)
    assert (result["errors"][0]["code"], len(result["evidence"])) == ("interrupted", 1)
    assert api.post("/tools/spaces__list/call", json={}).json()["result"]["spaces"] == []
    assert len(provider.requests) == 2
