"""Split delimited text into rows, and find its delimiter and a header that has known names."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

# Limit (imports): A CSV header below more than {} other lines is not found.
MAX_TITLE_LINES = 100
MAX_CELL = 64 * 2**20  # Limit (imports): A CSV cell of over {} characters is refused.
_MAX_HEADER = 2**20  # Limit (imports): A CSV header of over {} characters is not found.
QUOTING = 'Put a cell that holds the delimiter or a quote in quotes, and write its quotes as "".'

_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\x1f"
_SEP_LINE = re.compile(r'"?sep=([^\w"\n])"?[,;\s]*', re.IGNORECASE)
# neo4j-admin lets a column's {options} hold the delimiter without quotes.
_OPTIONS = re.compile(r"\{[^{}]*\}")
_TEXT_FORMULA = re.compile(r'\s*="((?:[^"]|"")*+)"\s*')
_DECIMAL_COMMA = re.compile(r"\s*-?\d+,\d+\s*%?\s*")

# The module's own limit, 128 kB a cell, is less than a scanner's output, and is process-wide.
csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))


class TableError(ValueError):
    """This says what is wrong with a line. The caller adds the file's name."""

    def __init__(self, line: int, problem: str, hint: str) -> None:
        super().__init__(problem)
        self.line = line
        self.hint = hint


class TextCell(str):
    """This cell was written as `="007"`, which tells a spreadsheet that it is not a number."""


class Row(NamedTuple):
    number: int
    """This counts rows as a spreadsheet does, though a row may have several lines."""
    line: int
    cells: list[str]


class Layout(Struct, frozen=True):
    delimiter: str
    """This is empty for a table of one column."""
    skip: int = 0
    """This many lines stand before the first row."""
    header: Sequence[str] = ()
    titles: Sequence[Row] = ()
    """These rows stand above the header."""
    is_spaced: bool = True
    """Spaces after a delimiter are no part of the cell."""

    def rows(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[Row]:
        """Yield the rows that hold data, given all of the file's lines."""
        reader = csv.reader(
            (
                _with_formulas_quoted(line, self.delimiter) if '="' in line else line
                for line in islice(lines, self.skip, None)
            ),
            delimiter=self.delimiter or _NO_DELIMITER,
            skipinitialspace=self.is_spaced,
            strict=strict,
        )
        line = self.skip + 1
        try:
            for number, cells in enumerate(reader, 1):
                joined = "".join(cells)
                if '="' in joined:
                    cells = [_unwrapped(cell) for cell in cells]
                if joined.strip() and not is_repeat(self.header, cells):
                    yield Row(number, line, cells)
                line = self.skip + reader.line_num + 1
        except csv.Error as error:
            raise TableError(line, _problem(str(error)), QUOTING) from None


def is_repeat(header: Sequence[str], cells: list[str]) -> bool:
    """Return True for a repeat of the header, as in files that were joined together."""
    if not header or header[0] not in cells[0]:
        return False
    return "\0".join(map(str.strip, cells)).rstrip("\0") == "\0".join(header).rstrip("\0")


def layout_by_names(lines: Iterable[str], is_header: Callable[[list[str]], bool]) -> Layout | None:
    """Return the layout that makes a header of the earliest line, or None if no line is one."""
    delimiters = _DELIMITERS
    above: list[tuple[int, str]] = []
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES + 1), 1):
        if len(line) > _MAX_HEADER:
            return None
        if declared := _SEP_LINE.fullmatch(line):
            delimiters = declared[1]
            continue
        bare = _OPTIONS.sub("", line)
        present = sorted(filter(bare.count, delimiters), key=bare.count, reverse=True)
        for delimiter in present or [""]:
            if is_header(cells := _cells(line, delimiter)):
                rows = (Row(at, at, _cells(text, delimiter)) for at, text in above)
                titles = [row for row in rows if any(row.cells)]
                return Layout(delimiter, number, cells, titles, f"{delimiter} " in bare)
        above.append((number, line))
    return None


def layouts_by_shape(lines: Sequence[str]) -> list[Layout]:
    """Return the layouts that split the most of a file's first lines evenly, the widest first."""
    if lines and (declared := _SEP_LINE.fullmatch(lines[0])):
        return [Layout(declared[1], skip=1)]
    fits = {}
    # A spreadsheet that writes 1,5 sees no need to quote it in a table of one column.
    are_numbers = all(_DECIMAL_COMMA.fullmatch(line) for line in lines if "," in line)
    for delimiter in _DELIMITERS.replace(",", "") if are_numbers else _DELIMITERS:
        widths = Counter(len(row.cells) for row in Layout(delimiter).rows(lines, strict=False))
        rows, width = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 1))
        # A mark that only a few lines hold is part of their text.
        if rows * 3 >= widths[1] and rows:
            fits[delimiter] = (rows, width)
    ranked = sorted(fits, key=fits.__getitem__, reverse=True)
    return [Layout(each) for each in ranked if fits[each][0] == fits[ranked[0]][0]] or [Layout("")]


def _cells(line: str, delimiter: str) -> list[str]:
    delimiter = delimiter or _NO_DELIMITER
    masked = _OPTIONS.sub(lambda options: options[0].replace(delimiter, "\0"), line)
    cells = next(csv.reader([masked], delimiter=delimiter, skipinitialspace=True), [])
    return [_unwrapped(cell.replace("\0", delimiter)).strip() for cell in cells]


def _with_formulas_quoted(line: str, delimiter: str) -> str:
    """Quote each cell such as `="1,5"`, which exporters leave bare though it holds a delimiter."""
    mark = re.escape(delimiter or _NO_DELIMITER)
    return re.sub(rf'(?<![^{mark}])="([^"]+)"(?={mark}|$)', r'"=""\1"""', line)


def _unwrapped(cell: str) -> str:
    formula = _TEXT_FORMULA.fullmatch(cell)
    return TextCell(formula[1].replace('""', '"')) if formula else cell


def _problem(complaint: str) -> str:
    if "limit" in complaint:
        return f"a cell is longer than the limit of {MAX_CELL:,} characters"
    if "end of data" in complaint:
        return "a quote in this row is never closed"
    return "a quote in this row is not closed, or text follows its closing quote"
