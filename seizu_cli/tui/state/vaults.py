"""Reads the vaults and their documents through the client. Each read passes the gate."""

from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from seizu_cli.tui.state.context import ClientContext
from seizu_core.client import tools
from seizu_core.types.names import DEMO_VAULT
from seizu_core.types.results import Citation, Evidence
from seizu_core.types.tool_requests import ToolRequest
from seizu_core.util.errors import (
    NotFoundError,
    NoValidVaultError,
    PermissionDeniedError,
    SeizuError,
    UsageError,
)

VaultScope: TypeAlias = list[str] | None
"""A scope holds the ids of some vaults, or is None for all of them."""


class VaultSummary(Struct, frozen=True):
    id: str
    name: str
    description: str
    documents: int
    is_writable: bool


class DocumentPassage(Struct, frozen=True):
    """A passage with no number stands for its whole document."""

    record: str
    vault: str
    title: str
    date: str
    page: int | None = None
    heading: str = ""
    number: int = 0
    text: str = ""

    @property
    def place(self) -> str:
        """Return its page and headings, without the title that they often begin with."""
        cited = Citation(evidence="", title=self.title, page=self.page, heading=self.heading)
        return cited.source.removeprefix(self.title).removeprefix(", ")


def passages_in(evidence: Evidence) -> list[DocumentPassage]:
    """Return a passage for each row, or none if the evidence is not from the vaults."""
    if evidence.kind != "passage" or "record" not in evidence.columns:
        return []
    return [
        DocumentPassage(
            **{name: cells[name] for name in ("record", "vault", "title", "date")},
            page=cells.get("page"),
            heading=cells.get("heading") or "",
            number=cells.get("passage", 0),
            text=cells.get("text", ""),
        )
        for cells in evidence.keyed_rows
    ]


def is_out_of_reach(error: SeizuError) -> bool:
    """Return True if the error means that something was deleted, or access to it was taken away."""
    return isinstance(error, NotFoundError | PermissionDeniedError | NoValidVaultError)


def is_within(wanted: VaultScope, most: VaultScope) -> bool:
    return most is None or (wanted is not None and set(wanted) <= set(most))


class VaultClient:
    def __init__(self, context: ClientContext) -> None:
        self._context = context
        self.known: dict[str, VaultSummary] = {}
        """These vaults have been listed so far, so their names can be drawn without waiting."""

    async def listed(self, scope: VaultScope) -> list[VaultSummary]:
        if scope == [] or not self._context.can("vaults:read"):
            return []
        try:
            return await self._fetch(scope, None if scope else self._context.graph)
        except SeizuError as error:
            if is_out_of_reach(error):
                return []
            # The graph only says whether the demo's vault counts. The rest can do without it.
            return [v for v in await self._fetch(scope, None) if scope or v.id != DEMO_VAULT]

    async def ids_of(self, names: Sequence[str]) -> list[str]:
        """Look the names up one by one, so that a misspelt one is refused and not left out."""
        return sorted({vault.id for name in names for vault in await self._fetch([name], None)})

    async def read(self, request: ToolRequest[Evidence], scope: VaultScope, rows: int) -> Evidence:
        """Run a call of a knowledge tool on the vaults of this scope."""
        if scope == []:
            raise UsageError("No vault is chosen.", hint="/vaults chooses some.")
        ids = scope or [vault.id for vault in await self.listed(None)]
        if not ids:
            raise NoValidVaultError("You have no vault.", hint="`seizu vault create` makes one.")
        # Only these two look names up in the graph, and the others must work while it is down.
        uses_graph = request.name in (tools.knowledge.about.name, tools.knowledge.entities.name)
        return await self._context.client.run(
            replace(request, arguments=request.arguments | {"vault_ids": ids}),
            graph=self._context.graph if uses_graph else None,
            limit=rows,
        )

    async def trash(self) -> list[dict[str, str]]:
        return [*(await self._context.client.run(tools.vaults.list_trash()))["documents"]]

    async def is_in_trash(self, record: str) -> bool:
        try:
            return any(each["id"] == record for each in await self.trash())
        except PermissionDeniedError:
            return False

    async def forget(self, record: str) -> None:
        await self._context.client.run(tools.knowledge.forget(record=record))

    async def restore(self, record: str) -> None:
        await self._context.client.run(tools.vaults.restore(record=record))

    def name_of(self, vault_id: str) -> str:
        return self.known[vault_id].name if vault_id in self.known else vault_id

    async def _fetch(self, scope: VaultScope, graph: str | None) -> list[VaultSummary]:
        listed = await self._context.client.run(tools.vaults.list_(vault_ids=scope), graph=graph)
        found = [
            VaultSummary(
                v["id"], v["name"], v["description"], v["documents"], v["access"] != "read"
            )
            for v in listed["vaults"]
        ]
        self.known |= {vault.id: vault for vault in found}
        return found
