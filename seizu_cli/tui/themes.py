"""Dark, light, and one with no colour at all."""

from dataclasses import replace
from typing import Any

from rich.terminal_theme import TerminalTheme
from rich.theme import Theme as RichTheme
from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme


def _theme(name: str, *colours: str) -> Theme:
    back, surface, panel, text, muted, red, green, yellow, blue, magenta, cyan = colours
    variables = {
        "muted": muted,
        "line": panel,
        "chosen-style": "none",
        "block-cursor-background": f"{blue} 35%",
        "block-cursor-foreground": text,
        "block-cursor-text-style": "none",
        "block-cursor-blurred-background": f"{blue} 15%",
        "input-selection-background": f"{blue} 35%",
        **dict.fromkeys(("scrollbar", "scrollbar-hover"), panel),
        **dict.fromkeys(("scrollbar-background", "scrollbar-corner-color"), back),
    }
    return Theme(
        *(name, blue, cyan, yellow, red, green, magenta, text, back, surface, panel),
        dark=name == "dark",
        variables=variables,
    )


_DARK = _theme(
    *("dark", "#14171c", "#1d222a", "#343c49", "#d9dee6", "#8b95a5"),
    *("#ff7b72", "#7bd88f", "#e8c15c", "#6cb0ff", "#c9a0ff", "#5fd0d6"),
)
_LIGHT = _theme(
    *("light", "#fcfcfb", "#eff1f4", "#c9cfd8", "#20252d", "#5f6977"),
    *("#c0202b", "#187438", "#8a5a00", "#0b5fcc", "#7a3fd1", "#08707a"),
)
# With no colour, a text style must show each cursor. Textual's lists cannot reverse their text.
_PLAIN = replace(
    BUILTIN_THEMES["ansi-dark"],
    name="plain",
    variables=BUILTIN_THEMES["ansi-dark"].variables
    | dict.fromkeys(("muted", "line"), "ansi_default")
    | dict.fromkeys(("block-cursor-text-style", "input-cursor-text-style"), "reverse")
    | {"chosen-style": "bold underline"},
)
_MARKDOWN = {
    "markdown.code": "cyan",
    "markdown.block_quote": "italic",
    "markdown.item.bullet": "bright_black",
    "markdown.item.number": "bright_black",
    "markdown.list": "none",
    **{f"markdown.h{level}": "bold blue" for level in range(1, 7)},
}


def install(app: App[Any], name: str) -> None:
    for theme in (_DARK, _LIGHT, _PLAIN):
        app.register_theme(theme)
    app.ansi_theme_dark, app.ansi_theme_light = _ansi_colours(_DARK), _ansi_colours(_LIGHT)
    app.console.push_theme(RichTheme(_MARKDOWN))
    app.theme = "plain" if app.no_color else name


def _ansi_colours(theme: Theme) -> TerminalTheme:
    """So that what Rich draws in the terminal's named colours follows the theme."""
    hues = (theme.error, theme.success, theme.warning, theme.primary, theme.accent, theme.secondary)
    named = (theme.background, theme.variables["muted"], *hues, theme.foreground)
    back, *eight = (Color.parse(str(colour)).rgb for colour in named)
    return TerminalTheme(back, eight[-1], eight, eight)
