"""This module finds the numbers that evidence gives: its own, and those counted or added up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise
from typing import Any, TypeAlias

from seizu_core.evidence.cells import columns_of
from seizu_core.evidence.identifiers import held_text
from seizu_core.evidence.prose.count_phrases import UNITS, StatedCount
from seizu_core.evidence.prose.sentences import Sentence
from seizu_core.evidence.subjects import kinds_in, words
from seizu_core.types.results import Evidence
from seizu_core.util.caching import cached
from seizu_core.util.text import compact_json

Row: TypeAlias = dict[str, Any]
_IN_TEXT = re.compile(r"(?<![\w./:-])(?:\d{1,3}(?:,\d{3})+|\d{1,9})(?![\w/-]|[.:]\d)")
_TOKEN = re.compile(r"[\w@/:.-]*\w")
_AGGREGATES = re.compile(r"(?i)\b(?:count|sum|size|collect)\s*[({]")
_NAMING = ("name", "id", "arn")
_MOST_COMBINED = 40


class Figures:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        # A long answer asks about the same groups again and again.
        self._of_group = cache(self._count_group)

    @staticmethod
    def combined(sources: Sequence["Figures"]) -> set[int]:
        """Return the sums and differences of several results' main figures."""
        mains = [each._main for each in sources[-_MOST_COMBINED:]]
        found = {sum(mains)}
        for first, second in combinations(mains, 2):
            found |= {first + second, abs(first - second)}
        names = {compact_json(row[0]) for each in sources for row in each.evidence.rows if row}
        return found | {len(names)}

    @cached
    def is_aggregated(self) -> bool:
        return bool(_AGGREGATES.search(self.evidence.query or ""))

    @cached
    def columns(self) -> dict[str, list[Any]]:
        return columns_of(self._rows)

    @cached
    def all(self) -> set[int]:
        coverage = self.evidence.coverage
        examined = {coverage.examined} if coverage and coverage.examined else set()
        distinct = {_distinct(column) for column in self.columns.values()}
        return self._stated | examined | distinct | _tallies(self._rows) | _cells(self._rows)

    @cached
    def wholes(self) -> set[int]:
        """Return the figures that a share may be taken of."""
        coverage = self.evidence.coverage
        groups = {size for sizes in self._group_sizes.values() for size in sizes if size > 1}
        found = {coverage.examined or 0, coverage.matched or 0} if coverage else set()
        if self.is_aggregated:
            sums = _tallies(self._rows) if len(self._rows) > 1 else set()
            return found | sums | _row_totals(self._rows)
        return found | groups | _tallies(self._rows)

    @cached
    def weights(self) -> list[int]:
        """Return how many things each row stands for, or nothing if that cannot be told."""
        if len(self._rows) < 2:
            return []
        if not self.is_aggregated:
            return [1] * len(self._rows)
        coverage = self.evidence.coverage
        counts = (_numbers(column) for column in self.columns.values())
        whole = (each for each in counts if len(each) == len(self._rows))
        return next((each for each in whole if coverage and sum(each) == coverage.matched), [])

    @cached
    def subtotals(self) -> set[int]:
        """Return the sums of each count by each other column, and what is left of the total."""
        found: set[int] = set()
        numeric = [column for column in self.columns.values() if all(map(_is_whole, column))]
        for numbers in numeric if self.is_aggregated else ():
            for keys in self.columns.values():
                sums = Counter[str]()
                for key, number in zip(keys, numbers, strict=True):
                    sums[compact_json(key)] += int(number)
                found |= {*sums.values(), *(sums.total() - part for part in sums.values())}
        return found

    def size(self, noun: str) -> int:
        """Return how many such things a reader could count in it."""
        if self.is_main(noun) and not self.is_aggregated:
            return len(self._rows)
        listed = (sum(map(_length, column)) for column in self.columns.values())
        return max([len(self._rows), *listed])

    def for_count(self, count: StatedCount, sentence: Sentence) -> set[int]:
        """Return what a count may be. A clause that names or cites rows gets only theirs."""
        own = list(self._groups(count.clause))
        groups = own or list(self._groups(sentence))
        found = set(self._stated)
        if self.is_aggregated or not self.is_main(count.noun):
            found |= {sum(numbers) for numbers in map(_numbers, self.columns.values()) if numbers}
        if not self.is_tally_of(count.clause):
            found |= self._of_group(None, count.noun, with_cells=not own)
        if not groups:
            return found | self._flags(count.clause)
        union = sorted({index for group in groups for index in group})
        common = sorted(set.intersection(*map(set, groups)))
        for group in (*groups, union, common):
            found |= self._of_group(tuple(group), count.noun, with_cells=True)
        return found if self.is_tally_of(count.clause) else found | {len(self._rows) - len(union)}

    def of_all(self, noun: str) -> set[int]:
        """Return what a count of all the rows' things may be."""
        return self._stated | self._of_group(None, noun, with_cells=True)

    def names_rows(self, clause: Sentence) -> bool:
        return any(self._groups(clause))

    def is_tally_of(self, clause: Sentence) -> bool:
        """Return True if the rows hold counts or lists, and the clause is about one such row."""
        groups = list(self._groups(clause))
        if not (self.is_aggregated and groups and len(self._rows) > 1):
            return False
        row = self._rows[groups[0][0]]
        is_named_in_a_list = not any(
            isinstance(cell, str) and cell.lower() in clause.text.lower() for cell in row.values()
        )
        has_tally = any(_is_whole(cell) or isinstance(cell, list) for cell in row.values())
        return has_tally and not is_named_in_a_list and all(len(group) == 1 for group in groups)

    def _count_group(self, group: tuple[int, ...] | None, noun: str, with_cells: bool) -> set[int]:
        """Return the figures of the rows with these indexes, or with None of all."""
        rows = self._rows if group is None else [self._rows[index] for index in group]
        is_lone_count = len(rows) == 1 and all(map(_is_whole, rows[0].values()))
        # The rows of a table of counts are its groups, and not the things that it counts.
        named = (column for name, column in self.columns.items() if _stem(name) == _stem(noun))
        found = set()
        if not (self.is_aggregated and (is_lone_count or (noun and any(map(_numbers, named))))):
            found = {len(rows), *self._distinct_for(noun, rows)}
        if self.is_main(noun) and noun and not self.is_aggregated:
            # A timeout of 3 is no count of functions.
            keys = [name for name in self.columns if re.search("(?i)count|total|num", name)]
            rows = [{key: row.get(key) for key in keys} for row in rows]
        totals = _tallies(rows) - {len(rows)}
        return found | totals | (_cells(rows) if with_cells else set())

    def is_main(self, noun: str) -> bool:
        """Return True if the noun names the things that the query is about."""
        coverage = self.evidence.coverage
        if not (noun and coverage and coverage.noun):
            return not noun
        kinds = set(kinds_in(words(noun))) & set(kinds_in(words(coverage.noun)))
        return bool(kinds) or _stem(noun) == _stem(coverage.noun)

    @property
    def _main(self) -> int:
        """Return the value of a lone count, or else the number of rows."""
        rows = self.evidence.rows
        is_lone = len(rows) == 1 and len(rows[0]) == 1 and _is_whole(rows[0][0])
        return int(rows[0][0]) if is_lone else len(rows)

    @cached
    def _rows(self) -> list[Row]:
        """Return the rows, with a column for each property of a node or a map too."""
        return [dict(_flattened(row)) for row in self.evidence.keyed_rows]

    @cached
    def _stated(self) -> set[int]:
        """Return the figures that Seizu told the model, and those in the text of a document."""
        evidence, found = self.evidence, set()
        texts: list[Any] = [evidence.detail, [warning.message for warning in evidence.warnings]]
        if evidence.kind in ("passage", "external", "code"):
            texts.append(evidence.rows)
        if evidence.file:
            found.add(evidence.file.rows)
        if evidence.basis.status != "rows":
            found.add(0)
        if coverage := evidence.coverage:
            texts.append(coverage.gaps)
            found |= {coverage.matched} if coverage.matched is not None else set()
            if coverage.examined is not None and evidence.basis.status != "rows":
                found.add(coverage.examined)
        text = held_text(texts)
        found |= {int(number.replace(",", "")) for number in _IN_TEXT.findall(text)}
        said = set(re.findall(r"[a-z]+", text))
        return found | {value for value, word in enumerate(UNITS[1:13], start=1) if word in said}

    @cached
    def _rows_with(self) -> dict[str, list[int]]:
        """Map each short text to the rows that hold it."""
        places = defaultdict(list)
        for index, row in enumerate(self._rows):
            texts = {item.lower() for item in _items(row.values()) if isinstance(item, str)}
            for text in texts:
                places[text].append(index)
        return places

    def _groups(self, sentence: Sentence) -> Iterator[list[int]]:
        cited = [row for id_, row in sentence.citations if id_ == self.evidence.id and row]
        if rows := [row - 1 for row in cited if row <= len(self._rows)]:
            yield rows
        tokens = _TOKEN.findall(sentence.text.lower())
        singulars = [token.removesuffix("s") for token in tokens if kinds_in(token)]
        for text in dict.fromkeys([*tokens, *singulars, *map(" ".join, pairwise(tokens))]):
            if len(text) > 1 and text in self._rows_with:
                yield self._rows_with[text]

    def _distinct_for(self, noun: str, rows: list[Row]) -> set[int]:
        """Count the distinct things. Three buckets in two accounts are not two buckets."""
        columns, kinds = columns_of(rows), set(kinds_in(words(noun)))
        named = [n for n in columns if kinds & set(kinds_in(words(n))) or _stem(noun) == _stem(n)]
        if not self.is_main(noun):
            return {_distinct(columns[name]) for name in named or columns}
        named += [*columns][:1] + [name for name in columns if _stem(name) in _NAMING]
        own = [name for name in named if not noun or kinds >= set(kinds_in(words(name)))]
        return {_distinct(columns[name]) for name in own}

    @cached
    def _group_sizes(self) -> dict[str, list[int]]:
        counted = {name: Counter(map(repr, column)) for name, column in self.columns.items()}
        return {name: [*sizes.values()] for name, sizes in counted.items()}

    def _flags(self, clause: Sentence) -> set[int]:
        """Count the rows by each flag, and by each column that the clause names."""
        said, found = set(words(clause.text).split()) - set(_NAMING), set[int]()
        for name, sizes in self._group_sizes.items():
            column = self.columns[name]
            if all(isinstance(cell, bool | None) for cell in column):
                found |= {*sizes, *(len(column) - size for size in sizes)}
            elif len(sizes) < len(column) and said & set(words(name).split()):
                found |= set(sizes)
        return found


def _stem(noun: str) -> str:
    return re.sub(r"(?:ies|y|s)$", "", words(noun).rpartition(" ")[2])


def _flattened(row: Row) -> Iterator[tuple[str, Any]]:
    for name, cell in row.items():
        inner = cell.get("properties", cell) if isinstance(cell, dict) else None
        yield name, cell
        if isinstance(inner, dict):
            yield from ((f"{name}.{key}", value) for key, value in inner.items())


def _tallies(rows: list[Row]) -> set[int]:
    """Return the number of rows, each column's sum, and the length of its lists together."""
    found = {len(rows)}
    for column in columns_of(rows).values():
        totals = sum(_numbers(column)), sum(map(_length, column))
        found |= {total for total in totals if total}
    return found


def _cells(rows: list[Row]) -> set[int]:
    found: set[int] = set()
    for row in rows:
        numbers = _numbers(row.values())
        found |= {*numbers, *(len(cell) for cell in row.values() if isinstance(cell, list))}
        if 1 < len(numbers) <= 4:  # With a total and a part, the rest follows.
            found |= {sum(numbers), *(abs(a - b) for a, b in combinations(numbers, 2))}
    return found


def _row_totals(rows: list[Row]) -> set[int]:
    """Return each row's greatest number and its sum, one of which is the whole of the others."""
    numbers = (_numbers(row.values()) for row in rows)
    return {total for each in numbers if each for total in (max(each), sum(each))}


def _items(cells: Iterable[Any]) -> Iterator[Any]:
    return (item for cell in cells for item in (cell if isinstance(cell, list) else [cell]))


def _distinct(column: list[Any]) -> int:
    return len({repr(item) for item in _items(column) if item is not None})


def _numbers(cells: Iterable[Any]) -> list[int]:
    return [int(cell) for cell in cells if _is_whole(cell)]


def _is_whole(cell: Any) -> bool:
    if isinstance(cell, float):
        return cell.is_integer()
    return isinstance(cell, int) and not isinstance(cell, bool)


def _length(cell: Any) -> int:
    return len(cell) if isinstance(cell, list) else 0
