"""Draws a tool call and its result for the terminal."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text

from seizu_cli.render.markdown import highlighted
from seizu_cli.render.tables import ResultView, plain
from seizu_core.client.display.evidence import detail_text, is_from_outside, program_of, row_count
from seizu_core.types.changes import Change
from seizu_core.types.results import Evidence
from seizu_core.util.text import compact_json, counted, shorten

PREVIEW_ROWS = 10  # Limit (display): `ask` previews {} rows, and `sessions show` prints all.
DELEGATE = "sandbox__delegate"
_PREVIEW_CELL_CHARS = 120


def source_of_call(tool: str, arguments: dict[str, Any] | str) -> tuple[str, str] | None:
    """Return the query, program or task of a call with its language, or None if it has none."""
    match tool, arguments:
        case "sandbox__delegate", {"task": str(task)}:
            return task, "text"
        case _, {"query": str(query)} if not tool.startswith("ext__"):
            return query, "cypher"
    return program_of(tool, arguments)


def call_title(tool: str, arguments: dict[str, Any] | str) -> str:
    written = source_of_call(tool, arguments)
    if isinstance(arguments, str) or (written and tool.startswith("sandbox__")):
        return tool
    given = {name: value for name, value in arguments.items() if not written or name != "query"}
    if tool == "queries__run":
        tool, given = str(given.get("name", tool)), given.get("params") or {}
    if not isinstance(given, dict) or not given:
        return tool
    return shorten(f"{tool} " + " ".join(f"{k}={compact_json(v)}" for k, v in given.items()), 120)


class FinishedCall(Struct, frozen=True):
    tool: str
    arguments: dict[str, Any] | str
    evidence: Evidence | None
    error: str | None
    change: Change | None
    seconds: float | None = None

    def heading(self) -> Text:
        evidence, change = self.evidence, self.change
        facts = [] if self.seconds is None else [f"{self.seconds * 1000:,.0f} ms"]
        if evidence and evidence.detail is None:
            facts.insert(0, row_count(evidence, "cut"))
        return Text.assemble(
            ("✗ ", "red") if self.error else ("● ", "green"),
            (f"{evidence.id} " if evidence else "", "bold"),
            plain(change.summary if change else call_title(self.tool, self.arguments)),
            plain("".join(f" · {fact}" for fact in facts), "dim"),
        )

    def drawn(self, rows: int | None) -> RenderableType:
        """Draw the call with this many rows, or whole with its Cypher and diff if that is None."""
        written = None if self.tool == DELEGATE else source_of_call(self.tool, self.arguments)
        if self.evidence and self.evidence.query and rows is None:
            written = (self.evidence.query, "cypher")
        body: list[RenderableType] = [highlighted(*written)] if written else []
        if self.change and rows is None:
            body.append(highlighted(self.change.diff, "diff"))
        body += [plain(self.error, "red")] if self.error else _evidence_body(self.evidence, rows)
        return Group(self.heading(), *(Padding.indent(part, 2) for part in body), "")


def delegation_opening(arguments: dict[str, Any] | str) -> RenderableType:
    """Draw the heading and task of a delegation. The sub-agent's calls follow in a `LeftBar`."""
    task, _ = source_of_call(DELEGATE, arguments) or ("", "")
    heading = Text.assemble(("┌ ", "cyan"), "Delegated to the sandbox")
    return Group(heading, LeftBar(Group(plain(task, "dim"), "")))


class LeftBar:
    """This draws its content behind a bar on the left."""

    def __init__(self, inner: RenderableType) -> None:
        self._inner = inner

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        narrower = options.update(width=options.max_width - 2, height=None)
        for line in console.render_lines(self._inner, narrower, pad=False):
            yield from (Segment("│ ", console.get_style("cyan")), *line, Segment.line())


def _evidence_body(evidence: Evidence | None, rows: int | None) -> Iterator[RenderableType]:
    if evidence is None or rows == 0:
        return
    if evidence.rows:
        chars = rows and _PREVIEW_CELL_CHARS
        yield ResultView(evidence.columns, evidence.rows[:rows], numbered=True, cell_chars=chars)
    if rows and (hidden := len(evidence.rows) - rows) > 0:
        yield plain(f"… and {counted(hidden, 'more row')}, in `seizu sessions show`", "dim")
    if is_from_outside(evidence):
        yield from _detail(detail_text(evidence), rows)
    for warning in evidence.warnings:
        yield plain(f"! {warning}", "yellow")


def _detail(text: str, most_lines: int | None) -> Iterator[RenderableType]:
    shown = text
    if most_lines:
        shown = "\n".join(text.split("\n")[:most_lines])[: most_lines * _PREVIEW_CELL_CHARS]
    yield plain(shown)
    if shown != text:
        yield plain("… and more, in `seizu sessions show`", "dim")
