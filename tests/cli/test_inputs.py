"""Answering an external server from a script and at a terminal."""

import shlex

from tests.support.fake_provider import Reply
from tests.support.mcp_servers import LOGIN
from tests.support.reaching import echoing, known_tickets, ticket  # noqa: F401
from tests.support.terminal import finished


def test_a_script_is_blocked_even_with_yes_and_its_answers_go_on(seizu, model_env, tickets):
    model_env.script(Reply(calls=[ticket("ask_several")]), echoing)
    ran = seizu("ask", "--demo", "--yes", "File it", input="y\ny\n")
    form, reason, link = (shlex.split(line)[1:] for line in ran.err.splitlines()[-3:])
    assert (ran.code, ran.out, form[3:]) == (4, "", ["--field", "project=VALUE"])
    assert f"  Link: {LOGIN}\n  Host: login.tickets.example\n" in ran.err
    assert "To wait for input: tickets asks “Why?”" in seizu("sessions", "show").out
    assert "  days: optional, whole number, at least 1\n" in seizu("inputs", "show", form[2]).out

    wrong = seizu(*form[:3], "-f", "project=okapi", "-f", "days=soon")
    assert (wrong.code, wrong.err) == (2, "Error: days must be a whole number.\n")
    kept = seizu(*form[:3], "-f", "project=a=b", "-f", "days=3", "-f", "notify=no", "--json")
    assert (kept.code, kept.json["outcome"], len(model_env.requests)) == (4, "blocked", 1)
    assert [r["status"] for r in kept.json["input_requests"]] == ["answered", "pending", "pending"]
    assert seizu("inputs", "decline", reason[2]).code == 4
    done = seizu(*link, "--json")
    assert (done.code, done.json["evidence"][0]["rows"][0][0]) == (
        0,
        [
            {"action": "accept", "content": {"project": "a=b", "days": 3, "notify": False}},
            {"action": "decline", "content": None},
            {"action": "accept", "content": None},
        ],
    )
    again = seizu("inputs", "cancel", link[2])
    assert (again.code, "already delivered" in again.err) == (4, True)
    assert [each["status"] for each in seizu("inputs", "--all", "--json").json] == ["delivered"] * 3


def test_a_terminal_asks_until_a_value_fits_and_can_put_a_request_off(terminal, model_env, tickets):
    def replies(child, *pairs):
        for prompt, reply in pairs:
            child.expect_exact(prompt)
            child.sendline(reply)

    size = {"type": "integer", "title": "Size\x1b[2J", "maximum": 9, "description": "Error: no"}
    schema = {"type": "object", "properties": {"size": size}, "required": ["size"]}
    model_env.script(Reply(calls=[ticket("ask_several", schema=schema)]), echoing)
    child = terminal("ask", "--demo", "--yes", "File it")
    child.sendline("d")  # Typed ahead.
    child.expect_exact("ext__tickets__ask_several\x1b[0m\r\n  │ Which project?")
    child.expect_exact("Values go to tickets, and may reach the model. Never enter a password")
    replies(child, ("[f]: ", ""), ("│ Error: no", ""), ("Size␛[2J is required", "10"))
    replies(child, ("must be at most 9", "7"), ("s, r, d, c: ", ""), ("s, r, d, c: ", "s"))
    child.expect(r"(?s)\(2 of 3\).*\[f\]: ")
    child.sendintr()
    *_, id_ = finished(child)[1].split()
    assert (child.exitstatus, len(model_env.requests)) == (4, 1)

    child = terminal("inputs", "resume", id_)
    replies(child, ("[f]: ", "cancel"), ("co, d, ca: ", "c"), ("co, d, ca: ", "co"))
    assert ("It said" in finished(child)[1], child.exitstatus) == (True, 0)
    told = model_env.requests[-1].tool_results[0]
    assert '{"size":7}},{"action":"cancel","content":null},{"action":"accept"' in told
