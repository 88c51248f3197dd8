"""Prints a turn to its end, and prompts for each approval and input that it pauses for."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from seizu_cli.terminal import exits
from seizu_cli.terminal.output import note, results
from seizu_cli.terminal.prompting import (
    PostponedError,
    drop_typed_ahead,
    is_interactive,
    read_reply,
    suggested_command,
)

if TYPE_CHECKING:
    from seizu_cli.render.readers import EventReader
    from seizu_core.client.front_end import FrontEndClient
    from seizu_core.types.changes import Confirmation
    from seizu_core.types.running_turn import Turn
    from seizu_core.types.turn_result import TurnResult

_PROMPT = "Approve? y, n, or say what to do instead [n]: "


async def follow(client: FrontEndClient, turn: Turn, as_json: bool, as_stream: bool) -> TurnResult:
    from seizu_cli.render.cost_line import CostLine
    from seizu_cli.render.readers import print_remarks

    can_ask, cost_line = may_prompt(as_json, as_stream), CostLine()
    while True:
        with closing(reader_for(as_json, as_stream)) as reader, stopped_by_signals(turn.stop):
            async for event in turn:
                if not (can_ask and event.type == "done" and _is_paused(event.result)):
                    reader.read(event)
                    cost_line.read(event)
        result = await turn.result()
        if not _is_paused(result):
            return result
        if not can_ask:
            show_what_waits(result, in_full=not (as_json or as_stream))
            return result
        with cost_line.paused():
            following = await _prompt_user(client, result)
        if not isinstance(following, str):
            print_remarks(result)
            show_what_waits(following, in_full=False)
            return result
        turn = client.resume(following)


def may_prompt(as_json: bool, as_stream: bool) -> bool:
    return is_interactive() and not (as_json or as_stream)


def exit_code(result: TurnResult) -> int:
    stopped = any(error.code == "interrupted" for error in result.errors)
    return exits.INTERRUPTED if stopped else exits.FOR_OUTCOME[result.outcome]


def reader_for(as_json: bool, as_stream: bool) -> EventReader:
    from seizu_cli.render.readers import PipeReader, StreamReader

    if as_stream:
        return StreamReader()
    if as_json or not results().isatty():
        return PipeReader(as_json)
    from seizu_cli.render.live import LiveReader

    return LiveReader()


def show_what_waits(paused: TurnResult, in_full: bool) -> None:
    if changes := paused.confirmations:
        from seizu_cli.render.changes import print_proposal
        from seizu_cli.render.rows import local_time

        for confirmation in changes if in_full else ():
            print_proposal(confirmation)
        until = local_time(min(confirmation.expires_at for confirmation in changes))
        approve = suggested_command("confirmations", "approve", *(each.id for each in changes))
        print(f"Waiting for approval until {until}. To approve and go on:", file=sys.stderr)
        print(f"  {approve}", file=sys.stderr, flush=True)
    if paused.input_requests:
        from seizu_cli.render.input_wording import pending
        from seizu_cli.render.inputs import print_how_to_answer, print_request

        waiting = pending(paused.input_requests)
        for number, request in enumerate(waiting if in_full else (), start=1):
            print_request(request, sys.stderr, number, len(waiting))
        if waiting:
            print_how_to_answer(waiting)
        else:
            note("The request for input has expired. Ask the question again.")


def _is_paused(result: TurnResult) -> bool:
    return bool(result.confirmations or result.input_requests)


async def _prompt_user(client: FrontEndClient, paused: TurnResult) -> str | TurnResult:
    """Return the id to resume the turn with, or else the result with what still waits."""
    undecided = await _prompt_for_approvals(client, paused.confirmations)
    requests, ready = paused.input_requests, [each.id for each in paused.confirmations]
    if requests and not undecided:
        from seizu_cli.commands.shared.input_forms import prompt_for_inputs
        from seizu_cli.render.input_wording import deliverable, pending

        requests = await prompt_for_inputs(client, requests)
        if pending(requests):
            ready = []
        elif answered := deliverable(requests):
            ready.append(answered.id)
    if ready and not undecided:
        return ready[0]
    return paused.model_copy(update={"confirmations": undecided, "input_requests": requests})


async def _prompt_for_approvals(
    client: FrontEndClient, waiting: list[Confirmation]
) -> list[Confirmation]:
    """Ask the user to decide each change, and return those that were left undecided."""
    from seizu_cli.render.changes import print_proposal

    undecided = [*waiting]
    with suppress(PostponedError):
        for confirmation in waiting:
            drop_typed_ahead()
            print_proposal(confirmation)
            reply = read_reply(_PROMPT)
            approve = reply.lower() in ("y", "yes")
            reason = "" if approve or reply.lower() in ("n", "no") else reply
            decided = await client.decide(confirmation.id, approve=approve, reason=reason)
            note("It expired while it waited.\n" if decided.status == "expired" else "")
            undecided.remove(confirmation)
    return undecided


@contextmanager
def stopped_by_signals(stop_work: Callable[[], object]) -> Iterator[None]:
    """Call `stop_work` at the first Ctrl-C or SIGTERM. A second signal acts as usual."""
    import asyncio

    loop = asyncio.get_running_loop()

    def stop(number: int, _: object) -> None:
        signal.signal(number, usual[number])
        loop.call_soon_threadsafe(stop_work)

    usual = {int(number): signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
