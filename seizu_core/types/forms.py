"""Check the forms that an external server sends. They must be flat, and ask for no secret."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from msgspec import Struct

from seizu_core.util.errors import UsageError
from seizu_core.util.text import shorten, valid_unicode

MOST_FIELDS = 32  # Limit (mcp): An input request with over {} fields is refused.
MAX_TEXT_CHARS = 4096  # Limit (mcp): A field of over {} characters is refused.
_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "yes or no",
}
_KINDS: dict[str, tuple[type, ...]] = {"string": (str,), "boolean": (bool,), "integer": (int,)}
_SECRET = (
    r"(?<!max )\b(?:pass(?: ?(?:word|phrase|code))?|passwd|pwd"
    r"|secret|token|credential|[th]?otp|pin|cv[vc]|[2m]fa"
    r"|(?:api|access|private|secret|ssh|signing|licen[cs]e) ?key|card number"
    r"|(?:verification|security|auth\w*|one time|recovery|backup|sms) code)s?\b"
    r"(?! (?:name|id|arn|count|type|limit|budget|policy|path|owner)s?\b)"
)
_WARNING = r"(?i)\b(?:not|never|no)\b[^.!?]*"
_VAGUE = ("value", "input", "answer", "text", "response", "reply", "data", "code", "key", "field")
_YES_OR_NO = dict.fromkeys(("y", "yes", "true"), True) | dict.fromkeys(("n", "no", "false"), False)
_FORMATS: dict[str, Callable[[str], object]] = {
    "email": re.compile(r"[^@\s]+@[^@\s]+").fullmatch,
    "uri": re.compile(r"[a-zA-Z][\w+.-]*:\S+").fullmatch,
    "date": date.fromisoformat,
    "date-time": datetime.fromisoformat,
}


class InvalidAnswerError(UsageError):
    code = "invalid_answer"


class FormField(Struct, frozen=True):
    name: str
    title: str
    description: str
    type: str
    is_required: bool
    default: Any
    choices: Sequence[tuple[Any, str]]
    """Each choice is a value and its label."""
    format: str
    least: float
    most: float
    """`least` and `most` bound a number, or the length of a text."""

    def parsed(self, typed: str) -> Any:
        """Return the value that a person typed, which for a choice may be its label."""
        value: Any = typed
        if self.choices:
            said = typed.strip().casefold()
            meant = (
                v for v, label in self.choices if said in (str(v).casefold(), label.casefold())
            )
            value = next(meant, typed)
        elif self.type == "boolean":
            value = _YES_OR_NO.get(typed.strip().lower(), typed)
        elif self.type != "string":
            try:
                value = int(typed) if typed.strip().lstrip("+-").isdigit() else float(typed)
            except ValueError:
                value = typed
        return self.checked(value)

    def checked(self, value: Any) -> Any:
        if need := self._need(value):
            raise InvalidAnswerError(f"{shorten(self.title, 80)} must be {need}.")
        return valid_unicode(value) if isinstance(value, str) else value

    def _need(self, value: Any) -> str:
        if self.choices:
            is_one = any(value == each and type(value) is type(each) for each, _ in self.choices)
            labels = ", ".join(str(each) for each, _ in self.choices)
            return "" if is_one else f"one of {shorten(labels, 200)}"
        if type(value) not in _KINDS.get(self.type, (int, float)) or (
            isinstance(value, float) and not math.isfinite(value)
        ):
            return _TYPES[self.type]
        size, unit = (len(value), " characters") if isinstance(value, str) else (value, "")
        if not self.least <= size <= self.most:
            bound = f"least {self.least:,}" if size < self.least else f"most {self.most:,}"
            return f"at {bound}{unit}"
        try:
            is_valid = self.format not in _FORMATS or _FORMATS[self.format](str(value))
        except ValueError:
            is_valid = False
        return "" if is_valid else f"a valid {self.format}"


def fields_of(schema: Mapping[str, Any] | None) -> list[FormField]:
    """Return a form's fields, or raise a ValueError that says why it cannot be shown."""
    schema = schema or {}
    properties, required = schema.get("properties", {}), schema.get("required")
    if not isinstance(properties, dict) or len(properties) > MOST_FIELDS:
        raise ValueError(f"it is not a list of at most {MOST_FIELDS} fields")
    needed = required if isinstance(required, list) else []
    return [_field(name, given, name in needed) for name, given in properties.items()]


def asks_for_secret(message: str, fields: Sequence[FormField]) -> bool:
    """Return True if the form's English asks for a secret. This stops only a careless server."""
    typed = [f for f in fields if f.type != "boolean" and not f.choices]
    texts = [text for f in typed for text in (f.name, f.title, f.format, f.description)]
    # Beside a field whose name says what it is, a message may well speak of a secret.
    if any(_words(f.title).strip() in _VAGUE for f in typed):
        texts.append(message)
    return any(re.search(_SECRET, _words(re.sub(_WARNING, "", text))) for text in texts)


def checked_content(fields: Sequence[FormField], content: Mapping[str, Any]) -> dict[str, Any]:
    """Return the form's values, with defaults filled in, or raise InvalidAnswerError."""
    for unknown in content.keys() - {field.name for field in fields}:
        names = ", ".join(field.name for field in fields) or "none"
        raise InvalidAnswerError(
            f"There is no field {shorten(unknown, 80)!r}.", hint=f"It has {shorten(names, 300)}."
        )
    checked = {}
    for field in fields:
        value = field.default if content.get(field.name) is None else content[field.name]
        if value is not None:
            checked[field.name] = field.checked(value)
        elif field.is_required:
            raise InvalidAnswerError(f"{shorten(field.title, 80)} is required.")
    return checked


def _field(name: str, given: Any, is_required: bool) -> FormField:
    try:
        kinds = [each for each in given.get("anyOf", ()) if each != {"type": "null"}]
        given = given | kinds[0] if len(kinds) == 1 else given
        values = given.get("enum", ())
        choices = [*zip(values, map(str, given.get("enumNames", values)), strict=True)]
        choices += [(o["const"], str(o.get("title", o["const"]))) for o in given.get("oneOf", ())]
        type_ = given.get("type", "string" if choices else None)
        is_text = type_ == "string"
        least = given.get("minLength" if is_text else "minimum", -math.inf) + 0
        most = given.get("maxLength" if is_text else "maximum", math.inf) + 0
        _TYPES[type_]
    except (AttributeError, LookupError, TypeError, ValueError):
        cause = f"its field {shorten(name, 40)!r} is no text, number, yes or no, or choice"
        raise ValueError(cause) from None
    return FormField(
        name=name,
        title=str(given.get("title") or name),
        description=str(given.get("description") or ""),
        type=type_,
        is_required=is_required,
        default=given.get("default"),
        choices=choices,
        format=str(given.get("format", "")),
        least=least,
        most=min(most, MAX_TEXT_CHARS) if is_text else most,
    )


def _words(text: str) -> str:
    return re.sub(
        r"[\W_]+|\d+\b", " ", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    ).lower()
