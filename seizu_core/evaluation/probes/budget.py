"""Run whole turns at the current budget and at others, to see where answers turn partial."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.evaluation.case_file import LabelledQuestion
from seizu_core.evaluation.probes.arms import CURRENT, Arm, make_arm, shown
from seizu_core.evaluation.probes.comparison import by_arm
from seizu_core.evaluation.probes.report import Advice, Measure, ProbeReport
from seizu_core.evaluation.probes.reservations import PhaseFigures, by_phase, estimate_advice
from seizu_core.evaluation.probes.runner import ProbeRunner
from seizu_core.evaluation.probes.statistics import (
    ALPHA,
    Spread,
    exceeds,
    if_too_few,
    spread,
    wilson,
)
from seizu_core.types.events import UsageEvent
from seizu_core.types.frozen import Frozen
from seizu_core.types.turn_requests import Selection
from seizu_core.types.turn_result import Outcome
from seizu_core.util.errors import UsageError
from seizu_core.util.text import counted, dollars

_SWEPT_BUDGETS = 4
_SETTING = {"usd": "chat_run_cost_budget_usd", "tokens": "chat_run_token_budget"}


class BudgetSweep(Struct, frozen=True):
    unit: Literal["usd", "tokens"]
    amounts: Sequence[float]


class BudgetTurn(Measure):
    """`correct` means that it ended with an answer, and that the budget cut nothing."""

    outcome: Outcome
    cut: bool
    economised: bool

    @property
    def word(self) -> str:
        return "cut short" if self.cut else self.outcome


class BudgetFigures(Frozen):
    id: str
    settings: dict[str, str]
    trials: int
    whole: int
    cut: int
    failures: int
    economised: int
    cost_usd: Spread | None
    tokens: Spread | None


class BudgetReport(ProbeReport):
    phases: list[PhaseFigures]
    arms: list[BudgetFigures]
    """The current budget comes first, and then the sweep from the highest down."""
    trials: list[BudgetTurn]


class BudgetProbe:
    def __init__(
        self,
        runner: ProbeRunner,
        cases: Sequence[LabelledQuestion],
        graph: str | None,
        selection: Selection,
        sweep: BudgetSweep | None,
        repeats: int,
    ) -> None:
        self._runner, self._cases, self._graph, self._repeats = runner, cases, graph, repeats
        self._current = make_arm(runner.client, CURRENT, runner.settings, selection)
        self._arms = self._arms_on(sweep) if sweep else []
        self._calls: list[list[UsageEvent]] = []
        self._first: list[BudgetTurn] = []
        self._swept: list[BudgetTurn] = []

    async def run(self) -> None:
        runner, cases = self._runner, self._cases
        await runner.rounds([self._current], cases, self._repeats, self._try, self._first)
        if not runner.stopped:
            self._arms = self._arms or self._arms_on(self._around_what_was_used())
        if self._arms and not runner.stopped:
            await runner.rounds(self._arms, cases, self._repeats, self._try, self._swept)

    def report(self) -> BudgetReport:
        estimate = self._runner.settings.chat_budget_output_estimate_tokens
        budget, output = self._advice(), estimate_advice(self._calls, estimate)
        trials = [*self._first, *self._swept]
        return BudgetReport(
            probe="budget",
            phases=by_phase(self._calls),
            arms=[_figures(arm, trials) for arm in (self._current, *self._arms)],
            trials=trials,
            advice=Advice(
                summary=f"{budget.summary} {output.summary}",
                arm=budget.arm,
                settings=budget.settings | output.settings,
            ),
            **self._runner.account(),
        )

    def _arms_on(self, sweep: BudgetSweep) -> list[Arm]:
        current, arms, in_dollars = self._current, [], sweep.unit == "usd"
        if in_dollars and not current.is_priced:
            raise UsageError(
                "A model is free or has no known price, so a budget in dollars cannot bound it.",
                hint="Use --token-budgets, or state its price in SEIZU_MODEL_FACTS.",
            )
        for amount in sorted(set(sweep.amounts), reverse=True):
            name = f"${amount:f}".rstrip("0").rstrip(".") if in_dollars else f"{amount:,.0f} tokens"
            change = {_SETTING[sweep.unit]: amount if in_dollars else int(amount)}
            settings = current.settings.model_copy(update=change)
            arm = make_arm(self._runner.client, name, settings, current.selection)
            if in_dollars and (own := arm.stage_models.cost_cap_usd or amount) < amount:
                raise UsageError(
                    f"The profile {arm.stage_models.profile} caps a turn at {dollars(own)}.",
                    hint="Give lower --budgets, or --model.",
                )
            arms.append(replace(arm, changes=shown(change)))
        return arms

    def _around_what_was_used(self) -> BudgetSweep:
        """Sweep from half the cheapest turn to 8 times the dearest, as a step gets only a share."""
        priced, stage_models = self._current.is_priced, self._current.stage_models
        unit: Literal["usd", "tokens"] = "usd" if priced else "tokens"
        used = [(t.usage.cost_usd or 0) if priced else t.tokens for t in self._first]
        if not any(used):
            return BudgetSweep(unit, [])
        low, high = min(filter(None, used)) / 2, max(used) * 8
        amounts = [
            float(f"{low * (high / low) ** (n / (_SWEPT_BUDGETS - 1)):.2g}")
            for n in range(_SWEPT_BUDGETS)
        ]
        most = priced and stage_models.profile and stage_models.cost_cap_usd
        return BudgetSweep(unit, [min(amount, most or amount) for amount in amounts])

    async def _try(self, arm: Arm, case: LabelledQuestion, repeat: int) -> BudgetTurn:
        asked = await self._runner.turn(arm, case.question, self._graph)
        if arm is self._current:
            self._calls.append(asked.calls)
        error = None if asked.ran_short else asked.error
        return BudgetTurn(
            arm=arm.id,
            id=case.id,
            repeat=repeat,
            correct=not (asked.ran_short or error),
            usage=asked.result.usage,
            seconds=asked.seconds,
            error=error,
            outcome=asked.result.outcome,
            cut=asked.ran_short,
            economised=asked.economised,
        )

    def _advice(self) -> Advice:
        arms, turns = self._arms, self._swept
        if not turns:
            return Advice(summary="No question met every budget, so they cannot be told apart.")
        whole = by_arm([arm.id for arm in arms], turns, lambda turn: turn.correct)
        safe = list(takewhile(lambda arm: min(whole[arm.id]) == 1, arms))
        count, level = len(whole[arms[0].id]), ALPHA / max(1, len(arms) - 1)
        if not safe:
            return Advice(summary=f"Turns were cut or failed even at {arms[0].id}. Sweep higher.")
        if len(safe) == len(arms):
            return Advice(
                summary="No budget cut a turn, so they cannot be told apart. Sweep lower."
            )
        lowest = safe[-1]
        seen = f"Turns were whole down to {lowest.id}, and not at {arms[len(safe)].id}"
        cut = {(turn.arm, turn.id, turn.repeat) for turn in turns if turn.cut}
        uncut = by_arm(list(whole), turns, lambda t: (t.arm, t.id, t.repeat) not in cut)
        if not exceeds(uncut[lowest.id], uncut[arms[-1].id], level):
            samples, too_few = counted(count, "sample"), if_too_few(count, level)
            return Advice(summary=f"{seen}, but on {samples} these cannot be told apart.{too_few}")
        risk = f"On {count} samples, up to {wilson(0, count)[1]:.0%} of turns could still be cut."
        return Advice(summary=f"{seen}. {risk}", arm=lowest.id, settings=lowest.changes)


def _figures(arm: Arm, trials: Sequence[BudgetTurn]) -> BudgetFigures:
    own = [turn for turn in trials if turn.arm == arm.id]
    return BudgetFigures(
        id=arm.id,
        settings=arm.changes,
        trials=len(own),
        whole=sum(turn.correct for turn in own),
        cut=sum(turn.cut for turn in own),
        failures=sum(turn.error is not None for turn in own),
        economised=sum(turn.economised for turn in own),
        cost_usd=spread(turn.usage.cost_usd for turn in own),
        tokens=spread(turn.tokens for turn in own),
    )
