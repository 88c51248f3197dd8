"""Runs of schedules. Each stage and each activity is claimed once, by whichever process."""

import json
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from seizu_core.frozen import Frozen
from seizu_core.results import Outcome, Remark
from seizu_core.store.database import Database
from seizu_core.store.sessions import new_id
from seizu_core.text import compact_json, timestamp

Cause: TypeAlias = Literal["time", "sync", "manual"]
PATIENCE_SECONDS = 900
"""How long a stage waits for a process to take it."""
_LIVE = "finished_at IS NULL"


class Run(Frozen):
    id: str
    kind: str
    schedule_id: str
    number: int
    version: int
    """Of the schedule. An edit does not reach a run that has been queued."""
    cause: Cause
    identity: dict[str, Any]
    status: Literal["queued", "running"] | Outcome
    stage: int
    errors: list[Remark]
    created_at: str
    expires_at: str
    finished_at: str | None


class Done(Frozen):
    """What has come of one activity."""

    status: Literal["running"] | Outcome = "success"
    summary: str = ""
    errors: list[Remark] = []
    session_id: str | None = None
    output: dict[str, Any] | None = None


class Runs:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, kind: str, schedule_id: str, version: int, cause: Cause, identity: dict[str, Any]
    ) -> Run | None:
        """None if the one before has not ended."""
        with self._db.transaction():
            last = self.latest(schedule_id)
            if last and last.finished_at is None:
                return None
            which = (new_id(), kind, schedule_id, last.number + 1 if last else 1, version, cause)
            times = (timestamp(), timestamp(in_seconds=PATIENCE_SECONDS), None)
            self._db.insert("runs", [(*which, json.dumps(identity), "queued", 0, "[]", *times)])
            return self.latest(schedule_id)

    def find(self, id_: str) -> Run | None:
        return next(iter(self._select("id = ?", id_)), None)

    def latest(self, schedule_id: str) -> Run | None:
        return next(iter(self.newest(schedule_id, 1)), None)

    def newest(self, schedule_id: str, limit: int = 10_000) -> list[Run]:
        return self._select("schedule_id = ? ORDER BY number DESC LIMIT ?", schedule_id, limit)

    def live(self) -> list[Run]:
        return self._select(f"{_LIVE} ORDER BY created_at")

    def claim(self, id_: str, stage: int, lease: float) -> Run | None:
        """Only one caller ever gets a stage."""
        with self._db.transaction():
            claimed = self._db.rows(
                """UPDATE runs SET status = 'running', expires_at = ?
                WHERE id = ? AND stage = ? AND status = 'queued' RETURNING id""",
                *(timestamp(in_seconds=lease), id_, stage),
            )
            return self.find(id_) if claimed else None

    def renew(self, id_: str, lease: float) -> bool:
        """False if it was given up for dead, or is gone."""
        sql = "UPDATE runs SET expires_at = ? WHERE id = ? AND status = 'running' RETURNING id"
        return bool(self._db.rows(sql, timestamp(in_seconds=lease), id_))

    def advance(self, id_: str) -> None:
        self._db.execute(
            f"""UPDATE runs SET status = 'queued', stage = stage + 1, expires_at = ?
            WHERE id = ? AND {_LIVE}""",
            *(timestamp(in_seconds=PATIENCE_SECONDS), id_),
        )

    def finish(self, id_: str, outcome: Outcome, errors: Sequence[Remark]) -> None:
        """The first to end it decides. An activity that is still open has failed."""
        with self._db.transaction():
            self._db.execute(
                f"UPDATE runs SET status = ?, errors = ?, finished_at = ? WHERE id = ? AND {_LIVE}",
                *(outcome, _as_text(errors), timestamp(), id_),
            )
            sql = "UPDATE run_activities SET status = 'failure' WHERE run_id = ? AND status = ?"
            self._db.execute(sql, id_, "running")

    def delete(self, id_: str) -> None:
        self._db.execute("DELETE FROM runs WHERE id = ?", id_)

    def begin_activity(self, run: Run, name: str) -> bool:
        """False if it has begun before, or the run has ended."""
        sql = f"""INSERT INTO run_activities (run_id, name, stage, status, summary, errors)
            SELECT id, ?, stage, 'running', '', '[]' FROM runs WHERE id = ? AND {_LIVE}
            ON CONFLICT DO NOTHING RETURNING name"""
        with self._db.transaction():
            return bool(self._db.rows(sql, name, run.id))

    def save_activity(self, run_id: str, name: str, done: Done) -> None:
        self._db.execute(
            """UPDATE run_activities SET status = ?, summary = ?, errors = ?, output = ?,
            session_id = coalesce(?, session_id)
            WHERE run_id = ? AND name = ? AND status = 'running'""",
            *(done.status, done.summary, _as_text(done.errors), json.dumps(done.output)),
            *(done.session_id, run_id, name),
        )

    def activities(self, run_id: str, *, outputs: bool = False) -> dict[str, Done]:
        rows = self._db.rows(
            f"""SELECT name, status, summary, errors, session_id {", output" * outputs}
            FROM run_activities WHERE run_id = ? ORDER BY stage, name""",
            run_id,
        )
        return {row["name"]: Done(**_parsed(row, "errors", "output")) for row in rows}

    def _select(self, where: str, *params: object) -> list[Run]:
        rows = self._db.rows(f"SELECT * FROM runs WHERE {where}", *params)
        return [Run(**_parsed(row, "identity", "errors")) for row in rows]


def _parsed(row: dict[str, Any], *columns: str) -> dict[str, Any]:
    return row | {name: json.loads(row[name]) for name in columns if row.get(name)}


def _as_text(errors: Sequence[Remark]) -> str:
    return compact_json([error.model_dump() for error in errors])
