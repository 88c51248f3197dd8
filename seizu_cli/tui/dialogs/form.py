"""Asks for a few lines of text. If they are refused, the form says why and keeps them."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec import Struct
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Input, Static

from seizu_cli.tui.dialogs.dialog import Dialog
from seizu_cli.tui.failures import explain
from seizu_cli.tui.text import literal
from seizu_cli.tui.widgets.line import LineInput
from seizu_core.util.text import visible


class TextField(Struct, frozen=True):
    label: str
    value: str = ""
    is_secret: bool = False


class Form(Dialog[list[str]]):
    KEYS = (("Enter", "accept"), ("Esc", "cancel"))
    AUTO_FOCUS = "Input"

    def __init__(
        self,
        title: str,
        fields: Sequence[TextField],
        submit: Callable[[list[str]], Awaitable[object]] | None = None,
        note: str = "",
    ) -> None:
        super().__init__(title, note)
        self._labels = [field.label for field in fields]
        self._lines = [
            LineInput(visible(f.value), password=f.is_secret, compact=True) for f in fields
        ]
        self._problem = Static(classes="problem")
        self._problem.display = False
        self._submit = submit
        self._is_busy = False

    def body(self) -> ComposeResult:
        with VerticalScroll(classes="fields", can_focus=False):
            for label, line in zip(self._labels, self._lines, strict=True):
                if label:
                    yield Static(literal(label, "$muted", 200))
                yield line
        yield self._problem

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not self._lines[-1]:
            self.focus_next()
        elif not self._is_busy:
            self._is_busy = True
            self.run_worker(self._finish([line.value.strip() for line in self._lines]))

    async def _finish(self, values: list[str]) -> None:
        try:
            if self._submit:
                await self._submit(values)
        except Exception as error:
            self._problem.update(literal(explain(error), most=500))
            self._problem.display, self._is_busy = True, False
        else:
            self.answer(values)
