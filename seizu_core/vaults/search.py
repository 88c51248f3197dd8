"""Search vaults by keyword and by meaning, and fuse the two rankings."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Literal, TypeAlias

from msgspec import Struct

from seizu_core.store.database import Database
from seizu_core.tools.context import Account
from seizu_core.types.names import DEMO_VAULT
from seizu_core.types.results import QueryWarning
from seizu_core.util.errors import SeizuError, UsageError
from seizu_core.util.heavy_work import in_thread
from seizu_core.util.text import shorten
from seizu_core.vaults.demo import fill_demo
from seizu_core.vaults.documents import Documents, StoredPassage
from seizu_core.vaults.entities import exact_identifiers, mentions
from seizu_core.vaults.semantic_index import SemanticIndex
from seizu_core.vaults.terms import phrase_of, phrases_of
from seizu_core.vaults.text_index import text_index
from seizu_core.vaults.vaults import Vault, filter_for

Mode: TypeAlias = Literal["hybrid", "keyword", "meaning"]
MAX_QUERY_CHARS = 2000  # Limit (vaults): A search of over {} characters is refused.
MOST_HITS = 50  # Limit (vaults): A search ignores the hits of each ranking past the first {}.
_RANK_OFFSET = 10
"""This is the k of reciprocal rank fusion. The usual 60 suits lists far longer than these."""
_EMBEDDED_IN_PASSING = 128
_CANDIDATES = (200, 2000, 20_000)


class Hit(Struct, frozen=True):
    passage: StoredPassage
    score: float


class Searcher:
    def __init__(
        self, database: Database, index: SemanticIndex, vaults: Sequence[Vault], payer: Account
    ) -> None:
        self.documents = Documents(database)
        self.scope = filter_for(vaults)
        self.warnings: list[QueryWarning] = []
        self._partly_searched: set[str] = set()
        self._text_index = text_index(database)
        self._semantic_index = index
        self._vaults = vaults
        self._payer = payer
        if DEMO_VAULT in self.scope.vault_ids:
            fill_demo(database)

    async def search(self, query: str, limit: int, mode: Mode = "hybrid") -> list[Hit]:
        if not query.strip() or len(query) > MAX_QUERY_CHARS:
            raise UsageError(f"A search needs 1 to {MAX_QUERY_CHARS:,} characters.")
        scores: dict[int, float] = defaultdict(float)
        rankings = []
        if mode != "keyword" and (nearest := await self._by_meaning(query)):
            rankings.append(nearest)
        if mode != "meaning":
            # Heavy work is bounded, so one user's searches cannot take every connection.
            best = await in_thread(self._text_index.best, phrases_of(query), self.scope, MOST_HITS)
            rankings.append(best)
            await in_thread(self._favour_exact, exact_identifiers(query), scores)
        for ranking in rankings:
            for rank, id_ in enumerate(ranking):
                scores[id_] += _RANK_OFFSET / (_RANK_OFFSET + rank) / len(rankings)
        passages = self.documents.passages(self.scope, scores)
        hits = [Hit(each, scores[id_] * self._freshness(each)) for id_, each in passages.items()]
        return sorted(hits, key=lambda hit: (-hit.score, hit.passage.id))[:limit]

    def mentioning(self, name: str, enough: int) -> list[StoredPassage]:
        """Return the passages that hold the whole name: web-01 is not in web-01-old."""
        phrase = phrase_of(name)
        for most in _CANDIDATES:
            ids = self._text_index.best([phrase] if phrase else [], self.scope, most)
            by_id = self.documents.passages(self.scope, ids)
            found = [p for id_ in ids if (p := by_id.get(id_)) and mentions(p.in_context, name)]
            if len(found) >= enough or len(ids) < most:
                return found
        self._partly_searched.add(name)
        message = f"Only {most:,} of the passages that may mention {shorten(name, 100)} were read."
        self.warnings.append(QueryWarning(code="unchecked", message=message))
        return found

    def warn_of_absence(self, name: str) -> None:
        if name not in self._partly_searched:
            message = f"No document in these vaults mentions {shorten(name, 100)}."
            self.warnings.append(QueryWarning(code="value_not_found", message=message))

    def _favour_exact(self, names: list[str], scores: dict[int, float]) -> None:
        """Score passages so that holding all the identifiers outweighs leading every ranking."""
        for name in names:
            if not (found := self.mentioning(name, MOST_HITS)):
                self.warn_of_absence(name)
            for passage in found:
                scores[passage.id] += 1.01 / len(names)

    async def _by_meaning(self, query: str) -> list[int]:
        ids, index, payer = self.scope.vault_ids, self._semantic_index, self._payer
        fetch = index.may_download and ids != (DEMO_VAULT,)
        try:
            await index.catch_up(ids, _EMBEDDED_IN_PASSING, payer, fetch)
            found = await index.nearest(query, self.scope, MOST_HITS, payer)
        except SeizuError as error:
            message = f"This search was by keyword only, so other wording is missed. {error}"
            self.warnings.append(QueryWarning(code="keyword_only", message=message))
            return []
        if index.pending(ids, 1):
            message = "Some passages were searched by keyword only. Run `seizu vault reindex`."
            self.warnings.append(QueryWarning(code="keyword_only", message=message))
        return found

    def _freshness(self, passage: StoredPassage) -> float:
        """Return the factor for a passage's age. It is at least 0.5, so old ones are found too."""
        if len(self._vaults) > 1 or not (half_life := self._vaults[0].recency_half_life_days):
            return 1
        today = min(datetime.now(UTC).date(), date.fromisoformat(self.scope.as_of))
        days = max((today - date.fromisoformat(passage.dated)).days, 0)
        return float(0.5 + 0.5 * 0.5 ** (days / half_life))
