from datetime import UTC, date, datetime

import pytest
from msgspec.structs import replace

from seizu_core.types.graph_records import NodeRecord, Point, Property, RelationshipRecord
from tests.core.graph.files.conftest import Importer

APOC = """\
"_id","_labels","name","open","ports","_start","_end","_type","name"
"0",":Host:Linux","web, ""one""\nsecond line","true","[22,443]",,,,
"1",":Host","db","false","",,,,
,,,,,"0","1","REACHES","direct"
"""
PLAIN = "_id,_labels,name,open\n1,:Host,café,true\n2,:Host,db,false\n"


def test_apoc_export(importer: Importer) -> None:
    first: dict[str, Property] = {
        "name": 'web, "one"\nsecond line',
        "open": True,
        "ports": [22, 443],
    }
    assert importer.read(APOC) == [
        NodeRecord("0", ("Host", "Linux"), first, "a:2"),
        NodeRecord("1", ("Host",), {"name": "db", "open": False}, "a:4"),
        RelationshipRecord("REACHES", "0", "1", {"name": "direct"}, "a:5"),
    ]
    assert "inferred boolean for 'open'" in importer.notices[0]
    assert "name:string" in importer.notices[0]


def test_apoc_export_with_types(importer: Importer) -> None:
    header = "_id:id,_labels:label,age:long,ports:long,score:int,n,open,tags,aws:stack\n"
    (found,) = importer.properties(header + '0,:A,42,"[1,2]",9.8,7,true,"[""x""]",s')
    expected = {"age": 42, "ports": [1, 2], "score": 9.8, "n": "7", "open": True, "tags": ["x"]}
    assert found == {**expected, "aws:stack": "s"}


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        ("exposed_internet", ["TRUE", "false"], [True, False]),
        ("valid", ["true", "false"], [True, False]),
        ("port", ["22", "-1", "1798172352817"], [22, -1, 1798172352817]),
        ("size", ["123456789012", "5"], [123456789012, 5]),
        ("score", ["9.8", "10", "1.0E-4", "7.5E+00"], [9.8, 10.0, 0.0001, 7.5]),
        ("score", ["9,8", "10"], [9.8, 10.0]),
        ("load", ["9.80", "10.00", "7.25", "3"], [9.8, 10.0, 7.25, 3.0]),
        ("load", ["9,80", "10,00"], [9.8, 10.0]),
        ("base_score", ["9.8", "7.50"], [9.8, 7.5]),
        ("port:long", ['="22"'], [22]),
        ("tags", ["[]", "[1]"], [[], [1]]),
        ("accountid:long", ["12"], [12]),
        ("port:string", ["22"], None),
        ("principal", ["123456789012", "210987654321"], None),
        ("principal", ["000000000000", "5"], None),
        ("engine", ["1.9", "1.10"], None),
        ("engine_version", ["1.9", "8.0"], None),
        ("id", ["1", "2"], None),
        ("open", ["true", "unknown"], None),
        ("size", ["n/a", "1"], None),
        ("size", ["12.345", "1"], None),
        ("size", ["12,345", "1"], None),
        ("size", ["9223372036854775808"], None),
        ("policy", ["[{}]"], None),
    ],
)
def test_a_column_is_typed_as_a_whole(
    importer: Importer, column: str, cells: list[str], expected: list[Property] | None
) -> None:
    rows = "".join(f"{n};:A;{cell}\n" for n, cell in enumerate(cells))
    name = column.partition(":")[0]
    found = [row[name] for row in importer.properties(f"_id;_labels;{column}\n{rows}")]
    assert repr(found) == repr(expected or cells)
    is_inferred = ":" not in column
    assert any(f"'{name}'" in notice for notice in importer.notices[:1]) == is_inferred


def test_a_cell_that_a_spreadsheet_marks_as_text_stays_text(importer: Importer) -> None:
    rows = importer.properties('_id,_labels,a,b\n1,:A,="007","=""5"""\n2,:A,8,="1.2E+11"\n')
    assert rows == [{"a": "007", "b": "5"}, {"a": "8", "b": "1.2E+11"}]
    assert {type(value) for row in rows for value in row.values()} == {str}


def test_each_label_has_its_own_types(importer: Importer) -> None:
    rows = importer.properties("_id,_labels,public\n1,:Bucket,true\n2,:Key,ssh-rsa\n3,:Key,true")
    assert [row["public"] for row in rows] == [True, "ssh-rsa", "true"]


def test_the_last_row_counts_towards_the_type(importer: Importer) -> None:
    rows = importer.properties("_id,_labels,n\n" + "1,:A,5\n" * 5000 + "2,:A,x\n")
    assert rows[0] == {"n": "5"}


def test_neo4j_admin_files(importer: Importer) -> None:
    hosts = (
        "id:ID(Host){id-type:long, label:Host},n,size:int[],tags:string[],day:date,"
        "seen:datetime{timezone:+02:00},at:point{crs:WGS-84},x:IGNORE,:LABEL\n"
        '1,7,1;2,a;b,2024-01-31,2024-01-31T11:30,"{x:1, y:2}",junk,Host;Linux\n'
    )
    users = "name:ID(User),since:datetime\n1,2024-01-31T10:30+01:00[Europe/Berlin]\n"
    owns = ":START_ID(User),:END_ID(Host),:TYPE,weight:double\n1,1,OWNS,0.5\n"
    moment = datetime(2024, 1, 31, 9, 30, tzinfo=UTC)
    host: dict[str, Property] = {"id": 1, "n": "7", "size": [1, 2], "tags": ["a", "b"]}
    host |= {"day": date(2024, 1, 31), "seen": moment, "at": Point(4326, (1.0, 2.0))}
    assert importer.read(hosts, users, owns) == [
        NodeRecord("1 (Host)", ("Host", "Linux"), host, "a:2"),
        NodeRecord("1 (User)", ("User",), {"name": "1", "since": moment}, "b:2"),
        RelationshipRecord("OWNS", "1 (User)", "1 (Host)", {"weight": 0.5}, "c:2"),
    ]
    assert "kept as text" in importer.notices[0]
    assert "labelled 'User'" in importer.notices[1]


def test_a_header_file_serves_the_files_after_it(importer: Importer) -> None:
    files = (":ID,n,:LABEL", "1,user:id,A", "2,y,A", ":START_ID,:END_ID,:TYPE\n", "1,2,R")
    assert importer.read(*files) == [
        NodeRecord("1", ("A",), {"n": "user:id"}, "b:1"),
        NodeRecord("2", ("A",), {"n": "y"}, "c:1"),
        RelationshipRecord("R", "1", "2", {}, "e:1"),
    ]


def test_header_files_in_shell_order_are_paired_by_name(importer: Importer) -> None:
    names = "g.header.nodes.A.B.csv g.header.nodes.A.csv g.nodes.A.B.csv g.nodes.A.csv"
    records = importer.read(":ID,b,:LABEL", ":ID,a,:LABEL", "1,x,A;B", "2,y,A", names=names)
    assert [record.properties for record in records] == [{"b": "x"}, {"a": "y"}]


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ", "),
        "sep=|\n" + PLAIN.replace(",", "|"),
        "Hosts, by name\n\n" + PLAIN,
        "Export,Nightly,Made,2025-03-01\n\n" + PLAIN,
        PLAIN.replace("1,", '="1",').replace("db", '"=""db"""'),
        PLAIN.replace("\n", "\n\n,,,\n"),
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("_id,_labels", " _ID ,_Labels"),
        PLAIN.replace("true", "TRUE"),
        PLAIN.replace("\n2", "\n_id,_labels,name,open\n2"),
    ],
)
def test_a_resaved_file_reads_like_the_original(importer: Importer, saved: str) -> None:
    assert [replace(record, origin="") for record in importer.read(saved)] == [
        NodeRecord("1", ("Host",), {"name": "café", "open": True}),
        NodeRecord("2", ("Host",), {"name": "db", "open": False}),
    ]


def test_a_huge_cell(importer: Importer) -> None:
    text = "x" * 3_000_000
    assert importer.properties(f"_id,_labels,doc\n1,:A,{text}\n") == [{"doc": text}]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("name,age\nAnn,4", 1, "no graph header"),
        ("_id,name\n1,x", 1, "no _labels column"),
        (":START_ID,:END_ID\n1,2", 1, "no :TYPE column"),
        (":ID,a,a:int\n1,2,3", 1, "'a' appears twice"),
        ("_id,_labels,_id\n1,:A,3", 1, "_id appears twice"),
        (":ID,a:lnog\n1,2", 1, "unknown type"),
        (":ID,a:datetime{timezone:Mars/Base}\n1,", 1, "time zone"),
        ("1,:A,x\n_id,_labels,a\n2,:A,y", 2, "data above this header"),
        (PLAIN + "3,:Host,x", 4, "4 columns but this row has 3"),
        (PLAIN + "3,:Host,x,true,y", 4, "4 columns but this row has 5"),
        (PLAIN + '3,:Host,"x,true\n4,:Host,y,true\n', 4, "quote"),
        (PLAIN + ",:Host,x,true", 4, "'_id' cell is empty"),
        (PLAIN + "1.23E+11,:Host,x,true", 4, "spreadsheet has rounded"),
        ("_id,_labels,accountid\n1,:A,1.23457E+11", 2, "spreadsheet has rounded"),
        ("_id,_labels,n\n1,:A,5\n2,:A,1.79817E+12", 3, "spreadsheet has rounded"),
        ("_id,_labels,,a\n1,:A,x,y", 2, "column 3 holds a value but has no name"),
        ("_id,_labels,_start,_end,_type\n1,:A,1,1,R", 2, "both"),
        (":ID,n:long\n1,9223372036854775808", 2, "64 bits"),
        (":ID,n:long\n1,1.000", 2, "not a whole number"),
        (':ID,n:double\n1,"1,234"', 2, "not a number"),
        (":ID,b:boolean\n1,maybe", 2, "not a boolean"),
        (":ID,d:date\n1,01/02/2024", 2, "not an ISO date"),
    ],
)
def test_a_bad_row_is_named(importer: Importer, text: str, line: int, cause: str) -> None:
    message = importer.error(text)
    assert message.startswith(f"a:{line}: ")
    assert cause in message


def test_a_row_with_no_label_is_pointed_out_once(importer):
    assert len(importer.read("id:ID,n:int,:LABEL\na,1,Host\nTotal,1,\nMean,1,\n")) == 3
    assert [notice.endswith("the first on line 3.") for notice in importer.notices] == [True]


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        *((day, "'seen' are not ISO") for day in ("1/31/2024 9:30", "31.01.2024", "31-Jan-24")),
        ("WAHR", "look like numbers, booleans or lists: 'seen'"),
    ],
)
def test_what_a_spreadsheet_localised_is_pointed_out(importer, cell, said):
    assert importer.properties(f"_id,_labels,seen,version\n1,:A,{cell},1.2.2024\n") == [
        {"seen": cell, "version": "1.2.2024"}
    ]
    assert [said in notice and "version" not in notice for notice in importer.notices] == [True]


def test_a_row_of_totals_is_no_node_and_a_bare_text_formula_is_one_cell(importer):
    assert "a:4: the last row looks like" in importer.error("id:ID(H),n:int\na,3\nb,4\nTotal,7\n")
    assert importer.properties('id:ID,n\nTotal,="1,5"\nb,2\n')[0] == {"id": "Total", "n": "1,5"}
