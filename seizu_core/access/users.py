"""Users. Whoever can open Seizu's folder is the local user, and an admin."""

from __future__ import annotations

import getpass
from collections.abc import Callable
from typing import TYPE_CHECKING

from seizu_core.access.permissions import ADMIN, BUILT_IN_ROLES, LOCAL_USER, PERMISSIONS, Actor
from seizu_core.access.roles import Roles, full_name, permissions_of
from seizu_core.errors import PermissionDeniedError
from seizu_core.store.records import Record, Records, pick

if TYPE_CHECKING:
    from seizu_core.store.database import Database


class Users:
    def __init__(self, database: Database) -> None:
        self.records = Records(database, "user")

    def get(self, reference: str) -> Record:
        return pick(self.records.latest(), reference, "user", "users")


def acting(database: Callable[[], Database], user: str, role: str = "") -> Actor:
    """The user's permissions as they are now, less any that `role` lacks.

    The local user with a built-in role needs no database, which keeps small commands quick.
    """
    if user == LOCAL_USER:
        actor = Actor(LOCAL_USER, local_name(), ADMIN, PERMISSIONS)
    else:
        found = Users(database()).get(user)
        if found.body["archived"]:
            raise PermissionDeniedError(f"The user {found.name} is archived.")
        own = Roles(database()).get(found.body["role_id"])
        actor = Actor(found.id, found.name, own.name, permissions_of(own))
    return limited(actor, database, role) if role else actor


def limited(actor: Actor, database: Callable[[], Database], role: str) -> Actor:
    if (name := full_name(role)) in BUILT_IN_ROLES:
        return actor.within(name, BUILT_IN_ROLES[name][1], name)
    custom = Roles(database()).get(role)
    return actor.within(custom.name, permissions_of(custom), custom.id)


def local_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return LOCAL_USER
