"""Judges share one Facts, which reads each analysis once and keeps what it could not see."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from typing import Any, Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.analysis.access import Access
from seizu_core.analysis.answers import AccessAnswer, Certainty
from seizu_core.graph.rows import ALL_ROWS
from seizu_core.queries.catalogue import catalogue_of
from seizu_core.queries.tools import run_saved
from seizu_core.questions.directory import Directory, Thing
from seizu_core.questions.reading import Condition, Selection
from seizu_core.tools.context import ToolContext
from seizu_core.types.results import QueryResult

Answer: TypeAlias = Literal["no", "unknown", "conditional", "yes"]
ANSWERS: tuple[Answer, ...] = ("no", "unknown", "conditional", "yes")


class Verdict(Struct, frozen=True):
    answer: Answer
    why: str = ""
    is_vague: bool = False
    """Nothing points to a yes. It is unknown only because the graph has a gap."""

    @property
    def rank(self) -> tuple[int, bool]:
        return ANSWERS.index(self.answer), not self.is_vague

    def negated(self) -> "Verdict":
        if self.answer == "unknown":
            return Verdict("unknown", self.why)
        return Verdict("yes" if self.answer == "no" else "no", self.why)


def holds(is_so: bool, why: str = "") -> Verdict:
    return Verdict("yes" if is_so else "no", why)


def found(certainty: Certainty, why: Iterable[str]) -> Verdict:
    return Verdict("yes" if certainty == "certain" else certainty, "; ".join(dict.fromkeys(why)))


def best(verdicts: Iterable[Verdict], otherwise: Verdict) -> Verdict:
    return max(verdicts, key=lambda verdict: verdict.rank, default=otherwise)


Judge: TypeAlias = Callable[[Thing], Verdict]
Method: TypeAlias = Mapping[str, Any]
JudgeMaker: TypeAlias = Callable[["Facts", Condition, str], Awaitable[Judge]]
"""This prepares to judge a condition for the things of one kind."""


class Facts:
    def __init__(
        self,
        context: ToolContext,
        directory: Directory,
        access: Access,
        select: Callable[["Facts", Selection], Awaitable[list[tuple[Thing, Verdict]]]],
    ) -> None:
        self.context = context
        self.directory = directory
        self.access = access
        self._select = select
        self.named: set[str] = set()
        """The question names the things with these keys."""
        self.lists_anyone = False
        self.notes: list[str] = []
        self.gaps: list[str] = []
        """These could hide a thing that the graph does not list at all."""
        self.remedies: list[str] = []
        self.outsiders: dict[str, Thing] = {}
        """Policies name these, and the graph has no node for them."""
        self._remembered: dict[str, Any] = {}

    async def once(self, key: str, read: Callable[[], Awaitable[Any]]) -> Any:
        if key not in self._remembered:
            self._remembered[key] = await read()
        return self._remembered[key]

    async def targets(self, condition: Condition) -> list[tuple[Thing, Verdict]]:
        """Return the other things that a condition speaks of, each with how sure that is."""
        judged = await self._select(self, condition.targets) if condition.targets else []
        return [(thing, verdict) for thing, verdict in judged if verdict.answer != "no"]

    async def saved(self, name: str, params: dict[str, Any]) -> QueryResult:
        context = replace(self.context, limits=ALL_ROWS)
        query = catalogue_of(context.services).get(name)
        output = await run_saved(context, query, params, self.directory.run)
        self.notes += [w.message for w in output.result.warnings if w.code == "unseen_data"]
        self.remedies += [output.result.coverage.remedy] if output.result.coverage else []
        return output.result

    def rests_on(self, answer: AccessAnswer) -> list[str]:
        """Keep an analysis's notes, and return its gaps."""
        self.notes += answer.notes
        self.remedies.append(answer.remedy)
        return answer.gaps

    def gaps_about(self, things: Collection[Thing], gaps: Iterable[str]) -> list[str]:
        """Leave out each gap that names only other things."""
        return [gap for gap in gaps if not (named := self._named_in(gap)) or named & {*things}]

    def absent(self, thing: Thing, gaps: Iterable[str], why: str) -> Verdict:
        """Judge a thing that an analysis did not list."""
        doubts = self.gaps_about([thing], gaps)
        return Verdict("unknown", doubts[0], is_vague=True) if doubts else Verdict("no", why)

    def _named_in(self, gap: str) -> set[Thing]:
        # A list that was cut may go on to name anything.
        words = [] if " more" in gap else [word.strip("(),:;") for word in gap.split()]
        names = (word for word in words if {*word} & {*"-_/"} or f"{word}:" in gap)
        return {thing for name in names for thing in self.directory.called(name)}
