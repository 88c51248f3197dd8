"""Find saved queries, skills and tools by what an analyst would type."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeAlias

from seizu_core.util import search_terms as wording
from seizu_core.util.disk_cache import cached
from seizu_core.util.heavy_work import threaded
from seizu_core.util.search_terms import plain, terms, without_identifiers

Wording: TypeAlias = tuple[list[str], list[str], str]
"""A document is indexed by its phrasings, its keywords and its description."""

_WORTH_CACHING = 50


class IndexEntry(NamedTuple):
    phrasings: list[list[str]]
    """These are the terms of the name and of each example."""
    keywords: list[str]
    mentions: dict[str, int]
    """This counts how often each term occurs, negated or not, in all of the wording."""


class SearchIndex:
    def __init__(self, documents: Mapping[str, Wording], cache: Path | None = None) -> None:
        worth_it = len(documents) >= _WORTH_CACHING
        self.entries = _cached(documents, cache) if cache and worth_it else _entries(documents)
        self._spread = Counter(chain.from_iterable(e.mentions for e in self.entries.values()))
        self._phrasings: dict[str, list[tuple[set[str], float]]] = {}

    @threaded
    def search(self, text: str, limit: int) -> list[str]:
        """Return the ids that share the most telling words with `text`, the best first."""
        wanted = {term: self.weight(term) for term in terms(without_identifiers(text))}
        weights = [(plain(term), weight) for term, weight in wanted.items()]
        shared = {id_: _shared(weights, entry.mentions) for id_, entry in self.entries.items()}
        scored: list[tuple[float, str]] = []
        for id_ in sorted(filter(shared.get, shared), key=lambda id_: -shared[id_]):
            if len(scored) >= limit and 2 * shared[id_] < -scored[limit - 1][0]:
                break  # Closeness can at most double a score.
            scored = sorted([*scored, (-shared[id_] * (1 + self._closeness(wanted, id_)), id_)])
            del scored[limit:]
        return [id_ for _, id_ in scored]

    def weight(self, term: str) -> float:
        """Return a term's weight, which is higher if fewer entries use it."""
        return math.log(1 + len(self.entries) / max(1, self._spread[plain(term)]))

    def _closeness(self, wanted: Mapping[str, float], id_: str) -> float:
        """Return the largest share of one of the entry's phrasings that the search covers."""
        if id_ not in self._phrasings:
            phrasings = map(set, self.entries[id_].phrasings)
            self._phrasings[id_] = [(p, sum(map(self.weight, p)) or 1) for p in phrasings]
        return max(
            sum([weight for term, weight in wanted.items() if term in phrasing]) / total
            for phrasing, total in self._phrasings[id_]
        )


def _shared(weights: list[tuple[str, float]], mentions: Mapping[str, int]) -> float:
    return sum([weight * n / (n + 1) for term, weight in weights if (n := mentions.get(term))])


@threaded
def _entries(documents: Mapping[str, Wording]) -> dict[str, IndexEntry]:
    entries = {}
    for id_, (texts, words, description) in documents.items():
        phrasings = [terms(text) for text in texts]
        keywords = sorted({term for word in words for term in terms(word)})
        every = [*keywords, *set(terms(description)), *chain.from_iterable(phrasings)]
        entries[id_] = IndexEntry(phrasings, keywords, Counter(map(plain, every)))
    return entries


def _cached(documents: Mapping[str, Wording], path: Path) -> dict[str, IndexEntry]:
    """Return the entries from a cache, since making a thousand takes longer than start-up."""
    rules = [Path(file).read_bytes() for file in (wording.__file__, __file__)]
    return cached(
        path,
        [*rules, json.dumps(documents).encode()],
        lambda: _entries(documents),
        lambda saved: {id_: IndexEntry(*parts) for id_, parts in saved.items()},
    )
