"""Check what a model wrote against what its tools returned."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.agent.context.history import History
from seizu_core.agent.tool_groups import ANSWERING_GROUPS, GROUPS, REGISTRY
from seizu_core.agent.transcript import Transcript
from seizu_core.evidence.basis import AnswerEvidence, answering_evidence
from seizu_core.evidence.citations import resolve_citations
from seizu_core.evidence.prose.grounds import Grounds
from seizu_core.evidence.prose.questions import asks_about_estate, asks_to_reword
from seizu_core.evidence.prose.review import ProseReview, review_prose
from seizu_core.evidence.relevance import Reads
from seizu_core.evidence.rounds import rounds_of
from seizu_core.evidence.subjects import Subject, owners_named
from seizu_core.graph.schema.model import GraphSchema
from seizu_core.store.turns import evidence_of, messages_of
from seizu_core.tools.registry import group_of
from seizu_core.types.messages import (
    AssistantMessage,
    Message,
    ToolMessage,
    UserMessage,
    parse_json,
)
from seizu_core.types.results import Citation, Evidence
from seizu_core.types.sessions import StoredTurn
from seizu_core.util.heavy_work import threaded
from seizu_core.util.text import compact_json


class Assessment(NamedTuple):
    citations: list[Citation]
    cited: list[Evidence]
    footing: AnswerEvidence
    review: ProseReview
    earlier: list[Evidence]
    """The answer was also checked against this evidence of earlier turns."""
    reworded: StoredTurn | None = None
    """The answer repeats this turn's findings, without reading or citing anything."""


class Assessor(Struct, frozen=True):
    """This judges the answers of one turn, step or sub-agent."""

    transcript: Transcript
    schema: GraphSchema
    history: History | None = None
    """The model saw these earlier turns."""
    user_question: UserMessage | None = None
    """These are the user's own words, if a model wrote the transcript's question."""
    _assessed: dict[tuple[str, int], Assessment] = {}

    def assess(self, answer: str) -> Assessment:
        """Judge an answer. A draft that passed is not read again, unless a tool has run since."""
        said = (message for each in self.transcript.conversations for message in each)
        key = answer, sum(isinstance(message, ToolMessage) for message in said)
        if key not in self._assessed:
            self._assessed[key] = self._assess(answer)
        return self._assessed[key]

    @threaded
    def _assess(self, answer: str) -> Assessment:
        found = self._against(answer, self.history.turns if self.history else ())
        if found.review.has_faults and self.history and self.history.digest.through_turn:
            return self._against(answer, self.transcript.earlier_turns())
        return found

    def objection(self, answer: str) -> str:
        return self.assess(answer).review.objection

    def footing(self, answer: str) -> AnswerEvidence:
        transcript, asked = self.transcript, self.transcript.question
        question = f"{asked.text} {asked.piped}" if transcript.step_id else asked.text
        _, cited, _ = resolve_citations(answer, transcript.find_evidence)
        rounds = [self._withdrawn_from_earlier_turns(), *transcript.rounds]
        own = AnswerEvidence.of(question, rounds, cited or transcript.reopened)
        own = own.with_disputes(question, self.schema)
        if not (turn := transcript.planned):
            return own
        steps = []
        for step in turn.plan:
            rounds = rounds_of(turn.step_messages.get(step.id, []), turn.evidence)
            _, cited_by_step, _ = resolve_citations(step.result, transcript.find_evidence)
            task = f"{question} {step.goal}"
            found = AnswerEvidence.of(task, rounds, cited_by_step)
            steps.append(found.with_disputes(task, self.schema))
        return AnswerEvidence.joined(own, steps, cites=bool(cited))

    def _withdrawn_from_earlier_turns(self) -> list[Evidence]:
        transcript = self.transcript
        done = (m for m in transcript.messages if isinstance(m, ToolMessage) and not m.is_error)
        ids = [parse_json(m.content)["withdrawn"] for m in done if m.tool == "evidence__withdraw"]
        own = {evidence.id for evidence in transcript.evidence}
        found = (transcript.stored_evidence(id_) for id_ in ids if id_ not in own)
        return [evidence for evidence in found if evidence]

    def _against(self, answer: str, turns: Sequence[StoredTurn]) -> Assessment:
        transcript = self.transcript
        citations, cited, dangling = resolve_citations(answer, transcript.find_evidence)
        footing, earlier = self.footing(answer), evidence_of(turns)
        messages = [*messages_of(turns), *(m for each in transcript.conversations for m in each)]
        # A step's later messages are rejections, which quote the names that they fault.
        asked = [self.user_question or transcript.question, *(turn.asked for turn in turns)]
        read = {e.id: e for e in (*earlier, *transcript.evidence, *transcript.reopened, *cited)}
        taken_back = {evidence.id for evidence in self._withdrawn_from_earlier_turns()}
        read = {id_: e for id_, e in read.items() if not (e.withdrawn or id_ in taken_back)}
        grounds = Grounds(
            question=transcript.question.text,
            schema=self.schema,
            used=footing.used,
            evidence=[*read.values()],
            said=[
                *(f"{m.text}\n{m.piped}" for m in asked),
                *(m.content for m in other_work(messages)),
            ],
            vocabulary=[*_vocabulary(messages, self.schema)],
            has_read=bool(footing.used),
            has_input=self._has_input(),
        )
        review = review_prose(answer, grounds, dangling)
        source = (
            None if footing.standing or footing.withdrawn else _reworded(grounds, turns, review)
        )
        if source and source.result:
            used = _used_by(source, read)
            footing = AnswerEvidence(used, used)
            review = review_prose(answer, replace(grounds, used=used), dangling)
        return Assessment(citations, cited, footing, review, earlier, source)

    def _has_input(self) -> bool:
        """Return True if the answer may describe what was piped in, or Seizu's own records."""
        transcript, question = self.transcript, self.transcript.question
        if question.images or any(map(other_work, transcript.conversations)):
            return True
        wanted = Subject.of(question.text).qualities
        return bool(question.piped) and wanted <= Subject.of(question.piped[:100_000]).qualities


def other_work(messages: Sequence[Message]) -> list[ToolMessage]:
    """Return what was done with reports, roles and the like, which needs no query."""
    done = (m for m in messages if isinstance(m, ToolMessage) and not (m.is_error or m.evidence_id))
    return [message for message in done if group_of(message.tool) not in ANSWERING_GROUPS]


def left_undone(messages: list[Message]) -> list[ToolMessage]:
    """Return the failed calls that no later reply has tried again with success."""
    calls = {c.id: c for m in messages if isinstance(m, AssistantMessage) for c in m.tool_calls}

    def aim(message: ToolMessage) -> object:
        """Return what a second try must share. A task or an outside tool needs its arguments."""
        is_own = group_of(message.tool) in GROUPS and message.tool != "sandbox__delegate"
        return message.tool, is_own or calls[message.call_id].shown_arguments()

    earlier: list[ToolMessage] = []
    current: list[ToolMessage] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            earlier, current = [*earlier, *current], []
        elif isinstance(message, ToolMessage) and not message.is_error:
            earlier = [failed for failed in earlier if aim(failed) != aim(message)]
        elif isinstance(message, ToolMessage) and message.left_undone:
            current.append(message)
    return [*earlier, *current]


def _reworded(
    grounds: Grounds, turns: Sequence[StoredTurn], alone: ProseReview
) -> StoredTurn | None:
    """Return the latest turn that has already read all that the question asks about."""
    question = grounds.question
    if not (asks_to_reword(question) or asks_about_estate(question, grounds) or alone.claims):
        return None
    wanted = Subject.of(question)
    for turn in reversed(turns):
        if not (turn.result and (used := _used_by(turn, {e.id: e for e in grounds.evidence}))):
            continue
        had = Reads(used, grounds.schema).subject | Subject.of(turn.question)
        if (
            all(map(had.covers_kind, wanted.kinds - {"account"}))
            and wanted.qualities <= had.qualities
            and owners_named(question, surely=asks_to_reword(question)) <= had.providers
        ):
            return turn
    return None


def _used_by(turn: StoredTurn, read: dict[str, Evidence]) -> list[Evidence]:
    assert turn.result
    cited = {c.evidence: read[c.evidence] for c in turn.result.citations if c.evidence in read}
    return [*cited.values()] or answering_evidence(turn.result)


def _vocabulary(messages: list[Message], schema: GraphSchema) -> Iterator[str]:
    """Yield the names that the model did not make up, though no row holds them."""
    profiles = [*schema.labels.items(), *schema.relationship_types.items()]
    yield from {
        *(name for group in ANSWERING_GROUPS for name in REGISTRY.group(group).tools),
        *(name for name, _ in profiles),
        *(key for _, p in profiles for key in p.properties),
    }
    yield from ("true", "false", "null")
    for message in messages:
        if isinstance(message, UserMessage):
            yield message.briefing
        elif isinstance(message, ToolMessage):
            yield message.content.replace("\\n", " ")
        elif isinstance(message, AssistantMessage):
            yield compact_json([[call.name, call.arguments] for call in message.tool_calls])
