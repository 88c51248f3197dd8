"""Reads one part of a document as it is now, and finds what became of a passage read earlier."""

from msgspec import Struct
from msgspec.structs import replace

from seizu_cli.tui.failures import explain
from seizu_cli.tui.state.vaults import (
    DocumentPassage,
    VaultClient,
    VaultScope,
    is_out_of_reach,
    passages_in,
)
from seizu_core.client import tools
from seizu_core.util.errors import SeizuError, UsageError

PART = 40
"""This many passages are read at a time, so that a long document opens as fast as a short one."""


class DocumentPart(Struct, frozen=True):
    passages: list[DocumentPassage] = []
    has_more: bool = False
    masked: int = 0
    notice: str = ""
    """This says why the document is not there, or is not as it was."""
    is_in_trash: bool = False


async def part_with(
    vault_client: VaultClient, scope: VaultScope, wanted: DocumentPassage
) -> DocumentPart:
    part = await part_from(
        vault_client, scope, wanted.record, max(wanted.number - 1, 0) // PART * PART + 1
    )
    if part.notice or not wanted.number:
        return part
    if (same := current_version_of(wanted, part)) is None:
        return replace(part, notice="The document has changed since this passage was read.")
    moved = "The document has changed, but still holds this passage."
    return replace(part, notice=moved if same.number != wanted.number else "")


async def part_from(
    vault_client: VaultClient, scope: VaultScope, record: str, first: int
) -> DocumentPart:
    try:
        found = await vault_client.read(
            tools.knowledge.fetch(record=record, from_passage=first), scope, PART
        )
    except SeizuError as error:
        if is_out_of_reach(error) and await vault_client.is_in_trash(record):
            return DocumentPart(
                notice="It was forgotten or replaced, and is in Trash.", is_in_trash=True
            )
        if is_out_of_reach(error):
            return DocumentPart(notice="The document was removed, or you may no longer read it.")
        if isinstance(error, UsageError) and first > 1:  # It has become shorter.
            return await part_from(vault_client, scope, record, 1)
        return DocumentPart(notice=f"The document cannot be read now. {explain(error)}")
    return DocumentPart(passages_in(found), found.truncated, found.masked)


def current_version_of(wanted: DocumentPassage, part: DocumentPart) -> DocumentPassage | None:
    """Find a passage by its words, since an edit above it changes its number."""
    same = (p for p in part.passages if (p.text, p.heading) == (wanted.text, wanted.heading))
    return min(same, key=lambda p: abs(p.number - wanted.number), default=None)
