"""Every layer uses these small helpers for text."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta

_VISIBLE = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    **dict.fromkeys(
        (*range(0x7F, 0xA0), 0x61C, 0x200E, 0x200F, *range(0x2028, 0x202F), *range(0x2066, 0x206A)),
        "\N{REPLACEMENT CHARACTER}",
    ),
}


def saving_hint(text: str) -> str:
    """Return advice if a file was broken by something that its editor does not show."""
    if "\0" in text:
        return "It is partly UTF-16, as PowerShell's >> writes. Save it again as UTF-8."
    if "\ufeff" in text:
        return "It has a byte-order mark (U+FEFF) inside, as joined files do. Remove that."
    if text.lstrip().startswith("```"):
        return "It is inside a Markdown fence. Remove the lines with ```."
    if text.startswith("{\\rtf"):
        return "It is rich text (RTF). Save it as plain text."
    if re.search(r"(?m)(^[ -]*+\w*+ *|[:=] *)\xa0", text):
        return "Replace its no-break spaces (U+00A0) with plain ones."
    return ""


def valid_unicode(text: str) -> str:
    """Join surrogate pairs and replace lone halves, which no file or socket accepts."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def visible(text: str) -> str:
    """Replace each character that could move a cursor or reorder a line. Any split is safe."""
    return text.replace("\r\n", "\n").translate(_VISIBLE)


def fenced(text: str, language: str = "") -> str:
    """Return a Markdown code block that nothing in `text` can close."""
    longest = max(map(len, re.findall("```+", text)), default=2)
    fence = "`" * (longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def shorten(text: str, limit: int) -> str:
    """Return the text as one line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cut_in_middle(text: str, limit: int) -> str:
    """Cut the middle out of a long text, since a result tends to end in its verdict."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit // 2], text[len(text) - limit // 2 :]
    return f"{head}\n[{len(text) - len(head + tail):,} characters are cut here.]\n{tail}"


def slug(text: str) -> str:
    """Return the text in lower_snake_case."""
    return "_".join(re.findall("[a-z0-9]+", text.lower()))


def sentence(text: str) -> str:
    """Add a full stop, unless the text already ends as a sentence does."""
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if re.search(r"(?:ss|us|as|x|ch|sh)$", noun):
        return noun + "es"
    return noun if noun.endswith("s") else noun + "s"


def counted(count: int, noun: str, many: str = "") -> str:
    """Return words such as "3 policies". Give `many` if the noun has an irregular plural."""
    return f"{count:,} {noun if count == 1 else many or plural(noun)}"


def first_few(names: Sequence[str], most: int) -> str:
    """Return words such as "a, b and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def strings_in(value: object) -> Iterator[str]:
    """Yield each string among the values of nested lists and dicts."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def dollars(amount: float) -> str:
    """Format a sum with enough places that a small one does not read as nothing."""
    places = 2 if amount >= 1 or amount == round(amount, 2) else 4 if amount >= 0.0001 else 6
    return f"${amount:,.{places}f}"


def closest(name: str, known: Iterable[str], limit: int = 3) -> list[str]:
    """Return the known names that `name` most likely misspells, the best first."""
    from rapidfuzz import fuzz

    def plain(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    def likeness(candidate: str) -> float:
        shorter, longer = sorted((plain(name), plain(candidate)), key=len)
        # `IpRule` is near `AWSIpRule`, however long the prefix.
        contained = 70 + 20 * len(shorter) / len(longer) if shorter[2:] and shorter in longer else 0
        return max(fuzz.ratio(shorter, longer), contained)

    ranked = sorted((-likeness(candidate), candidate) for candidate in set(known))
    return [candidate for score, candidate in ranked[:limit] if -score >= 65]


def did_you_mean(suggestions: list[str]) -> str:
    return f"Did you mean {' or '.join(suggestions)}?" if suggestions else ""


def spelling_hint(name: str, known: Iterable[str]) -> str:
    """Return a question that offers the closest known name, or "" if none is close."""
    return did_you_mean(closest(name, known, limit=1))


def timestamp(moment: datetime | None = None, *, in_seconds: float = 0) -> str:
    """Return the time now, or `moment`, in a form that sorts as text."""
    later = (moment or datetime.now(UTC)).astimezone(UTC) + timedelta(seconds=in_seconds)
    return later.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def age(epoch_seconds: float) -> str:
    hours = int(datetime.now(UTC).timestamp() - epoch_seconds) // 3600
    if hours < 1:
        return "within the hour"
    return f"{counted(hours, 'hour') if hours < 48 else counted(hours // 24, 'day')} ago"


def fits_in_header(text: str) -> bool:
    """Return True if the text can be sent in an HTTP header as it is."""
    return text.isascii() and text.isprintable()
