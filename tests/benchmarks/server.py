"""Many streaming turns on real processes: no event lost, their delay, and memory over time."""

import asyncio
import gc
import json
import secrets
import shutil
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from statistics import quantiles

import httpx
import psutil

from tests.support.asking import PUBLIC
from tests.support.services import new_database, running_postgres, running_temporal
from tests.support.serving import Deployment

DELTAS, GAP_SECONDS = 300, 1 / 30
MOST_P95_MS = {50: 100, 200: 250}
"""The targets, by the number of turns that stream at once."""
WARM_TURNS, TURNS, AT_ONCE = 400, 2000, 10
MOST_GROWTH = 1.1
ROOMY = {"seizu_max_turns_per_user": 500, "seizu_requests_per_minute": 10**7}
LONG_ANSWER = "\n".join(f"- `bucket-{n}` has {n} open ports [E1:{n % 99 + 1}]." for n in range(999))
STREAMING = set()
STARTS = []
"""When the model began each stream, and how many it was then sending."""
GATHERING = []
"""If this holds a barrier, the model begins no stream until all have been asked for."""


def run() -> bool:
    print(f"Simulated: each turn streams {DELTAS} deltas, {1 / GAP_SECONDS:.0f} a second.")
    is_met = asyncio.run(measured("One process on SQLite", {}))
    if not all(map(shutil.which, ("initdb", "temporal"))):
        print("PostgreSQL and Temporal are not on PATH, so a team was not measured.")
        return False
    with ExitStack() as stack:
        team = {
            "seizu_database_url": stack.enter_context(
                new_database(stack.enter_context(running_postgres()).url)
            ),
            "temporal_address": stack.enter_context(running_temporal()).address,
            "temporal_max_concurrent_activities": 200,
        }
        is_met &= asyncio.run(measured("A server and a worker on PostgreSQL and Temporal", team))
    print(f"Targets: none lost, and memory within {MOST_GROWTH} ×.")
    return is_met


async def measured(title, settings):
    async with await asyncio.start_server(model, "127.0.0.1", 0, backlog=512) as provider:
        port = provider.sockets[0].getsockname()[1]
        settings |= {"chat_llm_model": "m", "chat_llm_base_url": f"http://127.0.0.1:{port}/v1"}
        with (
            tempfile.TemporaryDirectory() as home,
            closing(Deployment(Path(home), seizu_home=home, **ROOMY, **settings)) as deployment,
        ):
            headers = {"Authorization": f"Bearer {deployment.start().token()}"}
            limits = httpx.Limits(max_connections=None)
            async with httpx.AsyncClient(headers=headers, timeout=120, limits=limits) as http:
                print(title)
                turn = Turns(http, f"{deployment.url}/api/v1/chat/turns")
                await turn.ask("Which buckets are public?")
                is_met = await streaming(turn, settings["chat_llm_base_url"], MOST_P95_MS)
                return await memory(turn, deployment) and is_met


async def streaming(turn, provider_url, counts):
    is_met = True
    for count in counts:
        bare = await asyncio.gather(*(turn.bare(provider_url) for _ in range(count)))
        print(f"{count} streams with no Seizu: p95 {p95_ms(bare):.1f} ms")
        is_met &= await burst(turn, count, "asked at once")
        GATHERING.append(asyncio.Barrier(count))
        is_met &= await burst(turn, count, "all streaming at once")
        GATHERING.clear()
    return is_met


async def burst(turn, count, title):
    STARTS.clear()
    began = time.perf_counter()
    gc.disable()  # The collector would stop these clients for 0.1 s, and Seizu get the blame.
    try:
        async with asyncio.TaskGroup() as group:
            asked = [group.create_task(turn.ask("Please stream")) for _ in range(count)]
    finally:
        gc.enable()
    delays = [task.result() for task in asked]
    lost, p95 = sum(DELTAS - len(each) for each in delays), p95_ms(delays)
    print(f"{count} turns, {title}: {lost} lost, p95 {p95:.0f} ms (target {MOST_P95_MS[count]})")
    last = STARTS[-1][0] - began
    print(f"  the last began after {last:.1f} s, and {max(n for _, n in STARTS)} ran at once")
    return not lost and p95 < MOST_P95_MS[count]


def p95_ms(delays):
    return quantiles(chain(*delays), n=20)[-1] * 1000


async def memory(turn, deployment):
    running = filter(None, (deployment.server, deployment.worker))
    processes = [psutil.Process(each.popen.pid) for each in running]

    async def after(count):
        async def one_by_one():
            for _ in range(count // AT_ONCE):
                await turn.ask("Which buckets are public?")

        await asyncio.gather(*(one_by_one() for _ in range(AT_ONCE)))
        return sum(process.memory_info().rss for process in processes) / 2**20

    first, began = await after(WARM_TURNS), time.perf_counter()
    last, rate = await after(TURNS), TURNS / (time.perf_counter() - began)
    grown = f"{first:.0f} to {last:.0f} MiB, {last / first:.2f} ×"
    print(f"  {TURNS:,} turns, {rate:.0f} a second: {grown}")
    return last / first <= MOST_GROWTH


class Turns:
    def __init__(self, http, url, sent_to=None):
        self._http, self._url, self._sent_to = http, url, sent_to or url

    async def ask(self, message, **more):
        """The delay of each delta, from the model to here. It checks their order and the ids."""
        body = {"idempotency_key": secrets.token_hex(8), "message": message, **more}
        for _ in range(3):  # A client repeats a request that gets 503.
            if (sent := await self._http.post(self._sent_to, json=body)).status_code != 503:
                break
        admitted = sent.raise_for_status().json()
        delays, ids = [], []
        async with self._http.stream("GET", f"{self._url}/{admitted['turn_id']}/stream") as reply:
            async for line in reply.aiter_lines():
                if line.startswith("id:"):
                    ids.append(int(line[3:]))
                elif line.startswith("data:") and (event := json.loads(line[5:]))["type"] == "text":
                    delays += delay_of(event["text"], len(delays))
        assert (ids, event["result"]["errors"]) == ([*range(1, len(ids) + 1)], []), event
        return delays

    async def bare(self, provider_url):
        delays, body = [], {"messages": [{"role": "user", "content": "Please stream"}]}
        async with self._http.stream("POST", provider_url, json=body) as reply:
            async for line in reply.aiter_lines():
                if line.startswith("data: {"):
                    delta = json.loads(line[5:])["choices"][0]["delta"]
                    delays += delay_of(delta.get("content", ""), len(delays))
        return delays


def delay_of(text, expected_number):
    number, _, sent = text.partition("@")
    return [time.perf_counter() - float(sent)] if number == str(expected_number) else []


async def model(reader, writer):
    """Unlike the fake provider, it stamps each delta as it sends it, and needs no thread."""

    def send(delta, **more):
        writer.write(f"data: {json.dumps({'choices': [{'delta': delta, **more}]})}\n\n".encode())

    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
    last = json.loads(body)["messages"][-1]
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")
    if b"Please list" in body and b'"tool_call_id"' in body:
        send({"content": LONG_ANSWER})
    elif last["role"] == "tool":
        send({"content": f"Three [{json.loads(last['content'])['evidence']}]."})
    elif "Please stream" in last["content"]:
        for barrier in GATHERING:
            await barrier.wait()
        STREAMING.add(writer)
        STARTS.append((time.perf_counter(), len(STREAMING)))
        for number in range(DELTAS):
            send({"content": f"{number}@{time.perf_counter()} "})
            await asyncio.sleep(GAP_SECONDS)
        STREAMING.remove(writer)
    else:
        call = {"name": "graph__query", "arguments": json.dumps({"query": PUBLIC})}
        send({"tool_calls": [{"index": 0, "id": "call_1", "function": call}]})
    send({}, finish_reason="stop")
    writer.write(b"data: [DONE]\n\n")
    writer.close()
