"""Cuts Markdown into pieces that are drawn once each, so a long answer streams like a short one."""

import re

from seizu_cli.render.markdown import split_finished
from seizu_cli.tui.text import clipped

_PIECE = 2500
_LONGEST_CELL = 200
_WIDE_ROW = re.compile(r"^\|.{1000,}\|$", re.MULTILINE)
_OPENING = re.compile(r"\s*((?:```|~~~).{0,80}\n|.*\|.*\n[ :|]*-[ :|-]*\n)")


def finished_pieces(text: str) -> tuple[list[str], str]:
    """The pieces that more text cannot change, and the rest, which is short."""
    pieces, text = list[str](), _WIDE_ROW.sub(_narrowed, text)
    while True:
        piece, _ = split_finished(text[:_PIECE])
        if piece:
            text = text[len(piece) + 1 :]
        elif len(text) > _PIECE:
            piece, text = _cut_block(text)
        else:
            return pieces, text
        pieces.append(piece)


def _cut_block(text: str) -> tuple[str, str]:
    """The rest of a code block or table starts with its fence or header again."""
    opening = _OPENING.match(text, 0, _PIECE // 2)
    start, again = (opening.end(), opening[1]) if opening else (0, "")
    cuts = (text.rfind(gap, start + 1, _PIECE) for gap in "\n ")
    cut = next((cut + 1 for cut in cuts if cut > 0), _PIECE)
    return text[:cut], again + text[cut:]


def _narrowed(row: re.Match[str]) -> str:
    return "|".join(clipped(cell, _LONGEST_CELL) for cell in re.split(r"(?<!\\)\|", row[0]))
