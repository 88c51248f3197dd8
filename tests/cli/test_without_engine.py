"""Seizu on a platform for which its compiled parts have no build."""

import sysconfig
import tomllib
import venv
from pathlib import Path

import pexpect
import pytest
from packaging.requirements import Requirement

from seizu_core.demo import generate
from seizu_core.types.names import DEMO
from tests.support.asking import PUBLIC, PUBLIC_ROWS, querying
from tests.support.command import Command
from tests.support.fake_provider import Call, Reply
from tests.support.graphs import node, write_graph
from tests.support.vaults import KEYS

ABSENT = ("arcadedb", "onnxruntime", "pydantic_monty")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The command in an environment that has every other package of this one."""
    root = tmp_path_factory.mktemp("bare")
    venv.create(root, symlinks=True)
    (packages,) = root.glob("lib/*/site-packages")
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if not each.name.startswith(ABSENT):
            (packages / each.name).symlink_to(each)
    script = root / "bin" / "seizu"
    script.write_text(f"#!{root}/bin/python\nfrom seizu_cli.main import run\nrun()\n")
    script.chmod(0o700)
    return script


@pytest.fixture
def seizu(program, tmp_path):
    command = Command(tmp_path, program)
    yield command
    command.end_leftovers()


@pytest.mark.parametrize(
    ("system", "machine", "python", "installed"),
    [
        ("linux", "x86_64", "3.11", {"arcadedb", "onnxruntime"}),
        ("linux", "aarch64", "3.15", {"arcadedb"}),
        ("darwin", "arm64", "3.13", {"arcadedb", "onnxruntime"}),
        ("win32", "AMD64", "3.13", {"arcadedb", "onnxruntime"}),
        ("win32", "ARM64", "3.13", {"onnxruntime"}),
        ("darwin", "x86_64", "3.13", set()),
        ("linux", "ppc64le", "3.13", set()),
        ("freebsd14", "amd64", "3.13", set()),
    ],
)
def test_a_platform_asks_only_for_wheels_that_it_has(
    pytestconfig, system, machine, python, installed
):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    needs = map(Requirement, project["dependencies"])
    asked = {each.name for each in needs if not each.marker or each.marker.evaluate(platform)}
    assert asked & {*ABSENT} == installed


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["ask --demo Why?", "graph import g.jsonl --name g", "init --demo"]
)
def test_what_needs_the_engine_points_to_neo4j(seizu, tmp_path, command):
    write_graph(tmp_path / "g.jsonl", node("1", "Host"))
    ran = seizu(*command.split(), SEIZU_HOME=(home := tmp_path / "new"))
    assert (ran.code, "not installed" in ran.err, "NEO4J_URI" in ran.err) == (1, True, True)
    assert "Building" not in ran.err
    assert [*home.glob("graphs/*"), *home.glob("config.toml")] == []


@pytest.mark.slow
def test_doctor_notes_it_and_suggests_no_demo(seizu):
    ran = seizu("doctor")
    assert (ran.code, "engine is not installed" in ran.out, "--demo" in ran.out) == (0, True, False)


def test_the_app_explains_it(program, monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    with pexpect.spawn(str(program), ["--demo"], dimensions=(40, 200), timeout=60) as app:
        app.expect_exact("NEO4J_URI")
        app.expect_exact("Set up a graph and a model")


@pytest.mark.slow
def test_documents_are_found_by_keyword_and_no_model_is_fetched(seizu, tmp_path, monkeypatch):
    monkeypatch.delenv("SEIZU_EMBEDDING_MODEL")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "keys.md").write_text(KEYS)
    seizu("vault", "create", "team")
    added = seizu("vault", "add", "team", "keys.md")
    assert (added.code, "needs onnxruntime" in added.err) == (0, True)
    assert "Downloading" not in added.err
    found = seizu("vault", "search", "rotate", "--json")
    assert (len(found.json), "by keyword only" in found.err) == (1, True)


@pytest.mark.services
@pytest.mark.xdist_group("neo4j")
@pytest.mark.soak
def test_neo4j_answers_and_a_missing_sandbox_says_what_to_do(seizu, neo4j, model_env):
    neo4j.hold(generate(), key=DEMO)
    model_env.script(
        querying(PUBLIC),
        Reply(calls=[Call("sandbox__delegate", {"task": "Add."})]),
        Reply(calls=[Call("sandbox__run_python", {"code": "1 + 1"})]),
    )
    model_env.always(lambda _: Reply("Three [E1]."))
    ran = seizu("ask", "Which are public?", "--json", SANDBOX_ENABLED="true", **neo4j.environment)
    assert ran.json["evidence"][0]["rows"] == PUBLIC_ROWS
    told = [result for request in model_env.requests for result in request.tool_results]
    assert any("pydantic-monty" in result for result in told)
