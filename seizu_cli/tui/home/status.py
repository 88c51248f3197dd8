"""The two lines under the composer: where the session stands, and the keys that apply now."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from seizu_cli.tui.conversation.answer import AnswerView
from seizu_cli.tui.conversation.fold import FoldTitle
from seizu_cli.tui.state.chat import Chat
from seizu_cli.tui.state.desk import Desk
from seizu_cli.tui.text import dotted, hints, key_name, literal, one_line
from seizu_core.graph.targets import DEMO
from seizu_core.results import Usage
from seizu_core.text import dollars

if TYPE_CHECKING:
    from seizu_cli.tui.home.bench import Bench

_NEARLY_ALL = 0.75
_WIDE = 110


class StatusBar(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._desk: Desk | None = None

    def show(self, desk: Desk) -> None:
        self._desk = desk
        self.refresh()

    def render(self) -> Content:
        if self._desk is None:
            return Content()
        chat, width = self._desk.chat, self.content_size.width
        standing = chat.standing
        model = (standing.profile or standing.model or "no model").rpartition("/")[2]
        effort = f" {standing.effort}" * (standing.effort != "default")
        graph = "demo" if chat.graph in ("demo", DEMO) else (chat.graph or "no graph")
        right = dotted(*_figures(chat, width >= _WIDE)) if standing.model else Content()
        left = dotted(one_line(graph.rpartition("//")[2], "bold", 30), one_line(model + effort))
        room = max(width - right.cell_length, 2)
        return left.truncate(room - 1, ellipsis=True, pad=True) + " " + right


def _figures(chat: Chat, is_wide: bool) -> Iterator[Content | str]:
    """Cost and cache are those of the latest turn, since each turn has a budget of its own."""
    usage = next((log.usage for log in reversed(chat.logs) if not log.is_own_query), Usage())
    cap, total = chat.standing.cost_cap_usd, chat.spending.cost_usd
    if is_wide and total:
        yield f"session {dollars(total)}"
    if usage.cost_usd is None:
        yield "price unknown"
    else:
        spent = "~" * usage.estimated + dollars(usage.cost_usd)
        yield _gauge(
            spent + (f" of {dollars(cap)}" if cap else ""), usage.cost_usd / cap if cap else 0
        )
    used = chat.spending.context_tokens / (chat.standing.window or 1)
    yield _gauge(f"context {used:.0%}", used)
    if usage.input_tokens:
        yield f"cache {usage.cache_read_tokens / usage.input_tokens:.0%}"


def _gauge(text: str, share: float) -> Content:
    return literal(text, "bold $warning" if share >= _NEARLY_ALL else "$muted")


def hint_line(bench: Bench) -> Content:
    chat, focused = bench.desk.chat, bench.home.focused

    def keyed(*names: str) -> list[tuple[str, str]]:
        return [(key_name(bench.app.preferences.key(name)), name) for name in names]

    if bench.sidebar.has_focus_within:
        return hints(("Enter", "open"), ("F2", "rename"), ("Ctrl+X", "delete"), ("Esc", "close"))
    if chat.is_running:
        keys = hints(("Esc", "stop"), ("Enter", "queue"), *keyed("thinking", "sessions"))
        return literal("● Working…  ", "bold $primary") + keys
    if bench.welcome.has_focus_within:
        return hints(("↑↓", "move"), ("Enter", "choose"), ("Tab", "type"))
    if bench.conversation.has_focus_within:
        own = [("←→", "citation"), ("Enter", "open")] if isinstance(focused, AnswerView) else []
        own += [("Enter", "fold")] * isinstance(focused, FoldTitle)
        own += [("o", "evidence")] * (not isinstance(focused, AnswerView))
        return hints(
            ("↑↓", "move"), *own, ("c", "copy"), ("e", "edit"), ("r", "retry"), ("Tab", "type")
        )
    if chat.logs:
        return hints(
            *keyed("evidence"),
            ("Tab", "browse"),
            *keyed("sessions"),
            ("/", "commands"),
            ("?", "keys"),
        )
    return hints(
        ("Ctrl+J", "new line"),
        ("/", "commands"),
        ("@", "things"),
        *keyed("sessions"),
        ("?", "keys"),
    )
