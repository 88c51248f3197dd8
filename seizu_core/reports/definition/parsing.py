"""Read a report, and say where and why one is wrong."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from pydantic import ValidationError

from seizu_core.graph.cypher.guard import Guard
from seizu_core.graph.cypher.lexer import parameters_of
from seizu_core.queries.saved_query import is_tool_name
from seizu_core.reports.definition import fields
from seizu_core.reports.definition.fields import VARIABLE, Panel, ReportConfig
from seizu_core.types.frozen import Frozen
from seizu_core.util.errors import QueryRefusedError, UsageError
from seizu_core.util.heavy_work import threaded
from seizu_core.util.text import compact_json, shorten, spelling_hint
from seizu_core.util.validation import Keys, explain, key_path, main_problem

MAX_PANELS = 60  # Limit (reports): A report with over {} panels is refused.
MAX_INPUTS = 20  # Limit (reports): A report with over {} inputs is refused.
# Limit (reports): A report of over {} characters as JSON is refused, as is one with a query or a
# text of over 100,000.
MAX_CHARS = 200_000

_Problem: TypeAlias = tuple[Keys, str, str]
"""A problem has a place, a cause and a next step."""

_PARTS: dict[str | int, type[Frozen]] = {
    "inputs": fields.Input,
    "default": fields.InputChoice,
    "rows": fields.Row,
    "panels": Panel,
    "params": fields.Param,
    "thresholds": fields.Threshold,
}


@threaded
def parse_report(
    data: object, guard: Guard, place: Callable[[Sequence[str | int]], str] | None = None
) -> ReportConfig:
    """Return a checked report. `place` turns the keys that lead to a value into `file:line`."""
    try:
        config = ReportConfig.model_validate(data)
    except ValidationError as error:
        keys, cause, hint = _explained(error)
    else:
        if (problem := next(_problems(config, guard), None)) is None:
            return config
        keys, cause, hint = problem
    where = key_path(keys) or "the report"
    start = f"{place(keys)}: in" if place else "In"
    raise UsageError(f"{start} {where}, {cause}.", hint=hint)


def _explained(error: ValidationError) -> _Problem:
    first = main_problem(error)
    keys = first["loc"]
    if "value" in keys[:-1] and keys[0] != "queries":  # The rest names the members of a union.
        keys = keys[: keys.index("value") + 1]
    owner = next((key for key in reversed(keys[:-1]) if isinstance(key, str)), "")
    known = list(_PARTS.get(owner, ReportConfig).model_fields)
    keys, cause, hint = explain(first, keys, known)
    if not hint and first["input"] is None:
        hint = "Fill it in or remove it. Quote a value that starts with #."
    return keys, cause, hint


def _problems(config: ReportConfig, guard: Guard) -> Iterator[_Problem]:
    panels = {
        ("rows", r, "panels", p): panel
        for r, row in enumerate(config.rows)
        for p, panel in enumerate(row.panels)
    }
    for noun, count, most in (
        ("panels", len(panels), MAX_PANELS),
        ("inputs", len(config.inputs), MAX_INPUTS),
        ("characters", len(compact_json(config.as_data())), MAX_CHARS),
    ):
        if count > most:
            yield (), f"{count:,} {noun} are over the limit of {most:,}", "Split the report."
    for name, cypher in config.queries.items():
        yield from _refusals(("queries", name), cypher, guard)
    yield from _repeats(("inputs",), [each.input_id for each in config.inputs])
    for index, each in enumerate(config.inputs):
        keys = ("inputs", index, "cypher")
        yield from _query_problems(keys, each.cypher, config, guard)
        for name in parameters_of(config.cypher(each.cypher)):
            yield keys, f"${shorten(name, 40)} has no value", "A list of choices takes no params."
    for at, panel in panels.items():
        yield from _query_problems((*at, "cypher"), panel.cypher, config, guard)
        yield from _query_problems((*at, "details_cypher"), panel.details_cypher, config, guard)
        yield from _binding_problems(at, panel, config)
    yield from _unused(config, list(panels.values()))


def _query_problems(
    keys: Keys, reference: str, config: ReportConfig, guard: Guard
) -> Iterator[_Problem]:
    if not reference or reference in config.queries:
        return
    for refusal in _refusals(keys, reference, guard):
        near = spelling_hint(reference, config.queries) if len(reference) < 80 else ""
        if near or re.fullmatch(r"[\w.-]+", reference):
            cause = f"there is no query named {shorten(reference, 40)!r}"
            yield keys, cause, near or "Add it to queries, or write the Cypher here."
        yield refusal


def _refusals(keys: Keys, cypher: str, guard: Guard) -> Iterator[_Problem]:
    if is_tool_name(cypher):
        return
    try:
        guard.check(cypher)
    except QueryRefusedError as error:
        yield keys, error.message.removeprefix("Refused: ").removesuffix("."), error.hint


def _binding_problems(at: Keys, panel: Panel, config: ReportConfig) -> Iterator[_Problem]:
    declared = [param.name for param in panel.params]
    yield from _repeats((*at, "params"), declared)
    used = {
        name: field
        for field in ("details_cypher", "cypher")
        for name in panel.takes(config.cypher(getattr(panel, field)))
    }
    for name, field in used.items():
        if name not in declared:
            hint = "Add it to the panel's params, with an input_id or a value."
            yield (*at, field), f"${shorten(name, 40)} is not declared", hint
    for index, param in enumerate(panel.params):
        if param.name not in used:
            cause = f"the panel's Cypher does not use ${shorten(param.name, 40)}"
            yield (*at, "params", index), cause, "Use it or remove it."
        if param.input_id:
            yield from _unknown_input((*at, "params", index, "input_id"), param.input_id, config)
    for name in VARIABLE.findall(panel.markdown):
        yield from _unknown_input((*at, "markdown"), name, config)
    if "{%" in VARIABLE.sub("", panel.markdown):
        yield (*at, "markdown"), "a {% tag is not a variable", "Write {% $input_id %}."


def _unknown_input(keys: Keys, name: str, config: ReportConfig) -> Iterator[_Problem]:
    if name not in config.defaults:
        hint = spelling_hint(name, config.defaults) or "Add it to inputs."
        yield keys, f"there is no input {shorten(name, 40)!r}", hint


def _unused(config: ReportConfig, panels: list[Panel]) -> Iterator[_Problem]:
    """Find unused inputs and queries. A reader would trust a filter that does nothing."""
    inputs = {param.input_id for panel in panels for param in panel.params}
    inputs |= {name for panel in panels for name in VARIABLE.findall(panel.markdown)}
    for index, each in enumerate(config.inputs):
        if each.input_id not in inputs:
            hint = "Name it in a panel's params, or remove it."
            yield ("inputs", index), f"no panel uses the input {each.input_id}", hint
    queries = {reference for panel in panels for reference in (panel.cypher, panel.details_cypher)}
    queries |= {each.cypher for each in config.inputs}
    for name in config.queries:
        if not name or name not in queries:
            yield ("queries", name), "no panel uses this query", "Use it or remove it."


def _repeats(keys: Keys, names: list[str]) -> Iterator[_Problem]:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            yield (*keys, index), f"{shorten(name, 40)} is given twice", "Remove one."
        seen.add(name)
