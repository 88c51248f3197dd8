"""Finds out what became of a question that an earlier run of its batch asked."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from seizu_core.client.front_end import FrontEndClient
from seizu_core.types.results import Remark, Usage
from seizu_core.types.sessions import Session, StoredTurn
from seizu_core.types.turn_result import TurnResult
from seizu_core.util.errors import NotFoundError

_STANDS = ("success", "partial", "blocked")
_HALF_DONE = Remark(
    code="not_repeated",
    message="It had made changes when it was cut short, so it is not asked again.",
)


class EarlierAttempts(Struct):
    spent: list[Usage] = []
    result: TurnResult | None = None
    """This is None if the question is to be asked again."""
    at: str | None = None


async def earlier_attempts(client: FrontEndClient, session_ids: Sequence[str]) -> EarlierAttempts:
    earlier = EarlierAttempts()
    for session_id in session_ids:
        with suppress(NotFoundError):  # The user has deleted it.
            session = await client.session(session_id)
            if running := await client.attach(session):  # A server went on without us.
                await running.result()
            for turn in await client.turns(session, through=1):
                used = turn.result.usage if turn.result else await _spent(client, session)
                earlier.spent.append(used)
                earlier.result = _reusable_result(session, turn, used)
                earlier.at = turn.finished_at or turn.created_at
    return earlier


async def _spent(client: FrontEndClient, session: Session) -> Usage:
    total = (await client.usage(0, session.id)).total
    return Usage(**total.model_dump(include=set(Usage.model_fields)))


def _reusable_result(session: Session, turn: StoredTurn, used: Usage) -> TurnResult | None:
    if turn.result and turn.result.outcome in _STANDS:
        return turn.result
    if not turn.changes:
        return None
    result = turn.result or TurnResult(
        session_id=session.id, turn_id=turn.id, outcome="failure", usage=used
    )
    return result.model_copy(
        update={"changes": turn.changes, "errors": [*result.errors, _HALF_DONE]}
    )
