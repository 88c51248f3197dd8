"""Revoking a token ends the tokens that were made with it, and it can still be rotated."""

import pytest

from seizu_core import load_settings
from seizu_core.access.tokens import Tokens
from seizu_core.access.users import Identity
from seizu_core.client.local import LocalClient
from seizu_core.store.records import apply
from seizu_core.turns.server_scope import ServerScope
from seizu_core.turns.workspace import Workspace
from seizu_core.util.errors import PermissionDeniedError


class Keyring:
    """This knows each token by its label. `None` stands for the server's operator."""

    def __init__(self, workspace):
        self.workspace, self.made = workspace, {}

    def scope(self, label):
        tokens = Tokens(self.workspace.database)
        identity = tokens.identity(self.made[label]["token"]) if label else Identity("local")
        return ServerScope(self.workspace, identity)

    async def call(self, by, tool, **arguments):
        return await LocalClient(self.scope(by)).call(tool, arguments)

    async def make(self, label, by, user="ana"):
        wanted = {"user": user, "role": "admin", "label": label}
        self.made[label] = await self.call(by, "tokens__create", **wanted)

    async def revoke(self, label, by, **more):
        return await self.call(by, "tokens__revoke", token_id=self.made[label]["id"], **more)

    async def active(self):
        listed = (await self.call(None, "tokens__list"))["tokens"]
        return " ".join(sorted(each["label"] for each in listed if each["state"] == "active"))


@pytest.fixture
async def keyring():
    keyring = Keyring(Workspace(load_settings()))
    await keyring.make("old", by=None)
    await keyring.make("apart", by=None)
    await keyring.make("copy", by="old")
    await keyring.make("new", by="old")
    await keyring.make("bos", by="old", user="bo")
    await keyring.make("cys", by="bos", user="cy")
    yield keyring
    await keyring.workspace.close()


@pytest.mark.parametrize(
    ("by", "left"),
    [(None, "apart"), ("apart", "apart"), ("old", "apart new"), ("copy", "apart copy")],
)
async def test_only_a_replacement_outlives_its_maker(keyring, by, left):
    said = await keyring.revoke("old", by)
    assert await keyring.active() == left
    assert f"{keyring.made['cys']['id']} of cy" in str(said["warnings"])


async def test_what_was_kept_ends_when_its_maker_is_revoked_again(keyring):
    await keyring.revoke("bos", by="bos", keep_made=True)
    await keyring.revoke("old", by="old", keep_made=True)
    assert await keyring.active() == "apart copy cys new"
    await keyring.revoke("old", by=None)
    assert await keyring.active() == "apart"


async def test_a_token_made_long_ago_is_no_replacement(keyring):
    database = keyring.workspace.database
    older = [t.revision(created_at="2020-01-01") for t in Tokens(database).records.latest()]
    apply(database, older, "a test")
    await keyring.revoke("old", by="old")
    assert await keyring.active() == "apart"


async def test_a_request_that_a_revocation_overtakes_makes_no_token(keyring):
    gate = await keyring.scope("old").gate_for("tokens__create", None)
    await keyring.revoke("old", by=None)
    with pytest.raises(PermissionDeniedError, match="revoked"):
        await gate.call("tokens__create", {"user": "ana"})


async def test_archiving_a_user_names_the_tokens_that_they_made_for_others(keyring):
    (warning,) = (await keyring.call(None, "users__update", user_id="ana", archived=True))[
        "warnings"
    ]
    assert keyring.made["bos"]["id"] in warning
