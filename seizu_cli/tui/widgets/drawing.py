"""Draws what Rich renders, once for each width, and paints only the lines in view."""

from collections.abc import Iterable

from msgspec import Struct
from rich.cells import cell_len
from rich.console import RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget


class DrawingPart(Struct):
    renderable: RenderableType
    width: int = 0
    strips: list[Strip] = []


class Drawing(Widget):
    """The parts of a drawing are set apart by blank lines."""

    DEFAULT_CSS = "Drawing { height: auto; }"

    def __init__(self, *renderables: RenderableType) -> None:
        super().__init__()
        self._parts = [*map(DrawingPart, renderables)]
        self._width = 0
        self._strips: list[Strip] = []

    def show(self, *renderables: RenderableType) -> None:
        self.show_parts(map(DrawingPart, renderables))

    def show_parts(self, parts: Iterable[DrawingPart]) -> None:
        """Show these parts. One that was shown before is not rendered again."""
        self._parts, self._width = [*parts], 0
        self.refresh(layout=True)

    def strips(self, width: int = 0) -> list[Strip]:
        width = width or self.content_size.width
        if width and width != self._width:
            self._width, self._strips = width, []
            for part in self._parts:
                if part.width != width:
                    part.width, part.strips = width, self._rendered(part.renderable, width)
                if self._strips and part.strips:
                    self._strips.append(Strip([]))
                self._strips += part.strips
        return self._strips

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.strips(width))

    def render_line(self, y: int) -> Strip:
        strips, width = self.strips(), self.content_size.width
        strip = self.decorated(strips[y], y) if y < len(strips) else Strip([])
        if self.text_selection and (span := self.text_selection.get_span(y)):
            end = len(strip.text) if span[1] == -1 else span[1]
            strip = restyled(strip, span[0], end, Style(reverse=True))
        base = self.rich_style
        return strip.apply_style(base).adjust_cell_length(width, base).apply_offsets(0, y)

    def decorated(self, strip: Strip, y: int) -> Strip:
        return strip

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(strip.text.rstrip() for strip in self._strips)), "\n"

    def _rendered(self, renderable: RenderableType, width: int) -> list[Strip]:
        console = self.app.console
        options = console.options.update(width=width, height=None, markup=False, highlight=False)
        strips = [*map(Strip, console.render_lines(renderable, options, pad=False))]
        filled = [y for y, strip in enumerate(strips) if strip.text.strip()]
        return strips[filled[0] : filled[-1] + 1] if filled else []


def restyled(strip: Strip, start: int, end: int, style: Style) -> Strip:
    """Apply a style from `start` to `end`, which count characters and not cells."""
    left, right = cell_len(strip.text[:start]), cell_len(strip.text[:end])
    middle = Strip(Segment.apply_style(strip.crop(left, right), post_style=style))
    return Strip.join([strip.crop(0, left), middle, strip.crop(right)])
