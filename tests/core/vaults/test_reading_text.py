"""Markdown, text, HTML, CSV and JSON."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from seizu_core.types.api import MAX_FILE_BYTES
from seizu_core.util.errors import InputFileError
from seizu_core.vaults.reading import limits, read_document
from seizu_core.vaults.reading.draft import TextPassage

ARN = "arn:aws:iam::123456789012:role/service-role/deploy.prod-eu"
RUNBOOK = """---
title: Runbook: café keys
date: 2024-01-02
updated: "2025-03-04"
---
# Rotate **keys**

See [policy](../key%20policy.md#scope), [AWS](https://aws.example) and [[Key Owners|owners]].

```sh
# not a heading [[nor a link]]
```

## Empty

## Owners

Zoë’s team
"""


def passages(name, text):
    return read_document(name, text.encode()).passages


def test_markdown_keeps_headings_front_matter_and_links():
    document = read_document("notes/a.md", RUNBOOK.encode())
    assert (document.title, document.date) == ("Runbook: café keys", "2025-03-04")
    assert document.links == ["../key policy.md", "Key Owners"]
    assert "date: 2024-01-02" in document.passages[0].text
    assert "# not a heading" in document.passages[1].text
    assert document.passages[2:] == [
        TextPassage("Empty", "Rotate keys › Empty"),
        TextPassage("Zoë’s team", "Rotate keys › Owners"),
    ]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", "utf-8-sig cp1252 utf-16 utf-16-le utf-16-be utf-32".split())
def test_encodings_and_line_ends_read_the_same(encoding, end):
    saved = RUNBOOK.replace("\n", end).encode(encoding)
    document = read_document("a.md", saved)
    assert replace(document, notes=[]) == read_document("a.md", RUNBOOK.encode())
    assert any("not UTF-8" in note for note in document.notes) == (encoding == "cp1252")


def test_a_title_is_never_a_path():
    assert read_document("team/caf\udce9.txt", b"words").title == "café"
    assert read_document("a.html", b"<title>C:\\Users\\al\\a</title>words").title == "a"


def test_underlined_text_is_a_heading():
    assert passages("a.txt", "Keys\n====\n\nRotate them.") == [TextPassage("Rotate them.", "Keys")]


def test_long_prose_is_cut_between_sentences():
    parts = passages("a.md", f"The role {ARN} deploys. " * 100)
    assert all(part.text.startswith("The") and part.text.endswith("deploys.") for part in parts)
    assert all(800 < len(part.text) < 1000 for part in parts[:-1])


def test_identifiers_stay_whole_without_spaces_between_them():
    assert sum(part.text.count(ARN) for part in passages("a.txt", f"{ARN}," * 100)) == 100


@pytest.mark.parametrize(
    ("name", "head", "row", "header"),
    [
        ("a.md", "host | role\n--- | ---\n", "web-{} | {}\n", "host | role\n--- | ---\n"),
        ("a.html", "<table><tr><th>host<th>role", "<tr><td>web-{}<td><p>{}", "host | role\n"),
    ],
)
def test_each_part_of_a_table_has_its_header(name, head, row, header):
    parts = passages(name, head + "".join(row.format(number, ARN) for number in range(60)))
    assert len(parts) > 3
    assert all(part.text.startswith(header) for part in parts)
    rows = [line for part in parts for line in part.text.removeprefix(header).split("\n")]
    assert rows == [f"web-{number} | {ARN}" for number in range(60)]


def test_html_is_read_in_its_charset_without_what_is_unseen():
    page = (
        "<meta charset=windows-1251><meta name=date content=2025-01-02><title>Ключи</title>"
        "<style>p{}</style><script>a<b</script><!-- no --><table><tr><td><h1>Роли</h1>"
        "<ol><li><p>One &amp; <a href='b.html#c'>t</a>wo<li>Three</ol></table>"
    )
    document = read_document("a.html", page.encode("cp1251"))
    assert (document.title, document.date, document.links) == ("Ключи", "2025-01-02", ["b.html"])
    assert document.passages == [TextPassage("1. One & two\n2. Three", "Роли")]


@pytest.mark.parametrize(
    "text",
    [
        'host,score\nweb,"9,8"\ndb,"7,5"\n',
        "host;score\nweb;9,8\ndb;7,5\n",
        "host\tscore\nweb\t9,8\ndb\t7,5",
        "sep=:\nhost:score\nweb:9,8\ndb:7,5\n",
    ],
)
def test_rows_name_their_fields(text):
    expected = TextPassage("host: web; score: 9,8\nhost: db; score: 7,5", "Rows 2–3")
    assert passages("a.csv", text) == [expected]


def test_a_title_above_the_header_and_extra_cells_are_kept():
    assert passages("a.csv", "Scan,\n\nhost,os\nweb,linux,old\n") == [
        TextPassage("Scan"),
        TextPassage("host: web; os: linux; old", "Row 4"),
    ]


def test_values_are_not_taken_for_a_header():
    assert passages("a.csv", "a,10.0.0.1\nb,10.0.0.2")[0].text == "a; 10.0.0.1\nb; 10.0.0.2"


def test_each_part_of_a_long_row_says_whose_it_is():
    parts = passages("a.csv", "host,output\nweb," + "Port open. " * 15_000)
    assert {(part.heading, part.text[:10]) for part in parts} == {("Row 2", "host: web;")}


def test_an_open_quote_is_noted():
    assert "never closed" in read_document("a.csv", b'a,b\n1,"2\n3,4\n').notes[0]


def test_json_lines_read_as_a_list_does():
    one, two = '{"host": "web", "cve": {"score": 9.80}}', '{"ports": [22, 80], "up": true}'
    expected = [TextPassage("host: web; cve.score: 9.80\nports: 22, 80; up: true", "Records 1–2")]
    assert passages("a.jsonl", f"{one}\n{two}\n") == passages("a.json", f"[{one},{two}]")
    assert passages("a.json", f"[{one},{two}]") == expected


def test_nested_records_say_where_they_were():
    report = {"Results": [{"Target": "web", "Roles": [{"arn": ARN}] * 40}]}
    document = read_document("scan.json", json.dumps(report).encode())
    assert document.title == "scan"
    assert document.passages[1].heading.startswith("Results › Record 1 (Target: web) › Roles › ")
    assert sum(part.text.count(ARN) for part in document.passages) == 40


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b"", "is empty"),
        ("a.md", b" \n", "has no text"),
        ("a.html", b"<script>a</script>", "has no text"),
        ("a.txt", b"\x7fELF" + bytes(range(256)), "binary data"),
        ("a.json", b'{"a": 1,\n"b"}', "is not valid JSON at line 2"),
        ("a.json", b"[" * 200 + b"]" * 200, "has over 100 levels"),
        ("a.json", b"[" * 5000, "is too complex"),
        ("a.html", b"<div>" * 3000, "has over 2,000 levels"),
        ("a.ods", b"PK\x03\x04", "Save it as XLSX"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_file_and_the_cause(name, content, cause):
    with pytest.raises(InputFileError, match=f"^{name} .*{cause}"):
        read_document(name, content)


def test_too_much_is_refused(monkeypatch):
    with pytest.raises(InputFileError, match="is over 50 MiB"):
        read_document("a.txt", bytes(MAX_FILE_BYTES + 1))
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 10_000)
    with pytest.raises(InputFileError, match="over 10,000 characters"):
        passages("a.csv", "name" * 100 + "\n1" * 100)


PIECES = ["\n", "\n\n", "# ", "- ", "> ", "  ", "```\n", "a|b\n-|-\n", "===\n", "---\n", ", ", ". "]


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["a.md", "a.txt", "a.yaml", "a.html", "a.csv"]),
    st.lists(st.sampled_from([*PIECES, "{} ", "{} ", "{} " + "long " * 150, "x" * 1500 + " "])),
)
def test_no_word_is_lost_and_no_passage_is_too_long(name, pieces):
    words = [f"w{number}w" for number in range(len(pieces))]
    text = "start, here\n" + "".join(map(str.format, pieces, words))
    parts = passages(name, text)
    assert all(0 < len(part.text) <= 1400 for part in parts)
    kept = " ".join(f"{part.heading} {part.text}" for part in parts)
    assert [word for word in words if word in text and word not in kept] == []
