"""Look up users and their permissions. Whoever can open Seizu's folder is the local admin."""

import getpass
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from seizu_core.access.organisations import Organisations
from seizu_core.access.permissions import (
    BUILT_IN_ROLES,
    DEFAULT_ORG,
    LOCAL_USER,
    PERMISSIONS,
    Actor,
)
from seizu_core.access.roles import Roles, full_name, permissions_of
from seizu_core.store.database import Database
from seizu_core.store.records import Record, Records, pick
from seizu_core.types.names import ADMIN
from seizu_core.util.errors import NotFoundError, PermissionDeniedError

NO_ROLE = "none"


@dataclass(frozen=True)
class Identity:
    """This names the user whom a server acts for, and the limits that their token sets."""

    user_id: str
    roles: tuple[str, ...] = ()
    """Each of these roles takes away the permissions that it lacks."""
    scopes: tuple[str, ...] = ()
    """If this is not empty, the user keeps only these permissions."""
    vaults: tuple[str, ...] | None = None
    org: str = DEFAULT_ORG
    token_ids: tuple[str, ...] = ()
    """This access ends when one of these tokens is revoked."""


class Users:
    def __init__(self, database: Database) -> None:
        self.records = Records(database, "user")
        self.claims = Records(database, "user_claims")
        """These hold what an issuer last said of each user, which viewers must not list."""

    def get(self, reference: str) -> Record:
        found = self.records.find(reference)
        return found or pick(self.records.latest(), reference, "user", "users")

    def all(self) -> list[Record]:
        """Return the local user, and then every stored user."""
        local = {"name": local_name(), "role_id": ADMIN, "archived": False}
        return [Record.built_in("user", LOCAL_USER, local), *self.records.latest()]


def has_role(user: Record) -> bool:
    """Return False if the issuer's newest word was that the user has no role."""
    return bool(user.body.get("has_role", True))


def require_unrevoked(database: Database, token_ids: Iterable[str]) -> None:
    """Raise if one was revoked. A token that merely expires leaves what it began running."""
    for id_ in token_ids:
        token = Records(database, "token").find(id_)
        if token is None or token.body["revoked"]:
            raise PermissionDeniedError(f"The token {id_}, which began this, was revoked.")


def identity_claims(database: Database, actor: Actor) -> dict[str, str]:
    """Return what an external server may be told of the user. Only an issuer's word counts."""
    users = Users(database)
    user, claims = users.records.find(actor.id), users.claims.find(actor.id)
    if user is None or "issuer" not in user.body:
        return {"user_id": actor.id, "display_name": actor.name, "preferred_username": actor.name}
    origin = {name: user.body[name] for name in ("issuer", "subject")}
    return {"user_id": actor.id, **origin, **(claims.body["said"] if claims else {})}


def actor_of_user(database: Callable[[], Database], user: str, role: str = "") -> Actor:
    """Return the user with their present permissions, less any that `role` lacks.

    The local user with a built-in role needs no database, which keeps small commands quick.
    """
    if user == LOCAL_USER:
        actor = Actor(LOCAL_USER, local_name(), ADMIN, PERMISSIONS)
    else:
        found = Users(database()).get(user)
        if found.body["archived"]:
            raise PermissionDeniedError(f"The user {found.name} is archived.")
        if not has_role(found):
            raise PermissionDeniedError(f"The issuer no longer gives {found.name} a role.")
        own = Roles(database()).get(found.body["role_id"])
        actor = Actor(found.id, found.name, own.name, permissions_of(own))
    return limited_to_role(actor, database, role) if role else actor


def actor_of_identity(database: Database, identity: Identity) -> Actor:
    require_unrevoked(database, identity.token_ids)
    Organisations(database).require_member(identity.user_id, identity.org)
    try:
        actor = actor_of_user(lambda: database, identity.user_id)
        for role in identity.roles:
            actor = limited_to_role(actor, lambda: database, role)
    except NotFoundError as gone:
        raise PermissionDeniedError(f"This access has ended. {gone.message}") from None
    actor = replace(actor, org=identity.org, token_ids=identity.token_ids)
    actor = actor.within_vaults(identity.vaults)
    if identity.scopes:
        return actor.within(f"{actor.role} (scoped)", frozenset(identity.scopes), actor.limit)
    return actor


def limited_to_role(actor: Actor, database: Callable[[], Database], role: str) -> Actor:
    if (name := full_name(role)) in BUILT_IN_ROLES:
        return actor.within(name, BUILT_IN_ROLES[name][1], name)
    custom = Roles(database()).get(role)
    return actor.within(custom.name, permissions_of(custom), custom.id)


def local_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return LOCAL_USER
