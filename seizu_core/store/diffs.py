"""Show proposed writes as a unified diff, for a person to approve."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import unified_diff
from typing import Any

from seizu_core.store.records import Write
from seizu_core.util.decoding import UndecodableError, decode_text
from seizu_core.util.heavy_work import threaded
from seizu_core.util.masking import Masker


@threaded
def diff_of(writes: Iterable[Write], masker: Masker | None = None) -> str:
    """Return the diff of the writes. Secrets are masked before YAML's quoting can disguise them."""

    def text(body: dict[str, Any] | None) -> str | None:
        return None if body is None else _yaml(masker.mask(body) if masker else body)

    lines: list[str] = []
    for write in writes:
        before = write.before.body if write.before else None
        lines += _diff(_title(write), text(before), text(write.body))
    return "\n".join(lines)


def diff_of_files(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> str:
    lines: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        lines += _diff(f"file {path}", _text(path, before.get(path)), _text(path, after.get(path)))
    return "\n".join(lines)


def diff_of_arguments(tool: str, arguments: Mapping[str, Any]) -> str:
    """Return a diff for a change outside Seizu, of which only the call is known."""
    return "\n".join(_diff(f"call {tool}", None, _yaml(dict(arguments))))


def _yaml(value: Any) -> str:
    from seizu_core.util.yaml_text import as_yaml  # Most turns change nothing.

    return as_yaml(value)


def _diff(title: str, old: str | None, new: str | None) -> Iterator[str]:
    # Only \n ends a line: text must not be able to start one that looks like the diff's own.
    old_lines, new_lines = (t.removesuffix("\n").split("\n") if t else [] for t in (old, new))
    title = " ".join(title.split())
    before, after = ("nothing" if text is None else title for text in (old, new))
    return unified_diff(old_lines, new_lines, before, after, lineterm="")


def _title(write: Write) -> str:
    body = write.body or (write.before.body if write.before else {})
    # Not the id, which a new record gets afresh each time that it is proposed.
    return f"{write.kind.replace('_', ' ')} {write.label or body.get('name', '')}"


def _text(path: str, content: bytes | None) -> str | None:
    """Decode a file as the model would get it, so that no encoding hides it from the approver."""
    if content is None:
        return None
    not_text = f"<{len(content):,} bytes that are not text>"
    try:
        text = decode_text(content, path)
    except UndecodableError:
        return not_text
    return not_text if "\0" in text and not path.endswith("SKILL.md") else text
