"""Define the tokens__* tools. The agent has none of them."""

from collections.abc import Sequence

from seizu_core.access.permissions import LOCAL_USER
from seizu_core.access.roles import Roles, checked_permissions, permissions_of
from seizu_core.access.tokens import Tokens, digest, new_token, token_state
from seizu_core.access.users import Users, require_unrevoked
from seizu_core.accounts.user_tools import grantable
from seizu_core.store.records import Record, Records, checked_name, named, pick
from seizu_core.store.sessions import new_id
from seizu_core.tools.context import Edit, ToolContext
from seizu_core.tools.tool import Json, JsonLists, ToolGroup
from seizu_core.util.errors import PermissionDeniedError, UsageError
from seizu_core.util.text import counted, shorten, timestamp
from seizu_core.vaults.vaults import known_vault

GROUP = ToolGroup("tokens")
MOST_DAYS = 3650  # Limit (server): A token that would live over {} days is refused.
# Limit (server): A token that revokes itself spares its replacement, if that is under {:minutes}
# old.
_ROTATION_SECONDS = 3600
_SCHEDULED_KINDS = ("scheduled_query", "scheduled_chat", "workflow")
_IS_LOCAL = "Its holder shares the sessions and vaults of whoever runs Seizu on this machine."


@GROUP.read("tokens:write", in_chat=False)
def list_(context: ToolContext) -> JsonLists:
    """List the tokens, the latest first."""
    found = sorted(Tokens(context.database).records.latest(), key=lambda t: t.body["created_at"])
    users, roles = Users(context.database).all(), Roles(context.database).all()
    names = {each.id: each.name for each in (*users, *roles)}
    return {"tokens": [_described(token, names) for token in reversed(found)]}


@GROUP.change("tokens:write", in_chat=False)
def create(
    context: ToolContext,
    user: str,
    role: str | None = None,
    scopes: list[str] | None = None,
    expires_in_days: float = 90,
    label: str = "",
    vaults: list[str] | None = None,
) -> Edit:
    """Make a token, and its user if there is none. The token is shown this once."""
    if not 0 < expires_in_days <= MOST_DAYS:
        raise UsageError(f"A token lasts more than 0 days, and at most {MOST_DAYS:,}.")
    # The gate sees this read, so a revocation that comes first leaves no new token behind.
    require_unrevoked(context.database, context.actor.token_ids)
    owner = next(iter(named(Users(context.database).all(), user)), None)
    granted = grantable(context, role or (owner.body["role_id"] if owner else "viewer"))
    user_id, name, writes = new_id(), checked_name(user, "user"), []
    if owner:
        user_id, name = owner.id, owner.name
        _check_owner(context, owner, granted)
    else:
        context.actor.require("users:write", to="add a user")
        body = {"name": name, "role_id": granted.id, "archived": False}
        writes.append(Users(context.database).records.put(user_id, body))
    for lacking in sorted(set(checked_permissions(scopes or ())) - permissions_of(granted)):
        raise UsageError(f"The role {granted.name} lacks the scope {lacking}.")
    (id_, token), records = new_token(), Tokens(context.database).records
    body = {
        "user_id": user_id,
        "role_id": granted.id,
        "scopes": checked_permissions(scopes or ()),
        "vault_ids": _vault_ids(context, vaults),
        "label": shorten(label, 200),
        "sha256": digest(token),
        "created_at": timestamp(),
        "expires_at": timestamp(in_seconds=expires_in_days * 86_400),
        "revoked": False,
        "made_with": [*context.actor.token_ids],
    }
    shown = _described(
        Record.built_in("token", id_, body), {user_id: name, granted.id: granted.name}
    )
    whom, warnings = name if owner else f"the new user {name}", []
    if user_id == LOCAL_USER:
        whom += ", who is this machine's own user"
        warnings.append(_IS_LOCAL)
    summary = f"Make the token {id_} for {whom}, with the role {granted.name}"
    return Edit(
        summary, [*writes, records.put(id_, body)], lambda: shown | {"token": token}, warnings
    )


@GROUP.change("tokens:write", in_chat=False)
def revoke(context: ToolContext, token_id: str, keep_made: bool = False) -> Edit:
    """Revoke a token, and end its streams, its turns and the schedules saved with it.

    The tokens that were made with it are revoked too, unless `keep_made` is set.
    """
    tokens = Tokens(context.database).records.latest()
    token = pick(tokens, token_id, "token", "tokens")
    kept = _replacements(token, tokens, context.actor.token_ids)
    made = [] if keep_made else _made_with(token, [t for t in tokens if t.id not in kept])
    ended = [token, *(each for each in made if not each.body["revoked"])]
    names = {user.id: user.name for user in Users(context.database).all()}
    warnings = [
        f"The token {each.id} of {names[each.body['user_id']]} came from it, and is revoked too."
        for each in ended[1:]
    ]
    warnings += _blocked_schedules(context, {each.id for each in ended})
    summary = f"Revoke the token {token.id}"
    if ended[1:]:
        summary += f" and {counted(len(ended) - 1, 'token')} made with it"
    if token.id in context.actor.token_ids and kept:
        summary += f", and keep its replacement {kept[0]}"
    return Edit(summary, [each.revision(revoked=True) for each in ended], warnings=warnings)


def _replacements(token: Record, tokens: list[Record], used: Sequence[str]) -> list[str]:
    """Return the ids of the tokens that outlive this one, so that it can be rotated.

    Those are the caller's. A token that revokes itself leaves the last that it made for its user.
    """
    if token.id not in used:
        return [*used]
    since = timestamp(in_seconds=-_ROTATION_SECONDS)
    recent = [
        each
        for each in tokens
        if token.id in each.body.get("made_with", ())
        and each.body["user_id"] == token.body["user_id"]
        and each.body["created_at"] > since
        and token_state(each) == "active"
    ]
    return [max(recent, key=lambda each: each.body["created_at"]).id] if recent else []


def _made_with(token: Record, tokens: list[Record]) -> list[Record]:
    """Return those of the tokens that were made with this one, or with one of those in turn."""
    found = [token]
    for maker in found:
        found += [each for each in tokens if maker.id in each.body.get("made_with", ())]
    return found[1:]


def _blocked_schedules(context: ToolContext, token_ids: set[str]) -> list[str]:
    return [
        f"The {kind.replace('_', ' ')} {each.id} was saved with the token {id_}, and cannot run "
        "until it is edited or enabled again."
        for kind in _SCHEDULED_KINDS
        for each in Records(context.database, kind).latest()
        for id_ in token_ids.intersection(each.body["owner"].get("token_ids", ()))
    ]


def _vault_ids(context: ToolContext, named: list[str] | None) -> list[str]:
    """Return the ids of the named vaults. Only a caller with no limit may name none."""
    database, actor = context.database, context.actor
    if not named and actor.vaults is not None:
        raise PermissionDeniedError("Your token is limited to some vaults, so name some of those.")
    return sorted({known_vault(database, actor, name).id for name in named or ()})


def _check_owner(context: ToolContext, owner: Record, granted: Record) -> None:
    own = grantable(context, owner.body["role_id"])  # A token opens its user's sessions too.
    if owner.body["archived"]:
        raise UsageError(f"The user {owner.name} is archived.", hint="See `seizu users edit`.")
    if not permissions_of(granted) <= permissions_of(own):
        raise UsageError(
            f"{owner.name} has the role {own.name}, and a token cannot allow more.",
            hint="Change their role first, with `seizu users edit`.",
        )


def _described(token: Record, names: dict[str, str]) -> Json:
    body = {name: value for name, value in token.body.items() if name not in ("sha256", "revoked")}
    user, role = (names.get(body[key], "(deleted)") for key in ("user_id", "role_id"))
    return {"id": token.id, "user": user, "role": role, "state": token_state(token), **body}
