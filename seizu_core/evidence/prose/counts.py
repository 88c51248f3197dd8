"""This module finds the counts in an answer that its evidence does not give."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seizu_core.evidence.prose.columns import counts_by_column, sweeps_wrongly, tells_rows_apart
from seizu_core.evidence.prose.count_phrases import COUNT, StatedCount, counts_in
from seizu_core.evidence.prose.figures import Figures
from seizu_core.evidence.prose.grounds import Grounds
from seizu_core.evidence.prose.phrases import any_of
from seizu_core.evidence.prose.sentences import Sentence
from seizu_core.evidence.prose.shares import wrong_shares
from seizu_core.evidence.subjects import Subject, kinds_in, words
from seizu_core.types.results import Evidence
from seizu_core.util.search_terms import plain, terms

_OF_A_PART = any_of("of (?:them|these|those|which)|among|remaining|others?|the rest|also|^of")
_SOME = any_of(r"""
    (?:yes\W+)?(?:there are |you have |i found )?
    (?:a couple of|a few|a handful of|several|some|many)
""")
_OF_THE_WHOLE = any_of(r"""
    (?:of|among|across|checked|examined|scanned|looked at|reviewed) (?:all )?(?:your |our |the )?$
""")
_NONE = any_of(r"""
    (?:no\W+)?(?:(?:no|none|nothing|nope)\W*$|all clear|none|no(?!,)|zero|nothing
    |there (?:are|is) no(?:ne)?|(?:you|we) have no|i found no(?:ne|thing)?)
""")
# "Based on the query, we can see that" says nothing of the things that are then counted.
_ATTRIBUTION = re.compile(
    r"(?i)^(?:(?:based on|according to|going by|looking at|from) (?:[\w'-]+ ){0,3}"
    r"(?:quer(?:y|ies)|results?|rows|evidence|graph|data|analysis|output)\b[^,]{0,60}, )?"
    r"(?:(?:we|i|it|you) (?:can )?(?:be )?(?:seen?|identify|determined?|concluded?|found) that "
    r"|(?:the|this) (?:query|results?|graph|data|analysis) (?:shows?|indicates?|found) that )?"
)
_NEGATED = any_of(r"not|no|without|lack\w*|private|un\w+ed|\w+n't|disabled|off|missing")
_FRAMING = frozenset(
    terms("""yes total found only exactly just overall graph result row query returned following
        looks like seem appear about around roughly approximately nearly almost currently
        allow permit access accessible enabled configured attached registered still anyone
        lack missing disabled resource match none nothing clear zero good news count number""")
)


class WrongCount(NamedTuple):
    phrase: str
    evidence: Evidence


def wrong_counts(sentences: Sequence[Sentence], grounds: Grounds) -> Iterator[WrongCount]:
    figures = {evidence.id: Figures(evidence) for evidence in grounds.evidence}

    def cited_by(sentence: Sentence) -> list[Figures]:
        return [figures[id_] for id_ in dict(sentence.citations) if id_ in figures]

    has_several = sum(len(COUNT.findall(sentence.text)) for sentence in sentences) > 1
    for sentence in dict.fromkeys(sentences):
        cited = cited_by(sentence)
        # Further down, a count may be of a part that a heading or an earlier sentence picked out.
        is_opening = sentence == sentences[0]
        used = cited or [figures[evidence.id] for evidence in grounds.used]
        if not used or not (cited or sentence.asserts) or sentence.text.endswith("?"):
            continue
        if len(used) == 1 and _contradicts(sentence, used[0], grounds):
            yield WrongCount(sentence.text, used[0].evidence)
        for share in wrong_shares(sentence, [*figures.values()], grounds):
            yield WrongCount(share, used[0].evidence)
        for count in counts_in(sentence, grounds):
            own = cited_by(count.clause) if count.noun else []
            sources = own if _are_about(own, count, grounds, strictly=True) else used
            if not _are_about(sources, count, grounds):
                if not cited:
                    continue  # It counts other things, and `claims` judges whether they were read.
                sources = [*figures.values()]  # One citation may close a sentence about several.
            if _is_the_whole(count, sources, has_several=has_several):
                continue
            among = sources if cited else [*figures.values()]
            if is_opening and len(among) == 1 and _is_of_every_row(count, among[0], grounds):
                is_given = any(each.value in among[0].of_all(count.noun) for each in count.readings)
            else:
                is_given = any(_is_given(each, sentence, among, grounds) for each in count.readings)
            if not (is_given and _whole_is_given(count, [*figures.values()], grounds)):
                yield WrongCount(count.phrase, sources[0].evidence)


def _contradicts(sentence: Sentence, source: Figures, grounds: Grounds) -> bool:
    """Return True for "none", "some" or "all" where the evidence shows otherwise."""
    text = _unattributed(sentence.text)
    some = _SOME.match(text)
    if some and source.evidence.basis.status == "none":
        claim = text[some.end() :]
        is_as_asked = _content(claim) and _content(claim) <= _content(grounds.question)
        return bool(is_as_asked) and not _turns_round(claim, grounds.question)
    return _denies_rows(sentence, source.evidence, grounds) or any(
        clause.asserts and sweeps_wrongly(clause, source) for clause in sentence.clauses
    )


def _are_about(
    sources: list[Figures], count: StatedCount, grounds: Grounds, strictly: bool = False
) -> bool:
    kinds = kinds_in(words(count.noun))[-1:]
    reads = grounds.reads_of(each.evidence for each in sources)
    return bool(sources) and bool(kinds or not strictly) and all(map(reads.covers_kind, kinds))


def _is_given(
    count: StatedCount, sentence: Sentence, sources: list[Figures], grounds: Grounds
) -> bool:
    exact = counts_by_column(count, sources[0], grounds.question) if len(sources) == 1 else None
    if exact is not None and not _OF_A_PART.search(sentence.text):
        return count.value in exact
    # "Two of those are public" may count a part that an earlier sentence picked out.
    if exact is not None and count.value > max(exact):
        return False
    given = []
    for each in reversed(sources):
        given.append(each.for_count(count, sentence))
        if count.value in given[-1]:
            return True
    if len(sources) > 1 and count.value in Figures.combined(sources):
        return True
    narrows = _narrows(count.clause.text, sentence, sources, grounds)
    if count.whole is not None and any(count.whole - count.value in found for found in given):
        return narrows  # "18 of 21 are private" follows from 3 public ones.
    if any(each.is_tally_of(count.clause) for each in sources):
        return False
    # A model may count the rows that meet some further test, which Seizu cannot repeat.
    most = sum(each.size(count.noun) for each in sources)
    if len(sources) > 1 and count.whole == _examined(sources):
        most = count.whole
    tables = (each for each in sources if narrows or len(each.evidence.columns) > 2)
    if any(count.value in each.subtotals for each in tables):
        return True
    return (narrows or count.whole == most) and count.value <= most


def _is_of_every_row(count: StatedCount, source: Figures, grounds: Grounds) -> bool:
    """Return True if it counts what the query selected, so that no part of the rows will do."""
    evidence, coverage, clause = source.evidence, source.evidence.coverage, count.clause
    if not (coverage and coverage.matched and coverage.matched < (coverage.examined or 0)):
        return False
    if source.is_aggregated or not source.is_main(count.noun):
        return False
    asked = f"{grounds.question} {COUNT.sub(' ', _claim_of(clause.text))}"
    if _narrows(clause.text, clause, [source], grounds) or tells_rows_apart(asked, source):
        return False
    if _is_filtered_for(asked, evidence):
        return True
    # A saved query has the same columns for every question, so one that is not named tells nothing.
    is_saved = evidence.tool != "graph__query"
    return is_saved and (count.whole == coverage.examined or not source.names_rows(clause))


def _is_the_whole(count: StatedCount, sources: list[Figures], *, has_several: bool) -> bool:
    """Recognise the 21 of "half of your 21 buckets" and "you have 21 buckets, and 3 are public"."""
    coverages = (each.evidence.coverage for each in sources)
    if count.whole or not any(each and each.examined == count.value for each in coverages):
        return False
    before = count.clause.text.partition(count.phrase)[0]
    says_no_more = all(map(_is_a_thing, _content(COUNT.sub(" ", count.clause.text))))
    has_a_part = has_several or "total" in count.clause.text.lower()
    return bool(_OF_THE_WHOLE.search(before)) or (says_no_more and has_a_part and bool(count.noun))


def _is_a_thing(term: str) -> bool:
    subject = Subject.of(term)
    return bool(subject.kinds or subject.providers or term == "iam")


def _whole_is_given(count: StatedCount, sources: list[Figures], grounds: Grounds) -> bool:
    if count.whole in (None, _examined(sources)) or any(count.whole in e.all for e in sources):
        return True
    kinds = set(kinds_in(words(count.noun))) or grounds.reads.subject.kinds
    every = {each.count for each in grounds.schema.labels.values()}
    return count.whole in (grounds.label_counts(kinds) if kinds else every)


def _examined(sources: list[Figures]) -> int:
    coverages = (each.evidence.coverage for each in sources)
    return sum(coverage.examined or 0 for coverage in coverages if coverage)


def _narrows(clause: str, sentence: Sentence, sources: list[Figures], grounds: Grounds) -> bool:
    """Return True if the clause says more of its things than the question and the query did."""
    claim = _claim_of(clause)
    is_later_clause = not sentence.text.startswith(clause[:20]) or len(COUNT.findall(claim)) > 1
    if _OF_A_PART.search(claim) or is_later_clause or not COUNT.search(claim):
        return True
    asked = grounds.reads_of(each.evidence for each in sources).asked_for
    known = f"{grounds.question} {words(asked)}"
    said = _content(COUNT.sub(" ", claim)) - _content(known)
    return bool(
        Subject.of(claim).qualities - Subject.of(known).qualities
        or not all(Subject.of(term).is_known for term in said)
        or _turns_round(claim, grounds.question)
    )


def _claim_of(clause: str) -> str:
    """Return what a clause says of its things, without the list of them that follows."""
    return _unattributed(re.split(r"(?i):\s(?!\d)|—(?! \d)|[(;]|, (?:namely|including)", clause)[0])


def _unattributed(text: str) -> str:
    return _ATTRIBUTION.sub("", text, count=1)


def _content(text: str) -> set[str]:
    return set(map(plain, terms(text))) - set(map(plain, _FRAMING)) - {""}


def _turns_round(claim: str, question: str) -> bool:
    return bool(_NEGATED.search(claim)) != bool(_NEGATED.search(question))


def _denies_rows(sentence: Sentence, evidence: Evidence, grounds: Grounds) -> bool:
    """Return True for "none" over rows that a filter chose for the very quality that it denies."""
    text = _unattributed(sentence.text)
    opening, coverage = _NONE.match(text), evidence.coverage
    if not opening or sentence.is_item or _OF_A_PART.search(sentence.text):
        return False
    if evidence.basis.status != "rows" or not (coverage and coverage.matched and coverage.examined):
        return False
    rest = text[opening.end() :]
    claim = rest if _content(rest) else grounds.question
    return (
        coverage.matched < coverage.examined
        and _is_filtered_for(claim, evidence)
        and not _turns_round(claim, grounds.question)
    )


def _is_filtered_for(claim: str, evidence: Evidence) -> bool:
    """Return True if the query chose its rows by every quality that the claim speaks of."""
    subject = Subject.of(claim)
    noun = evidence.coverage.noun if evidence.coverage else ""
    filters = re.split(r"(?i)\bRETURN\b", evidence.query or "")[0]
    chosen_for = Subject.of(f"{filters} {evidence.tool} {evidence.arguments.get('name', '')}")
    return (
        bool(subject.qualities)
        and subject.qualities <= chosen_for.qualities
        and subject.kinds <= set(kinds_in(words(noun)))
        and all(Subject.of(term).is_known for term in _content(claim))
    )
