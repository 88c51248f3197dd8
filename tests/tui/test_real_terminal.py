"""The command itself, on a pseudo-terminal."""

import re
import subprocess
import sys

import pexpect
import pytest

from seizu_cli.commands import root
from seizu_cli.tui.launch import Launch
from seizu_core.types.names import DEMO
from tests.support.asking import KEY
from tests.support.fake_provider import Reply
from tests.support.terminal import finished
from tests.support.waiting import wait_until

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|4[0-8]|9[0-7]|10[0-7])[;m]")


def test_what_is_typed_during_the_start_is_answered_and_the_session_is_named(terminal, seizu):
    child = terminal("--demo")
    child.expect_exact("sk about the graph")
    child.send("Which S3 buckets are public?\r")
    child.expect_exact("larkspur-web-assets")
    # While the turn runs, Ctrl+D would ask whether to stop it.
    wait_until(lambda: seizu("sessions", "show", "--json").json["turns"][0]["outcome"] == "success")
    child.send("\x04")
    (session,) = seizu("sessions", "--json").json
    assert f"To go on: seizu --session {session['id']}" in finished(child)[1]
    assert child.exitstatus == 0
    child = terminal("--session", session["id"][:6])
    child.expect_exact("larkspur-web-assets")
    child.send("\x03\x03")
    child.expect(pexpect.EOF)


def test_a_bracketed_paste_is_not_sent_and_ctrl_j_adds_a_line(terminal, model):
    model.always(Reply("Understood."))
    child = terminal("--demo")
    child.expect_exact("984 nodes")
    child.send("\x1b[200~one\rtwo\r\x1b[201~three\nfour\r")
    child.expect_exact("Understood.")
    (request,) = model.requests
    assert request.body["messages"][-1]["content"].endswith("one\ntwo\nthree\nfour")


@pytest.mark.parametrize(("value", "has_colour"), [("1", False), ("", True)])
def test_no_color_drops_colour_and_underlines_what_is_chosen(terminal, value, has_colour):
    child = terminal("--demo", NO_COLOR=value)
    child.expect_exact("984 nodes")
    seen = child.before
    child.send("/")
    child.expect_exact("Start a new session")
    assert bool(COLOUR.search(seen + child.before)) == has_colour
    is_underlined = bool(re.search(r"\x1b\[1;4[;\d]*m/new", child.before))
    assert is_underlined != has_colour


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["-c"], {}, "There is no session to continue."),
        (["--session", "abc", "-c"], {}, "cannot be used together"),
        (["--profile", "nope"], {}, "There is no profile 'nope'."),
        ([], {"CHAT_LLM_TEMPERATURE": "hot"}, "CHAT_LLM_TEMPERATURE (from environment) is not"),
        (["--vault", "demo", "--vault", "nope"], {}, "There is no vault 'nope'"),
        (["--demo", "ask", "Why?"], {}, "Put it after the command"),
    ],
)
def test_a_wrong_start_gives_a_short_error(terminal, arguments, env, message):
    _, text = finished(child := terminal(*arguments, **env))
    assert (child.exitstatus, message in text, "Traceback" in text) == (2, True, False)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([], Launch()),
        (["--demo"], Launch(DEMO)),
        (["-c"], Launch(resumes=True)),
        (["-g", "prod"], Launch("prod")),
        (["--session", "ab"], Launch(resumes=True, session="ab")),
    ],
)
def test_the_command_line_chooses_the_graph_and_the_session(words, expected, monkeypatch):
    opened = []
    monkeypatch.setattr(root, "is_interactive", lambda: True)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr(
        "seizu_cli.commands.tui.open_app", lambda launch, budget: opened.append(launch)
    )
    root.app(words, standalone_mode=False)
    assert opened == [expected]


def test_the_command_line_chooses_the_vaults(monkeypatch):
    opened = []
    monkeypatch.setattr(root, "is_interactive", lambda: True)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr(
        "seizu_cli.commands.tui.open_app", lambda launch, budget: opened.append(launch.vaults)
    )
    for words in (["--vault", "a", "--vault", "b"], ["--no-vaults"]):
        root.app(words, standalone_mode=False)
    assert opened == [["a", "b"], []]


def test_the_first_frame_needs_nothing_heavy():
    check = "import sys, seizu_cli.commands.root, seizu_cli.commands.tui; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert "textual" in loaded
    assert not {"pydantic", "sqlite3", "httpx", "markdown_it"}.intersection(loaded)


def test_ctrl_c_in_the_editor_ends_only_the_editor(terminal):
    waiting = "import time; print('EDITING', flush=True); [time.sleep(0.1) for _ in range(900)]"
    child = terminal("--demo", VISUAL=f'{sys.executable} -c "{waiting}"')
    child.expect_exact("984 nodes")
    child.send("my draft\x07")
    child.expect_exact("EDITING")
    child.sendintr()
    child.expect_exact("The editor did not finish")
    assert child.isalive()


def test_without_a_terminal_it_points_to_ask(seizu):
    ran = seizu()
    assert (ran.code, ran.out) == (2, "")
    assert "The app needs a terminal." in ran.err


def test_a_fault_of_its_own_shows_no_traceback_or_key(terminal, model, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nfrom seizu_cli.tui.composer.composer import Composer\n"
        "def send(self):\n    key = os.environ['CHAT_LLM_API_KEY']\n    raise ValueError(key)\n"
        "Composer.send = send\n"
    )
    child = terminal(PYTHONPATH=str(tmp_path))
    child.expect_exact("To begin")
    child.send("x\r")
    _, text = finished(child)
    assert (child.exitstatus, "fault of its own" in text) == (1, True)
    assert (KEY in text, "Traceback" in text) == (False, False)
