"""This module finds the numbers that count things, and not ports, days or versions."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.evidence.identifiers import IDENTIFIER
from seizu_core.evidence.prose.grounds import Grounds
from seizu_core.evidence.prose.phrases import any_of
from seizu_core.evidence.prose.sentences import Sentence
from seizu_core.evidence.subjects import kinds_in, words

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_DIGITS = r"\d{1,3}(?:,\d{3})+|\d{1,9}"
NUMBER = (
    rf"(?:{_DIGITS}|(?:{'|'.join(_TENS)})(?:-(?:{'|'.join(UNITS[1:10])}))?"
    rf"|{'|'.join(reversed(UNITS))}|(?<!half )a dozen)"
)
COUNT = re.compile(
    rf"(?i)(?<![\w./:#$~≈<>=–-])(?P<number>{NUMBER})(?![\w%/+–-]|[.:,]\d)"
    rf"(?: (?:out )?of (?:the |your |our |all |those |these )?(?P<whole>{NUMBER})(?![\w%/-]))?"
)
_IS_NO_COUNT_AFTER = any_of(r"""
    (?:ports?|tcp|udp|version|v|rows?|steps?|lines?|pages?|sections?|level|tier|uid|score|cvss|than
    |over|under|least|most|to|not|top|first|last|no|next|another
    |the other|this|that|each|every|which|since|in|on|from|between|or|\d+,? and|\d+,) $
""")
_IS_A_SETTING = any_of("ports?|version|score|cvss|priority|level|tier")
_HEDGE = any_of(r"(?:about|around|roughly|approximately|nearly|almost) $")
_OUT_OF = re.compile(r"(?<![\w./:-])(\d{1,6})/(\d{1,6})(?![\w/-]|\.\d)")
_AFTER_ITS_NOUN = re.compile(r"(?P<noun>(?:\w+ ){0,3}\w+s) \((?P<number>\d{1,6})\):?")
_MOST_ROUGH = 1000
"""Each number near a rough count is tried, so a greater one is taken at its word."""
_NAMES_WITH_A_NUMBER = ("windows", "ubuntu", "python", "java", "soc", "iso")
_ENDS_THE_NOUN = re.compile(
    r"(?i)[,.;:()!?|]|\b(?:is|are|was|were|has|have|had|do|does|can|in|on|at|to|of|for|from|with"
    r"|without|that|which|and|or|but|the|an?|ago|old|across|each)\b"
)
_MEASURE = any_of(r"""
    percent|[kmgt]i?b|bits?|bytes?|more|additional|vcpus?|(?:second|minute|hour|day|week|month|year
    |hop|time|step|way|thing|reason|option|point|issue|risk|problem|type|kind|factor)s?
""")
_STANDS_ALONE = re.compile(r"(?i)\s*(?:$|[.,:;)—]|(?:of them|in total|are|is|have|has|were|and)\b)")
_OPENS_A_COUNT = re.compile(
    r"(?i)(?:^|\b(?:yes|are|is|has|have|found|total|count|only|just|exactly|all)\W+)$"
)
_NEXT_CLAUSE = re.compile(
    rf"(?i)(?:;|,? and|, but|, while|,)(?= (?:[\w`-]+ (?:has|have) |only |all )?\**{NUMBER}\b)"
)


class StatedCount(Struct, frozen=True):
    value: int
    noun: str
    """This is empty in "there are three"."""
    phrase: str
    clause: Sentence
    """The count is in this part of the sentence, with the citation that follows it."""
    whole: int | None = None
    """This is the 21 of "3 of 21 buckets"."""
    is_rough: bool = False

    @property
    def readings(self) -> list["StatedCount"]:
        """Return the exact counts that it may stand for, which are several for "about 20"."""
        slack = max(1, self.value // 5) if self.is_rough else 0
        values = range(self.value - slack, self.value + slack + 1)
        return [replace(self, value=value) for value in values]


def counts_in(sentence: Sentence, grounds: Grounds) -> Iterator[StatedCount]:
    if len(sentence.cells) == 2 and sentence.cells[1][0].lower() in ("value", "result"):
        (_, label), (_, value) = sentence.cells
        sentence = Sentence(f"{label}: {value}", is_item=True)
    heading_count = _AFTER_ITS_NOUN.fullmatch(sentence.text)
    if heading_count and grounds.things_in(noun := heading_count["noun"]):
        sentence = Sentence(f"{heading_count['number']} {noun}", sentence.is_item)
    for heading, written in sentence.cells:
        cell = Sentence(written).text
        is_tally = re.search(r"(?i)\b(?:count|number|total)\b", heading) or (
            heading.lower().endswith("s") and kinds_in(words(heading))
        )
        if is_tally and re.fullmatch(_DIGITS, cell):
            yield StatedCount(_value(cell), heading, f"{cell} {heading}", sentence)
    for clause in () if sentence.cells else _clauses(sentence):
        yield from _in_clause(clause, grounds)


def _clauses(sentence: Sentence) -> Iterator[Sentence]:
    """Split "3 buckets [E1] and 2 databases [E2]", but not "ports 22 and 3389"."""
    start = 0
    for gap in _NEXT_CLAUSE.finditer(sentence.written):
        before = sentence.written[start : gap.start()]
        if not re.search(r"\d$", before) or re.search(rf"(?i)\b(?:has|have) {NUMBER}$", before):
            yield Sentence(before, sentence.is_item)
            start = gap.end()
    yield Sentence(sentence.written[start:], sentence.is_item)


def _in_clause(clause: Sentence, grounds: Grounds) -> Iterator[StatedCount]:
    text = _without_slashes(without_quotes(clause.text), grounds)
    for found in COUNT.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        if hedge := _HEDGE.search(before):
            before = before[: hedge.start()]
        if _IS_NO_COUNT_AFTER.search(before) or _is_part_of_a_name(before, found[0], grounds):
            continue
        after = re.sub(r"(?i)^ of (?:the|your|our)\b", "", after)
        noun = " ".join(_ENDS_THE_NOUN.split(after, maxsplit=1)[0].split()[:4])
        if _MEASURE.match(noun) or re.fullmatch(r"(?:19|20)\d\d", found[0]):
            continue
        whole = _value(found["whole"]) if found["whole"] else None
        is_labelled = _is_a_label(before) and not after.strip(" .")
        is_bare = _STANDS_ALONE.match(after) and (whole or _OPENS_A_COUNT.search(before))
        if is_bare or is_labelled or grounds.things_in(noun):
            phrase = f"{found[0]} {noun}".strip()
            value = _value(found["number"])
            if not hedge or value <= _MOST_ROUGH:
                yield StatedCount(value, noun, phrase, clause, whole, is_rough=bool(hedge))


def _is_a_label(before: str) -> bool:
    """Tell "Without MFA: 18" from "Port: 5432" and "Age in days: 90"."""
    label = re.search(r"(\S+)(?::| [—–]) $", before)
    return bool(label and not (_MEASURE.match(label[1]) or _IS_A_SETTING.match(label[1])))


def without_quotes(text: str) -> str:
    """Blank out ids, code and quotations, whose numbers count nothing."""
    return IDENTIFIER.sub("…", re.sub(r"`[^`]*`|\"[^\"]*\"|“[^”]*”", "…", text))


def _without_slashes(text: str, grounds: Grounds) -> str:
    """Write "5/20" as "5 of 20" if a result is about 20 things."""
    coverages = [each.coverage for each in grounds.used if each.coverage]
    wholes = {str(n) for each in coverages for n in (each.examined, each.matched)}
    return _OUT_OF.sub(lambda f: f"{f[1]} of {f[2]}" if f[2] in wholes else f[0], text)


def _is_part_of_a_name(before: str, number: str, grounds: Grounds) -> bool:
    """Recognise "Windows 10 devices" and "Ubuntu 22 hosts"."""
    word = re.search(r"(\w+) $", before)
    if not word or not number[0].isdigit():
        return False
    is_proper = word[1][0].isupper() and word.start() > 0 and word[1] not in ("All", "Only")
    is_held = word[1][0].isupper() and f"{word[1]} {number}".lower() in grounds.facts
    return is_proper or is_held or word[1].lower() in _NAMES_WITH_A_NUMBER


def _value(number: str) -> int:
    if number[0].isdigit():
        return int(number.replace(",", ""))
    parts = number.lower().replace("a dozen", "twelve").split("-")
    return sum(20 + 10 * _TENS.index(p) if p in _TENS else UNITS.index(p) for p in parts)
