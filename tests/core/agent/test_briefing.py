"""What the model is told beside a question and a result, and what Seizu says itself."""

import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from seizu_core import load_settings
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.types.graph_records import NodeRecord
from seizu_core.types.turn_requests import Question
from seizu_core.util.errors import UsageError
from tests.support.asking import PUBLIC, model_settings, querying, results_of
from tests.support.fake_provider import Call, Reply

EC2 = "MATCH (i:AWSEC2Instance) RETURN i.id"
AZURE = "MATCH (i:AzureVirtualMachine) RETURN i.id"
EVERY = "MATCH (i:ComputeInstance) RETURN i.id"


@pytest.fixture
def two_clouds():
    def machine(id_, label, days):
        synced = int(time.time()) - days * 86_400 - 60
        return NodeRecord(id_, (label, "ComputeInstance"), {"id": id_, "lastupdated": synced})

    records = [machine("web-01", "AWSEC2Instance", 0), machine("vm-1", "AzureVirtualMachine", 30)]
    GraphLibrary(load_settings()).build("clouds", records, "a test")
    return "clouds"


def offered(request):
    return set(re.findall(r"(?m)^- (\w+__\w+)", request.user_texts[-1]))


@pytest.mark.slow
async def test_a_query_of_one_provider_is_flagged_until_the_others_are_read(
    ask, provider, two_clouds
):
    async def answered(question, *queries):
        cited = "".join(f"[E{number}]" for number in range(1, len(queries) + 1))
        provider.script(*map(querying, queries), Reply(f"Here they are {cited}."))
        return await ask(question, seizu_graph=two_clouds)

    alone = await answered("Which servers do we have?", EC2)
    gap = (
        "covers only AWS. The graph also has 1 AzureVirtualMachine nodes, which the label "
        "ComputeInstance includes."
    )
    assert results_of(provider.requests[-1])[0]["warnings"][0]["message"] == f"This {gap}"
    assert [caveat.message for caveat in alone.caveats] == [f"The answer {gap}"]
    assert ("Data", "Last synced within the hour.") in alone.remarks()

    for question, query in (
        ("Which EC2 instances do we have?", EC2),
        ("Is there a server web-01?", "MATCH (i:AWSEC2Instance {id: 'web-01'}) RETURN i.id"),
    ):
        assert (await answered(question, query)).caveats == []

    old = "The data is old. Last synced within the hour, but AzureVirtualMachine 30 days ago."
    both = await answered("Which servers do we have?", EC2, AZURE, AZURE + " AS again")
    assert [text for _, text in both.remarks() if "synced" in text] == [old]
    assert both.caveat_codes == ["stale_data"]
    assert "one_provider" not in (await answered("Which VMs do we have?", EVERY)).caveat_codes


@pytest.mark.slow
async def test_only_what_fits_and_has_data_is_offered(ask, provider, two_clouds):
    provider.always(Reply("Done."))
    await ask("Which IAM roles trust an external account?")
    assert "iam__external_trust" in offered(provider.requests[-1])
    assert not any(name.startswith("seizu__") for name in offered(provider.requests[-1]))
    for of_the_estate in ("Audit our users and roles", "Make a list of users and their roles"):
        await ask(of_the_estate)
        assert not any(name.startswith("seizu__") for name in offered(provider.requests[-1]))
    await ask("How fresh is the data?", seizu_graph=two_clouds)
    assert "freshness__last_sync" in offered(provider.requests[-1])
    await ask("Create a role that can only read reports")
    assert "seizu__manage_roles" in offered(provider.requests[-1])

    triage = "Triage CVE-2024-3094. Which pods have it?"
    await ask(triage, chat_orchestrator_enabled=False)
    assert {"security_graph__cve_impact", "kubernetes__pods_with_cve"} <= offered(
        provider.requests[-1]
    )
    await ask(triage, chat_orchestrator_enabled=False, seizu_graph=two_clouds)
    assert offered(provider.requests[-1]) == {
        "seizu__triage_findings"
    }  # It needs no particular data.


@pytest.mark.slow
async def test_a_query_is_offered_without_a_label_only_if_it_can_still_find_rows(ask, provider):
    user = NodeRecord("ana", ("AWSUser",), {"name": "ana"})
    GraphLibrary(load_settings()).build("users", [user], "a test")
    provider.always(Reply("Done."))
    await ask("Which IAM users have no MFA?", seizu_graph="users")
    assert "iam__users_without_mfa" in offered(provider.requests[-1])
    await ask("Which IAM users have old access keys?", seizu_graph="users")
    assert "iam__old_access_keys" not in offered(provider.requests[-1])


async def test_a_follow_up_has_an_index_and_the_users_date(provider, open_client):
    client = await open_client(seizu_graph="demo", **model_settings(provider))
    saved = Call("s3__public_buckets", {"account": "staging"})
    search = Call("graph__schema", {"search": "Snowflake gargoyles"})
    provider.script(
        querying(PUBLIC), Reply(calls=[search, saved]), Reply("Three [E1]."), Reply("Yes.")
    )
    first = await client.ask("Which buckets are public?").result()
    assert first.evidence[1].detail["schema"].splitlines()[:2] == [
        "The graph has no data from Snowflake.",
        "No label, property or relationship type is about: snowflake, gargoyles.",
    ]

    zone = "Pacific/Kiritimati"
    days = [datetime.now(ZoneInfo(zone))]
    await client.submit(
        Question("Is that bad?", session_id=first.session_id, timezone=zone)
    ).result()
    days.append(datetime.now(ZoneInfo(zone)))
    text = provider.requests[-1].user_texts[-1]
    assert re.findall(r"(?m)^(E\d) MATCH .*: (.*)$", text) == [("E1", "3 rows (name)")]
    assert 'E3 s3__public_buckets {"account":"staging"}: 1 row' in text
    assert any(f"{day:%A %Y-%m-%d} in the user's time zone, {zone}." in text for day in days)

    for wrong in ("Mars/Olympus", "+99:00", "../x", " "):
        with pytest.raises(UsageError, match="There is no time zone"):
            await client.submit(Question("Is that bad?", timezone=wrong)).result()
