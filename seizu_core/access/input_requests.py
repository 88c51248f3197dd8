"""Store what external servers ask of a user, and keep the answers until they are delivered."""

import json
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from msgspec import Struct

from seizu_core.access.audit import AuditKind, AuditLog
from seizu_core.access.confirmations import CallOrigin
from seizu_core.access.permissions import Actor
from seizu_core.store.database import Database, parsed
from seizu_core.store.locks import Lock
from seizu_core.store.records import ConflictError
from seizu_core.store.sessions import Sessions, new_id
from seizu_core.types.forms import InvalidAnswerError, checked_content, fields_of
from seizu_core.types.input_requests import (
    OPEN_INPUT_REQUEST,
    Action,
    InputAnswer,
    InputNeededError,
    InputRequest,
    InputRound,
)
from seizu_core.util.errors import NotFoundError
from seizu_core.util.text import shorten, timestamp, valid_unicode

_CALL = "i.session_id = ? AND i.turn_id = ? AND i.call_id = ?"


class CallProgress(Struct, frozen=True):
    """This holds what one call has asked so far, and the answers."""

    latest: Sequence[InputRequest] = ()
    rounds: Sequence[InputRound] = ()
    consent: str = ""
    """If the call is a change, this is the consent that it had when it asked."""


class InputRequests:
    """This stores the requests in one user's sessions, and cannot see another user's."""

    def __init__(self, database: Database, actor: Actor, sessions: Sessions | None = None) -> None:
        self._db = database
        self._actor = actor
        self._sessions = sessions or Sessions(database, actor.id)

    def listed(self, session_id: str | None = None) -> list[InputRequest]:
        """Return the requests of one session, or of all, the oldest first."""
        return [*map(_request, self._rows("i.session_id = coalesce(?, i.session_id)", session_id))]

    def find(self, id_: str) -> InputRequest | None:
        rows = self._rows("i.id = ?", valid_unicode(id_).strip().lower())
        return _request(rows[0]) if rows else None

    def get(self, id_: str) -> InputRequest:
        if found := self.find(id_):
            return found
        raise NotFoundError(
            f"There is no input request {shorten(id_, 40)!r}.",
            hint="`seizu inputs list --all` shows the ids.",
        )

    def answer(self, id_: str, action: Action, content: Mapping[str, Any] | None) -> InputRequest:
        with self._db.transaction(Lock("session", self.get(id_).session_id)):
            if (found := self.get(id_)).status != "pending":
                state = "has expired" if found.status == "expired" else "is already answered"
                raise ConflictError(f"The input request {found.id} {state}.")
            is_filled_in = action == "accept" and found.kind == "form"
            if content and not is_filled_in:
                raise InvalidAnswerError("Only a form that is submitted takes values.")
            fields = fields_of(found.requested_schema)
            values = checked_content(fields, content or {}) if is_filled_in else None
            answer = InputAnswer(action=action, content=values).model_dump_json()
            sql = "UPDATE input_requests SET status = 'answered', answer = ? WHERE id = ?"
            self._db.execute(sql, answer, found.id)
            self._log("decision", found, f"{action.title()} the request of {found.server}")
            return self.get(found.id)

    def progress(self, origin: CallOrigin) -> CallProgress:
        if not (rows := self._rows(_CALL, origin.session_id, origin.turn_id, origin.call_id)):
            return CallProgress()
        groups = [[*group] for _, group in groupby(rows, lambda row: row["round"])]
        rounds = [
            InputRound(
                parsed(group[0]["state"])["state"],
                {_request(r).key: InputAnswer(**parsed(r["answer"])) for r in group if r["answer"]},
            )
            for group in groups
        ]
        consent = parsed(rows[-1]["state"])["consent"]
        return CallProgress([*map(_request, groups[-1])], rounds, consent)

    def add(
        self,
        origin: CallOrigin,
        needed: InputNeededError,
        round_: int,
        consent: str,
        seconds: float,
    ) -> list[InputRequest]:
        """Save one round of a call's requests. Call this under the lock of its session."""
        call, added = (origin.session_id, origin.turn_id, origin.call_id), []
        shared = {"group_id": new_id(), "server": needed.server, "tool": needed.tool}
        state = json.dumps({"state": needed.state, "consent": consent})
        for place, ask in enumerate(needed.asks):
            id_, body = new_id(), json.dumps(dict(ask) | shared)
            expiry = timestamp(in_seconds=seconds)
            row = (id_, *call, round_, place, "pending", body, state, "", timestamp(), expiry)
            self._db.insert("input_requests", [row])
            added.append(self.get(id_).model_copy(update={"status": "pending"}))
            self._log("request", added[-1], f"{needed.server} asks for input")
        return added

    def _log(self, kind: AuditKind, about: InputRequest, summary: str) -> None:
        """Record the request in the audit log, without any value that the user gave."""
        AuditLog(self._db).add(
            kind, self._actor, about.tool, summary, about.session_id, input_request_id=about.id
        )

    def _rows(self, where: str, *params: object) -> list[dict[str, Any]]:
        own, whose = self._sessions.condition()
        sql = f"""SELECT i.* FROM input_requests i JOIN sessions s ON s.id = i.session_id
            WHERE {own} AND {where} ORDER BY i.created_at, i.round, i.place"""
        return self._db.rows(sql, *whose, *params)


def close_requests(
    database: Database, session_id: str, turn_id: str, call_id: str, *, delivered: bool
) -> bool:
    """Erase the answers of a call that has ended. Return True if it had asked for any."""
    with database.transaction(Lock("session", session_id)):  # An answer may be on its way.
        rows = database.rows(
            f"SELECT * FROM input_requests i WHERE {_CALL}", session_id, turn_id, call_id
        )
        for request in map(_request, rows):
            status = "delivered" if delivered and request.action else "expired"
            answer = InputAnswer(action=request.action).model_dump_json() if request.action else ""
            sql = "UPDATE input_requests SET status = ?, answer = ? WHERE id = ?"
            database.execute(sql, status, answer, request.id)
    return bool(rows)


def _request(row: dict[str, Any]) -> InputRequest:
    has_lapsed = row["status"] in OPEN_INPUT_REQUEST and row["expires_at"] <= timestamp()
    now: dict[str, Any] = {"status": "expired"} if has_lapsed else {}
    action = parsed(row["answer"] or "{}").get("action")
    return InputRequest(**row | now, **parsed(row["body"]), action=action)
