"""`seizu schedules`, with no server."""

import pytest

from tests.support.asking import PUBLIC, PUBLIC_ROWS
from tests.support.fake_provider import Reply
from tests.support.waiting import wait_until


def test_a_query_from_creation_to_deletion(seizu, receiver, monkeypatch):
    monkeypatch.setenv("SEIZU_WEBHOOKS", receiver.setting)
    when = ("--cron", "0 9 * * *", "--timezone", "Asia/Tokyo")
    made = seizu(
        "schedules", "create", "Open", "--demo", "--query", PUBLIC, *when, "--slack", "hook"
    )
    assert "`seizu serve --demo`" in made.err
    ran = seizu("schedules", "run", "open")
    assert (ran.code, ran.out.split()) == (0, ["name", *(name for (name,) in PUBLIC_ROWS)])
    assert [body["text"] for body in receiver.bodies] == ["Open: 3 rows: 3 new, 0 gone."]
    edited = seizu(
        "schedules", "edit", "open", "--cron", "30 9 * * *", "--no-notify", "--json"
    ).json
    assert (edited["next_run_at"][11:16], edited["actions"], edited["version"]) == ("00:30", [], 2)
    assert "at '30 9 * * *' Asia/Tokyo" in seizu("schedules", "show", "open").out
    assert "3 rows. Notified hook." in seizu("schedules", "runs", "open").out
    assert seizu("schedules", "delete", "open").code == 0
    assert seizu("schedules", "--json").json == []


@pytest.mark.slow
def test_a_run_that_sigterm_stops_notifies(seizu, model_env, receiver):
    model_env.always(Reply("Let me see", stall=True))
    env = {"SEIZU_WEBHOOKS": receiver.setting}
    flags = ("--demo", "--ask", "Why?", "--every", "1h", "--webhook", "hook")
    assert seizu("schedules", "create", "Chat", *flags, **env).code == 0
    process = seizu.start("schedules", "run", "chat", **env)
    wait_until(lambda: model_env.requests)
    process.terminate()
    assert seizu.finish(process).code == 130
    assert [(body["status"], "was stopped" in str(body)) for body in receiver.bodies] == [
        ("failed", True)
    ]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--ask Why", "needs a trigger"),
        ("--ask Why --every 30s", "The shortest is 1m"),
        ("--ask Why --every 1h --timezone UTC", "only with --cron"),
        ("--query x --after-sync --bypass", "--bypass is not for a scheduled query"),
    ],
)
def test_wrong_flags(seizu, flags, complaint):
    ran = seizu("schedules", "create", "X", *flags.split())
    assert (ran.code, complaint in ran.err) == (2, True)
