"""Put a page's letters into lines, with each value of a form beside its label."""

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.marks import TICKED, UNTICKED, Runs
from seizu_core.vaults.reading.pdf.direction import in_reading_order, runs_leftwards
from seizu_core.vaults.reading.pdf.geometry import Glyph, Insert

_LONGEST_LABEL = 60
_LONGEST_LOOSE_VALUE = 40
_TICKS = {TICKED, UNTICKED, *"☐☑☒✓✔✗✘"}


class Line(Struct, eq=False):
    glyphs: list[Glyph]
    baseline: float
    size: float
    remarks: list[str] = []

    def takes(self, glyph: Glyph) -> bool:
        last = self.glyphs[-1]
        if not glyph.is_upright or not last.is_upright:
            return glyph.is_upright == last.is_upright and glyph.before != "\n"
        is_level = abs(glyph.baseline - self.baseline) < 0.6 * max(self.size, glyph.size)
        goes_on = glyph.before != "\n" or glyph.left > last.left or runs_leftwards(glyph)
        return is_level and goes_on

    def distance(self, left: float, right: float) -> float:
        return max(self.glyphs[0].left - right, left - self.glyphs[-1].right, 0)

    def put(self, glyphs: list[Glyph]) -> None:
        """Put something in its place from the left, and remove the blanks that it fills in."""
        left, right = glyphs[0].left, glyphs[-1].right
        kept = [g for g in self.glyphs if g.text != "_" or not left - 9 < g.left < right + 9]
        at = next((i for i, each in enumerate(kept) if each.middle[0] > left + 1), len(kept))
        for glyph in (glyphs[0], *kept[at : at + 1]):
            glyph.before = " "
        self.glyphs = [*kept[:at], *glyphs, *kept[at:]]

    @property
    def text(self) -> str:
        glyphs = in_reading_order(self.glyphs)
        runs, last, is_attached = Runs(), glyphs[0], True
        for glyph in glyphs:
            look, rise = glyph.look, (glyph.baseline - self.baseline) / self.size
            # Small type that stands apart, such as a badge, is not raised.
            is_small = glyph.is_upright and glyph.size < 0.88 * self.size
            if is_small and glyph.size != last.size:
                is_attached = glyph.left - last.right < 0.35 * self.size
            if is_small and is_attached and abs(rise) > 0.08:
                look = replace(look, script="super" if rise > 0.2 else "sub" if rise < 0 else "")
            # Within one text object, PDFium has judged the gaps.
            is_apart = glyph.order != last.order and glyph.left - last.right > 0.2 * self.size
            if glyph.before == " " or (glyph.is_upright and is_apart):
                runs.add(" ", look)
            runs.add(glyph.text, look)
            last = glyph
        return " ".join(f"{runs.take()} {' '.join(self.remarks)}".split())


def lines_of(glyphs: list[Glyph], inserts: list[Insert], *, is_cell: bool = False) -> list[Line]:
    lines: list[Line] = []
    for glyph in glyphs:
        if lines and lines[-1].takes(glyph):
            lines[-1].glyphs.append(glyph)
            if glyph.size * 0.88 > lines[-1].size:  # The line began with a footnote's number.
                lines[-1].baseline, lines[-1].size = glyph.baseline, glyph.size
        else:
            lines.append(Line([glyph], glyph.baseline, glyph.size))
    lines = _with_values_joined(lines)
    limits.check_count(len(inserts) * len(lines), 5 * limits.MAX_ELEMENTS, "fields and lines")
    labels = [line for line in lines if line.glyphs[0].is_upright]
    for insert in sorted(inserts, key=lambda insert: (-insert.box.top, insert.box.left)):
        if insert.text.strip():
            _place(insert, labels, lines, is_cell)
    return lines


def has_uneven_columns(lines: list[Line]) -> bool:
    """Return True if two lines in a row seem to be a table's, and one has fewer cells."""
    starts = [[round(phrase[0].left) for phrase in _phrases(line)] for line in lines]
    pairs = (sorted(pair, key=len) for pair in pairwise(starts))
    return any(len(fewer) > 1 and set(fewer) < set(more) for fewer, more in pairs)


def _with_values_joined(lines: list[Line]) -> list[Line]:
    """Join a printed form's values to their labels. They are painted after all the rest."""
    kept: list[Line] = []
    earlier: dict[int, list[Line]] = {}
    for index, line in enumerate(lines):
        height = round(line.baseline)
        reach = range(height - 6, height + 7)
        level = [other for at in reach for other in earlier.get(at, [])[-10:]]
        if level and (label := _label_of(line, level, lines[max(index - 1, 0) : index + 2])):
            for word in _phrases(line):
                label.put(word)
        else:
            kept.append(line)
            if line.glyphs[0].is_upright:
                earlier.setdefault(height, []).append(line)
    return kept


def _label_of(line: Line, level: list[Line], neighbours: list[Line]) -> Line | None:
    left, right = line.glyphs[0].left, line.glyphs[-1].right
    if not line.glyphs[0].is_upright:
        return None
    if all(glyph.text in _TICKS for glyph in line.glyphs):
        return min(level, key=lambda other: other.distance(left, right))
    # The second column of a page is level with the first, but its lines follow each other closely.
    paragraph = [
        other.glyphs
        for other in neighbours
        if 0 < abs(other.baseline - line.baseline) < 1.5 * line.size
        and abs(other.glyphs[0].left - left) < 2 * line.size
    ]
    if any(len(glyphs) > _LONGEST_LOOSE_VALUE / 2 for glyphs in paragraph):
        return None
    is_narrow_prose = any(sum(g.before == " " for g in glyphs) > 1 for glyphs in paragraph)
    for other in sorted(level, key=lambda other: other.distance(left, right)):
        before = "".join(glyph.text for glyph in other.glyphs if glyph.middle[0] < left)
        is_short = len(before) <= _LONGEST_LABEL and len(line.glyphs) <= _LONGEST_LOOSE_VALUE
        is_free = not any(
            left < g.middle[0] < line.glyphs[0].right for g in other.glyphs if g.text != "_"
        )
        is_label = before.endswith((":", "_", "?")) or (is_short and not is_narrow_prose)
        if before and is_free and is_label:
            return other
    return None


def _phrases(line: Line) -> list[list[Glyph]]:
    """Split a line at its wide gaps."""
    phrases = [[line.glyphs[0]]]
    for glyph in line.glyphs[1:]:
        if glyph.left - phrases[-1][-1].right > line.size:
            phrases.append([])
        phrases[-1].append(glyph)
    return phrases


def _place(insert: Insert, labels: list[Line], lines: list[Line], is_cell: bool) -> None:
    box, text = insert.box, insert.text.strip()
    if insert.is_remark and labels:
        nearest = min(labels, key=lambda each: _away(each, insert))
        nearest.remarks.append(text)
        return
    level = [
        each for each in labels if box.bottom - 3 <= each.baseline + 0.3 * each.size <= box.top
    ]
    is_box = text in (TICKED, UNTICKED)
    beside = [each for each in level if is_box or each.glyphs[0].left <= box.left + 2]
    if beside:
        line = min(beside, key=lambda each: _away(each, insert))
        line.put([Glyph(text, box.left, box.right, line.baseline, line.size)])
    elif above := _label_above(insert, labels):
        line, last = above
        at = next(index for index, glyph in enumerate(line.glyphs) if glyph is last) + 1
        value = Glyph(f" {text} ", last.right, last.right, line.baseline, line.size)
        line.glyphs.insert(at, value)
    else:
        if insert.label and not is_cell:
            text = f"{text} {insert.label}" if is_box else f"{insert.label}: {text}"
        line = Line([Glyph(text, box.left, box.right, box.middle[1], 10)], box.middle[1], 10)
        higher = (i + 1 for i, each in enumerate(lines) if each.baseline >= line.baseline - 2)
        lines.insert(max(higher, default=0), line)


def _away(line: Line, insert: Insert) -> float:
    box = insert.box
    # The label of a tall field, and the start of a long remark, are level with its top.
    height = max(box.middle[1], box.top - 18)
    return abs(line.baseline + 0.3 * line.size - height) * 10 + line.distance(box.left, box.right)


def _label_above(insert: Insert, labels: list[Line]) -> tuple[Line, Glyph] | None:
    """Return the line just above a field, and the last letter of the words that head the field."""
    box = insert.box
    close = (line for line in labels if -2 < line.baseline - box.top < 2 * line.size)
    for line in sorted(close, key=lambda line: line.baseline):
        for phrase in _phrases(line):
            if phrase[0].left < box.right and phrase[-1].right > box.left:
                # A value that is already there shows that the words head another field.
                return (line, phrase[-1]) if all(glyph.order >= 0 for glyph in phrase) else None
    return None
