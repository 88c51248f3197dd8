"""Keep a record of each user whom an issuer vouches for, with the role that they last had."""

import hashlib
import json
from typing import Any

from seizu_core.access.audit import AuditLog
from seizu_core.access.permissions import VIEWER, Actor
from seizu_core.access.roles import Roles, permissions_of
from seizu_core.access.users import NO_ROLE, Identity, Users, has_role
from seizu_core.store.database import Database
from seizu_core.store.diffs import diff_of
from seizu_core.store.locks import Lock
from seizu_core.store.records import Record, Write, apply, named, record_lock
from seizu_core.util.errors import PermissionDeniedError
from seizu_core.util.text import shorten, valid_unicode, visible
from seizu_server.auth.oidc_roles import granted_role

Claims = dict[str, Any]
Times = dict[str, int]
"""This holds a bearer's `exp`, and its `iat` if it has one."""
_PASSED_ON = {"email": "email", "display_name": "name", "preferred_username": "preferred_username"}


class IssuerUsers:
    def __init__(self, database: Database, role_claim: str, default_role: str = "") -> None:
        self._db = database
        self._role_claim = role_claim
        self._default_role = default_role
        self._users, self._claims = Users(database).records, Users(database).claims
        self._newest: dict[str, Times] = {}
        """This has the times of each user's newest bearer, even if it changed no record."""

    def identity(self, claims: Claims) -> Identity:
        """Return the identity of claims that have been verified, adding the user if need be."""
        key = json.dumps([claims["iss"], claims["sub"]])
        # Longer than other ids, so that no subject can be chosen to collide with a user.
        user_id = hashlib.sha256(key.encode()).hexdigest()[:24]
        role, change = self._planned(user_id, claims)
        if change:
            # Another request may be first, or an admin may be changing the user.
            with self._db.transaction(Lock("records", "user"), record_lock("user", user_id)):
                role, change = self._planned(user_id, claims)
                if change:
                    self._save(*change)
        if _age(times := _times(claims), self._newest.get(user_id, times)) <= 0:
            self._newest[user_id] = times
        if role is None:
            raise PermissionDeniedError(
                f"The claim {self._role_claim} names no role that this server has.",
                hint="Ask an admin to give you one at the issuer, or to set OIDC_DEFAULT_ROLE. "
                "Then run `seizu login`.",
            )
        if self._newest[user_id] == times and self._claim_updates(user_id, claims):
            with self._db.transaction(record_lock("user_claims", user_id)):
                apply(self._db, self._claim_updates(user_id, claims), "OIDC")
        return Identity(user_id, (role.id,))

    def _claim_updates(self, user_id: str, claims: Claims) -> list[Write]:
        """Return the write that saves changed claims, which external MCP servers may be told."""
        given = {name: claims.get(claim) for name, claim in _PASSED_ON.items()}
        if claims.get("email_verified") in (False, "false"):
            del given["email"]
        said = {
            k: valid_unicode(v) for k, v in given.items() if isinstance(v, str) and len(v) < 500
        }
        write = self._claims.put(user_id, {"said": said, "from": _times(claims)})
        if write.before is None:
            return [write]
        is_newer = _age(_times(claims), write.before.body["from"]) < 0
        return [write] if is_newer and said != write.before.body["said"] else []

    def _planned(
        self, user_id: str, claims: Claims
    ) -> tuple[Record | None, tuple[Write, Record | None] | None]:
        """Return the bearer's role, and any write that is due with the role that it stores."""
        roles = {role.id: role for role in Roles(self._db).all()}
        role = granted_role(claims, self._role_claim, [*roles.values()], self._default_role)
        if (user := self._users.find(user_id)) is None:
            return role, (self._creation(user_id, claims, role), role) if role else None
        # With no lock, the user may have been given a role that was made since `roles` was read.
        old = roles.get(user.body["role_id"]) if has_role(user) else None
        if user.body["archived"] or role == old:
            return role, None
        age = _age(times := _times(claims), user.body["role_from"])
        is_outdated = age > 0 or _age(times, self._newest.get(user_id, times)) > 0
        # Of two bearers from one second, the lesser wins. One that is refused can only demote.
        may_raise = age < 0 and role is not None
        is_less = role is None or (old is not None and permissions_of(role) < permissions_of(old))
        if is_outdated or not (may_raise or is_less):
            return role, None
        # With no role left, their older bearers, their tokens and their schedules end too.
        stored = {"role_id": role.id if role else VIEWER, "has_role": role is not None}
        return role, (user.revision(**stored, role_from=times), role)

    def _creation(self, user_id: str, claims: Claims, role: Record) -> Write:
        body = {"name": self._free_name(user_id, claims), "role_id": role.id, "archived": False}
        origin = {"issuer": claims["iss"], "subject": valid_unicode(claims["sub"])}
        return self._users.put(user_id, body | origin | {"role_from": _times(claims)})

    def _free_name(self, user_id: str, claims: Claims) -> str:
        offered = (claims.get(name) for name in ("preferred_username", "email", "name", "sub"))
        wanted = next((each for each in offered if isinstance(each, str) and each.strip()), "user")
        name = visible(shorten(valid_unicode(wanted), 100))
        taken = Users(self._db).all()
        choices = (name, f"{name}-{user_id[:6]}")
        return next((each for each in choices if not named(taken, each)), user_id)

    def _save(self, write: Write, role: Record | None) -> None:
        name = (write.body or {})["name"]
        given = f"the role {role.name}" if role else "no role"
        action, summary = "users__create", f"Add the user {name} with {given}"
        if write.before:
            action, summary = "users__update", f"Give {name} {given}"
        apply(self._db, [write], "OIDC")
        if role and role.version:  # It is not built in.
            gone = PermissionDeniedError(f"The role {role.name} was deleted.")
            Roles(self._db).records.require_existing(gone, role.id)
        actor = Actor(write.id, name, role.name if role else NO_ROLE, frozenset())
        detail = {"diff": diff_of([write]), "consent": "not_needed"}
        AuditLog(self._db).add("change", actor, action, f"{summary}, by OIDC", None, **detail)


def _times(claims: Claims) -> Times:
    return {name: int(claims[name]) for name in ("iat", "exp") if name in claims}


def _age(bearer: Times, other: Times) -> int:
    """Return how many seconds before the other this bearer was issued."""
    name = "iat" if "iat" in bearer and "iat" in other else "exp"
    return other[name] - bearer[name]
