"""A server and workers on a distant database: round trips, throughput and noisy neighbours."""

import asyncio
import random
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import httpx

from tests.benchmarks.server import ROOMY, Turns, model, streaming
from tests.support.database_proxy import proxying
from tests.support.services import new_database, running_postgres, running_temporal
from tests.support.serving import Deployment

QUESTION = "Which buckets are public?"
MOST_ROUND_TRIPS = 30
LEAST_THROUGHPUT, LEAST_SCALING, MOST_SLOWDOWN = 0.8, 1.7, 3
SECONDS, AT_ONCE = 8, 16
SLOW_QUERY = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
WORDS = [f"{stem}{number}" for stem in ("host", "role", "key", "zone") for number in range(500)]


def run() -> bool:
    if not all(map(shutil.which, ("initdb", "temporal"))):
        print("PostgreSQL and Temporal are not on PATH, so nothing was measured.")
        return False
    print("Simulated: the model answers at once, and a proxy on loopback adds the delays.")
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # The proxy is a thread of this process.
    with ExitStack() as stack:
        stack.callback(sys.setswitchinterval, usual)
        url = stack.enter_context(new_database(stack.enter_context(running_postgres()).url))
        proxy = stack.enter_context(proxying(url))
        home = stack.enter_context(tempfile.TemporaryDirectory())
        deployment = Deployment(
            Path(home),
            seizu_home=home,
            seizu_database_url=url,
            seizu_embedding_model="none",
            seizu_query_timeout_seconds=SECONDS,
            temporal_address=stack.enter_context(running_temporal()).address,
            temporal_max_concurrent_activities=200,
            **ROOMY,
        )
        return asyncio.run(_measured(stack.enter_context(closing(deployment)), proxy))


async def _measured(deployment, proxy):
    async with await asyncio.start_server(model, "127.0.0.1", 0, backlog=512) as provider:
        model_url = f"http://127.0.0.1:{provider.sockets[0].getsockname()[1]}/v1"
        deployment.start(chat_llm_model="m", chat_llm_base_url=model_url)
        async with _client(deployment, "ana") as ana, _client(deployment, "bo") as bo:
            turns = await _warmed_up(ana)
            # In this order, since the services stay busy for a while after a burst.
            results = [await neighbours(turns, bo), await streaming(turns, model_url, [200])]
        deployment.server.end()
        deployment.worker.end()
        deployment.start(seizu_database_url=proxy.url)
        async with _client(deployment, "ana") as ana:
            turns = await _warmed_up(ana)
            results += [
                await round_trips(ana, turns, proxy),
                await throughput(turns, proxy),
                await scaling(turns, proxy, deployment),
            ]
    return all(results)


async def _warmed_up(http):
    turns = Turns(http, "/chat/turns")
    await asyncio.gather(*(turns.ask(QUESTION) for _ in range(AT_ONCE)))
    return turns


def _client(deployment, user):
    return httpx.AsyncClient(
        base_url=f"{deployment.url}/api/v1",
        headers={"Authorization": f"Bearer {deployment.token(user, 'admin')}"},
        timeout=120,
        limits=httpx.Limits(max_connections=None),
    )


async def round_trips(http, turns, proxy):
    """Count all that the server and the worker send, from the question to its stream's end."""

    async def counted(asked):
        proxy.round_trips.clear()
        await asked.ask(QUESTION)
        await asyncio.sleep(0.05)
        return len(proxy.round_trips)

    first = median([await counted(turns) for _ in range(9)])
    thread = (await http.post("/chat/sessions", json={})).json()["thread_id"]
    in_thread = Turns(http, "/chat/turns", f"/chat/threads/{thread}/turns")
    later = median([await counted(in_thread) for _ in range(9)])
    print(f"Round trips of a one-query turn: {first} (target {MOST_ROUND_TRIPS})")
    print(f"  later in a session: {later}")
    return max(first, later) <= MOST_ROUND_TRIPS


async def throughput(turns, proxy):
    rates = {0: [], 5: []}
    for delay in (0, 5, 5, 0):  # This order cancels out a machine that warms up.
        proxy.delay = delay / 1000
        rates[delay].append(await _turns_a_second(turns, AT_ONCE, SECONDS / 2))
    near, far = (sum(rates[delay]) / 2 for delay in (0, 5))
    print(f"Turns a second: {near:.1f}, and {far:.1f} at 5 ms", end=": ")
    print(f"{far / near:.2f} × (target {LEAST_THROUGHPUT})")
    return far / near >= LEAST_THROUGHPUT


async def scaling(turns, proxy, deployment):
    deployment.worker.end()
    rates = []
    for _ in range(2):
        deployment.work(temporal_max_concurrent_activities=1, seizu_embedded_engines=1)
        await asyncio.gather(*(turns.ask(QUESTION) for _ in range(4)))
        proxy.delay = 0.02
        rates.append(await _turns_a_second(turns, 6, SECONDS))
    one, two = rates
    print(f"Turns a second at 20 ms, with one slot a worker: {one:.1f} with one worker")
    print(f"  and {two:.1f} with two: {two / one:.2f} × (target {LEAST_SCALING})")
    return two / one >= LEAST_SCALING


async def neighbours(turns, other):
    (await other.post("/vaults", json={"name": "large"})).raise_for_status()
    chosen = random.Random(1)
    paragraphs = (" ".join(chosen.choices(WORDS, k=125)) + "." for _ in range(10_400))
    content = "\n\n".join(paragraphs).encode()[: 10**7]

    async def upload():
        sent = await other.put("/vaults/large/documents?name=large.md", content=content)
        assert '"added"' in sent.raise_for_status().text, sent.text

    async def search():
        end = time.perf_counter() + SECONDS / 2
        while time.perf_counter() < end:
            wanted = {"query": " ".join(chosen.sample(WORDS, 200)), "vault_ids": ["large"]}
            assert (await other.post("/search", json=wanted)).raise_for_status().json()["hits"]

    async def slow_queries():
        asked = (other.post("/queries", json={"query": SLOW_QUERY}) for _ in range(3))
        for reply in await asyncio.gather(*asked):
            assert "timeout" in reply.json()["error"]["code"], reply.text

    async def long_answers():
        end, piped = time.perf_counter() + SECONDS / 2, content[: 10**6].decode()
        while time.perf_counter() < end:
            await Turns(other, "/chat/turns").ask("Please list these", context=piped)

    quiet, is_met = await _slowest_turn(turns, asyncio.sleep(SECONDS)), True
    print(f"Another user's slowest turn: {quiet * 1000:.0f} ms on a quiet server")
    for name, load in (
        ("a 10 MB upload", upload),
        ("searches of it for 200 words", search),
        ("three slow queries", slow_queries),
        ("long answers about 1 MB of input", long_answers),
    ):
        slowest = await _slowest_turn(turns, load())
        print(f"  beside {name}: {slowest / quiet:.1f} × (target {MOST_SLOWDOWN})")
        is_met &= slowest / quiet <= MOST_SLOWDOWN
    return is_met


async def _slowest_turn(turns, load):
    running, slowest = asyncio.create_task(load), 0.0
    while not running.done():
        began = time.perf_counter()
        await turns.ask(QUESTION)
        slowest = max(slowest, time.perf_counter() - began)
    await running
    return slowest


async def _turns_a_second(turns, at_once, seconds):
    began, count = time.perf_counter(), 0

    async def one_by_one():
        nonlocal count
        while time.perf_counter() - began < seconds:
            await turns.ask(QUESTION)
            count += 1

    await asyncio.gather(*(one_by_one() for _ in range(at_once)))
    return count / (time.perf_counter() - began)
