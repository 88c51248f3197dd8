"""Hold a sheet's cells as text, and cut them into the tables that they make."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from openpyxl.utils.cell import range_boundaries

from seizu_core.util.tables.header import SAMPLE_ROWS, find_header
from seizu_core.vaults.reading import limits

MOST_CELLS = 5 * limits.MAX_ELEMENTS
_HIDDEN_ROW = "[hidden row]"
Rows = list[tuple[int, list[str]]]


class Area(Struct, frozen=True):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, reference: str) -> "Area":
        left, top, right, bottom = range_boundaries(reference)
        return cls(left or 1, top or 1, right or 2**14, bottom or 2**20)


class Sheet:
    def __init__(self) -> None:
        self.cells: dict[int, dict[int, str]] = {}  # By row and then column, from 1.
        self.hidden_rows: set[int] = set()
        self.bold_rows: set[int] = set()
        self._banners: set[int] = set()  # These rows are one cell, such as a title.
        self._groups: dict[int, list[Area]] = {}  # These merges may head several columns.
        self._work = 0

    def append(self, row: int, column: int, text: str) -> None:
        cells = self.cells.setdefault(row, {})
        cells[column] = (cells.get(column, "") + text).strip()

    def merge(self, areas: list[Area]) -> None:
        """Give each merged cell's text to all the places that it covers, as far as data goes."""
        if not self.cells:
            return
        first, last = min(map(min, self.cells.values())), max(map(max, self.cells.values()))
        end = max(self.cells)
        for area in areas:
            if not (text := self.cells.get(area.top, {}).get(area.left)):
                continue
            if area.left <= first and area.right >= last > first + 1:
                self._banners.add(area.top)
                continue
            columns = range(area.left, min(area.right, last) + 1)
            rows = range(area.top, min(area.bottom, end) + 1)
            self._count(len(rows) * len(columns))
            for row in rows:
                self.cells.setdefault(row, {}).update(dict.fromkeys(columns, text))
            if len(columns) > 1:
                self._groups.setdefault(area.bottom, []).append(area)

    def take(self, area: Area) -> Rows:
        """Remove the cells of an area, and return them as rows without the empty columns."""
        self._count(len(self.cells))
        taken = {}
        for number in sorted(row for row in self.cells if area.top <= row <= area.bottom):
            cells = self.cells[number]
            if inside := [column for column in cells if area.left <= column <= area.right]:
                taken[number] = {column: cells.pop(column) for column in inside}
        columns = sorted({c for n, cells in taken.items() if n not in self._banners for c in cells})
        self._count(len(columns) * len(taken))
        rows = [(number, self._row(number, cells, columns)) for number, cells in taken.items()]
        return self._with_one_header(rows, columns)

    def tables_in(self, rows: Rows, filtered_from: int | None) -> Iterator[tuple[Rows, bool]]:
        """Cut rows at each header that the sheet marks, and say which parts start with one."""
        start, has_header = 0, False
        for index, (number, _) in enumerate(rows):
            if number == filtered_from or self._is_set_as_header(rows, index):
                # A line of its own between a gap and a header is the next table's title.
                is_titled = index - start > 1 and _width(rows[index - 1][1]) == 1
                is_apart = is_titled and rows[index - 2][0] < rows[index - 1][0] - 1
                end = index - 1 if has_header and is_apart else index
                yield rows[start:end], has_header
                yield rows[end:index], False
                start, has_header = index, True
        yield rows[start:], has_header

    def _is_set_as_header(self, rows: Rows, index: int) -> bool:
        """Return True for a bold row of names at the top of rows that are not bold."""
        number, cells = rows[index]
        if number not in self.bold_rows or index + 1 == len(rows):
            return False
        width, below = _width(cells), rows[index + 1]
        if width < max(2, _width(below[1]) - 1) or below[0] in self.bold_rows:
            return False
        if sum(cell[:1].isdigit() or cell.endswith(":") for cell in cells) * 4 >= width:
            return False  # It is a total, or a line of a report.
        is_after_gap = index == 0 or rows[index - 1][0] < number - 1
        is_after_title = index > 0 and _width(rows[index - 1][1]) == 1
        is_first = all(_width(above) * 2 <= width for _, above in rows[max(index - 30, 0) : index])
        # A row that is bold for emphasis has ids and numbers like the rows around it.
        has_digits = any(character.isdigit() for cell in cells for character in cell)
        return is_first or ((is_after_gap or is_after_title) and not has_digits)

    def _row(self, number: int, cells: dict[int, str], columns: list[int]) -> list[str]:
        """Return a row's cells. What belongs to no one column stands after the last."""
        if number in self._banners:
            row = [*("" for _ in columns), *cells.values()]
        else:
            row = [cells.get(column, "") for column in columns]
        return [*row, _HIDDEN_ROW] if number in self.hidden_rows else row

    def _with_one_header(self, rows: Rows, columns: list[int]) -> Rows:
        """Join a header of two rows, such as `Residual` above both `Likelihood` and `Impact`."""
        for index in self._before_first_full_row(rows, len(columns)):
            (number, upper), below = rows[index], rows[index + 1 : index + 1 + SAMPLE_ROWS]
            groups = self._groups.get(number)
            if not groups or below[0][0] != number + 1 or find_header(below).position != 0:
                continue
            is_title = _width(upper) == 1 and groups[0].left <= columns[0]
            if not is_title and not any(cell.endswith(":") for cell in upper):
                pairs = zip(upper, below[0][1], strict=False)
                names = [" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]
                return [*rows[:index], (number + 1, names), *rows[index + 2 :]]
        return rows

    @staticmethod
    def _before_first_full_row(rows: Rows, width: int) -> Iterator[int]:
        for index, (_, cells) in enumerate(islice(rows, max(0, min(len(rows) - 2, SAMPLE_ROWS)))):
            yield index
            if _width(cells) * 2 > width:
                return

    def _count(self, cells: int) -> None:
        self._work += cells
        limits.check_count(self._work, MOST_CELLS, "cells")


def _width(cells: list[str]) -> int:
    return len(set(cells) - {""})
