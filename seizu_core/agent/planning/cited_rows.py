"""Write evidence for the verifier and the synthesizer: cited rows first, and each row whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from msgspec import Struct

from seizu_core.evidence.citations import cited_in
from seizu_core.evidence.model_view import evidence_view
from seizu_core.types.results import Evidence
from seizu_core.util.text import compact_json, counted, cut_in_middle, shorten

# Limit (plans): Cited rows reach the verifier and the answer up to {} characters, or a third of the
# window. Past that, the answer gets the caveat `context_cut`.
MAX_CITED_CHARS = 90_000
_SOURCE_CHARS = 2000
_LEAST_SOURCE_CHARS = 80
_DETAIL_CHARS = 6000


class EvidenceText(NamedTuple):
    text: str
    lacking: list[str]
    """Some cited rows of this evidence did not fit."""


class _Table(Struct):
    evidence: Evidence
    source_chars: int = _SOURCE_CHARS
    repeats: list[str] = []
    """These ids belong to the same read with the same result."""
    cited_rows: set[int] = set()
    is_cited_whole: bool = False
    is_listed: bool = False
    shown: dict[int, str] = {}
    """The lines are in the order in which they were added, so the cited ones come first."""

    @property
    def numbers(self) -> range:
        return range(1, len(self.evidence.rows) + 1)

    @property
    def wanted(self) -> set[int]:
        return {*self.numbers} if self.is_cited_whole else self.cited_rows

    @property
    def is_cited(self) -> bool:
        return self.is_cited_whole or bool(self.cited_rows)

    def line(self, number: int) -> str:
        return compact_json([number, *self.evidence.rows[number - 1]])

    def text(self) -> str:
        """Return a heading, and the JSON that a tool returns, with each row on its own line."""
        evidence, lines = self.evidence, [*self.shown.values()]
        ids = " = ".join([evidence.id, *self.repeats])
        heading = f"### {ids}: {shorten(_source(evidence), self.source_chars)}"
        table: dict[str, Any] = {"columns": ["#", *evidence.columns], "rows": lines}
        view = evidence_view(evidence, table, len(lines) < len(evidence.rows))
        if evidence.detail is not None:
            return f"{heading}\n{cut_in_middle(compact_json(view), _DETAIL_CHARS)}"
        del view["rows"]
        if evidence.rows and not lines:  # An empty list would read as "none found".
            return f"{heading}\n{compact_json(view)}"
        rows = ",".join(f"\n{line}" for line in lines)
        return f'{heading}\n{compact_json(view).removesuffix("}")},"rows":[{rows}]}}'


def evidence_text(
    found: Sequence[Evidence], results: Iterable[str], cited_chars: int, usual_chars: int
) -> EvidenceText:
    """Write the evidence behind these results.

    What they cite may fill `cited_chars`. The rest is added while the whole is within
    `usual_chars`.
    """
    tables = _tables(found, results)
    for table in tables:
        share = cited_chars // (6 * len(tables))
        table.source_chars = max(_LEAST_SOURCE_CHARS, min(_SOURCE_CHARS, share))
    cited = [table for table in tables if table.is_cited]
    size = _add_rows([(t, sorted(t.cited_rows)) for t in cited], 0, cited_chars)
    size = _add_headings(cited, size, cited_chars)
    size = _add_rows([(t, sorted(t.wanted)) for t in cited if t.is_listed], size, cited_chars)
    size = _add_headings(tables, size, usual_chars)
    _add_rows([(t, t.numbers) for t in tables if t.is_listed], size, usual_chars)
    parts = [table.text() for table in tables if table.is_listed]
    if parts and (left_out := len(tables) - len(parts)):
        parts.append(f"There was no room for {counted(left_out, 'more result')}.")
    lacking = [t.evidence.id for t in cited if not (t.is_listed and t.wanted <= t.shown.keys())]
    return EvidenceText("\n".join(["Evidence:", *parts]) if parts else "", lacking)


def _tables(found: Sequence[Evidence], results: Iterable[str]) -> list[_Table]:
    """Return one table for each distinct result, the cited ones first."""
    by_content: dict[str, _Table] = {}
    by_id: dict[str, _Table] = {}
    for each in found:
        if each.is_finding and each.id not in by_id:
            content = compact_json([_source(each), each.columns, each.rows, each.detail])
            table = by_id[each.id] = by_content.setdefault(content, _Table(each))
            if table.evidence is not each:
                table.repeats.append(each.id)
    for id_, row in (citation for result in results for citation in cited_in(result)):
        if id_ in by_id and row is None:
            by_id[id_].is_cited_whole = True
        elif id_ in by_id and row and row in by_id[id_].numbers:
            by_id[id_].cited_rows.add(row)
    return sorted(by_content.values(), key=lambda table: not table.is_cited)


def _add_headings(tables: Sequence[_Table], size: int, most: int) -> int:
    for table in tables:
        if not table.is_listed and size + (more := len(table.text())) <= most:
            table.is_listed = True
            size += more
    return size


def _add_rows(wanted: Sequence[tuple[_Table, Sequence[int]]], size: int, most: int) -> int:
    """Add each row that fits. The tables take turns, so that a long one crowds out no other."""
    for table, number in _in_turns(wanted):
        if size >= most:
            break
        if number in table.shown:
            continue
        line = table.line(number)
        more = len(line) + 2 + (0 if table.is_listed else len(table.text()))
        if size + more <= most:
            table.shown[number], table.is_listed = line, True
            size += more
    return size


def _in_turns(wanted: Sequence[tuple[_Table, Sequence[int]]]) -> Iterator[tuple[_Table, int]]:
    queues = ([(table, number) for number in numbers] for table, numbers in wanted)
    return (each for turn in zip_longest(*queues) for each in turn if each)


def _source(evidence: Evidence) -> str:
    """Say what was read, and with which values."""
    values = compact_json(evidence.given_params) if evidence.given_params else ""
    if evidence.kind == "passage":
        return f"Passages of documents, from {evidence.tool} {compact_json(evidence.arguments)}"
    if evidence.tool == "queries__run":
        return f"The saved query {evidence.arguments['name']} {values}"
    if evidence.tool == "graph__query":
        return f"{evidence.query} {values}"
    return f"{evidence.tool} {compact_json(evidence.arguments)}"
