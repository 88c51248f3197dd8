"""Measure the router or the planner at each effort and on each model."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.question_kinds import is_plainly_simple
from seizu_core.evaluation.probes.arms import Arm, make_arm, shown, with_profile_warning
from seizu_core.evaluation.probes.comparison import compare
from seizu_core.evaluation.probes.report import Advice, ArmFigures, Measure, ProbeReport, figures
from seizu_core.evaluation.probes.routing_set import RoutingCase
from seizu_core.evaluation.probes.runner import ProbeRunner
from seizu_core.evaluation.probes.trials import PlannerTrial, RouterTrial, try_planner, try_router
from seizu_core.models.choice import facts_of, output_ceiling
from seizu_core.models.reasoning import reasoning_for
from seizu_core.types.efforts import Effort, checked_effort
from seizu_core.types.turn_requests import Selection
from seizu_core.util.errors import UsageError

_ANY_CEILING = 32_768


class ReasoningMeasure(Measure):
    route: str | None = None
    steps: int | None = None


class EffortFigures(ArmFigures):
    model: str
    effort: str
    same_as: str | None
    """This names an earlier arm that sends the very same request."""


class ReasoningReport(ProbeReport):
    stage: str
    arms: list[EffortFigures]
    skip_router: dict[str, str]
    """This has the label of each case that a real turn would not send to the router."""
    trials: list[ReasoningMeasure]


class Sweep(Struct, frozen=True):
    stage: Literal["router", "planner"]
    efforts: Sequence[str]
    models: Sequence[str]
    """If this is empty, the stage's own model is used."""
    profile: str | None


class ReasoningProbe:
    def __init__(
        self,
        runner: ProbeRunner,
        sweep: Sweep,
        cases: list[RoutingCase],
        graph: str | None,
        repeats: int,
    ) -> None:
        self._runner, self._stage, self._graph, self._repeats = runner, sweep.stage, graph, repeats
        self._cases = cases
        self._arms: list[Arm] = []
        self._picks: dict[str, tuple[str, Effort]] = {}
        self._same_as: dict[str, str] = {}
        self._trials: list[ReasoningMeasure] = []
        efforts = [checked_effort(effort.strip() or "default") for effort in sweep.efforts]
        for flag, given in (("--efforts", efforts), ("--model", sweep.models)):
            if len(set(given)) < len(given):
                raise UsageError(f"{flag} names the same one twice.", hint="Keep one.")
        for model in sweep.models or [""]:
            for effort in efforts:
                name = f"{model} {effort}" if sweep.models[1:] else effort
                self._add_arm(name, Selection(model or None, sweep.profile), effort)

    async def run(self) -> None:
        runner = self._runner
        for model in dict.fromkeys(model for model, _ in self._picks.values()):
            twins = [f"{a} as {b}" for a, b in self._same_as.items() if self._picks[a][0] == model]
            if not facts_of(runner.settings, model).efforts:
                hint = "SEIZU_MODEL_FACTS can state that it does."
                runner.warn(f"{model} is not known to reason, so no effort is sent. {hint}")
            elif twins:
                runner.warn(f"{model} gets the same request for {', and for '.join(twins)}.")
        await runner.rounds(self._arms, self._cases, self._repeats, self._try, self._trials)

    def report(self) -> ReasoningReport:
        arms = [
            EffortFigures(
                model=self._picks[arm.id][0],
                effort=self._picks[arm.id][1],
                same_as=self._same_as.get(arm.id),
                settings=arm.changes,
                **figures(arm.id, self._trials),
            )
            for arm in self._arms
        ]
        return ReasoningReport(
            probe="reasoning",
            stage=self._stage,
            arms=arms,
            skip_router={c.id: c.route for c in self._cases if is_plainly_simple(c.question)},
            trials=self._trials,
            advice=self._advice(),
            **self._runner.account(),
        )

    def _add_arm(self, name: str, selection: Selection, effort: Effort) -> None:
        settings, prefix = self._runner.settings, f"chat_llm_{self._stage}"
        arm = make_arm(self._runner.client, name, settings, selection)
        model = selection.model or arm.stage_models.stages[self._stage].model
        changes = {f"{prefix}_model": model} if selection.model else {}
        changes[f"{prefix}_reasoning_effort"] = effort
        sent = self._request(model, effort)
        if twin := next((a for a, pick in self._picks.items() if self._request(*pick) == sent), ""):
            self._same_as[name] = twin
        self._picks[name] = model, effort
        self._arms.append(
            replace(
                arm,
                selection=dataclasses.replace(selection, effort=effort),
                changes=shown(changes),
            )
        )

    def _request(self, model: str, effort: Effort) -> object:
        facts = facts_of(self._runner.settings, model)
        ceiling = output_ceiling(self._runner.settings, facts)
        return model, reasoning_for(facts, effort, ceiling, ceiling or _ANY_CEILING)

    async def _try(self, arm: Arm, case: RoutingCase, repeat: int) -> ReasoningMeasure:
        runner = self._runner
        known = {"arm": arm.id, "id": case.id, "repeat": repeat}
        if self._stage == "router":
            routed = await runner.call(
                arm, "router", lambda: try_router(runner.client.scope, case.question, arm.selection)
            )
            return _trial(routed, **known, correct=routed.route == case.route, route=routed.route)
        planned = await runner.call(
            arm,
            "planner",
            lambda: try_planner(runner.client.scope, self._graph, case.question, arm.selection),
        )
        correct = not (planned.error or planned.repairs) and case.suits(planned.steps)
        return _trial(planned, **known, correct=correct, steps=len(planned.steps))

    def _advice(self) -> Advice:
        distinct = {arm.id: arm.changes for arm in self._arms if arm.id not in self._same_as}
        if self._same_as and len(distinct) == 1:
            return Advice(summary="The arms send the same request, so they cannot be told apart.")
        return with_profile_warning(
            compare(distinct, self._trials), self._runner.client, self._arms
        )


def _trial(tried: RouterTrial | PlannerTrial, **found: Any) -> ReasoningMeasure:
    return ReasoningMeasure(usage=tried.usage, seconds=tried.seconds, error=tried.error, **found)
