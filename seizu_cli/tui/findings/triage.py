"""Holds the scan that the user is working through, and the filters that they chose."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

from seizu_cli.tui.state.app_state import AppState
from seizu_core.client.display.findings import wording
from seizu_core.types.findings import Finding, Scan, Severity, is_at_least

NO_OWNER = ""


class Row(NamedTuple):
    finding: Finding
    rank: int = 0
    """This is the rank of its item, or 0 if it is accepted or fixed."""
    follows: bool = False
    """This is True if the row above has the same fix."""


class Filters(Struct, frozen=True):
    severity: Severity = "low"
    owner: str | None = None
    status: str = "open"
    """`open` includes `new`, and `all` lets every status through."""

    def admit(self, finding: Finding) -> bool:
        statuses = {"all", finding.status, "open" if finding.status == "new" else "all"}
        return (
            is_at_least(finding.severity, self.severity)
            and self.owner in (None, finding.owner or NO_OWNER)
            and self.status in statuses
        )


class Triage:
    def __init__(self, state: AppState, since: str | None, on_scan: Callable[[Scan], None]) -> None:
        self.state = state
        self.graph = state.chat.required_graph()
        self.since = since
        self.scan: Scan | None = None
        self.filters = Filters(status="new" if since else "open")
        self._on_scan = on_scan

    async def load(self, *, afresh: bool = False) -> None:
        client = self.state.client
        if afresh or self.since:
            self.scan = await client.scan(self.graph, since=self.since, with_accepted=True)
        else:
            self.scan = await client.latest_scan(self.graph, with_accepted=True)
        self._on_scan(self.scan)

    def is_in_graph(self, finding: Finding) -> bool:
        """Return False for a finding that only the earlier graph of a comparison has."""
        since = self.scan.since if self.scan else None
        return not since or finding.id not in (*since.fixed, *since.unseen)

    def rows(self, filters: Filters | None = None) -> list[Row]:
        """Return the findings in the order in which to fix them."""
        rows = list[Row]()
        for row in self._every_row():
            if (filters or self.filters).admit(row.finding):
                rows.append(row._replace(follows=bool(rows) and 0 < row.rank == rows[-1].rank))
        return rows

    def _every_row(self) -> Iterator[Row]:
        if self.scan:
            for rank, _, findings in wording.ranked_items(self.scan):
                yield from (Row(finding, rank) for finding in findings)
            yield from (Row(finding) for finding in self.scan.findings if not finding.item)
