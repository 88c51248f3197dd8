"""Work out a run's limits in dollars, tokens and calls."""

import math

from msgspec import Struct
from msgspec.structs import astuple

from seizu_core.models.choice import facts_of
from seizu_core.settings import Settings
from seizu_core.types.profiles import StageModels
from seizu_core.types.results import Usage

_CALLS_OUTSIDE_STEPS = 8  # Limit (turns): A turn gets {} model calls besides those of its steps.


class Amount(Struct, frozen=True):
    dollars: float = 0
    tokens: float = 0
    calls: float = 0

    @classmethod
    def of(cls, used: Usage) -> "Amount":
        """Convert usage. A call with no price counts in tokens only."""
        return cls(used.known_cost_usd, used.tokens, used.calls)

    def bounded(self) -> "Amount":
        """Return a copy with zero in place of each infinite part."""
        return Amount(*(part if math.isfinite(part) else 0 for part in astuple(self)))

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(
            self.dollars + other.dollars, self.tokens + other.tokens, self.calls + other.calls
        )

    def __sub__(self, other: "Amount") -> "Amount":
        return self + Amount(-other.dollars, -other.tokens, -other.calls)


def run_limits(settings: Settings, stage_models: StageModels, steps: int | None = None) -> Amount:
    """Return the limits for a plan of `steps`, or for no plan. No limit is infinity."""
    if steps is not None:
        models = stage_models.models()
    elif settings.sandbox_enabled:
        models = stage_models.models("assistant", "sandbox_subagent")
    else:
        models = stage_models.models("assistant")
    cost_cap = stage_models.cost_cap_usd
    dollars_bind = bool(cost_cap) and all(facts_of(settings, name).costs_money for name in models)
    backstop = 0 if dollars_bind else settings.chat_run_unpriced_token_budget
    tokens = settings.chat_run_token_budget or backstop or math.inf
    per_step = settings.chat_run_llm_calls_per_step
    if per_step and not dollars_bind:
        per_step = min(per_step, settings.chat_run_unpriced_llm_calls_per_step)
    derived_calls = per_step and _CALLS_OUTSIDE_STEPS + per_step * (steps or 1)
    return Amount(
        dollars=cost_cap or math.inf,
        tokens=min(tokens, stage_models.token_cap or math.inf),
        calls=settings.chat_run_max_llm_calls or derived_calls or math.inf,
    )


def limits_without_model(settings: Settings, asked_usd: float | None) -> Amount:
    """Return the limits of a turn that can spend only on embeddings."""
    return Amount(
        dollars=min(asked_usd or math.inf, settings.chat_run_cost_budget_usd or math.inf),
        tokens=settings.chat_run_token_budget or math.inf,
        calls=math.inf,
    )


def without_reserve(limits: Amount, percent: float) -> Amount:
    """Return what is left for work once the final answer has its share and its call."""
    share = 1 - percent / 100
    kept_calls = 1 if percent and limits.calls > 1 else 0
    return Amount(limits.dollars * share, limits.tokens * share, limits.calls - kept_calls)
