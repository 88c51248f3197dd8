"""These routes keep users, roles and tokens."""

from seizu_core.client import tools
from seizu_server.routes.common import Body, Json, TheClient, ThePage, listing, resource

router = resource("users")


class NewUser(Body):
    name: str
    role: str | None = None


class UserChange(Body):
    role: str | None = None
    archived: bool | None = None


class NewToken(Body):
    user: str
    role: str | None = None
    scopes: list[str] | None = None
    expires_in_days: float | None = None
    vaults: list[str] | None = None
    label: str = ""


@router.get("/users", response_model=listing("users"))
async def list_users(client: TheClient, page: ThePage) -> Json:
    return page.of("users", (await client.run(tools.users.list_()))["users"])


@router.post("/users", status_code=201)
async def create_user(client: TheClient, body: NewUser) -> Json:
    return await client.run(tools.users.create(**dict(body)))


@router.patch("/users/{user_id}")
async def change_user(client: TheClient, user_id: str, body: UserChange) -> Json:
    return await client.run(tools.users.update(user_id, role=body.role, archived=body.archived))


@router.get("/roles", response_model=listing("roles"))
async def list_roles(client: TheClient, page: ThePage) -> Json:
    return page.of("roles", (await client.run(tools.roles.list_()))["roles"])


@router.get("/tokens", response_model=listing("tokens"))
async def list_tokens(client: TheClient, page: ThePage) -> Json:
    return page.of("tokens", (await client.run(tools.tokens.list_()))["tokens"])


@router.post("/tokens", status_code=201)
async def create_token(client: TheClient, body: NewToken) -> Json:
    """Make a token. The reply is the only place where the token ever stands."""
    return await client.run(tools.tokens.create(**dict(body)))


@router.delete("/tokens/{token_id}", status_code=204)
async def revoke_token(client: TheClient, token_id: str, keep_made: bool = False) -> None:
    """Revoke a token, and unless `keep_made` is set, the tokens that were made with it."""
    await client.run(tools.tokens.revoke(token_id=token_id, keep_made=keep_made))
