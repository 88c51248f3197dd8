"""Keep the saved reports that one user can see, and where each is filed."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.access.permissions import Actor
from seizu_core.store.database import Database
from seizu_core.store.records import Record, Records, Write, named, pick
from seizu_core.store.sessions import new_id
from seizu_core.types.frozen import Frozen
from seizu_core.util.errors import PermissionDeniedError, UsageError

_THE_ONE = "default"


class Filing(Frozen):
    """This says who sees a report and where. Restoring a version never changes it."""

    owner: str
    scope: Literal["private", "public"] = "private"
    space_id: str | None = None
    subspace_id: str | None = None
    pinned: bool = False


class SavedReport(Struct, frozen=True):
    record: Record
    filing_record: Record
    is_dashboard: bool

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def filing(self) -> Filing:
        return Filing(**self.filing_record.body)

    def as_data(self) -> dict[str, Any]:
        """Return everything about the report but its definition."""
        ids = {"id": self.id, "report_id": self.id, "name": self.name}
        return ids | self.filing.model_dump() | self.record.stamp | {"dashboard": self.is_dashboard}


class Reports:
    def __init__(self, database: Database, actor: Actor) -> None:
        self.records = Records(database, "report")
        self._filings = Records(database, "report_filing")
        self._dashboard = Records(database, "dashboard")
        self._actor = actor

    def all(self) -> list[SavedReport]:
        """Return the public reports and the user's own, pinned ones first."""
        filings = {record.id: record for record in self._filings.latest()}
        dashboard = self._dashboard.bodies().get(_THE_ONE, {}).get("report_id")
        found = [
            SavedReport(record, filing, record.id == dashboard)
            for record in self.records.latest()
            if (filing := filings.get(record.id))
            and (filing.body["scope"] == "public" or filing.body["owner"] == self._actor.id)
        ]
        return sorted(found, key=lambda report: (not report.filing.pinned, report.name.casefold()))

    def get(self, reference: str) -> SavedReport:
        by_id = {report.id: report for report in self.all()}
        # Another user may publish a report with the name of one's own.
        own = [r.record for r in by_id.values() if r.filing.owner == self._actor.id]
        known = named(own, reference) or [report.record for report in by_id.values()]
        return by_id[pick(known, reference, "report", "reports").id]

    def free_name(self, wanted: str) -> str:
        taken = {report.name.casefold() for report in self.all()}
        names = (wanted, *(f"{wanted} ({number})" for number in range(2, len(taken) + 2)))
        return next(name for name in names if name.casefold() not in taken)

    def creating(
        self,
        config: dict[str, Any],
        space_id: str | None = None,
        subspace_id: str | None = None,
        comment: str = "",
    ) -> list[Write]:
        """Return the writes that create a report. It is private, unless it is in a space."""
        scope: Any = "public" if space_id else "private"
        filing = Filing(
            owner=self._actor.id, scope=scope, space_id=space_id, subspace_id=subspace_id
        )
        id_, body = new_id(), filing.model_dump(exclude_none=True)
        return [
            self.records.put(id_, config, comment),
            self._filings.put(id_, body, label=config["name"]),
        ]

    def refiling(self, report: SavedReport, **changes: object) -> Write:
        before, after = report.filing, report.filing.model_copy(update=changes)
        if after.scope != before.scope and before.owner != self._actor.id:
            raise PermissionDeniedError(f"Only its owner can change who sees {report.name}.")
        if after.scope == "private" and (after.space_id or report.is_dashboard):
            where = "in a space" if after.space_id else "the dashboard"
            raise UsageError(
                f"{report.name} is {where}, so it must stay public.", hint="Take it out first."
            )
        write = report.filing_record.replacement(after.model_dump(exclude_none=True))
        return replace(write, label=report.name)

    def deleting(self, report: SavedReport) -> list[Write]:
        writes = [
            report.record.removal(),
            replace(report.filing_record.removal(), label=report.name),
        ]
        return [*writes, self.choosing_dashboard(None)] if report.is_dashboard else writes

    def choosing_dashboard(self, report: SavedReport | None) -> Write:
        if report and report.filing.scope == "private":
            raise UsageError(
                f"{report.name} is private, and everyone sees the dashboard.",
                hint="Make it public first.",
            )
        return self._dashboard.put(_THE_ONE, {"report_id": report.id} if report else None)
