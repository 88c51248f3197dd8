"""Report what a program printed and left behind, in the same way for both engines."""

from msgspec import Struct

from seizu_core.sandbox.paths import folders_of
from seizu_core.sandbox.port import MAX_FILES, Files, Limit, Limits, ProgramResult

STOPPED = 137
"""A shell reports this exit code for a process that was killed."""
_ROOM_FOR_MARK = 50


class Quota(Struct, frozen=True):
    """A working folder may hold at most this much."""

    size: int
    entries: int

    @classmethod
    def given(cls, files: Files, limits: Limits) -> "Quota":
        """Return the quota, raised to fit these files so that a program can still delete them."""
        size, entries = sum(map(len, files.values())), len(files) + len(folders_of(files))
        return cls(max(limits.disk_bytes, size), max(MAX_FILES, entries))


class CapturedOutput:
    """This keeps the start of a long output and its end, which is where an error is."""

    def __init__(self, limit: int) -> None:
        self._limit, self._total = limit, 0
        self._head, self._tail = bytearray(), bytearray()

    def add(self, data: bytes) -> None:
        self._total += len(data)
        self._head += data[: self._limit - len(self._head)]
        self._tail += data[-self._limit :]
        del self._tail[: -self._limit]

    def add_line(self, text: str) -> None:
        start = "\n" if self._tail and not self._tail.endswith(b"\n") else ""
        self.add(f"{start}{text}\n".encode(errors="replace"))

    @property
    def is_cut(self) -> bool:
        return self._total > self._limit

    def __str__(self) -> str:
        kept = self._head
        if self.is_cut:
            half = max(1, (self._limit - _ROOM_FOR_MARK) // 2)
            mark = f"\n[{self._total - 2 * half:,} bytes are cut here.]\n".encode()
            kept = self._head[:half] + mark + self._tail[-half:]
        # One `?` for each byte that is not UTF-8, so that the text is no longer than the bytes.
        return kept.decode(errors="surrogateescape").encode(errors="replace").decode()


def stopped(output: CapturedOutput, limit: Limit, limits: Limits) -> ProgramResult:
    reason = {
        "time": f"it ran for {limits.seconds:g} seconds, the limit. Look for an endless loop, or "
        "do less in one run",
        "memory": f"it needed more than {limits.memory_bytes / 1e6:g} MB of memory, the limit. "
        "Hold less at once",
        "disk": f"its files passed {limits.disk_bytes / 1e6:g} MB or {MAX_FILES:,} in number, the "
        "limits. Write less, or first delete files that you no longer need",
    }[limit]
    output.add_line(f"The program was stopped: {reason}. No file was changed.")
    return ProgramResult(str(output), STOPPED, limit, output.is_cut)


def ended(output: CapturedOutput, exit_code: int, before: Files, after: Files) -> ProgramResult:
    written = {path: after[path] for path in sorted(after) if before.get(path) != after[path]}
    deleted = tuple(sorted(before.keys() - after.keys()))
    return ProgramResult(str(output), exit_code, None, output.is_cut, written, deleted)
