"""Writing files so that a crash never leaves half of one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from seizu_core.errors import InputFileError, UsageError


def private_folder(path: Path) -> Path:
    """Create a folder that only its owner can enter: a security graph is a map for attackers."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` only if the block succeeds."""
    path = path.resolve()  # Keep a symlink, as dotfile managers make, and replace its target.
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file that the user named. A device or pipe, such as /dev/stdout, is written in place."""
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise UsageError(f"Cannot write {path}.", hint="Name a file in a folder that exists.")
    with path.open("wb") if path.exists() and not path.is_file() else replacing(path) as file:
        yield file


def replace_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def read_at_most(path: Path, most_bytes: int, name: str) -> bytes:
    """`name` is what to call it, which may be less than its whole path."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise InputFileError(f"Cannot read {name}: {error.strerror}.") from None
    if len(content) > most_bytes:
        raise InputFileError(f"{name} is larger than {most_bytes // 2**20} MiB.", hint="Split it.")
    return content
