"""Reads a file of questions: one a line, a table, or a list in JSON or YAML."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import PurePath
from typing import TypeAlias

from msgspec.structs import replace

from seizu_core.types.turn_requests import MAX_QUESTION_CHARS
from seizu_core.util.errors import InputFileError
from seizu_core.util.tables.header import is_total
from seizu_core.util.tables.rows import Layout, Row, TableError, layout_by_names, layouts_by_shape
from seizu_core.util.text import shorten
from seizu_core.vaults.reading.decoding import clean, decode
from seizu_core.vaults.reading.limits import UnreadableError

MAX_BYTES = 4 * 2**20  # Limit (batches): A file of questions of over {:MiB} is refused.
MAX_QUESTIONS = 10_000  # Limit (batches): A file of over {} questions is refused.
_HEADINGS = ("question", "questions", "prompt")
_HEADING_LINES = 30
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf", b"\x1f\x8b")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,5}[.)])(?:\s+(?:\[[ xX]\]\s+)?|$)")
_STRUCK = re.compile(r"~~(?=\S)[^~]+(?<=\S)~~")
_AS_TEXT = "Save it as plain text with one question a line, or as CSV."
_Entries: TypeAlias = Iterator[tuple[str, object]]
"""Each entry comes with the place that an error would name."""


def read_questions(name: str, content: bytes) -> list[str]:
    """Return the questions. All are checked here, before anything is spent on some of them."""
    questions = []
    for place, entry in _entries(name, _text(name, content)):
        if isinstance(entry, dict):
            fields = {str(key).lower(): value for key, value in entry.items()}
            entry = next(filter(None, map(fields.get, _HEADINGS)), entry)
        if not isinstance(entry, str):
            raise InputFileError(
                f"{place} is not a question: {shorten(json.dumps(entry, default=str), 60)}.",
                hint="Give text, in quotes if it holds `: `, or an object with a `question`.",
            )
        if len(question := clean(entry).strip()) > MAX_QUESTION_CHARS:
            raise InputFileError(
                f"{place} is longer than {MAX_QUESTION_CHARS:,} characters.", hint="Shorten it."
            )
        if question:
            questions.append(question)
        if len(questions) > MAX_QUESTIONS:
            raise InputFileError(f"{name} has over {MAX_QUESTIONS:,} questions.", hint="Split it.")
    if not questions:
        raise InputFileError(f"{name} has no questions.", hint="Write one on each line.")
    return questions


def _text(name: str, content: bytes) -> str:
    if content.startswith(_OTHER_FORMATS):
        raise InputFileError(f"{name} is a document or an archive, not text.", hint=_AS_TEXT)
    try:
        return _FENCE.sub("", clean(decode(content)))
    except UnreadableError as error:
        raise InputFileError(f"{name} {error.cause}.", hint=error.hint) from None


def _entries(name: str, text: str) -> _Entries:
    ending = PurePath(name.lower().removesuffix(".txt")).suffix
    if ending in (".csv", ".tsv"):
        return _table(name, text)
    if ending in (".yaml", ".yml"):
        from seizu_core.util.yaml_file import YamlFile

        return _listed(name, YamlFile.parse(name, text).data)
    if ending in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\{\s*"|\[\s*["{])', text):
        return _json(name, text)
    if not ending and (layout := _headings(text)) and _is_table(layout):
        return _table(name, text)  # From a pipe, which has no ending to go by.
    return _lines(name, text)


def _lines(name: str, text: str) -> _Entries:
    lines = _unwrapped(text.split("\n"))
    for number, (line, below) in enumerate(zip_longest(lines, lines[1:], fillvalue=""), start=1):
        is_title = line.startswith("#") or (below.startswith("===") and not line.endswith("?"))
        if not is_title and line.strip("-=*_ "):
            mark = _LIST_MARK.match(line)
            yield f"{name}:{number}", _STRUCK.sub("", line[mark.end() if mark else 0 :])


def _unwrapped(written: list[str]) -> list[str]:
    """Join each list item that wraps. Its later lines stay as blanks, to keep the line numbers."""
    lines = [line.strip() for line in written]
    item = None
    for index, line in enumerate(lines):
        if _LIST_MARK.match(line):
            item = index
        elif item is not None and line and _continues(written[item], written[index]):
            lines[item] += f" {line}"
            lines[index] = ""
        else:
            item = None
    return lines


def _continues(item: str, line: str) -> bool:
    is_deeper = len(line) - len(line.lstrip()) > len(item) - len(item.lstrip())
    return is_deeper or (line[0].islower() and not item.rstrip().endswith(("?", ".")))


def _headings(text: str) -> Layout | None:
    """Find the line of headings. A lone `Questions` may be a title, so a later one wins."""

    def find(names: Sequence[str]) -> Layout | None:
        lines = islice(io.StringIO(text), _HEADING_LINES)
        return layout_by_names(lines, lambda cells: any(cell.lower() in names for cell in cells))

    first = find(_HEADINGS)
    if first and [cell.lower() for cell in first.header if cell] == ["questions"]:
        return find(["question"]) or first
    return first


def _is_table(layout: Layout) -> bool:
    """Return False for a question that merely has a heading's word between two commas."""
    is_sentence = layout.header[-1].endswith(("?", "."))
    return not layout.titles and len(layout.header) > 1 and not is_sentence


def _table(name: str, text: str) -> _Entries:
    """Read a table, skipping what is above its headings, such as a title."""
    if layout := _headings(text):
        names = [cell.lower() for cell in layout.header]
        heading = next(each for each in _HEADINGS if each in names)
        if names.count(heading) > 1:
            raise InputFileError(
                f"{name}:{layout.skip} has two columns that are headed `{heading}`.",
                hint="Rename the one that does not hold the questions.",
            )
        for title in layout.titles:
            if any(cell.endswith("?") for cell in title.cells):
                raise InputFileError(
                    f"{name}:{title.line} has a question above the headings on line {layout.skip}.",
                    hint="Move the headings to the first line.",
                )
        return _column(name, text, replace(layout, is_spaced=True), names.index(heading))
    lines = [*islice(io.StringIO(text), _HEADING_LINES)]
    layout = layouts_by_shape(lines)[0]
    rows = [*layout.rows(lines, strict=False)]
    if rows and "".join(rows[0].cells[1:]).strip():
        raise InputFileError(
            f"{name} has several columns, and none is headed `question`.",
            hint="Add that heading in the first line.",
        )
    if _may_be_title(rows):
        raise InputFileError(
            f"{name}:{rows[0].line} could be a heading or a question.",
            hint="Put the heading `question` just above the first question.",
        )
    return _column(name, text, layout, 0)


def _may_be_title(rows: list[Row]) -> bool:
    """Return True if the first row is a few words or stands apart, and is no sentence."""
    are_sentences = [row.cells[0].rstrip().endswith(("?", ".", "？", "。")) for row in rows]
    if len(rows) < 2 or are_sentences[0] or not are_sentences[-1]:
        return False
    words = rows[0].cells[0].lower().split()
    return len(words) <= 2 or "questions" in words or rows[1].number > rows[0].number + 1


def _column(name: str, text: str, layout: Layout, index: int) -> _Entries:
    """Yield one column. Refuse a row with extra cells, since a comma may have cut its question."""
    try:
        for _, line, cells in layout.rows(io.StringIO(text)):
            if is_total(cells):
                continue
            place = f"{name}:{line}"
            if "".join(cells[len(layout.header) or 1 :]).strip():
                raise InputFileError(
                    f"{place} has more columns than its headings.",
                    hint=f"Put a question that holds {layout.delimiter!r} in double quotes.",
                )
            question = "".join(cells[index : index + 1]).strip()
            if not question or question.isdigit():  # A bare number is from a column of ids.
                raise InputFileError(f"{place} has no question.", hint="Give it one, or delete it.")
            yield place, question
    except TableError as error:
        message = f"{name}:{error.line} is not valid CSV: {error}."
        raise InputFileError(message, hint=error.hint) from None


def _json(name: str, text: str) -> _Entries:
    """Read one JSON value, or one after another as in JSON Lines."""
    decoder, values, at = json.JSONDecoder(), [], 0
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputFileError(
            f"{name}:{error.lineno} is not valid JSON: {error.msg}.",
            hint="Use straight double quotes, and no comments or trailing commas.",
        ) from None
    except (RecursionError, ValueError):
        raise InputFileError(f"{name} is too deeply nested, or holds a huge number.") from None
    return _listed(name, values[0] if len(values) == 1 else values)


def _listed(name: str, data: object) -> _Entries:
    if isinstance(data, dict):
        lists = (data[key] for key in ("questions", "cases") if isinstance(data.get(key), list))
        data = next(lists, [data] if data else [])
    if isinstance(data, str):
        raise InputFileError(f"{name} is not a list.", hint="Start each question with `- `.")
    for number, entry in enumerate(data if isinstance(data, list) else [data], start=1):
        yield f"Entry {number} of {name}", "" if entry is None else entry
