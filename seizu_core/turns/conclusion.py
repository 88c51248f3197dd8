"""Turn a finished transcript into its result: its basis, citations, caveats and outcome."""

from collections.abc import Iterator

from seizu_core.agent.context.history import History
from seizu_core.agent.grounding import Assessment, Assessor, left_undone
from seizu_core.agent.tool_groups import MANAGEMENT_GROUPS
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.caveats import (
    NO_EVIDENCE,
    caveats_of,
    drawn_on,
    once_each,
    unconfirmed_withdrawal,
)
from seizu_core.evidence.citations import resolve_citations
from seizu_core.evidence.data_age import data_age, with_age_once
from seizu_core.evidence.kinds import cannot_tell
from seizu_core.evidence.other_providers import with_provider_caveats
from seizu_core.evidence.prose.review import ProseReview
from seizu_core.graph.rows import json_size
from seizu_core.store.turns import evidence_of
from seizu_core.tools.registry import group_of
from seizu_core.types.messages import ToolMessage
from seizu_core.types.results import Basis, Evidence, Remark
from seizu_core.types.turn_result import Outcome, TurnResult
from seizu_core.util.errors import InputRefusedError
from seizu_core.util.heavy_work import threaded

_READS_OF_THE_GRAPH = ("graph__query", "queries__run")


@threaded
def conclude(assessor: Assessor, answer: str, errors: list[Remark]) -> TurnResult:
    """Build the result. The assessor has no history if no model wrote the answer."""
    transcript, schema, history = assessor.transcript, assessor.schema, assessor.history
    found = _assess(assessor, answer)
    question = transcript.question.text
    # The user's own query, or the saved one that fits, is about what was asked by construction.
    basis = found.footing.basis(question if history else "", schema, found.earlier)
    basis = _qualified(basis, found, transcript, has_failed=bool(errors))
    caveats = caveats_of(question, found.footing.standing)
    if history is not None:
        caveats += [*_half_seen(transcript, found.cited, history), *found.review.caveats]
    unconfirmed = [unconfirmed_withdrawal(evidence) for evidence in found.footing.disputed]
    has_model = history is not None and transcript.usage.calls
    if answer and has_model and not (found.footing.used or _is_upkeep(transcript)):
        caveats.append(NO_EVIDENCE)
    planned = transcript.planned
    repairs = [Remark(code="plan_repaired", message=r) for r in planned.repairs] if planned else []
    not_made = [] if errors else [m for c in transcript.conversations for m in left_undone(c)]
    failed = [
        Remark(
            code="change_failed" if m.left_undone == "change" else "tool_failed",
            message=f"A call of {m.tool} failed, and was not made good.",
        )
        for m in not_made
        if not m.was_refused
    ]
    in_doubt = (
        basis.status == "unknown" or found.review.has_faults or found.footing.is_flawed(question)
    )
    used_ids = drawn_on(answer, found.footing.standing, found.cited)
    used_ids |= {evidence.id for evidence in (*found.footing.used, *transcript.reopened)}
    caveats = once_each([*caveats, *transcript.caveats, *unconfirmed, *failed], used_ids)
    drawn = [evidence for evidence in found.footing.standing if evidence.id in used_ids]
    synced = data_age(drawn, schema)
    if history is not None or any(caveat.code == "one_provider" for caveat in caveats):
        caveats = with_provider_caveats(caveats, drawn, question, schema)
    return TurnResult(
        session_id=transcript.session_id,
        turn_id=transcript.turn_id,
        outcome="failure" if errors else _outcome(transcript, in_doubt, not_made),
        answer=answer,
        basis=basis,
        data_age=synced,
        evidence=transcript.evidence,
        citations=found.citations,
        unsupported=found.review.unsupported,
        caveats=with_age_once(caveats, synced),
        usage=transcript.usage,
        errors=[*errors, *repairs],
        plan=planned.plan if planned else [],
        changes=transcript.changes,
        confirmations=transcript.waiting_for,
        input_requests=transcript.waiting_for_input,
    )


def _assess(assessor: Assessor, answer: str) -> Assessment:
    if assessor.history is not None and answer:
        return assessor.assess(answer)
    citations, cited, _ = resolve_citations(answer, assessor.transcript.find_evidence)
    return Assessment(citations, cited, assessor.footing(answer), ProseReview(), earlier=[])


def _qualified(basis: Basis, found: Assessment, transcript: Transcript, has_failed: bool) -> Basis:
    """Take in what the evidence alone does not show: the prose, and how the turn went."""
    if found.reworded and found.reworded.result and found.reworded.result.basis.status == "unknown":
        return found.reworded.result.basis  # Other words do not lift a doubt.
    has_findings = any(evidence.is_finding for evidence in found.footing.used)
    if basis.status == "unknown" or (has_findings and not found.review.claims):
        return basis
    if found.review.claims:
        if basis.status == "rows" and has_findings:
            return basis
        return cannot_tell("the answer speaks of your estate with no query behind it.")
    if _is_upkeep(transcript) or transcript.waiting_for or transcript.waiting_for_input:
        return basis
    codes = {caveat.code for caveat in transcript.caveats}
    if "no_saved_query" in codes:
        return cannot_tell("no saved query fits the question. A model could write one.")
    if has_failed or transcript.is_partial or "permission_denied" in codes:
        return cannot_tell("the turn ended before it had read anything.")
    if any(m.is_error and m.tool in _READS_OF_THE_GRAPH for m in _tool_results(transcript)):
        return cannot_tell("no query ran without an error.")
    if found.review.abstains:
        return cannot_tell("the model found no data to answer from.")
    return basis


def _tool_results(transcript: Transcript) -> list[ToolMessage]:
    return [m for each in transcript.conversations for m in each if isinstance(m, ToolMessage)]


def _outcome(transcript: Transcript, in_doubt: bool, not_made: list[ToolMessage]) -> Outcome:
    if _is_blocked(transcript, not_made):
        return "blocked"
    if transcript.is_out_of_budget:
        return "budget_exhausted"
    return "partial" if transcript.is_partial or in_doubt or not_made else "success"


def _is_blocked(transcript: Transcript, not_made: list[ToolMessage]) -> bool:
    could_not_read = any(caveat.code == "permission_denied" for caveat in transcript.caveats)
    found_nothing = could_not_read and not transcript.evidence and not transcript.changes
    lacks_input = any(caveat.code == InputRefusedError.code for caveat in transcript.caveats)
    is_paused = bool(transcript.waiting_for or transcript.waiting_for_input)
    return is_paused or lacks_input or found_nothing or any(m.was_refused for m in not_made)


def _is_upkeep(transcript: Transcript) -> bool:
    """Return True if the turn was about reports, tools or roles, and so needs no query."""
    used = {group_of(message.tool) for message in _tool_results(transcript)}
    return bool(transcript.changes or used.intersection(MANAGEMENT_GROUPS))


def _half_seen(transcript: Transcript, cited: list[Evidence], history: History) -> Iterator[Remark]:
    """Yield a caveat for earlier evidence that the answer rests on, but the model did not see."""
    own = {evidence.id for evidence in transcript.evidence}
    in_sight = [*transcript.reopened, *evidence_of(t for t in history.turns if not t.plan)]
    basis = {e.id: e for e in (*cited, *transcript.reopened) if e.rows and e.id not in own}
    for id_, evidence in basis.items():
        if all(seen.id != id_ for seen in in_sight):
            message = f"The model cites {id_} from an earlier turn, without its rows before it."
            yield Remark(code="context_cut", message=message)
        elif json_size(evidence.rows) > transcript.result_bytes:
            message = f"{id_} is large, so the model may have seen only a part of it."
            yield Remark(code="context_cut", message=message)
