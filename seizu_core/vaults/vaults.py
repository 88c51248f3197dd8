"""Define vaults, and decide which of them someone may use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from pydantic import Field

from seizu_core.access.organisations import Organisations
from seizu_core.access.permissions import DEFAULT_ORG, LOCAL_USER, Actor
from seizu_core.store.database import Database
from seizu_core.store.records import Record, Records, deleted_meanwhile
from seizu_core.types.frozen import Frozen
from seizu_core.types.names import DEMO, DEMO_VAULT
from seizu_core.util.errors import (
    NotFoundError,
    NoValidVaultError,
    PermissionDeniedError,
    UsageError,
)
from seizu_core.util.text import shorten, spelling_hint
from seizu_core.vaults.document_filter import NO_DATE_LIMIT, DocumentFilter

if TYPE_CHECKING:
    from seizu_core.tools.context import ToolContext

Level: TypeAlias = Literal["none", "read", "write", "manage"]
MOST_NAMED = 100  # Limit (vaults): Naming over {} vaults at once is refused.
_RANK = get_args(Level).index


class Vault(Frozen):
    id: str
    name: str
    org_id: str = DEFAULT_ORG
    description: str = ""
    system_prompt: str = ""
    prompt_by: str = Field(default="", exclude=True)
    recency_half_life_days: float | None = None
    as_of: str | None = None
    members: Level = "none"
    """Everyone in its organisation has this access."""
    grants: dict[str, Level] = Field(default={}, exclude=True)
    access: Level = "none"
    """The caller has this access."""

    def allows(self, level: Level) -> bool:
        return _RANK(self.access) >= _RANK(level)

    def require(self, level: Level) -> "Vault":
        if not self.allows(level):
            raise PermissionDeniedError(
                f"You lack {level} access to the vault {self.name}.",
                hint="It is built in. `seizu vault create` makes one of your own."
                if self.id == DEMO_VAULT
                else "Whoever manages it can grant that, if your role allows it.",
            )
        return self


_DEMO = Vault(
    id=DEMO_VAULT,
    name=DEMO_VAULT,
    description="Runbooks, advisories and risk exceptions of the demo's made-up company.",
    access="read",
)


def effective_vaults(
    database: Database, actor: Actor, wanted: Sequence[str] | None = None, *, on_demo: bool = False
) -> list[Vault]:
    """Return the vaults that the actor's role, organisation, grants and token allow now.

    `wanted` ids or names only narrow that. The demo's vault is there if the graph is the demo, or
    if it is named: a made-up exception must not pass for one of yours.
    """
    named = {*(wanted or ()), *(actor.vaults or ())}
    found = _granted(database, actor)
    if on_demo or DEMO_VAULT in named:
        found.append(_DEMO)
    found = [v for v in found if actor.vaults is None or v.id in actor.vaults]
    found = found if actor.can("vaults:read") else []
    if wanted is None:
        return found
    if len(wanted) > MOST_NAMED:
        raise UsageError(f"At most {MOST_NAMED} vaults can be named.")
    kept = [vault for vault in found if any(_is_called(vault, name) for name in wanted)]
    if wanted and not kept:
        near = spelling_hint(wanted[0], (vault.name for vault in found))
        raise NoValidVaultError(_missing(wanted[0]), hint=near or "`seizu vault list` shows them.")
    return kept


def vaults_of(context: "ToolContext", wanted: Sequence[str] | None = None) -> list[Vault]:
    """Return the vaults that a tool's caller may use, narrowed to the `wanted` ids or names."""
    graphs = context.graphs
    graph = context.graph.graph.name if context.graph else graphs and graphs.usual_graph()
    return effective_vaults(context.database, context.actor, wanted, on_demo=graph == DEMO)


def one_vault(database: Database, actor: Actor, reference: str) -> Vault:
    try:
        found = effective_vaults(database, actor, [reference])
    except NoValidVaultError as error:
        raise NotFoundError(error.message, hint=error.hint) from None
    return _only(found)


def known_vault(database: Database, actor: Actor, reference: str) -> Vault:
    """Return a vault that the actor may use, or may manage as an admin without reading it."""
    managed = [v for v in vaults_to_manage(database, actor) if _is_called(v, reference)]
    if not managed:
        return one_vault(database, actor, reference)
    own = {v.id: v for v in effective_vaults(database, actor) if _is_called(v, reference)}
    own |= {vault.id: vault.model_copy(update={"access": "manage"}) for vault in managed}
    return _only(list(own.values()))


def managed_vault(database: Database, actor: Actor, reference: str) -> Record:
    vault = known_vault(database, actor, reference).require("manage")
    if (record := vault_records(database).find(vault.id)) is None:
        raise deleted_meanwhile("vault", vault.name)
    return record


def vaults_to_manage(database: Database, actor: Actor) -> list[Vault]:
    if not actor.can("vaults:manage") or actor.vaults is not None:
        return []
    return [vault for vault in _stored(database) if vault.org_id == actor.org]


def vault_records(database: Database) -> Records:
    return Records(database, "vault")


def filter_for(vaults: Sequence[Vault]) -> DocumentFilter:
    """Return the filter for these vaults. A vault's `as_of` applies when it is the only one."""
    as_of = vaults[0].as_of if len(vaults) == 1 else None
    return DocumentFilter(tuple(vault.id for vault in vaults), as_of or NO_DATE_LIMIT)


def prompt_of(vaults: Sequence[Vault], actor: Actor) -> str:
    """Return a sole vault's prompt, if the actor wrote it or named the vault."""
    is_chosen = len(vaults) == 1 and (actor.vaults is not None or vaults[0].prompt_by == actor.id)
    return vaults[0].system_prompt if is_chosen else ""


def left_out(vaults: Sequence[Vault], wanted: Sequence[str]) -> list[str]:
    """Return a warning for each wanted vault that is missing, and so was not searched."""
    lacking = (name for name in wanted if not any(_is_called(vault, name) for vault in vaults))
    return [f"{_missing(name)} It was left out." for name in lacking]


def _is_called(vault: Vault, reference: str) -> bool:
    return reference.casefold().split() in ([vault.id], vault.name.casefold().split())


def _stored(database: Database) -> list[Vault]:
    vaults = [Vault(id=id_, **body) for id_, body in vault_records(database).bodies().items()]
    return sorted(vaults, key=lambda vault: (vault.name.casefold(), vault.id))


def _granted(database: Database, actor: Actor) -> list[Vault]:
    stored = _stored(database)
    own = {org.id for org in Organisations(database).of(actor.id)} if stored else set()
    most: Level = "manage" if actor.can("vaults:write") else "read"
    found = []
    for vault in stored:
        levels = [vault.grants.get(actor.id, "none")]
        if vault.org_id in own and vault.org_id != actor.org:
            continue  # Only a grant from outside the user's organisations follows them everywhere.
        if vault.org_id in own:
            levels.append("manage" if actor.id == LOCAL_USER else vault.members)
        if (level := min(max(levels, key=_RANK), most, key=_RANK)) != "none":
            found.append(vault.model_copy(update={"access": level}))
    return found


def _only(found: Sequence[Vault]) -> Vault:
    if len(found) > 1:
        ids = ", ".join(vault.id for vault in found)
        raise UsageError(f"Several vaults are called {found[0].name}.", hint=f"Give an id: {ids}.")
    return found[0]


def _missing(reference: str) -> str:
    return f"There is no vault {shorten(reference, 80)!r} that you can use here."
