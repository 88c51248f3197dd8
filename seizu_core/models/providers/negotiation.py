"""Learn what a server refuses for one model, and remember it between runs."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from seizu_core.models.port import ModelRequest
from seizu_core.models.providers.endpoint import Endpoint
from seizu_core.models.providers.failures import NEEDS_RESPONSES, NO_SUCH_MODEL
from seizu_core.models.providers.wire import Features, WireFormat, refused_feature
from seizu_core.util.digests import json_digest
from seizu_core.util.errors import ContextOverflowError, ModelError, SeizuError
from seizu_core.util.files import private_folder, replace_text

# Limit (models): What a model's server has refused is remembered for {} days, and then tried again.
REMEMBERED_DAYS = 7
_NO_SUCH_PATH = (404, 405, 501)
_REFUSED = (400, 404, 422)
# Copilot and Azure say this of a model that has only Responses.
_NOT_IN_CHAT = re.compile(
    r"not accessible via the /chat/completions|chatCompletion operation does not work"
)
_NO_CHAT = "path:chat"
"""The server has no chat completions for the model, so they are no last resort."""


class Refusals:
    """This remembers the features that a server has refused for a model, for some days."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._file: Path | None = None
        if folder := endpoint.cache_folder:
            name = json_digest([endpoint.name, endpoint.keys.address])[:32]
            self._file = folder / "model-servers" / f"{name}.json"
        self.known = self._stored()

    def add(self, features: set[str]) -> None:
        # Refused state belongs to one conversation, and not to the server.
        lasting = {name for name in features - self.known if not name.startswith("state:")}
        self.known |= features
        if lasting and self._file:
            with suppress(OSError, SeizuError):  # It only saves a request.
                private_folder(self._file.parent)
                replace_text(self._file, json.dumps(sorted(self._stored() | lasting)))

    def forget(self) -> None:
        self.known = set()
        if self._file:
            with suppress(OSError):
                self._file.unlink()

    def _stored(self) -> set[str]:
        with suppress(OSError, ValueError, TypeError):
            if self._file and time.time() - self._file.stat().st_mtime < REMEMBERED_DAYS * 86_400:
                return set(map(str, json.loads(self._file.read_bytes())))
        return set()


class Negotiation:
    """This tries one request in several forms, until the server takes one."""

    def __init__(
        self, request: ModelRequest, formats: Sequence[WireFormat], refusals: Refusals
    ) -> None:
        self._request = request
        self._formats = formats
        self._refusals = refusals
        self._refused = set(refusals.known)
        self._recalls_format = any(name.startswith("format:") for name in self._refused)
        self._chat_failure: ModelError | None = None
        self._encode()

    def try_another(self, status: int | None, reason: str, failure: ModelError) -> bool:
        """Learn from a rejection. Return True if there is another form to try.

        If Responses was only a guess and is missing too, raise the failure of chat completions.
        """
        if isinstance(failure, ContextOverflowError):
            return False
        if self._chat_failure and _lacks_path(status, reason):
            raise self._chat_failure
        own, refuses_format = f"format:{self.format.name}", self._refuses_format(status, reason)
        if refuses_format and self._refused.isdisjoint((own, _NO_CHAT)):
            self._refused.add(own)
        elif status in _REFUSED and (
            feature := refused_feature(self.format.refusals, self._features, reason)
        ):
            # Nothing says whose state it was, and later thinking is bound to earlier.
            states = [name for name in self._features.used if name.startswith("state:")]
            self._refused.update(states if feature in states else [feature])
        elif self._recalls_format and (refuses_format or status in _NO_SUCH_PATH):
            self._refusals.forget()  # The server has changed, or was only down.
            self._refused, self._recalls_format = set(), False
        elif self._may_have_only_responses(status, reason):
            self._refused |= {own, _NO_CHAT}
            self._chat_failure = failure
        else:
            return False
        self._encode()
        return True

    def succeeded(self) -> None:
        """Remember what was given up, now that the server has taken the request."""
        self._refusals.add(self._refused)

    def _refuses_format(self, status: int | None, reason: str) -> bool:
        names = [each.name for each in self._formats]
        if self.format.name == "chat":
            return (
                "responses" in names and status in _REFUSED and bool(NEEDS_RESPONSES.search(reason))
            )
        is_named = status in (400, 403, 500) and bool(NEEDS_RESPONSES.search(reason))
        return len(names) > 1 and (_lacks_path(status, reason) or is_named)

    def _may_have_only_responses(self, status: int | None, reason: str) -> bool:
        is_untried = any(
            each.name == "responses" and "format:responses" not in self._refused
            for each in self._formats
        )
        lacks_chat = _lacks_path(status, reason) or bool(_NOT_IN_CHAT.search(reason))
        return self.format.name == "chat" and is_untried and lacks_chat

    def _encode(self) -> None:
        left = [each for each in self._formats if f"format:{each.name}" not in self._refused]
        # Chat completions take any model if it does not reason, so they are the last resort.
        self.format = (left or [each for each in self._formats if each.name == "chat"])[0]
        self._features = Features(frozenset(self._refused))
        self.wire = self.format.encode(self._request, self._features)


def _lacks_path(status: int | None, reason: str) -> bool:
    return status in _NO_SUCH_PATH and not NO_SUCH_MODEL.search(reason)
