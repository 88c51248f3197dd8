"""Define the kinds of value that settings share."""

from typing import Annotated, TypeAlias
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, StringConstraints

from seizu_core.settings.stated_facts import LARGEST_NUMBER

TOO_LARGE = f"it must be at most {LARGEST_NUMBER:,}"


def is_too_large(value: object) -> bool:
    """Check the bound that all numbers share. A validator on every field would slow each start."""
    return isinstance(value, int | float) and value > LARGEST_NUMBER


def _http_url(url: str) -> str:
    parts = urlsplit(url)
    if url and not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("it must be a URL that starts with http:// or https://")
    if parts.password:
        raise ValueError("it must not hold a password; keys have settings of their own")
    return url


def _joined(value: object) -> object:
    return ",".join(map(str, value)) if isinstance(value, list) else value


Line: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True)]
Names: TypeAlias = Annotated[str, BeforeValidator(_joined)]
Url: TypeAlias = Annotated[Line, AfterValidator(_http_url)]
