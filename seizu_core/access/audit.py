"""The audit log records who did what. The database refuses to change or delete an entry."""

from typing import Any, Literal, TypeAlias

from msgspec import Struct

from seizu_core.access.permissions import Actor
from seizu_core.store.database import Repository, parsed
from seizu_core.types.frozen import Frozen
from seizu_core.util.masking import Masker
from seizu_core.util.text import compact_json, timestamp, valid_unicode

AuditKind: TypeAlias = Literal[
    "send", "request", "decision", "bypass", "change", "refusal", "failure"
]
MAX_DETAIL_CHARS = 20_000  # Limit (approvals): A text in the audit log is cut at {} characters.


class AuditEntry(Frozen):
    id: int
    at: str
    kind: AuditKind
    user_id: str
    user: str
    role: str
    session_id: str | None
    action: str
    """This names the tool, or the command if it has no tool."""
    summary: str
    detail: dict[str, Any]


class AuditFilter(Struct, frozen=True, kw_only=True):
    """An entry must match each field that is set. `session_id` and `action` match a prefix."""

    kind: str | None = None
    user: str | None = None
    session_id: str | None = None
    action: str | None = None
    since: str | None = None
    until: str | None = None
    before_id: int | None = None


class AuditLog(Repository):
    def add(
        self,
        kind: AuditKind,
        actor: Actor,
        action: str,
        summary: str,
        session_id: str | None = None,
        **detail: object,
    ) -> None:
        """Add an entry. Call this in the transaction of the change, so that neither is alone."""
        masker = Masker()
        kept = {name: masker.mask(_bounded(value)) for name, value in detail.items() if value}
        row = {
            "at": timestamp(),
            "kind": kind,
            "user_id": actor.id,
            "user_name": valid_unicode(actor.name),
            "role": actor.role,
            "session_id": session_id,
            "action": action,
            "summary": masker.mask(summary),
            "detail": compact_json(kept),
        }
        self._db.insert_row("audit", row)

    def entries(self, limit: int, wanted: AuditFilter) -> list[AuditEntry]:
        """Return the entries that pass the filter, the latest first."""
        filters = {
            "kind = ?": wanted.kind,
            "lower(?) IN (user_id, lower(user_name))": wanted.user,
            f"substr(session_id, 1, {len(wanted.session_id or '')}) = ?": wanted.session_id,
            f"substr(action, 1, {len(wanted.action or '')}) = ?": wanted.action,
            "at >= ?": wanted.since,
            "at < ?": wanted.until,
            "id < ?": wanted.before_id,
        }
        given = {test: value for test, value in filters.items() if value is not None}
        sql = f"SELECT * FROM audit WHERE {' AND '.join(given) or 'TRUE'} ORDER BY id DESC LIMIT ?"
        rows = self._db.rows(sql, *given.values(), limit)
        return [
            AuditEntry(**row | {"detail": parsed(row["detail"])}, user=row["user_name"])
            for row in rows
        ]


def _bounded(value: object) -> object:
    if isinstance(value, str) and (extra := len(value) - MAX_DETAIL_CHARS) > 0:
        return f"{value[:MAX_DETAIL_CHARS]}\n<cut: {extra:,} more characters>"
    return value
