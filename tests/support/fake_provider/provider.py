"""The provider that tests hold: its script, and what it was sent."""

import json
import secrets
import ssl
import threading
import time
from collections import defaultdict, deque
from dataclasses import replace
from email.message import Message
from pathlib import Path
from random import Random
from typing import Self

from . import (
    anthropic_replies,
    anthropic_rules,
    bound_thinking,
    openai_replies,
    openai_rules,
    responses_replies,
    responses_rules,
)
from .request import Request
from .rules import IssuedThinking, Rejection
from .server import Server
from .steps import Failure, Reply, Step
from .usage import PrefixCache, prompt_tokens, simulated_tokens
from .wire import Response, chunks, encode

FORMATS = {"/chat/completions": "openai", "/v1/responses": "responses", "/v1/messages": "anthropic"}
RULES = {"openai": openai_rules, "responses": responses_rules, "anthropic": anthropic_rules}
REPLIES = {"openai": openai_replies, "responses": responses_replies, "anthropic": anthropic_replies}
HOSTS = (
    "api.anthropic.com",
    "api.openai.com",
    "api.deepseek.com",
    "generativelanguage.googleapis.com",
    "openrouter.ai",
)


class FakeProvider:
    """Serves from construction until the end of its `with` block. Options may change meanwhile."""

    def __init__(
        self,
        api_key: str | None = None,
        window: int = 200_000,
        forbid_temperature: bool = False,
        forbid_max_tokens: bool = False,
        cache_minimum: int = 1024,
        seed: int = 0,
    ) -> None:
        self.api_key = api_key
        self.window = window
        self.forbid_temperature = forbid_temperature
        self.forbid_max_tokens = forbid_max_tokens
        self.cache_minimum = cache_minimum  # tokens; a shorter prefix is never cached
        self.requests: list[Request] = []  # refused ones too
        self.rejections: list[str] = []
        self.paths: list[str] = []  # of every request, even one that it does not serve
        self.formats = set(RULES)  # those that it serves
        self.passes_betas = True  # a gateway may lose the header
        self.dropped_thinking: list[str] = []  # the stale blocks that it was allowed to drop
        self.count_tokens = simulated_tokens  # to judge the window by; usage stays simulated
        self._steps: deque[Step] = deque()
        self._fallback: Step = Failure(400, "The fake provider's script has run out.")
        self._script_errors: list[BaseException] = []
        self._random = Random(seed)
        self._cache = PrefixCache()
        self._thinking = defaultdict(IssuedThinking)  # by model: no other can read it
        self._lock = threading.Lock()
        self._server = Server(self._respond)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.stalled = self._server.stalled
        self.hung_up = self._server.hung_up
        self.clients = self._server.clients

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()
        if self._script_errors:
            raise self._script_errors[0]

    def script(self, *steps: Step) -> None:
        """Queue steps. Each accepted request takes one."""
        self._steps.extend(steps)

    def always(self, step: Step) -> None:
        """Answer with this step whenever the queue is empty."""
        self._fallback = step

    def as_proxy(self, folder: Path) -> dict[str, str]:
        """Return the variables with which it stands in for the providers' own hosts."""
        import trustme

        authority = trustme.CA()
        self._server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*HOSTS).configure_cert(self._server.tls)
        authority.cert_pem.write_to_path(folder / "authority.pem")
        proxies = dict.fromkeys(("HTTPS_PROXY", "https_proxy"), self.url)
        return proxies | {"SSL_CERT_FILE": str(folder / "authority.pem")}

    def _respond(self, path: str, headers: Message, raw: bytes) -> Response:
        self.paths.append(path)
        name = next((n for end, n in FORMATS.items() if path.partition("?")[0].endswith(end)), None)
        if not self.passes_betas:
            del headers["anthropic-beta"]
        if name not in self.formats:
            return _error("openai", 404, f"Invalid URL (POST {path})", code="unknown_url")
        try:
            request = Request(name, _parse(raw), headers, time.monotonic(), path)
            self.requests.append(request)
            key = _key(headers)
            if self.api_key is not None and key != self.api_key:
                return _error(name, 401, f"Incorrect API key provided: {key}")
            self._check(request)
        except Rejection as rejection:
            self.rejections.append(str(rejection))
            return _error(name, 400, str(rejection), rejection.param, rejection.code)
        step = self._next_step(request)
        if isinstance(step, Failure):
            return _failure(name, step)
        with self._lock:
            return self._reply(request, step)

    def _check(self, request: Request) -> None:
        rules, body = RULES[request.format], request.body
        try:
            rules.check(request, self._thinking[str(body.get("model"))])
            if request.format == "anthropic":
                self.dropped_thinking += bound_thinking.check(request)
            if self.forbid_max_tokens:
                rules.refuse_max_tokens(body)
            if self.forbid_temperature:
                rules.refuse_temperature(body)
            rules.check_limits(body, prompt_tokens(request, self.count_tokens), self.window)
        except (AttributeError, KeyError, TypeError) as error:
            raise Rejection(f"A field is missing or has the wrong type: {error!r}") from error

    def _next_step(self, request: Request) -> Reply | Failure:
        with self._lock:
            step = self._steps.popleft() if self._steps else self._fallback
        try:
            return step(request) if callable(step) else step
        except Exception as error:
            # An assertion in a step must fail the test, not only this thread.
            self._script_errors.append(error)
            return Failure(400, f"A step of the fake provider's script raised {error!r}")

    def _reply(self, request: Request, reply: Reply) -> Response:
        replies, body = REPLIES[request.format], request.body
        # Not from the seed: a session resumed with a new provider must not meet an id again.
        calls = [
            replace(call, id=call.id or replies.CALL_PREFIX + secrets.token_hex(12))
            for call in reply.calls
        ]
        reply = replace(reply, calls=calls)
        for call in calls:
            self._thinking[body["model"]].record(call.id, reply.thinking)
        usage = self._cache.charge(request, reply, self.cache_minimum)
        ending = "stall" if reply.stall else "disconnect" if reply.disconnect else "proper"
        response = Response(delay=reply.delay, gap=reply.gap, ending=ending)
        if body.get("stream"):
            events = replies.stream(request, reply, usage, self._random)
            return replace(
                response,
                events=[chunks(event, self._random) for event in events],
                pings=[replies.PING] * reply.pings,
                ping_gap=reply.ping_gap,
                headers={"Content-Type": "text/event-stream; charset=utf-8"},
            )
        if reply.error is not None:
            return _error(request.format, 500, reply.error)
        if not reply.ends_properly:
            return response
        return replace(response, body=encode(replies.whole(request, reply, usage)))


def _parse(raw: bytes) -> dict[str, object]:
    try:
        body = json.loads(raw)
        # Python's JSON allows NaN and lone surrogates; the providers' does not.
        json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
    except ValueError as error:
        raise Rejection(f"The request body is not valid JSON: {error}") from error
    return body


def _key(headers: Message) -> str:
    return headers["x-api-key"] or headers.get("Authorization", "").removeprefix("Bearer ")


def _error(
    name: str, status: int, message: str, param: str | None = None, code: str | None = None
) -> Response:
    return Response(status, encode(REPLIES[name].error(status, message, param, code)))


def _failure(name: str, failure: Failure) -> Response:
    response = _error(name, failure.status, failure.message)
    if failure.body is not None:
        body = failure.body.encode() if isinstance(failure.body, str) else failure.body
        kind = "application/json" if body.startswith((b"{", b"[")) else "text/html"
        response = replace(response, body=body, headers={"Content-Type": kind})
    if failure.retry_after is not None:
        response.headers["Retry-After"] = failure.retry_after
    return response
