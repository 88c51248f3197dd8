"""These checks find comparisons that can never hold, and filters that drop missing values."""

import re
from collections.abc import AsyncIterator, Iterator

from seizu_core.graph.checks.inspector import CYPHER_TYPES, Inspector
from seizu_core.graph.cypher.lexer import quote_name
from seizu_core.graph.cypher.usage import Comparison, GraphUsage, Known
from seizu_core.types.results import QueryWarning
from seizu_core.util.text import compact_json

_FAMILIES = {"integer": "number", "float": "number", "date string": "string"}
_TEXT_OPERATORS = ("CONTAINS", "STARTS WITH", "ENDS WITH", "=~")


async def type_mismatches(usage: GraphUsage, graph: Inspector) -> AsyncIterator[QueryWarning]:
    suspects = {}
    # `n.x = true OR n.x = 'True'` allows for both types, so one sound comparison clears its kin.
    cleared = set()
    for comparison in usage.comparisons:
        field, wanted = comparison.field, _wanted_types(comparison, graph)
        stored = graph.types(field)
        kin = (field.source, comparison.group)
        if wanted and stored and not wanted & _families(stored):
            suspects[kin] = comparison, stored, wanted
        elif wanted:
            cleared.add(kin)
    for kin, (comparison, stored, wanted) in suspects.items():
        field = comparison.field
        value = f"x.{quote_name(field.key)}"
        types = " | ".join(CYPHER_TYPES.get(type_, "ANY") for type_ in sorted(wanted))
        test = f"{field.owner.pattern} WHERE {value} IS NOT NULL AND {value} IS :: {types}"
        if kin not in cleared and await graph.really_absent(test):
            graph.faulty.add(field.source)
            yield QueryWarning(
                code="type_mismatch",
                message=f"{field} is stored as {' or '.join(sorted(stored))}, but the query "
                f"treats it as {' or '.join(sorted(wanted))}, so the two never match.",
                suggestions=_conversions(comparison, stored, wanted, graph),
            )


def dropped_nulls(usage: GraphUsage, graph: Inspector) -> Iterator[QueryWarning]:
    tests = (comparison for comparison in usage.comparisons if comparison.filters)
    fields = {c.field.source: c.field for c in tests if _asks_for_the_rest(c)}
    for field in fields.values():
        unplaced = field.owner.is_open and not graph.labels_via(field.owner)
        if field.key in usage.null_tested or unplaced or not graph.properties(field):
            continue
        examined = sum(profile.examined for profile in graph.profiles(field.owner))
        missing = examined - sum(found.count for found in graph.properties(field))
        if missing:
            scope = "" if graph.schema.exact else " examined"
            kind = "nodes" if field.owner.via else f"{field.owner}s"
            yield QueryWarning(
                code="null_excluded",
                message=f"{field} is missing on {missing:,} of {examined:,}{scope} {kind}, "
                "and this filter drops them without a verdict.",
                suggestions=[f"… OR {quote_name(field.key)} IS NULL"],
            )


def _asks_for_the_rest(comparison: Comparison) -> bool:
    """Return True for `<>`, NOT and `= false`, which read as "the others" but drop nulls."""
    is_negative = comparison.negated or comparison.operator == "<>" or comparison.value is False
    return is_negative and not comparison.field.has_default


def _families(types: set[str]) -> set[str]:
    return {_FAMILIES.get(type_, type_) for type_ in types}


def _wanted_types(comparison: Comparison, graph: Inspector) -> set[str]:
    other = comparison.other
    if comparison.operator == "HAS":
        return {"list"}
    if comparison.field.is_item or _tests_for_blank(comparison):
        return set()
    if comparison.field.as_text:
        return _families(graph.types(comparison.field))
    if comparison.operator in _TEXT_OPERATORS or comparison.field.case:
        return {"string"}
    if isinstance(other, Known):
        return {other.type}
    if other.as_text:
        return {"string"}
    return set() if other.is_item else _families(graph.types(other))


def _tests_for_blank(comparison: Comparison) -> bool:
    """Return True for `<> ''` and `coalesce(n.x, 'none') = 'none'`, which suit any type."""
    value = comparison.value
    is_default = value is not None and value == comparison.field.default
    return comparison.operator in ("=", "<>") and (is_default or value in ("", []))


def _conversions(
    comparison: Comparison, stored: set[str], wanted: set[str], graph: Inspector
) -> list[str]:
    key = quote_name(comparison.field.key)
    if "list" in wanted:
        return [f"{key} = …", f"{key} CONTAINS …"]
    if "list" in stored:
        return [f"any(item IN {key} WHERE item …)"]
    if wanted & {"datetime", "date"} and stored & {"date string", "datetime", "date"}:
        return [f"{min(wanted)}({key})"]
    if wanted & {"datetime", "date"} and "integer" in stored:
        return [f"datetime({{epochSeconds: {key}}})", f"datetime({{epochMillis: {key}}})"]
    if stored & {"datetime", "date"}:
        return [f"{min(stored)}(…) around the value"]
    given = comparison.value
    values = [value for found in graph.properties(comparison.field) for value in found.values]
    same = [value for value in values if str(value).lower() == str(given).lower()]
    if same or "boolean" in stored:
        return list(dict.fromkeys(map(compact_json, same))) or ["true", "false"]
    if values and all(re.fullmatch(r"\D+", str(value)) for value in values):
        return list(dict.fromkeys(map(compact_json, values)))[:4]  # Such as YES and NO.
    convert = (
        "toString" if "string" in wanted else "toBoolean" if "boolean" in wanted else "toFloat"
    )
    return [f"{convert}({key})"]
