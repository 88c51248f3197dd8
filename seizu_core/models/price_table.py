"""Read the table of models that LiteLLM ships, without importing LiteLLM.

Finding one entry takes a millisecond or two. Parsing all five megabytes takes fifty.
"""

import importlib.util
import json
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_LONGEST_ENTRY = 64_000


def litellm_file(name: str) -> Path | None:
    spec = importlib.util.find_spec("litellm")
    path = Path(spec.origin).parent / name if spec and spec.origin else None
    return path if path and path.is_file() else None


def tokenizer_file(name: str) -> Path | None:
    return litellm_file(f"litellm_core_utils/tokenizers/{name}")


def table_entry(name: str) -> dict[str, Any]:
    key = f"{json.dumps(name)}: {{".encode()  # The table is edited by hand, so indents vary.
    with _table() as data:
        if (found := data.rfind(key)) < 0:
            return {}
        start = found + len(key) - 1
        text = data[start : start + _LONGEST_ENTRY].decode(errors="ignore")
    entry, _ = json.JSONDecoder().raw_decode(text)
    return dict(entry)


def names_starting(start: str) -> list[str]:
    pattern = re.compile(rb'"(%s[^"]*)": \{' % re.escape(start.encode()))
    with _table() as data:
        return [name.decode() for name in pattern.findall(data)]


@contextmanager
def _table() -> Iterator[bytes | mmap.mmap]:
    if (path := litellm_file("model_prices_and_context_window_backup.json")) is None:
        yield b""
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data
