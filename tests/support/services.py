"""A real PostgreSQL and a real Temporal: those that SEIZU_TEST_*_URL name, or our own."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from anyio.from_thread import start_blocking_portal

from tests.support.waiting import wait_until

PASSWORD = "not-a-real-password"


def program(name):
    if path := shutil.which(name):
        return path
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"{name} is not on PATH. CONTRIBUTING.md says where to get it.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class OwnPostgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses root.
        self.url = f"postgresql://seizu:{PASSWORD}@127.0.0.1:{self._port}/postgres"
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
        # Not the C locale, which would hide any reliance on the order of bytes.
        locale = ("--locale-provider=icu", "--icu-locale=en-US", "--locale=C", "--encoding=UTF8")
        login = ("--username=seizu", "--pwfile=password", "--auth=scram-sha-256")
        self._run("initdb", "--no-sync", *locale, *login, "data")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self, mode="fast"):
        """`immediate` is a crash."""
        self._run("pg_ctl", "stop", "-D", "data", "-m", mode)

    def _run(self, name, *args):
        command = [program(name), *args]
        subprocess.run(
            command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True
        )


@contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = OwnPostgres(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop("immediate")


class Temporal:
    def __init__(self, address, folder=None):
        self.address, self._folder, self._process = address, folder, None

    def start(self):
        place = ("--ip", "127.0.0.1", "--port", self.address.rpartition(":")[2], "--headless")
        kept = ("--db-filename", self._folder / "temporal.db", "--namespace", "other")
        command = [program("temporal"), "server", "start-dev", *place, *kept]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        ask = [program("temporal"), "workflow", "count", "--address", self.address]
        wait_until(lambda: subprocess.run(ask, capture_output=True).returncode == 0)

    def histories(self, task_queue, namespace="default"):
        """Of that deployment's workflows, by id, as the bytes that Temporal keeps."""
        from temporalio.client import Client

        async def read():
            client, found = await Client.connect(self.address, namespace=namespace), {}
            async for run in client.list_workflows(f"TaskQueue STARTS_WITH '{task_queue}'"):
                events = (await client.get_workflow_handle(run.id).fetch_history()).events
                found[run.id] = b"".join(event.SerializeToString() for event in events)
            return found

        return asyncio.run(read())

    def delete_schedules(self, task_queues):
        """Or they fire for the rest of the run, and together take a tenth of a core."""
        from temporalio.client import Client
        from temporalio.service import RPCError

        async def delete():
            client = await Client.connect(self.address)
            for queue, task in product(task_queues, ("schedules", "embed", "reap")):
                with suppress(RPCError):  # There is none.
                    await client.get_schedule_handle(f"{queue}-{task}").delete()

        with start_blocking_portal() as loop:
            loop.call(delete)

    def stop(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def running_temporal():
    with tempfile.TemporaryDirectory() as folder:
        server = Temporal(f"127.0.0.1:{free_port()}", Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()


@contextmanager
def new_database(server_url):
    import psycopg

    name = f"seizu_test_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres_url():
    if url := os.environ.get("SEIZU_TEST_POSTGRES_URL"):
        yield url
    else:
        with running_postgres() as server:
            yield server.url


@pytest.fixture
def database_url(postgres_url):
    """Of a new, empty database."""
    with new_database(postgres_url) as url:
        yield url


@pytest.fixture(scope="session")
def temporal():
    if url := os.environ.get("SEIZU_TEST_TEMPORAL_URL"):
        yield Temporal(url.rpartition("://")[2])
    else:
        with running_temporal() as server:
            yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.services)])
def store(request, monkeypatch):
    """Every client and command of the test uses each database in turn."""
    if request.param == "postgres":
        monkeypatch.setenv("SEIZU_DATABASE_URL", request.getfixturevalue("database_url"))
    return request.param
