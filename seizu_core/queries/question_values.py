"""Read a saved query's parameters out of a question, with no model."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from seizu_core.queries.saved_query import SavedQuery
from seizu_core.types.parameters import Parameter
from seizu_core.util.search_terms import IDENTIFIER_PATTERNS

_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "six": 6, "twelve": 12}


def _days(match: re.Match[str]) -> int:
    count = match["value"].lower()
    return (_COUNTS.get(count) or int(count)) * _DAYS_IN[match["unit"].lower()]


def _as_written(match: re.Match[str]) -> str:
    return match["value"]


# For each kind of value: how to spot it, how to convert it, and the text that stands in for it.
_READERS: dict[str, tuple[str, Callable[[re.Match[str]], Any], str]] = {
    **{kind: (pattern, _as_written, "{}") for kind, pattern in IDENTIFIER_PATTERNS.items()},
    "region": (IDENTIFIER_PATTERNS["region"], lambda match: match["value"].lower(), "{}"),
    "arn": (r"\b(?P<value>arn:[\w-]+:[\w:/+=.@*-]*[\w*])", _as_written, "{}"),
    "account": (r"(?<![\w:-])(?P<value>\d{12})(?![\w:-])", _as_written, "{}"),
    "port": (r"\bport (?P<value>\d{1,5})\b(?![.-]\d)", _as_written, "port {}"),
    "days": (
        rf"(?<![\w.,])(?P<value>\d{{1,5}}|{'|'.join(_COUNTS)})"
        r"[ -]?(?P<unit>day|week|month|year)s?\b",
        _days,
        "{} days",
    ),
    "score": (r"(?<![\w.-])(?P<value>10(?:\.0)?|\d(?:\.\d)?)(?![\w-]|\.\d)", _as_written, "{}"),
}
_TOKEN = re.compile(
    r"""(?<!\w)(?:"[^"]+"|'[^']+'|`[^`]+`|“[^”]+”|‘[^’]+’)|\{\w+\}|\w(?:[\w.:/@+=-]*\w)?"""
)
_NAME_SHAPES = {
    "name": re.compile(r"[\d_.:/@-]"),
    "account": re.compile(r"^(?:prod|production|staging|dev|development|sandbox)$"),
}
_ARTICLES = frozenset({"the", "a", "an", "our", "my", "named", "called"})


class QuestionValues(Struct):
    text: str
    """This is the question, with `{name}` where a value stood."""
    values: dict[str, Any] = {}
    guessed: list[str] = []
    """These parameters took a word that only the graph can confirm to be a name."""


def read_values(question: str, query: SavedQuery, knows: Callable[[str], bool]) -> QuestionValues:
    """Find the query's values. `knows` says whether its own wording accounts for a word."""
    reading = QuestionValues(question.replace("{", " ").replace("}", " "))
    for parameter in query.parameters:
        _read_by_shape(reading, parameter)
    for parameter in query.parameters:
        if parameter.reads in _NAME_SHAPES and parameter.name not in reading.values:
            _read_name(reading, parameter, query.examples, knows)
    return reading


def _read_by_shape(reading: QuestionValues, parameter: Parameter) -> None:
    if parameter.reads == "choice":
        choices = "|".join(map(re.escape, parameter.choices))
        pattern = rf"\b(?P<value>{choices})\b(?:[- ]severity)?"
        convert, stand_in = _as_written, "{}"
    elif parameter.reads in _READERS:
        pattern, convert, stand_in = _READERS[parameter.reads]  # type: ignore[assignment]
    else:
        return
    if match := re.search(pattern, reading.text, flags=re.IGNORECASE):
        _take(reading, parameter, match, convert(match), stand_in)


def _read_name(
    reading: QuestionValues, parameter: Parameter, examples: list[str], knows: Callable[[str], bool]
) -> None:
    """Take the first unknown word that looks like a name, or stands where examples have one."""
    places = set()
    for example in examples:
        words = _TOKEN.findall(example.lower())
        for index in (i for i, word in enumerate(words) if word == f"{{{parameter.name}}}"):
            places |= _neighbours(words, index)
    matches = list(_TOKEN.finditer(reading.text))
    words = [match.group().lower() for match in matches]
    for index, match in enumerate(matches):
        token = match.group()
        quoted = not token[0].isalnum() and token[0] not in "_{"
        if not quoted and (token.startswith("{") or knows(token) or _has_other_shape(token)):
            continue
        if _is_on_the_wrong_side(parameter, examples, words, index):
            continue
        looks_like_name = _NAME_SHAPES[str(parameter.reads)].search(token)
        if quoted or looks_like_name or _neighbours(words, index) & places:
            _take(reading, parameter, match, token[1:-1] if quoted else token, "{}")
            reading.guessed.append(parameter.name)
            return


def _is_on_the_wrong_side(
    parameter: Parameter, examples: list[str], words: list[str], index: int
) -> bool:
    """Return True if the word is on the other side of the IAM action than in the examples."""
    marker, action = f"{{{parameter.name}}}", "{action}"
    sides = {e.index(marker) < e.index(action) for e in examples if marker in e and action in e}
    return bool(sides) and action in words and (index < words.index(action)) not in sides


def _neighbours(words: list[str], index: int) -> set[tuple[str, str]]:
    before = [word for word in words[:index] if word not in _ARTICLES][-1:]
    return {("after", word) for word in before} | {("before", w) for w in words[index + 1 :][:1]}


def _has_other_shape(token: str) -> bool:
    """Return True for a CVE id, a region or a number, which is a condition and not a name."""
    patterns = (IDENTIFIER_PATTERNS["cve"], IDENTIFIER_PATTERNS["region"], r"[\d.]{1,11}")
    return any(re.fullmatch(pattern, token, flags=re.IGNORECASE) for pattern in patterns)


def _take(
    reading: QuestionValues, parameter: Parameter, match: re.Match[str], value: Any, stand_in: str
) -> None:
    reading.values[parameter.name] = parameter.convert(value)
    marker = stand_in.format(f"{{{parameter.name}}}")
    reading.text = f"{reading.text[: match.start()]} {marker} {reading.text[match.end() :]}"
