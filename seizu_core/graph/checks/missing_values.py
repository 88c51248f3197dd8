"""This module finds the nodes that a filter dropped only because a value is missing.

The query is run again with each such test passing where it is null. What it then finds, it
could not judge before.
"""

from collections.abc import Iterator

from msgspec import Struct

from seizu_core.graph.checks.absence import (
    COUNTERPARTS,
    absence_means_no,
    is_identifier,
    is_identifying,
    is_last_use,
    says_unset,
)
from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.conditions import Test, tests_of
from seizu_core.graph.checks.inspector import Inspector
from seizu_core.graph.checks.lineage import Read, unique
from seizu_core.graph.checks.probes import ProbeWriter, TextEdit, replaced, wrapped
from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.syntax import Element, Expression
from seizu_core.graph.cypher.usage import Field

_MOST_LABEL_SETS = 1000
_MIXED_KINDS = frozenset({"AWSPrincipal", "GCPPrincipal"})
# Nothing is ever synced for an account that is known only because a role trusts it.
_OURS = " AND (x.foreign IS NULL OR x.inscope = true)"
_ORDERINGS = ("<", "<=", ">", ">=")


class MissingValues(Struct, frozen=True, eq=False):
    element: Element
    key: str
    count: int | None
    """This is None if they could not be counted."""


async def missing_values_that_hide(query: CheckedQuery) -> list[MissingValues]:
    suspects: list[Read] = []
    edits: list[TextEdit] = []
    for test in tests_of(query):
        if reads := [r for r in query.lineage.reads(test.expression) if _hides(r, test, query)]:
            suspects += reads
            edits += _passing_nulls(test, reads, query)
    for element in query.lineage.elements:
        for written in query.occurrences(element):
            keys = [k for k, value in written.properties if _inline_hides(element, k, value, query)]
            if keys and not written.repeats:
                suspects += [Read(element, key) for key in keys]
                edits += _loosened(written, keys, query)
    writer = ProbeWriter(query, edits)
    found: list[MissingValues] = []
    is_certain = not query.rows
    for element in unique([read.element for read in suspects]):
        keys = list(dict.fromkeys(read.key for read in suspects if read.element is element))
        counted = await _count(element, keys, writer, query)
        is_certain &= not counted or writer.prefix_for(element).is_whole
        found += counted
    if found and not is_certain and await query.is_changed_by(writer.whole()) is False:
        return []
    return found


def _hides(read: Read, test: Test, query: CheckedQuery) -> bool:
    field = query.field(read.element, read.key)
    if not _may_be_missing(field, query.graph) or _reads_counterpart(field, query):
        return False
    if is_last_use(read.key):
        # What was never used was not used lately, but it has been idle for long.
        return not (read.fallbacks or _asks_for_recent(read, test, query))
    values = [query.constant(part) for part in getattr(test.expression, "operands", [])]
    if absence_means_no(field, query.graph):
        is_of_unset = test.operator == "=" and test.is_positive and any(map(says_unset, values))
        return not read.fallbacks and (is_of_unset or not test.asks_for_presence)
    is_lookup = test.asks_for_presence and test.operator not in _ORDERINGS
    return not (is_lookup and (is_identifying(read.key) or any(map(is_identifier, values))))


def _may_be_missing(field: Field, graph: Inspector) -> bool:
    return graph.is_real(field.owner) and not graph.always_has(field)


def _reads_counterpart(field: Field, query: CheckedQuery) -> bool:
    return any(other.key == COUNTERPARTS.get(field.key) for other in query.usage.fields)


def _asks_for_recent(read: Read, test: Test, query: CheckedQuery) -> bool:
    tested = query.lineage.definition(test.expression)
    if test.operator not in _ORDERINGS or not isinstance(tested, syntax.OperatorCall):
        return test.asks_for_presence
    left, right = tested.operands
    is_left = any(other.key == read.key for other in query.lineage.reads(left))
    is_age = any(
        isinstance(part, syntax.OperatorCall) and (part.name == "-" or "duration." in part.name)
        for part in query.lineage.expanded(left if is_left else right)
    )
    is_greater = test.operator.startswith(">") == is_left
    return (is_greater != is_age) == test.is_positive


def _passing_nulls(test: Test, reads: list[Read], query: CheckedQuery) -> Iterator[TextEdit]:
    if isinstance(test.expression, syntax.Iteration):
        source = query.quote(test.expression.source)
        rest = f"OR ({source}) IS NULL" if test.is_positive else f"AND ({source}) IS NOT NULL"
        yield wrapped(test.expression, " (", f" {rest})")
    else:
        yield wrapped(test.expression, " coalesce(", f", {str(test.is_positive).lower()})")
    # A default that stands in for the value is a guess, and may be what dropped the node.
    for fallback in (call for read in reads for call in read.fallbacks):
        if not query.lineage.mentions(default := fallback.operands[-1]):
            yield replaced(default, "null")


def _loosened(element: Element, keys: list[str], query: CheckedQuery) -> list[TextEdit]:
    def loosen(key: str, test: str) -> str:
        return f"coalesce({test}, true)" if key in keys else test

    return ProbeWriter(query).loosening(element, loosen)


def _inline_hides(element: Element, key: str, given: Expression, query: CheckedQuery) -> bool:
    field, value, graph = query.field(element, key), query.constant(given), query.graph
    is_answer = is_identifying(field.key) or is_identifier(value) or absence_means_no(field, graph)
    return _may_be_missing(field, graph) and (says_unset(value) or not is_answer)


async def _count(
    element: Element, keys: list[str], writer: ProbeWriter, query: CheckedQuery
) -> list[MissingValues]:
    prefix, entity = writer.prefix_for(element), query.entity(element)
    kind = "labels(x)" if entity.is_node else "[type(x)]"
    ours = _OURS if "AWSAccount" in entity.names else ""
    counts = ", ".join(
        f"count(CASE WHEN x.{quote_name(key)} IS NULL THEN 1 END) AS missing_{index}"
        for index, key in enumerate(keys)
    )
    rows = await query.probe(
        # The variable is a list if it is part of a repeated pattern.
        f"{prefix.text}\nUNWIND {prefix.name} AS seizu_item WITH DISTINCT seizu_item AS x "
        f"WHERE x IS NOT NULL{ours} RETURN {kind} AS kind, {counts}",
        rows=_MOST_LABEL_SETS,
    )
    if rows is None:
        return [MissingValues(element, key, None) for key in keys]
    found = []
    for index, key in enumerate(keys, start=1):
        field = Field(entity, key)
        count = sum(row[index] for row in rows if _should_have(row[0], field, keys, query.graph))
        if count:
            found.append(MissingValues(element, key, count))
    return found


def _should_have(labels: list[str], field: Field, tested: list[str], graph: Inspector) -> bool:
    """Return False for a kind of thing that never has the property, as a role has no password."""
    owner = field.owner
    is_mixed = owner.is_open or len(owner.choices) > 1 or owner.names <= _MIXED_KINDS
    if not is_mixed or not graph.properties(field) or field.key.startswith("_ont_"):
        return True
    catalogue = graph.catalogue(field.owner)
    for label in labels:
        keys = catalogue[label].properties.keys() if label in catalogue else {field.key}
        # A label that the query names has to answer one of the tests.
        is_unanswered = label in field.owner.names and not any(key in keys for key in tested)
        if field.key not in keys:
            return is_unanswered
    return True
