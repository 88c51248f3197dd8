"""Cache the list of each server's tools, so that most turns need no connection."""

import time
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import Struct

from seizu_core.mcp_client.failures import ExternalError
from seizu_core.mcp_client.names import tool_name, written_name
from seizu_core.mcp_client.server import McpServer
from seizu_core.settings.binding import listed
from seizu_core.types.frozen import Frozen
from seizu_core.util.files import private_folder, replace_text

FRESH_SECONDS = 3600
# Limit (mcp): A server that failed is listed once in {} s. Meanwhile its last failure is given
# again.
PAUSE_SECONDS = 30
"""A server is not listed again sooner, so that a dead one delays a turn once."""
_MOST_HELD = 256


class RemoteTool(Frozen):
    name: str
    """This is the server's own name for the tool."""
    description: str
    parameters: dict[str, Any]
    renamed: dict[str, str]
    read_only: bool | None
    destructive: bool | None
    idempotent: bool | None
    open_world: bool | None

    def asks(self, server: McpServer, always: str) -> bool:
        """Return True if a call needs the user's approval. `always` holds patterns of names."""
        if any(self.matches(server, pattern) for pattern in listed(always)):
            return True
        harmless = self.destructive is False and self.idempotent and self.open_world is False
        if self.read_only or harmless:
            return False
        risks = (self.read_only is False, self.destructive, self.idempotent is False)
        return any((*risks, self.open_world)) or server.require_confirmation

    def matches(self, server: McpServer, pattern: str) -> bool:
        names = (tool_name(server.name, self.name), written_name(server.name, self.name))
        return any(fnmatchcase(name, pattern) for name in names)


class Listing(Frozen):
    listed_at: float
    tools: dict[str, RemoteTool]
    """The tools are keyed by the names that the model sees."""


class ToolCache(Struct):
    """A process has one cache for each server and user. Only the listing is kept on disk."""

    path: Path
    listing: Listing | None = None
    failure: ExternalError | None = None
    tried_at: float = 0
    needs_legacy_protocol: bool = False
    """Servers on early SDKs crash when they are asked for the new protocol."""

    @property
    def tools(self) -> dict[str, RemoteTool]:
        return self.listing.tools if self.listing else {}

    @property
    def is_fresh(self) -> bool:
        age = time.time() - self.listing.listed_at if self.listing else -1
        return 0 <= age < FRESH_SECONDS and not self.failure

    @property
    def was_just_tried(self) -> bool:
        return time.time() - self.tried_at < PAUSE_SECONDS

    def learn(self, tools: dict[str, RemoteTool]) -> None:
        self.failure, self.tried_at = None, time.time()
        self.listing = Listing(listed_at=self.tried_at, tools=tools)
        with suppress(OSError):
            private_folder(self.path.parent)
            replace_text(self.path, self.listing.model_dump_json())

    def fail(self, failure: ExternalError) -> None:
        self.failure, self.tried_at = failure, time.time()


_held: dict[Path, ToolCache] = {}


def cache_at(path: Path) -> ToolCache:
    cache = _held.pop(path, ToolCache(path))
    _held[path] = cache
    if len(_held) > _MOST_HELD:
        del _held[next(iter(_held))]
    if cache.listing is None:
        with suppress(OSError, ValueError):
            cache.listing = Listing.model_validate_json(path.read_bytes())
    return cache
