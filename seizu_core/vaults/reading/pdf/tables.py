"""Find the tables that a page's lines enclose, so that empty and merged cells keep their places."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

from msgspec import Struct

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.grid import Cell, Grid
from seizu_core.vaults.reading.pdf.geometry import Box, Drawing, Glyph, Insert, Rule
from seizu_core.vaults.reading.pdf.lines import Line, lines_of

_NEAR = 3.0  # Lines this close are one border, and a gap this wide is none.
_LONGEST_CELL = 1_500
_MOST_CELLS = 20_000
_Place = tuple[int, int]  # A row from the top, and a column.


class Table(Struct):
    grid: Grid
    top: float


def take_tables(drawing: Drawing) -> list[Table]:
    """Return the page's tables, and remove what they hold from its drawing."""
    across, down = _joined(drawing.across), _joined(drawing.down)
    if len(across) * len(down) > limits.MAX_ELEMENTS:
        return []  # So many lines are a picture.
    lattices = [_Lattice(*each) for each in _connected(across, down)]
    lattices.sort(key=lambda each: each.box.width * each.box.height)
    return [table for each in lattices if (table := each.take(drawing))]


def _joined(rules: list[Rule]) -> list[Rule]:
    """Join the pieces of each border, as programs draw one cell at a time."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > _NEAR:
            levels.append([])
        levels[-1].append(rule)
    joined: list[Rule] = []
    for level in levels:
        at = level[0].at
        for rule in sorted(level, key=lambda rule: rule.start):
            if joined and joined[-1].at == at and rule.start <= joined[-1].end + _NEAR:
                joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
            else:
                joined.append(rule._replace(at=at))
    return [rule for rule in joined if rule.end - rule.start > 2 * _NEAR]


def _reaches(rule: Rule, at: float) -> bool:
    return rule.start - _NEAR <= at <= rule.end + _NEAR


def _connected(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for upright in down:
        met = {rule for rule in across if _reaches(rule, upright.at) and _reaches(upright, rule.at)}
        uprights = [upright]
        for group in [group for group in groups if not met.isdisjoint(group[0])]:
            groups.remove(group)
            met, uprights = met | group[0], uprights + group[1]
        if met:
            groups.append((met, uprights))
    return (([*met], uprights) for met, uprights in groups)


def _borders(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Return where the lines are, and the table's edges if they are not drawn."""
    places = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    before = [first] if first < places[0] - 2 * _NEAR else []
    return [*before, *places, *([last] if last > places[-1] + 2 * _NEAR else [])]


class _Lattice:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        self._xs, self._ys = _borders(down, across), _borders(across, down)
        self._across: dict[float, list[Rule]] = defaultdict(list)
        self._down: dict[float, list[Rule]] = defaultdict(list)
        for rule in across:
            self._across[rule.at].append(rule)
        for rule in down:
            self._down[rule.at].append(rule)
        self._rows, self._columns = len(self._ys) - 1, len(self._xs) - 1
        self.box = Box(self._xs[0], self._ys[0], self._xs[-1], self._ys[-1])

    def take(self, drawing: Drawing) -> Table | None:
        if self._columns < 2 or not 0 < self._rows * self._columns <= _MOST_CELLS:
            return None
        owners = self._owners()
        glyphs: dict[_Place, list[Glyph]] = defaultdict(list)
        inserts: dict[_Place, list[Insert]] = defaultdict(list)
        for glyph in filter(self._has_glyph, drawing.glyphs):
            glyphs[owners[self._place(*glyph.middle)]].append(glyph)
        for insert in filter(self._has_insert, drawing.inserts):
            inserts[owners[self._place(*insert.box.middle)]].append(insert)
        filled = glyphs.keys() | inserts.keys()
        # A frame around a page is no table, and nor is the grid of a chart.
        if len(filled) < max(2, self._columns / 2) or any(
            len(each) > _LONGEST_CELL for each in glyphs.values()
        ):
            return None
        drawing.glyphs = [glyph for glyph in drawing.glyphs if not self._has_glyph(glyph)]
        drawing.inserts = [insert for insert in drawing.inserts if not self._has_insert(insert)]
        lines = {
            place: lines_of(glyphs[place], inserts[place], is_cell=True)
            for place in set(owners.values())
        }
        cells = {place: Cell(cell_text(each)) for place, each in lines.items()}
        # A row or column in which no text starts may come from a stray line, such as an underline.
        columns = sorted({column for _, column in filled})
        grid: Grid = []
        for row in sorted({row for row, _ in filled}):
            places = [owners[row, column] for column in columns]
            unruled = self._unruled_rows([lines[place] for place in places], columns)
            grid += unruled or [[cells[place] for place in places]]
        return Table(grid, self.box.top)

    def _has_glyph(self, glyph: Glyph) -> bool:
        is_watermark = not glyph.is_upright and glyph.size > 24
        return self.box.holds(*glyph.middle) and not is_watermark

    def _has_insert(self, insert: Insert) -> bool:
        return self.box.holds(*insert.box.middle)

    def _place(self, x: float, y: float) -> _Place:
        row = self._rows - max(bisect_left(self._ys, y), 1)
        return row, min(bisect_right(self._xs, x), self._columns) - 1

    def _owners(self) -> dict[_Place, _Place]:
        """Return the first place of the cell that each place is in. No line parts a merged cell."""
        owners: dict[_Place, _Place] = {}
        for row, column in product(range(self._rows), range(self._columns)):
            left, right = self._xs[column : column + 2]
            bottom, top = self._ys[self._rows - row - 1 : self._rows - row + 1]
            x, y = (left + right) / 2, (bottom + top) / 2
            if column and not any(rule.start < y < rule.end for rule in self._down[left]):
                owners[row, column] = owners[row, column - 1]
            elif row and not any(rule.start < x < rule.end for rule in self._across[top]):
                owners[row, column] = owners[row - 1, column]
            else:
                owners[row, column] = (row, column)
        return owners

    def _unruled_rows(self, columns: list[list[Line]], numbers: list[int]) -> Grid:
        """Return the rows between two lines, if there are several and not one with long cells."""
        heights = [[round(line.baseline) for line in lines] for lines in columns]
        first = heights[0]
        if len(first) < 2 or first not in heights[1:] or columns[0] is columns[1]:
            return []
        if any(not set(each) <= set(first) for each in heights):
            return []
        # A cell's text goes on in the next line only if its next word does not fit.
        widths = (self._xs[number + 1] - self._xs[number] for number in numbers)
        pairs = zip(columns, widths, strict=True)
        is_broken_early = any(_is_broken_early(lines, width) for lines, width in pairs)
        if self._rows > 3 or not (is_broken_early or len(first) > 3):
            return []
        return [
            [
                Cell(cell_text([each for each in lines if round(each.baseline) == at]))
                for lines in columns
            ]
            for at in first
        ]


def _is_broken_early(lines: list[Line], width: float) -> bool:
    for line, following in pairwise(lines):
        word = following.text.partition(" ")[0]
        needed = line.glyphs[-1].right - line.glyphs[0].left + (len(word) + 3) * line.size * 0.55
        if needed < width:
            return True
    return False


def cell_text(lines: list[Line]) -> str:
    """Join a cell's lines. One that ends in a hyphen was broken inside an id."""
    return re.sub(r"(?<=\w-)\n", "", "\n".join(line.text for line in lines))
