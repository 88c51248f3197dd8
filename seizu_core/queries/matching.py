"""Decide, with no model, whether a saved query answers a question.

Running a query that ignores part of the question would give a confident wrong answer, so a query
fits only if it accounts for every word, negates what the question negates, and adds little.
"""

import re
from itertools import takewhile
from typing import Any

from msgspec import Struct

from seizu_core.queries.catalogue import Catalogue
from seizu_core.queries.question_values import QuestionValues, read_values
from seizu_core.queries.saved_query import SavedQuery
from seizu_core.util.search_index import SearchIndex
from seizu_core.util.search_terms import is_negated, is_parameter, plain, terms

# Limit (questions): With no model, a question of over {} words is not answered. Nor is one
# with over 20 times that many characters.
MAX_QUESTION_WORDS = 60
_CANDIDATES = 12
# The share, by weight, of one of the query's phrasings that the question must contain.
_LEAST_COVERAGE = 0.7
_CLEAR_LEAD = 0.04


class QueryMatch(Struct, frozen=True):
    query: SavedQuery
    values: dict[str, Any]
    guessed: list[str]
    coverage: float
    objection: str | None
    is_exact: bool
    """The question has the terms of one of the query's phrasings, and no others."""


class _Candidate(Struct, frozen=True):
    query: SavedQuery
    phrasings: list[list[str]]
    keywords: frozenset[str]

    @property
    def wording(self) -> set[str]:
        return {plain(term) for phrasing in self.phrasings for term in phrasing} | self.keywords


class NoMatch(Struct, frozen=True):
    reason: str
    nearest: list[SavedQuery]


def is_too_long(question: str) -> bool:
    words = question.split(maxsplit=MAX_QUESTION_WORDS)
    return len(words) > MAX_QUESTION_WORDS or len(question) > 20 * MAX_QUESTION_WORDS


def match_question(catalogue: Catalogue, question: str) -> QueryMatch | NoMatch:
    words = question.split(maxsplit=MAX_QUESTION_WORDS)
    nearest = catalogue.search(" ".join(words[:MAX_QUESTION_WORDS]), _CANDIDATES)
    if not nearest:
        return NoMatch("No saved query is about that.", [])
    if is_too_long(question):
        return NoMatch("It asks for more than one saved query can take.", nearest)
    judged = [_judge(catalogue.index, _candidate(catalogue, query), question) for query in nearest]
    matches = sorted(
        (match for match in judged if not match.objection), key=_strength, reverse=True
    )
    if not matches:
        return NoMatch(f"The closest, `{nearest[0].id}`, {judged[0].objection}.", nearest)
    tied = [
        match.query for match in matches if _strength(matches[0]) - _strength(match) < _CLEAR_LEAD
    ]
    return matches[0] if len(tied) == 1 else NoMatch("Several fit it equally well.", tied)


def values_in(catalogue: Catalogue, query: SavedQuery, question: str) -> dict[str, Any]:
    """Return the values that the question seems to give for the query's parameters."""
    return _read(_candidate(catalogue, query), question[: 20 * MAX_QUESTION_WORDS]).values


def _candidate(catalogue: Catalogue, query: SavedQuery) -> _Candidate:
    phrasings, keywords, _ = catalogue.index.entries[query.id]
    return _Candidate(query, phrasings, frozenset(keywords))


def _strength(match: QueryMatch) -> float:
    """Score a match. A query that knows a word beats one that had to take it for a name."""
    return match.coverage - 0.3 * len(match.guessed)


def _read(candidate: _Candidate, question: str) -> QuestionValues:
    wording = candidate.wording | {""}
    return read_values(
        question, candidate.query, lambda word: all(plain(t) in wording for t in terms(word))
    )


def _judge(index: SearchIndex, candidate: _Candidate, question: str) -> QueryMatch:
    reading = _read(candidate, question)
    asked = terms(reading.text)
    alike = [p for p in candidate.phrasings if _negations(p) == _negations(asked)]
    coverage = max((_coverage(index, candidate, asked, phrasing) for phrasing in alike), default=0)
    objection = _objection(candidate, reading, asked, alike)
    if not objection and coverage < _LEAST_COVERAGE:
        objection = "asks something narrower than the question"
    is_exact = any(_words(phrasing) == _words(asked) for phrasing in alike)
    return QueryMatch(
        candidate.query, reading.values, reading.guessed, coverage, objection, is_exact
    )


def _words(phrasing: list[str]) -> list[str]:
    return sorted(term for term in phrasing if not is_parameter(term))


def _objection(
    candidate: _Candidate, reading: QuestionValues, asked: list[str], alike: list[list[str]]
) -> str | None:
    anywhere = candidate.wording
    anywhere |= {f"{{{name}}}" for name in reading.values} | set(terms(" ".join(reading.values)))
    if foreign := {plain(term) for term in asked} - anywhere - {""}:
        words = re.findall(r"[\w./-]*\w|[<>≤≥]", reading.text)
        shown = [w for w in words if foreign & {plain(t) for t in terms(w)}] or sorted(foreign)
        return "cannot take " + ", ".join(f"“{word}”" for word in [*dict.fromkeys(shown)][:4])
    # A word from after a "not" means nothing in a question that lacks the "not".
    usable = {term for phrasing in alike for term in phrasing} | candidate.keywords
    for phrasing in candidate.phrasings:
        usable.update(takewhile(lambda term: not is_negated(term), phrasing))
    for term in asked:
        if is_negated(term) and (term not in usable or is_parameter(term)):
            return "cannot take the question's negation"
        described = is_parameter(term) or term in terms(" ".join(reading.values))
        if not is_negated(term) and term not in usable and not described:
            return "may ask the opposite"
    if not alike:
        return "may ask the opposite"
    if _reverses_roles(candidate, asked):
        return "asks it the other way round"
    missing = [
        p.name for p in candidate.query.parameters if p.required and p.name not in reading.values
    ]
    return f"needs a value for {missing[0]}" if missing else None


def _coverage(
    index: SearchIndex, candidate: _Candidate, asked: list[str], phrasing: list[str]
) -> float:
    optional = {f"{{{p.name}}}" for p in candidate.query.parameters if not p.required}
    # In "in the {namespace} namespace", the second word belongs to the optional parameter.
    optional |= {term for name in optional if name not in asked for term in terms(name[1:-1])}
    needed = {plain(term) for term in phrasing} - optional
    given = {plain(term) for term in asked}
    lacking = sorted(map(index.weight, needed - given))
    if lacking and (candidate.keywords & given) - needed:  # A keyword stands in for a missing word.
        stand_in = max(map(index.weight, (candidate.keywords & given) - needed))
        lacking[-1] = max(0, lacking[-1] - stand_in)
    total = sum(map(index.weight, needed))
    return 1 - sum(lacking) / total if total else 0


def _reverses_roles(candidate: _Candidate, asked: list[str]) -> bool:
    """Return True if the order is reversed, as "what can X assume" is to "who can assume X"."""
    for parameter in candidate.query.parameters:
        marker = f"{{{parameter.name}}}"
        if parameter.reads in ("name", "email") and marker in asked:
            examples = [p for p in candidate.phrasings if marker in p]
            before = {term for p in examples for term in p[: p.index(marker)]}
            after = {term for p in examples for term in p[p.index(marker) :]}
            if parameter.required and (before - after) & set(asked[asked.index(marker) :]):
                return True
    return False


def _negations(phrasing: list[str]) -> int:
    return sum(map(is_negated, phrasing))
