"""Gather the faults of a package, so that one run shows them all."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from seizu_core.util.errors import InputFileError
from seizu_core.util.text import shorten, spelling_hint, visible

MAX_LISTED = 30


class Problems(Struct):
    fatal: list[str] = []
    skipped: list[str] = []
    """Each of these says why a skill is left out. The rest of its plugin still loads."""
    ignored: list[str] = []

    def ignore_unknown(self, place: str, given: Iterable[object], known: Sequence[str]) -> None:
        for name in [str(name) for name in given if name not in known][:MAX_LISTED]:
            near = spelling_hint(shown(name), known)
            self.ignored.append(f"{place}: the field {shown(name)} is ignored. {near}".strip())

    def error(self) -> InputFileError:
        found = self.fatal + self.skipped
        if len(found) == 1:
            return InputFileError(found[0])
        lines = "".join(f"\n- {problem}" for problem in listed(found))
        return InputFileError(f"The plugin has {len(found):,} problems:{lines}")


def listed(problems: list[str]) -> list[str]:
    """Return the first problems, safe to print, and a count of the rest."""
    first, more = [*map(visible, problems[:MAX_LISTED])], len(problems) - MAX_LISTED
    return [*first, f"… and {more:,} more."] if more > 0 else first


def one_line(text: str, limit: int) -> str:
    """Make untrusted text short and safe enough for a listing."""
    return visible(shorten(text, limit))


def shown(value: object) -> str:
    """Quote an untrusted value, short and safe enough for one line of a message."""
    return repr(shorten(str(value), 80))
