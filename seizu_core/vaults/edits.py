"""Add, forget and restore a document, for the knowledge__* and vaults__* tools."""

import asyncio
import base64

from seizu_core.store.records import deleted_meanwhile
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.tool import Json
from seizu_core.types.api import LARGE_BODY_BYTES
from seizu_core.util.errors import NotFoundError, PermissionDeniedError, UsageError
from seizu_core.util.heavy_work import in_process, in_thread
from seizu_core.util.text import shorten, timestamp
from seizu_core.vaults.document_filter import DocumentFilter
from seizu_core.vaults.opening import no_record
from seizu_core.vaults.vaults import Vault, one_vault, vault_records, vaults_of


async def decoded(name: str, content_base64: str) -> bytes:
    if len(content_base64) > LARGE_BODY_BYTES:
        return await in_process(_decoded, name, content_base64)
    return _decoded(name, content_base64)


def _decoded(name: str, content_base64: str) -> bytes:
    try:
        return base64.b64decode("".join(content_base64.split()), validate=True)
    except ValueError:
        raise UsageError(f"The content of {shorten(name, 80)} is not base64.") from None


def writable_vault(context: ToolContext, reference: str | None) -> Vault:
    if reference:
        return one_vault(context.database, context.actor, reference).require("write")
    found = [vault for vault in vaults_of(context) if vault.allows("write")]
    if not found:
        raise PermissionDeniedError("There is no vault here that you may write to.")
    if len(found) > 1:
        raise UsageError(f"Name the vault: {', '.join(vault.name for vault in found)}.")
    return found[0]


async def saving(
    context: ToolContext, vault: Vault, name: str | None, content: bytes, origin: str
) -> Edit:
    """Return the edit that saves a file. With no name it is a note, which replaces nothing."""
    from seizu_core.vaults import ingest
    from seizu_core.vaults.documents import document_lock

    sha256, database = await asyncio.to_thread(ingest.digest_of, content), context.database
    file_name = f"notes/{sha256[:12]}.md" if name is None else ingest.checked_file_name(name)
    summary = f"Add a document to the vault {vault.name}"

    def outcome(saved: ingest.SaveResult) -> Json:
        facts = saved.document.model_dump(include={"id", "name", "title", "passages"})
        return facts | {"status": saved.status, "vault": vault.name, "notes": [*saved.notes]}

    if same := ingest.find_unchanged(database, vault.id, file_name, sha256, origin):
        return Edit(summary, result=lambda: outcome(same))
    prepared = await in_process(ingest.prepare, file_name, content)

    def save() -> Json:
        with database.transaction(document_lock(vault.id, file_name)):
            writable_vault(context, vault.id)  # The grant may have gone while the file was read.
            gone = deleted_meanwhile("vault", vault.name)
            vault_records(database).require_existing(gone, vault.id)
            return outcome(ingest.save(database, vault.id, prepared, context.actor.name, origin))

    return Edit(
        summary, more_diff=f"+ {file_name}", effect=lambda: in_thread(save), is_private=True
    )


def moving_to_trash(context: ToolContext, id_: str, is_trashed: bool) -> Edit:
    from seizu_core.vaults.documents import Documents, document_lock

    vaults, documents = {v.id: v for v in vaults_of(context)}, Documents(context.database)
    found = documents.find(DocumentFilter((*vaults,)), id_.strip().lower(), trashed=not is_trashed)
    if found is None:
        raise no_record(id_) if is_trashed else NotFoundError("Trash holds no such document.")
    vault = vaults[found.vault_id].require("write")

    async def move() -> Json:
        with context.database.transaction(document_lock(vault.id, found.name)):
            for namesake in documents.named(vault.id, found.name):
                if not is_trashed and not namesake.is_trashed:  # The two change places.
                    documents.set_trashed(namesake, True, timestamp())
            documents.set_trashed(found, is_trashed, timestamp())
        return {"id": found.id, "title": found.title, "vault": vault.name}

    what = "Move {} of the vault {} to Trash" if is_trashed else "Restore {} to the vault {}"
    summary = what.format(f"the document {found.id}", vault.name)
    diff = f"{'-' if is_trashed else '+'} {found.title} ({found.dated})"
    return Edit(summary, more_diff=diff, effect=move, is_private=True)
