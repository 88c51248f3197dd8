"""The client, the tools and the workflows all get their scans and findings here."""

import time

from msgspec.structs import replace

from seizu_core.findings.acceptance_file import read_acceptances
from seizu_core.findings.acceptances import Acceptances, apply_acceptances
from seizu_core.findings.documents import documents_about
from seizu_core.findings.presenting import Earlier, present
from seizu_core.findings.record import Detected, ScanRecord
from seizu_core.findings.saved_scans import saved_scans
from seizu_core.tools.context import ToolContext
from seizu_core.types.findings import Finding, Scan
from seizu_core.util.errors import NotFoundError, UsageError
from seizu_core.util.heavy_work import in_thread
from seizu_core.util.text import shorten

_SHORTEST_ID = 4


class NoSuchFindingError(NotFoundError):
    pass


async def scan(
    context: ToolContext,
    *,
    afresh: bool = False,
    since: str | None = None,
    with_accepted: bool = False,
    accepted_yaml: str = "",
    accepted_name: str = "",
) -> Scan:
    """Scan the context's graph, and compare it with the graph `since` if that is given."""
    from_file = await in_thread(read_acceptances, accepted_yaml, accepted_name)
    earlier = None
    if since is not None:
        assert context.graphs, "every workspace offers its graphs"
        reader = await context.graphs.reader(context.graphs.target(since), lambda _: None)
        record = await saved_scans(context).current(replace(context, graph=reader))
        earlier = Earlier(record.graph, record)
    record = await saved_scans(context).current(context, afresh=afresh)
    terms = [*Acceptances(context.database).all(), *from_file]
    return _dated(context, await in_thread(present, record, terms, earlier, with_accepted), record)


async def scan_with_record(context: ToolContext) -> tuple[ScanRecord, Scan]:
    """Return a scan that lists the accepted findings too, and all that it was made from."""
    record = await saved_scans(context).current(context)
    terms = Acceptances(context.database).all()
    return record, await in_thread(present, record, terms, None, True)


async def scan_since_last_change(context: ToolContext) -> Scan:
    """Compare with the last scan from before the graph changed. With none, `since` is None."""
    saved = saved_scans(context)
    record = await saved.current(context)
    before = await saved.earlier(record.graph)
    earlier = None
    if before:
        earlier = Earlier(f"the scan of {before.scanned_at[:16].replace('T', ' ')} UTC", before)
    terms = Acceptances(context.database).all()
    return _dated(context, await in_thread(present, record, terms, earlier, False), record)


def _dated(context: ToolContext, found: Scan, record: ScanRecord) -> Scan:
    days = context.settings.seizu_stale_after_days
    is_stale = bool(days and record.last_sync and time.time() - record.last_sync > days * 86_400)
    return found.model_copy(update={"is_stale": is_stale})


async def detected(context: ToolContext, finding_id: str) -> Detected:
    """Return the finding with this id, or the only one whose id starts so."""
    record, wanted = await saved_scans(context).current(context), finding_id.strip().lower()
    found = [each for each in record.detected if each.finding.id.startswith(wanted)]
    if len(wanted) < _SHORTEST_ID or not found:
        raise NoSuchFindingError(
            f"The graph {record.graph} has no finding {shorten(finding_id, 40)!r}.",
            hint="It may be fixed, or be of another graph. `seizu findings list` shows the ids.",
        )
    if len(found) > 1:
        raise UsageError(f"Several ids start with {wanted}.", hint="Give the whole id.")
    return found[0]


async def finding(context: ToolContext, finding_id: str) -> Finding:
    """Return one finding with its status, and the documents that mention its resource."""
    found = (await detected(context, finding_id)).finding
    record, listed = await scan_with_record(context)
    if shown := next((each for each in listed.findings if each.id == found.id), None):
        found = shown
    else:
        holding, _ = apply_acceptances(record, Acceptances(context.database).all(), {})
        if found.id in holding:
            found = found.model_copy(update={"status": "accepted", "acceptance": holding[found.id]})
    return found.model_copy(update={"documents": documents_about(context, found)})
