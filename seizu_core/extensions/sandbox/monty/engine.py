"""Runs one program in a Monty worker process of its own."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from threading import Event, Thread
from typing import TYPE_CHECKING

from seizu_core.extensions.sandbox.monty.last_value import showing_last_value
from seizu_core.extensions.sandbox.outcome import Output, Room, ended, stopped
from seizu_core.extensions.sandbox.paths import checked_files
from seizu_core.extensions.sandbox.port import (
    WORKING_FOLDER,
    Files,
    Limit,
    Limits,
    Program,
    Ran,
    SandboxUnavailableError,
)
from seizu_core.extensions.sandbox.slots import in_slot
from seizu_core.text import shorten, valid_unicode

if TYPE_CHECKING:
    from pydantic_monty import MontyError, MontySession

_KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


class MontyEngine:
    runs_commands = False
    guide = (
        "A subset of Python 3.14. Only these modules exist: json, csv, re, math, statistics, "
        "decimal, random, datetime, time, collections, itertools, functools, bisect, copy, "
        "dataclasses, typing, hashlib, base64, fnmatch, tomllib, unicodedata, pathlib, os. "
        "There is no yield, del, sys.exit, print(file=f) or subclass of a built-in type or "
        "exception, and no network. Use open() or pathlib with relative paths; write a large "
        "file in one call. Files last between runs, variables do not. You see what is printed, "
        "and the value of the last line."
    )

    async def run(self, program: Program, files: Files, limits: Limits) -> Ran:
        if program.language != "python":
            raise SandboxUnavailableError(
                "The monty sandbox runs only Python code, not commands or scripts.",
                hint="Install bubblewrap, and set SANDBOX_ENGINE=bubblewrap.",
            )
        return await in_slot(partial(_run, program.source, checked_files(files), limits))


def _run(source: str, files: Files, limits: Limits, stop: Event) -> Ran:
    with _session(limits) as session:
        from pydantic_monty import MontyError

        from seizu_core.extensions.sandbox.monty.folder import FolderInMemory

        output = Output(limits.output_bytes)
        folder = FolderInMemory(files, Room.given(files, limits))
        exit_code, limit = 0, None
        with _killed_when_due(session, limits.seconds, stop) as killed:
            try:
                value = session.feed_run(
                    showing_last_value(valid_unicode(source), limits.output_bytes),
                    print_callback=lambda _, text: output.add(text.encode(errors="replace")),
                    cwd=WORKING_FOLDER,
                    os=folder,
                )
                if value is not None:
                    output.add_line(value)
            except MontyError as error:
                exit_code, limit = 1, "time" if killed.is_set() else _explain(error, output)
    if limit := "disk" if folder.overflowed else limit:
        return stopped(output, limit, limits)
    return ended(output, exit_code, files, folder.files())


@contextmanager
def _session(limits: Limits) -> Iterator["MontySession"]:
    with ExitStack() as stack:
        try:
            from pydantic_monty import Monty

            pool = stack.enter_context(Monty(min_processes=0, max_checkouts_per_worker=1))
            checkout = pool.checkout(
                limits={
                    "max_memory": limits.memory_bytes,
                    # Ours is the clock that counts. This one ends a worker whose Seizu has died.
                    "max_feed_duration_secs": limits.seconds + 1,
                    "max_suspensions": 2**31 - 1,  # Each write to a file is one.
                },
                os_policy={"sleep": "zero"},  # No kill would interrupt a sleep.
            )
            session = stack.enter_context(checkout)
        except Exception as error:
            raise SandboxUnavailableError(
                f"The monty sandbox cannot start: {shorten(str(error), 200)}.",
                hint="Run: pip install --force-reinstall pydantic-monty-runtime pydantic-monty",
            ) from error
        yield session


@contextmanager
def _killed_when_due(session: "MontySession", seconds: float, stop: Event) -> Iterator[Event]:
    """Monty cannot be interrupted, and its own clock stands still while a file is used."""
    worker, killed, finished = session.worker_pid, Event(), Event()

    def watch() -> None:
        stop.wait(seconds)
        if worker and not finished.is_set():
            killed.set()
            with suppress(ProcessLookupError):
                os.kill(worker, _KILL)

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield killed
    finally:
        finished.set()
        stop.set()
        watcher.join()


def _explain(error: "MontyError", output: Output) -> Limit | None:
    from pydantic_monty import MontyRuntimeError, MontySyntaxError

    if not isinstance(error, MontyRuntimeError | MontySyntaxError):
        output.add_line(f"The interpreter crashed: {error}. Try simpler code.")
        return None
    output.add_line(error.display())
    return "memory" if isinstance(error.exception(), MemoryError) else None
