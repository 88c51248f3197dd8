"""Speak to a provider directly, which spares a run LiteLLM's slow import.

It uses httpx2, since importing httpx also loads its command line, with rich, click and pygments.
"""

import os
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import cache

import httpx2

from seizu_core.models.port import Delta, Finish, ModelRequest
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.providers.event_stream import events_in, json_lines_in
from seizu_core.models.providers.failures import provider_failure, silence, unreachable
from seizu_core.models.providers.formats import formats_for
from seizu_core.models.providers.negotiation import Negotiation, Refusals
from seizu_core.models.providers.ollama import ollama_root
from seizu_core.models.providers.registry import PROVIDERS
from seizu_core.models.providers.stream_reading import pieces_of, read_to_end
from seizu_core.models.providers.wire import Json, WireFormat, json_object
from seizu_core.util.errors import ModelError, SettingsError
from seizu_core.util.version import VERSION

_ERROR_BODY_BYTES = 64 * 1024
_OPENAI_HEADERS = {
    "OPENAI_ORGANIZATION": "OpenAI-Organization",
    "OPENAI_ORG_ID": "OpenAI-Organization",
    "OPENAI_PROJECT_ID": "OpenAI-Project",
}


@cache
def _trust(scheme: str, *_sources: str | None) -> ssl.SSLContext:
    """Return a TLS context that turns share, since loading the certificates is slow."""
    if scheme == "https":
        return httpx2.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class DirectModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._formats = formats_for(endpoint)
        self._refusals = Refusals(endpoint)
        try:
            base = httpx2.URL(endpoint.keys.address or PROVIDERS[endpoint.provider].address)
            path = base.path.rstrip("/")
            if endpoint.provider.startswith("ollama"):
                path = ollama_root(path) + "/v1"
            self._base, self._base_path = base, path
            trust = _trust(base.scheme, *map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR")))
            # The timeout is for each read, so a ping or a comment counts as a sign of life.
            self._http = httpx2.AsyncClient(
                headers=_headers(endpoint),
                verify=trust,
                timeout=httpx2.Timeout(endpoint.timeout, pool=None),
            )
        except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
            raise SettingsError(
                f"Cannot set up the connection to the model: {error}.",
                hint="Check CHAT_LLM_BASE_URL, SSL_CERT_FILE and the proxy variables.",
            ) from None

    async def ready(self) -> None:
        pass

    async def ping(self) -> bool:
        """Ask a server that the user named for its models. Not every gateway lists them."""
        if not self._endpoint.keys.address:
            return False
        path = self._formats[-1].path(self._base_path).removesuffix("/completions")
        try:
            url = self._base.copy_with(path=path.rpartition("/")[0] + "/models")
            response = await self._http.get(url)
        except httpx2.HTTPError as error:
            raise self._failed(error) from None
        if response.status_code == 401:
            raise provider_failure(self._endpoint, response.status_code, response.text)
        return response.is_success

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Delta, None]:
        negotiation = Negotiation(request, self._formats, self._refusals)
        try:
            async with (
                aclosing(await self._send(negotiation)) as response,
                aclosing(pieces_of(response)) as pieces,
            ):
                yield negotiation.wire.accepted
                async for delta in self._deltas(pieces, negotiation.format):
                    yield delta
                await read_to_end(pieces)
        except httpx2.HTTPError as error:
            raise self._failed(error) from None

    async def aclose(self) -> None:
        await self._http.aclose()

    def _failed(self, error: httpx2.HTTPError) -> ModelError:
        if isinstance(error, httpx2.ReadTimeout):
            return silence(self._endpoint)
        return unreachable(self._endpoint, error)

    async def _send(self, negotiation: Negotiation) -> httpx2.Response:
        while True:
            url = self._base.copy_with(path=negotiation.format.path(self._base_path))
            wire = negotiation.wire
            request = self._http.build_request("POST", url, json=wire.body, headers=wire.headers)
            response = await self._http.send(request, stream=True)
            if response.is_success:
                negotiation.succeeded()
                self._endpoint.keys.accepted_for(self.name)
                return response
            async with aclosing(response):
                text = (await _read_up_to(response, _ERROR_BODY_BYTES)).decode(errors="replace")
            failure = provider_failure(self._endpoint, response.status_code, text, response.headers)
            if not negotiation.try_another(response.status_code, text, failure):
                raise failure

    async def _deltas(self, body: AsyncIterator[bytes], spoken: WireFormat) -> AsyncIterator[Delta]:
        decoder, has_finished = spoken.decoder(), False
        unreadable = ModelError(
            f"The provider of {self.name} did not answer in {spoken.title}.",
            hint="Check CHAT_LLM_MODEL and CHAT_LLM_BASE_URL, which usually ends in /v1.",
        )
        events = json_lines_in if spoken.name == "ollama" else events_in
        async for event in events(body):
            text = event.data.decode(errors="replace").removeprefix("\ufeff")
            if text.strip() == "[DONE]":
                if not has_finished and spoken.name == "chat":
                    yield Finish("stop")
                return
            data = json_object(text)
            if event.is_error or (data and _is_error(data)):
                raise provider_failure(self._endpoint, None, text)
            if data is None:
                if event.may_be_cut:
                    continue
                raise unreadable
            try:
                for delta in decoder.read(data):
                    has_finished |= isinstance(delta, Finish)
                    yield delta
            except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
                raise unreadable from None


def _headers(endpoint: Endpoint) -> dict[str, str]:
    headers, key = {"User-Agent": f"seizu/{VERSION}"}, endpoint.keys.key
    if endpoint.provider == "anthropic":
        headers["anthropic-version"] = "2023-06-01"
    if endpoint.provider == "openai" and endpoint.is_own_host:
        headers |= {h: os.environ[v] for v, h in _OPENAI_HEADERS.items() if os.environ.get(v)}
    if key and key.value and endpoint.provider == "anthropic":
        headers["x-api-key"] = key.value
    elif key:
        headers["Authorization"] = f"Bearer {key.value or os.environ[key.source].strip()}"
    return headers


def _is_error(data: Json) -> bool:
    return bool(data.get("error")) or "error" in (data.get("object"), data.get("type"))


async def _read_up_to(response: httpx2.Response, limit: int) -> bytes:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > limit:
            break
    return bytes(body[:limit])
