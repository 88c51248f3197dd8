"""What every view of a turn says, whatever its format."""

from collections.abc import Iterator, Sequence
from typing import Any

from seizu_core.results import Evidence
from seizu_core.store.sessions import Session
from seizu_core.store.turns import StoredTurn
from seizu_core.text import compact_json, counted


def as_json(session: Session, turns: Sequence[StoredTurn]) -> dict[str, Any]:
    """Each turn has the fields of `seizu ask --json`, and its question and messages."""

    def turn_json(turn: StoredTurn) -> dict[str, Any]:
        result = turn.result.model_dump() if turn.result else {"outcome": None}
        return result | turn.model_dump(exclude={"result"})

    return session.model_dump() | {"turns": [turn_json(turn) for turn in turns]}


def remarks(turn: StoredTurn) -> Iterator[tuple[str, str]]:
    if turn.result is None:
        yield from (("Changed", f"{change.summary}.") for change in turn.changes)
        yield "Error", "This turn did not finish."
        return
    yield from turn.result.remarks()
    yield from (("Paused", f"To ask: {asked.summary}.") for asked in turn.result.confirmations)


def evidence_source(evidence: Evidence) -> str:
    if evidence.query is None:
        return compact_json(evidence.arguments)
    given = {name: value for name, value in evidence.params.items() if value is not None}
    return evidence.query.strip() + (f"\n// with {compact_json(given)}" if given else "")


def row_count(evidence: Evidence) -> str:
    return counted(len(evidence.rows), "row") + (", and more that were cut" * evidence.truncated)
