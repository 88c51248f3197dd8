"""Read a question's files for the model, and keep them if the question names one vault."""

import base64
from itertools import groupby

from msgspec.structs import replace

from seizu_core.graph.rows import DEFAULT_ROW_LIMIT, RowLimits
from seizu_core.tools.gate import CallResult, ToolGate
from seizu_core.turns.admission import actor_for, open_session, scoped_actor
from seizu_core.turns.spec import TurnSpec
from seizu_core.turns.user_scope import UserScope
from seizu_core.types.events import Emit, NoticeEvent
from seizu_core.types.turn_requests import Question, checked_input
from seizu_core.util.errors import UsageError
from seizu_core.util.heavy_work import in_process
from seizu_core.vaults.edits import decoded
from seizu_core.vaults.ingest import checked_file_name
from seizu_core.vaults.reading import read_document
from seizu_core.vaults.reading.draft import Document
from seizu_core.vaults.tools import management
from seizu_core.vaults.vaults import one_vault

MOST_ATTACHMENTS = 10  # Limit (questions): A question with over {} attachments is refused.


async def with_attachments_read(scope: UserScope, question: Question) -> Question:
    scope.require("chat:use", to="ask")
    if len(question.attachments) > MOST_ATTACHMENTS:
        raise UsageError(f"A question takes at most {MOST_ATTACHMENTS} attachments.")
    session = open_session(scope, question.session_id) if question.session_id else None
    actor = scoped_actor(scope, session, question.vault_ids)
    texts, images, unread = [question.context], [], []
    for each in question.attachments:
        name, content = checked_file_name(each.name), await decoded(each.name, each.content_base64)
        document = await in_process(read_document, name, content)
        texts.append(_as_text(name, document))
        unread += [f"{name}: {note}" for note in document.notes]
        images += [base64.b64encode(document.image).decode()] if document.image else []
    _, context = checked_input(question.text, "\n\n".join(filter(None, texts)))
    kept = question.attachments if len(question.vault_ids or ()) == 1 else ()
    if kept and question.vault_ids:
        one_vault(scope.database, actor, question.vault_ids[0]).require("write")
        unread = []  # Adding them to the vault says it.
    return replace(question, context=context, images=tuple(images), attachments=kept, unread=unread)


async def keep_attachments(scope: UserScope, spec: TurnSpec, emit: Emit) -> None:
    """Add the files to the vault. The turn does this, so a refused question leaves nothing."""
    (vault_id,), actor = spec.vault_ids or [], actor_for(scope, spec)
    gate = ToolGate(scope.tool_context(actor, None, RowLimits(DEFAULT_ROW_LIMIT)))
    for each in spec.attachments:
        request = management.add(vault=vault_id, name=each.name, content_base64=each.content_base64)
        done = await gate.call(request.name, request.arguments)
        assert isinstance(done, CallResult)
        saved = done.result
        place = "the Trash of the vault" if saved["status"] == "in_trash" else "the vault"
        said = [f"{saved['name']} is in {place} {saved['vault']}.", *saved["notes"]]
        emit(NoticeEvent(code="attached", message=" ".join(said)))


def _as_text(name: str, document: Document) -> str:
    lines = [f"Attached file: {name}", *document.notes]
    for (page, heading), passages in groupby(document.passages, lambda p: (p.page, p.heading)):
        place = " · ".join(filter(None, (page and f"page {page}", heading)))
        if place:
            lines.append(f"[{place}]")
        lines += [passage.text for passage in passages]
    return "\n".join(lines)
