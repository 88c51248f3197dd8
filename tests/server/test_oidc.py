"""A server takes an issuer's bearers, and keeps a user and a role for each subject."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

from seizu_core import load_settings
from seizu_core.access.roles import built_in_roles, role_body
from seizu_core.access.users import Users, actor_of_identity, local_name
from seizu_core.store.opening import open_database
from seizu_core.store.records import Record
from seizu_core.util.errors import (
    AuthenticationError,
    PermissionDeniedError,
    ServerUnavailableError,
)
from seizu_server.auth.oidc import Verifier
from seizu_server.auth.oidc_keys import FRESH_SECONDS, OUTAGE_SECONDS, PAUSE_SECONDS, SigningKeys
from seizu_server.auth.oidc_roles import granted_role
from seizu_server.auth.oidc_users import IssuerUsers
from tests.support.identity_provider import AUDIENCE, IdentityProvider, new_key

DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture
def issuer():
    with IdentityProvider() as provider:
        yield provider


def me(deployment, bearer, **more):
    reply = deployment.api(token=bearer, **more).get("/me")
    assert reply.status_code == 200, reply.text
    return reply.json()["user"], reply.json()["role"]


def refusal(deployment, bearer):
    reply = deployment.api(token=bearer).get("/me")
    return reply.status_code, reply.json()["error"]["message"]


def test_a_subject_becomes_a_user_whose_role_follows_the_issuer(alone, issuer):
    alone.start(**issuer.settings)
    admin = alone.api("ana", "admin")
    old = issuer.bearer(age=100, seizu_role="admin")

    name, role = me(alone, old)
    assert (name[:4], role) == ("ana-", "seizu-admin")  # Not the `ana` who has a token.
    assert me(alone, issuer.bearer(age=50, seizu_role="seizu-admin")) == (name, "seizu-admin")
    assert me(alone, issuer.bearer(preferred_username="new", seizu_role="viewer"))[0] == name
    assert me(alone, old) == (name, "seizu-viewer")

    (user,) = [each for each in admin.get("/users").json()["users"] if each["name"] == name]
    assert (user["role"], user["version"], user["subject"]) == ("seizu-viewer", 2, "u-1")
    entries = admin.get("/audit", params={"user": name}).json()["entries"]
    assert [entry["summary"] for entry in entries] == [
        f"Give {name} the role seizu-viewer, by OIDC",
        f"Add the user {name} with the role seizu-admin, by OIDC",
    ]

    lesser = issuer.bearer(age=100, sub="u-2", preferred_username="bo", seizu_role="viewer")
    assert me(alone, issuer.bearer(sub="u-2", preferred_username="bo")) == ("bo", "seizu-editor")
    assert me(alone, lesser) == ("bo", "seizu-viewer")  # The claim limits the stored role.

    triage = {"name": "triage", "permissions": ["chat:use"]}
    admin.post("/tools/roles__create/call", json={"arguments": triage}).raise_for_status()
    assert me(alone, issuer.bearer(sub="u-3", seizu_role=["other", "Triage"]))[1] == "triage"
    assert refusal(alone, issuer.bearer(sub="u-4", seizu_role="triag"))[0] == 403
    status, message = refusal(alone, issuer.bearer(sub="u-5", seizu_role=None))
    assert (status, "names no role" in message) == (403, True)
    assert not {"u-4", "u-5"} & {
        each.get("subject") for each in admin.get("/users").json()["users"]
    }

    admin.patch(f"/users/{user['id']}", json={"archived": True}).raise_for_status()
    assert refusal(alone, issuer.bearer()) == (403, f"The user {name} is archived.")
    assert refusal(alone, issuer.bearer(aud="another-app"))[0] == 401
    assert refusal(alone, "seizu_nothing") == (401, "The server does not know that token.")
    assert len(issuer.forms("/keys")) == 1
    assert old not in alone.server.log


def test_two_servers_make_one_user_from_the_claim_that_is_named(alone, issuer):
    alone.settings |= issuer.settings | {"oidc_role_claim": "realm_access.roles"}
    alone.settings["oidc_default_role"] = "viewer"
    urls = [alone.serve().url, alone.serve().url]
    bearer = issuer.bearer(seizu_role="viewer", realm_access={"roles": ["admin", "seizu-editor"]})

    with ThreadPoolExecutor(8) as pool:
        apis = [alone.api(token=bearer, url=url) for url in urls * 4]
        replies = list(pool.map(lambda api: api.get("/me"), apis))

    assert [reply.text for reply in replies if not reply.is_success] == []
    seen = {(reply.json()["user"], reply.json()["role"]) for reply in replies}
    assert seen == {("ana", "seizu-editor")}
    entries = alone.api("root", "admin").get("/audit", params={"user": "ana"}).json()["entries"]
    assert [entry["action"] for entry in entries] == ["users__create"]
    assert me(alone, issuer.bearer(sub="u-2"))[1] == "seizu-viewer"


def test_with_the_issuer_down_its_bearers_get_503_and_tokens_work(alone, issuer):
    issuer.is_down = True
    alone.start(**issuer.settings)

    assert refusal(alone, issuer.bearer())[0] == 503
    assert me(alone, alone.token("ci")) == ("ci", "seizu-editor")
    assert f"{DISCOVERY} answered 503" in alone.server.log


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"OIDC_ISSUER": "https://127.0.0.1:1"}, "needs OIDC_AUDIENCE"),
        ({"OIDC_ISSUER": "http://issuer.invalid", "OIDC_AUDIENCE": "a"}, "is plain HTTP"),
        ({"OIDC_DEFAULT_ROLE": "veiwer"}, "OIDC_DEFAULT_ROLE"),
    ],
)
def test_a_server_does_not_start_with_unsafe_settings(seizu, settings, said):
    ran = seizu("serve", "--port", 0, **settings)
    assert ran.code == 2
    assert said in ran.err


@pytest.fixture
async def verifier(issuer):
    async with aclosing(Verifier(load_settings(**issuer.settings))) as opened:
        yield opened


async def test_each_fault_of_a_bearer_is_named(issuer, verifier):
    issuer.add_key("weak", weak := rsa.generate_private_key(65537, 1024), "RS256")
    issuer.add_key("usual")
    with pytest.warns(UserWarning, match="1024"):
        weakly_signed = issuer.bearer(("weak", weak, "RS256"))
    faults = {
        issuer.bearer(age=700): "has expired",
        issuer.bearer(nbf=int(time.time()) + 500): "not valid yet",
        issuer.bearer(exp=None): "no `exp`",
        issuer.bearer(sub=None): "no `sub`",
        issuer.bearer(sub=""): "no `sub`",
        issuer.bearer(aud=None): "no `aud`",
        issuer.bearer(aud=f"{AUDIENCE}-2"): "another audience",
        issuer.bearer(iss=f"{issuer.url}/"): "another issuer",
        issuer.bearer(iss=issuer.url[:-1]): "another issuer",
        issuer.bearer(("usual", new_key(), "ES256")): "not signed by a key",
        issuer.bearer(("unknown", new_key(), "ES256")): "not signed by a key",
        weakly_signed: "not signed by a key",
        issuer.bearer(("usual", "s" * 32, "HS256")): "public-key algorithm",
        issuer.bearer(("usual", None, "none")): "public-key algorithm",
        issuer.bearer(exp=[]): "not a Seizu token or a JWT",
        "é.a.b": "not a Seizu token or a JWT",
    }
    for bearer, fault in faults.items():
        with pytest.raises(AuthenticationError, match=fault):
            await verifier.claims(bearer)


async def test_what_issuers_differ_in_is_accepted(issuer, verifier):
    issuer.add_key("rsa", rsa_key := rsa.generate_private_key(65537, 2048), "RS256")
    issuer.add_key("ed", ed25519.Ed25519PrivateKey.generate(), "EdDSA")
    issuer.add_key("last", last := new_key())
    bearers = [
        issuer.bearer(("rsa", rsa_key, "RS256")),
        issuer.bearer(("rsa", rsa_key, "PS384")),
        issuer.bearer(("ed", *issuer.keys["ed"])),
        issuer.bearer((None, last, "ES256")),
        issuer.bearer(aud=["account", AUDIENCE], iat=None),
        issuer.bearer(age=-10),
    ]
    assert [(await verifier.claims(bearer))["sub"] for bearer in bearers] == ["u-1"] * 6


class Cache:
    """The keys, on a clock that the test moves."""

    def __init__(self, issuer):
        self.now = 0
        self.keys = SigningKeys(issuer.url, lambda: self.now)

    async def has(self, key_id, after=0):
        self.now += after
        return bool(await self.keys.matching(key_id, "ES256"))


@pytest.fixture
async def cache(issuer):
    opened = Cache(issuer)
    yield opened
    await opened.keys.aclose()


async def test_a_new_key_is_fetched_but_not_for_every_request(issuer, cache):
    assert all(await asyncio.gather(*(cache.has("first") for _ in range(20))))
    issuer.add_key("second")
    assert not await cache.has("second")
    assert len(issuer.forms("/keys")) == 1

    assert await cache.has("second", after=PAUSE_SECONDS)
    assert not any([await cache.has(f"made-up-{number}") for number in range(20)])
    assert len(issuer.forms("/keys")) == 2


async def test_a_withdrawn_key_dies(issuer, cache):
    assert await cache.has("first")
    issuer.keys.clear()
    assert await cache.has("first", after=FRESH_SECONDS - 1)
    assert not await cache.has("first", after=1)


async def test_keys_outlast_an_outage_for_a_while(issuer, cache):
    assert await cache.has("first")
    issuer.is_down = True
    assert await cache.has("first", after=OUTAGE_SECONDS - 1)
    for key_id, after in (("unknown", 0), ("first", 1)):
        with pytest.raises(ServerUnavailableError):
            await cache.has(key_id, after)

    issuer.is_down = False
    assert await cache.has("first", after=PAUSE_SECONDS)


@pytest.mark.parametrize(
    ("path", "fields", "logged"),
    [
        (DISCOVERY, {"issuer": "https://other.invalid"}, "calls itself https://other.invalid"),
        (DISCOVERY, {"jwks_uri": "http://keys.invalid"}, "no https:// jwks_uri"),
        ("/keys", {"keys": None}, "does not give a set of keys"),
    ],
)
async def test_an_issuer_that_answers_wrongly_is_not_trusted(
    issuer, cache, caplog, path, fields, logged
):
    issuer.overrides[path] = fields
    with pytest.raises(ServerUnavailableError):
        await cache.has("first")
    assert logged in caplog.text


@pytest.mark.parametrize(
    ("claim", "claims", "role"),
    [
        ("seizu_role", {}, "seizu-viewer"),
        ("seizu_role", {"seizu_role": []}, "seizu-viewer"),
        ("seizu_role", {"seizu_role": "Admin"}, "seizu-admin"),
        ("seizu_role", {"seizu_role": ["viewer", 7, "editor", "other"]}, "seizu-editor"),
        ("seizu_role", {"seizu_role": ["triage", "other"]}, "triage"),
        ("seizu_role", {"seizu_role": "other"}, None),
        ("seizu_role", {"seizu_role": {"admin": True}}, None),
        ("groups", {"groups": ["admin", "staff"], "seizu_role": "admin"}, "seizu-viewer"),
        ("groups", {"groups": ["admin", "seizu-editor"]}, "seizu-editor"),
        ("access.seizu.roles", {"access": {"seizu": {"roles": ["editor"]}}}, "seizu-editor"),
        ("access.seizu.roles", {"access": "admin"}, "seizu-viewer"),
        ("https://a.example/role", {"https://a.example/role": "triage"}, "triage"),
        ("https://a.example/app.role", {"https://a.example/app": {"role": "triage"}}, "triage"),
    ],
)
def test_the_role_that_a_claim_grants(claim, claims, role):
    triage = Record.built_in("role", "0a1b", role_body("triage", "", ["chat:use"]))
    roles = [*built_in_roles(), triage]
    granted = granted_role(claims, claim, roles, default="viewer")
    assert (granted and granted.name) == role
    if role == "seizu-viewer":  # None of these names it.
        assert granted_role(claims, claim, roles) is None


@pytest.mark.parametrize("overage", [{"_claim_names": {"groups": "src1"}}, {"hasgroups": True}])
def test_entras_group_overage_is_named(overage):
    with pytest.raises(PermissionDeniedError, match="group overage"):
        granted_role(overage, "groups", built_in_roles(), default="viewer")
    assert granted_role(overage | {"roles": ["seizu-admin"]}, "roles", built_in_roles())


@pytest.fixture
def database():
    with closing(open_database(load_settings())) as opened:
        yield opened


def claims(at=0, **more):
    return {"iss": "https://a.example", "sub": "u-1", "iat": at, "exp": at + 600} | more


@pytest.mark.parametrize(
    ("bearers", "stored"),
    [
        ([(1, "admin"), (2, "viewer"), (1, "admin"), (2, "viewer")], ["admin", "viewer"]),
        ([(1, "viewer"), (2, "admin"), (1, "viewer"), (3, "admin")], ["viewer", "admin"]),
        ([(1, "admin"), (1, "editor"), (1, "admin"), (1, "editor")], ["admin", "editor"]),
    ],
)
def test_older_bearers_do_not_flip_the_role_on_any_server(database, bearers, stored):
    for at, role in bearers:
        user = IssuerUsers(database, "seizu_role").identity(claims(at, seizu_role=role)).user_id
    versions = Users(database).records.versions(user)[::-1]
    assert [each.body["role_id"].removeprefix("seizu-") for each in versions] == stored


def test_a_bearer_that_changed_nothing_still_outdates_older_ones(database):
    users = IssuerUsers(database, "seizu_role")
    for at, role in [(1, "viewer"), (3, "viewer"), (2, "admin")]:
        user = users.identity(claims(at, seizu_role=role)).user_id
    assert Users(database).get(user).version == 1


@pytest.mark.parametrize("claimed", [{"seizu_role": "gone"}, {}])
def test_losing_every_role_ends_older_bearers_until_one_is_given_again(database, claimed):
    users = IssuerUsers(database, "seizu_role")
    users.identity(old := claims(1, seizu_role="viewer"))
    with pytest.raises(PermissionDeniedError, match="names no role"):
        users.identity(claims(2, **claimed))
    with pytest.raises(PermissionDeniedError, match="no longer gives"):
        actor_of_identity(database, IssuerUsers(database, "seizu_role").identity(old))
    regained = users.identity(claims(3, seizu_role="editor"))
    assert actor_of_identity(database, regained).role == "seizu-editor"


def test_names_are_readable_and_never_shared(database):
    users = IssuerUsers(database, "seizu_role", default_role="viewer")

    def name(**more):
        return Users(database).get(users.identity(claims(**more)).user_id).name

    assert name(email="ana@a.example") == "ana@a.example"
    assert name(iss="https://b.example", email="ANA@a.example").startswith("ANA@a.example-")
    assert name(sub="2", preferred_username="local").startswith("local-")
    assert name(sub="3", preferred_username=local_name()).startswith(f"{local_name()}-")
    assert name(sub="4", preferred_username=7, name=" Bo\n\x1b[2J\ud800") == "Bo ␛[2J\ufffd"
    assert name(sub="five") == "five"
