"""Read what one cell of a workbook shows."""

import re
from typing import Any

from msgspec import Struct
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from seizu_core.vaults.reading.draft import Draft
from seizu_core.vaults.reading.marks import PLAIN, Look, Runs, in_font
from seizu_core.vaults.reading.office.number_formats import built_in, shown_number, shown_text
from seizu_core.vaults.reading.office.package import (
    Package,
    Relation,
    is_true,
    name_of,
    switch_at,
    targets,
    value_at,
    whole,
)

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LONGEST_FORMULA = 200


class _Font(Struct, frozen=True):
    look: Look = PLAIN
    name: str = ""
    is_bold: bool = False


_ORDINARY = _Font()
_RichText = list[tuple[str, _Font | None]]  # A run without a font has that of its cell.


class Cells:
    def __init__(
        self, package: Package, workbook: Any, relations: dict[str, Relation], draft: Draft
    ) -> None:
        self.uncalculated = 0
        self._draft = draft
        is_from_1904 = any(is_true(e.get("date1904")) for e in workbook.iterfind("{*}workbookPr"))
        self._epoch = MAC_EPOCH if is_from_1904 else WINDOWS_EPOCH
        # Programs that cannot calculate store 0 for each formula, and ask Excel to do it.
        self._has_false_zeros = any(
            is_true(each.get("fullCalcOnLoad")) for each in workbook.iterfind("{*}calcPr")
        )
        self._strings = [
            _rich_text(item)
            for part in targets(relations, "sharedStrings")
            for item in package.stream(part, "si")
        ]
        styles = package.xml(next(iter(targets(relations, "styles")), ""))
        fonts = dict(enumerate(map(_font, styles.iterfind("{*}fonts//{*}font"))))
        codes = {
            each.get("numFmtId"): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        self._styles = {
            str(number): (
                codes.get(each.get("numFmtId")) or built_in(whole(each.get("numFmtId"))),
                fonts.get(whole(each.get("fontId")), _ORDINARY),
            )
            for number, each in enumerate(styles.iterfind("{*}cellXfs//{*}xf"))
        }
        self.striking_conditions = {
            str(number)
            for number, each in enumerate(styles.iterfind("{*}dxfs/{*}dxf"))
            if switch_at(each, "{*}font/{*}strike")
        }

    def text(self, cell: Any) -> str:
        if not len(cell):
            return ""
        parts = {name_of(part): part for part in cell}
        kind, stored = cell.get("t", "n"), (parts["v"].text or "" if "v" in parts else "").strip()
        code, font = self._styles.get(cell.get("s", "0"), ("General", _ORDINARY))
        if "f" in parts and self._is_uncalculated(kind, stored, "v" in parts):
            self.uncalculated += 1
            formula = (parts["f"].text or "")[:_LONGEST_FORMULA]
            return f"[not calculated: ={formula}]" if formula else "[not calculated]"
        if kind == "e" and cell.get("vm") and stored == "#VALUE!":  # A picture in the cell.
            self._draft.unread("picture")
            return ""
        if "is" in parts:
            text = _joined(_rich_text(parts["is"]), font)
        elif not stored:
            return ""
        elif kind == "s":
            text = _joined(self._strings[int(stored)], font)
        else:
            text = self._value(kind, stored, code)
            if not text and stored != "0":
                self._draft.hide(stored)
            return _joined([(text, None)], font)
        if not (shown := shown_text(text, code)):
            self._draft.hide(text)
        return shown

    def is_bold(self, cell: Any) -> bool:
        style = self._styles.get(cell.get("s", "0"))
        return style is not None and style[1].is_bold

    def _is_uncalculated(self, kind: str, stored: str, has_value: bool) -> bool:
        if not stored:
            return not (kind == "str" and has_value)
        return stored == "0" and kind == "n" and self._has_false_zeros

    def _value(self, kind: str, stored: str, code: str) -> str:
        if kind == "n":
            return shown_number(stored, code, self._epoch)
        if kind == "b":
            return "TRUE" if is_true(stored) else "FALSE"
        if kind == "d":
            return re.sub(r"T00:00:00(\.0+)?Z?$", "", stored)
        return _unescaped(stored)


def rich_text(element: Any) -> str:
    return _joined(_rich_text(element), _ORDINARY)


def _rich_text(element: Any) -> _RichText:
    runs: _RichText = []
    for child in element:  # What is in `rPh` only says how to pronounce the rest.
        if name_of(child) == "t":
            runs.append((_unescaped(child.text or ""), None))
        elif name_of(child) == "r":
            own = child.find("{*}rPr")
            runs.append(
                (_unescaped(child.findtext("{*}t", "")), None if own is None else _font(own))
            )
    return runs


def _font(element: Any) -> _Font:
    alignment = value_at(element, "{*}vertAlign")
    look = Look(
        is_struck=bool(switch_at(element, "{*}strike")),
        script="super" if alignment == "superscript" else "sub" if alignment == "subscript" else "",
    )
    name = value_at(element, "{*}name") or value_at(element, "{*}rFont")
    return _Font(look, name, is_bold=bool(switch_at(element, "{*}b")))


def _joined(pieces: _RichText, cell_font: _Font) -> str:
    if len(pieces) == 1 and pieces[0][1] is None and cell_font.look == PLAIN:
        return in_font(pieces[0][0], cell_font.name)
    runs = Runs()
    for text, own in pieces:
        font = own or cell_font
        runs.add(in_font(text, font.name), font.look)
    return runs.take()


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
