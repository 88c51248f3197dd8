"""Draws a whole diff, in which no line can pass for another."""

from msgspec import Struct
from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.style import Style

from seizu_cli.render.changes import folded
from seizu_core.util.text import visible

_STYLES = {"+": "green", "-": "red", "@": "bright_black"}


class Diff(Struct):
    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in visible(self.text).split("\n"):
            name = "bold" if line.startswith(("--- ", "+++ ")) else _STYLES.get(line[:1], "none")
            for piece in folded(line, options.max_width):
                yield from (Segment(piece, Style.parse(name)), Segment.line())
