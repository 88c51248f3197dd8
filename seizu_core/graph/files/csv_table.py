"""Pair each CSV file with its header, which may be in another file, and read its rows."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.graph.files.csv_header import HEADER_HINT, Header, is_header, parse_header
from seizu_core.graph.files.lookalikes import lookalike
from seizu_core.graph.files.source import Source
from seizu_core.graph.files.values import BadValueError
from seizu_core.util.errors import InputFileError
from seizu_core.util.tables.rows import QUOTING, Layout, TableError, layout_by_names


class Table(Struct):
    source: Source
    header: Header
    layout: Layout

    def rows(self, begin: float, end: float) -> Generator[tuple[int, list[str]], None, None]:
        """Yield each row that holds data, with its first line. Every row covers the header."""
        width = len(self.header.cells)
        with closing(self.source.lines(begin, end)) as lines:
            try:
                for _, line, row in self.layout.rows(lines):
                    if len(row) != width or self.header.unnamed:
                        self._check_width(line, row)
                    yield line, row
            except TableError as error:
                raise self.source.error(error.line, str(error), error.hint) from None

    def has_rows(self) -> bool:
        with closing(self.rows(0, 0)) as rows:
            return next(rows, None) is not None

    def _check_width(self, line: int, row: list[str]) -> None:
        width = len(self.header.cells)
        if len(row) < width or any(map(str.strip, row[width:])):
            problem = f"the header has {width} columns but this row has {len(row)}"
            raise self.source.error(line, problem, f"Give it a cell for each column. {QUOTING}")
        for index in self.header.unnamed:
            if row[index].strip():
                problem = f"column {index + 1} holds a value but has no name"
                raise self.source.error(line, problem, "Name it in the header, or call it :IGNORE.")


def open_tables(sources: Sequence[Source]) -> list[Table]:
    """Return a table for each file that has rows, with its own header or a header file's."""
    found = [_find_header(source, surely=True) for source in sources]
    header_files = {i: table for i, table in enumerate(found) if table and not table.has_rows()}
    tables = []
    for i, source in enumerate(sources):
        if i in header_files:
            continue
        table = found[i] or _borrow_header(source, i, header_files)
        table = table or _find_header(source, surely=False)
        if not table:
            raise _no_header(source)
        tables.append(table)
    for unused in header_files.values():
        if not any(table.header is unused.header for table in tables):
            unused.source.notice("has a header but no rows.")
    return tables


def _no_header(source: Source) -> InputFileError:
    with closing(source.chunks(0, 0)) as chunks:
        if known := lookalike(next(chunks)):
            return source.error(None, *known)
    hint = f"{HEADER_HINT} If it is in a separate file, name that file first."
    problem = "the file does not start with { or [, as JSON does, and has no graph header"
    return source.error(1, problem, hint)


def _find_header(source: Source, *, surely: bool) -> Table | None:
    with closing(source.lines(0, 0)) as lines:
        layout = layout_by_names(lines, partial(is_header, surely=surely))
    if not layout:
        return None
    try:
        header = parse_header(list(layout.header))
    except BadValueError as error:
        raise source.error(layout.skip, str(error), error.hint) from None
    # A row with more cells than a header of one is a mistake, and not one long id.
    table = Table(source, header, replace(layout, delimiter=layout.delimiter or ","))
    _check_titles(table)
    return table


def _check_titles(table: Table) -> None:
    """Raise if the lines above the header may be rows that were sorted there, and not titles."""
    width, titles, line = len(table.header.cells), table.layout.titles, table.layout.skip
    if not titles:
        return
    labels = table.header.keys.get("label", []) if table.header.is_apoc else []
    is_apart = titles[-1].line < line - 1
    for _, _, cells in titles:
        is_full = len(cells) == width and sum(map(bool, cells)) >= max(2, min(3, width))
        if is_full and (not is_apart or any(cells[each.index][:1] == ":" for each in labels)):
            hint = "Move the header to the first line. If they are titles, add a blank line below."
            raise table.source.error(line, "there may be rows of data above this header", hint)
    table.source.notice(f"skipped the text above the header on line {line}.")


def _borrow_header(source: Source, position: int, header_files: dict[int, Table]) -> Table | None:
    """Take the header file that is named after this file, or else the last one before it.

    Names come first because a shell's `*.csv` puts all of APOC's header files together.
    """
    words = _words(source)

    def fit(i: int) -> tuple[int, bool, int]:
        other = header_files[i].source
        stem = [word for word in _words(other) if word not in ("header", "headers")]
        named = other.path.parent == source.path.parent and words[: len(stem)] == stem
        return len(stem) if named else 0, i < position, i

    best = max(header_files, key=fit, default=None)
    if best is None or fit(best)[:2] == (0, False):
        return None
    source.notice(f"read with the header in {header_files[best].source.name}.")
    lender = header_files[best]
    return Table(source, lender.header, replace(lender.layout, skip=0))


def _words(source: Source) -> list[str]:
    stem = re.sub(r"(\.(csv|tsv|txt|gz))+$", "", source.path.name.lower())
    return re.findall(r"[^\W\d_]+|\d+", stem)
