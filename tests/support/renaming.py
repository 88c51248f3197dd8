"""Turns a graph that has both of Cartography's sets of names into one that has a single set."""

from msgspec.structs import replace

from seizu_core.graph.renames.table import EARLIER_LABELS, NEW_LABELS, RELATIONSHIPS
from seizu_core.types.graph_records import NodeRecord


def with_old_names(records):
    """As Cartography wrote it before any rename."""
    dropped = {*NEW_LABELS.values(), *EARLIER_LABELS}
    links = {
        (each.end, each.new, each.start) if each.is_reversed else (each.start, each.new, each.end)
        for each in RELATIONSHIPS
    }
    return _without(records, dropped, links)


def with_new_names(records):
    """As Cartography 1.0 writes it."""
    links = {(each.start, each.old, each.end) for each in RELATIONSHIPS}
    return _without(records, set(NEW_LABELS), links)


def _without(records, labels, links):
    kept, labels_of = [], {}
    for record in records:
        if isinstance(record, NodeRecord):
            labels_of[record.id] = record.labels
            remaining = tuple(label for label in record.labels if label not in labels)
            kept.append(replace(record, labels=remaining))
        elif not any(
            (start, record.type, end) in links
            for start in labels_of[record.start]
            for end in labels_of[record.end]
        ):
            kept.append(record)
    return kept
