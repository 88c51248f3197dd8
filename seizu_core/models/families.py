"""Infer the rules of a model that the price table lacks from the nearest of its family."""

import re
from typing import Any, NamedTuple

from seizu_core.models.price_table import names_starting, table_entry

_NEWEST = (99, 0)
_NUMBER = r"(?P<major>\d{1,2})(?:[-.](?P<minor>\d{1,2}))?(?![\db])"
# Azure's deployments, such as gpt-35 and gpt-41, are old versions without their dot.
_DOTTED = r"(?!15|[2-6]\d)(?P<major>\d{1,2})(?:\.(?P<minor>\d{1,2}))?(?![\dbo.])"
_LINE = r"(?:-(?P<line>[a-z]+))?"
# By how the names of the maker's own models start in the table.
_NAMES = {
    "claude-": re.compile(rf"claude-(?P<line>[a-z]+)-(?:{_NUMBER}|latest)"),
    "gpt-": re.compile(rf"(?<![a-z])gpt-{_DOTTED}{_LINE}"),
    "gemini/gemini-": re.compile(rf"gemini-(?:{_DOTTED}{_LINE}|[a-z-]+-latest)"),
    # Its weights are open, so only the maker's prefix says that the maker's limits apply.
    "deepseek/deepseek-": re.compile(rf"deepseek/deepseek-v{_DOTTED}{_LINE}"),
}
_RULES = ("supports_", "thinking_", "reasoning_effort_", "max_", "mode", "litellm_provider")


class _Name(NamedTuple):
    start: str
    version: tuple[int, int]
    line: str | None


def version_of(model: str) -> tuple[int, int]:
    name = _parsed(model)
    return name.version if name else (0, 0)


def inherited_rules(model: str) -> dict[str, Any]:
    """Return the entry, without prices, of the family's newest model that is not newer."""
    if (wanted := _parsed(model)) is None:
        return {}
    ranked = []
    for listed in names_starting(wanted.start):
        if (name := _parsed(listed)) and name.version <= wanted.version:
            # A short name is a general model, and a long one is made for one use.
            ranked.append((name.version, name.line == wanted.line, -len(listed), listed))
    for _, is_same_line, _, listed in sorted(ranked, reverse=True):
        entry = table_entry(listed)
        usable_modes = ("chat", "responses") if is_same_line else ("chat",)
        if entry.get("mode") in usable_modes and entry.get("supports_function_calling"):
            return {key: value for key, value in entry.items() if key.startswith(_RULES)}
    return {}


def _parsed(model: str) -> _Name | None:
    for start, pattern in _NAMES.items():
        if found := pattern.search(model.lower()):
            major, minor = found["major"], found["minor"]
            return _Name(start, (int(major), int(minor or 0)) if major else _NEWEST, found["line"])
    return None
