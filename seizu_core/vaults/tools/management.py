"""The vaults__* tools manage vaults and their files. The agent has none of them."""

from datetime import date
from typing import Literal, TypedDict

from seizu_core.access.users import Users
from seizu_core.store.records import Record, Write, checked_name
from seizu_core.store.sessions import new_id
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.record_json import given
from seizu_core.tools.tool import Json, JsonLists, ToolGroup
from seizu_core.types.names import DEMO_VAULT
from seizu_core.util.errors import PermissionDeniedError, UsageError
from seizu_core.util.text import counted, shorten
from seizu_core.vaults.demo import fill_demo
from seizu_core.vaults.document_filter import DocumentFilter
from seizu_core.vaults.documents import Documents
from seizu_core.vaults.edits import decoded, moving_to_trash, saving, writable_vault
from seizu_core.vaults.embedding_costs import CommandAccount
from seizu_core.vaults.opening import VaultIds
from seizu_core.vaults.semantic_index import SemanticIndex
from seizu_core.vaults.vaults import (
    Vault,
    managed_vault,
    one_vault,
    vault_records,
    vaults_of,
    vaults_to_manage,
)

GROUP = ToolGroup("vaults")
_reads = GROUP.read("vaults:read", in_chat=False)
_changes = GROUP.change("vaults:write", in_chat=False)
MAX_PROMPT_CHARS = 8000  # Limit (vaults): A vault's prompt of over {} characters is refused.
_EMBEDDED_IN_A_CALL = 256


class EmbeddingProgress(TypedDict):
    model: str | None
    waiting: int
    download: str | None
    spent_usd: float


@_reads
def list_(context: ToolContext, vault_ids: VaultIds = None, to_manage: bool = False) -> JsonLists:
    """List your vaults. With `to_manage`, an admin also gets those that they cannot read."""
    vaults = vaults_of(context, vault_ids)
    if DEMO_VAULT in (ids := tuple(vault.id for vault in vaults)):
        fill_demo(context.database)
    counts = dict.fromkeys(ids, 0) | Documents(context.database).counts(DocumentFilter(ids))
    listed = [vault.model_dump() | {"documents": counts[vault.id]} for vault in vaults]
    others = vaults_to_manage(context.database, context.actor) if to_manage else []
    listed += [v.model_dump() | {"documents": None} for v in others if v.id not in ids]
    return {"vaults": listed}


@_changes
def create(
    context: ToolContext,
    name: str,
    description: str = "",
    members: Literal["none", "read", "write"] = "none",
) -> Edit:
    """Make a vault. It is yours alone, unless `members` opens it to the organisation."""
    if context.actor.vaults is not None:
        raise PermissionDeniedError("A token that is limited to some vaults cannot make another.")
    body = {
        "name": _free_name(context, name, None),
        "org_id": context.actor.org,
        "description": shorten(description, 300),
        "members": members,
        "grants": {context.actor.id: "manage"},
    }
    write = vault_records(context.database).put(new_id(), body)
    return Edit(f"Create the vault {body['name']}", [write], lambda: _shown(write))


@_changes
def update(
    context: ToolContext,
    vault: str,
    name: str | None = None,
    description: str | None = None,
    members: Literal["none", "read", "write"] | None = None,
    system_prompt: str | None = None,
    recency_half_life_days: float | None = None,
    as_of: str | None = None,
) -> Edit:
    """Change a vault's settings. An empty text, or 0 days, removes one."""
    record = managed_vault(context.database, context.actor, vault)
    if len(system_prompt or "") > MAX_PROMPT_CHARS or not 0 <= (recency_half_life_days or 0) < 1e6:
        raise UsageError(
            f"A prompt has at most {MAX_PROMPT_CHARS:,} characters, and days start at 0."
        )
    changes = given(
        name=None if name is None else _free_name(context, name, record.id),
        description=description and shorten(description, 300),
        members=members,
        system_prompt=system_prompt,
        prompt_by=system_prompt and context.actor.id,
        recency_half_life_days=recency_half_life_days,
        as_of=as_of and _day(as_of),
    )
    write = record.revision(**{key: value or None for key, value in changes.items()})
    return Edit(f"Change the vault {record.name}", [write], lambda: _shown(write))


@_reads
def list_grants(context: ToolContext, vault: str) -> JsonLists:
    """List who has been given access to a vault that you manage."""
    grants = managed_vault(context.database, context.actor, vault).body["grants"]
    # The users are read second, since a grant can name one who was added just now.
    names = {user.id: user.name for user in Users(context.database).all()}
    return {"grants": [{"id": id_, "user": names[id_], "access": to} for id_, to in grants.items()]}


@_changes
def grant(
    context: ToolContext, vault: str, user: str, access: Literal["none", "read", "write", "manage"]
) -> Edit:
    """Give a user access, or with `none` take it away, from their next call on."""
    record = managed_vault(context.database, context.actor, vault)
    found = Users(context.database).get(user)
    grants = record.body["grants"] | {found.id: access}
    write = record.revision(grants={id_: to for id_, to in grants.items() if to != "none"})
    what = f"Give {found.name} {access}" if access != "none" else f"Take away {found.name}'s own"
    still = access == "none" and record.body.get("members", "none") != "none"
    warnings = ["Members of its organisation still have access."] if still else []
    return Edit(f"{what} access to the vault {record.name}", [write], warnings=warnings)


@GROUP.change("vaults:read", in_chat=False)
def leave(context: ToolContext, vault: str) -> Edit:
    """Give up your own grant."""
    found = one_vault(context.database, context.actor, vault)
    record, own = vault_records(context.database).find(found.id), context.actor.id
    if record is None or own not in found.grants:
        raise UsageError(f"You have no grant of your own to the vault {found.name}.")
    write = record.revision(grants={id_: to for id_, to in found.grants.items() if id_ != own})
    return Edit(f"Leave the vault {found.name}", [write])


@_changes
def delete(context: ToolContext, vault: str) -> Edit:
    """Delete a vault with all its documents, for good."""
    record = managed_vault(context.database, context.actor, vault)

    async def destroy() -> Json:
        Documents(context.database).destroy_all(record.id)
        return {}

    summary = f"Delete the vault {record.name} and all its documents"
    return Edit(summary, [record.removal()], effect=destroy)


@_changes
async def add(
    context: ToolContext, vault: str, name: str, content_base64: str, origin: str = ""
) -> Edit:
    """Add a file, or replace the one of that name. `origin` tells a new version from a namesake."""
    target = writable_vault(context, vault)
    content = context.upload or await decoded(name, content_base64)
    return await saving(context, target, name, content, origin[:64])


@_reads
def digests(context: ToolContext, vault: str) -> dict[str, dict[str, Json]]:
    """The SHA-256 of each file, so that an unchanged one need not be sent."""
    from seizu_core.vaults.reading import READER_VERSION

    scope = DocumentFilter((writable_vault(context, vault).id,))
    # What an older version read is sent again, to be read anew.
    found = [
        d for d in Documents(context.database).listed(scope) if d.reader_version >= READER_VERSION
    ]
    return {"digests": {each.name: {"id": each.id, "sha256": each.sha256} for each in found}}


@_reads
async def embed(
    context: ToolContext, vault_ids: VaultIds = None, only_look: bool = False, spent_usd: float = 0
) -> EmbeddingProgress:
    """Embed some of the passages that wait for it, and download the model if need be.

    `spent_usd` is what the calls before this one have taken of the command's budget.
    """
    payer = CommandAccount.of(context, max(spent_usd, 0))
    index = context.services.get(SemanticIndex)
    ids = [vault.id for vault in vaults_of(context, vault_ids)]
    if (embedder := index.embedder) is None:
        return {"model": None, "waiting": 0, "download": None, "spent_usd": 0}
    if not only_look:
        await index.catch_up(ids, _EMBEDDED_IN_A_CALL, payer, fetch=True)
    return {
        "model": embedder.name,
        "waiting": len(index.pending(ids)),
        "download": embedder.download_needed(),
        "spent_usd": payer.spent_usd,
    }


@_changes
def discard_vectors(context: ToolContext, vault_ids: VaultIds = None) -> Edit:
    """Have the passages embedded anew, for a model that has changed but kept its name."""
    vaults = [vault for vault in vaults_of(context, vault_ids) if vault.allows("write")]

    async def discard() -> Json:
        for vault in vaults:
            Documents(context.database).mark_unembedded(vault.id)
        return {}

    diff = "\n".join(f"- the vectors of {vault.name}" for vault in vaults)
    return Edit("Embed the passages anew", more_diff=diff, effect=discard)


@_reads
def list_trash(context: ToolContext, vault_ids: VaultIds = None) -> JsonLists:
    """List what was forgotten in the vaults that you may write to, the latest first."""
    names = {
        vault.id: vault.name for vault in vaults_of(context, vault_ids) if vault.allows("write")
    }
    found = Documents(context.database).listed(DocumentFilter((*names,)), trashed=True)
    listed = [
        {"id": d.id, "vault": names[d.vault_id], "title": d.title, "trashed_at": d.changed_at}
        for d in found
    ]
    return {"documents": listed}


@_changes
def restore(context: ToolContext, record: str) -> Edit:
    """Bring a document back from Trash."""
    return moving_to_trash(context, record, False)


@_changes
def empty_trash(context: ToolContext, vault: str) -> Edit:
    """Delete what is in a vault's Trash, for good."""
    target = writable_vault(context, vault).require("manage")
    documents = Documents(context.database)
    ids = [each.id for each in documents.listed(DocumentFilter((target.id,)), trashed=True)]

    async def destroy() -> Json:
        return {"deleted": documents.destroy_trashed(ids)}

    summary = f"Empty the Trash of the vault {target.name} for good"
    diff = f"- {counted(len(ids), 'document')}" if ids else ""
    return Edit(summary, more_diff=diff, effect=destroy)


def _free_name(context: ToolContext, name: str, own_id: str | None) -> str:
    """Check a name only against the vaults that the caller can see, to give away no other."""
    seen = (Record.built_in("vault", v.id, {"name": v.name}) for v in vaults_of(context))
    taken = [each for each in seen if each.id != own_id]
    return checked_name(name, "vault", [*taken, Record.built_in("vault", DEMO_VAULT, {})])


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text.strip()).isoformat()
    except ValueError:
        raise UsageError(
            f"{shorten(text, 30)!r} is not a date.", hint="Example: 2026-03-01"
        ) from None


def _shown(saved: Write) -> Json:
    return Vault(id=saved.id, **saved.body or {}).model_dump(exclude={"access"})
