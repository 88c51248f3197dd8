"""Define what both engines do: run one program over some files, with nothing else in reach."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, TypeAlias

from msgspec import Struct

from seizu_core.util.errors import BlockedError

WORKING_FOLDER = "/work"
SKILL_FOLDER = "/skill"
MAX_FILES = 1000  # Limit (sandbox): A session's files and folders past {} are not saved.

Files: TypeAlias = Mapping[str, bytes]
"""Files are keyed by their relative paths."""
Limit: TypeAlias = Literal["time", "memory", "disk"]


class SandboxUnavailableError(BlockedError):
    """Nothing was run, because it could not be isolated."""

    code = "sandbox_unavailable"


class Limits(NamedTuple):
    seconds: float
    memory_bytes: int
    disk_bytes: int
    """This limits all the files together, including those that the program was given."""
    output_bytes: int


class Program(Struct, frozen=True):
    language: Literal["python", "bash", "script"]
    source: str
    """This is the code or, for a script, its path among `skill_files`."""
    arguments: Sequence[str] = ()
    skill_files: Files = {}
    """These are read-only and outside the working folder. Only bubblewrap mounts them."""


class ProgramResult(Struct, frozen=True):
    """A program that fails, or is stopped, is a result and not an error."""

    output: str
    """This is what it printed, the value of its last line in Python, and any error's message."""
    exit_code: int
    stopped_by: Limit | None = None
    """A program that is stopped changes no file, since half a file could pass for all of it."""
    is_cut: bool = False
    written: Files = {}
    deleted: Sequence[str] = ()


class Engine(Protocol):
    guide: str
    """This tells a model what it must know to write Python for the engine."""

    async def run(self, program: Program, files: Files, limits: Limits) -> ProgramResult:
        """Run a program with `files` as its working folder, or raise SandboxUnavailableError."""
