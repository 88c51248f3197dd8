"""Read server-sent events from a provider's bytes.

httpx-sse is not used here: it holds a line of any length, and drops a last event that no blank
line follows.
"""

from collections.abc import AsyncIterator
from typing import NamedTuple

from seizu_core.util.errors import ModelError

# Limit (models): A call to a server that is reached directly fails on an event of over {:MiB}.
MAX_EVENT_BYTES = 16 * 1024 * 1024
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_SIGNS_OF_LIFE = (b"ping", b"keepalive", b"keep-alive", b"heartbeat")  # Their data is anything.


class StreamEvent(NamedTuple):
    data: bytes
    is_error: bool
    may_be_cut: bool = False
    """The stream ended before the blank line that closes it."""


async def events_in(pieces: AsyncIterator[bytes]) -> AsyncIterator[StreamEvent]:
    """Yield the events, or else the whole body as one. Gateways give both the wrong type."""
    data, name = bytearray(), b""
    whole, is_stream = bytearray(), False
    async for line in _lines(pieces):
        field, _, value = line.removeprefix(_BYTE_ORDER_MARK).partition(b":")
        if field in (b"data", b"error"):
            is_stream = True
            if field == b"error":  # llama.cpp has sent its failures in a field of its own.
                name = field
            data += value + b"\n"
            _check_size(data)
        elif field == b"event":
            name = value.strip()
        elif not line:
            if data.strip() and name not in _SIGNS_OF_LIFE:
                yield StreamEvent(bytes(data), name == b"error")
            data, name = bytearray(), b""
        elif not is_stream and field not in (b"", b"id", b"retry"):
            whole += line + b"\n"
            _check_size(whole)
    if data.strip():
        yield StreamEvent(bytes(data), name == b"error", may_be_cut=True)
    elif whole.strip() and not is_stream:
        yield StreamEvent(bytes(whole), is_error=False)


async def json_lines_in(pieces: AsyncIterator[bytes]) -> AsyncIterator[StreamEvent]:
    async for line in _lines(pieces):
        if line.strip():
            yield StreamEvent(line, is_error=False, may_be_cut=line.lstrip().startswith(b"{"))


async def _lines(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Yield lines as bytes, since `str.splitlines` would also split at U+2028 in JSON."""
    line, after_return = bytearray(), False
    async for piece in pieces:
        for part in piece.splitlines(keepends=True):
            if not (after_return and part == b"\n"):
                line += part.rstrip(b"\r\n")
                _check_size(line)
                if part.endswith((b"\r", b"\n")):
                    yield bytes(line)
                    line.clear()
            after_return = part.endswith(b"\r")
    if line:
        yield bytes(line)


def _check_size(held: bytearray) -> None:
    if len(held) > MAX_EVENT_BYTES:
        raise ModelError(
            f"The provider sent an event of over {MAX_EVENT_BYTES:,} bytes.",
            hint="Check CHAT_LLM_BASE_URL and CHAT_LLM_MODEL.",
        )
