"""Start a sandbox, and watch it from outside until it ends."""

import json
import os
import selectors
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event

from msgspec import Struct

from seizu_core.sandbox.bubblewrap.command import WRITABLE, program_command, sandbox_command
from seizu_core.sandbox.outcome import CapturedOutput, Quota
from seizu_core.sandbox.port import Files, Limit, Limits, Program, SandboxUnavailableError
from seizu_core.util.text import shorten

# Limit (sandbox): In bubblewrap, a program gets an error past {} processes and threads.
MAX_PROCESSES = 32
_MAX_OPEN_FILES = 256  # Limit (sandbox): In bubblewrap, a program gets an error past {} open files.
_SPARE_ENTRIES = 10_000
"""This allows for temporary files. A tmpfs limits their size, but not their number."""
_LOOK_SECONDS = 0.05
_PATIENCE_SECONDS = 30


class Sandbox(Struct, frozen=True):
    """This is a running sandbox. Its folders are descriptors, which outlive it."""

    bwrap: "subprocess.Popen[bytes]"
    channel: socket.socket
    processes: int
    folders: Sequence[int]

    @property
    def working_folder(self) -> int:
        return self.folders[0]

    def watch(
        self, output: CapturedOutput, limits: Limits, quota: Quota, stop: Event
    ) -> Limit | None:
        """Collect output until no process is left, and return the limit that was hit, if any."""
        assert self.bwrap.stdout
        pipe, is_open = self.bwrap.stdout.fileno(), True
        limit: Limit | None = None
        deadline, next_look = time.monotonic() + limits.seconds, 0.0
        with selectors.DefaultSelector() as selector:
            selector.register(pipe, selectors.EVENT_READ)
            while is_open and not limit:
                if selector.select(_LOOK_SECONDS):
                    output.add(data := os.read(pipe, 1 << 16))
                    is_open = bool(data)
                if (now := time.monotonic()) >= next_look:
                    next_look = now + _LOOK_SECONDS
                    is_due = stop.is_set() or now >= deadline
                    limit = "time" if is_due else self._exceeded_limit(limits, quota)
        _end(self.bwrap, self.channel)
        is_full = any(os.fstatvfs(folder).f_bavail == 0 for folder in self.folders)
        return "disk" if is_full else limit

    def _exceeded_limit(self, limits: Limits, quota: Quota) -> Limit | None:
        usage = map(os.fstatvfs, self.folders)
        if sum(used.f_files - used.f_ffree for used in usage) > quota.entries + _SPARE_ENTRIES:
            return "disk"
        names = os.listdir(self.processes)  # noqa: PTH208 (it is a descriptor)
        programs = (name for name in names if name.isdigit() and name != "1")
        return "memory" if sum(map(self._memory_of, programs)) > limits.memory_bytes else None

    def _memory_of(self, process: str) -> int:
        try:
            status = os.open(f"{process}/status", os.O_RDONLY, dir_fd=self.processes)
            with os.fdopen(status, "rb") as file:
                held = [row for row in file if row.startswith((b"RssAnon:", b"RssShmem:"))]
        except OSError:  # It has just ended.
            return 0
        return sum(int(row.split()[1]) for row in held) * 1024


@contextmanager
def started(
    program: Program, files: Files, limits: Limits, quota: Quota, hidden: Sequence[Path]
) -> Iterator[Sandbox]:
    request = {
        "command": program_command(program),
        "files": {path: len(content) for path, content in files.items()},
        "watched": ["/proc", *WRITABLE],
        "seconds": limits.seconds + _PATIENCE_SECONDS,  # In case Seizu is suspended.
        "limits": {
            "RLIMIT_AS": limits.memory_bytes,
            "RLIMIT_NPROC": MAX_PROCESSES,
            "RLIMIT_NOFILE": _MAX_OPEN_FILES,
            "RLIMIT_CORE": 1,  # Unlike 0, this also keeps a dump from the host's crash reporter.
        },
    }
    with ExitStack() as stack:
        channel, far_end = map(stack.enter_context, socket.socketpair())
        try:
            with sandbox_command(program, quota, hidden) as (command, descriptors):
                bwrap = subprocess.Popen(
                    command,
                    stdin=far_end.fileno(),
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=descriptors,
                    env={},
                    cwd="/",
                    start_new_session=True,
                )
        except OSError as error:
            raise _unavailable(str(error)) from error
        stack.enter_context(bwrap)
        stack.callback(_end, bwrap, channel)
        far_end.close()
        assert bwrap.stdout
        os.fchmod(bwrap.stdout.fileno(), 0o622)  # Or `> /dev/stderr` fails once root is nobody.
        if not (watched := _send_request(channel, json.dumps(request), files)):
            _end(bwrap, channel)
            raise _unavailable(bwrap.communicate()[0].decode(errors="replace"))
        for descriptor in watched:
            os.set_inheritable(descriptor, False)
            stack.callback(os.close, descriptor)
        yield Sandbox(bwrap, channel, watched[0], watched[1:])


def _send_request(channel: socket.socket, request: str, files: Files) -> list[int]:
    """Send the request and the files, and return the descriptors of the folders to watch."""
    channel.settimeout(_PATIENCE_SECONDS)
    # The reply comes before the program starts, so a program cannot forge it.
    with suppress(OSError):
        for content in (f"{request}\n".encode(), *files.values()):
            if content:
                channel.sendall(content, socket.MSG_NOSIGNAL)
        return socket.recv_fds(channel, 1, 1 + len(WRITABLE))[1]
    return []


def _end(bwrap: "subprocess.Popen[bytes]", channel: socket.socket) -> None:
    """End the sandbox by hanging up, since bwrap would not outlive its processes if killed."""
    with suppress(OSError):
        channel.shutdown(socket.SHUT_RDWR)
    try:
        bwrap.wait(5)
    except subprocess.TimeoutExpired:
        bwrap.kill()
        bwrap.wait()


def _unavailable(said: str) -> SandboxUnavailableError:
    reason = shorten(said.strip().rpartition("\n")[2], 200).rstrip(".") or "bwrap gave no reason"
    return SandboxUnavailableError(
        f"The bubblewrap sandbox cannot start: {reason}.",
        hint="It needs bubblewrap 0.8 or later, and a system that allows user namespaces "
        "(see docs/plugins.md). Or set SANDBOX_ENGINE=monty.",
    )
