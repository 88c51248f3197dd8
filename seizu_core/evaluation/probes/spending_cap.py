"""Cap a whole probe's spending, by giving no trial a budget above what is left."""

import math

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.budget.limits import Amount, run_limits
from seizu_core.evaluation.probes.arms import Arm
from seizu_core.evaluation.probes.report import Spent
from seizu_core.settings import Settings
from seizu_core.types.results import Usage

# Limit (evaluation): With no known price, a probe stops after {} tokens, or `--cap-tokens`, and
# exits with 3.
USUAL_TOKEN_CAP = 1_000_000


class CapReachedError(Exception):
    """The cap, and not the arm's own settings, stopped or may have shaped a trial."""


class TrialBudget(Struct, frozen=True):
    settings: Settings
    lowered: Amount
    """These are the limits that the cap lowered. The others are infinite."""

    def check(self, usage: list[Usage], ran_short: bool) -> None:
        """Raise if the trial used over half of a lowered limit, which may have hurried it."""
        used, limits = _amount(usage), self.lowered
        if min(limits.dollars, limits.tokens) < math.inf and (
            ran_short or 2 * used.dollars > limits.dollars or 2 * used.tokens > limits.tokens
        ):
            raise CapReachedError


class ProbeBudget:
    def __init__(self, dollars: float, tokens: int | None) -> None:
        self.dollars = dollars
        self.tokens = tokens
        self._paid: list[Usage] = []

    def cover(self, arms: list[Arm]) -> None:
        """Add a cap in tokens if a model is free or unpriced, since dollars cannot bound it."""
        if self.tokens is None and not all(arm.is_priced for arm in arms):
            self.tokens = USUAL_TOKEN_CAP

    def pay(self, usage: Usage) -> None:
        self._paid.append(usage)

    @property
    def spent(self) -> Spent:
        total = _amount(self._paid)
        unpriced = sum(usage.calls for usage in self._paid if usage.cost_usd is None)
        return Spent(
            calls=int(total.calls),
            tokens=int(total.tokens),
            cost_usd=None if 0 < unpriced == total.calls else round(total.dollars, 10),
            unpriced_calls=unpriced,
        )

    def grant(self, arm: Arm) -> TrialBudget:
        left = Amount(self.dollars, self.tokens or math.inf) - _amount(self._paid)
        if left.dollars <= 0 or left.tokens <= 0:  # As a setting, zero is no limit.
            raise CapReachedError
        own = _own_limits(arm)
        charges = any(facts.costs_money for facts in arm.facts)
        lowered = Amount(
            left.dollars if charges and left.dollars < own.dollars else math.inf,
            left.tokens if left.tokens < own.tokens else math.inf,
        )
        changes: dict[str, float] = {}
        if lowered.dollars < math.inf:
            changes["chat_run_cost_budget_usd"] = lowered.dollars
        if lowered.tokens < math.inf:
            changes["chat_run_token_budget"] = int(lowered.tokens)
        return TrialBudget(arm.settings.model_copy(update=changes), lowered)


def _own_limits(arm: Arm) -> Amount:
    """Return the arm's own limits. A budget in tokens bounds the dollars too."""
    limits = run_limits(arm.settings, arm.stage_models, steps=1)
    rates = [max(r.input, r.output, r.cache_write) for facts in arm.facts for r in facts.rates]
    dearest = max(rates, default=0)
    most = limits.tokens * dearest if dearest else math.inf
    return replace(limits, dollars=min(limits.dollars, most))


def _amount(paid: list[Usage]) -> Amount:
    return sum(map(Amount.of, paid), Amount())
