"""What must not be warned of, so that the warnings that matter are seen."""

import pytest

from seizu_core.graph.cypher.fences import unfenced
from seizu_core.types.graph_records import NodeRecord, RelationshipRecord
from seizu_core.util.errors import QueryRefusedError


def node(id_, labels, **properties):
    return NodeRecord(id_, tuple(labels.split()), {"id": id_, **properties})


def synced(account, type_):
    facts = {"grouptype": "AWSAccount", "groupid": account, "syncedtype": type_}
    return node(f"{account}_{type_}", "ModuleSyncMetadata SyncMetadata", **facts)


def joined(*hops):
    return [RelationshipRecord(type_, start, end, {}) for start, type_, end in map(str.split, hops)]


def estate():
    """A clean account with no tags, no groups, no keys and nothing public."""
    return [
        node("1", "AWSAccount", name="production", inscope=True),
        node("9", "AWSAccount", foreign=True),
        synced("1", "AWSPrincipal"),
        synced("1", "S3Bucket"),
        synced("1", "RDSCluster"),
        node("web", "EC2Instance", state="running", publicipaddress="1.1.1.1"),
        node("group", "EC2SecurityGroup"),
        node("rule", "IpRule IpPermissionInbound"),
        node("10.0.0.0/8", "IpRange"),
        node("logs", "S3Bucket", name="logs"),
        node("ann", "AWSUser AWSPrincipal", name="ann"),
        node("deploy", "AWSRole AWSPrincipal", name="deploy"),
        node("bob", "SlackUser", name="bob"),
        node("general", "SlackChannel", name="general"),
        *joined("1 RESOURCE web", "1 RESOURCE logs", "1 RESOURCE ann", "bob CREATED general"),
        *joined("web MEMBER_OF_EC2_SECURITY_GROUP group", "10.0.0.0/8 MEMBER_OF_IP_RULE rule"),
        *joined("rule MEMBER_OF_EC2_SECURITY_GROUP group"),
    ]


NAMED = "OPTIONAL MATCH (i)-[:TAGGED]->(t:AWSTag {key: 'Name'}) "
STOPPED = "MATCH (i:EC2Instance) WHERE i.state = 'stopped' "
NAMES = "[(i)-[:TAGGED]->(t:AWSTag {key: 'Name'}) | t.value]"
NO_DOUBT = [
    f"MATCH (i:EC2Instance) RETURN coalesce({NAMES}[0], i.id)",
    f"MATCH (i:EC2Instance) WITH i, head({NAMES}) AS name RETURN i.id, name",
    f"MATCH (i:EC2Instance) CALL (i) {{ {NAMED} RETURN t.value AS name }} RETURN i.id, name",
    "MATCH (i:EC2Instance) " + NAMED + "RETURN i.state, count(*), collect(t.value)",
    "MATCH (i:EC2Instance) OPTIONAL MATCH (i)-[:TAGGED]->(t {key: 'Name'}) RETURN i.id, t.value",
    "MATCH (b:S3Bucket) WHERE b.versioning_status = 'Enabled' RETURN b",
    STOPPED + NAMED + "RETURN t.value, i.id",
    STOPPED + "OPTIONAL MATCH (i)<-[:OWNS]-(o:Team) RETURN i.id, o.name",
    "MATCH (i:EC2Instance) " + NAMED + "RETURN coalesce(t.value, i.id)",
    "MATCH (i:EC2Instance) "
    + NAMED
    + "RETURN t.value, COUNT { (i)-->(:EC2SecurityGroup {id: ''}) }",
    "MATCH (p:AWSPrincipal) RETURN 'ann' IN collect(p.name)",
    "MATCH (p:AWSPrincipal) WITH collect(p.name) AS names WHERE NOT 'ann' IN names RETURN names",
    "MATCH (p:AWSPrincipal) WHERE 'ann' IN [p.name, p.id] RETURN p",
    "MATCH (a:AWSAccount) WHERE 'logs' IN [(a)-->(b:S3Bucket) | b.name] RETURN a",
    "MATCH (b:S3Bucket) WHERE b.anonymous_access = true RETURN b.name, b.anonymous_actions",
    "MATCH (b:S3Bucket)-[:POLICY_STATEMENT]->(s:S3PolicyStatement) RETURN s.effect",
    "MATCH (i:EC2Instance {exposed_internet: true}) RETURN i.id",
    "MATCH (a:AWSAccount) WHERE a.name <> 'production' RETURN a",
    "MATCH (u:AWSUser)-[:MEMBER_AWS_GROUP]->(g:AWSGroup) RETURN u.name",
    "MATCH (u:AWSUser)-[:AWS_ACCESS_KEY]->(k) RETURN count(k)",
    "MATCH (u:AWSUser)-[:STS_ASSUMEROLE_ALLOW*1..3]->(r:AWSRole) RETURN r.name",
    "MATCH (:AWSAccount)-[:RESOURCE]->(d:RDSInstance) WHERE d.publicly_accessible RETURN d",
]
DOUBT = [
    f"MATCH (i:EC2Instance) WITH i, head({NAMES}) AS name WHERE name = 'web' RETURN i.id",
    f"MATCH (i:EC2Instance) WHERE 'web' IN {NAMES} RETURN i.id",
    "MATCH (i:EC2Instance) RETURN i.id, [(i)-[:TAGGED]->(t:AWSTag) | t.key]",
    "MATCH (b:S3Bucket) WHERE b.versioning_status = 'Disabled' RETURN b",
    "MATCH (i:EC2Instance {platform: 'linux'}) RETURN i",
    "MATCH (i:EC2Instance) " + NAMED + "WITH i, t WHERE t.value = 'web' RETURN i.id",
    "MATCH (i:EC2Instance) " + NAMED + "RETURN i.id, count(t)",
    "MATCH (i:EC2Instance) " + NAMED + "RETURN t.value",
    "MATCH (r:AWSRole)-[:STS_ASSUMEROLE_ALLOW]->(u:AWSUser) RETURN u",
    "MATCH (p:AWSPrincipal)-[:CAN_READ]->(b:S3Bucket) RETURN p",
    "MATCH (b:S3Bucket) WHERE b.anonymous_acess RETURN b",
    "MATCH (d:AWSDynamoDBTable) RETURN d",
    "MATCH (g:Group) RETURN g",
    "MATCH (b:AWSS3Bucket) RETURN b",
]
SUGGESTIONS = {
    "MATCH (r:IpRange)-[:MEMBER_OF_EC2_SECURITY_GROUP]->(:EC2SecurityGroup) RETURN r": [
        "(:IpRange)-[:MEMBER_OF_IP_RULE]->()-[:MEMBER_OF_EC2_SECURITY_GROUP]->(:EC2SecurityGroup)"
    ],
    "MATCH (p:AWSPrincipal)-[:CAN_READ]->(b:S3Bucket) RETURN p": [],
    "MATCH ()-[r:CAN_READ]->() RETURN r": [],
    "MATCH (u:AWSUser)-[:CREATE]->(b:S3Bucket) RETURN u": [],
    "MATCH (u:SlackUser)-[:CREATE]->(c) RETURN c": ["CREATED"],
    "MATCH (b:GCPBucket) RETURN b": [],
    "MATCH (u:OktaUser) RETURN u": [],
    "MATCH (:AWSAccount)-[:RESOURCE]->(u:User) RETURN u": ["AWSUser"],
    "MATCH (u:User)-[:CREATED]->() RETURN u": ["SlackUser"],
}
QUERY = "MATCH (b:S3Bucket)\nRETURN b.name AS `the name`"
FENCED = [
    f"```\n{QUERY}\n```",
    f"\n ```cypher\r\n{QUERY}\r\n```\r\n",
    f"````Cypher title=x\n{QUERY}\n````",
    f"~~~neo4j\n{QUERY}\n~~~",
    f"```cypher {QUERY}```",
    f"```{QUERY}```",
    f"```cypher\n{QUERY}",
    f"`{QUERY}`",
    f"`` {QUERY} ``",
]


async def doubts(client, query):
    result = await client.query(query)
    doubted = [str(w) for w in result.warnings if w.casts_doubt or w.code == "unchecked"]
    return doubted + result.coverage.gaps


@pytest.mark.slow
async def test_a_display_name_or_a_clean_account_casts_no_doubt(client_on):
    client = await client_on(estate())
    assert {query: await doubts(client, query) for query in NO_DOUBT} == {q: [] for q in NO_DOUBT}
    assert [query for query in DOUBT if not await doubts(client, query)] == []


@pytest.mark.slow
async def test_a_name_is_suggested_only_where_it_fits(client_on):
    client = await client_on(estate())
    found = {query: (await client.query(query)).warnings[0].suggestions for query in SUGGESTIONS}
    assert found == SUGGESTIONS


@pytest.mark.slow
async def test_what_was_not_synced_is_a_gap(client_on):
    client = await client_on([*estate(), node("2", "AWSAccount", name="new", inscope=True)])
    public = "-[:RESOURCE]->(b:S3Bucket) WHERE b.anonymous_access RETURN b"
    expected = {
        "MATCH (:AWSAccount)" + public: ["buckets were not synced for the account new"],
        "MATCH (:AWSAccount {id: '2'})" + public: ["buckets were not synced for the account new"],
        "MATCH (:AWSAccount {id: '1'})" + public: [],
        "MATCH (:AWSAccount {id: '9'})" + public: ["nothing was synced for the account 9"],
        "MATCH (:AWSAccount {id: '7'})" + public: ["the graph holds no such account"],
        "MATCH (k:AzureKeyVault) RETURN k": [
            "the graph holds no Azure key vaults (`AzureKeyVault`)"
        ],
    }
    assert {query: (await client.query(query)).coverage.gaps for query in expected} == expected


@pytest.mark.slow
async def test_a_thing_that_is_asked_about_must_be_in_the_graph(client_on):
    client = await client_on(estate())
    member = "MATCH (u:SlackUser)-[:CREATED]->(c:SlackChannel) WHERE "
    expected = {
        member + "u.name = 'eve' RETURN c.name": ['the graph holds no Slack user "eve"'],
        "MATCH (:SlackUser {id: 'eve'})-->(c) RETURN count(c)": [
            'the graph holds no Slack user "eve"'
        ],
        member + "u.name = 'bob' AND c.name = 'random' RETURN c.name": [],
        "MATCH (u:SlackUser {name: 'eve'}) RETURN u": [],
        "MATCH (:IpRange {id: '0.0.0.0/0'})-->(r:IpRule) RETURN r": [],
    }
    assert {query: (await client.query(query)).coverage.gaps for query in expected} == expected


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["embedded"])
async def test_a_fenced_query_runs_and_is_still_guarded(client_on):
    client = await client_on(estate())
    for text in FENCED:
        assert (await client.query(text)).rows == [["logs"]], text
    with pytest.raises(QueryRefusedError):
        await client.query("```cypher\nCREATE (n:Host) RETURN n\n```")


@pytest.mark.slow
async def test_a_flag_that_other_data_calls_for_is_not_taken_for_a_clean_account(client_on):
    client = await client_on(
        [
            *estate(),
            node("0.0.0.0/0", "IpRange"),
            node("ipv6", "IpRule IpPermissionInbound"),
            *joined("ipv6 MEMBER_OF_EC2_SECURITY_GROUP group", "deploy TRUSTS_AWS_PRINCIPAL ann"),
            node("anyone", "S3PolicyStatement", effect="Allow", principal='"*"'),
            *joined("0.0.0.0/0 MEMBER_OF_IP_RULE rule", "logs POLICY_STATEMENT anyone"),
        ]
    )
    assert await doubts(client, "MATCH (i:EC2Instance) WHERE i.exposed_internet RETURN i") == [
        "No EC2Instance node has the property exposed_internet.",
        "`exposed_internet` is not set on 1 instance with an inbound rule that may be open to the "
        "internet, which changes this result. Use the saved query ec2__exposed_instances, which "
        "reads the rules.",
    ]
    assert await doubts(client, "MATCH (u:AWSUser)-[:STS_ASSUMEROLE_ALLOW]->(:AWSRole) RETURN u")
    (doubt,) = await doubts(client, "MATCH (b:S3Bucket {anonymous_access: true}) RETURN b")
    assert "1 bucket with a policy that allows anyone" in doubt


async def test_a_flag_that_could_not_be_checked_leaves_an_empty_result_in_doubt(client_on):
    client = await client_on(
        [
            node("site", "S3Bucket", anonymous_access=True),
            node("odd", "S3Bucket", restrict_public_buckets="text, which fails the probe"),
            node("anyone", "S3PolicyStatement", effect="Allow", principal='"*"'),
            *joined("odd POLICY_STATEMENT anyone"),
        ]
    )
    query = "MATCH (b:S3Bucket) WHERE b.anonymous_access AND b.id = 'odd' RETURN b.id"
    assert any("may not be set" in doubt for doubt in await doubts(client, query))


@pytest.mark.slow
async def test_a_missed_flag_among_very_many_leaves_an_empty_result_in_doubt(client_on):
    names = [f"bucket-{number}" for number in range(1500)]
    client = await client_on(
        [
            node("site", "S3Bucket", anonymous_access=True),
            node("anyone", "S3PolicyStatement", effect="Allow", principal='"*"'),
            *(node(name, "S3Bucket") for name in names),
            *joined(*(f"{name} POLICY_STATEMENT anyone" for name in names)),
        ]
    )
    for name in names[::200]:
        query = f"MATCH (b:S3Bucket) WHERE b.anonymous_access AND b.id = '{name}' RETURN b.id"
        warnings = (await client.query(query)).warnings
        assert "missed_flag" in [warning.code for warning in warnings], name


async def test_rows_that_a_missed_flag_changes_get_a_warning(client_on):
    everyone = "http://acs.amazonaws.com/groups/global/AllUsers"
    client = await client_on(
        [
            node("by_acl", "S3Bucket ObjectStorage", anonymous_access=True, _ont_public=False),
            node("by_policy", "S3Bucket ObjectStorage", _ont_public=True),
            node("blocked", "S3Bucket ObjectStorage", restrict_public_buckets=True),
            node("anyone", "S3PolicyStatement", effect="Allow", principal='"*"'),
            node("grant", "S3Acl", uri=everyone),
            *joined("by_policy POLICY_STATEMENT anyone", "blocked POLICY_STATEMENT anyone"),
            *joined("grant APPLIES_TO by_acl"),
        ]
    )
    misjudged = {
        "(b:S3Bucket) WHERE b.anonymous_access = true RETURN b.id": "1 bucket with a policy",
        "(b:S3Bucket) WHERE b.anonymous_access IS NOT NULL RETURN b.id": "with a policy",
        "(b:S3Bucket) WHERE NOT coalesce(b.anonymous_access, false) RETURN b.id": "with a policy",
        "(:S3Bucket {anonymous_access: true}) RETURN count(*)": "with a policy",
        "(b:S3Bucket) RETURN sum(CASE WHEN b.anonymous_access THEN 1 END)": "with a policy",
        "(b:ObjectStorage) WHERE b._ont_public RETURN b.id": "with an ACL",
        "(b:S3Bucket) WHERE b.anonymous_access OR b._ont_public RETURN b.id": None,
        "(b:S3Bucket) WHERE b.anonymous_access AND b.id <> 'by_policy' RETURN b.id": None,
        "(b:S3Bucket) RETURN b.id, b.anonymous_access": None,
    }
    for query, cause in misjudged.items():
        result = await client.query(f"MATCH {query}")
        found = [each.message for each in result.warnings if each.code == "missed_flag"]
        assert [cause in message for message in found] == ([True] if cause else []), query


@pytest.mark.parametrize("text", FENCED)
def test_a_fence_is_taken_off(text):
    assert unfenced(text) == QUERY


@pytest.mark.parametrize("text", [QUERY, "RETURN '```'", "`a", "``````", "~~~\n`RETURN 1`\n~~~"])
def test_other_text_is_left_alone(text):
    assert unfenced(text) == text
