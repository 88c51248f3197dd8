"""Put a line of Arabic or Hebrew in the order of reading. A page has only the letters' places."""

import re
from itertools import pairwise
from unicodedata import bidirectional

from msgspec.structs import replace

from seizu_core.vaults.reading.pdf.geometry import Glyph

_KINDS = {"R": "R", "AL": "R", "L": "L", "EN": "9", "AN": "9"}
_RIGHT_TO_LEFT_RUN = re.compile("R([^L]*R)?")
_LEFT_TO_RIGHT_RUN = re.compile("[L9]([^R]*[L9])?")


def runs_leftwards(glyph: Glyph) -> bool:
    return glyph.text >= "\u0590" and _kind(glyph) == "R"


def in_reading_order(glyphs: list[Glyph]) -> list[Glyph]:
    if not any(map(runs_leftwards, glyphs)) or not glyphs[0].is_upright:
        return glyphs
    ordered = sorted(glyphs, key=lambda glyph: glyph.left)
    kinds = "".join(map(_kind, ordered))
    against = _RIGHT_TO_LEFT_RUN
    letters = re.sub("[ 9]", "", kinds)
    if "R" in (letters[0], letters[-1]) and 2 * letters.count("R") >= letters.count("L"):
        ordered, kinds, against = ordered[::-1], kinds[::-1], _LEFT_TO_RIGHT_RUN
    for run in against.finditer(kinds):
        ordered[run.start() : run.end()] = ordered[run.start() : run.end()][::-1]
    spaced = [ordered[0]]
    for last, glyph in pairwise(ordered):
        gap = max(glyph.left - last.right, last.left - glyph.right)
        spaced.append(replace(glyph, before=" " if gap > 0.15 * glyph.size else "", order=0))
    return spaced


def _kind(glyph: Glyph) -> str:
    return _KINDS.get(bidirectional(glyph.text[0]), " ")
