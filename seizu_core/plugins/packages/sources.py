"""Read a plugin's files into memory from a folder, a zip or a git repository."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile
from pathlib import Path

from seizu_core.plugins.packages import git
from seizu_core.plugins.packages.contents import (
    MAX_FILES,
    MAX_ZIPPED,
    check_contents,
    check_path,
    is_ignored_file,
    not_a_file,
    refused,
    too_big_zipped,
)
from seizu_core.plugins.packages.problems import shown
from seizu_core.util.errors import InputFileError
from seizu_core.util.heavy_work import threaded

_SOURCES = "Name a plugin's folder, a .zip or a git URL."
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_ENCRYPTED = 0x1


def fetch(source: str) -> dict[str, bytes]:
    """Read a plugin's files, blocking. A git URL may end in `#ref`, `#ref:folder` or `#:folder`."""
    source = source.strip()
    if not source or "\0" in source:
        raise InputFileError(f"{shown(source)} is not a source.", hint=_SOURCES)
    if git.is_url(source):
        return _unwrapped(git.read_repository(source))
    try:
        path = Path(source).expanduser()
        if path.is_dir():
            return _unwrapped(_read_folder(path))
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputFileError(f"{shown(source)} is not a file or a folder.", hint=_SOURCES)
        return unzip(_start_of(path, MAX_ZIPPED + 1))
    except (OSError, RuntimeError) as error:
        name = git.without_credentials(str(getattr(error, "filename", None) or source))
        cause = getattr(error, "strerror", None) or "its home folder is unknown"
        raise InputFileError(f"Cannot read {name[-200:]!r}: {cause}.", hint=_SOURCES) from None


@threaded
def unzip(content: bytes) -> dict[str, bytes]:
    if len(content) > MAX_ZIPPED:
        raise too_big_zipped()
    if not content.startswith(b"PK"):
        raise InputFileError("The file is not a zip.", hint=_SOURCES)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                # Windows PowerShell's Compress-Archive separates folders with backslashes.
                member.filename = member.filename.replace("\\", "/")
            members = [member for member in archive.infolist() if _wanted(member)]
            check_contents((member.filename, member.file_size) for member in members)
            return _unwrapped({member.filename: _inflated(archive, member) for member in members})
    except _DAMAGE:
        raise InputFileError("The zip is damaged.", hint="Download it or pack it again.") from None


@threaded
def zipped(files: Mapping[str, bytes]) -> bytes:
    """Pack the files, always to the same bytes. Refuse whatever `unzip` would refuse."""
    check_contents((path, len(content)) for path, content in files.items())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            member = zipfile.ZipInfo(path)
            member.create_system, member.external_attr = 3, (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    if buffer.tell() > MAX_ZIPPED:
        raise too_big_zipped()
    return buffer.getvalue()


def _wanted(member: zipfile.ZipInfo) -> bool:
    # `filename` is already cut at a NUL, which would hide one.
    name = member.orig_filename.replace("\\", "/")
    if is_ignored_file(name):
        return False
    check_path(name.removesuffix("/"))
    if stat.S_ISLNK(member.external_attr >> 16):
        raise not_a_file(name)
    if member.flag_bits & _ENCRYPTED:
        raise refused(name, "is encrypted", "Pack the plugin without a password.")
    # zipfile expands bzip2 and LZMA in one step, however little is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise refused(name, "has an unusual compression", "Pack the plugin with deflate.")
    return not member.is_dir()


def _inflated(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    stated = member.file_size
    # zipfile stops at the stated size. One byte more shows whether that size was true.
    member.file_size += 1
    with archive.open(member) as file:
        content = file.read(stated + 1)
    if len(content) != stated:
        raise zipfile.BadZipFile
    return content


def _read_folder(root: Path) -> dict[str, bytes]:
    sizes = dict(islice(_walk(root), MAX_FILES + 1))
    check_contents(sizes.items())
    return {path: _start_of(root / path, size) for path, size in sizes.items()}


def _walk(root: Path) -> Iterator[tuple[str, int]]:
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                path = folder + entry.name
                if is_ignored_file(entry.name):
                    continue
                if entry.is_symlink():
                    raise not_a_file(path)
                if entry.is_dir():
                    waiting.append(path + "/")
                elif entry.is_file():
                    yield path, entry.stat().st_size
                else:
                    raise not_a_file(path, "a device, a pipe or a socket")


def _start_of(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    """Strip the folders that hold everything else, such as `repository-main/`."""
    levels = zip(*(path.split("/")[:-1] for path in files), strict=False)
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, levels))
    return {path.split("/", shared)[-1]: content for path, content in sorted(files.items())}
