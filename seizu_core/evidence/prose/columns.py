"""This module counts the rows by the column that a sentence tests, as in "two are encrypted"."""

import re
from collections.abc import Collection
from typing import Any

from seizu_core.evidence.prose.count_phrases import COUNT, StatedCount
from seizu_core.evidence.prose.figures import Figures
from seizu_core.evidence.prose.phrases import any_of
from seizu_core.evidence.prose.sentences import Sentence
from seizu_core.evidence.subjects import Subject, kinds_in, words

_FILLING = frozenset(
    """a an the of them these those your our all only just yes no not there are is has have with
    without lack lacks do does don t aren isn doesn currently still enabled disabled on off turned
    flagged flag marked set as address addresses accessible at rest none every each in made by run
    use rated you we how many which what""".split()
)
_NEGATES = any_of(r"not|no(?![,:.])|without|lacks?|\w+n't|disabled|off|un\w+ed")
_OPPOSITES = any_of("private|internal|disabled|missing|no|not|without|un[a-z]+ed")
_SWEEPS = any_of(r"(?:(?:yes|no)\W+)?(?:(?P<all>all|every|100% of)|none of|no)(?= )")
_SEVERITIES = frozenset({"critical", "high", "medium", "low"})


def counts_by_column(count: StatedCount, figures: Figures, question: str) -> Collection[int] | None:
    """Return what the count can be, or None unless the clause tests one column and nothing else."""
    text = count.clause.text
    if not figures.weights or len(COUNT.findall(text)) > 1:
        return None
    if any(row for _, row in count.clause.citations):
        return None
    if count.noun and not _is_about_the_rows(count.noun, figures):
        return None
    said = _said(text, figures)
    if (flagged := _by_flag(text, said, figures)) is not None:
        return flagged
    # In "svc-ci has 400" and "production has 6", the number may be a cell.
    cells = (cell for column in figures.columns.values() for cell in column)
    has_numbers = any(type(cell) in (int, float, list) for cell in cells)
    if figures.is_aggregated or (has_numbers and not count.noun):
        return None
    if _NEGATES.search(text) or (same := _by_value(said, figures)) is None:
        return None
    # "Three are active" may leave a condition of the question unsaid, and so count fewer.
    is_complete = count.whole == sum(figures.weights) or {*_said(question, figures)} == {*said}
    return {same} if is_complete else range(same + 1)


def sweeps_wrongly(clause: Sentence, figures: Figures) -> bool:
    """Return True for "all are encrypted" or "no database is public", if a row says otherwise."""
    sweep = _SWEEPS.match(clause.text)
    if not (sweep and figures.weights) or COUNT.search(clause.text):
        return False
    rest = clause.text[sweep.end() :]
    # With no noun, "all are public" may be of some rows that an earlier sentence picked out.
    names_the_things = any(_is_the_subject(word, figures) for word in words(rest).split())
    is_of_some = re.search(r"(?i)\b(?:these|those)\b", rest) or not names_the_things
    if is_of_some or any(row for _, row in clause.citations):
        return False
    flagged = _by_flag(rest, _said(rest, figures), figures)
    return flagged is not None and (sum(figures.weights) if sweep["all"] else 0) not in flagged


def tells_rows_apart(text: str, figures: Figures) -> bool:
    """Return True if the text names a column in which the rows differ, or a part of its values."""
    said = set(_said(text, figures))
    for name, column in figures.columns.items():
        if len(set(map(repr, column))) < 2:
            continue
        cells = [set(words(str(cell)).split()) for cell in column]
        # Any count may leave out the rows that are not certain.
        is_named = name == "certainty" or any(_names(word, name) for word in said if len(word) > 2)
        if is_named or said & (set.union(*cells) - set.intersection(*cells)):
            return True
    return False


def _said(text: str, figures: Figures) -> list[str]:
    """Return the words that say something of the rows' things."""
    said = [word for word in words(COUNT.sub(" ", text)).split() if word not in _FILLING]
    return [word for word in said if not _is_the_subject(word, figures)]


def _by_flag(text: str, said: list[str], figures: Figures) -> set[int] | None:
    flags = {name: column for name, column in figures.columns.items() if _is_flag(column)}
    named = [name for name in flags if said and all(_names(word, name) for word in said)]
    if len(named) != 1:
        return None
    cells = list(zip(flags[named[0]], figures.weights, strict=True))
    have = sum(weight for cell, weight in cells if _is_set(cell))
    unknown = sum(weight for cell, weight in cells if cell is None)
    lack = {sum(figures.weights) - have, sum(figures.weights) - have - unknown}
    if _OPPOSITES.search(words(named[0])) or re.search(r"(?i)\b(?:private|internal)\b", text):
        return {have, *lack}
    return lack if _NEGATES.search(text) else {have}


def _by_value(said: list[str], figures: Figures) -> int | None:
    """Count the rows for "three are made by Apple", if only one column has such a value."""
    found = []
    for name, column in figures.columns.items():
        value = [word for word in said if word not in words(name).split()]
        texts = [words(cell) if isinstance(cell, str) else "" for cell in column]
        is_a_severity = {*texts, " ".join(value)} <= _SEVERITIES
        if value and (" ".join(value) in texts or is_a_severity):
            found.append(texts.count(" ".join(value)))
    return found[0] if len(found) == 1 else None


def _is_about_the_rows(noun: str, figures: Figures) -> bool:
    plain = words(noun)
    return not kinds_in(plain) or any(_is_the_subject(word, figures) for word in plain.split())


def _is_the_subject(word: str, figures: Figures) -> bool:
    noun = words(figures.evidence.coverage.noun if figures.evidence.coverage else "")
    is_same_kind = set(kinds_in(word)) & set(kinds_in(noun))
    return bool(
        is_same_kind or Subject.of(word).providers or word.removesuffix("s") in noun.split()
    )


def _names(word: str, column: str) -> bool:
    quality = Subject.of(word).qualities
    is_spelt = word.removeprefix("un").removesuffix("ly").removesuffix("s") in column.lower()
    return is_spelt or bool(quality and quality <= Subject.of(column).qualities)


def _is_flag(column: list[Any]) -> bool:
    """Return True for booleans, and for a column with gaps, such as a public address."""
    is_boolean = all(str(cell).lower() in ("true", "false", "none") for cell in column)
    values = [cell for cell in column if cell is not None]
    return is_boolean or len(column) > len(values) == len(set(map(str, values)))


def _is_set(cell: Any) -> bool:
    return bool(cell) and str(cell).lower() != "false"
