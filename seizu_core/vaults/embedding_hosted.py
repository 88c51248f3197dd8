"""Embed text with any model that LiteLLM reaches."""

import asyncio
from collections.abc import Sequence

from seizu_core.models.facts import facts_about
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.providers.keys import EMBEDDING_KEY, choose_key
from seizu_core.models.providers.litellm_adapter import start_import, translated
from seizu_core.models.providers.litellm_keys import litellm_key
from seizu_core.models.usage import priced
from seizu_core.settings import Settings
from seizu_core.types.results import Usage
from seizu_core.util.errors import ModelError
from seizu_core.util.masking import Masker
from seizu_core.vaults.embedding import unit_vectors
from seizu_core.vaults.vector_index import Vectors

_BYTES_PER_TOKEN = 3


class HostedEmbedder:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.seizu_embedding_model
        self._settings = settings
        is_bare = settings.seizu_embedding_base_url and "/" not in self.name
        self._model = f"openai/{self.name}" if is_bare else self.name
        self._facts = facts_about(self._model, settings.seizu_model_facts)

    def download_needed(self) -> None:
        return None

    async def download(self) -> None:
        """Do nothing, because a hosted model needs no download."""

    def estimate(self, texts: Sequence[str]) -> Usage:
        tokens = sum(len(text.encode(errors="replace")) for text in texts) // _BYTES_PER_TOKEN
        return priced(self._facts, tokens + 1, 0, estimated=True)

    async def embed(self, texts: Sequence[str]) -> tuple[Vectors, Usage]:
        settings, url = self._settings, self._settings.seizu_embedding_base_url
        model, facts = self._model, self._facts
        provider = model.partition("/")[0] if "/" in model else facts.provider or "openai"
        keys = choose_key(settings, provider, url, setting=EMBEDDING_KEY)
        litellm = await asyncio.wrap_future(start_import())
        try:
            # Not `aembedding`, whose connections a finishing turn would close.
            reply = await asyncio.to_thread(
                litellm.embedding,
                model=model,
                input=Masker().mask([*texts]),
                api_key=litellm_key(litellm, model, keys),
                api_base=keys.address or None,
                timeout=settings.chat_llm_timeout_seconds,
                max_retries=settings.chat_llm_max_retries,
            )
        except Exception as error:
            endpoint = Endpoint(
                self.name, provider, facts, timeout=settings.chat_llm_timeout_seconds
            )
            cause = translated(endpoint, error).message
            is_refused = getattr(error, "status_code", None) in (401, 403)
            hint = keys.hint if is_refused else "Check the SEIZU_EMBEDDING_* settings."
            raise ModelError(cause, hint=hint) from None
        keys.accepted_for(model)
        tokens = getattr(reply.usage, "prompt_tokens", 0)
        usage = priced(facts, tokens, 0) if tokens else self.estimate(texts)
        in_order = sorted(reply.data, key=lambda item: item["index"])
        return unit_vectors([item["embedding"] for item in in_order], len(texts), self.name), usage
