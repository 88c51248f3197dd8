"""Turn a file into what a vault stores, and decide what that replaces."""

import gc
import hashlib
from collections.abc import Sequence
from posixpath import basename
from typing import Literal, TypeAlias

from msgspec import Struct

from seizu_core.store.database import Database
from seizu_core.store.sessions import new_id
from seizu_core.util.errors import UsageError
from seizu_core.util.text import shorten, timestamp, valid_unicode
from seizu_core.vaults.documents import (
    Documents,
    NewPassage,
    StoredDocument,
    document_lock,
    in_context,
)
from seizu_core.vaults.entities import entities_in
from seizu_core.vaults.reading import READER_VERSION, read_document
from seizu_core.vaults.reading.draft import Document
from seizu_core.vaults.terms import terms_of

Status: TypeAlias = Literal["added", "replaced", "unchanged", "in_trash"]
MAX_NAME_CHARS = 500  # Limit (vaults): A file's name of over {} characters is refused.


class PreparedDocument(Struct, frozen=True):
    name: str
    sha256: str
    document: Document
    passages: list[NewPassage]


class SaveResult(Struct, frozen=True):
    status: Status
    document: StoredDocument
    notes: Sequence[str] = ()


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checked_file_name(name: str) -> str:
    """Return a name to store. Of an absolute path, which is private, only the last part is kept."""
    name = valid_unicode(name).replace("\\", "/").strip()
    if name.startswith(("/", "~")) or name[1:3] == ":/" or ".." in name.split("/"):
        name = name.rpartition("/")[2]
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise UsageError(f"A document's name needs 1 to {MAX_NAME_CHARS} characters.")
    return name


def prepare(name: str, content: bytes) -> PreparedDocument:
    """Read a file into passages. This is slow but needs no database, so a thread can run it."""
    document, passages = read_document(name, content), []
    # Parsers leave cycles that hold the whole file, and are too few to start a collection.
    gc.collect(1)
    for each in document.passages:
        whole = in_context(document.title, each.heading, each.text)
        terms = " ".join(terms_of(whole))
        passages.append(NewPassage(each.heading, each.page, each.text, terms, entities_in(whole)))
    return PreparedDocument(name, digest_of(content), document, passages)


def find_unchanged(
    database: Database, vault_id: str, name: str, sha256: str, origin: str
) -> SaveResult | None:
    """Return the stored copy of an unchanged file, if any. One that is in Trash stays there.

    A copy that an older version read does not count, since that may have misread it.
    """
    known = _earlier(Documents(database), vault_id, name, origin)
    for each in [each for each in known if not each.is_trashed] or known:
        if each.sha256 == sha256 and (each.is_trashed or each.reader_version >= READER_VERSION):
            return SaveResult("in_trash" if each.is_trashed else "unchanged", each)
    return None


def save(
    database: Database, vault_id: str, prepared: PreparedDocument, author: str, origin: str
) -> SaveResult:
    """Save a document. One of the same name from another place is moved to Trash."""
    documents, read, now = Documents(database), prepared.document, timestamp()
    with database.transaction(document_lock(vault_id, prepared.name)):
        if same := find_unchanged(database, vault_id, prepared.name, prepared.sha256, origin):
            return same
        known, notes = _earlier(documents, vault_id, prepared.name, origin), [*read.notes]
        old = next((each for each in known if not each.is_trashed), None)
        reread = old if old and old.sha256 == prepared.sha256 else None
        if reread and _reads_the_same(documents, reread, prepared):
            documents.set_reader_version(reread, READER_VERSION)  # Its vectors are kept.
            return SaveResult("unchanged", reread, notes)
        is_same_file = bool(reread or (old and origin and old.origin == origin))
        if old and not is_same_file:
            documents.set_trashed(old, True, now)
            notes.append(f"Another document had that name. It is in Trash now, as {old.id}.")
        new = StoredDocument(
            id=old.id if old and is_same_file else new_id(),
            vault_id=vault_id,
            name=old.name if old else prepared.name,
            origin=origin or (reread.origin if reread else ""),
            title=shorten(read.title, 200),
            media_type=read.media_type,
            sha256=prepared.sha256,
            dated=read.date or (reread.dated if reread else now[:10]),
            passages=len(prepared.passages),
            links=read.links,
            added_by=author,
            changed_at=now,
            reader_version=READER_VERSION,
        )
        documents.save(new, prepared.passages, read.image)
    return SaveResult("replaced" if old else "added", new, notes)


def _reads_the_same(documents: Documents, old: StoredDocument, new: PreparedDocument) -> bool:
    stored = [(p.heading, p.page, p.text) for p in documents.passages_of(old, 1, old.passages)]
    is_same_title = old.title == shorten(new.document.title, 200)
    return is_same_title and stored == [(p.heading, p.page, p.text) for p in new.passages]


def _earlier(documents: Documents, vault_id: str, name: str, origin: str) -> list[StoredDocument]:
    """Return what a file may replace: first the same file under any folder, then namesakes."""
    own = [d for d in documents.made_from(vault_id, origin) if basename(d.name) == basename(name)]
    return [*own, *documents.named(vault_id, name)]
