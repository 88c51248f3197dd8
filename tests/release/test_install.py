"""Seizu as a stranger installs it: by pip, with no extra and no pins, away from the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pexpect
import pytest
from mcp import StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.support.asking import PUBLIC, PUBLIC_ROWS, querying, results_of
from tests.support.command import Command
from tests.support.fake_provider import Call, Reply
from tests.support.mcp_clients import Host

pytestmark = [pytest.mark.soak, pytest.mark.timeout(1800)]

ROOT = Path(__file__).parents[2]
QUESTION = "Which S3 buckets are public?"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, as a release is."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(["uv", "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(
    scope="module",
    params=[(version, source) for version in ("3.11", "3.13") for source in ("wheel", "git")],
    ids="-".join,
)
def environment(request, tmp_path_factory):
    """git installs the last commit, and the wheel the working tree."""
    version, source = request.param
    found = subprocess.run(
        ["uv", "python", "find", "--system", "--no-project", version],
        capture_output=True,
        text=True,
    )
    if found.returncode:
        pytest.skip(f"Python {version} is not on PATH")
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([found.stdout.strip(), "-m", "venv", folder], check=True)
    what = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    pip = [folder / "bin" / "pip", "install", "--quiet", "--no-compile", what]
    subprocess.run(pip, check=True, cwd=folder, env=os.environ | {"PYTHONPATH": ""})
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def own_home(environment):
    """The installed Seizu builds the demo itself."""
    return environment / "home"


@pytest.fixture
def seizu(environment, own_home, home, tmp_path, monkeypatch):
    monkeypatch.setenv("SEIZU_HOME", str(own_home))
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    command = Command(cwd=tmp_path, program=environment / "bin" / "seizu")
    yield command
    command.end_leftovers()


def test_it_imports_nothing_from_the_checkout_and_lacks_the_extra(environment, seizu):
    python = Command(seizu.cwd, environment / "bin" / "python")
    where = "from importlib.util import find_spec as f; print(f('seizu_core').origin, f('fastapi'))"
    core, fastapi = python("-c", where).out.split()
    assert (Path(core).is_relative_to(environment), fastapi) == (True, "None")


def test_the_demo_answers_with_no_model(seizu):
    ran = seizu("ask", "--demo", "--json", "Which internet-exposed instances have CVE-2024-3094?")
    assert (ran.code, ran.json["outcome"]) == (0, "success")
    assert [row[0] for row in ran.json["evidence"][0]["rows"]] == ["bastion-01", "web-01"]
    assert seizu("sessions", "export", "-o", "answer.html").code == 0
    assert "bastion-01" in (seizu.cwd / "answer.html").read_text("utf-8")
    assert seizu("doctor", "--demo").code == 0


def test_the_app_answers_and_opens_the_evidence(seizu):
    env = os.environ | {"TERM": "xterm-256color"}
    options = {"cwd": seizu.cwd, "env": env, "encoding": "utf-8", "timeout": 120}
    with pexpect.spawn(seizu.program, ["--demo"], dimensions=(30, 100), **options) as app:
        app.expect_exact("984 nodes")
        app.send(f"{QUESTION}\r")
        app.expect_exact("3 of 21 buckets")
        app.send("\x0f")
        app.expect_exact('"params"')  # Only the evidence shows the saved query's arguments.
        app.send("\x1b")
        app.expect_exact("sk about the graph")
        app.send("\x04")
        app.expect(pexpect.EOF)
    assert app.exitstatus == 0


def test_every_part_of_the_bundled_plugins_works(seizu):
    skills = {path.parent.name for path in ROOT.glob("plugins/*/skills/*/SKILL.md")}
    assert {skill["name"] for skill in seizu("plugins", "skills", "--json").json} == skills
    assert "CVE-1" in seizu("plugins", "skill", "cve-impact", "-p", "cve=CVE-1").out
    assert seizu("tools", "run", "public_buckets", "--demo", "--fail-on-rows").code == 1
    assert seizu("reports", "export", "security-overview", "--demo", "-o", "report.html").code == 0
    assert "<svg" in (seizu.cwd / "report.html").read_text("utf-8")
    assert "bastion-01" in seizu("vault", "search", "CVE-2024-3094", "--vault", "demo").out
    assert "New critical CVEs" in seizu("workflows", "show", "new-critical-cves").out
    scored = seizu("eval", "demo", "-n", 8, "--json").json
    assert (scored["correct"] > 0, scored["failures"]) == (True, 0)


@pytest.mark.parametrize("wire", ["anthropic", "litellm"])
def test_a_model_answers(seizu, model_env):
    model_env.script(querying(PUBLIC), Reply("Three are public [E1]."))
    ran = seizu("ask", "--demo", "--json", QUESTION)
    assert (ran.code, ran.json["evidence"][0]["rows"]) == (0, PUBLIC_ROWS)


def test_the_sandbox_runs_code(seizu, model_env):
    model_env.script(
        Reply(calls=[Call("sandbox__delegate", {"task": "Multiply."})]),
        Reply(calls=[Call("sandbox__run_python", {"code": "print(6 * 7)"})]),
        *[Reply("It is 42 [E1].")] * 2,
    )
    assert seizu("ask", "--demo", "What is 6 times 7?", SANDBOX_ENABLED="true").code == 0
    assert results_of(model_env.requests[2])[-1]["rows"] == [[1, "42"]]


async def test_mcp_needs_no_extra(seizu):
    command = StdioServerParameters(
        command=seizu.program, args=["mcp", "--demo"], env={**os.environ}, cwd=seizu.cwd
    )
    with (seizu.cwd / "log").open("w") as log:
        async with Host(stdio_client(command, log)) as host:
            assert (await host.gets("graph__query", query=PUBLIC))["rows"] == PUBLIC_ROWS


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        (["serve", "--demo", "--port", "0"], {}),
        (["worker"], {}),
        (["sessions"], {"SEIZU_DATABASE_URL": "postgresql:///seizu?host={folder}"}),
        (["ask", "--demo", QUESTION], {"TELEMETRY_OTLP_ENDPOINT": "{url}"}),
    ],
    ids=["serve", "worker", "postgresql", "traces"],
)
def test_what_needs_the_extra_says_what_to_install(seizu, provider, arguments, env):
    ours = {name: text.format(folder=seizu.cwd, url=provider.url) for name, text in env.items()}
    ran = seizu(*arguments, **ours)
    assert (ran.code, "[server]" in ran.err) == (2, True), ran.err


def test_the_help_of_every_command_loads(seizu):
    listing = seizu("--help").out.partition("Options:")[2]
    names = re.findall(r"^  ([a-z]+)  ", listing, re.MULTILINE)
    assert {"ask", "serve", "mcp"} <= {*names}
    assert [name for name in names if seizu(name, "--help").code] == []
