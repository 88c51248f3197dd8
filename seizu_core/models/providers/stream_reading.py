"""Read the bodies of streamed replies, of which a server has hundreds open at once."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import suppress

import httpx2

_MANY_STREAMS = 100
_GATHERING_SECONDS = 0.05
_ENDING_SECONDS = 0.1
_streaming: set[httpx2.Response] = set()


async def pieces_of(response: httpx2.Response) -> AsyncGenerator[bytes, None]:
    """Yield the body. Among many streams, bytes gather first, as a read costs more than a delta."""
    _streaming.add(response)
    try:
        async for piece in response.aiter_bytes():
            yield piece
            if len(_streaming) > _MANY_STREAMS:
                await asyncio.sleep(_GATHERING_SECONDS)
    finally:
        _streaming.remove(response)


async def read_to_end(pieces: AsyncIterator[bytes]) -> None:
    """Give a finished reply's body a moment to end, or the next call needs a new connection."""
    with suppress(TimeoutError, httpx2.HTTPError):
        async with asyncio.timeout(_ENDING_SECONDS):
            async for _ in pieces:
                pass
