"""Read vaults for the knowledge__* tools. Heavy imports wait until a tool is called."""

from __future__ import annotations

import base64
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from msgspec.structs import replace

from seizu_core.graph.rows import RowLimits, Rows
from seizu_core.tools.context import Output, ToolContext
from seizu_core.types.results import QueryResult, QueryWarning
from seizu_core.util.errors import NotFoundError, NoValidVaultError, SeizuError
from seizu_core.util.text import shorten
from seizu_core.vaults.document_filter import NO_DATE_LIMIT
from seizu_core.vaults.linking import NamedNode, nodes_called
from seizu_core.vaults.vaults import Vault, left_out, vaults_of

if TYPE_CHECKING:
    from seizu_core.vaults.documents import StoredDocument, StoredPassage

VaultIds = Annotated[list[str] | None, "Default: all."]
_MOST_IMAGES = 3  # Limit (vaults): One result holds {} images, and the rest come as text.


class OpenVaults:
    """This gives one tool call the vaults that it may read."""

    def __init__(self, context: ToolContext, vaults: Sequence[Vault]) -> None:
        from seizu_core.vaults.embedding_costs import CommandAccount
        from seizu_core.vaults.search import Searcher
        from seizu_core.vaults.semantic_index import SemanticIndex

        self.context = context
        self.names = {vault.id: vault.name for vault in vaults}
        index = context.services.get(SemanticIndex)
        payer = context.account or CommandAccount.of(context)
        self.searcher = Searcher(context.database, index, vaults, payer)
        self.documents, self.scope = self.searcher.documents, self.searcher.scope

    def document(self, id_: str) -> StoredDocument:
        if found := self.documents.find(self.scope, id_.strip().lower()):
            return found
        raise no_record(id_)

    def described(self, document: StoredDocument) -> list[Any]:
        return [document.id, self.names[document.vault_id], document.title, document.dated]

    async def nodes_called(self, names: Collection[str]) -> list[NamedNode]:
        """Look names up in the graph. If that fails, warn and go on with the documents alone."""
        context, graphs = self.context, self.context.graphs
        try:
            context.actor.require("query:execute", to="read it")
            assert graphs
            reader = context.graph or await graphs.reader(graphs.target(None), lambda _: None)
            return await nodes_called(reader.graph, names)
        except SeizuError as error:
            message = f"Names were not looked up in the graph. {error.message}"
            self.searcher.warnings.append(QueryWarning(code="unchecked", message=message))
            return []


def open_vaults(context: ToolContext, vault_ids: Sequence[str] | None) -> OpenVaults:
    # A model that sends an empty list for an optional argument means to leave it out.
    is_unset = not vault_ids and context.conversation and not context.conversation.by_user
    if not (vaults := vaults_of(context, None if is_unset else vault_ids)):
        raise NoValidVaultError(
            "There is no vault to read here.", hint="`seizu vault list` shows yours, or try --demo."
        )
    opened = OpenVaults(context, vaults)
    opened.searcher.warnings += [
        QueryWarning(code="unchecked", message=text) for text in left_out(vaults, vault_ids or ())
    ]
    return opened


def no_record(id_: str) -> NotFoundError:
    return NotFoundError(f"There is no document {shorten(id_, 40)!r} in your vaults.")


def as_output(vaults: OpenVaults, columns: list[str], rows: Sequence[list[Any]]) -> Output:
    context, warnings = vaults.context, vaults.searcher.warnings
    # Unlike a table of the graph, prose has no totals, so the model gets all of what is kept.
    is_for_model = context.conversation and not context.conversation.by_user
    room = min(context.limits.bytes, context.text_chars) if is_for_model else context.limits.bytes
    kept = Rows.within(RowLimits(context.limits.rows, room), rows)
    if vaults.scope.as_of != NO_DATE_LIMIT:
        message = f"This vault is set to leave out documents dated after {vaults.scope.as_of}."
        warnings = [*warnings, QueryWarning(code="stale_data", message=message)]
    result = QueryResult(
        columns=columns, rows=kept.rows, truncated=kept.truncated, warnings=warnings
    )
    return Output(result, vaults=vaults.scope.vault_ids, kind="passage")


def passage_rows(
    vaults: OpenVaults, passages: Sequence[StoredPassage], **more: Sequence[Any]
) -> Output:
    columns = ["record", "vault", "title", "date", "page", "heading", "passage", "text", *more]
    rows = []
    for p, *extra in zip(passages, *more.values(), strict=True):
        source = [p.document_id, vaults.names[p.vault_id], p.title, p.dated]
        rows.append([*source, p.page, p.heading, p.number, p.text, *extra])
    output = as_output(vaults, columns, rows)
    pictured = [p for p in passages[: len(output.result.rows)] if p.media_type.startswith("image/")]
    images = (vaults.documents.image(each.document_id) for each in pictured[:_MOST_IMAGES])
    return replace(output, images=[base64.b64encode(image).decode() for image in images if image])
