"""Turns a finished transcript into its result: citations, unsupported claims and caveats."""

from collections.abc import Iterator, Sequence

from seizu_core.agent.grounding import left_undone, unheld
from seizu_core.agent.transcript import Transcript
from seizu_core.context.history import History
from seizu_core.errors import InputRefusedError
from seizu_core.evidence.caveats import judge
from seizu_core.evidence.citations import resolve_citations
from seizu_core.graph.rows import json_size
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.messages import ToolMessage
from seizu_core.results import Evidence, Outcome, Remark, TurnResult
from seizu_core.store.turns import StoredTurn, evidence_of, messages_of
from seizu_core.tools.toolbox import MANAGEMENT_GROUPS, group_of


def conclude(
    transcript: Transcript,
    answer: str,
    errors: list[Remark],
    schema: GraphSchema,
    history: History | None,
) -> TurnResult:
    """`history` is what the model saw, or None if no model wrote the answer."""
    citations, cited, unsupported = resolve_citations(answer, transcript.find_evidence)
    verdict = judge(transcript.question.text, transcript.rounds, cited or transcript.reopened)
    if history is not None:
        missing = _unheld(answer, transcript, history.turns, schema)
        if missing and history.digest.through_turn:
            missing = _unheld(answer, transcript, transcript.earlier_turns(), schema)
        unsupported += missing
        verdict.caveats.extend(_half_seen(transcript, cited, history))
    claims_something = bool(answer and transcript.usage.calls) and not _is_upkeep(transcript)
    planned = transcript.planned
    # The steps were judged one by one, so that none passes for the repair of another.
    is_bare = claims_something and not (
        planned and any(e.query or e.rows for e in planned.evidence)
    )
    caveats = [c for c in verdict.caveats if is_bare or c.code != "no_evidence"]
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
    return TurnResult(
        session_id=transcript.session_id,
        turn_id=transcript.turn_id,
        outcome="failure" if errors else _outcome(transcript, verdict.in_doubt, not_made),
        answer=answer,
        evidence=transcript.evidence,
        citations=citations,
        unsupported=unsupported,
        caveats=[*dict.fromkeys([*caveats, *transcript.caveats, *failed])],
        usage=transcript.usage,
        errors=[*errors, *repairs],
        plan=planned.plan if planned else [],
        changes=transcript.changes,
        confirmations=transcript.waiting_for,
        input_requests=transcript.waiting_for_input,
    )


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
    """A turn about reports, tools or roles needs no query of the graph."""
    messages = (message for each in transcript.conversations for message in each)
    used = {group_of(m.tool) for m in messages if isinstance(m, ToolMessage)}
    return bool(transcript.changes or used.intersection(MANAGEMENT_GROUPS))


def _half_seen(transcript: Transcript, cited: list[Evidence], history: History) -> Iterator[Remark]:
    """The rows of earlier turns that the answer rests on, but the model did not have before it."""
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


def _unheld(
    answer: str, transcript: Transcript, earlier: Sequence[StoredTurn], schema: GraphSchema
) -> list[str]:
    said = [*messages_of(earlier), *transcript.messages]
    worked = [message for steps in transcript.conversations[1:] for message in steps]
    return unheld(answer, said, worked, [*evidence_of(earlier), *transcript.evidence], schema)
