"""Write out in words what a document says by its looks, in the same way for every format."""

import re
import textwrap
from itertools import groupby
from typing import Literal

from msgspec import Struct

TICKED, UNTICKED = "[x]", "[ ]"
NOT_FILLED_IN = "[not filled in]"
STRUCK = re.compile(r"\[struck out: [^\[\]\n]{0,400}\]")
_LONGEST_STRUCK = 400  # A longer text gets several marks, so that no passage ends inside one.
_NO_BRACKETS = str.maketrans("[]", "()")
_REST_OF_WORD = re.compile(r"[!-~]{0,200}[A-Za-z0-9]")
_READS_WELL_RAISED = re.compile(r"(?i)(st|nd|rd|th|er|re|e|ème|o|a|tm|sm|\W*|[\[(].*[\])])")
# These fonts draw boxes and ticks in the place of letters.
_SYMBOLS = {
    "wingdings": dict.fromkeys(b"opqr\xa8", UNTICKED)
    | dict.fromkeys(b"x\xfd\xfe", TICKED)
    | {0xFB: "✗", 0xFC: "✓", 0xA7: "•", 0xB7: "•", 0xE0: "→", 0xE8: "→"},
    "wingdings2": dict.fromkeys(b"\x2a\xa3", UNTICKED)
    | dict.fromkeys(b"QRST", TICKED)
    | {0x4F: "✗", 0x50: "✓"},
    "zapfdingbats": dict.fromkeys(b"34", "✓") | dict.fromkeys(b"5678", "✗"),
    "symbol": {0xA3: "≤", 0xB3: "≥", 0xB9: "≠", 0xB1: "±", 0xB4: "×", 0xAE: "→", 0xB7: "•"}
    | {0xD6: "√", 0x3C: "<", 0x3D: "=", 0x3E: ">", 0x2D: "-", 0x6D: "μ"},
}
_SYMBOL_FONT = re.compile(r"wingdings2|wingdings(?!3)|zapfdingbats|^symbol(?=(mt)?$)")


class Look(Struct, frozen=True):
    is_struck: bool = False
    is_hidden: bool = False
    script: Literal["", "super", "sub"] = ""


PLAIN = Look()


def box(is_ticked: bool) -> str:
    return f" {TICKED if is_ticked else UNTICKED} "


def aside(kind: str, text: str) -> str:
    """Return a footnote, a comment or the like, set off from the text that it stands beside."""
    return f" [{kind}: {' '.join(text.split())}]" if text.strip() else ""


def comment(author: str, text: str, kind: str = "Comment") -> str:
    return aside(f"{kind} by {author}" if author.strip() else kind, text)


def in_font(text: str, font: str) -> str:
    """Return what a font of symbols shows for this text. Any other font changes nothing."""
    if not font or not (found := _SYMBOL_FONT.search(font.lower().replace(" ", ""))):
        return text
    symbols = _SYMBOLS[found[0]]
    # Office moves the codes of such fonts to U+F000 and up.
    return text.translate(symbols | {0xF000 + code: shown for code, shown in symbols.items()})


class Runs:
    """This gathers the pieces of a paragraph or a cell, each with its look."""

    def __init__(self) -> None:
        self._runs: list[tuple[str, Look]] = []

    def add(self, text: str, look: Look = PLAIN) -> None:
        if text and not look.is_hidden:
            is_after_struck = bool(self._runs) and self._runs[-1][1].is_struck
            if text.isspace() and look.is_struck != is_after_struck:
                look = Look(is_struck=is_after_struck)  # A space neither starts nor ends a mark.
            self._runs.append((text, look))

    def take(self) -> str:
        """Return the text so far, and start again."""
        runs, self._runs = self._runs, []
        if all(look is PLAIN for _, look in runs):
            return "".join(text for text, _ in runs)
        parts = [
            (is_struck, _with_scripts([*group]))
            for is_struck, group in groupby(runs, lambda run: run[1].is_struck)
        ]
        return _with_marks(parts)


def _with_scripts(runs: list[tuple[str, Look]]) -> str:
    """Join the runs so that 10 and a raised 6 do not read as 106."""
    pieces = [""]
    for script, group in groupby(runs, lambda run: run[1].script):
        text = "".join(piece for piece, _ in group)
        core = text.strip()
        is_index = script == "sub" and core[:1].isdigit() and pieces[-1][-1:].isdigit()
        if is_index or (script == "super" and not _READS_WELL_RAISED.fullmatch(core)):
            sign = "_" if is_index else "^"
            text = text.replace(core, f"{sign}({core})" if " " in core else sign + core)
        elif text[0].isalnum() and pieces[-1].startswith("^") and pieces[-1][-1].isalnum():
            text = f" {text}"
        pieces.append(text)
    return "".join(pieces)


def _with_marks(parts: list[tuple[bool, str]]) -> str:
    pieces: list[str] = []
    taken = 0
    for (is_struck, text), (_, following) in zip(parts, [*parts[1:], (False, "")], strict=True):
        if not is_struck:
            pieces.append(text[taken:])
            taken = 0
            continue
        before = pieces[-1][-1:].strip() if pieces else ""
        if before and text == text.strip() and (rest := _REST_OF_WORD.match(following)):
            # An id that was corrected in the middle stays whole, and the mark follows it.
            pieces.append(rest[0])
            taken = rest.end()
        marked = "\n".join(map(_marked, text.split("\n")))
        if before and not marked[0].isspace():
            marked = f" {marked}"
        if following[taken : taken + 1].isalnum() and not marked[-1].isspace():
            marked = f"{marked} "
        pieces.append(marked)
    return "".join(pieces)


def _marked(line: str) -> str:
    if not (core := line.strip()):
        return line
    chunks = textwrap.wrap(core.translate(_NO_BRACKETS), _LONGEST_STRUCK, break_on_hyphens=False)
    return line.replace(core, " ".join(f"[struck out: {chunk}]" for chunk in chunks))
