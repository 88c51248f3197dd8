"""Only so many runs go on at once, and one that is stopped says so."""

import asyncio
from datetime import UTC, datetime

from seizu_core.automation.engine import WorkflowEngine
from seizu_core.util.text import timestamp
from tests.core.automation.receiver import notifying
from tests.support.fake_provider import Reply
from tests.support.waiting import wait_until


async def test_runs_past_the_cap_wait_their_owners_turn_and_hold_up_no_query(office_with, provider):
    provider.always(Reply("Let me see", stall=True))
    office = await office_with(seizu_max_runs=2)
    bo, database = await office.user("bo", "editor"), office.host.workspace.database
    chats = [await office.chat(name) for name in "ABC"] + [await bo.chat()]
    query = await office.query()
    office.host.start_loop(office.scheduler.start_as_runs_end())

    async def latest(made):
        return (await office.runs(made))[0]

    await office.scheduler.tick(datetime.now(UTC))
    await asyncio.to_thread(wait_until, lambda: len(provider.requests) == 2)
    runs = [await latest(each) for each in chats]
    assert sorted(run["status"] for run in runs[:3]) == ["queued", "queued", "running"]
    assert runs[3]["status"] == "running"
    waiting = next(run for run in runs if run["status"] == "queued")
    assert not await WorkflowEngine(office.host).run_stage(waiting["id"], 0)  # As another worker.
    while (await latest(query))["status"] != "success":  # noqa: ASYNC110
        await asyncio.sleep(0.01)

    soon = timestamp(in_seconds=100)
    database.execute("UPDATE runs SET expires_at = ? WHERE status = 'queued'", soon)
    await office.scheduler.start_queued()
    assert not database.rows("SELECT 1 FROM runs WHERE expires_at = ?", soon)
    assert len(provider.requests) == 2

    provider.always(Reply("Yes."))
    database.execute("UPDATE jobs SET is_stopping = 1")
    await asyncio.to_thread(wait_until, lambda: len(provider.requests) >= 4)  # With no poll.
    await office.host.drain(60)  # Else the end of the test may cut a request in half.


async def test_a_run_that_its_process_stops_notifies(office, provider, receiver):
    provider.always(Reply("Let me see", stall=True))
    await office.on(made := await office.chat(actions=notifying()), "run")
    await office.scheduler.start_queued()
    await asyncio.to_thread(wait_until, lambda: provider.requests)
    await office.host.drain(0)
    (run,), (body,) = await office.runs(made), receiver.bodies
    assert (run["status"], [each["code"] for each in run["errors"]]) == ("failure", ["shut_down"])
    assert (body["status"], "was stopped" in str(body)) == ("failed", True)


async def test_a_run_that_no_process_took_in_time_notifies(office, receiver):
    await office.on(made := await office.query(actions=notifying(), enabled=False), "run")
    office.host.workspace.database.execute(
        "UPDATE runs SET expires_at = ?", timestamp(in_seconds=-1)
    )
    for _ in range(2):
        await office.look()
    (run,) = await office.runs(made)
    assert [each["code"] for each in run["errors"]] == ["not_started"]
    assert [body["status"] for body in receiver.bodies] == ["failed"]
