"""Draws a report's figures and networks in characters. Each is readable without colour."""

from collections import defaultdict, deque
from collections.abc import Sequence

from msgspec import Struct
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from seizu_core.client.display.reports import (
    Figure,
    NetworkLink,
    NetworkNode,
    NetworkView,
    bar_spans,
    number_text,
    severity_colours,
)
from seizu_core.util.text import shorten, visible

_EIGHTHS = " ▏▎▍▌▋▊▉"
_MARKS = "█▒▓░▚▄▀╳"
_SERIES_COLOURS = "blue dark_orange magenta cyan hot_pink tan yellow grey58".split()
_RICH_COLOURS = {"orange": "dark_orange", "purple": "magenta", "grey": "grey58"}
_LABEL_CHARS = 120


class CountFigure(Struct):
    figure: Figure

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield _coloured_by_threshold(number_text(self.figure.value), self.figure, console)


class Progress(Struct):
    figure: Figure

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        figure, width = self.figure, options.max_width
        filled = min(max(round(figure.share * width), 0), width)
        if 0 < figure.share < 1:  # Neither some nor most may look like none or all.
            filled = min(max(filled, 1), width - 1)
        yield Text.assemble(
            _coloured_by_threshold(figure.percent, figure, console), "  ", figure.fraction
        )
        yield Text.assemble(
            ("█" * filled, _colour(figure, "blue")), ("░" * (width - filled), "dim")
        )


class Bars(Struct):
    figures: Sequence[Figure]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        labels = [_line(figure.label) for figure in self.figures]
        values = [
            _coloured_by_threshold(number_text(figure.value), figure, console)
            for figure in self.figures
        ]
        label_width = min(max(label.cell_len for label in labels), options.max_width * 2 // 5)
        room = max(options.max_width - label_width - max(v.cell_len for v in values) - 2, 1)
        table = Table.grid(padding=(0, 1, 0, 0))
        table.add_column(max_width=label_width, overflow="fold")
        table.add_column(justify="right", overflow="fold")
        table.add_column(no_wrap=True)
        spans = bar_spans(self.figures)
        for figure, label, value, span in zip(self.figures, labels, values, spans, strict=True):
            table.add_row(label, value, Text(_bar(*span, room), _colour(figure, "blue")))
        yield table


class Pie(Struct):
    """This draws one strip cut into slices, since a circle of characters hides their sizes."""

    figures: Sequence[Figure]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        strip, legend = Text(no_wrap=True), Table.grid(padding=(0, 1, 0, 0))
        legend.add_column(no_wrap=True)
        legend.add_column(overflow="fold")
        legend.add_column(justify="right", style="bold", no_wrap=True)
        legend.add_column(justify="right", style="dim", no_wrap=True)
        widths = _shares(self.figures, options.max_width)
        named = [_RICH_COLOURS.get(name, name) for name in severity_colours(self.figures)]
        colours = named or _SERIES_COLOURS
        for figure, width, mark, colour in zip(self.figures, widths, _MARKS, colours, strict=False):
            strip.append(mark * width, colour)
            value = Text(f" {number_text(figure.value)}")
            legend.add_row(Text(mark * 2, colour), _line(figure.label), value, Text(figure.percent))
        if strip:
            yield strip
            yield Text()
        yield legend


class _Tree(Tree):
    TREE_GUIDES = [("   ", "│  ", "├─ ", "└─ ")] * 3


class NetworkTree(Struct):
    """This draws every relationship once, in trees that grow from where the paths start."""

    network: NetworkView

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        nodes = self.network.nodes
        onward: dict[int, list[NetworkLink]] = defaultdict(list)
        for link in self.network.links:
            onward[link.start].append(link)
        ends, branching = {link.end for link in self.network.links}, set(onward)
        deepest = max(1, options.max_width // 8)
        roots = deque(sorted(range(len(nodes)), key=lambda index: index in ends))

        def grow(tree: Tree, index: int, depth: int) -> None:
            for link in onward.pop(index, []):
                name = _line(link.type).plain
                arrow = Text(f"{name} → " if link.forward else f"← {name} ", "dim")
                label = Text.assemble(arrow, _node(nodes[link.end]), overflow="fold")
                child = tree.add(label)
                if link.end not in onward:
                    label.append(" (see above)" if link.end in branching else "", "dim")
                elif depth < deepest:
                    grow(child, link.end, depth + 1)
                else:
                    label.append(" (see below)", "dim")
                    roots.appendleft(link.end)

        while roots:
            root = roots.popleft()
            if root in onward or root not in ends | branching:
                tree = _Tree(_node(nodes[root]), guide_style="dim")
                grow(tree, root, 1)
                yield tree


def _node(node: NetworkNode) -> Text:
    label = _line(f":{node.label}" if node.label else "", "cyan")
    return Text.assemble(_line(node.name, "bold"), " ", label, overflow="fold")


def _line(text: str, style: str = "") -> Text:
    return Text(shorten(visible(text), _LABEL_CHARS), style)


def _bar(start: float, length: float, room: int) -> str:
    eighths = max(round(length * room * 8), 1 if length else 0)
    indent = min(int(start * room), room - 1)
    return " " * indent + "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()


def _shares(figures: Sequence[Figure], room: int) -> list[int]:
    """Return each slice's width. One that is not zero gets a cell, at the cost of the widest."""
    widths = [max(round(figure.share * room), 1) if figure.value else 0 for figure in figures]
    if any(widths):
        widths[widths.index(max(widths))] += room - sum(widths)
    return widths


def _colour(figure: Figure, otherwise: str = "") -> str:
    return _RICH_COLOURS.get(figure.colour, figure.colour) if figure.colour else otherwise


def _coloured_by_threshold(number: str, figure: Figure, console: Console) -> Text:
    """Return the number in its threshold's colour, or with that colour's name if none shows."""
    is_colourless = console.no_color or console.color_system is None
    word = f" ({figure.colour})" if figure.colour and is_colourless else ""
    return Text.assemble((number, f"bold {_colour(figure)}"), word, overflow="fold")
