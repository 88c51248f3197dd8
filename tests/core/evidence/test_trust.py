"""What Seizu adds to an answer, whatever the model wrote."""

import pytest

from tests.support.asking import PUBLIC, querying, results_of
from tests.support.fake_provider import Call, Reply

AZURE = "MATCH (v:AzureVirtualMachine) WHERE v.exposed_internet RETURN v.id"
EXPOSED = "MATCH (i:EC2Instance) WHERE i.exposed_internet RETURN i.id"
MISSPELT = PUBLIC.replace("S3Bucket", "Bucket")


@pytest.mark.parametrize(
    ("query", "code"),
    [
        (AZURE, "unknown_label"),
        ("MATCH (v:AzureVirtualMachine) RETURN 'azure' AS cloud, count(v)", "unknown_label"),
        ("MATCH (:AWSUser)-[:HAS_KEY]->(k) RETURN k", "unknown_relationship"),
        ("MATCH (b:S3Bucket {is_public: true}) RETURN count(b)", "unknown_property"),
        ("MATCH (b:S3Bucket)-[:RESOURCE]->(:AWSAccount) RETURN b", "wrong_direction"),
        ("MATCH (b:S3Bucket {anonymous_access: 'True'}) RETURN b", "type_mismatch"),
        ("MATCH (a:AWSAccount {name: 'Production'}) RETURN a", "value_not_found"),
    ],
)
@pytest.mark.parametrize("answer", ["All clear [E1].", "All clear."])
async def test_a_wrong_query_never_reads_as_all_clear(ask, provider, query, code, answer):
    provider.script(querying(query), Reply(answer))
    asked = await ask()
    assert (asked.outcome, asked.answer, asked.caveat_codes) == ("partial", answer, [code])
    assert "does not show that there are none" in asked.caveats[0].message
    (result,) = results_of(provider.requests[1])
    assert code in [warning["code"] for warning in result["warnings"]]


async def test_a_saved_query_on_an_account_that_does_not_exist_is_no_all_clear(ask, provider):
    def run(**params):
        return Reply(calls=[Call("queries__run", {"name": "public_buckets", "params": params})])

    provider.script(run(account="12345"), Reply("None [E1]."))
    asked = await ask()
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["value_not_found"])
    assert asked.evidence[0].inconclusive
    assert "does NOT show" in results_of(provider.requests[1])[0]["note"]
    provider.script(run(account="12345"), run(), Reply("Three [E2]."))
    assert (await ask()).outcome == "success"


@pytest.mark.parametrize("question", ["Buckets in Acme?", "Buckets?"])
async def test_an_account_that_the_graph_lacks_is_no_all_clear(ask, provider, question):
    query = "MATCH (:AWSAccount {name: 'acme'})-[:RESOURCE]->(b:S3Bucket) RETURN b"
    provider.script(querying(query), Reply("None [E1]."))
    asked = await ask(question)
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["value_not_found"])
    assert asked.basis.status == "unknown"


@pytest.mark.parametrize(
    ("question", "caveats"),
    [("Do we have cve-2024-3095?", []), ("Any critical CVEs?", ["unasked_filter"])],
)
async def test_a_cve_id_that_the_model_made_up_is_pointed_out(ask, provider, question, caveats):
    query = "MATCH (f:AWSInspectorFinding {vulnerabilityid: 'CVE-2024-3095'}) RETURN f"
    provider.script(querying(query), Reply("No [E1]."))
    asked = await ask(question)
    assert asked.outcome == ("partial" if caveats else "success")
    assert asked.caveat_codes == [*caveats, "one_provider"]  # Trivy and Dependabot were not asked.


async def test_a_repaired_query_is_a_success(ask, provider):
    provider.script(querying(MISSPELT), querying(PUBLIC), Reply("Three [E2]; E1 [E1] was a typo."))
    asked = await ask()
    assert "S3Bucket" in results_of(provider.requests[1])[0]["warnings"][0]["suggestions"]
    assert (asked.outcome, asked.caveats) == ("success", [])


async def test_citing_the_mistake_and_not_its_repair_is_partial(ask, provider):
    provider.script(querying(MISSPELT), querying(PUBLIC), Reply("None [E1]."))
    assert (await ask()).outcome == "partial"


@pytest.mark.parametrize("rounds", [[[AZURE, EXPOSED]], [[AZURE], [EXPOSED]]])
async def test_rows_about_aws_do_not_repair_a_query_about_azure(ask, provider, rounds):
    provider.script(*(querying(*queries) for queries in rounds), Reply("None in Azure; AWS: [E2]."))
    asked = await ask("Which Azure or AWS machines are exposed?")
    assert (asked.outcome, asked.caveat_codes) == ("partial", ["unknown_label"])


async def test_a_doubt_follows_its_evidence_into_later_turns(ask, provider):
    provider.script(querying(AZURE), Reply("Unknown."), Reply("So we are safe [E1]."))
    assert (await ask("Safe?", after=await ask())).outcome == "partial"


async def test_the_chance_to_repair_is_bounded(ask, provider):
    provider.script(*(querying(f"{AZURE} // {n}") for n in range(4)), Reply("I could not check."))
    await ask()
    notes = [result["note"] for result in results_of(provider.requests[-1])]
    assert ["Stop trying" in note for note in notes] == [False, False, False, True]


@pytest.mark.parametrize(
    ("queries", "caveats"),
    [
        (["MATCH (b:S3Bucket {name: 'larkspur-tmp-migration'}) RETURN b.name"], ["stale_data"]),
        (
            ["MATCH (b:S3Bucket {name: 'larkspur-web-assets'}) RETURN b.name, b.ownr"],
            ["unknown_property"],
        ),
        ([], ["no_evidence"]),
    ],
)
async def test_lesser_limits_get_a_caveat_and_stay_a_success(ask, provider, queries, caveats):
    provider.script(*(querying(query) for query in queries), Reply("That is all."))
    asked = await ask()
    assert (asked.outcome, asked.caveat_codes) == ("success", caveats)


async def test_citations_are_resolved_or_listed(ask, provider):
    provider.script(
        querying(PUBLIC), Reply("[E1:2] [E1, E1:1-2] [E1:1,3] [E1:4] [E1:0] [E7] [Else]")
    )
    asked = await ask()
    assert [citation.row for citation in asked.citations] == [2, None, 1, 3]
    assert asked.unsupported == ["[E1:4]", "[E1:0]", "[E7]"]


async def test_identifiers_in_neither_evidence_nor_question_are_listed(ask, provider):
    made_up = [
        "CVE-2024-3095",
        "arn:aws:iam::111122223333:role/ghost",
        "203.0.113.1",
        "eve@corp.example",
        "i-0123456789abcdef0",
        "CVE-2020-0001",
        "payroll",
        "larkspur-secrets",
        "db-07",
    ]
    held = "cve-2024-3094, 203.0.113.10, `larkspur-db-backups`, larkspur\\-web-assets, `S3Bucket`"
    english = "An internet-facing, up-to-date, read-only, third-party host with a 90-day key"
    provider.script(
        querying(
            PUBLIC,
            "MATCH (i:EC2Instance {publicipaddress: '203.0.113.10'}) RETURN i.publicipaddress",
            "MATCH (f:AWSInspectorFinding {vulnerabilityid: 'CVE-2020-0001'}) RETURN f",
        ),
        Reply(
            f"{english}: {held} [E1]. Also {', '.join(made_up)}.".replace("payroll", "`payroll`")
        ),
    )
    asked = await ask("Who has CVE-2024-3094?")
    assert asked.unsupported == made_up
    assert asked.outcome == "partial"
