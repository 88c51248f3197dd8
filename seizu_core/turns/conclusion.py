"""Turns a finished transcript into its result: citations, unsupported claims and caveats."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from seizu_core.agent.transcript import Transcript
from seizu_core.context.history import History
from seizu_core.evidence.caveats import judge
from seizu_core.evidence.citations import resolve_citations
from seizu_core.evidence.identifiers import unsupported_identifiers
from seizu_core.graph.checks.emptiness import says_none
from seizu_core.graph.rows import json_size
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.messages import AssistantMessage, Message, ToolMessage, UserMessage
from seizu_core.results import Evidence, Outcome, Remark, TurnResult
from seizu_core.store.turns import StoredTurn, evidence_of, messages_of
from seizu_core.text import compact_json
from seizu_core.tools.toolbox import ANSWERING_GROUPS, MANAGEMENT_GROUPS, group_of, tools_of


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
        unheld = _unheld(answer, transcript, history.turns, schema)
        if unheld and history.digest.through_turn:
            unheld = _unheld(answer, transcript, transcript.earlier_turns(), schema)
        unsupported += unheld
        verdict.caveats.extend(_half_seen(transcript, cited, history))
    claims_something = bool(answer and transcript.usage.calls) and not _is_upkeep(transcript)
    caveats = [c for c in verdict.caveats if claims_something or c.code != "no_evidence"]
    not_made = [] if errors else _changes_not_made(transcript.messages)
    failed = [
        Remark(code="change_failed", message=f"A call of {tool} failed, and was not made good.")
        for tool in dict.fromkeys(m.tool for m in not_made if not m.was_refused)
    ]
    return TurnResult(
        session_id=transcript.session_id,
        turn_id=transcript.turn_id,
        outcome="failure" if errors else _outcome(transcript, verdict.in_doubt, not_made),
        answer=answer,
        evidence=transcript.evidence,
        citations=citations,
        unsupported=unsupported,
        caveats=[*caveats, *transcript.caveats, *failed],
        usage=transcript.usage,
        errors=errors,
        changes=transcript.changes,
        confirmations=transcript.waiting_for,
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
    return bool(transcript.waiting_for) or found_nothing or any(m.was_refused for m in not_made)


def _is_upkeep(transcript: Transcript) -> bool:
    """A turn about reports, tools or roles needs no query of the graph."""
    used = {group_of(m.tool) for m in transcript.messages if isinstance(m, ToolMessage)}
    return bool(transcript.changes or used.intersection(MANAGEMENT_GROUPS))


def _changes_not_made(messages: list[Message]) -> list[ToolMessage]:
    """A model may report them as done. Only a later reply's call can be a second try."""
    earlier: list[ToolMessage] = []
    current: list[ToolMessage] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            earlier, current = [*earlier, *current], []
        elif isinstance(message, ToolMessage) and not message.is_error:
            earlier = [failed for failed in earlier if failed.tool != message.tool]
        elif isinstance(message, ToolMessage):
            tool = tools_of(group_of(message.tool)).get(message.tool)
            current += [message] * bool(tool and tool.effect == "change")
    return [*earlier, *current]


def _half_seen(transcript: Transcript, cited: list[Evidence], history: History) -> Iterator[Remark]:
    """The rows of earlier turns that the answer rests on, but the model did not have before it."""
    own = {evidence.id for evidence in transcript.evidence}
    in_sight = [*transcript.reopened, *evidence_of(history.turns)]
    basis = {e.id: e for e in (*cited, *transcript.reopened) if e.rows and e.id not in own}
    for id_, evidence in basis.items():
        if all(seen.id != id_ for seen in in_sight):
            message = f"The model cites {id_} from a condensed turn, without reading it again."
            yield Remark(code="context_cut", message=message)
        elif json_size(evidence.rows) > transcript.result_bytes:
            message = f"{id_} is large, so the model may have seen only a part of it."
            yield Remark(code="context_cut", message=message)


def _unheld(
    answer: str, transcript: Transcript, earlier: Sequence[StoredTurn], schema: GraphSchema
) -> list[str]:
    messages = [*messages_of(earlier), *transcript.messages]
    evidence = [*evidence_of(earlier), *transcript.evidence]
    return unsupported_identifiers(answer, _facts(messages, evidence), _words(messages, schema))


def _facts(messages: list[Message], found: list[Evidence]) -> Iterator[Any]:
    for message in messages:
        if isinstance(message, UserMessage):
            yield [message.text, message.piped]
    for evidence in found:
        yield [evidence.rows, [warning.suggestions for warning in evidence.warnings]]
        # A value that a query matched on is shown by its rows. One that matched nothing is not.
        if evidence.query and not says_none(evidence.query, evidence.rows):
            yield [evidence.query, evidence.params]


def _words(messages: list[Message], schema: GraphSchema) -> Iterable[str]:
    """Names that the model did not make up, though no row holds them."""
    profiles = {**schema.labels, **schema.relationship_types}
    yield from {
        *(name for group in ANSWERING_GROUPS for name in tools_of(group)),
        *profiles,
        *(key for p in profiles.values() for key in p.properties),
    }
    yield from ("true", "false", "null")
    for message in messages:
        if isinstance(message, UserMessage):
            yield message.briefing
        elif isinstance(message, ToolMessage):
            yield message.content.replace("\\n", " ")
        elif isinstance(message, AssistantMessage):
            yield compact_json([[call.name, call.arguments] for call in message.tool_calls])
