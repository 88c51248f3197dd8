"""Organisations hold vaults and sessions. Everyone is in the default one."""

import math

from seizu_core.access.permissions import DEFAULT_ORG, LOCAL_USER, Actor
from seizu_core.store.database import Database
from seizu_core.store.records import Record, Records, pick
from seizu_core.util.errors import PermissionDeniedError, QuotaExceededError
from seizu_core.util.text import counted, timestamp

_DEFAULT = Record.built_in("organisation", DEFAULT_ORG, {"name": DEFAULT_ORG, "members": []})


class Organisations:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.records = Records(database, "organisation")

    def all(self) -> list[Record]:
        return [_DEFAULT, *self.records.latest()]

    def of(self, user_id: str) -> list[Record]:
        if user_id == LOCAL_USER:
            return self.all()
        return [_DEFAULT, *(org for org in self.records.latest() if user_id in org.body["members"])]

    def own(self, user_id: str, reference: str) -> Record:
        """Return one of the user's organisations by id or name, or raise NotFoundError."""
        return pick(self.of(user_id), reference, "organisation", "orgs")

    def is_member(self, user_id: str, org_id: str) -> bool:
        return org_id == DEFAULT_ORG or any(org.id == org_id for org in self.of(user_id))

    def require_member(self, user_id: str, org_id: str) -> None:
        if not self.is_member(user_id, org_id):
            raise PermissionDeniedError("The user who began this has left its organisation.")

    def turns_this_month(self, org_id: str) -> int:
        return self._db.counter(_month_of(org_id))

    def quota(self, org_id: str, usual: int) -> int:
        """Return the turns that an organisation may take in a month, or 0 for no limit."""
        own = (self.records.find(org_id) or _DEFAULT).body.get("monthly_turns")
        return usual if own is None else int(own)

    def take_turn(self, actor: Actor, usual: int) -> None:
        """Count a turn in its own transaction, whose commit raises if the quota is used up."""
        for org_id in self._payers(actor, usual):
            self._count_turn(org_id, usual)

    def _count_turn(self, org_id: str, usual: int) -> None:
        self._db.count_up(month := _month_of(org_id))
        if quota := self.quota(org_id, usual):
            used_up = QuotaExceededError(
                f"Your organisation has used its {counted(quota, 'turn')} for this month.",
                hint="They renew on the 1st, in UTC. An admin can raise the quota.",
            )
            self._db.require_at_most(used_up, month, quota)

    def _payers(self, actor: Actor, usual: int) -> list[str]:
        """A member's turn in the default organisation also counts in theirs with the most left."""
        if actor.org != DEFAULT_ORG:
            return [actor.org]

        def left(org_id: str) -> float:
            quota = self.quota(org_id, usual)
            return quota - self.turns_this_month(org_id) if quota else math.inf

        own = [org.id for org in self.records.latest() if actor.id in org.body["members"]]
        return [DEFAULT_ORG, max(own, key=left)] if len(own) > 1 else [DEFAULT_ORG, *own]


def _month_of(org_id: str) -> str:
    return f"turns:{org_id}:{timestamp()[:7]}"
