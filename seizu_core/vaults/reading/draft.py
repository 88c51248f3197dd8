"""A draft is a document being read. A reader adds its structure, and it packs the passages."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import unquote

from msgspec import Struct

from seizu_core.util.text import counted, shorten
from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.decoding import clean, one_line
from seizu_core.vaults.reading.limits import UnreadableError, check_count
from seizu_core.vaults.reading.splitting import (
    FIELDS,
    MAX_CHARACTERS,
    PROSE,
    TARGET_CHARACTERS,
    Separators,
    split,
)

_MAX_HEADING = 160
_MAX_HEADER = 500
_SHORT = 200  # A passage this short, such as a lead-in, stays with what follows if both fit.
_DATE = re.compile(r"(?:D:)?(\d{4})(?:[-/:.](\d\d?)[-/:.](\d\d?)|(\d\d)(\d\d))")
_NOT_RELATIVE = re.compile(r"[a-zA-Z][\w+.-]*:|[/\\]")
# What programs write when nobody gave a title, which is often the file's path.
_NO_TITLE = re.compile(
    r"(?i)untitled( document| presentation| spreadsheet| \d+)?$|powerpoint presentation$"
    r"|(word )?document\d*$|microsoft \w+ - |[a-z]:[\\/]|file:|\\\\"
    r"|~?/\S*/|\S+\.(docx?|odt|xlsx?|pptx?|pdf|dvi|tex|rtf)$"
)


class TextPassage(Struct, frozen=True):
    text: str
    heading: str = ""  # The path of headings, from the outermost.
    page: int | None = None  # From 1.


class Document(Struct, frozen=True):
    title: str  # Never a path.
    media_type: str
    passages: list[TextPassage]  # Never empty.
    date: str | None = None  # YYYY-MM-DD, as the document states it.
    links: list[str] = []  # Relative targets and [[wiki]] titles.
    notes: list[str] = []  # Sentences on what was not read.
    image: bytes | None = None  # A small, upright JPEG or PNG without metadata.


def in_words(names: list[str]) -> str:
    """Return text such as `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def numbered(noun: str, numbers: list[int]) -> str:
    """Return text such as `pages 3 and 7`, with longer runs as ranges."""
    parts: list[str] = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += [f"{run[0]}–{run[-1]}"] if len(run) > 2 else run
    return f"{noun if len(numbers) == 1 else f'{noun}s'} {in_words(parts)}"


class Draft:
    def __init__(self, name: str) -> None:
        self.stem = PurePosixPath(name.replace("\\", "/")).stem.strip() or "Untitled"
        self.notes: list[str] = []
        self.image: bytes | None = None
        self.media_type = ""  # Set only by readers of several types.
        self._title = self._first_heading = ""
        self._date: str | None = None
        self._links: dict[str, None] = {}
        self._passages: list[TextPassage] = []
        self._unread: Counter[str] = Counter()
        self._has_hidden_text = False
        self._characters = 0
        self._headings: list[tuple[int, str]] = []
        self._is_heading_bare = False
        self._page: int | None = None
        self._heading_page: int | None = None
        self._text = self._header = ""
        self._records: tuple[str, int, int] | None = None

    def offer_title(self, title: str) -> None:
        """Set the title, unless it is a placeholder or one is set already."""
        title = shorten(one_line(title), _MAX_HEADING)
        if not self._title and not _NO_TITLE.match(title):
            self._title = title

    def offer_date(self, stated: str) -> None:
        """Set the date, unless one is set. It must start with the year: 01/02/2024 is unclear."""
        if not self._date and (found := _DATE.match(stated.strip())):
            with suppress(ValueError):
                self._date = date(*map(int, filter(None, found.groups()))).isoformat()

    def link(self, address: str) -> None:
        if not _NOT_RELATIVE.match(address := address.strip()):
            self.link_title(unquote(re.split("[#?]", address, maxsplit=1)[0]))

    def link_title(self, title: str) -> None:
        if (title := one_line(title)) and len(self._links) < limits.MAX_LINKS:
            self._links[title] = None

    def unread(self, noun: str, count: int = 1) -> None:
        """Count things that are not read, such as pictures, so that a note names them."""
        if count:
            self._unread[noun] += count

    def hide(self, text: str) -> None:
        """Leave out text that a reader of the file does not see, and have a note say so."""
        self._has_hidden_text = self._has_hidden_text or any(map(str.isalnum, text))

    def heading(self, level: int, text: str, *, may_be_title: bool = True) -> None:
        if not (text := one_line(text)):
            return
        self.end_sections(level)
        short = shorten(text, _MAX_HEADING)
        self._headings.append((level, short))
        self._is_heading_bare, self._heading_page = True, self._page
        if may_be_title and not self._first_heading and not _NO_TITLE.match(short):
            self._first_heading = short
        if short != text:
            self.add(text)

    def end_sections(self, level: int) -> None:
        """End the sections of this level and deeper."""
        self._flush()
        if self._is_heading_bare and self._headings[-1][0] >= level:
            self._text = self._headings[-1][1]  # No other passage would carry its words.
            page, self._page = self._page, self._heading_page
            self.start_page(page)
        self._headings = [heading for heading in self._headings if heading[0] < level]

    def start_page(self, page: int | None) -> None:
        self._flush()
        self._page = page

    def add(self, text: str, separators: Separators = PROSE, *, joiner: str = "\n\n") -> None:
        """Add a paragraph, a list item or some code."""
        for number, part in enumerate(split(clean(text), separators)):
            if number or self._records or not self._fits(joiner + part):
                self._flush()
            self._append(joiner, part)
            self._header = ""

    def table(self, header: str, rows: list[str]) -> None:
        """Add a table, and repeat its header in each passage that holds some of its rows."""
        header = clean(header).strip()
        if len(header) > _MAX_HEADER or not rows:
            self.add(header)
            header = shorten(header, _MAX_HEADER)
        self._header = ""
        for row in rows:
            for part in split(clean(row), PROSE, len(header) + 1):
                if self._header == header and self._fits(f"\n{part}"):
                    self._append("\n", part)
                    continue
                opening = f"{header}\n{part}".lstrip("\n")
                if self._header or not self._fits(f"\n\n{opening}"):
                    self._flush()
                self._append("\n\n", opening)
                self._header = header

    def record(self, noun: str, number: int, text: str) -> None:
        """Add a record. Short ones share a passage, and a long one repeats its first field."""
        text = clean(text).strip()
        if len(text) > MAX_CHARACTERS:
            lead = shorten(text.partition("; ")[0], _MAX_HEADING) + "; … "
            for index, part in enumerate(split(text, FIELDS, len(lead))):
                self._flush()
                self._text, self._records = lead + part if index else part, (noun, number, number)
            self._flush()
        elif text:
            if not self._records or not self._fits(f"\n{text}"):
                self._flush()
            self._append("\n", text)
            self._records = (noun, self._records[1] if self._records else number, number)

    def finish(self, media_type: str) -> Document:
        self.end_sections(0)
        notes = [*dict.fromkeys([*self.notes, *self._left_out()])]
        if not self._passages:
            advice = "If it holds only pictures, add them as images."
            raise UnreadableError("has no text", " ".join([*notes, advice]))
        return Document(
            title=self._title or self._first_heading or self.stem,
            media_type=self.media_type or media_type,
            passages=self._passages,
            date=self._date,
            links=list(self._links),
            notes=notes,
            image=self.image,
        )

    def _left_out(self) -> Iterator[str]:
        if self._unread:
            things = in_words([counted(count, noun) for noun, count in self._unread.items()])
            yield f"{things} {'was' if self._unread.total() == 1 else 'were'} not read."
        if self._has_hidden_text:
            yield "Hidden text was left out."

    def _fits(self, more: str) -> bool:
        limit = MAX_CHARACTERS if len(self._text) < _SHORT else TARGET_CHARACTERS + 100
        return len(self._text) + len(more) <= limit

    def _append(self, joiner: str, text: str) -> None:
        self._text = self._text + joiner + text if self._text else text

    def _flush(self) -> None:
        if self._text:
            path = [text for _, text in self._headings]
            if self._records:
                noun, first, last = self._records
                path.append(f"{noun} {first}" if first == last else f"{noun}s {first}–{last}")
            self._passages.append(TextPassage(self._text, " › ".join(path), self._page))
            self._characters += len(self._text)
            self._is_heading_bare = False
            check_count(self._characters, limits.MAX_TEXT_CHARACTERS, "characters of text")
            check_count(len(self._passages), limits.MAX_PASSAGES, "passages")
        self._text, self._header, self._records = "", "", None
