"""Find the files that a user's paths stand for, under names that give away no path."""

import os
import stat
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.types.api import MAX_FILE_BYTES
from seizu_core.vaults.reading.decoding import clean_name
from seizu_core.vaults.reading.formats import format_by_name, unsupported
from seizu_core.vaults.reading.limits import UnreadableError, too_large

_LEFT_OUT = (".", "~$", "__MACOSX")


class DocumentFile(Struct, frozen=True):
    path: Path
    name: str


class Skipped(Struct, frozen=True):
    name: str
    reason: str  # Whole sentences, without the name.
    is_error: bool


def find_files(paths: Sequence[Path]) -> list[DocumentFile | Skipped]:
    """List the files by name. One that several paths lead to is listed once."""
    entries = [entry for path in paths for entry in _entries(path)]
    skipped = {entry for entry in entries if isinstance(entry, Skipped)}
    files: dict[str, DocumentFile] = {}
    # The order decides which name a file keeps, so it must not be that of the arguments.
    for found in sorted(
        (entry for entry in entries if isinstance(entry, DocumentFile)),
        key=lambda found: (found.path.is_symlink(), "/" not in found.name, found.name),
    ):
        files.setdefault(os.path.realpath(found.path), found)
    named = _with_unique_names([files[real] for real in sorted(files)])
    by_reason = sorted(skipped, key=lambda entry: entry.reason)
    return sorted([*named, *by_reason], key=attrgetter("name"))


def _entries(path: Path) -> Iterator[DocumentFile | Skipped]:
    # `.` and `..` have a name only once they are resolved.
    real = Path(os.path.realpath(path))
    name = clean_name(real.name if path.name in ("", "..") else path.name) or "files"
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises without permission)
        yield _file(path, name, is_named=True) or Skipped(name, "It is not a regular file.", True)
        return
    entries = list(_walk(path, real, name))
    yield from entries or [Skipped(name, "It holds no files.", False)]


def _walk(top: Path, real_top: Path, top_name: str) -> Iterator[DocumentFile | Skipped]:
    waiting = [(top, top_name)]
    while waiting:
        folder, folder_name = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                children = [child for child in listing if not child.name.startswith(_LEFT_OUT)]
        except OSError as error:
            yield _failed(folder_name, error)
            continue
        for child in children:
            path, name = Path(child.path), f"{folder_name}/{clean_name(child.name)}"
            if child.is_dir(follow_symlinks=False):
                waiting.append((path, name))
            elif child.is_symlink() and not _stays_in_sight(path, real_top):
                yield Skipped(name, "It links to a hidden file or out of the folder.", False)
            elif entry := _file(path, name, is_named=False):
                yield entry


def _stays_in_sight(link: Path, top: Path) -> bool:
    target = Path(os.path.realpath(link))
    return target.is_relative_to(top) and not any(
        part.startswith(_LEFT_OUT) for part in target.relative_to(top).parts
    )


def _file(path: Path, name: str, *, is_named: bool) -> DocumentFile | Skipped | None:
    try:
        status = path.stat()
    except OSError as error:
        return _failed(name, error)
    if not stat.S_ISREG(status.st_mode):
        return None
    if format_by_name(name) is None:
        return _refused(name, unsupported(name), is_error=is_named)
    if status.st_size > MAX_FILE_BYTES:
        return _refused(name, too_large(), is_error=True)
    if not os.access(path, os.R_OK):
        return Skipped(name, "It cannot be read: permission denied.", True)
    return DocumentFile(path, name)


def _refused(name: str, error: UnreadableError, *, is_error: bool) -> Skipped:
    return Skipped(name, f"It {error.cause}. {error.hint}", is_error)


def _failed(name: str, error: OSError) -> Skipped:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return Skipped(name, "It does not exist.", True)
    return Skipped(name, f"It cannot be read: {(error.strerror or 'failure').lower()}.", True)


def _with_unique_names(files: list[DocumentFile]) -> Iterator[DocumentFile]:
    """Number the later files of the same name, as in `notes (2).md`."""
    taken = {found.name for found in files}
    numbers: dict[str, int] = {}
    for found in files:
        path, name = PurePosixPath(found.name), found.name
        if name in numbers:
            while name in taken:
                numbers[found.name] += 1
                name = str(path.with_name(f"{path.stem} ({numbers[found.name]}){path.suffix}"))
            taken.add(name)
        numbers.setdefault(found.name, 1)
        yield replace(found, name=name)
