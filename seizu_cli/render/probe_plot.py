"""Plots accuracy against cost, with a letter for each arm on a line that shows its range."""

from collections.abc import Callable, Sequence

from msgspec import Struct
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

_STEPS = 10
_MARGIN = 6
_WIDEST = 60


class PlotPoint(Struct, frozen=True):
    letter: str
    cost: float
    accuracy: float
    interval: tuple[float, float]


class Plot(Struct, frozen=True):
    points: Sequence[PlotPoint]
    show_cost: Callable[[float], str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = max(min(options.max_width - _MARGIN, _WIDEST), len(self.points))
        dearest = max(point.cost for point in self.points)
        rows = [[" "] * width for _ in range(_STEPS + 1)]
        free = list(range(width))
        for point in sorted(self.points, key=lambda point: -point.cost):
            # The nearest free column, so that no arm hides another.
            wanted = point.cost / (dearest or 1) * (width - 1)
            free.remove(column := min((abs(at - wanted), at) for at in free)[1])
            low, high = (round(end * _STEPS) for end in point.interval)
            for row in rows[low : high + 1]:
                row[column] = "┊"
            rows[round(point.accuracy * _STEPS)][column] = point.letter
        for step in range(_STEPS, -1, -1):
            axis = f"{step / _STEPS:>4.0%} ┤" if step % 5 == 0 else "     │"
            line = Text(axis + "".join(rows[step]).rstrip(), no_wrap=True)
            line.highlight_regex("[A-Z]", "bold cyan")
            yield line
        yield Text("     └" + "─" * width, no_wrap=True)
        yield Text(" " * _MARGIN + "0" + self.show_cost(dearest).rjust(width - 1), no_wrap=True)
