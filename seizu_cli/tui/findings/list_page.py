"""Lists a scan's findings in the order in which to fix them, beside the one in hand."""

import json
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from seizu_cli.render.finding_rows import findings_as_csv
from seizu_cli.render.tables import plain
from seizu_cli.tui.dialogs.picker import Picker, entry
from seizu_cli.tui.dialogs.saving import save_file
from seizu_cli.tui.failures import explain
from seizu_cli.tui.findings.details import doubts, in_brief, in_full
from seizu_cli.tui.findings.finding_page import FINDING_KEYS, ActsOnFinding, FindingPage
from seizu_cli.tui.findings.labels import ranked_line, severity_label
from seizu_cli.tui.findings.triage import NO_OWNER, Row, Triage
from seizu_cli.tui.text import dotted, literal, one_line
from seizu_cli.tui.widgets.drawing import Drawing
from seizu_cli.tui.widgets.sheet_page import SheetPage
from seizu_core.client.display.findings import as_sarif, scan_as_html, scan_as_markdown, wording
from seizu_core.types.findings import SEVERITIES, Scan
from seizu_core.util.text import counted

# Limit (display): The app lists {} findings at once, and its filters reach the rest.
_MOST_ROWS = 1000
_WIDE = 130
_LIST_SHARE = 0.56  # As in the stylesheet.


class FindingsPage(ActsOnFinding):
    CSS_PATH = "findings.tcss"
    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("enter", "open", "open"),
        *FINDING_KEYS,
        Binding("s", "filter('severity')"),
        Binding("o", "filter('owner')"),
        Binding("t", "filter('status')"),
        Binding("n", "doubts"),
        Binding("r", "rescan", "rescan"),
        Binding("x", "export", "export"),
    ]

    def __init__(self, triage: Triage, *, afresh: bool = False, opened: str = "") -> None:
        """`opened` is the id of a finding to open at once."""
        super().__init__(literal("Findings", "bold"), triage)
        self._afresh = afresh
        self._opened = opened
        self._is_loading = False
        self._rows: list[Row] = []
        self._filters = Static(classes="line")
        self._warnings = Static(classes="line")
        self._list = OptionList(compact=True)
        self._details = Drawing()
        self._pane = VerticalScroll(self._details, classes="finding")

    def body(self) -> ComposeResult:
        yield from (self._filters, self._warnings)
        yield Container(self._list, self._pane, classes="split")

    def on_mount(self) -> None:
        self._start_loading(afresh=self._afresh)

    def on_resize(self) -> None:
        self._pane.can_focus = self._is_wide
        self.set_class(self._is_wide, "wide")
        self._draw()

    @property
    def _is_wide(self) -> bool:
        return self.app.size.width >= _WIDE

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("filter", "doubts", "export"):
            return self.triage.scan is not None
        if action == "open":
            return self.finding is not None
        return super().check_action(action, parameters)

    async def status_changed(self) -> None:
        await self.triage.load()
        self._draw()

    def on_option_list_option_highlighted(self) -> None:
        self._show_chosen()

    def on_option_list_option_selected(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        if self.finding:
            self.app.push_screen(FindingPage(self.triage, self.finding, self.status_changed))

    def action_rescan(self) -> None:
        if not self._is_loading:
            self._start_loading(afresh=True)

    def action_doubts(self) -> None:
        if (scan := self.triage.scan) and (scan.notices or scan.not_checked):
            self.app.push_screen(SheetPage(literal("Not checked", "bold"), *doubts(scan)))

    def action_filter(self, name: str) -> None:
        async def choose() -> None:
            triage = self.triage
            labels, values = zip(*self._choices(name), strict=True)
            filters = [replace(triage.filters, **{name: value}) for value in values]
            items = [
                (entry(label, f"{len(triage.rows(each)):,}", 24), each)
                for label, each in zip(labels, filters, strict=True)
            ]
            index = filters.index(triage.filters) if triage.filters in filters else 0
            if chosen := await self.app.push_screen_wait(Picker(name.title(), items, index)):
                triage.filters, self._list.highlighted = chosen, None
                self._draw()

        self.app.attempt(choose)

    def action_export(self) -> None:
        if scan := self.triage.scan:
            in_view = [row.finding for row in self.triage.rows()]
            unaccepted = [each for each in scan.findings if each.status != "accepted"]
            formats = {
                ".html": lambda: scan_as_html(scan),
                ".md": lambda: scan_as_markdown(scan),
                ".csv": lambda: findings_as_csv(in_view),
                ".sarif": lambda: json.dumps(
                    as_sarif(scan.model_copy(update={"findings": unaccepted})), indent=2
                ),
            }
            note = "CSV has the findings in view, and the others have the whole scan."
            self.app.attempt(lambda: save_file(self.app, "Export", "findings", formats, note))

    def _choices(self, name: str) -> Sequence[tuple[str, Any]]:
        if name == "severity":
            return [(_severity_text(severity), severity) for severity in reversed(SEVERITIES)]
        if name == "status":
            compared = ("new", "fixed") if self.triage.since else ()
            return [(status, status) for status in ("open", *compared, "accepted", "all")]
        findings = self.triage.scan.findings if self.triage.scan else []
        owners = sorted({each.owner for each in findings if each.owner}, key=str.casefold)
        return [(_owner_text(owner), owner) for owner in (None, *owners, NO_OWNER)]

    def _start_loading(self, *, afresh: bool) -> None:
        self._is_loading = True
        self._filters.update(literal("Scanning the graph…", "$muted"))
        self.run_worker(self._load(afresh))  # It ends with the page.

    async def _load(self, afresh: bool) -> None:
        try:
            await self.triage.load(afresh=afresh)
        except Exception as error:
            self._filters.update(literal("The scan failed.", "bold $error"))
            self._details.show(plain(explain(error), "red"))
            return
        finally:
            self._is_loading = False
        opened, self._opened = self._opened, ""
        self._draw(opened)
        if self.finding and self.finding.id == opened and self.is_active:
            self.action_open()

    def _draw(self, chosen: str = "") -> None:
        """Draw the list, and stay on the finding in hand, or else at its place."""
        if (scan := self.triage.scan) is None or self._is_loading or not self.is_attached:
            return
        place = self._list.highlighted
        chosen = chosen or (self.finding.id if self.finding and place is not None else "")
        rows = self.triage.rows()
        self._rows = rows[:_MOST_ROWS]
        self.heading.update(_heading(scan))
        self._filters.update(self._filter_line(len(rows)))
        self._warnings.update(warnings := _warning_line(scan))
        self._warnings.display = bool(warnings)
        width = int(self.app.size.width * (_LIST_SHARE if self._is_wide else 1)) - 3
        self._list.set_options(_label(row, width) for row in self._rows)
        if ids := [row.finding.id for row in self._rows]:
            self._list.highlighted = (
                ids.index(chosen) if chosen in ids else min(place or 0, len(ids) - 1)
            )
        self._show_chosen()

    def _filter_line(self, count: int) -> Content:
        filters = self.triage.filters
        settings = (
            ("s", "severity", _severity_text(filters.severity)),
            ("o", "owner", _owner_text(filters.owner)),
            ("t", "status", filters.status),
        )
        parts = [
            Content.assemble(
                (key, "bold"), (f" {name}: ", "$muted"), one_line(value, "$primary", 20)
            )
            for key, name, value in settings
        ]
        cut = f"the first {_MOST_ROWS:,} of " if count > _MOST_ROWS else ""
        return Content("  ").join([*parts, literal(f"· {cut}{count:,} listed", "$muted")])

    def _show_chosen(self) -> None:
        index = self._list.highlighted
        self.finding = None if index is None else self._rows[index].finding
        parts: Sequence[RenderableType]
        if self.finding:
            parts = [*in_full(self.finding)] if self._is_wide else [in_brief(self.finding)]
        elif (scan := self.triage.scan) and not scan.findings:
            parts = [plain(f"{wording.tally(scan)}.")]
        else:
            parts = [plain("No finding matches these filters.")]
        self._details.show(*parts)
        self._pane.scroll_home(animate=False)
        self.show_keys()


def _severity_text(severity: str) -> str:
    return {"low": "any", "critical": "critical"}.get(severity, f"{severity} or worse")


def _owner_text(owner: str | None) -> str:
    return "anyone" if owner is None else owner or "(unknown)"


def _heading(scan: Scan) -> Content:
    title = one_line(f"Findings in {wording.graph_name(scan.graph)}", "bold", 40)
    if scan.since:
        return dotted(title, one_line(wording.changes(scan)))
    counts = wording.by_severity(wording.open_findings(scan))
    tally = Content(", ").join(Content(f"{n:,} ") + severity_label(s) for s, n in counts.items())
    return dotted(title, tally, f"{scan.accepted:,} accepted" if scan.accepted else "")


def _warning_line(scan: Scan) -> Content:
    parts = list[Content | str]()
    if scan.notices:
        parts.append(literal(f"{counted(len(scan.notices), 'acceptance')} not applied", "$warning"))
    if gaps := wording.gaps(scan):
        parts.append(literal(f"{counted(len(gaps), 'rule')} not fully checked", "$warning"))
    if absent := wording.without_data(scan):
        parts.append(f"{len(absent):,} with no data")
    key = literal("n ", "bold") if parts else Content()
    return key + dotted(
        *parts, literal(wording.freshness(scan), "$warning" if scan.is_stale else "$muted")
    )


def _label(row: Row, width: int) -> Content:
    finding = row.finding
    mark = "└" if row.follows else str(row.rank or "")
    if finding.status == "open":
        note = one_line(finding.owner or "", "$muted")
    else:
        note = literal(finding.status, "$warning" if finding.status == "new" else "$success")
    return ranked_line(mark, finding.severity, finding.title, note, width)
