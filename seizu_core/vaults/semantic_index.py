"""Keep the passages' vectors in step with the embedding model, and search them."""

import asyncio
import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from seizu_core.settings import Settings
from seizu_core.store.database import Database
from seizu_core.tools.context import Account
from seizu_core.util.errors import SettingsError
from seizu_core.util.heavy_work import in_thread
from seizu_core.vaults.document_filter import DocumentFilter
from seizu_core.vaults.documents import Documents

if TYPE_CHECKING:
    from seizu_core.vaults.embedding import Embedder
    from seizu_core.vaults.vector_index import VectorIndex, Vectors

_LOCAL = "onnx/"
_AT_ONCE = 64
_UNRELATED = 0.15
"""Some passage is always the nearest. Below this cosine, it has nothing to do with the query."""
_log = logging.getLogger("seizu")


class SemanticIndex:
    """Each process has one index, since it holds the model and the vectors."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self.may_download = False
        """A server may download the model. Elsewhere only a command that tells the user may."""
        self._db = database
        self._settings = settings
        self._documents = Documents(database)
        self._catching_up = asyncio.Lock()

    @cached_property
    def embedder(self) -> "Embedder | None":
        if (name := self._settings.seizu_embedding_model).lower() == "none":
            return None
        if name.startswith(_LOCAL):
            from seizu_core.vaults.embedding_local import LocalEmbedder

            return LocalEmbedder(name, name.removeprefix(_LOCAL), self._settings.folders.cache)
        from seizu_core.vaults.embedding_hosted import HostedEmbedder

        return HostedEmbedder(self._settings)

    def pending(
        self, vault_ids: Sequence[str], most: int = 10**9, uploader: str | None = None
    ) -> list[int]:
        """Return the ids of the passages that the model has not embedded yet."""
        model = self._settings.seizu_embedding_model
        return self._documents.unembedded(vault_ids, model, most, uploader)

    async def catch_up(
        self,
        vault_ids: Sequence[str],
        most: int,
        payer: Account,
        fetch: bool,
        uploader: str | None = None,
    ) -> None:
        """Embed up to `most` pending passages, or raise a SeizuError that says why not."""
        embedder = await self._ready(fetch)
        if not self.pending(vault_ids, 1):
            return
        while most > 0:
            async with self._catching_up:  # For one batch, so that a search waits for no more.
                if not (ids := self.pending(vault_ids, min(most, _AT_ONCE), uploader)):
                    return
                passages = [*self._documents.passages(DocumentFilter((*vault_ids,)), ids).values()]
                texts = [each.in_context for each in passages]
                vectors = await _embedded(embedder, texts, payer)
                with self._db.transaction():
                    if passages:
                        self._vectors.put([each.id for each in passages], vectors)
                        self._documents.mark_embedded(passages, embedder.name)
                most -= len(ids)

    async def nearest(
        self, query: str, scope: DocumentFilter, limit: int, payer: Account
    ) -> list[int]:
        embedder = await self._ready(fetch=False)
        (vector,) = await _embedded(embedder, [query], payer)
        found = await in_thread(self._vectors.nearest, vector, embedder.name, scope, limit)
        if not found and self._documents.listed(scope, 1) and not self.pending(scope.vault_ids, 1):
            raise SettingsError(
                "The passages were embedded by another model of the same name.",
                hint="Run `seizu vault reindex --all`.",
            )
        return [id_ for id_, cosine in found if cosine >= _UNRELATED]

    async def _ready(self, fetch: bool) -> "Embedder":
        if self.embedder is None:
            raise SettingsError("SEIZU_EMBEDDING_MODEL is none.")
        if (what := self.embedder.download_needed()) and not fetch:
            raise SettingsError(
                "The embedding model has not been downloaded.",
                hint="`seizu vault reindex` fetches it.",
            )
        assert self._vectors  # Raises if there is nowhere to keep them, before anything is spent.
        if what:
            _log.info("Downloading the embedding model %s.", what)
            await self.embedder.download()
        return self.embedder

    @cached_property
    def _vectors(self) -> "VectorIndex":
        from seizu_core.vaults.vector_index import vector_index

        return vector_index(self._db)


async def _embedded(embedder: "Embedder", texts: Sequence[str], payer: Account) -> "Vectors":
    if estimate := embedder.estimate(texts):
        payer.require_room(estimate)
    vectors, usage = await embedder.embed(texts)
    if usage:
        payer.charge(embedder.name, usage)
    return vectors
