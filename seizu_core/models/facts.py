"""A model's limits and prices, from the JSON that LiteLLM ships, without importing LiteLLM."""

import importlib.util
import json
import mmap
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from seizu_core.models.prices import Rates, listed_rates, stated_rates
from seizu_core.settings.stated_facts import StatedFacts, parse_stated_facts

_LONGEST_ENTRY = 64_000
LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh")


@dataclass(frozen=True)
class ModelFacts:
    provider: str | None = None
    window: int | None = None
    max_output: int | None = None
    family: Literal["claude", "deepseek", "openai", "other"] = "other"
    efforts: tuple[str, ...] = ()
    """The levels of reasoning that it takes. There are none if it does not reason."""
    takes_thinking_budget: bool = False
    takes_temperature: bool = True
    takes_images: bool = False
    rates: tuple[Rates, ...] = ()
    """By rising size of input. There are none if the price is unknown, which is not free."""
    tokenizer: Path | None = None

    def rates_for(self, input_tokens: int) -> Rates | None:
        return next((r for r in reversed(self.rates) if input_tokens > r.above), None)

    @property
    def costs_money(self) -> bool:
        return any(rates.input or rates.output for rates in self.rates)


@lru_cache(maxsize=256)
def facts_about(model: str, stated_facts: str = "") -> ModelFacts:
    provider, _, bare = model.partition("/")
    entry = _entry(model)
    if not entry and bare and (unprefixed := _entry(bare)):
        entry = unprefixed if str(unprefixed.get("litellm_provider")).startswith(provider) else {}
    by_name = parse_stated_facts(stated_facts)
    stated = by_name.get(model) or by_name.get(bare) or StatedFacts.model_construct()
    reasons = entry.get("supports_reasoning") if stated.reasoning is None else stated.reasoning
    family = _family(model, entry.get("litellm_provider"))
    adaptive = entry.get("supports_adaptive_thinking") and not entry.get("supports_legacy_thinking")
    return ModelFacts(
        provider=entry.get("litellm_provider"),
        window=stated.window or _count(entry.get("max_input_tokens")),
        max_output=stated.max_output or _count(entry.get("max_output_tokens")),
        family=family,
        efforts=_efforts(entry, family) if reasons else (),
        takes_thinking_budget=family == "claude" and not adaptive,
        takes_temperature=entry.get("supports_sampling_params") is not False
        and not (reasons and family == "openai"),
        takes_images=bool(entry.get("supports_vision") if stated.vision is None else stated.vision),
        rates=stated_rates(stated) or listed_rates(entry),
        tokenizer=stated.tokenizer,
    )


def litellm_file(name: str) -> Path | None:
    spec = importlib.util.find_spec("litellm")
    path = Path(spec.origin).parent / name if spec and spec.origin else None
    return path if path and path.is_file() else None


def _family(model: str, provider: str | None) -> Literal["claude", "deepseek", "openai", "other"]:
    if "claude" in model.lower() or model.startswith("anthropic/"):
        return "claude"
    if provider == "deepseek" or model.startswith("deepseek/"):
        return "deepseek"
    return "openai" if provider in ("openai", "azure") else "other"


def _efforts(entry: dict[str, Any], family: str) -> tuple[str, ...]:
    if listed := entry.get("reasoning_effort_levels"):
        return tuple(level for level in LEVELS if level in listed)
    can_stop = family != "openai" and not entry.get("thinking_always_on")
    usual = {"none": can_stop, "low": True, "medium": True, "high": True}
    return tuple(n for n in LEVELS if entry.get(f"supports_{n}_reasoning_effort", usual.get(n)))


def _count(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and value > 0 else None


def _entry(name: str) -> dict[str, Any]:
    """Finding one entry takes a millisecond or two. Parsing all five megabytes takes fifty."""
    path = litellm_file("model_prices_and_context_window_backup.json")
    if path is None:
        return {}
    key = f"\n    {json.dumps(name)}: ".encode()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if (found := data.rfind(key)) < 0:
            return {}
        start = found + len(key)
        text = data[start : start + _LONGEST_ENTRY].decode(errors="ignore")
    entry, _ = json.JSONDecoder().raw_decode(text)
    return entry if isinstance(entry, dict) else {}
