"""Draws a report's panels side by side where they fit, and otherwise one below another."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from msgspec import Struct
from msgspec.structs import replace
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.segment import Segment, SegmentLines
from rich.text import Text

from seizu_cli.render.charts import Bars, CountFigure, NetworkTree, Pie, Progress
from seizu_cli.render.markdown import AnswerMarkdown, highlighted
from seizu_cli.render.tables import ResultView, make_console, plain, records
from seizu_core.client.display.evidence import cell_text
from seizu_core.client.display.reports import COLUMNS, PanelResult, PanelView, ReportView
from seizu_core.util.text import counted, shorten, visible

_FRAME = 4
_CELL_CHARS = 300  # Limit (reports): In the terminal, a cell is shortened to {} characters.
_NARROWEST = {"count": 18, "progress": 18, "table": 56, "graph": 64}
_NARROWEST_TEXT = 36
_NARROWEST_WITH_REMARKS = 30


def print_report(view: ReportView, *, with_cypher: bool = False) -> None:
    make_console().print(ReportDrawing(view, with_cypher=with_cypher))


class _FramedPanel(Struct, frozen=True):
    content: RenderableType
    border: str
    x: int = 0
    w: int = COLUMNS
    narrowest: int = 0


class _Prose(Struct, frozen=True):
    markdown: str
    view: ReportView

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        text = AnswerMarkdown(self.markdown)
        self.view.fill_variables(text.parsed)
        lines = console.render_lines(text, options, pad=False)
        # Rich puts a blank line above a list, even one that comes first.
        yield SegmentLines(dropwhile(lambda line: not Segment.get_line_length(line), lines), True)


class ReportDrawing:
    """With `with_cypher`, each panel has a line of its own and its Cypher beneath its result."""

    def __init__(self, view: ReportView, *, with_cypher: bool = False) -> None:
        self._view = view
        self._with_cypher = with_cypher

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        options = options.update(height=None, overflow="fold", no_wrap=False)
        yield from self._heading()
        for row in self._view.rows:
            yield Text()
            if row.name:
                yield plain(row.name, "bold underline")
            for line in [[panel] for panel in row.panels] if self._with_cypher else row.lines:
                for cards in _wrapped([self._panel(panel) for panel in line], options.max_width):
                    yield from _side_by_side(cards, console, options)
                # A panel may be too narrow for a table, so its details take the whole line.
                for card in (self._details(p, p.details) for p in line if p.details):
                    yield from _side_by_side([card], console, options)

    def _heading(self) -> Iterator[Text]:
        view = self._view
        yield plain(view.name, "bold")
        yield plain(view.byline, "dim")
        for each in view.inputs:
            shown, offer = plain(each.shown, "bold"), plain(each.offer and f"  {each.offer}", "dim")
            yield Text.assemble(plain(f"{each.label}: "), shown, offer)
            yield from (plain(note, "yellow") for note in each.notes)
        if view.caveat:
            yield plain(view.caveat, "bold red")
        if not any(view.panels):
            yield Text("This report has no panels yet.")

    def _panel(self, panel: PanelView) -> _FramedPanel:
        result = panel.result
        content: RenderableType
        if result is None:
            content = _Prose(panel.markdown, self._view)
        else:
            content = _verdict(result) if result.verdict else _content(panel, result)
        framed = self._framed(panel.caption, content, result)
        if self._with_cypher:
            return framed
        narrowest = _NARROWEST.get(panel.type, _NARROWEST_TEXT)
        if result and result.remarks:
            narrowest = max(narrowest, _NARROWEST_WITH_REMARKS)
        return replace(framed, x=panel.x, w=panel.w, narrowest=narrowest)

    def _details(self, panel: PanelView, details: PanelResult) -> _FramedPanel:
        content = _verdict(details) if details.verdict else _table(details, panel.rows_in_view)
        return self._framed(panel.details_caption, content, details)

    def _framed(
        self, caption: str, content: RenderableType, result: PanelResult | None
    ) -> _FramedPanel:
        parts = [plain(caption, "bold"), content] if caption else [content]
        if result:
            parts += [
                plain(remark, "red" if result.error else "yellow") for remark in result.remarks
            ]
            if self._with_cypher:
                parts += [Text(), highlighted(result.source, "cypher")]
        return _FramedPanel(Group(*parts), _border_style(result))


def _border_style(result: PanelResult | None) -> str:
    return "dim" if not result or result.is_sound else "red" if result.error else "yellow"


def _verdict(result: PanelResult) -> Text:
    return Text(result.verdict, "" if result.is_sound else f"bold {_border_style(result)}")


def _content(panel: PanelView, result: PanelResult) -> RenderableType:
    match panel.type:
        case "count":
            return CountFigure(panel.figures[0])
        case "progress":
            return Progress(panel.figures[0])
        case "bar":
            return Bars(panel.figures)
        case "pie":
            return Pie(panel.figures)
        case "graph":
            return NetworkTree(panel.network)
        case "vertical-table":
            return _records(result, panel.rows_in_view)
    return _table(result, panel.rows_in_view)


def _table(result: PanelResult, most: int) -> Group:
    table = ResultView(result.columns, result.rows[:most], cell_chars=_CELL_CHARS)
    return Group(table, *_rest(result, most))


def _records(result: PanelResult, most_lines: int) -> Group:
    most = max(1, most_lines // len(result.columns))
    rows = ([*map(_cell, row)] for row in result.rows[:most])
    return Group(records([*map(plain, result.columns)], rows), *_rest(result, most))


def _cell(value: object) -> Text:
    return Text("–" if value is None else shorten(visible(cell_text(value)), _CELL_CHARS))


def _rest(result: PanelResult, shown: int) -> Iterator[Text]:
    if more := len(result.rows[shown:]):
        yield Text(f"… and {counted(more, 'more row')}. The HTML export has them.", "yellow")


def _wrapped(cards: Sequence[_FramedPanel], width: int) -> Iterator[Sequence[_FramedPanel]]:
    """Yield the line whole if every card has room, or else its halves, each at full width."""
    if all(card.w == COLUMNS or card.w * width // COLUMNS >= card.narrowest for card in cards):
        yield cards
        return
    middle = (len(cards) + 1) // 2
    for half in filter(None, (cards[:middle], cards[middle:])):
        each = COLUMNS // len(half)
        spread = [replace(card, x=n * each, w=each) for n, card in enumerate(half)]
        yield from _wrapped(spread, width)


def _side_by_side(
    cards: Sequence[_FramedPanel], console: Console, options: ConsoleOptions
) -> Iterator[Segment]:
    """Draw the cards side by side, in frames of one height."""
    total = options.max_width
    edges = [(card.x * total // COLUMNS, (card.x + card.w) * total // COLUMNS) for card in cards]
    bodies = [
        console.render_lines(card.content, options.update_width(max(right - left - _FRAME, 1)))
        for card, (left, right) in zip(cards, edges, strict=True)
    ]
    lines: list[list[Segment]] = [[] for _ in range(max(map(len, bodies)) + 2)]
    filled = 0
    for card, body, (left, right) in zip(cards, bodies, edges, strict=True):
        frame = Panel(SegmentLines(body, True), border_style=card.border, height=len(lines))
        drawn = console.render_lines(frame, options.update_width(right - left))
        for line, part in zip(lines, drawn, strict=False):
            line += [Segment(" " * (left - filled)), *part]
        filled = right
    for line in lines:
        yield from (*line, Segment.line())
