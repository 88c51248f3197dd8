"""Work out each step's share of the budget."""

import math
from collections.abc import Sequence

from msgspec.structs import astuple

from seizu_core.agent.budget.ledger import Ledger
from seizu_core.agent.budget.limits import Amount, run_limits
from seizu_core.agent.model_call import ModelResources
from seizu_core.agent.planning.validation import levels, workers_of
from seizu_core.types.plans import Step, working_steps


def grow_limits(resources: ModelResources, steps: Sequence[Step]) -> None:
    """Set the turn's limits for a plan of these steps, with the models of every stage."""
    resources.ledger.limits = run_limits(
        resources.settings, resources.stage_models, len(working_steps(steps))
    )


def with_share(step: Step, steps: Sequence[Step], resources: ModelResources) -> Step:
    parts, left = _parts(steps), resources.ledger.left(final=False) + resources.ledger.lent
    least = resources.settings.chat_orchestrator_step_budget_overrun * step.estimated_tokens
    dollars, tokens = max(left.dollars, 0) / parts, max(left.tokens / parts, least)
    return step.changed(
        share_usd=dollars if math.isfinite(dollars) else None,
        share_tokens=int(tokens) if math.isfinite(tokens) else None,
    )


def with_loan(step: Step, steps: Sequence[Step], ledger: Ledger, starting: int) -> Step | None:
    """Return the step with a budget to lend it, or None if there is nothing to lend."""
    parts, left = _parts(steps), ledger.left(final=False)
    dollars, tokens, calls = (
        min(everything / parts, free / starting)
        for everything, free in zip(
            astuple(left + ledger.lent), astuple(left - ledger.reserved), strict=True
        )
    )
    if dollars <= 0 or min(tokens, calls) < 1:
        return None
    return step.changed(
        share_usd=dollars if math.isfinite(dollars) else None,
        share_tokens=int(tokens) if math.isfinite(tokens) else None,
        share_calls=int(calls) if math.isfinite(calls) else None,
    )


def loan_of(step: Step) -> Amount:
    shares = (step.share_usd, step.share_tokens, step.share_calls)
    return Amount(*(math.inf if share is None else share for share in shares))


def _parts(steps: Sequence[Step]) -> int:
    """Count the shares: the levels still to run, times the width of the first."""
    unfinished = [
        each.changed(depends_on=[needed.id for needed in workers_of(each.depends_on, steps)])
        for each in working_steps(steps)
        if not each.is_over
    ]
    passes = levels(unfinished)
    return len(passes) * len(passes[0])
