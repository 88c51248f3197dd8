"""Schemathesis sends what the OpenAPI document allows, and what it does not."""

import subprocess
from pathlib import Path

import pytest

from tests.support.acting import new_space
from tests.support.asking import PUBLIC, querying
from tests.support.command import SEIZU
from tests.support.fake_provider import Reply

pytestmark = pytest.mark.services


@pytest.mark.parametrize("tries", ["3", pytest.param("25", marks=pytest.mark.soak)])
@pytest.mark.timeout(600)
def test_no_request_gets_a_5xx_or_a_reply_that_is_not_described(team, provider, tmp_path, tries):
    provider.script(querying(PUBLIC), Reply(calls=[new_space()]))
    provider.always(Reply("Yes."))
    api = team.start(seizu_requests_per_minute=10**6).api(role="admin")
    api.result(turn := api.start())
    # Half of the time a real id, or it would never get past a 404.
    known = {"thread_id": turn["thread_id"], "turn_id": turn["turn_id"], "name": "audit__list"}
    known["profile_id"] = api.post(
        "/model-profiles", json={"name": "p", "primary": {"model_id": "m"}}
    ).json()["id"]
    known["report_id"] = api.post("/reports", json={"name": "r"}).json()["id"]
    config = [f'[dictionaries.{name}]\nvalues = ["{id_}"]' for name, id_ in known.items()]
    config += ["[parameters]"]
    config += [f'{name} = {{ dictionary = "{name}", probability = 0.5 }}' for name in known]
    (tmp_path / "schemathesis.toml").write_text("\n".join(config))
    command = [
        Path(SEIZU).with_name("schemathesis"),
        "run",
        f"{team.url}/openapi.json",
        "--header",
        f"Authorization: Bearer {api.token}",
        "--seed",
        "1",
        "--max-examples",
        tries,
        "--checks",
        "not_a_server_error,response_schema_conformance,status_code_conformance",
        "--phases",
        "fuzzing",
        "--generation-database",
        "none",
        "--suppress-health-check",
        "all",
        # Longer than the server's own limit, so that a request that hangs shows as its 504.
        "--request-timeout",
        "90",
    ]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout[-8000:]
    assert team.server.log.count(" 200 ") > 100
