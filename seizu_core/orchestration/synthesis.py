"""One answer from all the steps. If no model will write it, their results are the answer."""

from seizu_core.agent.continuation import whole_reply
from seizu_core.agent.model_call import ModelCaller, Role
from seizu_core.agent.transcript import Transcript
from seizu_core.context.fitting import Prompt
from seizu_core.context.history import History
from seizu_core.errors import BudgetExhaustedError, SeizuError
from seizu_core.events import TextEvent
from seizu_core.evidence.cells import escape_markdown
from seizu_core.evidence.citations import cited_in
from seizu_core.messages import AssistantMessage, UserMessage
from seizu_core.orchestration.findings import results_text, rows_text
from seizu_core.orchestration.plan import children_of
from seizu_core.orchestration.planner import earlier_talk
from seizu_core.orchestration.site import Site, instructions
from seizu_core.store.turns import StoredTurn


async def synthesize(site: Site, transcript: Transcript, turn: StoredTurn, history: History) -> str:
    text = ""
    # With nothing found, a model could only guess.
    if turn.evidence or turn.changes or any(step.status == "passed" for step in turn.plan):
        text = await _written(site, transcript, turn, history)
    if not text:
        text = _listed(turn)
        site.emit(TextEvent(text=text))
    transcript.add_reply(AssistantMessage(text=text))
    return text


async def _written(site: Site, transcript: Transcript, turn: StoredTurn, history: History) -> str:
    settings = site.means.settings
    cited = {id_ for step in turn.plan for id_, _ in cited_in(step.result)}
    cited_first = sorted(turn.evidence, key=lambda evidence: evidence.id not in cited)
    given = (
        earlier_talk(history),
        results_text(turn.plan, turn.plan, settings.chat_orchestrator_synthesis_step_max_chars),
        *(f"The plan was repaired: {repair}" for repair in turn.repairs),
        *(f"Changed: {change.summary}" for change in turn.changes),
        rows_text(cited_first, settings.chat_orchestrator_synthesis_evidence_max_chars),
    )
    case = UserMessage(text=turn.question, piped="\n\n".join(filter(None, given)))
    prompt = Prompt(instructions("synthesizer"), turn=[case], may_call_tools=False)
    caller, cause = ModelCaller(site.means, transcript, site.emit, Role("synthesizer")), ""
    try:
        for _ in range(2):
            if text := (await whole_reply(caller, prompt, transcript, settings, site.emit)).text:
                return text
    except BudgetExhaustedError as exhausted:
        transcript.run_out_of_budget(str(exhausted))
    except SeizuError as error:
        if transcript.unsaved_text:
            raise
        cause = f" {error}"
    message = f"No model summed the steps up, so their own results are shown.{cause}"
    transcript.caveat("no_answer", message, partial=True)
    return ""


def _listed(turn: StoredTurn) -> str:
    parts = []
    for step in (each for each in turn.plan if not children_of(each, turn.plan)):
        title = escape_markdown(f"{step.goal} ({step.item})" if step.item else step.goal)
        standing = (
            "" if step.status == "passed" else f"Not verified. {escape_markdown(step.reason)}"
        )
        found = step.result or " ".join(f"[{id_}]" for id_ in step.evidence)
        parts += [f"**{title}**", standing, found if step.evidence or not standing else ""]
    return "\n\n".join(filter(None, parts))
