"""This module finds the names of things in an answer that no evidence holds.

A name has no fixed shape, so it is known by its company: it stands among names that the rows do
hold, or it looks like one of them, or the sentence calls it a bucket.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from seizu_core.evidence.identifiers import IDENTIFIER, holds, reads_as_a_name
from seizu_core.evidence.prose.grounds import Grounds
from seizu_core.evidence.prose.phrases import any_of
from seizu_core.evidence.prose.sentences import Sentence
from seizu_core.evidence.subjects import Subject, kinds_in, words
from seizu_core.util.caching import cached

_MARKED = re.compile(r"`([^`\s]{3,200})`|[\"“]([^\"“”`]{3,60})[\"”]")
_TOKEN = re.compile(r"(?<![\w@/:.-])\w[\w@/.-]{1,200}\w(?![\w:@*(-])")
_SEPARATOR = re.compile(r",? and |,? or |, | & ")
_FULL_NAME = r"[A-Z][a-z]+ [A-Z][a-z]+"
_PERSON = re.compile(rf"(?:^|(?<=and )|(?<=, ))({_FULL_NAME})(?= (?:is|are|has|have)\b|,| and )")
_CALLED = re.compile(r"\b[Tt]he ([a-z]+) `?([A-Z]\w*[a-z\d][A-Z]\w+)")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TECHNICAL = any_of(r"""
    [a-z]{2}(?:-gov)?-[a-z]+-\d[a-z]?$|[\dx.,/-]+[a-z]{0,3}$|\d+-[a-z]+(?:-old)?$|e\d+$
    |(?:sha|aes|rsa|tls|utf|iso|soc|pci|fips|nist|rfc|cis|cwe|http|oauth|log4j|imds|ipv|tier|level
    |layer|port|step|day|phase|priority)v?-?[\d.]*(?:-\w+)*$
""")
# A row that holds `public-web` does not make "public-read" a name.
_ENGLISH_PREFIXES = frozenset(
    """public private read write cross high low long short full self multi third internet world
    default open admin service security access instance bucket user role data aws all any no non
    key end server root""".split()
)
_NO_NAMES = any_of(r"""
    others?|more|etc|none|all|both|total|yes|no|n/a|unknown|it|they|the|an?|its|their|so|which|that
    |is|are|has|have|not|one|two|three|with|in|on
""")
_INTRODUCES = any_of(r"(?:including|namely|among them|such as|e\.g\.),?$")
_ALIKE = 75
_MOST_COMPARED = 5000


def unheld_names(sentences: Sequence[Sentence], grounds: Grounds) -> list[str]:
    finder = _Finder(grounds)
    found = [name for sentence in sentences for name in finder.in_sentence(sentence)]
    return [*found, *finder.in_lists(sentences)]


class _Finder:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds
        self._known = "\n".join([grounds.facts, *grounds.vocabulary]).lower()

    def in_sentence(self, sentence: Sentence) -> Iterator[str]:
        for clause in sentence.clauses:
            text = IDENTIFIER.sub("…", clause.text)
            if clause.makes_up_an_example:
                continue
            asserts = clause.asserts or bool(clause.citations and not clause.is_advice)
            marked = [code or quoted for code, quoted in _MARKED.findall(text)]
            bare = _TOKEN.findall(re.sub(r"`[^`]*`", " ", text))
            for name in dict.fromkeys([*marked, *filter(_is_name_shaped, bare)]):
                if self._is_held(name):
                    continue
                if (
                    asserts and (self._is_alike(name) or _is_called_a_thing(name, text, sentence))
                ) or (self._has_our_prefix(name) and _is_acted_on(name, text)):
                    yield name
            if asserts:
                for noun, name in _CALLED.findall(text):
                    if self._grounds.things_in(noun) and not self._is_held(name):
                        yield name
            if asserts and self._has_people:
                yield from (name for name in _PERSON.findall(text) if self._is_a_stranger(name))
            if asserts and not sentence.cells:
                for stretch in re.split(r": |[()]|\b(?:including|such as|e\.g\.,?) ", text):
                    yield from self._odd_ones(_SEPARATOR.split(stretch), in_prose=True)

    def in_lists(self, sentences: Sequence[Sentence]) -> Iterator[str]:
        """Look down each list, and down the first column of each table."""
        columns: dict[tuple[int, str], list[str]] = defaultdict(list)
        block = 0
        for sentence in sentences:
            block += not (sentence.is_item or sentence.goes_on_an_item)
            for heading, cell in sentence.cells[:1]:
                columns[block, heading].append(Sentence(cell).text)
            if sentence.is_item and not sentence.cells:
                columns[block, ""].append(re.split(r": | [—–(-]", sentence.text)[0])
        for items in columns.values():
            yield from self._odd_ones(items, in_prose=False)

    def _odd_ones(self, items: list[str], in_prose: bool) -> Iterator[str]:
        """Yield the items that no row holds, if others beside them are values of the rows."""
        names = [_bare(item) for item in items]
        if in_prose and names:  # The first and the last item carry the rest of the sentence.
            names[0] = _bare(_edge(items[0], -1))
            names[-1] = _bare(_edge(items[-1], 0))
        peers = {name for name in names if name.lower() in self._values}
        for item, name in zip(items, names, strict=True):
            if not (peers and name) or "…" in name or self._is_held(name) or _NO_NAMES.match(name):
                continue
            is_marked = name in {code or quoted for code, quoted in _MARKED.findall(item)}
            # A plain word is a name only if nearly all of its company are plain names too.
            is_word = name.isalpha() and not Subject.of(name).qualities and not _is_participle(name)
            is_single = is_word and len(peers) > 1 and len(peers) + 2 >= len(names)
            has_peers_shape = any(_shape(name) == _shape(peer) for peer in peers)
            is_odd = " " not in name and _is_name_shaped(name) and not _is_english(name)
            if has_peers_shape and (is_marked or is_odd or is_single):
                yield name

    def _is_held(self, name: str) -> bool:
        """Return True if the evidence has the name, also as a plural or with a version."""
        if name.endswith(("…", "...")):
            return name.rstrip("….").lower() in self._known
        parts = re.split(r"[@:=]|(?<=\w)/(?=\w+$)", name.rstrip(".,"))
        forms = {
            name,
            name.removesuffix("s"),
            name.removeprefix("v"),
            *(name.replace("-", gap) for gap in (" ", "_", "")),
        }
        return (
            any(holds(self._known, form) for form in forms)
            or bool(_TECHNICAL.match(name))
            or (len(parts) > 1 and all(holds(self._known, part) for part in parts))
        )

    def _is_alike(self, name: str) -> bool:
        from rapidfuzz import fuzz, process

        if " " in name or not _is_name_shaped(name):
            return False
        lower = name.lower()
        if _UUID.fullmatch(lower) or self._has_our_prefix(name):
            return True
        if _is_english(name):
            return False
        ending = lower[lower.rfind("-") :] if "-" in lower else " "
        if sum(value.endswith(ending) for value in self._shaped) > 1 and not ending[1:].isdigit():
            return lower == name  # One more `…-role` among roles.
        is_numbered = re.fullmatch(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*-\d+", name)
        near = process.extractOne(lower, self._shaped, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        # A value may be given in part, as a host's name without its domain.
        return bool(is_numbered or (near and lower not in near[0]))

    def _is_a_stranger(self, name: str) -> bool:
        is_a_term = Subject.of(name).is_known or _NO_NAMES.match(name)
        return not (is_a_term or any(holds(self._known, word) for word in name.split()))

    @cached
    def _has_people(self) -> bool:
        cells = (cell for each in self._grounds.used for row in each.rows[:50] for cell in row)
        return sum(bool(re.fullmatch(_FULL_NAME, str(cell))) for cell in cells) > 1

    def _has_our_prefix(self, name: str) -> bool:
        prefix = re.match(r"[a-z][a-z0-9]+[-/]", name.lower())
        if not prefix or prefix[0][:-1] in _ENGLISH_PREFIXES or _is_participle(name):
            return False
        return any(value.startswith(prefix[0]) for value in self._shaped)

    @cached
    def _values(self) -> set[str]:
        """Return the texts in the rows, each as a whole."""
        return {
            text
            for text in self._grounds.values
            if 2 < len(text) <= 200 and not _NO_NAMES.fullmatch(text)
        }

    @cached
    def _shaped(self) -> list[str]:
        return sorted(text for text in self._values if " " not in text)[:_MOST_COMPARED]


def _is_name_shaped(token: str) -> bool:
    return bool(re.search(r"\w[-_/.]\w|[A-Za-z]\d", token)) and any(map(str.isalpha, token))


def _is_english(name: str) -> bool:
    """Return True for "internet-facing" and "up-to-date", but not for "scratchy-ipad"."""
    first = re.split("[-/]", name.lower())[0]
    if not re.fullmatch(r"[A-Za-z][a-z]*(?:[-/][a-z]+)+", name):
        return False
    return first in _ENGLISH_PREFIXES or not reads_as_a_name(name.lower(), {first})


def _is_participle(name: str) -> bool:
    return name.endswith(("ed", "ing", "able", "ible", "only", "wide", "level", "specific"))


def _shape(name: str) -> tuple[bool, bool, bool]:
    return " " in name, "@" in name, name[0].isupper()


def _bare(item: str) -> str:
    return re.sub(r"\s*\(.*", "", item).strip(' `*_"“”.')


def _edge(item: str, index: int) -> str:
    """Return the name at one end of a stretch of prose."""
    parts = re.findall(r"`[^`]+`|[\"“][^\"“”]+[\"”]|\S+", re.sub(r"\s*\([^)]*\)", "", item))
    edge = parts[index] if parts else ""
    goes_on = index == 0 and len(parts) > 1 and parts[1] not in ("is", "are", "has", "have")
    return "" if goes_on and edge.isalpha() else edge


def _is_called_a_thing(name: str, text: str, sentence: Sentence) -> bool:
    """Tell "the bucket `payroll`" from a setting or a package in backticks."""
    text = re.sub(r'["“”]', "`", text) if _is_name_shaped(name) else text
    if f"`{name}`" not in text or re.search(r"[:=*]|^[a-z]+[A-Z]|^[a-z]+(?:_[a-z]+)+$", name):
        return False
    before, _, after = (part.strip("` ") for part in text.partition(f"`{name}`"))
    if re.search(r"\b(?:named|called)$", before):
        return True
    if sentence.citations and _INTRODUCES.search(before):
        return not (_is_english(name) or after.startswith("-"))
    beside = [*before.split()[-1:], *after.strip(".").split()[:1]]
    if any(word.isalpha() and kinds_in(words(word)) for word in beside):
        return True
    opens = re.fullmatch(r"(?i)(?:yes|no|only|just|\W)*", before)
    is_the_answer = re.search(r"(?::|\b(?:is|are|in the))$", before) and len(after.split()) <= 2
    is_listed = re.search(r"…,?$", before)
    return bool(sentence.citations and (opens or is_the_answer)) or bool(is_listed)


def _is_acted_on(name: str, text: str) -> bool:
    """Return True if advice acts on the name, and does not propose it as a new one."""
    before = text.partition(name)[0].strip("` ")
    return not re.search(
        r"(?i)\b(?:create|new|rename|call it)\b|\b(?:to|on|as|use|the|an?)$", before
    )
