"""Record what each model call used. The record stays when its session is deleted."""

from seizu_core.store.database import Database
from seizu_core.types.frozen import Frozen
from seizu_core.types.results import Usage
from seizu_core.types.spending import SessionSpending
from seizu_core.util.text import timestamp


class StoredCall(Frozen):
    session_id: str
    title: str | None
    """This is None once the session is deleted."""
    model: str
    phase: str
    created_at: str
    usage: Usage


class Calls:
    def __init__(self, database: Database, user_id: str) -> None:
        self._db = database
        self._user_id = user_id

    def add(self, session_id: str, turn_id: str, model: str, phase: str, usage: Usage) -> None:
        tokens = (usage.input_tokens, usage.output_tokens)
        cached = (usage.cache_read_tokens, usage.cache_write_tokens)
        spent = (*tokens, *cached, usage.cost_usd, int(usage.estimated))
        row = (session_id, turn_id, model, phase, *spent, timestamp(), self._user_id)
        self._db.insert("calls", [row])

    def since(self, moment: str, session_id: str | None = None) -> list[StoredCall]:
        sql = """SELECT c.*, s.title FROM calls c LEFT JOIN sessions s ON s.id = c.session_id
            WHERE c.created_at >= ? AND c.session_id = coalesce(?, c.session_id)
            AND c.user_id = ?"""
        rows = self._db.rows(sql, moment, session_id, self._user_id)
        return [StoredCall(**row, usage=Usage(**row, calls=1)) for row in rows]

    def cost_since(self, moment: str, session_id: str) -> float:
        sql = """SELECT sum(cost_usd) AS cost FROM calls
            WHERE session_id = ? AND user_id = ? AND created_at >= ?"""
        return float(self._db.rows(sql, session_id, self._user_id, moment)[0]["cost"] or 0)

    def of_turn(self, session_id: str, turn_id: str) -> Usage:
        rows = self._db.rows(
            "SELECT * FROM calls WHERE session_id = ? AND turn_id = ?", session_id, turn_id
        )
        return sum((Usage(**row, calls=1) for row in rows), Usage())

    def of_session(self, session_id: str) -> SessionSpending:
        sql = """SELECT CASE WHEN count(cost_usd) = count(*) THEN coalesce(sum(cost_usd), 0) END
            AS cost_usd, coalesce((SELECT input_tokens + output_tokens FROM calls
                WHERE session_id = ? AND phase <> 'embedding'
                ORDER BY created_at DESC LIMIT 1), 0) AS context_tokens
            FROM calls WHERE session_id = ?"""
        (row,) = self._db.rows(sql, session_id, session_id)
        return SessionSpending(**row)
