"""Find what Markdown's source strikes out, hides or ticks, and leave the rest as it is."""

import re

from cssselect2 import ElementWrapper
from msgspec.structs import replace

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.draft import Draft
from seizu_core.vaults.reading.html import controls
from seizu_core.vaults.reading.html.styles import Styles, is_hidden, look_of
from seizu_core.vaults.reading.html.tree import parse
from seizu_core.vaults.reading.marks import PLAIN, Look, Runs

_STYLE = re.compile(r"(?ims)^ {0,3}<style\b[^<>]*>([^<]*(?:<!--[^<]*)?)</style>")
_CLOSING_TAG = re.compile(r"</(\w+)\s*>")
_MAY_HAVE_MARKS = re.compile(r"[~<]|\{--")
_IN_A_STRIKE = r"(?:[^\n~]|~(?!~)|\n(?![ \t]*\n))"
_TOKEN = re.compile(
    rf"""(?P<literal>\\.
        | (?<!`)(?P<ticks>`++)(?s:.){{1,4000}}?(?<!`)(?P=ticks)(?!`)
        | (?P<fence>~{{3,}}+)[\w ]*\n(?s:.){{0,4000}}?(?P=fence)
        | \]\([^\s()]{{1,2000}}\) | https?://[^\s<>~]++(?:/~[^\s<>~]*+|(?<=/)~\w[^\s<>~]*+)*)
    | <!--(?P<comment>(?:(?!<!--)(?s:.)){{0,4000}}?)-->
    | \{{--(?P<removed>[^{{\n]{{1,2000}}?)--\}}
    | \{{~~(?P<old>[^~\n]{{0,1000}})~>(?P<new>[^~\n]{{0,1000}})~~\}}
    | (?<!~)~~(?P<struck>(?![\s~]){_IN_A_STRIKE}{{1,20000}}+)(?<![\s~\\])~~(?!~)
    | (?<![\w~/])~(?P<also_struck>[^\s~/][^~\n]{{0,1000}})(?<![\s\\])~(?![~/])
    | (?P<control><input\b[^<>]*>
        | <(?P<field>select|textarea)\b(?:(?!<(?P=field))(?s:.)){{0,4000}}?</(?P=field)>)
    | <(?P<closing>/?)(?P<tag>del|ins|s|strike|sup|sub|span|font|div|p|li|a|b|i|em|strong|code|mark)
        (?P<attributes>\s[^<>]{{0,1000}})?>""",
    re.VERBOSE | re.IGNORECASE,
)


class MarkdownMarks:
    """An HTML tag may stay open over several blocks, so one of these reads a whole file."""

    def __init__(self, source: str, draft: Draft) -> None:
        self._draft = draft
        self._styles = Styles(_STYLE.findall(source))
        self._closed = {tag.lower() for tag in _CLOSING_TAG.findall(source)}
        self._open: list[tuple[str, Look]] = []
        self._runs = Runs()

    def written_out(self, source: str) -> str:
        if not self._open and not _MAY_HAVE_MARKS.search(source):
            return source
        self._add(source, is_struck=False)
        return self._runs.take()

    def code(self, source: str) -> str:
        """Return a block of code, in which only a tag that was opened before it counts."""
        self._text(source, is_struck=False)
        return self._runs.take()

    def _add(self, source: str, *, is_struck: bool) -> None:
        start = 0
        for found in _TOKEN.finditer(source):
            self._text(source[start : found.start()], is_struck)
            start = found.end()
            if struck := found["struck"] or found["also_struck"] or found["removed"]:
                self._add(struck, is_struck=True)
            elif found["old"] is not None:
                self._text(found["old"], is_struck=True)
                self._text(found["new"], is_struck)
            elif found["comment"] is not None:
                self._draft.hide(found["comment"])
            elif found["control"]:
                self._text(_control(found[0]), is_struck)
            elif found["literal"] or not self._follow(found):
                self._text(found[0], is_struck)
        self._text(source[start:], is_struck)

    def _text(self, text: str, is_struck: bool) -> None:
        look = self._look
        if look.is_hidden:
            self._draft.hide(text)
        self._runs.add(text, replace(look, is_struck=True) if is_struck else look)

    @property
    def _look(self) -> Look:
        return self._open[-1][1] if self._open else PLAIN

    def _follow(self, found: re.Match[str]) -> bool:
        """Follow an HTML tag, and return True if a mark now says what it said."""
        tag, before = found["tag"].lower(), self._look
        if tag == "ins":
            return tag in self._closed
        if found["closing"]:
            tags = [name for name, _ in self._open]
            if tag in tags:
                del self._open[len(tags) - 1 - tags[::-1].index(tag) :]
            return self._look != before
        if tag not in self._closed:  # It is a placeholder, as in `host<s>`.
            return False
        element = ElementWrapper.from_html_root([*parse(found[0]).iter()][-1])
        style = self._styles.of(element)
        look = look_of(element, style, before)
        if is_hidden(element, style):
            look = replace(look, is_hidden=True)
        if self._open or look != before:
            self._open.append((tag, look))
            limits.check_count(len(self._open), limits.MAX_HTML_DEPTH, "levels of nesting")
        return look != before


def _control(source: str) -> str:
    """Return what a form control shows. A bare `<input>` is a placeholder in prose."""
    shown = (controls.shown_by(node) for node in parse(source).iter() if "=" in source or len(node))
    return next((text for text in shown if text is not None), source)
