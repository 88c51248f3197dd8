"""Stream one attempt at a reply, and wait before the next."""

import asyncio
import random
from collections.abc import Callable
from contextlib import aclosing

from seizu_core.models.assembler import ReplyAssembler
from seizu_core.models.port import Model, ModelRequest, ThinkingDelta
from seizu_core.types.events import Emit, NoticeEvent, ThinkingEvent
from seizu_core.util.errors import ModelError, TransientModelError

# Limit (models): The turn fails at once if the provider asks for a wait of over {} s.
LONGEST_RETRY_WAIT = 120
OnText = Callable[[str], None]


async def stream_into(
    reply: ReplyAssembler, model: Model, request: ModelRequest, emit: Emit, on_text: OnText
) -> None:
    try:
        await _add_deltas(reply, model, request, emit, on_text)
    except TransientModelError:
        if not reply.finish:  # After that the reply is whole, however the connection ends.
            raise
    if not reply.finish:
        raise TransientModelError(f"The reply of {model.name} broke off.", hint="Ask again.")


async def _add_deltas(
    reply: ReplyAssembler, model: Model, request: ModelRequest, emit: Emit, on_text: OnText
) -> None:
    async with aclosing(model.stream(request)) as deltas:
        async for delta in deltas:
            try:
                shown = reply.add(delta)
            except (TypeError, ValueError, RecursionError):
                raise ModelError(
                    f"The reply of {model.name} holds a value that its format does not allow.",
                    hint="Check CHAT_LLM_BASE_URL and CHAT_LLM_MODEL.",
                ) from None
            if shown and isinstance(delta, ThinkingDelta):
                emit(ThinkingEvent(text=shown))
            elif shown:
                on_text(shown)


async def wait_to_retry(error: TransientModelError, retry: int, most: int, emit: Emit) -> None:
    seconds = error.retry_after
    if seconds is None:
        seconds = min(8, 0.5 * 2 ** min(retry - 1, 4)) * random.uniform(0.75, 1.25)
    elif seconds > LONGEST_RETRY_WAIT:
        raise ModelError(error.message, hint=f"It asks for a wait of {seconds:,.0f} s.")
    message = f"{error.message} Retry {retry} of {most} in {seconds:.1f} s."
    emit(NoticeEvent(code="retry", message=message))
    await asyncio.sleep(seconds)
