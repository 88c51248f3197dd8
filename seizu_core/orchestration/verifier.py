"""Judges a step's result: first by code, which cannot be talked round, then by a model."""

import re
from dataclasses import dataclass

from seizu_core.agent.grounding import changes_not_made, unheld
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.caveats import judge
from seizu_core.evidence.citations import resolve_citations
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.messages import ToolMessage, UserMessage
from seizu_core.models.port import ToolSpec
from seizu_core.orchestration.findings import rows_text
from seizu_core.orchestration.structured import JsonAsker, shape
from seizu_core.results import Remark
from seizu_core.text import cut_in_middle, shorten

_VERDICT = ToolSpec(
    "verdict", "Give the verdict.", shape(passed={"type": "boolean"}, reason={"type": "string"})
)
_RESULT_CHARS = 6000
_EVIDENCE_CHARS = 6000
_SAME_COMPLAINT = 0.4


@dataclass(frozen=True)
class Checked:
    objection: str
    caveats: list[Remark]
    is_final: bool = False
    """Another try cannot help."""


def check(result: str, transcript: Transcript, schema: GraphSchema) -> Checked:
    _, cited, missing = resolve_citations(result, transcript.find_evidence)
    brief, *worked = transcript.messages
    verdict = judge(
        f"{transcript.question.text} {transcript.question.piped}", transcript.rounds, cited
    )
    caveats = [caveat for caveat in verdict.caveats if caveat.code != "no_evidence"]
    # Only the first message vouches for an identifier: a rejection quotes those that it faults.
    found = [*transcript.evidence, *transcript.reopened, *cited]
    missing += unheld(result, [brief], worked, found, schema)
    answers = [message for message in worked if isinstance(message, ToolMessage)]
    not_made = changes_not_made(transcript.messages)
    if refused := [message for message in not_made if message.was_refused]:
        return Checked(f"{refused[0].tool} was not allowed.", caveats, is_final=True)
    if not_made:
        objection = f"A call of {not_made[0].tool} failed, and was not made good."
    elif verdict.in_doubt:
        doubts = (f"{e.id}: {e.doubts[0]}" for e in reversed(found) if e.doubts)
        objection = f"It rests on an empty result that proves nothing. {next(doubts, '')}"
    elif missing:
        objection = f"No evidence holds {', '.join(missing[:10])}."
    elif not cited and all(message.is_error for message in answers):
        objection = "It rests on no query of the graph."
    else:
        objection = ""
    return Checked(shorten(objection, 600), caveats)


async def second_opinion(asker: JsonAsker, result: str, transcript: Transcript) -> tuple[bool, str]:
    """Raises ValueError if the model gives no verdict."""
    done = [f"Changed: {change.summary}" for change in transcript.changes]
    given = (
        cut_in_middle(transcript.question.piped, _RESULT_CHARS // 3),
        f"Result:\n{cut_in_middle(result, _RESULT_CHARS)}",
        rows_text(transcript.evidence, _EVIDENCE_CHARS),
    )
    case = UserMessage(
        text=transcript.question.text, piped="\n\n".join(filter(None, (*given, *done)))
    )
    verdict = await asker.ask(_VERDICT, [case])
    if (passed := str(verdict["passed"]).lower()) not in ("true", "false"):
        raise ValueError('"passed" is neither true nor false.')
    return passed == "true", shorten(str(verdict.get("reason") or ""), 600)


def is_the_same(complaint: str, earlier: str) -> bool:
    """A verifier rewords its complaint each time, so the words are compared and not the text."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (complaint, earlier))
    return bool(second) and len(first & second) >= _SAME_COMPLAINT * len(first | second)
