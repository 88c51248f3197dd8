"""What both sandboxes offer: one program, run over a set of files, with nothing else in reach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

Files: TypeAlias = Mapping[str, bytes]
"""By relative path."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_bytes: int
    disk_bytes: int
    """Of all the files together, those that it was given included."""
    output_bytes: int


@dataclass(frozen=True)
class Program:
    language: Literal["python", "bash", "script"]
    source: str
    """For a script, its path among `skill_files`."""
    arguments: Sequence[str] = ()
    skill_files: Files = field(default_factory=dict)
    """Read-only, and apart from the working folder."""


@dataclass(frozen=True)
class Ran:
    """A program that fails, or is stopped, is a result and not an error."""

    output: str
    """What it printed, the value of its last line if it is Python, and any error's message."""
    exit_code: int
    stopped_by: Literal["time", "memory", "disk"] | None = None
    is_cut: bool = False
    written: Files = field(default_factory=dict)
    deleted: Sequence[str] = ()


class Engine(Protocol):
    runs_commands: bool
    """Whether it takes bash and scripts."""
    guide: str
    """What a model must know to write Python for it."""

    async def run(self, program: Program, files: Files, limits: Limits) -> Ran:
        """`files` are its working folder. Raises SandboxUnavailableError if it cannot isolate."""
        ...
