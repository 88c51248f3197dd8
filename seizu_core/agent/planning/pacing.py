"""Urge on a step that has used its share, and stop one that runs on or finds nothing new."""

from seizu_core.agent.budget.limits import Amount
from seizu_core.agent.loop import Pacer
from seizu_core.agent.model_call import ModelCaller
from seizu_core.agent.planning.context import PlanContext
from seizu_core.agent.repeats import repeats_in
from seizu_core.agent.tool_runner import ToolRunner
from seizu_core.types.messages import UserMessage
from seizu_core.types.plans import Step
from seizu_core.types.results import Remark
from seizu_core.util.text import counted

_USED_ITS_PART = "had used its part of the budget"
_CONVERGE = UserMessage(
    text="This step has used its share of the budget. Make only the calls that it cannot do "
    "without, and then report."
)


def used_its_part(step: Step) -> Remark:
    return Remark(code="step_budget", message=f"{step.id} was stopped: it {_USED_ITS_PART}.")


class StepPacer(Pacer):
    def __init__(
        self, step: Step, context: PlanContext, caller: ModelCaller, tool_runner: ToolRunner
    ) -> None:
        super().__init__(caller, tool_runner)
        self._own_ledger = context.resources.ledger if context.is_remote else None
        self._step = step
        self._caller = caller
        self.has_stopped = False

    def steering(self) -> list[UserMessage]:
        own = self._own_ledger
        self._caller.is_past_share = own.past_soft_limit if own else self._has_used(1)
        return [_CONVERGE] if self._caller.is_past_share else super().steering()

    def must_stop(self) -> bool:
        settings, window = self._settings, self._settings.chat_orchestrator_stuck_call_window
        repeats = repeats_in(self._transcript.messages)
        if self._tool_runner.refused_some:
            calls = counted(settings.chat_orchestrator_worker_max_actions, "tool call")
            code, cause = "action_limit", f"made {calls}"
        elif not self._own_ledger and self._has_used(
            settings.chat_orchestrator_step_share_hard_multiple
        ):
            code, cause = "step_budget", _USED_ITS_PART
        elif repeats.is_circle:
            code, cause = "step_stuck", "kept making the same tool calls"
        elif window and repeats.fruitless_calls >= window:
            code, cause = "step_stuck", f"found nothing new in {counted(window, 'tool call')}"
        else:
            return False
        self._transcript.caveat(code, f"{self._step.id} was stopped: it {cause}.", partial=True)
        self.has_stopped = True
        return True

    def _has_used(self, times: float) -> bool:
        spent, step = Amount.of(self._transcript.usage), self._step
        shares = ((spent.dollars, step.share_usd), (spent.tokens, step.share_tokens))
        return any(part and share is not None and part >= share * times for part, share in shares)
