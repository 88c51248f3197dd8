"""This module collects an analysis's rows, each with its certainty, and what was not seen."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from seizu_core.analysis.answers import ANYONE, AccessAnswer, Certainty
from seizu_core.analysis.saved_queries.signatures import ANALYSES
from seizu_core.types.results import Coverage, QueryResult, QueryWarning
from seizu_core.util.text import counted, sentence

SYNC_AGAIN = "Sync what is missing with Cartography, and check that its role may read it."
_NAMES_SHOWN = 3
_NO_BOUNDARY = "any permissions boundary is unseen"


class Findings(Struct):
    columns: list[str]
    noun: str
    labels: list[str]
    examined: int | None = None
    gaps: list[str] = []
    notes: list[str] = []
    remedies: list[str] = []
    unseen_boundaries: set[str] = set()
    """The graph cannot say whether these users and roles have a boundary."""
    _rows: list[tuple[Any, list[Any]]] = []
    _matched: set[str] = set()
    _unjudged: dict[str, str] = {}

    @classmethod
    def of(cls, analysis: str, noun: str, labels: list[str]) -> "Findings":
        return cls(ANALYSES[analysis].all_columns, noun, labels)

    def add(
        self,
        subject: str,
        cells: list[Any],
        *,
        certainty: Certainty,
        why: Iterable[str],
        order: Any = None,
    ) -> None:
        """Add a row about the examined thing with this id. Rows sort by `order`, or their cells."""
        remark = [_NO_BOUNDARY] if subject in self.unseen_boundaries else []
        text = "; ".join(dict.fromkeys(filter(None, [*why, *remark])))
        key = [str(cell or "") for cell in cells] if order is None else order
        self._rows.append(((certainty == "unknown", key), [*cells, certainty, text]))
        if certainty == "unknown":
            self._unjudged.setdefault(subject, str(cells[0] or subject))
        else:
            self._matched.add(subject)

    def start_from(self, answer: AccessAnswer) -> None:
        """Take over what an answer of the access analysis examined, and what it could not see."""
        self.examined = answer.examined
        self.rests_on(answer)

    def rests_on(self, answer: AccessAnswer) -> None:
        """Take over what an answer of the access analysis could not see."""
        self.gaps += answer.gaps
        self.notes += answer.notes
        self.remedies.append(answer.remedy)

    def result(self) -> QueryResult:
        gaps = list(dict.fromkeys(self.gaps))
        unjudged = sorted(
            name
            for id_, name in self._unjudged.items()
            if id_ not in self._matched and not any(name in gap or id_ == ANYONE for gap in gaps)
        )
        if unjudged:
            shown = ", ".join(unjudged[:_NAMES_SHOWN]) + (", …" if unjudged[_NAMES_SHOWN:] else "")
            gaps.append(f"{counted(len(unjudged), self.noun)} ({shown}) could not be judged")
        remedy = " ".join(dict.fromkeys(filter(None, self.remedies))) or SYNC_AGAIN
        fits = self.examined is None or len(self._matched) <= self.examined
        coverage = Coverage(
            labels=self.labels,
            noun=self.noun,
            examined=self.examined if fits else None,
            matched=len(self._matched),
            gaps=gaps,
            remedy=remedy if gaps else "",
        )
        warnings = [
            QueryWarning(code="unseen_data", message=sentence(note[0].upper() + note[1:]))
            for note in dict.fromkeys(self.notes)
        ]
        return QueryResult(
            columns=self.columns,
            rows=[row for _, row in sorted(self._rows, key=lambda each: each[0])],
            warnings=warnings,
            coverage=coverage,
        )
