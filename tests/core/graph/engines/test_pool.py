"""The clients of one process share a graph's idle engines, and its users share the busy ones."""

import asyncio

import psutil
import pytest

from seizu_core import connect, load_settings
from seizu_core.graph.rows import RowLimits
from seizu_core.graph.targets import open_graph
from seizu_core.types.names import DEMO
from seizu_core.util.errors import QueryTimeoutError
from seizu_core.util.fair_slots import working_for
from seizu_core.util.heavy_work import serving_users
from tests.support.graphs import ENDLESS
from tests.support.waiting import wait_until


@pytest.fixture
def settings():
    """With a heap of their own, these clients share nothing with those of other tests."""
    return load_settings(seizu_graph="demo", seizu_embedded_heap_mb=777)


@pytest.fixture
def engines():
    earlier = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - earlier


async def test_one_engine_serves_both_until_the_last_client_closes(settings, engines):
    async with connect(settings) as first:
        await first.query("RETURN 1")
        (engine,) = engines()
        async with connect(settings) as second:
            assert (await second.query("RETURN 2")).rows == [[2]]
        assert (await first.query("RETURN 3")).rows == [[3]]
        assert engines() == {engine}
    assert engines() == set()


async def test_one_clients_endless_query_does_not_touch_another(settings, engines):
    async with connect(settings) as first, connect(settings) as second:
        for client in (first, second):
            await client.query("RETURN 1")
        endless = asyncio.create_task(first.query(ENDLESS[1]))
        while len(engines()) < 2:  # Until the first is at work, the second takes the same one.
            assert (await second.query("RETURN 2")).rows == [[2]]
        assert not endless.done()
        endless.cancel()
        await asyncio.wait([endless])
        assert (await second.query("RETURN 3")).rows == [[3]]
        assert (await first.query("RETURN 4")).rows == [[4]]
    assert engines() == set()


@pytest.mark.slow
async def test_slow_queries_hold_up_no_other_user_and_waiting_counts(settings, engines):
    async def query(user, cypher, timeout=None):
        with working_for(user):
            return (await graph.read(cypher, {}, RowLimits(1), timeout=timeout)).rows

    with serving_users():
        two = settings.model_copy(update={"seizu_embedded_engines": 2})
        graph = await open_graph(two, DEMO, print)
        first = engines()
        assert len(first) == 2
        slow = [asyncio.create_task(query("ana", ENDLESS[1], 600)) for _ in range(3)]
        await asyncio.sleep(0)
        assert await query("bo", "RETURN 1") == [[1]]
        lower = min(psutil.Process().nice() + 1, 19)
        await asyncio.to_thread(wait_until, lambda: all(each.nice() >= lower for each in first))
        with pytest.raises(QueryTimeoutError, match="did not start"):
            await query("ana", "RETURN 2", 0.05)
        assert not any(task.done() for task in slow)
        for task in slow:
            task.cancel()
        await asyncio.wait(slow)
        await asyncio.to_thread(wait_until, lambda: len(engines()) == 2)
        assert len(engines() - first) == 1  # The one that was stopped has been replaced.
        await graph.close()
    assert engines() == set()


@pytest.mark.slow
async def test_a_server_replaces_an_engine_that_was_still_opening_for_a_stopped_query(
    settings, engines
):
    with serving_users():
        one = settings.model_copy(update={"seizu_embedded_engines": 1})
        graph = await open_graph(one, DEMO, print)
        first = engines()
        stopped = asyncio.create_task(graph.read(ENDLESS[1], {}, RowLimits(1)))
        await asyncio.sleep(0)
        stopped.cancel()
        await asyncio.wait([stopped])
        assert len(engines() - first) == 1
        await graph.close()


@pytest.mark.slow
async def test_a_command_starts_another_engine_for_a_slow_query(settings, engines):
    async with connect(settings) as client:
        await client.query("RETURN 1")
        endless = asyncio.create_task(client.query(ENDLESS[1]))
        while len(engines()) < 2:
            assert (await client.query("RETURN 2")).rows == [[2]]
        assert not endless.done()
        endless.cancel()
        await asyncio.wait([endless])
