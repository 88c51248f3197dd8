import json

import pytest
from msgspec.structs import replace

from seizu_core.types.graph_records import NodeRecord, Point, RelationshipRecord
from tests.core.graph.files.conftest import Importer

ANN = {"type": "node", "id": "0", "labels": ["User"], "properties": {"name": "Ann", "n": [1.5]}}
BARE = {"type": "node", "id": 1, "labels": ["Admin", "User"]}
KNOWS = {"id": "0", "type": "relationship", "label": "KNOWS", "start": ANN, "end": {"id": 1}}
B_ANN = {"identity": 0, "labels": ["User"], "properties": ANN["properties"], "elementId": "4:x:0"}
B_BARE = {"identity": 1, "labels": ["Admin", "User"], "properties": {}}
B_KNOWS = {"identity": 0, "start": 0, "end": 1, "type": "KNOWS", "properties": {}}
GRAPH = [
    NodeRecord("0", ("User",), {"name": "Ann", "n": [1.5]}),
    NodeRecord("1", ("Admin", "User"), {}),
    RelationshipRecord("KNOWS", "0", "1", {}),
]


def node(properties: str) -> str:
    return '{"type":"node","id":"1","labels":["A"],"properties":' + properties + "}\n"


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "documents",
    [
        pytest.param([ANN, BARE, KNOWS], id="JSON_LINES"),
        pytest.param([[ANN, BARE, KNOWS]], id="ARRAY_JSON"),
        pytest.param([{"nodes": [ANN, BARE], "rels": [KNOWS]}], id="JSON"),
        pytest.param([{"nodes": {"0": ANN, "1": BARE}, "rels": {"0": KNOWS}}], id="ID_AS_KEYS"),
        pytest.param([{"a": ANN, "r": None}, {"a": ANN, "b": BARE, "r": KNOWS}], id="rows"),
        pytest.param([{"p": {"length": 1, "nodes": [ANN, BARE], "rels": [KNOWS]}}] * 2, id="paths"),
        pytest.param([{"nodes": [ANN, BARE], "rels": [KNOWS]}] * 2, id="rows like sections"),
        pytest.param([{"nodes": [ANN, BARE], "edges": [KNOWS]}], id="edges"),
    ],
)
def test_every_form_gives_the_same_graph(
    importer: Importer, documents: list[object], indent: int | None
) -> None:
    records = importer.read("\n".join(json.dumps(item, indent=indent) for item in documents))
    assert [replace(record, origin="") for record in records] == GRAPH
    assert importer.notices == []


@pytest.mark.parametrize(("head", "comma", "tail"), [("\n", "", ""), ('{"nodes":[\n', ",", "]}")])
def test_large_files_keep_their_values_and_lines(
    importer: Importer, head: str, comma: str, tail: str
) -> None:
    expected = [{"n": n * 1001, "text": "é\\" * (n % 50), "ok": True} for n in range(8000)]
    expected[4000]["text"] = "x" * 2_000_000
    records = importer.read(head + comma.join(node(json.dumps(item)) for item in expected) + tail)
    assert [record.properties for record in records] == expected
    assert [record.origin for record in records] == [f"a:{n + 2}" for n in range(8000)]


def test_a_path_as_neo4j_browser_exports_it(importer: Importer) -> None:
    segment = {"start": B_ANN, "relationship": B_KNOWS, "end": B_BARE}
    path = {"start": B_ANN, "end": B_BARE, "segments": [segment], "length": 1.0}
    records = importer.read("\ufeff" + json.dumps([{"p": path}], indent=2))
    assert [replace(record, origin="") for record in records] == GRAPH
    assert "only the rows that it fetched" in importer.notices[0]


def test_a_lone_row_keeps_the_nodes_beside_its_column_of_relationships(importer: Importer) -> None:
    records = importer.read(json.dumps({"a": ANN, "rels": [KNOWS], "b": BARE}))
    assert [replace(record, origin="") for record in records] == [GRAPH[2], *GRAPH[:2]]


def test_rows_of_two_exports_are_not_merged_by_id(importer: Importer) -> None:
    said = importer.error(json.dumps({"n": ANN}), json.dumps({"n": {**BARE, "id": "0"}}))
    assert "b:1: the node '0' differs from an earlier one" in said


def test_a_comma_left_after_a_records_last_key(importer: Importer) -> None:
    assert importer.properties(node('{"n":1},') + node("{}")) == [{"n": 1}, {}]


def test_long_rows_with_a_column_of_relationships_are_never_doubled(importer: Importer) -> None:
    def rows(size: int) -> str:
        return (json.dumps({"rels": [{**KNOWS, "properties": {"a": "x" * size}}]}) + "\n") * 2

    assert len(importer.read(rows(400_000))) == 1
    assert "a:2: another object follows" in importer.error(rows(4_000_000))


def test_a_point_keeps_its_type(importer: Importer) -> None:
    point = '{"crs":"wgs-84","latitude":1.5,"longitude":2.5,"height":null}'
    assert importer.properties(node(f'{{"at":{point}}}')) == [{"at": Point(4326, (2.5, 1.5))}]


def test_what_is_left_out_is_mentioned_once(importer: Importer) -> None:
    importer.read(json.dumps([{"a": ANN, "total": 1}, {"a": {**BARE, "props": {}}, "total": 2}]))
    assert len(importer.notices) == 2
    assert "'total'" in importer.notices[0]
    assert "'props'" in importer.notices[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type":"node","id":"2', "invalid JSON"),
        ('{"type":"node" "id":"2"}', "invalid JSON"),
        ('[{"type":"node","id":"2"}', "expecting ',' or ']'"),
        ("[1]", "not a node or a relationship"),
        ('{"name":"x"}', "not a node or a relationship"),
        ('{"file":"a.json","source":"database","format":"json"}', "summary of an export"),
        ('[{"data":"_id,_labels"}]', "{stream: true}"),
        ('{"n":{"identity":{"low":1,"high":0},"properties":{}}}', "raw response"),
        ('{"type":"edge"}', "'type' is 'edge'"),
        ('{"type":"node","id":1.5}', "'id'"),
        ('{"type":"node","id":"2","labels":[1]}', "list of strings"),
        ('{"type":"relationship","start":"1","end":"1"}', "'label'"),
        ('{"type":"relationship","label":"R","start":"1"}', "'end'"),
        ('{"type":"node","id":"2","properties":{"a":1},"types":{"a":"date"}}', "'types'"),
        (node("[1]"), "must be objects"),
        (node('{"a":1,"a":2}'), "'a' appears twice"),
        (node('{"a":[9223372036854775808]}'), "64 bits"),
        (node('{"a":1e999}'), "64 bits"),
        (node('{"a":"\\ud83d"}'), "lone surrogate"),
        pytest.param(node('{"a":' + "9" * 5000 + "}"), "digits", id="digits"),
        pytest.param(node('{"a":' + "[" * 33 + "]" * 33 + "}"), "32 levels", id="deep"),
        pytest.param("[" * 200_000, "32 levels", id="deeper"),
    ],
)
def test_a_bad_record_is_named(importer: Importer, line: str, cause: str) -> None:
    message = importer.error(node("{}") + line)
    assert message.startswith("a:2: ")
    assert cause in message
