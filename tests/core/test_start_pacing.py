import asyncio
import time

from seizu_core.turns.jobs.pacing import StartPacer


async def test_a_turn_waits_for_a_lagging_loop_but_not_for_ever():

    async def keep_the_loop_busy():
        while True:
            time.sleep(0.03)  # noqa: ASYNC251 - it stands for the work of many streams.
            await asyncio.sleep(0)

    busy, began = asyncio.create_task(keep_the_loop_busy()), time.monotonic()
    await StartPacer(lambda: 0).wait()
    assert time.monotonic() - began >= 0.5
    assert not busy.done()
    busy.cancel()
