"""Store turns, with the messages and evidence that each one produced."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from seizu_core.store.database import Repository, parsed
from seizu_core.store.locks import Lock
from seizu_core.store.pool import Rows
from seizu_core.types.frozen import Frozen
from seizu_core.types.messages import MESSAGE_TYPES, Message, UserMessage
from seizu_core.types.plans import Step
from seizu_core.types.results import NO_QUERY, Evidence
from seizu_core.types.sessions import Pause, StoredTurn
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.text import timestamp

_REPORTED = {
    "basis",
    "data_age",
    "citations",
    "unsupported",
    "caveats",
    "usage",
    "errors",
    "confirmations",
    "input_requests",
}
_NO_END = 2**31 - 1


def messages_of(turns: Iterable[StoredTurn]) -> list[Message]:
    return [message for turn in turns for message in turn.messages]


def evidence_of(turns: Iterable[StoredTurn]) -> list[Evidence]:
    return [evidence for turn in turns for evidence in turn.evidence]


class Turns(Repository):
    def begin(
        self,
        session_id: str,
        turn_id: str,
        question: UserMessage,
        model: str | None,
        stage_models: Frozen | None,
    ) -> None:
        """Save a new turn and its question."""
        models = stage_models.model_dump_json() if stage_models else None
        sql = """INSERT INTO turns (id, session_id, number, question, model, lineup, created_at)
            SELECT ?, ?, coalesce(max(number), 0) + 1, ?, ?, ?, ? FROM turns WHERE session_id = ?"""
        with self._db.transaction(Lock("session", session_id)):
            self._db.execute(
                sql, turn_id, session_id, question.text, model, models, timestamp(), session_id
            )
            self._touch(session_id)
            self.add_message(turn_id, question)

    def replace_question(self, turn_id: str, question: UserMessage) -> None:
        """Replace a question that was saved before it had its briefing."""
        sql = "UPDATE messages SET body = ? WHERE turn_id = ? AND number = 1"
        self._db.execute(sql, question.model_dump_json(), turn_id)

    def add_message(self, turn_id: str, message: Message, step_id: str | None = None) -> None:
        body = message.model_dump_json(exclude_computed_fields=True)
        with self._db.transaction(Lock("turn", turn_id)):  # Its steps take numbers too.
            sql = """INSERT INTO messages SELECT ?, count(*) + 1, ?, ?, ?
                FROM messages WHERE turn_id = ?"""
            self._db.execute(sql, turn_id, body, timestamp(), step_id, turn_id)

    def add_evidence(self, session_id: str, turn_id: str, unnumbered: Evidence) -> Evidence:
        """Number and save evidence. Parallel steps share the numbers."""
        with self._db.transaction(Lock("session", session_id)):
            number = self._highest_number("evidence", session_id) + 1
            evidence = unnumbered.model_copy(update={"id": f"E{number}"})
            row = (session_id, number, turn_id, evidence.model_dump_json(), timestamp())
            self._db.insert("evidence", [row])
        return evidence

    def replace_evidence(self, session_id: str, evidence: Evidence) -> None:
        sql = "UPDATE evidence SET body = ? WHERE session_id = ? AND number = ?"
        self._db.execute(sql, evidence.model_dump_json(), session_id, int(evidence.id[1:]))

    def finish(
        self, session_id: str, turn_id: str, result: TurnResult, pause: Pause | None = None
    ) -> None:
        report = result.model_dump_json(include=_REPORTED)
        paused = pause.model_dump_json() if pause else None
        # A turn that was given up for dead stays as its readers were told that it ended.
        sql = """UPDATE turns SET outcome = ?, answer = ?, report = ?, pause = coalesce(?, pause),
            finished_at = ? WHERE id = ? AND outcome IS NULL"""
        with self._db.transaction(Lock("session", session_id)):
            self._db.execute(
                sql, result.outcome, result.answer, report, paused, timestamp(), turn_id
            )
            self._touch(session_id)

    def reopen(self, turn_id: str) -> None:
        self._db.execute(
            "UPDATE turns SET outcome = NULL, finished_at = NULL WHERE id = ?", turn_id
        )

    def of_session(
        self, session_id: str, after: int = 0, through: int | None = None
    ) -> list[StoredTurn]:
        """Return the turns whose number is above `after` and at most `through`."""
        wanted = "t.session_id = ? AND t.number BETWEEN ? AND ?"
        span = (session_id, after + 1, _NO_END if through is None else through)
        queries = [f"SELECT * FROM turns t WHERE {wanted} ORDER BY number"] + [
            f"""SELECT x.* FROM {table} x JOIN turns t ON t.id = x.turn_id
            WHERE {wanted} ORDER BY x.number"""
            for table in ("messages", "evidence", "steps")
        ]
        still_there = ("SELECT 1 FROM sessions WHERE id = ?", session_id)
        turns, *parts, session = self._db.rows_of(*((sql, *span) for sql in queries), still_there)
        if not session:  # It may have been deleted between these queries, leaving turns in part.
            return []
        by_turn = [_by_turn(rows) for rows in parts]
        return [_stored_turn(row, *(each[row["id"]] for each in by_turn)) for row in turns]

    def latest(self, session_id: str) -> StoredTurn | None:
        number = self._highest_number("turns", session_id)
        return next(iter(self.of_session(session_id, after=number - 1)), None)

    def latest_stage_models(self, session_id: str) -> dict[str, Any] | None:
        """Return the models of the latest turn that had any."""
        rows = self._db.rows(
            """SELECT lineup FROM turns WHERE session_id = ? AND lineup IS NOT NULL
            ORDER BY number DESC LIMIT 1""",
            session_id,
        )
        return parsed(rows[0]["lineup"]) if rows else None

    def pause(self, turn_id: str) -> Pause | None:
        rows = self._db.rows("SELECT pause FROM turns WHERE id = ? AND pause IS NOT NULL", turn_id)
        return Pause(**parsed(rows[0]["pause"])) if rows else None

    def evidence(self, session_id: str, evidence_id: str) -> Evidence | None:
        if not (number := re.fullmatch(r"E([0-9]{1,9})", evidence_id)):
            return None
        sql = "SELECT body FROM evidence WHERE session_id = ? AND number = ?"
        rows = self._db.rows(sql, session_id, int(number[1]))
        return Evidence(**parsed(rows[0]["body"])) if rows else None

    def vaults_read(self, session_id: str) -> set[str]:
        rows = self._db.rows("SELECT body FROM evidence WHERE session_id = ?", session_id)
        return {id_ for row in rows for id_ in parsed(row["body"]).get("vault_ids", ())}

    def _highest_number(self, table: str, session_id: str) -> int:
        (row,) = self._db.rows(
            f"SELECT max(number) AS number FROM {table} WHERE session_id = ?", session_id
        )
        return int(row["number"] or 0)

    def _touch(self, session_id: str) -> None:
        self._db.execute("UPDATE sessions SET updated_at = ? WHERE id = ?", timestamp(), session_id)


def _by_turn(rows: Rows) -> dict[str, Rows]:
    parts = defaultdict(list)
    for row in rows:
        parts[row["turn_id"]].append(row | {"body": parsed(row["body"])})
    return parts


def _stored_turn(row: dict[str, Any], *parts: Rows) -> StoredTurn:
    messages, found, steps = parts
    said: dict[str, list[Message]] = defaultdict(list)
    for each in messages:
        said[each["step_id"] or ""].append(MESSAGE_TYPES[each["body"]["role"]](**each["body"]))
    turn = StoredTurn(
        **row | {name: parsed(row[name] or "null") for name in ("lineup", "pause", "repairs")},
        messages=said.pop(""),
        step_messages=said,
        plan=[Step(**each["body"]) for each in steps],
        evidence=[Evidence(**each["body"]) for each in found],
        result=None,
    )
    if not row["outcome"]:
        return turn
    # Database version 8 stored no basis, so such a turn gets that of its last read.
    last = turn.evidence[-1].basis if turn.evidence else NO_QUERY
    result = TurnResult(
        session_id=row["session_id"],
        turn_id=row["id"],
        outcome=row["outcome"],
        answer=row["answer"],
        evidence=turn.evidence,
        changes=turn.changes,
        plan=turn.plan,
        **{"basis": last} | parsed(row["report"]),
    )
    return turn.model_copy(update={"result": result})
