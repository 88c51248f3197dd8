"""A rule's query or analysis gives hits, which are then judged and become findings."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from seizu_core.analysis.answers import AccessAnswer, AwsEntity, Certainty, PathStep
from seizu_core.queries.rule_fields import Context
from seizu_core.util.text import counted


class Cause(NamedTuple):
    """One fix removes a cause, and so closes every finding that has it."""

    preference: int
    """Of two causes that close as much, the one with the lower number is the better fix."""
    name: str
    fix: str
    subject: str
    """This tells apart causes with the same words."""


class Hit(Struct):
    resource: AwsEntity
    rows: list[dict[str, Any]]
    """These are the evidence. The cells of the first fill the rule's placeholders."""
    certainty: Certainty = "certain"
    identity: Sequence[str] = ()
    """With the rule, this makes the id. The default is the resource's id."""
    detail: str = ""
    fix: str = ""
    """This replaces the rule's own advice."""
    extent: Sequence[str] = ()
    contexts: Sequence[Context] = ()
    path: Sequence[PathStep] = ()
    causes: Sequence[Cause] = ()
    notes: Sequence[str] = ()
    is_covered: bool = False
    """It is not worth listing, but must not pass for fixed, or later for new."""


class Outcome(Struct):
    hits: list[Hit] = []
    examined: str = ""
    gaps: list[str] = []
    remedy: str = ""
    notes: list[str] = []
    reads: Sequence[str] = ()
    """If all with one of these labels or types vanish, what they showed is not called fixed."""
    labels: Sequence[str] = ()
    """A query's hits are about nodes with one of these labels."""
    query: str = ""
    params: dict[str, Any] = {}

    @classmethod
    def of(cls, answer: AccessAnswer, noun: str, reads: Sequence[str]) -> "Outcome":
        return cls(
            examined=counted(answer.examined, noun),
            gaps=list(answer.gaps),
            remedy=answer.remedy,
            notes=list(answer.notes),
            reads=reads,
        )


class NotApplicableError(Exception):
    """The graph has nothing that the rule could judge."""

    def __init__(self, reason: str, sync: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.sync = sync
