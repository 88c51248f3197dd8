"""Explain a cache miss by the first part of a request that differs from the last request."""

from collections.abc import Iterable
from hashlib import blake2b
from itertools import zip_longest

from msgspec.structs import replace

from seizu_core.agent.context.fitting import FittedPrompt
from seizu_core.agent.context.tokens import TokenCounter, texts_of
from seizu_core.types.frozen import Frozen

_FIXED_PARTS = ("model_changed", "tools_changed", "system_changed")  # As a provider reads them.


class Fingerprint(Frozen):
    """This holds the hash and size of each fixed part and message, and never the content."""

    hashes: list[str]
    tokens: list[int]


def fingerprint(
    model: str, fitted: FittedPrompt, counter: TokenCounter, takes_late_tools: bool
) -> Fingerprint:
    prompt = fitted.prompt
    if takes_late_tools:
        prompt = replace(prompt, tools=[t for t in prompt.tools if t.name not in prompt.disclosed])
    system, *tools = prompt.fixed_texts()
    parts = [tools, [system], *([*texts_of([message])] for message in fitted.lasting)]
    return Fingerprint(
        hashes=[_hash([model]), *map(_hash, parts)], tokens=[0, *map(counter.size, parts)]
    )


def diagnose(before: Fingerprint, now: Fingerprint) -> str | None:
    """Return why the cache misses, or None if the new request only adds to the old one."""
    pairs = enumerate(zip_longest(before.hashes, now.hashes))
    first = next((index for index, (old, new) in pairs if old and old != new), None)
    if first is None:
        return None
    if first < len(_FIXED_PARTS):
        cause = _FIXED_PARTS[first]
    else:
        last = len(before.hashes) - 1
        moved_up = before.hashes[last] in now.hashes[first:last]
        shorter = len(now.hashes) <= last
        cause = "messages_truncated" if moved_up or shorter else "messages_changed"
    return f"{cause}, ~{sum(before.tokens[first:]):,} tokens behind the divergence"


def _hash(texts: Iterable[str]) -> str:
    return blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
