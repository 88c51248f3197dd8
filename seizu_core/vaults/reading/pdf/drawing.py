"""Get a page's letters and lines from PDFium, which knows where each one is."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from msgspec import Struct

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.marks import in_font
from seizu_core.vaults.reading.pdf.geometry import Box, Drawing, Glyph, Rule, turned

_THICKEST_RULE = 3.5
_SLANT = 0.02  # A line that is drawn by hand is not quite level.
_BOX_SIDES = (6.5, 22)
_SMALLEST_PICTURE = 20
_PALE, _WHITE = 190, 253
_LINE_END_HYPHENS = (0x02, 0xFFFE)
_Point = tuple[float, float]


class _Text(Struct, frozen=True):
    """These are the facts that all the letters of one text object share."""

    order: int
    size: float
    quarters: int | None  # None if it is slanted, as a watermark is.
    font: str
    is_hidden: bool


def drawing_of(page: Any) -> Drawing:
    objects = [*_objects(page.raw, pypdfium2.PdfMatrix(), is_form=False)]
    texts = _texts(objects, Box(*page.get_bbox()))
    angles = Counter(text.quarters for text in texts.values() if text.quarters is not None)
    drawing = Drawing(quarters=max(angles, key=angles.__getitem__, default=0))
    for order, (kind, handle, matrix) in enumerate(objects):
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            _add_path(handle, matrix, order, drawing)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            box = _bounds(handle, matrix)
            drawing.pictures += min(box.width, box.height) >= _SMALLEST_PICTURE
    text_page = page.get_textpage()
    try:
        _add_glyphs(text_page.raw, texts, drawing)
    finally:
        text_page.close()
    return drawing


def _objects(parent: Any, outer: Any, *, is_form: bool) -> Iterator[tuple[int, Any, Any]]:
    """Yield each object's kind and handle, and the matrix of the forms that it stands in."""
    count = pdfium.FPDFFormObj_CountObjects if is_form else pdfium.FPDFPage_CountObjects
    get = pdfium.FPDFFormObj_GetObject if is_form else pdfium.FPDFPage_GetObject
    for index in range(count(parent)):
        handle = get(parent, index)
        if (kind := pdfium.FPDFPageObj_GetType(handle)) == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _objects(handle, _matrix(handle, outer), is_form=True)
        else:
            yield kind, handle, outer


def _texts(objects: list[tuple[int, Any, Any]], page: Box) -> dict[int, _Text]:
    # The text of a scan is invisible, and lies over or under its picture.
    pictures = [_bounds(h, m) for kind, h, m in objects if kind == pdfium.FPDF_PAGEOBJ_IMAGE]
    backgrounds: list[Box] | None = None
    texts, size, name = {}, ctypes.c_float(), ctypes.create_string_buffer(128)
    for order, (kind, handle, outer) in enumerate(objects):
        if kind != pdfium.FPDF_PAGEOBJ_TEXT:
            continue
        matrix, middle = _matrix(handle, outer), _bounds(handle, outer).middle
        mode = pdfium.FPDFTextObj_GetTextRenderMode(handle)
        is_hidden = not page.holds(*middle)
        if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            is_hidden = is_hidden or not pictures
        elif mode == pdfium.FPDF_TEXTRENDERMODE_FILL and _is_paler(handle, _WHITE, is_fill=True):
            backgrounds = _backgrounds(objects) if backgrounds is None else backgrounds
            is_hidden = is_hidden or not any(box.holds(*middle) for box in backgrounds)
        pdfium.FPDFTextObj_GetFontSize(handle, size)
        name.value = b""
        pdfium.FPDFFont_GetBaseFontName(pdfium.FPDFTextObj_GetFont(handle), name, len(name))
        quarters = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        texts[ctypes.addressof(handle.contents)] = _Text(
            order=order,
            size=max(abs(size.value) * math.hypot(matrix.c, matrix.d), 1),
            quarters=round(quarters) % 4 if abs(quarters - round(quarters)) < 0.06 else None,
            font=name.value.decode("latin-1").rpartition("+")[2],
            is_hidden=is_hidden,
        )
    return texts


def _backgrounds(objects: list[tuple[int, Any, Any]]) -> list[Box]:
    """Return the largest areas on which white text can be seen."""
    boxes = [
        _bounds(handle, outer)
        for kind, handle, outer in objects
        if kind != pdfium.FPDF_PAGEOBJ_TEXT
        and (kind != pdfium.FPDF_PAGEOBJ_PATH or any(_paints(handle)))
    ]
    return boxes if len(boxes) <= 2_000 else [Box(-math.inf, -math.inf, math.inf, math.inf)]


def _add_glyphs(text_page: Any, texts: dict[int, _Text], drawing: Drawing) -> None:
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    before, hidden = "", []
    count = pdfium.FPDFText_CountChars(text_page)
    limits.check_count(count, limits.MAX_PAGE_CHARACTERS, "characters on one page")
    for index in range(count):
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        letter = "-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF))
        if letter.isspace():
            before = "\n" if letter in "\r\n" and before != " " else before or " "
            continue
        handle = pdfium.FPDFText_GetTextObject(text_page, index)
        if not handle or not (text := texts.get(ctypes.addressof(handle.contents))):
            continue
        if text.is_hidden:
            hidden.append(letter)
            continue
        pdfium.FPDFText_GetLooseCharBox(text_page, index, rect)
        pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
        box = Box(rect.left, rect.bottom, rect.right, rect.top)
        box = box.turned(drawing.quarters) if drawing.quarters else box
        glyph = Glyph(
            # LibreOffice draws Wingdings with a font of its own, and keeps the codes.
            text=in_font(
                letter, "Wingdings" if text.font == "OpenSymbol" and code > 0xF000 else text.font
            ),
            left=box.left,
            right=box.right,
            baseline=turned(x.value, y.value, drawing.quarters)[1],
            size=text.size,
            order=text.order,
            before=before,
            is_upright=text.quarters == drawing.quarters,
        )
        drawing.glyphs.append(glyph)
        before = ""
    drawing.hidden = "".join(hidden)


def _add_path(handle: Any, outer: Any, order: int, drawing: Drawing) -> None:
    # White lines count, as they part the cells of a coloured table.
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(handle, fill, stroke)
    matrix, width = _matrix(handle, outer), ctypes.c_float()
    pdfium.FPDFPageObj_GetStrokeWidth(handle, width)
    thickness = width.value * math.hypot(matrix.a, matrix.b)
    for points, is_curved in _figures(handle, matrix, drawing.quarters):
        box = Box.around(points)
        if stroke.value and not is_curved:
            for ends in pairwise(points):
                add_rule(Box.around([*ends]), thickness, order, drawing)
        elif fill.value and min(box.width, box.height) <= _THICKEST_RULE:
            add_rule(box, 0, order, drawing)
        if min(box.width, box.height) > 2 and max(box.width, box.height) <= _BOX_SIDES[1]:
            _add_small_figure(handle, points, is_curved, drawing)


def _add_small_figure(handle: Any, points: list[_Point], is_curved: bool, drawing: Drawing) -> None:
    box = Box.around(points)
    is_filled, is_stroked = _paints(handle)
    # An outline may be filled with a pale colour, as the fields of a form are.
    is_empty = not is_filled or _is_paler(handle, _PALE, is_fill=True)
    if is_stroked and is_empty and _is_outline(points, box, is_curved):
        drawing.outlines.append(box)
    elif is_stroked or not is_empty:
        drawing.marks.append(box)
    elif len(points) == 3 and points[1][1] < points[0][1] < points[2][1]:
        drawing.white_ticks.append(box)


def add_rule(box: Box, thickness: float, order: int, drawing: Drawing) -> None:
    x, y = box.middle
    if box.height < box.width and box.height <= max(_THICKEST_RULE, box.width * _SLANT):
        thickness = thickness or min(box.height, _THICKEST_RULE)
        drawing.across.append(Rule(y, box.left, box.right, thickness, order))
    elif box.width < box.height and box.width <= _THICKEST_RULE:
        drawing.down.append(Rule(x, box.bottom, box.top, thickness or box.width, order))


def _is_outline(points: list[_Point], box: Box, is_curved: bool) -> bool:
    """Return True for a square or a circle of the size that forms have."""
    is_straight = all(min(abs(a[0] - b[0]), abs(a[1] - b[1])) < 0.3 for a, b in pairwise(points))
    return (
        box.width >= _BOX_SIDES[0]
        and abs(box.width - box.height) < box.width * 0.12
        and math.dist(points[0], points[-1]) < 0.5
        and (is_curved or is_straight)
    )


def _figures(handle: Any, matrix: Any, quarters: int) -> Iterator[tuple[list[_Point], bool]]:
    """Yield the points of each figure of a path, and whether it has curves."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[_Point] = []
    is_curved = False
    for index in range(pdfium.FPDFPath_CountSegments(handle)):
        segment = pdfium.FPDFPath_GetPathSegment(handle, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points, is_curved
            points, is_curved = [], False
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        on_x, on_y = matrix.on_point(x.value, y.value)
        points.append(turned(on_x, on_y, quarters))
        is_curved = is_curved or kind == pdfium.FPDF_SEGMENT_BEZIERTO
    if points:
        yield points, is_curved


def _paints(path: Any) -> tuple[bool, bool]:
    """Return whether a path is filled, and whether it is stroked, with a colour that shows."""
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    return (
        bool(fill.value) and not _is_paler(path, _WHITE, is_fill=True),
        bool(stroke.value) and not _is_paler(path, _WHITE, is_fill=False),
    )


def _is_paler(handle: Any, least: int, *, is_fill: bool) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    get = pdfium.FPDFPageObj_GetFillColor if is_fill else pdfium.FPDFPageObj_GetStrokeColor
    return bool(get(handle, red, green, blue, alpha)) and (
        min(red.value, green.value, blue.value) >= least
    )


def _matrix(handle: Any, outer: Any) -> Any:
    own = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(handle, own)
    return pypdfium2.PdfMatrix.from_raw(own).multiply(outer)


def _bounds(handle: Any, outer: Any) -> Box:
    sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(handle, *sides)
    return Box(*outer.on_rect(*(side.value for side in sides)))
