"""Lay the cells of an HTML table out in rows and columns."""

import re
from itertools import accumulate, takewhile
from xml.etree.ElementTree import Element

from msgspec import Struct

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.grid import Cell, Grid

_STRUCTURE = {"table", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
_LONGEST_DATA_CELL = 1_500
_MOST_COLUMNS = 1_000  # As in browsers.


def only_lays_out(table: Element) -> bool:
    """Return True for a table that places the parts of a page, and holds no rows of data."""
    rows = [*table.iterfind("tr"), *table.iterfind("*/tr")]
    if table.get("role") == "presentation":
        return True
    if any(row.find("th") is not None for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    if len(rows) > 1 and len(cells) > len(rows):
        cells = [cell for cell in cells if _is_long(cell)]
    return any(inner.tag in _STRUCTURE for cell in cells for inner in cell.iter())


def _is_long(cell: Element) -> bool:
    return any(size > _LONGEST_DATA_CELL for size in accumulate(map(len, cell.itertext())))


class _Row(Struct):
    is_header: bool
    cells: dict[int, Cell] = {}


class Table:
    def __init__(self) -> None:
        self._rows: list[_Row] = []
        self._reaching_down: dict[int, tuple[Cell, int]] = {}  # Each column's cell and last row.
        self._in_head = self._has_row_labels = False
        self._column = self._width = self._places = 0

    def start_group(self, tag: str) -> None:
        """Start a head, body or foot. No cell reaches from one into the next."""
        self._in_head, self._reaching_down = tag == "thead", {}

    def start_row(self) -> None:
        number, self._column = len(self._rows), 0
        self._reaching_down = {c: s for c, s in self._reaching_down.items() if s[1] >= number}
        self._rows.append(_Row(True, {c: cell for c, (cell, _) in self._reaching_down.items()}))
        self._count(len(self._reaching_down))

    def add(self, node: Element, text: str) -> None:
        if not self._rows:
            self.start_row()
        row, cell = self._rows[-1], Cell(text)
        if node.tag == "th":
            self._has_row_labels = True
        elif text.strip() and not self._in_head:
            row.is_header = False
        while self._column in row.cells:
            self._column += 1
        self._width = max(self._width, self._column + 1)
        across = min(_span(node, "colspan") or 1, _MOST_COLUMNS)
        down = _span(node, "rowspan") or limits.MAX_ELEMENTS  # 0 means to the end of the group.
        for column in range(self._column, self._column + across):
            row.cells[column] = cell
            if down > 1:
                self._reaching_down[column] = (cell, len(self._rows) + down - 2)
        self._count(across)

    @property
    def header_rows(self) -> int | None:
        stated = sum(1 for _ in takewhile(lambda row: row.is_header, self._rows))
        if stated == len(self._rows):
            return None
        return stated or (0 if self._has_row_labels else None)

    @property
    def grid(self) -> Grid:
        ends = (min(max(row.cells, default=-1) + 1, self._width) for row in self._rows)
        return [
            [row.cells.get(column) or Cell() for column in range(end)]
            for row, end in zip(self._rows, ends, strict=True)
        ]

    def _count(self, places: int) -> None:
        self._places += places
        limits.check_count(self._places, limits.MAX_ELEMENTS, "cells")


def _span(node: Element, name: str) -> int:
    found = re.match(r"\s*(\d{1,9})", node.get(name, ""))
    return int(found[1]) if found else 1
