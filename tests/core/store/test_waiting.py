"""How a server's tasks wait for the store, while another process has the database locked."""

import asyncio
import sqlite3
from contextlib import closing, suppress

import pytest

from seizu_core import load_settings
from seizu_core.store.cooperative import cooperative
from seizu_core.store.opening import open_database
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.store.records import Records, Write, apply
from seizu_core.util.waiting import urgently


@pytest.fixture
def database():
    with closing(open_database(load_settings(seizu_database_connections=2))) as opened:
        yield opened


@pytest.fixture
def other_writer(database):
    """It has the write lock until it commits."""
    with closing(sqlite3.connect(database.name, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield connection


async def begun(work):
    task = asyncio.create_task(work)
    for _ in range(5):
        await asyncio.sleep(0)
    return task


@cooperative
async def test_writers_that_wait_hold_up_neither_the_loop_nor_a_reader(database, other_writer):
    async def write():
        database.count_up("n")

    writers = [await begun(write()) for _ in range(5)]  # More than there are connections.
    assert (database.counter("n"), any(each.done() for each in writers)) == (0, False)
    other_writer.commit()
    await asyncio.gather(*writers)
    assert database.counter("n") == 5


@cooperative
async def test_urgent_work_goes_before_the_queue(database, other_writer):
    order = []

    async def write(name):
        database.count_up("n")
        order.append(name)

    writers = [await begun(write(name)) for name in ("begun", "queued")]
    with urgently():
        writers.append(await begun(write("urgent")))
    other_writer.commit()
    await asyncio.gather(*writers)
    assert order == ["begun", "urgent", "queued"]


@cooperative
async def test_a_cancellation_arrives_only_at_an_await(database, other_writer):
    reached = []

    async def write():
        database.count_up("n")
        reached.append(database.counter("n"))
        await asyncio.Event().wait()

    (task := await begun(write())).cancel("why")
    await asyncio.sleep(0)
    other_writer.commit()
    with pytest.raises(asyncio.CancelledError, match="why"):
        await task
    assert reached == [1]


@pytest.mark.parametrize("awaits_in_the_block", [True, False])
@cooperative
async def test_a_timeout_that_passes_meanwhile_stays_within_its_block(
    database, other_writer, awaits_in_the_block
):
    async def write():
        has_ended = False
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                database.count_up("n")
                if awaits_in_the_block:
                    await asyncio.Event().wait()
            has_ended = True
        await asyncio.sleep(0)
        return has_ended, asyncio.current_task().cancelling()

    task = await begun(write())
    other_writer.commit()
    assert await task == (not awaits_in_the_block, 0)


@cooperative
async def test_a_callback_may_not_use_the_store(database):
    loop, errors = asyncio.get_running_loop(), []
    loop.set_exception_handler(lambda _, context: errors.append(str(context["exception"])))
    loop.call_soon(database.counter, "n")
    await asyncio.sleep(0)
    assert errors == ["A callback would block the event loop. Use the store in a task."]


@cooperative
async def test_a_task_does_not_join_the_transaction_of_the_task_that_started_it(database):
    async def write():
        database.count_up("child")

    with suppress(KeyError), database.transaction():
        child = asyncio.create_task(write())
        database.count_up("parent")
        database.rows("SELECT 1")
        raise KeyError
    await child
    assert (database.counter("parent"), database.counter("child")) == (0, 1)


def test_a_view_shows_this_process_its_own_changes_and_anothers_once_refreshed(database):
    things = Records(database, "thing")
    with viewing_records(RecordView()), closing(open_database(load_settings())) as other:
        assert things.bodies() == {}
        apply(database, [Write("thing", "own", None, {})], "ana")
        assert [*things.bodies()] == ["own"]
        apply(other, [Write("thing", "theirs", None, {})], "bo")
        database.record_cache.check_along_with()
        assert [*things.bodies()] == ["own", "theirs"]


def test_sqlite_syncs_every_commit_to_the_disk(database):
    names = ("journal_mode", "synchronous", "fullfsync")
    assert [database.rows(f"PRAGMA {name}")[0][name] for name in names] == ["wal", 2, 1]
