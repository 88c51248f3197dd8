"""Read a web page as a browser shows it."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from cssselect2 import ElementWrapper
from msgspec import Struct
from msgspec.structs import replace

from seizu_core.vaults.reading.decoding import decode
from seizu_core.vaults.reading.draft import Draft
from seizu_core.vaults.reading.grid import add_table, in_one_line
from seizu_core.vaults.reading.html import controls
from seizu_core.vaults.reading.html.lists import ItemList
from seizu_core.vaults.reading.html.styles import Styles, is_hidden, look_of
from seizu_core.vaults.reading.html.tables import Table, only_lays_out
from seizu_core.vaults.reading.html.tree import Folds, parse
from seizu_core.vaults.reading.marks import PLAIN, Look, Runs, box, in_font
from seizu_core.vaults.reading.splitting import CODE

MEDIA_TYPE = "text/html"
_NO_TEXT = set(
    "script style template noembed noframes datalist rp"
    " ac:task-id ac:task-uuid ac:placeholder".split()
)
_UNREAD = {"svg": "drawing", "canvas": "drawing", "ac:image": "picture"}
_UNREAD |= dict.fromkeys(("iframe", "frame", "object", "video", "audio"), "embedded file")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = set(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption"
    " figure footer form header hr legend li main nav ol p pre section summary table td th tr ul"
    " ac:task ac:parameter ac:plain-text-body".split()
)
_SET_APART = "block flex grid inline-block inline-flex list-item table-cell table-row".split()
_BADGES = {"aui-lozenge", "badge", "selected-value"}  # Confluence's, Bootstrap's and Notion's.
# A page that Word saved keeps the state of these fields only in Word's binary form.
_WORD_FIELD = re.compile(r"\bFORM(CHECKBOX|DROPDOWN)\b")
_DATE_NAMES = (
    "article:modified_time dcterms.modified last-modified changed date dc.date"
    " article:published_time dcterms.created created"
).split()
_DRAWN_WORDS = re.compile(r'"([^"\\]*[\w☐☑☒✓✔✗✘][^"\\]*)"')


def read(content: bytes, draft: Draft) -> None:
    text = decode(content)
    root = add_html(text, draft)
    metadata = {
        (meta.get("name") or meta.get("property", "")).lower(): meta.get("content", "")
        for meta in root.iter("meta")
    }
    for name in _DATE_NAMES:
        draft.offer_date(metadata.get(name, ""))
    sheets = sum("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
    draft.unread("linked style sheet", sheets)
    draft.unread("form field", len(_WORD_FIELD.findall(text)))


def add_html(text: str, draft: Draft) -> Element:
    root = parse(text)
    _Page(root, draft).add()
    return root


class _Context(Struct, frozen=True):
    """This is what an element takes from those around it."""

    look: Look = PLAIN
    font: str = ""
    is_code: bool = False
    is_one_line: bool = False  # Inside a cell or a heading.
    done_task: str = ""  # A line through all of this text only repeats that its box is ticked.
    table: Table | None = None
    items: ItemList | None = None


_Steps: TypeAlias = Iterator[tuple[Any, _Context]]
"""Reading an element yields each child to read next, as pages nest deeper than calls can."""


class _Page:
    def __init__(self, root: Element, draft: Draft) -> None:
        self._root, self._draft = root, draft
        sheets = (style for style in root.iter("style") if style.get("media") != "print")
        self._styles = Styles(sheet.text or "" for sheet in sheets)
        self._folds = Folds(root)
        self._runs = Runs()
        self._marker = ""

    def add(self) -> None:
        waiting = [self._element(ElementWrapper.from_html_root(self._root), _Context())]
        while waiting:
            if step := next(waiting[-1], None):
                waiting.append(self._element(*step))
            else:
                waiting.pop()
        self._end_block(_Context())

    def _element(self, element: Any, outer: _Context) -> _Steps:
        node = element.etree_element
        if node.tag in _NO_TEXT or "headerlink" in element.classes:
            return
        style = self._styles.of(element)
        # A page that draws its own boxes hides the real ones.
        is_unseen = element.parent and node.tag != "input" and is_hidden(element, style)
        if is_unseen and not self._folds.opens(node, element.parent.etree_element):
            self._draft.hide("".join(node.itertext()))
            return
        context = _inside(element, style, outer)
        if node.tag in _UNREAD:
            self._draft.unread(_UNREAD[node.tag])
        elif (shown := controls.shown_by(node)) is not None:
            self._runs.add(shown, context.look)
        elif node.tag == "title":
            self._draft.offer_title("".join(node.itertext()))
        elif node.tag == "table" and not only_lays_out(node):
            yield from self._table(element, style, context)
        elif context.table and node.tag in ("td", "th"):
            inner = replace(context, table=None, is_one_line=True)
            context.table.add(node, (yield from self._apart(element, style, inner)))
        elif node.tag in _HEADINGS and not context.is_one_line:
            self._end_block(outer)
            text = yield from self._apart(element, style, replace(context, is_one_line=True))
            self._draft.heading(_HEADINGS[node.tag], self._take_marker() + text if text else "")
        elif node.tag in _BLOCKS or node.tag in _HEADINGS:
            self._end_block(outer)
            yield from self._block(element, style, context)
        else:
            is_badge = node.tag == "button" or not _BADGES.isdisjoint(element.classes)
            gap = " " if is_badge or style.get("display") in _SET_APART else ""
            self._runs.add(gap)
            self._inline(node, context)
            yield from self._content(element, style, context)
            self._runs.add(gap)

    def _block(self, element: Any, style: dict[str, str], context: _Context) -> _Steps:
        node = element.etree_element
        if node.tag in ("ul", "ol"):
            context = replace(context, items=ItemList(node, style))
        elif node.tag == "li":
            marker = context.items.marker(node, style) if context.items else "- "
            if context.is_one_line:
                self._runs.add(marker)
            else:
                self._marker = marker
        elif node.tag == "table":
            context = replace(context, table=None)
        elif node.tag == "tr" and context.table:
            context.table.start_row()
        yield from self._content(element, style, context)
        self._end_block(context)
        if node.tag == "li":
            self._marker = ""

    def _inline(self, node: Element, context: _Context) -> None:
        if node.tag == "br":
            self._runs.add("\n")
        elif node.tag == "img":
            words = node.get("alt") or node.get("data-emoticon-name", "")
            self._runs.add(f" {words} ", context.look)
            if "emoticon" not in node.get("class", ""):
                self._draft.unread("picture")
        elif node.tag == "a":
            self._draft.link(node.get("href", ""))
        elif node.tag == "rt":
            self._runs.add(" ")
        elif node.tag in ("thead", "tbody", "tfoot") and context.table:
            context.table.start_group(node.tag)

    def _content(self, element: Any, style: dict[str, str], context: _Context) -> _Steps:
        node = element.etree_element
        parent = element.parent.etree_element if element.parent else None
        if (is_ticked := controls.is_ticked(node, parent)) is not None:
            if node.tag == "li" and not context.is_one_line:
                self._marker += box(is_ticked).lstrip()
            else:
                self._runs.add(box(is_ticked), PLAIN if is_ticked else context.look)
            if is_ticked and node.tag == "li":
                context = replace(context, done_task=controls.task_text(node), look=PLAIN)
        elif drawn := _DRAWN_WORDS.fullmatch(style.get("before", "")):
            self._runs.add(f"{drawn[1]} ", context.look)
        self._text(node.text, context)
        for child in element.iter_children():
            yield child, context
            self._text(child.etree_element.tail, context)

    def _apart(self, element: Any, style: dict[str, str], context: _Context) -> Any:
        """Read an element's content by itself, and return its text."""
        outer, self._runs = self._runs, Runs()
        yield from self._content(element, style, context)
        text, self._runs = self._runs.take(), outer
        return text.strip()

    def _table(self, element: Any, style: dict[str, str], context: _Context) -> _Steps:
        self._end_block(context)
        table = Table()
        yield from self._content(element, style, replace(context, table=table))
        self._end_block(context)
        if context.is_one_line:
            self._runs.add(f"{in_one_line(table.grid)} ")
        else:
            add_table(table.grid, table.header_rows, self._draft)

    def _text(self, text: str | None, context: _Context) -> None:
        if text:
            text = in_font(text if context.is_code else text.replace("\n", " "), context.font)
            self._runs.add(text, context.look)

    def _take_marker(self) -> str:
        marker, self._marker = self._marker, ""
        return marker

    def _end_block(self, context: _Context) -> None:
        if context.is_one_line:
            self._runs.add(" ")
        elif (text := self._runs.take()).strip():
            if context.is_code:
                self._draft.add(text, CODE)
                return
            text = "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))
            marker = self._take_marker()
            self._draft.add(marker + text, joiner="\n" if marker else "\n\n")


def _inside(element: Any, style: dict[str, str], outer: _Context) -> _Context:
    node = element.etree_element
    look = look_of(element, style, outer.look)
    is_whole_task = outer.done_task and controls.task_text(node) == outer.done_task
    if is_whole_task or "to-do-children-checked" in element.classes:  # Notion's ticked task.
        look = replace(look, is_struck=outer.look.is_struck)
    font = style.get("font-family") or node.get("face") or outer.font
    is_code = outer.is_code or node.tag in ("pre", "ac:plain-text-body")
    if (look, font, is_code) == (outer.look, outer.font, outer.is_code):
        return outer
    return replace(outer, look=look, font=font.partition(",")[0].strip("\"'"), is_code=is_code)
