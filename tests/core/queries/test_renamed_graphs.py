"""Everything bundled works on a graph with only Cartography's old names, or only its new ones."""

import re

import pytest
import yaml

from seizu_core import load_settings
from seizu_core.demo import generate
from seizu_core.evaluation.run import expected_rows
from seizu_core.evaluation.suite import load_suite
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.graph.rows import RowLimits
from seizu_core.plugins.installed import bundled_folder
from seizu_core.types.graph_records import NodeRecord, RelationshipRecord
from tests.support.demo_findings import FINDINGS
from tests.support.renaming import with_new_names, with_old_names
from tests.support.sample_reports import example, view_of

PLUGIN = bundled_folder() / "security-graph"
SKILL_VALUES = {
    "buckets": ["larkspur-db-backups"],
    "cve": "CVE-2024-3094",
    "emails": ["dana.whitfield@larkspur.example"],
    "key": "demo-key-a25fcd307d",
    "login": "dwhitfield",
    "repo": "larkspur/payments-api",
    "roles": ["prod-admin"],
}
each_naming = pytest.mark.parametrize("renamed", [with_old_names, with_new_names])


def cypher_blocks(markdown):
    return re.findall(r"(?ms)^```cypher\n(.*?)^```$", markdown)


async def read(client, tool, arguments):
    return await client.read_with_tool(tool, arguments, graph=None, limits=RowLimits(1000))


async def assert_finds(client, findings):
    for finding in findings:
        found = await read(client, finding.tool, finding.parameters)
        rows = [tuple(row[column] for column in finding.columns) for row in found.keyed_rows]
        assert rows == finding.rows, finding.tool
        assert not any(warning.casts_doubt for warning in found.warnings), finding.tool


@pytest.mark.slow
@each_naming
async def test_the_evidence_shows_the_names_that_the_graph_has(open_client, renamed):
    GraphLibrary(load_settings()).build("test", renamed(generate()), "a test")
    client = await open_client(seizu_graph="test")
    await assert_finds(client, FINDINGS[::4])
    query = (await read(client, "iam__old_access_keys", {})).query
    old = "(u:AWSUser)-[:AWS_ACCESS_KEY]->(k:AccountAccessKey)"
    new = "(u:AWSUser)<-[:OWNED_BY]-(k:AWSAccountAccessKey)"
    assert (old if renamed is with_old_names else new) in query
    assert "Which S3 buckets are public?" in (await client.overview("test")).questions


@pytest.mark.soak
@pytest.mark.timeout(1200)
@each_naming
async def test_every_query_report_workflow_skill_and_suite_works(client_on, renamed):
    client = await client_on(renamed(generate()))
    await assert_finds(client, FINDINGS)

    view = await view_of(client, example())
    assert [p.figures[0].value for p in view.panels if p.type == "count"] == [7, 4, 3, 2]
    assert view.is_sound

    workflow = yaml.safe_load((PLUGIN / "workflows/new-critical-cves.yaml").read_text())
    blocks = [workflow["stages"][0]["activities"][0]["parameters"]["cypher"]]
    for skill in PLUGIN.glob("skills/*/SKILL.md"):
        blocks += cypher_blocks(skill.read_text())
    for cypher in blocks:
        found = await read(client, "graph__query", {"query": cypher, "params": SKILL_VALUES})
        assert found.rows, cypher
        assert not any(warning.casts_doubt for warning in found.warnings), cypher

    for case in (*load_suite("demo").cases, *load_suite("multi-step").cases):
        for rows in await expected_rows(client, case, None) or ():
            assert bool(rows) != ("empty" in case.tags), case.id


@pytest.mark.slow
@each_naming
async def test_a_teams_maintainer_has_its_access_and_that_of_its_parent(open_client, renamed):
    records = [
        NodeRecord("ana", ("GitHubUser",), {"username": "ana", "email": "ana@a.example"}),
        NodeRecord("child", ("GitHubTeam",), {"name": "payments"}),
        NodeRecord("parent", ("GitHubTeam",), {"name": "engineering"}),
        NodeRecord("api", ("GitHubRepository",), {"fullname": "a/api"}),
        RelationshipRecord("MAINTAINER", "ana", "child", {}),
        RelationshipRecord("MEMBER_OF", "child", "parent", {}),
        RelationshipRecord("MEMBER_OF_TEAM", "child", "parent", {}),
        RelationshipRecord("WRITE", "parent", "api", {}),
    ]
    GraphLibrary(load_settings()).build("test", renamed(records), "a test")
    client = await open_client(seizu_graph="test")

    access = await read(client, "identity__person_access", {"email": "ana@a.example"})
    assert access.rows == [["GitHub team", "payments"]]
    skill = (PLUGIN / "skills/identity-blast-radius/SKILL.md").read_text()
    (cypher,) = [block for block in cypher_blocks(skill) if "$login" in block]
    found = await read(client, "graph__query", {"query": cypher, "params": {"login": "ana"}})
    assert found.rows == [["a/api", ["WRITE"]]]
