"""Shows an answer, in which citations can be chosen and unsupported claims stand out."""

import re
from dataclasses import dataclass

from msgspec import Struct
from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from seizu_cli.tui.conversation.prose import Prose
from seizu_cli.tui.widgets.drawing import restyled
from seizu_core.client.display.evidence import cited_in
from seizu_core.types.results import Citation

# Not the whole bracket, which may be broken over two lines.
_CITATION = re.compile(r"(?:\[|(?<=[,; ])|^)(E\d+)(?::\s?(\d+)[\d\s,–-]*?)?(?:\]|(?=[,;]))")


class _CitationSpan(Struct, frozen=True):
    y: int
    start: int
    end: int
    citation: Citation


@dataclass
class CitationOpened(Message):
    citation: Citation | None


class AnswerView(Prose, can_focus=True):
    FOCUS_ON_CLICK = False
    BINDINGS = [
        Binding("left", "choose(-1)"),
        Binding("right", "choose(1)"),
        Binding("enter", "open"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._unsupported: re.Pattern[str] | None = None
        self._cited: set[str] = set()
        self._chosen = 0
        self._found: tuple[object, list[_CitationSpan]] = (None, [])

    def append(self, text: str) -> None:
        self._cited |= {id_ for id_, _ in cited_in(self.text[-200:] + text)}
        super().append(text)

    def flag(self, unsupported: list[str]) -> None:
        longest_first = sorted(filter(None, unsupported), key=len, reverse=True)
        pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"
        self._unsupported = re.compile(pattern) if longest_first else None
        self.refresh()

    def decorated(self, strip: Strip, y: int) -> Strip:
        chosen = self._spans[self._chosen : self._chosen + 1] if self.has_focus else []
        for span in self._spans_in(strip, y):
            style = Style(color="blue", bold=True, underline=True, reverse=span in chosen)
            strip = restyled(strip, span.start, span.end, style)
        for found in self._unsupported.finditer(strip.text) if self._unsupported else ():
            strip = restyled(strip, *found.span(), Style(color="red", bold=True, reverse=True))
        return strip

    def action_choose(self, step: int) -> None:
        if spans := self._spans:
            self._chosen = (self._chosen + step) % len(spans)
            view = self.query_ancestor(VerticalScroll)
            y = self.region.y - view.region.y + view.scroll_offset.y + spans[self._chosen].y
            view.scroll_to_region(Region(0, y, 1, 1), animate=False, immediate=True)
            self.refresh()

    def action_open(self) -> None:
        chosen = self._spans[self._chosen : self._chosen + 1]
        self.post_message(CitationOpened(chosen[0].citation if chosen else None))

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None:
            return
        for index, span in enumerate(self._spans):
            text = self.strips()[span.y].text
            if span.y == at.y and cell_len(text[: span.start]) <= at.x < cell_len(text[: span.end]):
                self._chosen = index
                self.action_open()

    @property
    def _spans(self) -> list[_CitationSpan]:
        if (strips := self.strips()) is not self._found[0]:
            spans = [span for y, strip in enumerate(strips) for span in self._spans_in(strip, y)]
            self._found = (strips, spans)
        return self._found[1]

    def _spans_in(self, strip: Strip, y: int) -> list[_CitationSpan]:
        return [
            _CitationSpan(
                y, *found.span(), Citation(evidence=found[1], row=int(found[2] or 0) or None)
            )
            for found in _CITATION.finditer(strip.text)
            if found[1] in self._cited
        ]
