"""A large paste stands in the draft as a short mark, and is put back when the draft is sent."""

import re

from seizu_core.text import counted

MARK = re.compile(r"\[Pasted #\d+: [\d,]+ \w+\]")
_MOST_LINES = 12
_MOST_CHARS = 2000


class Pastes:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def shortened(self, text: str) -> str:
        count = text.rstrip("\n").count("\n") + 1
        if count <= _MOST_LINES and len(text) <= _MOST_CHARS:
            return text
        size = counted(count, "line") if count > 1 else counted(len(text), "character")
        self._texts[mark := f"[Pasted #{len(self._texts) + 1}: {size}]"] = text
        return mark

    def expanded(self, draft: str) -> str:
        return MARK.sub(lambda found: self._texts.get(found[0], found[0]), draft)

    def apart(self, draft: str) -> str:
        """The pastes alone, each under its mark."""
        marks = (mark for mark in MARK.findall(draft) if mark in self._texts)
        return "\n\n".join(f"{mark}\n{self._texts[mark]}" for mark in marks)
