"""Workflows on a real server, and on Temporal."""

import asyncio

import psycopg
import pytest

from tests.core.automation.flows import by_name, query, reporting
from tests.server.test_schedules import created, ended, histories
from tests.support.asking import PUBLIC, PUBLIC_ROWS
from tests.support.serving import run_apart
from tests.support.waiting import wait_until

# It holds up whoever claims a stage, for as long as the test holds the lock of that number.
HOLD = """
    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN PERFORM pg_advisory_xact_lock(4242, NEW.stage); RETURN NEW; END $$;
    CREATE TRIGGER hold BEFORE UPDATE ON runs FOR EACH ROW
    WHEN (OLD.status = 'queued' AND NEW.status = 'running') EXECUTE FUNCTION hold();
    SELECT pg_advisory_lock(4242, 1), pg_advisory_lock(4242, 2)
"""
HELD = "SELECT 1 FROM pg_locks WHERE classid = 4242 AND objid = %s AND NOT granted"


def test_the_routes_and_the_command(alone, seizu):
    alone.start(seizu_schedule_poll_seconds=3600)
    admin, viewer = alone.api("cy", "admin"), alone.api("vic", "viewer")
    body = {"name": "Open", "stages": [{"activities": [query(PUBLIC)]}]}
    path = created(admin, "/workflows", body)
    assert admin.post(f"{path}/run").status_code == 202
    assert ended(viewer, path)["status"] == "success"
    ran = seizu("workflows", "run", "open", "--json", **alone.client_env("cy", "admin"))
    assert (ran.code, by_name(ran.json, "output")["rows"]["rows"]) == (0, PUBLIC_ROWS)

    refused = [viewer.get(f"{path}/runs/1"), viewer.put(path, json={}), viewer.post(f"{path}/run")]
    assert {reply.status_code for reply in refused} == {403}
    wrong = admin.put(path, json={"stages": [{"activities": [{"type": "statsd"}]}]})
    assert "In stages[0].activities[0].type: Seizu does not offer statsd" in wrong.text
    assert admin.put(path, json={"budget_usd": 1}).json()["version"] == 2
    assert viewer.get(f"{path}/versions/1").json()["budget_usd"] == 5
    assert [each["name"] for each in viewer.get("/workflows").json()["workflows"]] == ["Open"]
    assert (admin.delete(path).status_code, admin.get(path).status_code) == (204, 404)


@pytest.mark.services
@pytest.mark.soak
def test_the_cve_workflow_outlives_its_workers(team, provider):
    provider.always(reporting())
    team.start(seizu_schedule_poll_seconds=1, seizu_turn_lease_seconds=3)
    admin = team.api("cy", "admin")
    bundled = run_apart(team.operator, "workflows__get", workflow_id="new-critical-cves")
    path, workers = created(admin, "/workflows", bundled["template"]), [team.worker]
    with psycopg.connect(team.settings["seizu_database_url"], autocommit=True) as database:
        database.execute(HOLD)
        assert admin.post(f"{path}/run").status_code == 202
        for stage, calls in ((1, 0), (2, 2)):
            wait_until(lambda stage=stage: database.execute(HELD, [stage]).fetchone())
            workers[-1].kill()
            database.execute("SELECT pg_advisory_unlock(4242, %s)", [stage])
            (run,) = admin.get(f"{path}/runs").json()["runs"]
            assert [*by_name(run).values()] == ["success"] * stage
            assert (run["status"], len(provider.requests)) == ("running", calls)
            workers.append(team.work())

    run = ended(admin, path)
    assert by_name(run) == dict.fromkeys(("critical", "reports", "log"), "success")
    assert (run["status"], len(provider.requests)) == ("success", 2)
    (report,) = admin.get("/reports").json()["reports"]
    assert (report["name"], report["version"]) == ("CVE findings: larkspur/payments-api", 1)
    assert [worker.log.count('"kind": "workflow"') for worker in workers] == [0, 0, 1]
    kept = b"".join(wait_until(lambda: asyncio.run(histories(team.settings))))
    assert not [word for word in (b"CVE", b"larkspur", b"Upgrade", b"critical") if word in kept]
