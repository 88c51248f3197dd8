"""This module takes a query's conditions apart into single tests."""

from collections.abc import Iterator

from msgspec import Struct

from seizu_core.graph.checks.checked_query import CheckedQuery
from seizu_core.graph.checks.lineage import aggregates_in, children, elements_in, is_call
from seizu_core.graph.cypher import syntax
from seizu_core.graph.cypher.syntax import Expression, Part


class Test(Struct, frozen=True, eq=False):
    """This comparison, bare flag or list predicate decides what a query finds."""

    expression: Expression
    is_positive: bool
    """This is False under a NOT, where the query finds what fails the test."""
    operator: str
    asks_for_presence: bool
    """This is True for `n.flag` or `n.x = 'a'`, and False for `NOT n.flag` or `<> 'a'`."""


def tests_of(query: CheckedQuery) -> list[Test]:
    """Return the tests that find more if they pass, which those inside NOT EXISTS do not."""
    return list(_in_query(query.statement.tree, query))


def is_chained(part: Part | None) -> bool:
    """Return True for `a < b < c`, an AND whose operands overlap in the text."""
    return is_call(part, "AND") and part.operands[0].end > part.operands[1].start


def is_negated(part: Part, query: CheckedQuery) -> bool:
    parent = query.lineage.parent(part)
    if not isinstance(parent, syntax.OperatorCall):
        return False
    return (parent.name == "NOT") != is_negated(parent, query)


def _in_query(tree: syntax.Query, query: CheckedQuery) -> Iterator[Test]:
    for clause in (clause for branch in tree.branches for clause in branch):
        if isinstance(clause, syntax.Call):
            yield from _in_query(clause.query, query)
        elif isinstance(clause, syntax.Unwind):
            yield from _in_value(clause.source, True, query)
        elif isinstance(clause, syntax.Projection):
            is_shown = clause.returns and tree is query.statement.tree
            for item, _ in clause.items:
                if not is_shown or _is_tally(item):
                    yield from _in_value(item, True, query)
        inline = elements_in(clause) if isinstance(clause, syntax.Match) else []
        for holder in (*inline, clause):
            if where := getattr(holder, "where", None):
                yield from _in_condition(where, True, query)


def _is_tally(item: Expression) -> bool:
    searches = (isinstance(part, syntax.Subquery | syntax.Iteration) for part in syntax.walk(item))
    return bool(aggregates_in(item)) or any(searches)


def _in_condition(condition: Expression, is_positive: bool, query: CheckedQuery) -> Iterator[Test]:
    if is_call(condition, "AND", "OR", "NOT") and not is_chained(condition):
        for operand in condition.operands:
            yield from _in_condition(operand, is_positive != (condition.name == "NOT"), query)
        return
    if condition.end > condition.start:
        yield _test(condition, is_positive, query)
    yield from _in_value(condition, is_positive, query)


def _in_value(value: Part, is_positive: bool, query: CheckedQuery) -> Iterator[Test]:
    match value:
        case syntax.Subquery():
            if is_positive:
                yield from _in_query(value.query, query)
        case syntax.Iteration(where=where) if where:
            yield from _in_value(value.source, is_positive, query)
            yield from _in_condition(where, is_positive != (value.name == "none"), query)
        case syntax.OperatorCall("CASE", operands):
            for condition in operands[:-1:2]:
                yield from _in_condition(condition, True, query)
        case syntax.OperatorCall(
            "tointeger", [syntax.OperatorCall("=" | "<>" | "NOT") as condition]
        ):
            yield from _in_condition(condition, True, query)
        case _:
            for child in children(value):
                yield from _in_value(child, is_positive, query)


def _test(condition: Expression, is_positive: bool, query: CheckedQuery) -> Test:
    tested = query.lineage.definition(condition)
    operator = tested.name if isinstance(tested, syntax.OperatorCall | syntax.Iteration) else ""
    operands = tested.operands if isinstance(tested, syntax.OperatorCall) else []
    values = [query.constant(operand) for operand in operands]
    with_false = operator in ("=", "<>") and any(value is False for value in values)
    is_inverted = (operator in ("<>", "NOT", "none")) != with_false
    return Test(condition, is_positive, operator, is_positive != is_inverted)
