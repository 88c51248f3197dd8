"""Real `seizu serve` and `seizu worker` processes, alone on SQLite or as a team on services."""

import asyncio
import json
import os
import re
import secrets
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import httpx
import pytest
from httpx_sse import connect_sse

from seizu_core import load_settings
from seizu_core.client.local import open_local_client
from tests.support.asking import model_settings
from tests.support.command import SEIZU
from tests.support.waiting import wait_until


class Process:
    def __init__(self, folder, args, env):
        self._log = folder / f"{args[0]}-{secrets.token_hex(3)}.log"
        env = os.environ | {name.upper(): str(value) for name, value in env.items()}
        argv = [SEIZU, *map(str, args)]
        with self._log.open("wb") as log:
            self.popen = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env
            )

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def says(self, pattern):
        def has_said():
            assert self.popen.poll() is None, self.log
            return re.search(pattern, self.log)

        return wait_until(has_said)

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def end(self):
        self.popen.send_signal(signal.SIGTERM)
        return self.popen.wait(60)


class Api(httpx.Client):
    """One user's requests, by plain HTTP."""

    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # There is no TLS to verify, and loading the certificates takes longer than a request.
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=60, verify=False)
        self.token = token

    def send_turn(self, message="Which buckets are public?", thread=None, **body):
        path = f"/chat/threads/{thread}/turns" if thread else "/chat/turns"
        usual = {"idempotency_key": secrets.token_hex(8), "message": message}
        return self.post(path, json=usual | body)

    def start(self, *args, **body):
        reply = self.send_turn(*args, **body)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def events(self, turn, after=0):
        """Each with its `id`, as it arrives."""
        path, headers = f"/chat/turns/{turn['turn_id']}/stream", {"Last-Event-ID": str(after)}
        with connect_sse(self, "GET", path, headers=headers) as source:
            for sent in source.iter_sse():
                if sent.data:
                    yield json.loads(sent.data) | {"id": int(sent.id)}

    def result(self, turn):
        return [*self.events(turn)][-1]["result"]

    def history(self, turn, **params):
        reply = self.get("/chat/history", params={"thread_id": turn["thread_id"], **params})
        return reply.json()["messages"]


class Deployment:
    """`settings` go to every process that it starts."""

    def __init__(self, folder, **settings):
        self.settings = {"seizu_graph": "demo", "seizu_shutdown_seconds": 0} | settings
        self.url = None
        """Of the latest server."""
        self.task_queues = set()
        """Of the workers that it has started."""
        self._folder = folder
        self._processes = []
        self._apis = []

    def serve(self, port=0, **settings):
        server = self._start(("serve", "--port", port), settings)
        self.url = server.url = server.says(r"Serving on (\S+)")[1]
        server.port = int(server.url.rpartition(":")[2])
        return server

    def work(self, *flags, **settings):
        worker = self._start(("worker", *flags), settings)
        worker.says("Working for")
        return worker

    def start(self, **settings):
        """A server, and a worker if there is Temporal."""
        self.settings |= settings
        worker = self._start(("worker",), {}) if "temporal_address" in self.settings else None
        self.server = self.serve()
        self.worker = worker and worker.says("Working for") and worker
        return self

    def operator(self):
        """Whoever has the server's own settings."""
        return open_local_client(load_settings(**self.settings))

    def token(self, user="ana", role="editor", **more):
        return run_apart(self.operator, "tokens__create", user=user, role=role, **more)["token"]

    def api(self, user="ana", role="editor", token=None, url=None, **more):
        self._apis.append(Api(url or self.url, token or self.token(user, role, **more)))
        return self._apis[-1]

    def client_settings(self, user="ana", role="editor"):
        return {"seizu_server": self.url, "seizu_token": self.token(user, role)}

    def client_env(self, user="ana", role="editor"):
        """With a home of its own, so that nothing can come from the server's files."""
        settings = self.client_settings(user, role) | {"seizu_home": self._folder / f"{user}-home"}
        return {name.upper(): str(value) for name, value in settings.items()}

    def close(self):
        for api in self._apis:
            api.close()
        for process in self._processes:
            process.kill()
        for process in self._processes:
            assert "Traceback" not in process.log, process.log

    def _start(self, args, settings):
        settings = self.settings | settings
        if args[0] == "worker" and "temporal_task_queue" in settings:
            self.task_queues.add(settings["temporal_task_queue"])
        self._processes.append(Process(self._folder, args, settings))
        return self._processes[-1]


def run_apart(open_client, tool, **arguments):
    """In a thread, so that it works from a test that has a running loop too."""

    async def called():
        async with aclosing(open_client()) as client:
            return await client.call(tool, arguments)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, called()).result()


@pytest.fixture
def alone(tmp_path, provider):
    """Not started yet. Its model is the fake provider."""
    deployment = Deployment(tmp_path, seizu_embedded_engines=1, **model_settings(provider))
    yield deployment
    deployment.close()


@pytest.fixture
def team(alone, database_url, temporal):
    alone.settings |= {
        "seizu_database_url": database_url,
        "temporal_address": temporal.address,
        "temporal_task_queue": f"test-{secrets.token_hex(4)}",
    }
    yield alone
    alone.close()  # Before its database goes.
    temporal.delete_schedules(alone.task_queues)


@pytest.fixture(params=["alone", pytest.param("team", marks=pytest.mark.services)])
def deployment(request):
    """Each of the two in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def client_of(request, provider, open_client):
    """Opens a client on the side that is named. The settings go wherever its turns run."""

    async def opened(side, **settings):
        if side in ("alone", "team"):
            deployment = request.getfixturevalue(side).start(**settings)
            return await open_client(**deployment.client_settings(role="admin"))
        if side == "postgres":
            settings["seizu_database_url"] = request.getfixturevalue("database_url")
        return await open_client(seizu_graph="demo", **model_settings(provider) | settings)

    return opened
