"""This module splits an answer into sentences, and tells which of them assert something."""

import re
from collections.abc import Iterator

from msgspec import Struct

from seizu_core.evidence.citations import CITATION, cited_in
from seizu_core.evidence.identifiers import FENCED
from seizu_core.evidence.prose.phrases import any_of
from seizu_core.util.caching import cached

_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
# Each sentence is searched many times over, so an endless one is read in pieces.
_STRETCH = re.compile(r".{1,1500}(?:\s|$)|.{1,1500}")
_RULE = re.compile(r"[\s|:-]+")
# A citation after the full stop still belongs to the sentence before it.
_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)([.!?]+[\"”)]*(?:\s*\[E\d[^\]]{0,80}\])*)\s+(?!\[E\d)"
)
_CLAUSE_END = re.compile(
    r"(?i);(?! ?E\d)|, (?:but|so|though|while)\b|,(?= I\b)|\s[—–]\s|\((?=(?:y?our|all|no) )"
    r"|,? and(?= (?:there (?:is|are)|you have|none of)\b)|, and(?= (?:no|all|every|y?our) )"
)
_COMMANDS = any_of(r"""
    (?:(?:then|also|next|first|finally|please|just|always|never|fix|next steps?)\W+)*
    (?:add|allow|apply|ask|attach|audit|avoid|block|change|check|close|confirm|create|delete|deny
    |disable|do not|don't|enable|encrypt|enforce|ensure|feel free|give|grant|investigate|keep|let
    |limit|look|make|migrate|monitor|move|name|patch|plan|prefer|prioriti[sz]e|put|rebuild|remove
    |replace|require|restrict|review|revoke|rotate|run|scan|see|set|start|stop|store|swap|switch
    |sync|tell|try|turn|update|upgrade|use|verify|want|to [a-z]+)
    (?![\w:-])(?!\W*(?:is|are|was|has|have)\b)
""")
_ADVISES = any_of(r"""
    should|ought|consider|recommend\w*|suggest\w*|advis\w+|best practices?|worth \w+ing
    |(?:need|want)s? to
    |you (?:can|could|may|might|must)|i (?:can|could)(?!'t| not| confirm| see)|i'll|i will|i'd
    |happy to|here to
""")
_GENERAL = any_of(r"""
    if|unless|whenever|suppose|by default|typically|usual(?:ly)?|generally|in general|commonly|often
    |normally|for example|for instance|e\.g|such as|means?|meaning|stands for|refers to
    |is an? (?:\w+ ){0,3}(?:that|which|for|of)|(?:types?|kinds?|sorts?|categories|classes) of
    |up to|at most|a maximum|quota|per (?:account|user|region|role|instance)|could(?! not)|would
    |might|can (?:have|be|hold|contain)|lets?|an attacker|attackers|rfc \d+|reserves
    |(?:^|(?<=: ))(?:which|who|what|whether|how)|(?:^|(?<=, ))an? (?:\w+ ){1,2}\w{2,}[^ais]s
""")
_ABSTAINS = any_of(r"""
    (?:can(?:no|')t|could(?: no|n')t|unable to|not able to|no way to|impossible to) (?:\w+ )?
    (?:tell|say|check|determine|answer|confirm|verify|know|query|see|be (?:determin|confirm)ed)
    |do(?:es)?(?: no|n')t (?:know|have (?:\w+ ){0,4}(?:data|information|visibility))
    |i do(?: no|n')t have access|(?:no|lacks?|without) (?:\w+ ){0,2}(?:data|information|visibility)
    (?! (?:is|was) (?:expos|leak|public))
    |graph (?:has no|lacks|holds no|contains no|does(?: no|n')t (?:have|hold|contain|include|cover))
    |(?:not|\w+n't|never) (?:been |yet )?(?:synced|ingested|collected|checked|queried|examined)
    |(?:did|have)(?: no|n')t (?:check|query|look|examine|run)
""")
_AN_EXAMPLE = any_of(r"for example|for instance|e\.g|such as|like|say")
_NEGATIVE = any_of(r"no|not|none|nothing|neither|never|zero|without|absent|\w+n't")


class Sentence(Struct, frozen=True, dict=True):
    written: str
    """This is the text as it is in the answer, with its citations."""
    is_item: bool = False
    """This is True for the start of a list's item or a table's row."""
    cells: tuple[tuple[str, str], ...] = ()
    """A table's row has each heading with its cell."""
    goes_on_an_item: bool = False

    @cached
    def text(self) -> str:
        """Return it without citations and emphasis."""
        bare = re.sub(r"\*\*|^[#>\s]+", "", CITATION.sub("", self.written))
        return re.sub(r"\s+([.,;:!?])", r"\1", " ".join(bare.split()))

    @cached
    def citations(self) -> list[tuple[str, int | None]]:
        return list(cited_in(self.written))

    @cached
    def clauses(self) -> list["Sentence"]:
        """Split "you have no public buckets, so you should be fine", which asserts its start."""
        parts = filter(str.strip, _CLAUSE_END.split(self.written))
        return [Sentence(part.strip(), self.is_item) for part in parts] or [self]

    @property
    def is_advice(self) -> bool:
        return bool(
            self.text.endswith("?") or _COMMANDS.match(self.text) or _ADVISES.search(self.text)
        )

    @cached
    def is_general(self) -> bool:
        """Return True if it says how things work, or supposes something."""
        return bool(_GENERAL.search(self.text))

    @property
    def makes_up_an_example(self) -> bool:
        """Return True for "use a range such as…", but not for "3 hosts, such as web-1 [E1]"."""
        return bool(_AN_EXAMPLE.search(self.text)) and (self.is_advice or not self.citations)

    @property
    def abstains(self) -> bool:
        return bool(_ABSTAINS.search(self.text))

    @property
    def is_negative(self) -> bool:
        return bool(_NEGATIVE.search(self.text))

    @cached
    def asserts(self) -> bool:
        return not (self.is_advice or self.is_general or self.abstains)


def sentences_of(answer: str) -> list[Sentence]:
    """Split an answer into sentences, and leave out its code blocks."""
    text = FENCED.sub("", answer).replace("’", "'")
    return list(_sentences(text.split("\n")))


def unescaped(text: str) -> str:
    return _ESCAPE.sub("", text)


def _sentences(lines: list[str]) -> Iterator[Sentence]:
    headings: list[str] = []
    for line in map(unescaped, lines):
        if not line.lstrip().startswith("|"):
            headings = []
            item = _ITEM.match(line)
            whole = _END.sub("\\1\0", line[item.end() :] if item else line).split("\0")
            parts = (piece for part in whole for piece in _STRETCH.findall(part))
            for index, part in enumerate(filter(str.strip, parts)):
                is_first = bool(item) and index == 0
                yield Sentence(part.strip(), is_item=is_first, goes_on_an_item=bool(item))
            continue
        cells = [cell.strip(" *") for cell in line.strip().strip("|").split("|")]
        if not headings:
            headings = cells
        elif not _RULE.fullmatch(line):
            pairs = tuple(zip(headings, cells, strict=False))
            yield Sentence(" | ".join(cells), is_item=True, cells=pairs)
