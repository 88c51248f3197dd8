"""Define the users__* tools. The agent can list users, but not change them."""

from seizu_core.access.roles import Roles, permissions_of
from seizu_core.access.tokens import Tokens, token_state
from seizu_core.access.users import NO_ROLE, Users, has_role
from seizu_core.store.records import Record, checked_name, named
from seizu_core.store.sessions import new_id
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.record_json import described, given
from seizu_core.tools.tool import Json, JsonLists, ToolGroup
from seizu_core.util.errors import UsageError

GROUP = ToolGroup("users")


@GROUP.read("users:read")
def list_(context: ToolContext) -> JsonLists:
    """List the users and their roles."""
    return {"users": [_described(context, user) for user in Users(context.database).all()]}


@GROUP.change("users:write", in_chat=False)
def create(context: ToolContext, name: str, role: str = "viewer") -> Edit:
    """Add a user."""
    users, id_, granted = Users(context.database), new_id(), grantable(context, role)
    name = checked_name(name, "user", users.all())
    write = users.records.put(id_, {"name": name, "role_id": granted.id, "archived": False})
    summary = f"Add the user {name} with the role {granted.name}"
    return Edit(summary, [write], lambda: _described(context, users.get(id_)))


@GROUP.change("users:write", in_chat=False)
def update(
    context: ToolContext, user_id: str, role: str | None = None, archived: bool | None = None
) -> Edit:
    """Change a user's role, or archive them."""
    users = Users(context.database)
    if named(users.all()[:1], user_id):
        raise UsageError("The local user is always an admin.", hint="--role runs with less.")
    user = users.get(user_id)
    grantable(context, user.body["role_id"])
    granted = grantable(context, role or user.body["role_id"])
    regained = {"has_role": True} if role and not has_role(user) else {}
    write = user.revision(**given(role_id=granted.id, archived=archived), **regained)
    summary = f"Give {user.name} the role {granted.name}" if role else f"Change {user.name}"
    warnings = _tokens_for_others(context, user) if archived else []
    return Edit(summary, [write], lambda: _described(context, users.get(user.id)), warnings)


def _tokens_for_others(context: ToolContext, maker: Record) -> list[str]:
    """Name the tokens that someone who leaves has seen. They are others' access, and so stay."""
    return [
        f"{maker.name} made the token {token.id} for another user, and it still works."
        for token in Tokens(context.database).records.latest()
        if token_state(token) == "active"
        and token.author == maker.name
        and token.body["user_id"] != maker.id
    ]


def _described(context: ToolContext, user: Record) -> Json:
    role = Roles(context.database).get(user.body["role_id"]).name if has_role(user) else NO_ROLE
    return described(user) | {"role": role}


def grantable(context: ToolContext, reference: str) -> Record:
    """Return the role, or raise PermissionDeniedError if it allows more than the caller has."""
    role = Roles(context.database).get(reference)
    context.actor.require(*permissions_of(role), to=f"give or take the role {role.name}")
    return role
