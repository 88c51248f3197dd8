"""A tool call and its result, as the terminal shows them."""

from collections.abc import Iterator
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from seizu_cli.render.markdown import highlighted
from seizu_cli.render.tables import ResultView, plain
from seizu_core.results import Change, Evidence
from seizu_core.text import compact_json, counted, shorten

PREVIEW_ROWS = 10
_PREVIEW_CELL_CHARS = 120


def call_title(tool: str, arguments: dict[str, Any] | str) -> str:
    if isinstance(arguments, str):
        return tool
    given = {name: value for name, value in arguments.items() if name != "query"}
    if tool == "queries__run":
        tool, given = str(given.get("name", tool)), given.get("params") or {}
    if not isinstance(given, dict) or not given:
        return tool
    return shorten(f"{tool} " + " ".join(f"{k}={compact_json(v)}" for k, v in given.items()), 120)


def call_heading(
    tool: str,
    arguments: dict[str, Any] | str,
    evidence: Evidence | None,
    error: str | None,
    seconds: float | None,
    change: Change | None,
) -> Text:
    facts = [] if seconds is None else [f"{seconds * 1000:,.0f} ms"]
    if evidence and evidence.detail is None:
        facts.insert(0, counted(len(evidence.rows), "row") + (", cut" * evidence.truncated))
    return Text.assemble(
        ("✗ ", "red") if error else ("● ", "green"),
        (f"{evidence.id} " if evidence else "", "bold"),
        plain(change.summary if change else call_title(tool, arguments)),
        plain("".join(f" · {fact}" for fact in facts), "dim"),
    )


def finished_call(
    tool: str,
    arguments: dict[str, Any] | str,
    evidence: Evidence | None,
    error: str | None,
    *,
    seconds: float | None = None,
    rows: int | None = PREVIEW_ROWS,
    change: Change | None = None,
) -> RenderableType:
    """With `rows=None` everything is shown whole, a saved query's Cypher included."""
    heading = call_heading(tool, arguments, evidence, error, seconds, change)
    written = arguments.get("query") if isinstance(arguments, dict) else None
    cypher = evidence.query if evidence and evidence.query and rows is None else written
    body: list[RenderableType] = [highlighted(cypher, "cypher")] if isinstance(cypher, str) else []
    body += [highlighted(change.diff, "diff")] if change and rows is None else []
    body += [plain(error, "red")] if error else _evidence_body(evidence, rows)
    return Group(heading, *(Padding.indent(part, 2) for part in body), "")


def _evidence_body(evidence: Evidence | None, rows: int | None) -> Iterator[RenderableType]:
    if evidence is None or rows == 0:
        return
    if evidence.rows:
        chars = rows and _PREVIEW_CELL_CHARS
        yield ResultView(evidence.columns, evidence.rows[:rows], numbered=True, cell_chars=chars)
    if rows and (hidden := len(evidence.rows) - rows) > 0:
        yield plain(f"… and {counted(hidden, 'more row')}, in `seizu sessions show`", "dim")
    for warning in evidence.warnings:
        yield plain(f"! {warning}", "yellow")
