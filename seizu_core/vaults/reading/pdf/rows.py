"""Group a page's letters into phrases, and those into what may be the rows of a table.

Programs paint a table row by row, and a page of several columns of prose column by column. So the
order of painting gives the rows, and keeps the two apart.
"""

import re
from itertools import pairwise
from math import ceil, floor
from typing import TypeAlias

from msgspec import Struct

from seizu_core.vaults.reading.pdf.geometry import Glyph

# These lengths are multiples of the size of the type.
_NARROW_GAP, WIDE_GAP, _INDENT = 0.1, 0.8, 2.5
_LEVEL, _NEXT_LINE = 0.5, 1.7
_LIST_MARK = re.compile(r"[•◦▪●○■–*\uf000-\uf0ff-]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")


class Phrase(Struct, eq=False):
    """These letters stand on one line, with no gap between them that could part two columns."""

    glyphs: list[Glyph]
    left: float
    right: float
    baseline: float
    size: float

    @classmethod
    def of(cls, glyphs: list[Glyph]) -> "Phrase":
        first = glyphs[0]
        return cls(glyphs, first.left, glyphs[-1].right, first.baseline, first.size)

    @property
    def text(self) -> str:
        return "".join(glyph.text for glyph in self.glyphs)

    def is_level_with(self, other: "Phrase | Glyph") -> bool:
        return abs(other.baseline - self.baseline) < _LEVEL * max(self.size, other.size)


Row: TypeAlias = list[Phrase]


def phrases_of(glyphs: list[Glyph]) -> list[Phrase]:
    # A cell may all but fill its column. The next then starts where it does in other rows.
    starts = {
        rounded
        for last, glyph in pairwise(glyphs)
        if glyph.left - last.right > WIDE_GAP * glyph.size
        for rounded in (floor(glyph.left), ceil(glyph.left))
    }
    phrases: list[Phrase] = []
    for glyph in glyphs:
        if phrases and _goes_on(phrases[-1], glyph, starts):
            phrases[-1].glyphs.append(glyph)
            phrases[-1].right = max(phrases[-1].right, glyph.right)
        else:
            phrases.append(Phrase.of([glyph]))
    return phrases


def _goes_on(phrase: Phrase, glyph: Glyph, starts: set[int]) -> bool:
    gap = (glyph.left - phrase.right) / max(phrase.size, glyph.size)
    if not phrase.is_level_with(glyph) or glyph.right < phrase.left:
        return False
    starts_cell = glyph.order != phrase.glyphs[-1].order and round(glyph.left) in starts
    if gap <= (_NARROW_GAP if starts_cell else WIDE_GAP):
        return True
    return gap < _INDENT and len(phrase.glyphs) <= 5 and bool(_LIST_MARK.fullmatch(phrase.text))


def rows_of(phrases: list[Phrase]) -> list[Row]:
    """Group phrases into rows, in which a cell may have several lines."""
    rows = [phrases[:1]] if phrases else []
    lowest = phrases[0].baseline if phrases else 0.0
    ceiling = float("inf")
    has_wrapped = False
    for last, phrase in pairwise(phrases):
        is_below = phrase.baseline < lowest - _LEVEL * phrase.size
        is_under_last = phrase.left < last.right and last.left < phrase.right
        wraps = is_under_last and 0 < last.baseline - phrase.baseline < _NEXT_LINE * phrase.size
        is_beside = not is_below and phrase.left > last.left and phrase.baseline < ceiling
        is_new_cell = is_beside and has_wrapped and phrase.left > rows[-1][-2].right
        if is_new_cell and last.is_level_with(phrase):
            # What seemed a cell's next line starts a row.
            rows.append([rows[-1].pop()])
            ceiling = rows[-2][-1].baseline
        elif not (wraps or is_beside):
            rows.append([])
            ceiling, lowest = lowest if is_below else float("inf"), phrase.baseline
        rows[-1].append(phrase)
        has_wrapped, lowest = wraps and is_below, min(lowest, phrase.baseline)
    return rows
