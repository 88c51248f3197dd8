"""Turn a provider's refusal into an error that names the cause and the next step."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from seizu_core.models.port import REFUSAL_HINT, SilenceError
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.settings.binding import origin_of
from seizu_core.settings.secrets import redact
from seizu_core.util.errors import ContextOverflowError, ModelError, TransientModelError
from seizu_core.util.text import shorten, valid_unicode

NEEDS_RESPONSES = re.compile(r"v1/responses|responses api|unsupported_api_for_model", re.I)
NO_SUCH_MODEL = re.compile(r"\bmodel\b.{0,200}(?:not found|does not exist)|model_not_found", re.I)
_OVERFLOW = re.compile(
    r"context.(?:length|window|size|limit)|(?:prompt|input) is too long|input token count"
    r"|too many (?:input )?tokens|request_too_large",
    re.I,
)
_OUTPUT_LIMIT = re.compile(r"max_(?:completion_|output_)?tokens")
_BAD_KEY = re.compile(
    r"API_KEY_INVALID|API key not valid|pass a valid API key|(?:invalid|incorrect).api.key", re.I
)
_SAFEGUARD = re.compile(
    r'"code"\s*:\s*"(?:\w+_policy|content_filter)|(?:usage|content management) policy'
    r"|requires moderation"
)
_OUT_OF_CREDIT = re.compile(
    r"insufficient.(?:quota|balance|credits)|exceeded your current quota|credit.balance"
    r"|spend.limit|API usage limits|budget.exceeded",
    re.I,
)
# Gemini words every limit as a spent quota, and only these details tell them apart.
_RETRY_DELAY = re.compile(r'(?:retryDelay\\?"\s*:\s*\\?"|retry in )(\d+(?:\.\d+)?)s', re.I)
_PER_MINUTE = re.compile(r"PerMinute")
_LASTING_QUOTA = re.compile(r"PerDay|limit: 0\b")
# An error inside a stream has no status, but names its kind. These are how the names start.
_STATUS_OF_KIND = {
    "overloaded_error": 529,
    "rate_limit_": 429,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "invalid_request": 400,
    "invalid_prompt": 400,
    "invalid_image": 400,
    "data_residency_mismatch": 400,
}


def provider_failure(
    endpoint: Endpoint, status: int | None, body: str, headers: Mapping[str, str] | None = None
) -> ModelError:
    status = status or _status_in(body)
    said = f" HTTP {status}" if status else ""
    message = f"The provider of {endpoint.name} answered{said}: {_reason(body)}."
    if status in range(300, 400) and (location := (headers or {}).get("location")):
        hint = f"It redirects to {origin_of(location)}. Set CHAT_LLM_BASE_URL to the final address."
        return ModelError(message, hint=hint)
    if status in (None, 400, 403) and _SAFEGUARD.search(body):
        return ModelError(message, hint=REFUSAL_HINT)
    if status in (401, 403) or _BAD_KEY.search(body):
        return ModelError(message, hint=endpoint.keys.hint or "Check the API key.")
    delay = _RETRY_DELAY.search(body)
    will_pass = (delay or _PER_MINUTE.search(body)) and not _LASTING_QUOTA.search(body)
    if status == 402 or (_OUT_OF_CREDIT.search(body) and not will_pass):
        return ModelError(message, hint="Check the account's billing and limits.")
    if status == 413 or (status != 429 and _OVERFLOW.search(body)):
        hint = "Set CHAT_LLM_CONTEXT_WINDOW_TOKENS to the model's window."
        return ContextOverflowError(message, hint=hint)
    if status is None or status in (408, 409, 429) or status >= 500:
        wait = _retry_after(headers or {})
        if wait is None and delay:
            wait = float(delay[1])
        return TransientModelError(message, hint="Try again later.", retry_after=wait)
    return ModelError(message, hint=_next_step(endpoint, status, body))


def unreachable(endpoint: Endpoint, error: BaseException) -> ModelError:
    """Return the error for a connection that failed, in whichever library it did."""
    causes = [*causes_of(error)]
    reason = _reason(str(error) or type(error).__name__)
    message = f"The connection to the provider of {endpoint.name} failed: {reason}."
    if any(re.search("CERTIFICATE_VERIFY_FAILED|certificate verify", str(c)) for c in causes):
        hint = "If a proxy or the server has a private CA, set SSL_CERT_FILE to its certificate."
        return ModelError(message, hint=hint)
    return TransientModelError(
        message, hint="Check the network and CHAT_LLM_BASE_URL, and that a local server is running."
    )


def silence(endpoint: Endpoint) -> SilenceError:
    return SilenceError(
        f"{endpoint.name} sent nothing for {endpoint.timeout:g} s.",
        hint="A slow or local model needs a higher CHAT_LLM_TIMEOUT_SECONDS.",
    )


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _next_step(endpoint: Endpoint, status: int, body: str) -> str:
    if NEEDS_RESPONSES.search(body) and status != 404:
        return "This model needs a server with the Responses API. Use one, or another model."
    if "does not support tools" in body:
        return "Seizu needs a model that can call tools. Set CHAT_LLM_MODEL to one."
    if _OUTPUT_LIMIT.search(body):
        return "Set CHAT_LLM_MAX_TOKENS to an output limit that the model takes."
    if endpoint.provider.startswith("ollama") and NO_SUCH_MODEL.search(body):
        return f"Run `ollama pull {endpoint.model}`, or check CHAT_LLM_MODEL."
    if not endpoint.keys.address:
        return "Check CHAT_LLM_MODEL."
    return "Check CHAT_LLM_MODEL and CHAT_LLM_BASE_URL, which usually ends in /v1."


def _status_in(body: str) -> int | None:
    if code := re.search(r'"code"\s*:\s*"?([45]\d\d)\b', body):
        return int(code[1])
    return next((status for kind, status in _STATUS_OF_KIND.items() if f'"{kind}' in body), None)


def _reason(body: str) -> str:
    body = redact(body)
    if quoted := re.search(r'"(?:message|error|detail)"\s*:\s*("(?:[^"\\]|\\.)*")', body):
        with suppress(ValueError):
            body = json.loads(quoted[1])
    text = re.sub(r"<[^<>]*>", " ", body) if body.lstrip().startswith("<") else body
    return shorten(valid_unicode(redact(text)), 400).rstrip(".") or "no reason given"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    found = {name.lower(): value for name, value in headers.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(found[name]) * unit):
                return max(0, seconds)
    with suppress(KeyError, ValueError, TypeError):
        wait = parsedate_to_datetime(found["retry-after"]) - datetime.now(UTC)
        return max(0, wait.total_seconds())
    return None
