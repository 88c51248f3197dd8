"""The grounds of an answer are all that it may draw on."""

import re
from collections.abc import Iterable, Sequence, Set

from msgspec import Struct

from seizu_core.evidence.identifiers import held_text
from seizu_core.evidence.relevance import Reads
from seizu_core.evidence.subjects import kinds_in, words
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.types.results import Evidence
from seizu_core.util.caching import cached
from seizu_core.util.text import strings_in

_ANY_THING = frozenset(
    "resource asset row result match workload estate environment infrastructure path".split()
)


class Grounds(Struct, frozen=True, dict=True):
    question: str
    schema: GraphSchema
    used: Sequence[Evidence]
    """The answer rests on these. A rewording has those of the answer before."""
    evidence: Sequence[Evidence]
    """This is everything that was read, in this turn and in earlier ones."""
    said: Sequence[str] = ()
    """The user has written or piped in these texts."""
    vocabulary: Sequence[str] = ()
    """These calls and results vouch for a name, but not for an id or an address."""
    has_read: bool = True
    """This is False if this turn has read nothing, and its answer cites nothing."""
    has_input: bool = False
    """This is True if the user supplied text or an image, which an answer may describe."""

    @cached
    def reads(self) -> Reads:
        return Reads([each for each in self.evidence if each.is_finding], self.schema)

    def reads_of(self, evidence: Iterable[Evidence]) -> Reads:
        """Work out what some evidence is about once, however many sentences cite it."""
        by_id = {each.id: each for each in evidence}
        return self._reads.setdefault(tuple(by_id), Reads([*by_id.values()], self.schema))

    @cached
    def _reads(self) -> dict[tuple[str, ...], Reads]:
        return {}

    @cached
    def facts(self) -> str:
        """Return the text that vouches for anything: rows, and the user's own words."""
        facts: list[object] = [*self.said]
        for each in self.evidence:
            facts += [each.rows, [warning.suggestions for warning in each.warnings]]
            facts.append(each.coverage.gaps if each.coverage else [])
            if each.kind != "cypher":
                facts.append(each.detail)
            # A value that a query matched on is shown by its rows. One that matched nothing is not.
            if each.kind in ("cypher", "analysis") and each.basis.status == "rows" and each.rows:
                facts += [each.query, each.params, each.arguments]
        return held_text(facts)

    @cached
    def values(self) -> set[str]:
        """Return each text in the rows that were found in the graph, in lower case."""
        rows = [each.rows for each in self.evidence if each.kind in ("cypher", "analysis")]
        return set(map(str.lower, strings_in(rows)))

    def things_in(self, text: str) -> list[str]:
        """Return the kinds of things that the text names, those of this graph's labels too."""
        plain = words(text)
        own = (re.sub(r"ies$", "y", word).removesuffix("s") for word in plain.split())
        return kinds_in(plain) or [word for word in own if word in self._own_nouns]

    def label_counts(self, kinds: Set[str]) -> set[int]:
        """Return how many nodes each label of these kinds has, which the model was told."""
        labels = self.schema.labels.items()
        return {each.count for name, each in labels if kinds & set(kinds_in(words(name))[-1:])}

    @cached
    def _own_nouns(self) -> frozenset[str]:
        heads = (words(label).rpartition(" ")[2] for label in self.schema.labels)
        return _ANY_THING | {head.removesuffix("s") for head in heads if len(head) > 2}
