"""Read one paragraph of a Word document, with its form fields, footnotes and comments."""

from typing import Any, Protocol

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.vaults.reading.draft import Draft
from seizu_core.vaults.reading.marks import NOT_FILLED_IN, PLAIN, Look, Runs, aside, box, in_font
from seizu_core.vaults.reading.office.drawings import count_unread
from seizu_core.vaults.reading.office.package import (
    attribute,
    name_of,
    nearest,
    switch_at,
    value_at,
    whole,
)
from seizu_core.vaults.reading.office.word_styles import WordStyles

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NO_TEXT = ("pPr", "rPr", "sdtPr", "sdtEndPr", "instrText", "rt")
_NOTES = {"footnoteReference": "Footnote", "endnoteReference": "Endnote"}


class Surroundings(Protocol):
    """This is what a paragraph needs of its document."""

    draft: Draft
    styles: WordStyles

    def text_of(self, container: Any) -> str: ...

    def note(self, kind: str, identifier: str) -> tuple[str, str]:
        """Return the number and the text of a footnote or an endnote."""

    def comment(self, identifier: str) -> str: ...


class _Field(Struct):
    is_in_result: bool = False  # What comes before the result is the field's code.
    is_replaced: bool = False


class Paragraph:
    def __init__(self, element: Any, document: Surroundings) -> None:
        self._document = document
        self._style = document.styles.style_of(element)
        self._runs = Runs()
        self._fields: list[_Field] = []
        self.asides = ""
        """Footnotes and comments follow their paragraph, so that one passage holds both."""
        self.boxes: list[Any] = []
        self._add(element, PLAIN, "")
        self.text = self._runs.take().strip()

    def _add(self, parent: Any, look: Look, font: str) -> None:
        for element in parent:
            name = name_of(element)
            if name == "r":
                self._add_run(element, look)
            elif name == "t":
                self._write(in_font(element.text or "", font), look)
            elif name in _CHARACTERS:
                self._write(_CHARACTERS[name], look)
            elif name == "sym":
                self._write(_symbol(element), look)
            elif name == "fldChar":
                self._follow_field(element, look)
            elif name == "sdt" and (shown := shown_by_control(element)):
                self._write(shown, look)
            elif name in ("sup", "sub", "den"):  # The parts of an equation.
                self._write("/" if name == "den" else "", look)
                script = {"sup": Look(script="super"), "sub": Look(script="sub")}.get(name, look)
                self._add(element, script, font)
            elif name not in _NO_TEXT and not self._add_reference(element, look):
                self._add(element, look, font)

    def _add_run(self, run: Any, outer: Look) -> None:
        look = self._document.styles.look(run, self._style)
        fonts = run.find("{*}rPr/{*}rFonts")
        font = "" if fonts is None else attribute(fonts, "ascii") or attribute(fonts, "hAnsi")
        self._add(run, replace(look, script=outer.script) if outer.script else look, font)

    def _add_reference(self, element: Any, look: Look) -> bool:
        """Add what an element brings in from elsewhere, and return False if it is not such."""
        name, document = name_of(element), self._document
        look = replace(look, script="")
        if name in _NOTES:
            number, text = document.note(_NOTES[name], attribute(element, "id"))
            self._write(f"[^{number}]", look)
            runs = Runs()
            runs.add(text, look)
            self.asides += aside(f"{_NOTES[name]} {number}", runs.take())
        elif name == "commentReference":
            self.asides += document.comment(attribute(element, "id"))
        elif name in ("drawing", "pict", "object"):
            self._add_drawing(element, look)
        else:
            return False
        return True

    def _add_drawing(self, drawing: Any, look: Look) -> None:
        boxes = [*nearest(drawing, ("txbxContent",))]
        if look.is_hidden:
            self._document.draft.hide("".join(drawing.itertext()))
            return
        self.boxes += boxes
        count_unread(drawing, self._document.draft)
        for element in nearest(drawing, ("docPr", "textpath", "txbxContent")):
            if description := element.get("descr"):
                self._write(f" {description} ", look)
            self.asides += aside("Watermark", element.get("string", ""))

    def _follow_field(self, mark: Any, look: Look) -> None:
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            shown = _shown_by_field(mark)
            self._write(shown, look)
            self._fields.append(_Field(is_replaced=bool(shown)))
        elif self._fields and kind == "separate":
            self._fields[-1].is_in_result = True
        elif self._fields:
            self._fields.pop()

    def _write(self, text: str, look: Look) -> None:
        if look.is_hidden:
            self._document.draft.hide(text)
        elif all(field.is_in_result and not field.is_replaced for field in self._fields):
            self._runs.add(text, look)


def shown_by_control(control: Any) -> str:
    """Return what stands for a content control, or nothing if its own text says it."""
    if control.find("{*}sdtPr/{*}checkbox") is not None:
        label = "".join(text.text or "" for text in control.iterfind("{*}sdtContent//{*}t"))
        is_ticked = bool(switch_at(control, "{*}sdtPr/{*}checkbox/{*}checked"))
        return box(is_ticked) if len(label.strip()) <= 1 else ""
    if switch_at(control, "{*}sdtPr/{*}showingPlcHdr"):
        # A control around other controls keeps this flag while they are filled in.
        return NOT_FILLED_IN if control.find("{*}sdtContent//{*}sdt") is None else ""
    return ""


def _shown_by_field(mark: Any) -> str:
    """Return what a tick box or drop-down of the older kind shows. It has no text of its own."""
    if (tick := mark.find("{*}ffData/{*}checkBox")) is not None:
        state = switch_at(tick, "{*}checked")
        return box(bool(switch_at(tick, "{*}default")) if state is None else state)
    if (menu := mark.find("{*}ffData/{*}ddList")) is not None:
        entries = [attribute(entry, "val") for entry in menu.iterfind("{*}listEntry")]
        chosen = whole(value_at(menu, "{*}result") or value_at(menu, "{*}default"))
        return (entries[chosen].strip() if 0 <= chosen < len(entries) else "") or NOT_FILLED_IN
    return ""


def _symbol(element: Any) -> str:
    character = chr(int(attribute(element, "char") or "20", 16))
    shown = in_font(character, attribute(element, "font"))
    return "[symbol]" if "\uf000" <= shown <= "\uf0ff" else shown
