"""Run a plan that is only a chain in the turn's own loop.

Nothing in a chain runs side by side. One loop keeps every row in sight, and needs no model to sum
up each step, to verify it, or to join the steps again.
"""

from collections.abc import Callable, Iterable, Sequence

from seizu_core.agent.planning.context import PlanContext
from seizu_core.agent.planning.skills import load_skills
from seizu_core.agent.planning.validation import levels
from seizu_core.agent.transcript import Transcript
from seizu_core.tools.registry import Toolbox
from seizu_core.types.events import NoticeEvent
from seizu_core.types.plans import Step
from seizu_core.util.text import sentence, shorten


def is_chain(steps: Sequence[Step]) -> bool:
    """Return True if each step waits for the one before it, and none fans out."""
    return len(steps) == len(levels(steps)) and not any(step.for_each for step in steps)


async def brief_on_chain(
    steps: Sequence[Step],
    context: PlanContext,
    transcript: Transcript,
    disclose: Callable[[Iterable[str]], None],
) -> None:
    """Add the steps and their skills to the question's briefing, and show their tools."""
    ordered = [step for (step,) in levels(steps)]
    toolbox = Toolbox(context.tools, for_agent=True)
    skills = await load_skills(ordered, context, toolbox, "assistant")
    lines = [f"{number}. {_task(step)}" for number, step in enumerate(ordered, start=1)]
    outline = "\n".join(["Work through these steps, and then answer the question:", *lines])
    question = transcript.question
    briefing = "\n\n".join(filter(None, (question.briefing, skills.text, outline)))
    transcript.replace_question(
        question.model_copy(update={"briefing": briefing, "chained_steps": len(ordered)})
    )
    disclose([*(name for step in ordered for name in step.tools), *skills.tools_up_front])
    goals = " → ".join(shorten(step.goal, 80) for step in ordered)
    shape = "One step after another" if len(ordered) > 1 else "One step"
    context.emit(NoticeEvent(code="progress", message=f"{shape}: {goals}"))


def _task(step: Step) -> str:
    criteria = f" It is done when: {step.success_criteria}" if step.success_criteria else ""
    return sentence(step.goal) + criteria
