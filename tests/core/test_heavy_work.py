"""Long work is shared fairly among users, and on a server it runs in other processes."""

import asyncio
import os
import signal
import threading

import pytest

from seizu_core.store.cooperative import cooperative
from seizu_core.util.errors import InputFileError, SeizuError
from seizu_core.util.fair_slots import FairSlots, working_for
from seizu_core.util.heavy_work import in_process, off_loop, on_loop, serving_users, threaded
from seizu_core.vaults.reading import read_document


async def settled():
    for _ in range(10):
        await asyncio.sleep(0)


async def test_no_user_keeps_the_others_from_the_slots():
    slots, running = FairSlots(4), []

    async def work(name):
        with working_for(name[0]):
            async with slots.slot():
                running.append(name)
                await asyncio.Event().wait()

    names = ["a1", "a2", "a3", "a4", "b1", "b2", "b3", "c1", "d1", "e1", "f1"]
    tasks = {name: asyncio.create_task(work(name)) for name in names}
    await settled()
    assert running == ["a1", "a2", "b1", "c1"]
    for ended, started in [("d1", None), ("a1", "e1"), ("a2", "f1"), ("c1", "a3"), ("e1", None)]:
        before = len(running)
        tasks[ended].cancel()
        await settled()
        assert running[before:] == ([started] if started else [])
    for task in tasks.values():
        task.cancel()
    await asyncio.wait(tasks.values())
    for _ in range(4):  # None was lost, and a process's only user may have them all.
        await slots.acquire()


async def test_a_coroutine_computes_in_a_thread_and_waits_on_the_loop():
    @on_loop
    async def read(fails):
        await asyncio.sleep(0)
        if fails:
            raise SeizuError("No.")
        return threading.current_thread()

    async def compute():
        with pytest.raises(SeizuError):
            await read(True)
        return await read(False), await off_loop(where), threading.current_thread()

    async def where():
        return threading.current_thread()

    threads = await off_loop(compute)
    assert [each is threading.current_thread() for each in threads] == [True, False, False]


@pytest.mark.slow
async def test_a_server_computes_in_a_child_that_it_can_replace():
    assert await in_process(os.getpid) == os.getpid()
    with serving_users():
        child = await in_process(os.getpid)
        assert child != os.getpid()
        with pytest.raises(InputFileError, match="is empty"):
            await in_process(read_document, "a.md", b"")
        assert await in_process(os.getpid) == child
        endless = asyncio.create_task(in_process(signal.pause))
        await settled()
        endless.cancel()
        await asyncio.wait([endless])
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)
        with pytest.raises(SeizuError, match="stopped"):
            await in_process(os._exit, 1)
        assert await in_process(abs, -1) == 1


@cooperative
async def test_a_threaded_function_suspends_only_its_own_task():
    released = threading.Event()

    @threaded
    def slow():
        return released.wait(60)

    async def call():
        return slow()

    waiting = asyncio.create_task(call())
    await settled()
    assert not waiting.done()
    released.set()
    assert await waiting
