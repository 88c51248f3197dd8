"""No saved query turns what the graph lacks into a definite claim, or drops it in silence.

Each property and relationship that a query reads is stripped from the demo. Names that no one
query reads together are stripped at once, so that one graph serves many queries.
"""

from itertools import pairwise

import pytest
import yaml
from msgspec.structs import replace

from seizu_core import load_settings
from seizu_core.demo import generate
from seizu_core.graph.cypher.lexer import tokenize
from seizu_core.graph.engines.embedded.library import GraphLibrary
from seizu_core.graph.renames.table import RELATIONSHIPS
from seizu_core.graph.rows import RowLimits
from seizu_core.plugins.installed import bundled_folder
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.types.graph_records import RelationshipRecord
from seizu_core.types.names import DEMO

RECORDS = list(generate())
QUERIES = [
    SavedQuery(id=f"{toolset['toolset_id']}__{tool.pop('tool_id')}", **tool)
    for path in sorted((bundled_folder() / "security-graph/toolsets").glob("*.yaml"))
    for toolset in [yaml.load(path.read_text(), yaml.CSafeLoader)]
    for tool in toolset["tools"]
    if toolset["toolset_id"] != "access"
]
IN_THE_DEMO = {name for record in RECORDS for name in record.properties} | {
    record.type for record in RECORDS if isinstance(record, RelationshipRecord)
}
NETWORK = """MEMBER_OF_EC2_SECURITY_GROUP MEMBER_OF_IP_RULE NETWORK_INTERFACE PART_OF_SUBNET EXPOSE
    ELBV2_LISTENER ROUTE ASSOCIATED_SUBNET MEMBER_OF_NACL scheme protocol fromport range port
    publicly_accessible endpoint_port state"""
PODS = f"{NETWORK} TARGETS USES_LOAD_BALANCER"
IAM = "POLICY STATEMENT TRUSTS_AWS_PRINCIPAL effect action resource"
BUCKETS = "APPLIES_TO POLICY_STATEMENT principal permission uri effect action"
READ_BY_ANALYSES = {
    "is_public": BUCKETS,
    "public_buckets": BUCKETS,
    "publicly_writable_buckets": BUCKETS,
    "is_exposed": PODS,
    "only_exposed": PODS,
    "exposed_instances": NETWORK,
    "open_instances": NETWORK,
    "open_security_groups": NETWORK,
    "public_databases": NETWORK,
    "public_load_balancers": NETWORK,
    "exposed_pods_to_buckets": f"{PODS} {IAM} RUNS_AS ASSUMES_ROLE status_phase",
    "internet_to_admin": f"{NETWORK} {IAM} INSTANCE_PROFILE",
    "internet_to_buckets": f"{NETWORK} {IAM} INSTANCE_PROFILE AFFECTS severity",
    "instance_blast_radius": f"{IAM} INSTANCE_PROFILE",
}
# Cartography leaves these out when the answer is "no", so a graph without them says no.
ABSENCE_MEANS_NO = {
    "ALLOWED_BY",
    "cve_id",
    "foreign",
    "host_network",
    "metadatahttpendpoint",
    "organization_verified_domain_emails",
    "run_as_user",
    "versioning_status",
}
# These only word or explain a row.
WORDING = {"why", "path", "certainty"}


def names_read(query):
    tokens = tokenize(query.cypher)
    names = {token.value for before, token in pairwise(tokens) if before.text in ".:|"}
    if query.analysis:
        names.update(READ_BY_ANALYSES.get(query.analysis, IAM).split())
    # Every node has an id, by which Cartography merges it.
    return (names & IN_THE_DEMO) - {"id"} - ABSENCE_MEANS_NO


def rounds():
    found = []
    for name in sorted({name for query in QUERIES for name in names_read(query)}):
        together = set().union(*(read for read in READS.values() if name in read))
        free = next((names for names in found if not names & together), None)
        if free is None:
            found.append(free := set())
        free.add(name)
    return [sorted(names) for names in found]


READS = {query.id: names_read(query) for query in QUERIES}


def stripped(names):
    """A relationship goes under both its old name and its new one."""
    types = {*names, *(each.old for each in RELATIONSHIPS if each.new in names)}
    return [
        replace(record, properties={k: v for k, v in record.properties.items() if k not in names})
        for record in RECORDS
        if not (isinstance(record, RelationshipRecord) and record.type in types)
    ]


async def run(client, query, graph=None):
    params = {p.name: p.example for p in query.parameters if p.required}
    return await client.read_with_tool(query.id, params, graph=graph, limits=RowLimits(1000))


def certain_rows(query, evidence):
    verdict = query.examines.verdict if query.examines else "certainty"
    return [
        {column: cell for column, cell in row.items() if column not in WORDING}
        for row in evidence.keyed_rows
        if row.get(verdict) != "unknown"
    ]


def agrees(cell, truth):
    """Text may fall back on an id. A flag, a number or an empty list is a claim."""
    if cell is None or cell == truth:
        return True
    if isinstance(cell, list):
        return bool(cell) and isinstance(truth, list)
    return isinstance(cell, str) and cell not in ("never", "off", "Not set", "image default")


def faults(query, whole, found):
    truths, rows = certain_rows(query, whole), certain_rows(query, found)
    left = list(truths)
    for row in rows:
        fitting = [truth for truth in left if all(agrees(row[key], truth[key]) for key in row)]
        if not fitting:
            yield f"claims {row}"
            break
        left.remove(max(fitting, key=lambda truth: sum(row[key] == truth[key] for key in row)))
    if len(rows) < len(truths) and not found.coverage.gaps:
        yield f"drops {len(truths) - len(rows)} of {len(truths)} rows in silence"
    if truths and not rows and found.basis.status != "unknown":
        yield f"ends as {found.basis.status}"


async def faults_without(names, open_client):
    GraphLibrary(load_settings()).build("stripped", stripped(names), "a test")
    client, found = await open_client(), []
    for query in QUERIES:
        if lost := READS[query.id].intersection(names):
            whole, without = await run(client, query, DEMO), await run(client, query, "stripped")
            found += [f"{query.id} without {lost} {each}" for each in faults(query, whole, without)]
    return found


@pytest.mark.slow
async def test_settings_that_were_not_synced_give_no_definite_claim(open_client):
    names = """metadatahttptokens encrypted storage_encrypted ispublic default_encryption private
        passwordlastused lastuseddate last_login FACTOR HAS_RULE HAS_IMAGE STATEMENT"""
    assert await faults_without(names.split(), open_client) == []


@pytest.mark.soak
@pytest.mark.parametrize("names", rounds(), ids="+".join)
async def test_nothing_that_a_query_reads_can_go_missing_unnoticed(open_client, names):
    assert await faults_without(names, open_client) == []
