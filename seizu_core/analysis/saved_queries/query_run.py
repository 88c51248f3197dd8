"""One run of a saved query has the graph, and the values that it was given."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.bulk import BulkReader
from seizu_core.analysis.saved_queries.syncs import Syncs
from seizu_core.graph.port import Graph
from seizu_core.graph.reader import GraphReader
from seizu_core.graph.renames import in_graph_names
from seizu_core.graph.rows import ALL_ROWS
from seizu_core.settings import Settings
from seizu_core.util.text import closest, compact_json, shorten

if TYPE_CHECKING:
    from seizu_core.analysis.access import Access


class UnknownNameError(Exception):
    """A value names nothing in the graph, so the result can say nothing about it."""

    def __init__(self, noun: str, name: str, known: Iterable[str]) -> None:
        super().__init__(f"the graph has no {noun} {compact_json(shorten(name, 80))}")
        self.name = name
        self.suggestions = closest(name[:200], known)


class QueryRun(Struct, frozen=True):
    reader: GraphReader
    """This reader guards what it runs, and does not check it."""
    settings: Settings
    bulk: BulkReader
    syncs: Syncs
    values: Mapping[str, Any]
    names: Sequence[Any]
    """These values name a thing other than an account."""
    loaded: "Access | None" = None
    remembered: dict[str, list[list[Any]]] = {}
    """These are the rows of each query so far. The runs of one scan share them."""

    @classmethod
    async def open(
        cls, graph: Graph, settings: Settings, values: Mapping[str, Any], names: Sequence[Any]
    ) -> "QueryRun":
        bulk = await BulkReader.open(graph, settings)
        run = cls(
            reader=GraphReader(graph, settings, checks=False),
            settings=settings,
            bulk=bulk,
            syncs=await Syncs.read(bulk),
            values={},
            names=[],
        )
        return run.asking(values, names)

    def asking(self, values: Mapping[str, Any], names: Sequence[Any]) -> "QueryRun":
        """Return a run on the same graph, with other values."""
        named = [name for name in names if name not in (None, values.get("account"))]
        return replace(self, values=values, names=named)

    def sharing(self, access: "Access") -> "QueryRun":
        """Return a run that keeps to this estate, which a live graph would load at each use."""
        return replace(self, loaded=access)

    @property
    def account(self) -> str | None:
        return self.values.get("account")

    @property
    def account_id(self) -> str | None:
        """Return the account asked about, or None for all, or for several that share a name."""
        ids = self.syncs.accounts(self.account)
        return ids[0] if self.account is not None and len(ids) == 1 else None

    def check_account(self) -> None:
        if self.account is not None and not self.syncs.accounts(self.account):
            raise UnknownNameError("AWS account", self.account, self.syncs.names.values())

    def is_asked_about(self, account_id: str) -> bool:
        return self.account in (None, account_id, self.syncs.names.get(account_id))

    def account_name(self, account_id: str) -> str | None:
        return self.syncs.names.get(account_id, account_id) or None

    async def access(self) -> "Access":
        # Only now, since most saved queries need none of the evaluator.
        from seizu_core.analysis.access import load_access

        return self.loaded or await load_access(self.reader.graph, self.settings)

    async def unseen_boundaries(self) -> set[str]:
        """Return the users and roles whose authorization details were not imported."""
        return {
            str(node["id"])
            for label in ("AWSUser", "AWSRole")
            for node in await self.bulk.nodes(label, "details_complete")
            if not node["details_complete"]
        }

    async def rows(self, cypher: str, params: Mapping[str, Any] | None = None) -> list[list[Any]]:
        key = repr([cypher, params])
        if key not in self.remembered:
            statement = in_graph_names(cypher, self.bulk.schema)
            self.remembered[key] = (await self.reader.run(statement, params or {}, ALL_ROWS)).rows
        return self.remembered[key]
