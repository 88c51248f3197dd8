"""The agent uses vaults through the knowledge__* tools. Each call checks access afresh."""

from __future__ import annotations

from typing import Annotated, Any

from msgspec.structs import replace

from seizu_core.tools.context import Edit, Output, ToolContext
from seizu_core.tools.tool import ToolGroup
from seizu_core.util.errors import UsageError
from seizu_core.util.heavy_work import in_thread
from seizu_core.util.text import counted, shorten
from seizu_core.vaults.edits import moving_to_trash, saving, writable_vault
from seizu_core.vaults.linking import EntityKind, best_matches, links_between
from seizu_core.vaults.opening import VaultIds, as_output, open_vaults, passage_rows
from seizu_core.vaults.vaults import vaults_of

GROUP = ToolGroup("knowledge")
_reads = GROUP.read("vaults:read", is_useful=lambda context: bool(vaults_of(context)))
_changes = GROUP.change(
    "vaults:write", is_useful=lambda context: any(v.allows("write") for v in vaults_of(context))
)
_Record = Annotated[str, "Its id, from the `record` column."]
MAX_NOTE_CHARS = 100_000  # Limit (vaults): A note by the agent of over {} characters is refused.


@_reads
async def search(
    context: ToolContext, text: str, limit: int = 5, vault_ids: VaultIds = None
) -> Output:
    """Search the team's documents, such as runbooks, advisories and risk exceptions."""
    from seizu_core.vaults.search import MOST_HITS

    if not 1 <= limit <= MOST_HITS:
        raise UsageError(f"The limit is from 1 to {MOST_HITS}.")
    vaults = open_vaults(context, vault_ids)
    hits = await vaults.searcher.search(text, limit)
    scores = [round(hit.score, 3) for hit in hits]
    return passage_rows(vaults, [hit.passage for hit in hits], score=scores)


@_reads
def list_(context: ToolContext, skip: int = 0, vault_ids: VaultIds = None) -> Output:
    """List the documents."""
    vaults = open_vaults(context, vault_ids)
    found = vaults.documents.listed(vaults.scope, context.limits.rows + 1, _within(skip, 0))
    rows = [[*vaults.described(each), each.media_type, each.passages] for each in found]
    return as_output(vaults, ["record", "vault", "title", "date", "type", "passages"], rows)


@_reads
def fetch(
    context: ToolContext, record: _Record, from_passage: int = 1, vault_ids: VaultIds = None
) -> Output:
    """Read a document."""
    vaults = open_vaults(context, vault_ids)
    document, first = vaults.document(record), _within(from_passage, 1)
    if first > document.passages:
        raise UsageError(f"Its last passage is number {document.passages}.")
    return passage_rows(
        vaults, vaults.documents.passages_of(document, first, context.limits.rows + 1)
    )


@_reads
def references(context: ToolContext, record: _Record, vault_ids: VaultIds = None) -> Output:
    """List the documents that one links to, that link to it, and ten that name the same things."""
    vaults = open_vaults(context, vault_ids)
    own, documents = vaults.document(record), vaults.documents
    linked = [*links_between(own, documents.listed(vaults.scope))]
    linked += [
        (f"shares {counted(count, 'entity', 'entities')}", vaults.document(id_))
        for id_, count in documents.sharing_entities(vaults.scope, own.id, 10)
        if all(id_ != other.id for _, other in linked)
    ]
    rows = [[*vaults.described(other), relation] for relation, other in linked]
    return as_output(vaults, ["record", "vault", "title", "date", "relation"], rows)


@_reads
async def entities(
    context: ToolContext,
    record: Annotated[str | None, "Default: all documents."] = None,
    kind: EntityKind | None = None,
    containing: str = "",
    vault_ids: VaultIds = None,
) -> Output:
    """List the CVEs, hosts, ARNs and other things that documents name, with their graph nodes."""
    vaults = open_vaults(context, vault_ids)
    id_ = None if record is None else vaults.document(record).id
    found = vaults.documents.entities(vaults.scope, context.limits.rows + 1, id_, kind, containing)
    nodes = await vaults.nodes_called([each["name"] for each in found])
    rows = [[*each.values(), [*map(str, best_matches(each["name"], nodes))]] for each in found]
    return as_output(vaults, ["entity", "kind", "documents", "nodes"], rows)


@_reads
async def about(
    context: ToolContext,
    entity: Annotated[str, "A name or id, such as a host's or a CVE's."],
    vault_ids: VaultIds = None,
) -> Output:
    """Find every passage that mentions a thing, by any of the names that the graph has for it."""
    if not 0 < len(entity := entity.strip()) <= 500:
        raise UsageError("Give a name or id of 1 to 500 characters.")
    vaults = open_vaults(context, vault_ids)
    same = best_matches(entity, await vaults.nodes_called([entity]))
    found: dict[int, Any] = {}
    for name in dict.fromkeys([entity, *(name for node in same for name in node.names)]):
        for passage in await in_thread(vaults.searcher.mentioning, name, context.limits.rows + 1):
            found.setdefault(passage.id, (passage, name))
    if not found:
        vaults.searcher.warn_of_absence(entity)
    passages, names = ([pair[side] for pair in found.values()] for side in (0, 1))
    return passage_rows(vaults, passages, mentioned_as=names)


@_changes
async def write(
    context: ToolContext,
    title: str,
    text: Annotated[str, "Markdown."],
    vault: Annotated[str | None, "Needed if there are several."] = None,
) -> Edit:
    """Save a new note in a vault."""
    if not (title := shorten(title, 200)) or not 0 < len(text.strip()) <= MAX_NOTE_CHARS:
        raise UsageError(f"A note needs a title, and 1 to {MAX_NOTE_CHARS:,} characters.")
    target, note = writable_vault(context, vault), f"# {title}\n\n{text.strip()}\n"
    edit = await saving(context, target, None, note.encode(), origin="")
    lines = "".join(f"+{line}\n" for line in note.splitlines())
    diff = edit.more_diff and f"+++ vault {target.name}\n{lines}".rstrip()
    return replace(edit, summary=f"Write a note to the vault {target.name}", more_diff=diff)


@_changes
def forget(context: ToolContext, record: _Record) -> Edit:
    """Move a document to Trash, from where the user can restore it."""
    return moving_to_trash(context, record, True)


def _within(number: int, least: int) -> int:
    if not least <= number < 2**31:
        raise UsageError(f"{number} is out of range: it starts at {least}.")
    return number
