"""The commands on a real pseudo-terminal."""

import re
import tomllib

from tests.support.asking import PUBLIC, querying
from tests.support.fake_provider import Reply
from tests.support.graphs import node, write_graph
from tests.support.terminal import finished


def test_ask_shows_activity_tables_and_markdown(terminal, model_env):
    hostile = "RETURN '[/] [r:RESOURCE] \x1b]0;x\x07' AS tag"
    answer = ["**Three** are <public> [E1].\n\n- [docs](http://x.example) \x1b", "[2J &#x202e;\n"]
    model_env.script(querying(PUBLIC, hostile, "MATCH (n RETURN n"), Reply(answer))
    raw, text = finished(child := terminal("ask", "--demo", "Which buckets are public?"))
    assert child.exitstatus == 0
    for shown in (
        "● E1 graph__query · 3 rows",
        "MATCH (b:S3Bucket)",
        "2  larkspur-staging-uploads",
        "[/] [r:RESOURCE] ␛]0;x␇",
        "✗ graph__query",
        "Three are <public> [E1].",
        "• [docs](http://x.example) ␛[2J",
        "price unknown",
    ):
        assert shown in text
    assert not any(code in raw for code in ("\x1b]", "\x1b[2J", "\u202e"))
    assert "2  larkspur-staging-uploads" in finished(terminal("sessions", "show"))[1]


def test_thinking_shows_live_and_ctrl_c_stops_it(terminal, model_env):
    model_env.script(Reply(thinking="Pondering buckets", stall=True))
    child = terminal("ask", "--demo", "Which buckets are public?")
    child.expect("Pondering buckets")
    child.sendintr()
    raw, text = finished(child)
    assert (child.exitstatus, "Stopped before" in text) == (130, True)
    assert raw.rfind("\x1b[?25h") > raw.rfind("\x1b[?25l")  # The cursor is back.
    assert model_env.hung_up.wait(30)


def test_a_narrow_terminal_breaks_no_name_and_no_color_drops_colour(terminal):
    raw, text = finished(
        terminal("ask", "--demo", "Which S3 buckets are public?", width=50, NO_COLOR="1")
    )
    assert re.search(r"bucket +larkspur-staging-uploads", text)
    assert not re.search(r"\x1b\[(\d+;)*3\d", raw)


def test_import_shows_progress_and_remove_asks_first(terminal, tmp_path):
    file = write_graph(tmp_path / "g.json", node("1", "Host"))
    assert re.search(
        r"Importing g .*\d+%", finished(terminal("graph", "import", file, "--name", "g"))[1]
    )
    for reply, code in (("n", 1), ("y", 0)):
        child = terminal("graph", "remove", "g")
        child.expect_exact("[y/N]")
        child.sendline(reply)
        finished(child)
        assert child.exitstatus == code


def test_init_walks_through_a_model_and_a_graph(terminal, provider, home):
    child = terminal("init")
    for prompt, reply in (
        ("Number", "5"),
        ("Server URL", provider.url + "/v1"),
        ("Model", "Qwen/Qwen3"),
        ("API key", "sk-typed-unseen"),
        ("Save it in config.toml", "y"),
        ("Number", "99"),
        ("Number", "2"),
    ):
        child.expect(prompt)
        if prompt == "API key":  # What is typed before the echo goes off is shown, and lost.
            assert child.waitnoecho()
        assert "sk-typed-unseen" not in child.before
        child.sendline(reply)
    assert "✓ graph" in finished(child)[1]
    assert tomllib.loads((home / "config.toml").read_text()) == {
        "CHAT_LLM_MODEL": "openai/Qwen/Qwen3",
        "CHAT_LLM_BASE_URL": provider.url + "/v1",
        "CHAT_LLM_API_KEY": "sk-typed-unseen",
        "CHAT_LLM_API_KEY_FOR": provider.url,
        "SEIZU_GRAPH": "seizu-demo",
    }


def test_a_long_warning_breaks_between_words(terminal):
    query = "MATCH (b:S3Bucket)-[:RESOURCE]->(a:AWSAccount) RETURN b.name"
    _, text = finished(terminal("query", "--demo", query, width=50))
    assert (
        "Warning: The graph has no\r\n(:S3Bucket)-[:RESOURCE]->(:AWSAccount): the arrow\r\n" in text
    )
