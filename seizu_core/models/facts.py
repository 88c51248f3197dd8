"""Look up a model's limits, rules and prices."""

from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from seizu_core.models.families import inherited_rules, is_openai_reasoner, version_of
from seizu_core.models.price_table import table_entry, tokenizer_file
from seizu_core.models.prices import Rates, listed_rates, stated_rates
from seizu_core.settings.stated_facts import StatedFacts, parse_stated_facts

Family: TypeAlias = Literal["claude", "deepseek", "gemini", "openai", "other"]
LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh")


class ModelFacts(NamedTuple):
    provider: str | None = None
    alias_of: str = ""
    """The name is one that only LiteLLM knows, for the model of this name."""
    window: int | None = None
    max_output: int | None = None
    family: Family = "other"
    version: tuple[int, int] = (0, 0)
    """This is its major and minor version within the family, if its name has one."""
    efforts: tuple[str, ...] = ()
    """It takes these levels of reasoning. There are none if it does not reason."""
    takes_thinking_budget: bool = False
    thinks_by_default: bool = False
    binds_thinking: bool = False
    """Its thinking is valid only after the very request that it answered."""
    needs_responses: bool = False
    """It refuses tools together with reasoning in chat completions."""
    takes_late_tools: bool = False
    """A tool can be defined in mid-conversation, at the provider's own address."""
    takes_schema: bool = True
    takes_temperature: bool = True
    takes_images: bool = False
    rates: tuple[Rates, ...] = ()
    """These are ordered by size of input. There are none if the price is unknown."""
    tokenizer: Path | str | None = None
    """This is a tokenizer.json, or the name of one of tiktoken's encodings."""

    def rates_for(self, input_tokens: int) -> Rates | None:
        return next((r for r in reversed(self.rates) if input_tokens > r.above), None)

    @property
    def costs_money(self) -> bool:
        return any(rates.input or rates.output for rates in self.rates)


@lru_cache(maxsize=256)
def facts_about(model: str, stated_facts: str = "") -> ModelFacts:
    by_name, bare = parse_stated_facts(stated_facts), model.partition("/")[2]
    stated = by_name.get(model) or by_name.get(bare) or StatedFacts.model_construct()
    listed = _listed(model)
    if alias_of := listed.get("alias_of", ""):
        model, listed = alias_of, table_entry(alias_of)
    entry = _with_family_rules(model, listed)
    reasons = entry.get("supports_reasoning") if stated.reasoning is None else stated.reasoning
    version = version_of(model)
    family = _family(model, entry.get("litellm_provider"))
    adaptive = entry.get("supports_adaptive_thinking") and not entry.get("supports_legacy_thinking")
    return ModelFacts(
        provider=entry.get("litellm_provider"),
        alias_of=alias_of,
        window=stated.window or _count(entry.get("max_input_tokens")),
        max_output=stated.max_output or _count(entry.get("max_output_tokens")),
        family=family,
        version=version,
        efforts=_efforts(entry, family, version) if reasons else (),
        takes_thinking_budget=family == "claude" and not adaptive,
        thinks_by_default=bool(reasons and _flagged(entry, "always_on", "on_by_default")),
        binds_thinking=family == "claude" and version >= (5, 1),
        needs_responses=family == "openai"
        and (entry.get("mode") == "responses" or version >= (5, 4)),
        takes_late_tools=bool(
            entry.get("supports_mid_conversation_system")
            if family == "claude"
            else family == "openai" and version >= (5, 4) and entry.get("supports_tool_search")
        ),
        takes_schema=family != "deepseek"
        and (family != "claude" or bool(entry.get("supports_native_structured_output"))),
        takes_temperature=entry.get("supports_sampling_params") is not False
        and not (reasons and family == "openai")
        and not (family == "gemini" and version >= (3, 0)),  # Under 1.0, these can loop.
        takes_images=bool(entry.get("supports_vision") if stated.vision is None else stated.vision),
        rates=stated_rates(stated) or listed_rates(entry),
        tokenizer=stated.tokenizer or _tokenizer(model, family),
    )


def _listed(model: str) -> dict[str, Any]:
    provider, _, bare = model.partition("/")
    entry = table_entry(model)
    if not entry and bare and (unprefixed := table_entry(bare)):
        meant = table_entry(unprefixed["alias_of"]) if "alias_of" in unprefixed else unprefixed
        entry = unprefixed if str(meant.get("litellm_provider")).startswith(provider) else {}
    return entry


def _with_family_rules(model: str, entry: dict[str, Any]) -> dict[str, Any]:
    """Return the model's own entry, with its family's rules for what that leaves out."""
    if entry.get("litellm_provider") in ("anthropic", "openai", "gemini", "deepseek"):
        return entry
    rules = inherited_rules(model)
    if entry:  # A reseller has its own limits.
        rules = {name: value for name, value in rules.items() if not name.startswith("max_")}
    return rules | entry


def _family(model: str, provider: str | None) -> Family:
    name = model.lower()
    if "claude" in name or name.startswith("anthropic/"):
        return "claude"
    if provider == "deepseek" or name.startswith("deepseek/"):
        return "deepseek"
    if "gemini-" in name:
        return "gemini"
    return "openai" if provider in ("openai", "azure") or is_openai_reasoner(model) else "other"


def _tokenizer(model: str, family: Family) -> Path | str | None:
    if family == "deepseek":
        return tokenizer_file("deepseek_tokenizer.json")
    if family != "openai":
        return None
    is_older = model.rpartition("/")[2].startswith(("gpt-3", "gpt-4-")) or model.endswith("gpt-4")
    return "cl100k_base" if is_older else "o200k_base"


def _flagged(entry: dict[str, Any], *flags: str) -> bool:
    return any(entry.get(f"thinking_{n}") or entry.get(f"supports_thinking_{n}") for n in flags)


def _efforts(entry: dict[str, Any], family: Family, version: tuple[int, int]) -> tuple[str, ...]:
    if listed := entry.get("reasoning_effort_levels"):
        return tuple(level for level in LEVELS if level in listed)
    always_thinks = family == "openai" or (family == "gemini" and version >= (3, 0))
    can_stop = not (always_thinks or _flagged(entry, "always_on"))
    usual = {"none": can_stop, "low": True, "medium": True, "high": True}
    return tuple(n for n in LEVELS if entry.get(f"supports_{n}_reasoning_effort", usual.get(n)))


def _count(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and value > 0 else None
