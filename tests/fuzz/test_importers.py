"""The readers of graph files: any graph in any saved form reads back, and damage is explained."""

import csv
import gzip
import io
import json
from contextlib import suppress

import pytest
from hypothesis import strategies as st
from msgspec.structs import replace

from seizu_core.graph.files import read_records, write_records
from seizu_core.types.graph_records import NodeRecord, RelationshipRecord
from seizu_core.util.errors import InputFileError
from tests.fuzz.growth import assert_linear

RANDOMS = st.randoms(use_true_random=True)
# No carriage return: in a CSV cell it becomes a line feed.
PIECES = [
    *"\"',;|\t\n\\{}[]():= éß中😀\u2028\x85\x1a",
    "_id",
    ":ID",
    "_labels",
    "sep=;",
    "}\n{",
    "null",
    "true",
    "007",
    "1,5",
    "1E+11",
    "\\u0041",
]
DAMAGE = [
    *(piece.encode() for piece in PIECES),
    *b'\0 \r \xff \xef\xbb\xbf \\ud800 1e999 - . [] {} "" :long :date :datetime :bytes'.split(),
    *b'"type": "types": "nodes": "identity": {timezone:x} {id-type:int} :IGNORE'.split(),
    b"9" * 30,
]
COLUMNS = {
    "note": "string",
    "port": "long",
    "score": "double",
    "open": "boolean",
    "tags": "string[]",
}


def text(random):
    """Never `="…"`, which in CSV is Excel's way to write the text between the quotes."""
    return "".join(random.choices(PIECES, k=random.randint(1, 5))).replace('="', '= "')


def properties(random):
    values = {
        "note": text(random),
        "port": random.choice([0, -1, 22, 2**63 - 1, -(2**63), random.getrandbits(40)]),
        "score": random.choice([0.0, -9.8, 1e-300, 1e22, random.random()]),
        "open": random.random() < 0.5,
        "tags": [text(random) for _ in range(random.randint(1, 2))],
    }
    return {name: value for name, value in values.items() if random.random() < 0.7}


def graph(random):
    ids = [str(n) for n in random.sample(range(50), random.randint(1, 4))]
    labels = [("A",), ("A", "Bé"), ("Two words",)]
    nodes = [NodeRecord(id_, random.choice(labels), properties(random)) for id_ in ids]
    ends = [random.choices(ids, k=2) for _ in range(random.randint(0, 3))]
    return nodes, [RelationshipRecord("R", *pair, properties(random)) for pair in ends]


def as_apoc_json(nodes, relationships, random):
    out = io.BytesIO()
    write_records([*nodes, *relationships], out)
    records = [json.loads(line) for line in out.getvalue().splitlines()]
    sections = {"nodes": records[: len(nodes)], "rels": records[len(nodes) :]}
    by_id = {name: {item["id"]: item for item in items} for name, items in sections.items()}
    rows = [{random.choice(["n", "nodes", "rels"]): [record]} for record in records * 2]
    return [dumped(random.choice([records, [records], [sections], [by_id], rows]), random)]


def as_browser_json(nodes, relationships, random):
    found = [{"identity": int(n.id), "labels": n.labels, "properties": n.properties} for n in nodes]
    for number, r in enumerate(relationships):
        ends = {"start": int(r.start), "end": int(r.end)}
        found.append({"identity": number, **ends, "type": r.type, "properties": r.properties})
    return [dumped([[{"x": entity} for entity in found * 2]], random)]


def dumped(documents, random):
    style = {"indent": random.choice([None, 0, 2, "\t"]), "ensure_ascii": random.random() < 0.5}
    return "".join(json.dumps(document, **style) + "\n" for document in documents)


def as_apoc_csv(nodes, relationships, random):
    rows = [[n.id, ":" + ":".join(n.labels), "", "", "", *cells(n)] for n in nodes]
    rows += [["", "", r.start, r.end, r.type, *cells(r)] for r in relationships]
    return [table(["_id", "_labels", "_start", "_end", "_type"], rows, random)]


def as_admin_csv(nodes, relationships, random):
    node_rows = [[n.id, ";".join(n.labels), *cells(n)] for n in nodes]
    relationship_rows = [[r.start, r.end, r.type, *cells(r)] for r in relationships]
    return [
        table([":ID", ":LABEL"], node_rows, random),
        table([":START_ID", ":END_ID", ":TYPE"], relationship_rows, random),
    ]


def cells(record):
    values = (record.properties.get(name, "") for name in COLUMNS)
    return [value if isinstance(value, str) else json.dumps(value) for value in values]


def table(keys, rows, random):
    delimiter = random.choice(",;\t|")
    out = io.StringIO()
    out.write(random.choice(["", "", f"sep={delimiter}\n", "#TYPE PSCustomObject\n", "Hosts\n\n"]))
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    padding = [""] * random.choice([0, 0, 2])
    for row in [[*keys, *map(":".join, COLUMNS.items())], *rows]:
        writer.writerows([row + padding, *[[""] * len(row)] * (random.random() < 0.1)])
    return out.getvalue()


def saved(content, random):
    content = content.replace("\n", random.choice(["\n", "\r\n", "\r"]))
    return content.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-32"]))


def files_of(random):
    nodes, relationships = graph(random)
    form = random.choice([as_apoc_json, as_browser_json, as_apoc_csv, as_admin_csv])
    return [*nodes, *relationships], form(nodes, relationships, random)


def damaged(content, random):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(content))
        end = start + random.choice([0, 0, 1, 3, 12, len(content)])
        piece = random.choice([b"", content[start:end] * 2, *random.choices(DAMAGE, k=4)])
        content = content[:start] + piece + content[end:]
    return content


@pytest.fixture
def read(tmp_path):
    def reading(*contents):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content)
        return [replace(record, origin="") for record in read_records(paths)]

    return reading


def typed(records):
    """Python holds 1, 1.0 and True equal."""
    return list(map(repr, records))


def test_a_graph_reads_back_however_it_was_saved(fuzz, read):
    @fuzz(RANDOMS, examples=150)
    def holds(random):
        records, contents = files_of(random)
        files = [saved(content, random) for content in contents]
        files = [gzip.compress(file) if random.random() < 0.2 else file for file in files]
        assert typed(read(*files)) == typed(records)


def test_damage_gives_a_short_error_or_a_graph_that_can_be_exported(fuzz, read):
    def outcome(files):
        try:
            return read(*files)
        except InputFileError as error:
            return error

    @fuzz(RANDOMS, examples=300)
    def holds(random):
        files = [saved(content, random) for content in files_of(random)[1]]
        which = random.randrange(len(files))
        files[which] = damaged(files[which], random)
        if isinstance(result := outcome(files), InputFileError):
            assert result.hint
            assert "file" in result.message
            assert result.message.isprintable()
            assert len(result.message) < 500
        else:
            write_records(result, out := io.BytesIO())
            assert typed(read(out.getvalue())) == typed(result)


def test_a_cut_off_document_or_gzip_file_never_passes_for_whole(fuzz, read):
    @fuzz(RANDOMS, examples=50)
    def holds(random):
        document = as_browser_json(*graph(random), random)[0].strip().encode()
        for whole in (document, gzip.compress(files_of(random)[1][0].encode())):
            with pytest.raises(InputFileError):
                read(whole[: random.randrange(2, len(whole))])  # Less reads as an empty export.


def test_a_record_is_the_same_wherever_a_read_of_the_file_ends(fuzz, read):
    @fuzz(RANDOMS, examples=15)
    def holds(random):
        records, (content, *others) = files_of(random)
        # Spaces on a line of their own push the content across the 256 Ki characters of one read.
        padding = " " * (2**18 - random.randint(1, len(content))) + "\n"
        files = [saved(each, random) for each in (padding + content, *others)]
        assert typed(read(*files)) == typed(records)


REPEATED = [
    *(("_id,_labels,a\n", unit, "") for unit in ("#,:A,1\n", "#,:L#,x\n", "\n", '"')),
    *(("_id,_labels", unit, "\n") for unit in (",c#", ":a", "{", "(", " ", '"')),
    *(("_id,_labels,a\n1,:A,", unit, "x\n") for unit in ("1", "1 ", "[", "1/")),
    *(('{"n":', unit, "") for unit in ('{"a":', "[", "\\ud800", "} ", " \n")),
    ("[", '{"type":"node","id":#},', "]"),
    ("", '{"n":{"type":"node","id":#}}\n', ""),
    ("", '{"type":"node","id":#} ', ""),
    *(("", unit, "") for unit in ("a,", '"a""', "\n#", "_type")),
]


@pytest.mark.soak
@pytest.mark.parametrize(("head", "unit", "tail"), REPEATED)
def test_work_grows_no_faster_than_the_file(read, head, unit, tail):
    def work(size):
        body = "".join(unit.replace("#", str(n)) for n in range(size // len(unit)))
        with suppress(InputFileError):
            read((head + body + tail).encode())

    assert_linear(work, 20_000)
