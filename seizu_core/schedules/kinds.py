"""Everything that can be scheduled, by the kind of its record."""

from seizu_core.schedules.definitions import Schedule, ScheduledChat, ScheduledQuery
from seizu_core.schedules.workflow import Workflow
from seizu_core.store.records import Record

KINDS: dict[str, type[Schedule]] = {
    kind.kind: kind for kind in (ScheduledQuery, ScheduledChat, Workflow)
}


def schedule_in(record: Record) -> Schedule:
    return KINDS[record.kind].parsed(record.body)
