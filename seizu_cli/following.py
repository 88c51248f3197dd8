"""Follows a turn to its end: prints it, and puts each change to the user."""

from __future__ import annotations

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from seizu_cli import exits
from seizu_cli.output import note
from seizu_cli.runtime import GLOBAL_OPTIONS, is_interactive

if TYPE_CHECKING:
    from seizu_cli.render.readers import Reader
    from seizu_core.results import Confirmation, TurnResult
    from seizu_core.turns.front_end import FrontEndClient
    from seizu_core.turns.turn import Turn

_PROMPT = "Approve? y, n, or say what to do instead [n]: "


async def follow(client: FrontEndClient, turn: Turn, as_json: bool, as_stream: bool) -> TurnResult:
    from seizu_cli.render.readers import print_remarks
    from seizu_cli.render.receipt import Receipt

    can_ask, receipt = is_interactive() and not (as_json or as_stream), Receipt()
    while True:
        with closing(reader_for(as_json, as_stream)) as reader, _stopped_by_signals(turn):
            async for event in turn:
                if not (can_ask and event.type == "done" and event.result.confirmations):
                    reader.read(event)
                    receipt.read(event)
        result = await turn.result()
        if not result.confirmations:
            return result
        if not can_ask:
            _show_what_waits(result.confirmations, with_diffs=not (as_json or as_stream))
            return result
        with receipt.paused():
            undecided = await _put_to_user(client, result.confirmations)
        if undecided:
            print_remarks(result)
            _show_what_waits(undecided, with_diffs=False)
            return result
        turn = client.resume(result.confirmations[0].id)


def exit_code(result: TurnResult) -> int:
    stopped = any(error.code == "interrupted" for error in result.errors)
    return exits.INTERRUPTED if stopped else exits.FOR_OUTCOME[result.outcome]


def reader_for(as_json: bool, as_stream: bool) -> Reader:
    from seizu_cli.render.readers import PipeReader, StreamReader

    if as_stream:
        return StreamReader()
    if as_json or not sys.stdout.isatty():
        return PipeReader(as_json)
    from seizu_cli.render.live import LiveReader

    return LiveReader()


def command(*words: str) -> str:
    return shlex.join(["seizu", *GLOBAL_OPTIONS, "confirmations", *words])


async def _put_to_user(client: FrontEndClient, waiting: list[Confirmation]) -> list[Confirmation]:
    """Returns those that the user left undecided."""
    from seizu_cli.render.changes import print_proposal

    for index, confirmation in enumerate(waiting):
        _drop_typed_ahead()
        print_proposal(confirmation)
        if (reply := _read_reply()) is None:
            return waiting[index:]
        approve = reply.lower() in ("y", "yes")
        reason = "" if approve or reply.lower() in ("n", "no") else reply
        decided = await client.decide(confirmation.id, approve=approve, reason=reason)
        note("It expired while it waited.\n" if decided.status == "expired" else "")
    return []


def _drop_typed_ahead() -> None:
    """Nothing that was typed before a diff appeared can be an answer to it."""
    with suppress(ImportError):  # Windows has no termios.
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def _read_reply() -> str | None:
    """None on Ctrl-C or Ctrl-D, which decide nothing."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        print(_PROMPT, end="", file=sys.stderr, flush=True)
        return input().strip()
    except (KeyboardInterrupt, EOFError):
        print(file=sys.stderr)
        return None
    finally:
        signal.signal(signal.SIGINT, usual)


def _show_what_waits(waiting: list[Confirmation], with_diffs: bool) -> None:
    from seizu_cli.render.changes import print_proposal
    from seizu_cli.render.rows import local_time

    for confirmation in waiting if with_diffs else ():
        print_proposal(confirmation)
    until = local_time(min(confirmation.expires_at for confirmation in waiting))
    approve = command("approve", *(confirmation.id for confirmation in waiting))
    print(f"Waiting for approval until {until}. To approve and go on:", file=sys.stderr)
    print(f"  {approve}", file=sys.stderr, flush=True)


@contextmanager
def _stopped_by_signals(turn: Turn) -> Iterator[None]:
    """The first Ctrl-C stops the turn, which then saves itself. A second one acts as usual."""
    import asyncio

    loop = asyncio.get_running_loop()

    def stop(number: int, _: object) -> None:
        signal.signal(number, usual[number])
        loop.call_soon_threadsafe(turn.stop)

    usual = {int(number): signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
