"""Write a document's tables, in which a merged cell applies to each row and column it spans."""

from typing import TypeAlias

from msgspec import Struct

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.draft import Draft

_LONGEST_GUESSED_HEADER = 300


class Cell(Struct, eq=False):
    text: str = ""


Grid: TypeAlias = list[list[Cell]]
"""A merged cell is one object that stands in each of its places."""


def add_table(grid: Grid, header_rows: int | None, draft: Draft) -> None:
    """Add a table. If the file does not say how many rows are its header, the first one is."""
    titles = 0
    while titles < len(grid) - 1 and _is_one_cell(grid[titles]) and len(grid[titles]) > 1:
        draft.add(grid[titles][0].text)
        titles += 1
    lines = _lines(grid[titles:], " | ")
    if header_rows is not None and header_rows > titles:
        depth = header_rows - titles
    else:
        is_unstated = header_rows is None or titles > 0
        depth = int(is_unstated and bool(lines) and len(lines[0]) <= _LONGEST_GUESSED_HEADER)
    draft.table("\n".join(filter(None, lines[:depth])), [*filter(None, lines[depth:])])


def in_one_line(grid: Grid) -> str:
    """Return a table that stands inside a cell or a footnote."""
    return " ".join(f"({line})" for line in _lines(grid, ", ") if line)


def _is_one_cell(row: list[Cell]) -> bool:
    return bool(row) and all(cell is row[0] for cell in row)


def _lines(grid: Grid, joiner: str) -> list[str]:
    width = max(map(len, grid), default=0)
    rows = [row[:1] if len(row) == width and _is_one_cell(row) else row for row in grid]
    size = sum(len(cell.text) for row in rows for cell in row)
    limits.check_count(size, limits.MAX_TEXT_CHARACTERS, "characters of text")
    texts = ([" ".join(cell.text.split()).replace("|", "\\|") for cell in row] for row in rows)
    return [joiner.join(row) if any(row) else "" for row in texts]
