"""Store sessions. A session is one conversation about one graph."""

import json
import secrets
from collections.abc import Collection
from typing import Literal

from seizu_core.store.database import Database, parsed, placeholders
from seizu_core.store.locks import Lock
from seizu_core.types.sessions import MCP, Session
from seizu_core.types.turn_requests import Origin
from seizu_core.util.errors import NotFoundError, UsageError
from seizu_core.util.text import shorten, timestamp, valid_unicode

MAX_SEARCH_WORDS = 20  # Limit (questions): A search of sessions ignores words past the first {}.
# Limit (questions): A title given with `rename` is shortened to {} characters.
MAX_TITLE_CHARS = 200
# Limit (questions): A session's title is its question, shortened to {} characters.
TITLE_CHARS = 80
_SELECT = """
    SELECT s.*, (SELECT count(*) FROM turns t WHERE t.session_id = s.id) AS turns,
    (SELECT coalesce(outcome, 'unfinished') FROM turns t WHERE t.session_id = s.id
        ORDER BY number DESC LIMIT 1) AS run_status
    FROM sessions s
"""
_NEWEST_FIRST = " ORDER BY s.updated_at DESC, s.id LIMIT ? OFFSET ?"
_LISTED = f" AND s.origin = 'interactive' AND substr(s.id, 1, 3) <> '{MCP}' AND s.org_id = ?"


def new_id() -> str:
    # The leading letter keeps spreadsheets and YAML from reading an id as a number.
    return secrets.choice("abcdef") + secrets.token_hex(6)[1:]


def idle_sessions(database: Database, since: str, only: str | None = None) -> list[tuple[str, str]]:
    """Return the id and the user's id of every session that has been idle since then."""
    where, params = ("", []) if only is None else ("AND id = ?", [only])
    rows = database.rows(
        f"SELECT id, user_id FROM sessions WHERE updated_at < ? {where}", since, *params
    )
    return [(row["id"], row["user_id"]) for row in rows]


def _vaults_as_json(vault_ids: Collection[str] | None) -> str:
    return json.dumps(None if vault_ids is None else sorted(vault_ids))


class Sessions:
    """This holds one user's sessions. Another user's do not exist here."""

    def __init__(
        self,
        database: Database,
        user_id: str,
        org_id: str = "default",
        vaults: frozenset[str] | None = None,
    ) -> None:
        """List and create sessions in `org_id`, and hide any that may read beyond `vaults`."""
        self._db = database
        self._user_id = user_id
        self._org_id = org_id
        self._vaults = vaults

    def create(
        self,
        session_id: str,
        title: str,
        graph: str,
        origin: Origin = "interactive",
        vault_ids: Collection[str] | None = None,
    ) -> None:
        now, whose = timestamp(), (self._user_id, self._org_id, origin, _vaults_as_json(vault_ids))
        self._db.insert(
            "sessions (id, title, graph, created_at, updated_at, "
            "user_id, org_id, origin, vault_ids)",
            [(session_id, shorten(title, TITLE_CHARS), graph, now, now, *whose)],
        )

    def for_mcp(self, graph: str) -> str:
        """Return the id of the MCP session for this graph and these vaults, made if need be."""
        vaults = _vaults_as_json(self._vaults)
        sql = f"""UPDATE sessions SET updated_at = ? WHERE substr(id, 1, 3) = '{MCP}'
            AND user_id = ? AND org_id = ? AND graph = ? AND vault_ids = ? AND is_closed = 0
            RETURNING id"""
        with self._db.transaction(Lock("session", f"{MCP} of {self._user_id}")):
            found = self._db.rows(sql, timestamp(), self._user_id, self._org_id, graph, vaults)
            if found:
                return str(found[0]["id"])
            id_ = MCP + new_id()[len(MCP) :]
            self.create(id_, "Changes from MCP clients", graph, vault_ids=self._vaults)
        return id_

    def fork(self, source: Session, through_turn: int, title: str) -> Session:
        """Return a new session that starts with copies of these turns, but not their cost."""
        with self._db.transaction(Lock("session", source.id)):
            self.get(source.id)  # If it was deleted meanwhile, the fork would lack its turns.
            beside = Sessions(self._db, self._user_id, source.org_id)
            beside.create(id_ := new_id(), title, source.graph, vault_ids=source.vault_ids)
            if source.profile_id:
                self.lock_to_profile(id_, source.profile_id)
            for turn in self._db.rows(
                "SELECT id FROM turns WHERE session_id = ? AND number <= ?", source.id, through_turn
            ):
                self._copy_turn(turn["id"], id_)
        return self.get(id_)

    def questions(self, limit: int) -> list[str]:
        """Return the user's distinct questions, the latest first."""
        own, params = self.condition()
        sql = f"""SELECT t.question FROM turns t JOIN sessions s ON s.id = t.session_id
            WHERE {own} {_LISTED} ORDER BY t.created_at DESC LIMIT ?"""
        rows = self._db.rows(sql, *params, self._org_id, limit)
        return list(dict.fromkeys(row["question"] for row in rows))

    def lock_to_profile(self, session_id: str, profile_id: str) -> None:
        self._db.execute("UPDATE sessions SET profile_id = ? WHERE id = ?", profile_id, session_id)

    def get(self, reference: str) -> Session:
        """Return the session with this id, or the only one whose id starts with it."""
        prefix = valid_unicode(reference).strip().lower()
        found = self._select("AND s.id >= ? AND s.id < ?", prefix, prefix + "g", limit=2)
        if not found and self.deletion_reason(prefix) == "retired":
            raise NotFoundError(
                "This conversation has been retired, because it was idle.", hint="Start a new one."
            )
        if not prefix or not found:
            raise NotFoundError(
                f"There is no session {shorten(prefix, 40)!r}.",
                hint="`seizu sessions list` shows the ids.",
            )
        if len(found) > 1:
            raise UsageError(
                f"Several sessions start with {prefix!r}.", hint="Give more of the id."
            )
        return found[0]

    def newest(self, limit: int, skip: int = 0) -> list[Session]:
        return self._select(_LISTED, self._org_id, limit=limit, skip=skip)

    def starting_with(self, prefix: str, limit: int) -> list[Session]:
        """Return the newest listed sessions whose ids start with `prefix`."""
        where = f"{_LISTED} AND substr(s.id, 1, ?) = ?"
        return self._select(where, self._org_id, len(prefix), prefix, limit=limit)

    def search(self, text: str, limit: int, skip: int = 0) -> list[Session]:
        """Return the sessions that have every word in the title, a question or an answer."""
        words = valid_unicode(text).split()[:MAX_SEARCH_WORDS]
        if not words:
            raise UsageError("There is nothing to search for.", hint="Give one or more words.")
        holds_word = """EXISTS (
            SELECT 1 FROM turns t WHERE t.session_id = s.id
            AND lower(s.title || ' ' || t.question || ' ' || t.answer) LIKE lower(?) ESCAPE '!'
        )"""
        escapes = str.maketrans({"!": "!!", "%": "!%", "_": "!_"})
        patterns = [f"%{word.translate(escapes)}%" for word in words]
        where = _LISTED + f" AND {holds_word}" * len(words)
        return self._select(where, self._org_id, *patterns, limit=limit, skip=skip)

    def rename(self, session_id: str, title: str) -> None:
        if not (title := shorten(valid_unicode(title), MAX_TITLE_CHARS)):
            raise UsageError("A title cannot be empty.")
        self._db.execute("UPDATE sessions SET title = ? WHERE id = ?", title, session_id)

    def set_title_if_empty(self, session_id: str, first_question: str) -> None:
        sql = "UPDATE sessions SET title = ? WHERE id = ? AND title = ''"
        self._db.execute(sql, shorten(first_question, TITLE_CHARS), session_id)

    def close(self, session_id: str) -> None:
        with self._db.transaction(Lock("session", session_id)):  # No turn is being admitted then.
            self._db.execute("UPDATE sessions SET is_closed = 1 WHERE id = ?", session_id)

    def require_open(self, refusal: Exception, session_id: str) -> None:
        is_open = "EXISTS (SELECT 1 FROM sessions WHERE id = ? AND is_closed = 0)"
        self._db.require(refusal, is_open, session_id)

    def delete(self, session_id: str, how: Literal["deleted", "retired"] = "deleted") -> None:
        with self._db.transaction(Lock("session", session_id)):
            sql = "INSERT INTO gone_sessions SELECT id, ?, ? FROM sessions WHERE id = ?"
            self._db.execute(sql, self._user_id, how, session_id)
            self._db.execute("DELETE FROM sessions WHERE id = ?", session_id)

    def deletion_reason(self, session_id: str) -> str | None:
        """Return `deleted` or `retired` if the session was this user's and is gone."""
        rows = self._db.rows(
            "SELECT how FROM gone_sessions WHERE id = ? AND user_id = ?", session_id, self._user_id
        )
        return str(rows[0]["how"]) if rows else None

    def holds(self, session_id: str) -> bool:
        own, params = self.condition()
        sql = f"SELECT 1 FROM sessions s WHERE {own} AND s.id = ?"
        return bool(self._db.rows(sql, *params, session_id))

    def condition(self) -> tuple[str, list[str]]:
        """Return SQL that tests whether the session `s` is one of these, and its parameters."""
        if self._vaults is None:
            return "s.user_id = ?", [self._user_id]
        sql = "SELECT DISTINCT vault_ids FROM sessions WHERE user_id = ? AND vault_ids <> 'null'"
        scopes = [row["vault_ids"] for row in self._db.rows(sql, self._user_id)]
        kept = [scope for scope in scopes if self._vaults.issuperset(parsed(scope))]
        where = f"s.user_id = ? AND s.vault_ids IN ({placeholders(kept) or 'NULL'})"
        return where, [self._user_id, *kept]

    def _copy_turn(self, turn_id: str, session_id: str) -> None:
        (turn,) = self._db.rows("SELECT * FROM turns WHERE id = ?", turn_id)
        copy_id = new_id()
        self._db.insert_row(
            "turns", turn | {"id": copy_id, "session_id": session_id, "pause": None}
        )
        new_ids = {"turn_id": copy_id, "session_id": session_id}
        for table in ("messages", "steps", "evidence"):
            for row in self._db.rows(f"SELECT * FROM {table} WHERE turn_id = ?", turn_id):
                self._db.insert_row(table, {name: new_ids.get(name, row[name]) for name in row})
        kept = "path, receipt, size, written_at, content"  # The files never pass through memory.
        sql = f"""INSERT INTO sandbox_files (session_id, turn_id, {kept})
            SELECT ?, ?, {kept} FROM sandbox_files WHERE turn_id = ? AND session_id = ?"""
        self._db.execute(sql, session_id, copy_id, turn_id, turn["session_id"])

    def _select(self, where: str, *params: object, limit: int, skip: int = 0) -> list[Session]:
        own, whose = self.condition()
        sql = f"{_SELECT} WHERE {own} {where} {_NEWEST_FIRST}"
        rows = self._db.rows(sql, *whose, *params, limit, skip)
        return [Session(**row | {"vault_ids": parsed(row["vault_ids"])}) for row in rows]
