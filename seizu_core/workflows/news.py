"""What is new to one destination, given what it was last told."""

from typing import Any, Literal, TypeAlias

from seizu_core.evidence.drift import compare
from seizu_core.frozen import Frozen
from seizu_core.results import Evidence
from seizu_core.schedules.definitions import MOST_ROWS
from seizu_core.store.runs import Done
from seizu_core.text import counted

Told: TypeAlias = dict[str, Any]
"""The evidence that a destination knows of, and any trouble that it has heard about."""
_UNKNOWN = "This is not an all-clear."


class News(Frozen):
    status: Literal["changed", "recovered", "truncated", "inconclusive", "failed"]
    summary: str
    remarks: list[str] = []
    answer: str | None = None
    columns: list[str] = []
    row_count: int | None = None
    """Only if the result is whole."""
    added: list[list[Any]] = []
    gone: list[list[Any]] = []


def of_failure(done: Done, told: Told) -> tuple[News | None, Told]:
    """Told once, for as long as it fails in the same way. The rows that were known stay so."""
    trouble = " ".join(["failed", *(error.code for error in done.errors)])
    remarks = [error.message for error in done.errors]
    news = News(status="failed", summary=f"The run failed. {_UNKNOWN}", remarks=remarks)
    return (news if trouble != told.get("trouble") else None), told | {"trouble": trouble}


def of_query(now: Evidence, told: Told) -> tuple[News | None, Told]:
    remarks, trouble = [str(warning) for warning in now.warnings], told.get("trouble", "")
    if now.inconclusive:
        summary = f"The graph lacks something that the query needs. {_UNKNOWN}"
        news = News(status="inconclusive", summary=summary, remarks=remarks)
        return (news if trouble != news.status else None), told | {"trouble": news.status}
    known = Evidence(**told["evidence"]) if "evidence" in told else _with(now, [])
    added, missing = _difference(known, now)
    rows, new = counted(len(now.rows), "row"), f"{len(added):,} new"
    if now.truncated:
        # A row that is missing may lie beyond the cut, so it stays known and is not called gone.
        summary = f"The result was cut at {rows}, with {new}. Changes beyond the cut are not seen."
        news = News(status="truncated", summary=summary, added=added)
        is_news, kept = added or trouble != "truncated", [*now.rows, *missing][: 2 * MOST_ROWS]
    else:
        summary = f"{rows}: {new}, {len(missing):,} gone."
        news = News(
            status="changed" if added or missing else "recovered",
            summary=f"The result is whole again. {summary}" if trouble else summary,
            row_count=len(now.rows),
            added=added,
            gone=missing,
        )
        is_news, kept = bool(added or missing or trouble), now.rows
    if not is_news:
        return None, told
    known_now = {"evidence": _with(now, kept).model_dump(), "trouble": "truncated" * now.truncated}
    return news.model_copy(update={"columns": now.columns, "remarks": remarks}), known_now


def of_chat(done: Done, evidence: list[Evidence], told: Told) -> tuple[News | None, Told]:
    """A model words its answer anew each time, so the rows that it read are what is compared."""
    assert done.output is not None
    reads = [each for each in evidence if each.query is not None or each.vault_ids]
    before = [Evidence(**each) for each in told.get("reads", ())]
    is_doubtful = done.status != "success" or any(each.inconclusive for each in reads[-1:])
    trouble = f"incomplete {done.status}" * is_doubtful
    answer = done.output["answer"]
    is_same = _covers(before, reads) and _covers(reads, before)
    if (is_same if reads else answer == told.get("answer")) and trouble == told.get("trouble"):
        return None, told
    news = News(
        status="inconclusive" if is_doubtful else "changed",
        summary=f"The answer is not complete. {_UNKNOWN}" if is_doubtful else "A new answer.",
        remarks=[f"{heading}: {text}" for heading, text in done.output["remarks"]],
        answer=answer,
    )
    return news, {"reads": [e.model_dump() for e in reads], "answer": answer, "trouble": trouble}


def _covers(some: list[Evidence], others: list[Evidence]) -> bool:
    return all(any(_difference(one, other) == ([], []) for one in some) for other in others)


def _difference(before: Evidence, now: Evidence) -> tuple[list[list[Any]], list[list[Any]]]:
    """The rows that only `now` has, and those that only `before` has."""
    found = compare(_with(before, before.rows), _with(now, now.rows))
    return found.added, found.gone


def _with(evidence: Evidence, rows: list[list[Any]]) -> Evidence:
    return evidence.model_copy(update={"rows": rows, "truncated": False})
