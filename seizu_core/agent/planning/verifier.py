"""Judge a step's result: first by code, which cannot be talked round, then by a model."""

import re
from collections.abc import Container, Sequence

from msgspec import Struct

from seizu_core.agent.grounding import Assessor, left_undone, other_work
from seizu_core.agent.planning.cited_rows import MAX_CITED_CHARS, evidence_text
from seizu_core.agent.planning.fan_out import doubt_about_items
from seizu_core.agent.planning.structured import JsonAsker, object_schema
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.caveats import caveats_of
from seizu_core.evidence.citations import resolve_citations
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.models.port import ToolSpec
from seizu_core.types.messages import UserMessage
from seizu_core.types.plans import Step
from seizu_core.types.results import Evidence, Remark
from seizu_core.util.text import cut_in_middle, shorten

_VERDICT = ToolSpec(
    "verdict",
    "Give the verdict.",
    object_schema(passed={"type": "boolean"}, reason={"type": "string"}),
)
_PASSED = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)
_PART_CHARS = 6000
_SAME_COMPLAINT = 0.4


class StepChecker(Struct, frozen=True):
    transcript: Transcript
    schema: GraphSchema
    later_steps: Sequence[Step]
    """These steps will fan out over what this one finds."""
    saved_queries: Container[str]

    @property
    def was_refused(self) -> bool:
        return any(message.was_refused for message in left_undone(self.transcript.messages))

    def caveats(self, result: str) -> list[Remark]:
        question = self.transcript.question
        footing = Assessor(self.transcript, self.schema).footing(result)
        return caveats_of(f"{question.text} {question.piped}", footing.standing)

    def objection(self, result: str) -> str:
        """Return why the result cannot pass, or "" if code finds no fault in it."""
        transcript = self.transcript
        found = Assessor(transcript, self.schema).assess(result)
        for failed in left_undone(transcript.messages):
            outcome = "was not allowed" if self.was_refused else "failed, and was not made good"
            return f"A call of {failed.tool} {outcome}."
        for empty in filter(self._may_be_mended, reversed(found.footing.standing)):
            reason = f"It rests on an empty result that proves nothing. {empty.id}: "
            return shorten(reason + str(empty.doubts[0]), 600)
        has_work = found.footing.used or other_work(transcript.messages)
        if found.review.has_faults and (has_work or found.review.unsupported):
            return shorten(found.review.objection, 600)
        if not has_work:
            return "It rests on no query of the graph."
        own = [evidence.id for evidence in transcript.evidence]
        doubts = (
            doubt_about_items(m, result, own, transcript.find_evidence) for m in self.later_steps
        )
        return next(filter(None, doubts), "")

    def needs_a_model(self, step: Step) -> bool:
        """Return False if the result rests only on reads that were written and tested beforehand.

        Ask this only of a result to which there is no objection.
        """
        transcript = self.transcript
        footing = Assessor(transcript, self.schema).footing(step.result)
        if other_work(transcript.messages) or footing.withdrawn:
            return True
        # Looking a name up only leads to the read that matters.
        reads = [e for e in footing.standing if e.is_finding and e.tool != "graph__find_node"]
        if not all(map(self._is_prepared, (*reads, *footing.used))):
            return True
        # A sound query may still be about something else than the step is.
        basis = footing.basis(f"{step.goal} {step.item or ''}", self.schema, [])
        return basis.status == "unknown" and not footing.in_doubt

    def _may_be_mended(self, evidence: Evidence) -> bool:
        """Return True for a wrong query. A label that a saved query misses is a gap in the data."""
        lacks_data = any(doubt.code == "unknown_label" for doubt in evidence.doubts)
        return bool(evidence.doubts) and not (lacks_data and self._is_prepared(evidence))

    def _is_prepared(self, evidence: Evidence) -> bool:
        is_saved = evidence.tool == "queries__run" or evidence.tool in self.saved_queries
        return is_saved or evidence.kind == "analysis"


async def second_opinion(
    asker: JsonAsker, result: str, transcript: Transcript, room: int
) -> tuple[bool, str]:
    """Return whether a model passes the result, and why. Raise ValueError if it is unclear."""
    part = min(_PART_CHARS, room // 4)
    _, cited, _ = resolve_citations(result, transcript.find_evidence)
    own = [each for each in reversed(transcript.evidence) if not each.withdrawn]
    rows = evidence_text([*cited, *own], [result], min(MAX_CITED_CHARS, room // 3), part)
    if rows.lacking:
        message = f"The verifier had no room for all the cited rows of {', '.join(rows.lacking)}."
        transcript.caveat("context_cut", message)
    others = "\n".join(f"{each.tool}: {each.content}" for each in other_work(transcript.messages))
    given = (
        cut_in_middle(transcript.question.piped, part // 3),
        f"Result:\n{cut_in_middle(result, part)}",
        rows.text,
        cut_in_middle(others, part // 2),
    )
    case = UserMessage(text=transcript.question.text, piped="\n\n".join(filter(None, given)))
    verdict = await asker.ask(_VERDICT, [case])
    if (passed := _PASSED.get(str(verdict["passed"]).strip().lower())) is None:
        raise ValueError('"passed" is neither true nor false.')
    reason = shorten(str(verdict.get("reason") or ""), 600)
    return passed, reason if reason or passed else "The verifier gave no reason."


def is_same_complaint(complaint: str, earlier: str) -> bool:
    """Return True if the two share many words. A verifier rewords its complaint each time."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (complaint, earlier))
    return bool(second) and len(first & second) >= _SAME_COMPLAINT * len(first | second)
