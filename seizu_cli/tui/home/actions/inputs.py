"""Answering what external servers ask."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from seizu_cli.input_requests import deliverable, pending
from seizu_cli.tui.state.chat import Chat
from seizu_core.errors import UsageError
from seizu_core.inputs import Action, InputRequest

if TYPE_CHECKING:
    from seizu_cli.tui.home.bench import Bench


async def do_inputs(bench: Bench) -> None:
    desk = bench.desk
    if bench.is_reviewing:
        return
    bench.is_reviewing = True
    try:
        await desk.refresh_waiting()
        if not (asked := desk.inputs.open_in(desk.chat.session_id) or desk.inputs.open):
            bench.app.tell("No server waits for your input.")
            return
        if not any(log.waits_for(asked[0].id) for log in desk.chat.logs[-1:]):
            await bench.show(desk.chat_of(await desk.client.session(asked[0].session_id)))
        await _answer_all(bench, desk.chat)
    finally:
        bench.is_reviewing = False


async def _answer_all(bench: Bench, chat: Chat) -> None:
    from seizu_cli.tui.dialogs.input_request import InputDialog

    inputs = bench.desk.inputs
    waiting = pending(inputs.open_in(chat.session_id))
    for number, request in enumerate(waiting, start=1):
        dialog = InputDialog(request, number, len(waiting), partial(_send, bench, request))
        is_answered = await bench.app.push_screen_wait(dialog)
        await bench.desk.refresh_waiting()
        if not (is_answered and inputs.open_in(chat.session_id)):
            if chat.is_held:  # What is queued must not go ahead of the answer unasked.
                chat.stop()
            return
    if ready := deliverable(inputs.open_in(chat.session_id)):
        chat.deliver(ready)
        bench.conversation.follow()


async def _send(
    bench: Bench, request: InputRequest, action: Action, content: Mapping[str, Any] | None
) -> None:
    client = bench.desk.client
    try:
        await client.answer_input(request.id, action, content)
    except UsageError as error:
        if (await client.input_request(request.id)).status == "pending":
            raise
        bench.app.tell(f"{error.message} What you entered was not sent.", "warning")
