"""Reads the theme, keys and first screen from tui.toml. The settings would load too late."""

import tomllib
from pathlib import Path
from typing import Any, NoReturn

from msgspec import Struct
from textual.keys import Keys

from seizu_cli.tui.commands import COMMANDS
from seizu_core.settings.folders import Folders
from seizu_core.util.decoding import decode_text
from seizu_core.util.errors import SettingsError
from seizu_core.util.text import shorten

_EXAMPLE = (
    'It may hold theme = "light", findings = false, and under [keys] lines such as sessions = "f3".'
)
_TAKEN = {"ctrl+c", "ctrl+d", "ctrl+q", "ctrl+h", "ctrl+i", "ctrl+j", "ctrl+m"}
_FREE_KEYS = {k.value for k in Keys if k.value.startswith(("ctrl+", "f"))} - _TAKEN


class Preferences(Struct):
    path: Path
    theme: str
    keys: dict[str, str]
    """This maps a command's name to the key that the user chose for it."""
    findings: bool = True
    """The first screen scans the graph, to show what to fix first."""

    @classmethod
    def load(cls) -> "Preferences":
        path = Folders.locate().config / "tui.toml"
        try:
            values = tomllib.loads(_text_of(path))
        except (OSError, ValueError, RecursionError) as error:
            _refuse(path, str(error))
        theme, keys = _word(values.pop("theme", "dark")), values.pop("keys", {})
        findings = values.pop("findings", True)
        if values or not isinstance(keys, dict):
            _refuse(path, f"{next(iter(values), 'keys')} does not belong there")
        if theme not in ("dark", "light"):
            _refuse(path, "the theme must be dark or light")
        if not isinstance(findings, bool):
            _refuse(path, "findings must be true or false")
        chosen = cls(path, theme, {_word(name): _word(key) for name, key in keys.items()}, findings)
        chosen._check_keys()
        return chosen

    def key(self, command: str) -> str:
        return self.keys.get(command) or COMMANDS[command].key

    def save_theme(self, theme: str) -> None:
        import tomlkit

        from seizu_core.util.files import private_folder, replace_text

        document = tomlkit.parse(_text_of(self.path))
        self.theme = document["theme"] = theme
        private_folder(self.path.parent)
        replace_text(self.path, tomlkit.dumps(document))

    def _check_keys(self) -> None:
        for name, key in self.keys.items():
            if name not in COMMANDS:
                _refuse(self.path, f"there is no command {name}")
            if key not in _FREE_KEYS:
                _refuse(self.path, f"{key} is not a free Ctrl or function key")
            for other in COMMANDS:
                if other != name and self.key(other) == key:
                    _refuse(self.path, f"{key} is the key of both {name} and {other}")


def _text_of(path: Path) -> str:
    return decode_text(path.read_bytes(), str(path)) if path.exists() else ""


def _word(value: Any) -> str:
    return "".join(str(value).split()).lower()


def _refuse(path: Path, cause: str) -> NoReturn:
    raise SettingsError(f"Cannot use {path}: {shorten(cause, 200)}.", hint=_EXAMPLE)
