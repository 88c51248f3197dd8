"""How close a plan comes to the time that its model calls must take."""

import asyncio
import tempfile
import time
from statistics import median

from seizu_core import connect, load_settings
from tests.support.asking import PUBLIC, model_settings, querying
from tests.support.fake_provider import FakeProvider, Reply
from tests.support.planning import COMPLEX, Planning, evidence_in, step

CALL_SECONDS = 0.5
RUNS = 3
MOST_WIDE_RATIO = 1.3
MOST_PATH_RATIO = 1.15
# Queries by step. Run in batches, `slow` would hold up `b` and `c`: 16 calls of steps, not 11.
UNEVEN = {"slow": 6, "a": 1, "b": 1, "c": 1, "join": 0}
UNEVEN_STEPS = [step("slow"), step("a"), step("b", "a"), step("c", "b"), step("join", "slow", "c")]
OUTSIDE_STEPS = 3  # The router, the planner and the synthesizer.


def run() -> bool:
    plans = {"two": [*map(step, "ab")], "eight": [*map(step, "abcdefgh")], "uneven": UNEVEN_STEPS}
    with tempfile.TemporaryDirectory() as home, FakeProvider() as provider:
        settings = load_settings(seizu_home=home, seizu_graph="demo", **model_settings(provider))
        seconds = asyncio.run(timed(settings, provider, plans))
    # Each step also writes its result and is verified.
    calls = {name: queries + 2 for name, queries in UNEVEN.items()}
    longest = max(calls["slow"], calls["a"] + calls["b"] + calls["c"]) + calls["join"]
    path = (OUTSIDE_STEPS + longest) * CALL_SECONDS
    wide, uneven = seconds["eight"] / seconds["two"], seconds["uneven"] / path
    print(f"Simulated, at {CALL_SECONDS * 1000:.0f} ms a call")
    print(f"Eight steps: {seconds['eight']:.2f} s, and two: {seconds['two']:.2f} s, {wide:.2f} ×")
    print(
        f"Uneven plan: {seconds['uneven']:.2f} s, and its critical path: {path} s, {uneven:.2f} ×"
    )
    print(f"Targets: at most {MOST_WIDE_RATIO} × and {MOST_PATH_RATIO} ×.")
    return wide <= MOST_WIDE_RATIO and uneven <= MOST_PATH_RATIO


async def timed(settings, provider, plans):
    times = {name: [] for name in plans}
    async with connect(settings) as client:
        Planning(provider, step("a"), step("b"))
        await client.ask(COMPLEX).result()  # Builds the demo, and loads what is imported late.
        for _ in range(RUNS):
            for name, steps in plans.items():
                model = Planning(provider, *steps, delay=CALL_SECONDS)
                model.workers = {f"Do {id_}": querying_times(n) for id_, n in UNEVEN.items()}
                began = time.perf_counter()
                result = await client.ask(COMPLEX).result()
                times[name].append(time.perf_counter() - began)
                assert [each.status for each in result.plan] == ["passed"] * len(steps), result
    return {name: median(each) for name, each in times.items()}


def querying_times(times):
    def work(request):
        found = evidence_in(request)
        return querying(PUBLIC) if len(found) < times else Reply(f"See [{(found or ['E1'])[-1]}].")

    return work
