"""Defines `seizu tokens`."""

from typing import Annotated

from seizu_cli.commands.shared import options
from seizu_cli.commands.shared.groups import listing_group
from seizu_cli.commands.shared.options import argument, option, switch
from seizu_cli.commands.shared.tool_calls import call, change
from seizu_cli.render.rows import local_time, print_listing
from seizu_cli.terminal.output import note, say
from seizu_core.client import tools

app = listing_group("Make and revoke the tokens that a server accepts.")


@app.command("list")
def list_(as_json: options.Json = False) -> None:
    """List the tokens. What they are is never shown again."""
    columns = {name: name for name in ("id", "user", "role", "scopes", "state", "label")}
    shown = {"expires_at": local_time, "scopes": " ".join}
    found, empty = call(tools.tokens.list_())["tokens"], "No tokens yet. Try `seizu tokens create`."
    print_listing(found, as_json, columns | {"expires": "expires_at"}, empty, shown)


@app.command()
def create(
    user: Annotated[str, argument("USER", "Whose it is. A new name adds a user.")],
    role: Annotated[
        str | None, option("ROLE", "The most that it allows. Default: the user's, or viewer.")
    ] = None,
    scope: Annotated[
        list[str] | None, option("PERMISSION", "Allow only this of the role. Repeat for more.")
    ] = None,
    vault: Annotated[
        list[str] | None, option("VAULT", "Allow only this vault. Repeat for more.")
    ] = None,
    days: Annotated[float, option("N", "Days until it expires.")] = 90,
    label: Annotated[str, option("TEXT", "What it is for.")] = "",
    as_json: options.Json = False,
) -> None:
    """Make a token, and print it."""
    request = tools.tokens.create(
        user=user,
        role=options.named("--role", role),
        scopes=scope,
        expires_in_days=days,
        label=label,
        vaults=vault,
    )
    made = change(request, as_json)
    note(f"It expires on {local_time(made['expires_at'])}, and is shown only now.")
    if not as_json:
        say(made["token"])


@app.command()
def revoke(
    token_id: Annotated[str, argument("ID", "As `seizu tokens` lists it, or the token.")],
    keep_made: Annotated[bool, switch("--keep-made", "Keep the tokens made with it.")] = False,
) -> None:
    """Revoke a token, by its id or by the token itself."""
    from seizu_core.client.accounts import id_of_token

    id_ = id_of_token(token_id.strip()) or token_id
    change(tools.tokens.revoke(token_id=id_, keep_made=keep_made))
