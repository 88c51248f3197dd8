"""End a request or a stream when its caller loses the access that began it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.types import Message, Scope, Send

from seizu_core.turns.jobs.access_watch import AccessChangedError, AccessWatch


@asynccontextmanager
async def while_allowed(access: AccessWatch, scope: Scope, send: Send) -> AsyncIterator[Send]:
    """Yield the `send` for a block that is cancelled if the user's access is taken away."""
    has_begun, has_ended = False, False

    async def sending(message: Message) -> None:
        nonlocal has_begun, has_ended
        if message["type"] == "http.response.start":
            has_begun = True
            if scope["path"].startswith("/api/v1/chat/"):
                watched.needs = ["chat:use"]  # With that, they may read how their turn was stopped.
        else:
            has_ended = not message.get("more_body", False)
        await send(message)

    try:
        async with access.cancelling(scope["user_scope"].actor) as watched:
            yield sending
    except AccessChangedError:
        if not has_begun:
            raise
        if not has_ended:
            await send({"type": "http.response.body"})
