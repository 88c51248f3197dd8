"""This module collects streaming rows up to a limit. The engine's process imports it too."""

import sys
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from seizu_core.util.errors import QueryError
from seizu_core.util.text import compact_json

if TYPE_CHECKING:
    from seizu_core.settings import Settings

# Limit (queries): Rows from `query`, `tools run` and a report's panel are cut at {}, with a note.
DEFAULT_ROW_LIMIT = 1000
MAX_RESULT_BYTES = 256 * 1024 * 1024  # Limit (queries): One result is cut at {:MiB}.
# Limit (queries): A query fails if a value in its result has over {} levels of nesting.
MAX_NESTING = 64
MANY_ROWS = 200
"""Work on more rows than these is kept off the event loop."""


class RowLimits(Struct, frozen=True):
    rows: int
    bytes: int = MAX_RESULT_BYTES

    @classmethod
    def for_agent(cls, settings: "Settings") -> "RowLimits":
        return cls(settings.chat_tool_result_max_rows, settings.chat_tool_result_max_bytes)


ALL_ROWS = RowLimits(rows=sys.maxsize, bytes=sys.maxsize)


class Rows(Struct):
    columns: list[str] = []
    rows: list[list[Any]] = []
    truncated: bool = False
    size: int = 0

    @classmethod
    def within(cls, limits: RowLimits, rows: Iterable[list[Any]]) -> "Rows":
        kept = cls()
        for row in rows:
            if not kept.add(row, limits):
                break
        return kept

    def add(self, row: list[Any], limits: RowLimits) -> bool:
        """Keep the row if it fits. False means that the result is cut and reading should stop."""
        text = compact_json(row)
        size = len(text.encode(errors="replace")) + 1
        if text.count("[") + text.count("{") > MAX_NESTING:
            _check_nesting(row)
        if len(self.rows) < limits.rows and self.size + size <= limits.bytes:
            self.rows.append(row)
            self.size += size
            return True
        if not self.rows and limits.rows:  # No rows at all would read as "none found".
            self.rows.append(shrunk_row(row, limits.bytes))
        self.truncated = True
        return False


def _check_nesting(row: list[Any]) -> None:
    level: Iterable[Any] = row
    for _ in range(MAX_NESTING + 1):
        nested = [value for value in level if isinstance(value, list | dict)]
        if not nested:
            return
        level = chain.from_iterable(it.values() if isinstance(it, dict) else it for it in nested)
    raise too_deeply_nested()


def too_deeply_nested() -> QueryError:
    return QueryError(
        f"A value in the result has over {MAX_NESTING} levels of lists and maps.",
        hint="Return a flatter value.",
    )


def json_size(value: object) -> int:
    return len(compact_json(value).encode(errors="replace"))


def shrunk_row(row: list[Any], max_bytes: int) -> list[Any]:
    """Cut a row's long strings, lists and maps, each with a mark, until it fits."""
    keep = max_bytes
    while True:
        cells = [_cut(cell, keep) for cell in row]
        if json_size(cells) <= max_bytes or keep == 1:
            return cells
        keep = max(1, keep // 2)


def _cut(value: Any, keep: int) -> Any:
    if isinstance(value, str) and len(value) > (chars := keep * 16):
        return f"{value[:chars]}<cut: {len(value) - chars} more characters>"
    if isinstance(value, list):
        rest = [f"<cut: {len(value) - keep} more items>"] if len(value) > keep else []
        return [_cut(item, keep) for item in value[:keep]] + rest
    if isinstance(value, dict):
        kept = {key: _cut(item, keep) for key, item in list(value.items())[: keep * 8]}
        return kept | (
            {"<cut>": f"{len(value) - len(kept)} more"} if len(kept) < len(value) else {}
        )
    return value
