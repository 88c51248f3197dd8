"""Which part of a schema a question gets, with no engine and no model."""

import json
import re
import time
from pathlib import Path

import pytest

from seizu_core.demo import generate
from seizu_core.graph.schema.builder import SchemaBuilder
from seizu_core.graph.schema.contents import absences, contents
from seizu_core.graph.schema.excerpt import excerpt
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.graph.schema.ontology import ontology
from seizu_core.graph.schema.relevance import CENTRAL, Relevance
from seizu_core.graph.schema.structure import SchemaMap
from seizu_core.types.graph_records import NodeRecord, RelationshipRecord
from seizu_core.util.masking import Masker
from tests.benchmarks.briefing import QUESTIONS, judged
from tests.support.cartography import synced

ROOM = 4200


def mapped(records):
    builder, labels = SchemaBuilder(), {}
    for record in records:
        if isinstance(record, NodeRecord):
            labels[record.id] = tuple(sorted(record.labels))
            builder.add_node(labels[record.id], record.properties)
        else:
            builder.add_relationship(record.type, record.properties)
            builder.add_pattern(labels[record.start], record.type, labels[record.end])
    return SchemaMap(builder.build())


def told(graph, question, chars=ROOM, shown=()):
    return excerpt(Relevance(graph, question), Masker(), chars, shown=shown)


def described(text):
    return re.findall(r"(?m)^\(:(\w+)\)", text)


def node(labels, **properties):
    return NodeRecord(labels, tuple(labels.split()), {"id": "x", "lastupdated": 1} | properties)


@pytest.fixture(scope="module")
def demo():
    return mapped(generate())


@pytest.fixture(scope="module")
def many_providers():
    return mapped(
        [
            node("BigfixRoot"),
            node("AWSUser UserAccount", _ont_has_mfa=True),
            node("GitHubUser UserAccount", _ont_has_mfa=False, has_2fa_enabled=False),
            node("SlackUser UserAccount", is_admin=True),
            node("LastpassUser UserAccount", mpstrength="90", formfills=1),
            node("KandjiDevice", os_version="14"),
            *(node(label) for label in ontology().labels if label.startswith("Azure")),
        ]
    )


def test_the_demos_questions_get_every_name_of_their_queries(demo):
    lines = [line for file in QUESTIONS.glob("*.jsonl") for line in file.read_text().splitlines()]
    cases = [case for case in map(json.loads, lines) if case["graph"] == "demo"]
    missed = [c for c in cases if judged(c["query"], told(demo, c["question"]).text)[0]]
    assert len(cases) >= 40
    assert len(missed) <= len(cases) // 10, missed


def test_labels_are_chosen_by_meaning_and_not_by_a_shared_word(demo, many_providers):
    text = told(demo, "pods that run as root").text
    assert set(described(text)[:2]) == {"KubernetesPod", "KubernetesContainer"}
    assert "run_as_user" in text
    assert "BigfixRoot" not in described(told(many_providers, "pods that run as root").text)
    assert described(told(many_providers, "Which laptops are out of date?").text)[0] == (
        "KandjiDevice"
    )
    # Only Cartography's description says what `mpstrength` is.
    assert described(told(many_providers, "whose master is poor").text)[0] == "LastpassUser"


def test_a_kind_of_thing_covers_every_provider_and_says_which_lack_the_property(many_providers):
    text = told(many_providers, "Who has no MFA in any SaaS tool?").text
    (heading,) = re.findall(r"\(:UserAccount\) 4, spanning (.*)", text)
    assert set(heading.split(", ")) == {"AWSUser", "GitHubUser", "SlackUser", "LastpassUser"}
    assert "Only AWSUser, GitHubUser can have _ont_has_mfa." in text


@pytest.mark.parametrize(
    ("names", "bucket", "absent"),
    [("both", "AWSS3Bucket", "S3Bucket"), ("old", "S3Bucket", "AWSS3Bucket")],
)
def test_old_names_and_bookkeeping_take_no_room(names, bucket, absent):
    text = told(mapped(synced("clean", names=names)), "Is our object storage encrypted?").text
    assert described(text)[0] == bucket
    assert not re.search(rf"\b{absent}\b|_module_|_sub_resource", text)


def test_a_graph_that_cartography_did_not_write_gets_the_way_between_its_labels():
    labels = ["Employee", "Badge", "Reader", "ServerRoom", "User", *(f"Part{n}" for n in range(60))]
    keys = {f"detail_{n}": "x" for n in range(40)}
    records = [NodeRecord(label, (label,), keys | {"isrevoked": False}) for label in labels]
    steps = zip(labels, ["CARRIES", "OPENS", "GUARDS"], labels[1:], strict=False)
    records += [RelationshipRecord(type_, start, end, {}) for start, type_, end in steps]
    graph = mapped(records)
    question = "Which staff can get into a server room, though revoked, or into a Kubernetes pod?"
    text = told(graph, question, 1200).text
    query = "MATCH (:Employee)-[:CARRIES]->(b:Badge)-[:OPENS]->()-[:GUARDS]->(:ServerRoom) "
    assert judged(query + "RETURN b.isrevoked", text) == ([], [])
    assert contents(graph, 500) == "The graph has 65 nodes, of unknown age."
    assert absences(Relevance(graph, question)) == []


@pytest.mark.parametrize("question", ["", "誰が管理者ですか", "a-1@ " * 8000, "users " * 5000])
@pytest.mark.parametrize("chars", [500, ROOM])
def test_any_question_gets_an_excerpt_within_its_room(demo, question, chars):
    assert 0 < len(told(demo, question, chars).text) <= chars


def test_a_later_question_gets_only_what_was_left_out(demo):
    first = told(demo, "Which buckets are public?")
    assert told(demo, "Which buckets are public?", shown=first.covers).text == ""
    assert "backup_retention_period" not in first.text
    later = told(demo, "Which databases have no backups?", shown=first.covers).text
    assert "backup_retention_period" in later


def test_a_follow_up_that_refers_back_brings_no_other_subject(demo):
    def subjects(question):
        found = Relevance(demo, question, ["AWSS3Bucket"]).labels
        return {label for label, weight in found.items() if weight >= CENTRAL}

    assert subjects("When were they created?") <= {"AWSS3Bucket"}
    assert "AWSEBSVolume" in subjects("Is anything unencrypted?")


def test_a_well_known_port_needs_no_word_for_it(demo):
    assert "fromport" in told(demo, "Which instances have 3389 open to the world?").text


def test_the_contents_give_each_modules_age_and_what_is_lacking():
    hours_ago = {hours: int(time.time()) - hours * 3600 - 60 for hours in (3, 240)}
    graph = mapped(
        [
            node("AWSEC2Instance", lastupdated=hours_ago[3]),
            node("AWSS3Bucket", lastupdated=hours_ago[240], anonymous_access=True),
            node("OktaUser", lastupdated=hours_ago[3]),
        ]
    )
    has, lacks, jobs, missing = contents(graph, 500).split(". ")
    assert has.endswith("AWS EC2, Okta (all synced 3 hours ago), AWS S3 (synced 10 days ago)")
    assert re.search("Azure, GCP, Kubernetes, GitHub, .*vulnerability findings.*IAM/RDS", lacks)
    assert jobs == "Analysis jobs wrote anonymous_access"
    assert missing.startswith("Nothing has exposed_internet, CAN_READ")


@pytest.mark.parametrize(
    ("question", "notes"),
    [
        ("Are any Azure VMs exposed?", ["The graph has no data from Azure."]),
        ("Which SQS queues are public?", ["The graph has no AWSSQSQueue nodes."]),
        ("Which serverless functions are old?", ["The graph has no Function nodes."]),
        ("Which EC2 instances run Ubuntu?", []),
    ],
)
def test_what_is_asked_about_and_absent_is_named(demo, question, notes):
    assert absences(Relevance(demo, question)) == notes


def test_the_data_file_has_its_credit_and_licence():
    folder = Path(ontology.__wrapped__.__code__.co_filename).parent
    saved = json.loads((folder / "cartography.json").read_text())
    assert "Cartography authors" in saved["credit"]
    assert "Apache License" in (folder / "LICENSE").read_text()


def test_every_label_of_the_thesaurus_is_one_that_cartography_writes():
    lines = (Path(excerpt.__code__.co_filename).with_name("thesaurus.txt")).read_text().splitlines()
    meanings = " ".join(line.partition(": ")[2] for line in lines if not line.startswith("#"))
    known = {*ontology().labels, *ontology().kinds}
    shared = {"AWSPrincipal", "Dependency", "Human", "ModuleSyncMetadata", "Person", "Risk"}
    assert set(re.findall(r"\b[A-Z]\w+", meanings)) - known <= shared


def test_a_stored_schema_reads_the_same(demo, many_providers):
    for schema in (demo.schema, many_providers.schema):
        stored = schema.to_json().encode()
        assert repr(GraphSchema.from_json(stored)) == repr(schema)
        with pytest.raises(ValueError, match="truncated"):
            GraphSchema.from_json(stored[:-9])
