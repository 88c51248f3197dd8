"""Work out from a page's CSS which text is struck out, hidden or raised."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2
from msgspec.structs import replace

from seizu_core.vaults.reading import limits
from seizu_core.vaults.reading.marks import Look

# Shorthands and their long forms override each other, so each pair has one name here.
_PROPERTIES = {
    "text-decoration": "text-decoration",
    "text-decoration-line": "text-decoration",
    "list-style": "list-style",
    "list-style-type": "list-style",
} | {
    name: name
    for name in "display visibility vertical-align font-family font-size opacity content".split()
}
# A saved page often lacks its style sheets. These are what frameworks and wikis call the styles.
_STRUCK_CLASS = re.compile(
    r"(?i)(.*[-_])?(strike[-_]?(through|out)|line-through)"
    r"|(is-|text-)?(strike|struck)|diff-html-removed|msodel"
)
_STRUCK_TAGS = ("del", "s", "strike")
_NOTHING = re.compile(r"0(\.0*)?([a-z]{2,3}|%)?")
_OTHER_MEDIA = re.compile(r"(?i)max-width|speech|prefers-|^\s*(only\s+)?print\b(?!\s*,)")


class Styles:
    def __init__(self, sheets: Iterable[str]) -> None:
        self._matcher = cssselect2.Matcher()
        self._rules = 0
        for sheet in sheets:
            self._add(tinycss2.parse_stylesheet(sheet, skip_comments=True))

    def of(self, element: Any) -> dict[str, str]:
        """Return an element's own properties. The content of its `::before` is under `before`."""
        declared: list[tuple[bool, str, str]] = []
        for _, _, pseudo, declarations in self._matcher.match(element) if self._rules else ():
            if pseudo is None:
                declared += declarations
            elif pseudo == "before":
                declared += [(rank, pseudo, v) for rank, n, v in declarations if n == "content"]
        if style := element.etree_element.get("style"):
            declared += _declarations(style)
        return {name: value for _, name, value in sorted(declared, key=lambda each: each[0])}

    def _add(self, rules: list[Any]) -> None:
        for rule in rules:
            if rule.type == "qualified-rule" and (declarations := [*_declarations(rule.content)]):
                with suppress(cssselect2.SelectorError):  # A browser skips such a rule too.
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        self._rules += 1
                        limits.check_count(self._rules, limits.MAX_STYLE_RULES, "style rules")
                        self._matcher.add_selector(selector, declarations)
            elif rule.type == "at-rule" and rule.content and _applies_on_screen(rule):
                self._add(tinycss2.parse_rule_list(rule.content, skip_comments=True))


def _applies_on_screen(rule: Any) -> bool:
    if rule.lower_at_keyword == "media":
        return not _OTHER_MEDIA.search(tinycss2.serialize(rule.prelude))
    return rule.lower_at_keyword in ("layer", "supports")


def _declarations(source: Any) -> Iterator[tuple[bool, str, str]]:
    for each in tinycss2.parse_blocks_contents(source):
        if each.type == "declaration" and (name := _PROPERTIES.get(each.lower_name)):
            value = tinycss2.serialize(each.value).strip()
            yield each.important, name, value if name == "content" else value.lower()


def look_of(element: Any, style: dict[str, str], outer: Look) -> Look:
    """Return the look of an element's text, given that of its parent."""
    tag, look = element.local_name, outer
    if "text-decoration" in style:
        is_struck = "line-through" in style["text-decoration"]
    else:
        is_struck = any(map(_STRUCK_CLASS.fullmatch, element.classes))
    if is_struck or tag in _STRUCK_TAGS:
        look = replace(look, is_struck=True)
    alignment = style.get("vertical-align")
    if tag == "sup" or alignment == "super":
        look = replace(look, script="super")
    elif tag == "sub" or alignment == "sub":
        look = replace(look, script="sub")
    return look


def is_hidden(element: Any, style: dict[str, str]) -> bool:
    node = element.etree_element
    if (
        style.get("display", "none" if node.get("hidden") in ("", "hidden", "true") else "")
        == "none"
    ):
        return True
    if style.get("visibility") in ("hidden", "collapse"):
        return True
    # Layouts give a wrapper no size or fade it in, and then show what is inside it.
    sizes = (style.get(name, "") for name in ("font-size", "opacity"))
    return len(node) == 0 and any(map(_NOTHING.fullmatch, sizes))
