"""Define the permissions, the built-in roles, and the Actor whose permissions are checked."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from seizu_core.types.names import ADMIN
from seizu_core.util.errors import PermissionDeniedError


def _each(verbs: str, nouns: str) -> set[str]:
    """Return `noun:verb` for every pair of the words in these two lists."""
    return {f"{noun}:{verb}" for noun in nouns.split() for verb in verbs.split()}


_DEFINITIONS = "toolsets tools plugins scheduled_queries workflows roles"
_VIEWER = frozenset(
    {"chat:use", "tools:call", "skills:render"}
    | _each("read", f"{_DEFINITIONS} findings skills reports spaces users vaults")
)
_EDITOR = _VIEWER.union(
    _each("write delete", "reports spaces"),
    _each("tools:call skills:call bypass_permissions schedule", "chat"),
    _each("execute validate", "query"),
    {"findings:accept", "reports:set_dashboard", "sandbox:delegate", "vaults:write"},
)
PERMISSIONS = _EDITOR.union(
    _each("write delete", _DEFINITIONS),
    _each("read write delete", "model_profiles"),
    {"chat:schedule:read_all", "vaults:manage", "users:write", "tokens:write", "audit:read"},
)
LOCAL_USER = "local"
DEFAULT_ORG = "default"
VIEWER = "seizu-viewer"
BUILT_IN_ROLES = {
    VIEWER: ("Reads reports and runs saved queries.", _VIEWER),
    "seizu-editor": ("Also writes Cypher and reports, and lets the agent use tools.", _EDITOR),
    ADMIN: ("Also manages toolsets, plugins, profiles, roles and users.", PERMISSIONS),
}


class Actor(Struct, frozen=True):
    id: str
    name: str
    role: str
    permissions: frozenset[str]
    limit: str = ""
    """This is the id of the role that --role named, if it named one."""
    org: str = DEFAULT_ORG
    vaults: frozenset[str] | None = None
    """A token, a session or a question may limit the actor to the vaults with these ids."""
    token_ids: tuple[str, ...] = ()
    """What the actor begins ends when one of these tokens is revoked."""

    def can(self, *permissions: str) -> bool:
        return self.permissions.issuperset(permissions)

    def require(self, *permissions: str, to: str) -> None:
        if missing := sorted(set(permissions) - self.permissions):
            raise PermissionDeniedError(
                f"The role {self.role} may not {to}: it lacks {', '.join(missing)}.",
                hint="`seizu roles` shows what each role allows.",
            )

    def within_vaults(self, ids: Iterable[str] | None) -> "Actor":
        if ids is None:
            return self
        return replace(self, vaults=frozenset(ids) if self.vaults is None else self.vaults & {*ids})

    def within(self, role: str, permissions: frozenset[str], limit: str) -> "Actor":
        """Return the actor with only those of their permissions that the role also has."""
        name = self.role if self.permissions < permissions else role
        return replace(self, role=name, permissions=self.permissions & permissions, limit=limit)
