"""Infer the rules of a model that the price table lacks from the nearest of its family."""

import re
from typing import Any, NamedTuple

from seizu_core.models.price_table import names_starting, table_entry

_NEWEST = (99, 0)
_NUMBER = r"(?P<major>\d{1,2})(?:[-.](?P<minor>\d{1,2}))?(?![\db])"
# Azure's deployments, such as gpt-35 and gpt-41, are old versions without their dot.
# Some gateways write the dot as a dash.
_DOTTED = (
    r"(?!15|[2-6]\d)(?P<major>\d{1,2})"
    r"(?:(?:\.|-(?=\d(?![\da-z.])))(?P<minor>\d{1,2}))?(?![\db.])"
)
_LINE = r"(?:-(?P<line>[a-z]+))?"
_LATEST = r"(?:[a-z]+-)*latest"
# Each series is known by how the names of the maker's own models start in the table.
_SERIES = (
    ("claude-", rf"claude-(?P<line>[a-z]+)-(?:{_NUMBER}|latest)"),
    ("claude-", rf"claude-(?:{_NUMBER}{_LINE}|latest)"),
    ("gpt-4o", rf"(?<![a-z])gpt-(?P<major>4)o{_LINE}"),
    ("gpt-", rf"(?<![a-z])gpt(?:-|(?=[5-9]))(?:{_DOTTED}{_LINE}|(?!oss){_LATEST})"),
    ("o", rf"(?:^|/|ft:|openai[-.])o(?P<major>[1-9]){_LINE}(?:[-:.][^/]*)?$"),
    ("gemini/gemini-", rf"gemini-(?:{_DOTTED}{_LINE}|{_LATEST})"),
    # Its weights are open, so only the maker's prefix says that the maker's limits apply.
    ("deepseek/deepseek-", rf"deepseek/deepseek-(?:v{_DOTTED}{_LINE}|r[2-9]|flash|pro\b|latest)"),
)
# An open model is often named after the one that taught it, beside its own size.
_OPEN_MODEL = r"distill|(?<![a-z\d])\d+b(?![a-z\d])"
_RULES = ("supports_", "thinking_", "reasoning_effort_", "max_", "mode", "litellm_provider")


class _Name(NamedTuple):
    start: str
    version: tuple[int, int]
    line: str | None


def version_of(model: str) -> tuple[int, int]:
    name = _parsed(model)
    return name.version if name else (0, 0)


def is_openai_reasoner(model: str) -> bool:
    name = _parsed(model)
    return bool(name and (name.start == "o" or (name.start == "gpt-" and name.version >= (5, 0))))


def inherited_rules(model: str) -> dict[str, Any]:
    """Return the entry, without prices, of the family's newest model that is not newer."""
    if (wanted := _parsed(model)) is None:
        return {}
    ranked = []
    for listed in names_starting(wanted.start):
        name = None if "/" in listed.removeprefix(wanted.start) else _parsed(listed)
        if name is None or name.start != wanted.start or name.version > wanted.version:
            continue
        # A listed name with no version may be old, so it stands only for itself.
        if name.version != _NEWEST or listed.rpartition("/")[2] in model:
            # A short name is a general model, and a long one is made for one use.
            ranked.append((name.version, name.line == wanted.line, -len(listed), listed))
    for _, is_same_line, _, listed in sorted(ranked, reverse=True):
        entry = table_entry(listed)
        usable_modes = ("chat", "responses") if is_same_line else ("chat",)
        if entry.get("mode") in usable_modes and entry.get("supports_function_calling"):
            return {key: value for key, value in entry.items() if key.startswith(_RULES)}
    return {}


def _parsed(model: str) -> _Name | None:
    for start, pattern in _SERIES:
        if found := re.search(pattern, model.lower()):
            if re.search(_OPEN_MODEL, model.lower()):
                return None
            major, minor = found["major"], found.groupdict().get("minor")
            return _Name(start, (int(major), int(minor or 0)) if major else _NEWEST, found["line"])
    return None
