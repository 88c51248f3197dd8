"""A column as bars: its numbers, or else how often each value occurs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from seizu_cli.render.charts import Bars
from seizu_cli.tui.conversation.remarks import drawn, limits_of
from seizu_cli.tui.text import dotted, one_line
from seizu_cli.tui.widgets.drawing import Drawing
from seizu_cli.tui.widgets.page import Page
from seizu_cli.tui.widgets.rows import cell
from seizu_core.evidence.cells import cell_text
from seizu_core.reports.view import Figure
from seizu_core.results import Evidence
from seizu_core.text import counted

_MOST_BARS = 100


class ChartPage(Page):
    def __init__(self, evidence: Evidence, rows: Sequence[Sequence[Any]], column: int) -> None:
        title, self._figures = _figures(evidence.columns, rows, column)
        of_all = f" of {len(evidence.rows):,}" * (len(rows) < len(evidence.rows))
        super().__init__(
            dotted(one_line(title, "bold"), evidence.id, counted(len(rows), "row") + of_all)
        )
        self._remarks = [*limits_of(evidence)]
        if more := self._figures[_MOST_BARS:]:
            self._remarks.append(("Caveat", f"{counted(len(more), 'more bar')} did not fit."))

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="sheet"):
            if self._remarks:
                yield Static(drawn(self._remarks))
            yield Drawing(Bars(self._figures[:_MOST_BARS]))


def _figures(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], column: int
) -> tuple[str, list[Figure]]:
    values = [row[column] for row in rows]
    present = [value for value in values if value is not None]
    named = [n for n in range(len(columns)) if any(isinstance(row[n], str | dict) for row in rows)]
    if named and present and all(type(value) in (int, float) for value in present):
        measured = (row for row in rows if row[column] is not None)
        bars = [Figure(label=cell(row[named[0]], 60).plain, value=row[column]) for row in measured]
        return f"{columns[column]} by {columns[named[0]]}", bars
    items = [
        item
        for value in values
        for item in (value if isinstance(value, list) and value else [value])
    ]
    # Counted by the whole value, since two long ones may start alike.
    labels = {cell_text(item): cell(item, 60).plain for item in items}
    counts = Counter(map(cell_text, items)).most_common()
    return f"Count by {columns[column]}", [Figure(label=labels[key], value=n) for key, n in counts]
