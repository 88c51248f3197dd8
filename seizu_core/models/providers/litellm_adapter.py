"""Call any provider that Seizu does not speak to directly, through LiteLLM."""

import asyncio
import logging
import os
import re
import threading
from collections.abc import AsyncGenerator
from concurrent.futures import Future
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from seizu_core.models.port import Delta, ModelRequest
from seizu_core.models.providers.chat import ChatFormat
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.providers.failures import causes_of, provider_failure, silence, unreachable
from seizu_core.models.providers.litellm_keys import litellm_key
from seizu_core.models.providers.negotiation import Negotiation, Refusals
from seizu_core.models.providers.packages import missing_module
from seizu_core.util.errors import ModelError, SeizuError, SettingsError

_WRAPPING = re.compile(r"litellm\.\w+: |\w+Error: |\w+Exception - ")
_ALLOWED = "allowed_openai_params"
_users: set[object] = set()
"""LiteLLM's connections belong to the whole process, so only their last user closes them."""


def keep_connections_open() -> None:
    """Never close LiteLLM's connections, since a turn may start just as another ends."""
    _users.add("the process")


@cache
def start_import() -> Future[ModuleType]:
    """Import LiteLLM, offline and quiet. That takes seconds, so it has a thread of its own."""
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
        LITELLM_OFFLINE_MODE="True",
        LITELLM_MODE="PRODUCTION",  # Otherwise it reads any .env in the working directory.
    )
    future: Future[ModuleType] = Future()
    future.set_running_or_notify_cancel()  # So that one cancelled turn does not cancel it for all.
    threading.Thread(target=_import, args=(future,), daemon=True).start()
    return future


def _import(future: Future[ModuleType]) -> None:
    try:
        litellm: Any = import_module("litellm")
        litellm.suppress_debug_info = True
        litellm.disable_hf_tokenizer_download = True
        logging.getLogger("LiteLLM").disabled = True
        future.set_result(litellm)
    except BaseException as error:
        future.set_exception(error)


class LiteLLMModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._format = ChatFormat(endpoint, through_litellm=True)
        self._refusals = Refusals(endpoint)
        self._options: dict[str, Any] = {
            "model": endpoint.name,
            "api_base": endpoint.keys.address or None,
            "max_retries": 0,
            # It applies to each read, and so sees the pings that LiteLLM does not pass on.
            "timeout": endpoint.timeout,
        }
        start_import()

    async def ready(self) -> None:
        litellm = await asyncio.wrap_future(start_import())
        try:
            litellm.get_llm_provider(self.name, api_base=self._options["api_base"])
        except Exception:
            hint = (
                f"For an OpenAI-compatible server, name it openai/{self.name}."
                if self._endpoint.keys.address
                else "Name it with its provider, as in anthropic/claude-sonnet-5-5, "
                "or set CHAT_LLM_BASE_URL for an OpenAI-compatible server."
            )
            message = f"LiteLLM does not know which provider serves {self.name!r}."
            raise SettingsError(message, hint=hint) from None

    async def ping(self) -> bool:
        return False

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Delta, None]:
        _users.add(self)
        negotiation = Negotiation(request, [self._format], self._refusals)
        response, decoder = await self._send(negotiation), self._format.decoder()
        try:
            yield negotiation.wire.accepted
            async for chunk in response:
                for delta in decoder.read(chunk.model_dump(exclude_none=True, warnings=False)):
                    yield delta
            self._endpoint.keys.accepted_for(self.name)
        except SeizuError:
            raise
        except Exception as error:
            raise translated(self._endpoint, error) from None
        finally:
            await response.aclose()

    async def aclose(self) -> None:
        if self in _users:
            _users.remove(self)
            if not _users and (imported := start_import()).done():
                await imported.result().close_litellm_async_clients()

    async def _send(self, negotiation: Negotiation) -> Any:
        litellm = await asyncio.wrap_future(start_import())
        self._options["api_key"] = litellm_key(litellm, self.name, self._endpoint.keys)
        while True:
            try:
                response = await litellm.acompletion(**negotiation.wire.body | self._options)
            except Exception as error:
                # LiteLLM holds an effort back from a model that only the user knows to reason.
                held_back = isinstance(error, litellm.UnsupportedParamsError)
                if held_back and "reasoning_effort" in str(error) and _ALLOWED not in self._options:
                    self._options[_ALLOWED] = ["reasoning_effort"]
                    continue
                failure, status = translated(self._endpoint, error), _status(error)
                if not isinstance(failure, ModelError):
                    raise failure from None
                if not negotiation.try_another(status, str(error), failure):
                    raise failure from None
            else:
                negotiation.succeeded()
                return response


def translated(endpoint: Endpoint, error: Exception) -> SeizuError:
    causes = [*causes_of(error)]
    if missing := next((c for c in causes if isinstance(c, ModuleNotFoundError)), None):
        return missing_module(endpoint.name, missing.name or "")
    kinds = " ".join(type(cause).__name__ for cause in causes)
    text = _WRAPPING.sub("", str(error).partition("\nTraceback")[0])
    if re.search("ReadTimeout|SocketTimeout", kinds):
        return silence(endpoint)
    if (status := _status(error)) is None:
        return ModelError(f"LiteLLM could not call {endpoint.name} ({type(error).__name__}).")
    if re.search(r"\bConnect|^APIConnection|Connector", kinds) or "Cannot connect" in text:
        cause = ConnectionError(text)
        cause.__cause__ = error
        return unreachable(endpoint, cause)
    headers = getattr(error, "litellm_response_headers", None)
    headers = headers or getattr(getattr(error, "response", None), "headers", None)
    return provider_failure(endpoint, status, text, headers)


def _status(error: Exception) -> int | None:
    """Return the provider's own status. LiteLLM turns some, such as 529, into others."""
    found = (getattr(cause, "status_code", None) for cause in causes_of(error))
    return next(reversed([each for each in found if isinstance(each, int) and each >= 400]), None)
