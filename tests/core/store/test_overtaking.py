"""Another process makes its change between two statements of a request, at every such place."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from itertools import count

import pytest

from seizu_core import load_settings
from seizu_core.access.permissions import LOCAL_USER
from seizu_core.access.users import Identity
from seizu_core.client.local import open_local_client
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.store.records import Records, Write, apply
from seizu_core.store.sessions import new_id
from seizu_core.turns.holding import delete_session
from seizu_core.turns.jobs import control
from seizu_core.turns.jobs.admission import admit
from seizu_core.turns.jobs.control import TurnControl
from seizu_core.turns.jobs.host import JobHost
from seizu_core.turns.server_scope import ServerScope
from seizu_core.types.messages import UserMessage
from seizu_core.types.turn_requests import Question, Selection
from seizu_core.util.errors import NotFoundError, SessionBusyError
from seizu_core.workflows.runs import Runs
from seizu_core.workflows.triggers import Trigger
from seizu_server.auth.oidc_users import IssuerUsers

pytestmark = pytest.mark.slow
HOURLY = {"cypher": "RETURN 1 AS one", "schedule": {"type": "hourly", "interval_hours": 1}}
KINDS = {
    "roles": ("role_id", {"permissions": []}, {"description": "New"}),
    "vaults": ("vault", {}, {"description": "New"}),
    "scheduled_queries": ("scheduled_query_id", HOURLY, {"enabled": False}),
}


@pytest.fixture
async def clients():
    settings = load_settings(seizu_graph="demo", chat_llm_model="mock", seizu_max_turns_per_user=50)
    async with (
        aclosing(open_local_client(settings)) as own,
        aclosing(open_local_client(settings)) as other,
    ):
        yield own, other


def apart(coroutine):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def every_moment(client):
    """Yield a context for each statement in turn, which runs a change just before that one.

    SQLite lets nobody else write during a transaction, so its statements are left out.
    """
    database, was_reached = client.scope.database, True
    rows_of = database.rows_of

    @contextmanager
    def overtaken_by(change):
        statements = count()

        def one_by_one(*queries):
            nonlocal was_reached
            results = []
            for query in queries:
                if not database._unit and next(statements) == moment:
                    was_reached = True
                    change()
                results += rows_of(query)
            return results

        database.rows_of = database.record_cache._rows_of = one_by_one
        try:
            yield
        finally:
            database.rows_of = database.record_cache._rows_of = rows_of

    moment = 0
    while was_reached:
        was_reached = False
        yield overtaken_by
        moment += 1
    assert moment > 1, "It was never overtaken."


@pytest.mark.parametrize(
    ("kind", "verb", "more"),
    [
        ("roles", "get_version", {"version": 1}),
        ("vaults", "update", {"description": "Newer"}),
        ("scheduled_queries", "run", {}),
    ],
)
async def test_a_record_that_is_deleted_meanwhile_is_not_found(clients, kind, verb, more):
    (own, other), (id_name, fields, changes) = clients, KINDS[kind]
    which = {id_name: "it"}
    for overtaken_by in every_moment(own):
        await other.call(f"{kind}__create", {"name": "it"} | fields)
        await other.call(f"{kind}__update", which | changes)
        with suppress(NotFoundError), overtaken_by(lambda: apart(delete(other, kind, which))):
            await own.call(f"{kind}__{verb}", which | more)
        await delete(other, kind, which)
        assert Runs(own.scope.database).live() == []


async def delete(client, kind, which):
    with suppress(NotFoundError):
        await client.call(f"{kind}__delete", which)


async def test_a_grant_to_a_user_who_is_added_meanwhile_is_listed_by_name(clients):
    (own, other), added = clients, []
    await other.call("vaults__create", {"name": "it"})

    async def grant():
        added.append(name := f"user{len(added)}")
        await other.call("users__create", {"name": name})
        await other.call("vaults__grant", {"vault": "it", "user": name, "access": "read"})

    for overtaken_by in every_moment(own):
        with overtaken_by(lambda: apart(grant())):
            grants = (await own.call("vaults__list_grants", {"vault": "it"}))["grants"]
    assert [each["user"] for each in grants[1:]] == added


def new_session(client):
    client.scope.sessions.create(id_ := new_id(), "", client.scope.target(None))
    client.scope.turns.begin(id_, new_id(), UserMessage(text="Why?"), None, None)
    return client.scope.sessions.get(id_)


async def test_a_session_that_is_deleted_meanwhile_is_never_read_in_part(clients):
    own, other = clients
    for overtaken_by in every_moment(own):
        session = new_session(own)
        with overtaken_by(partial(delete_session, other.scope, session.id)):
            assert [len(turn.messages) for turn in await own.turns(session)] in ([], [1])


async def test_a_session_that_was_found_and_then_deleted_takes_no_more_work(clients):
    own, other = clients
    await other.delete_session(session := new_session(own))
    with pytest.raises(NotFoundError):
        await own.fork_session(session, 1, "A fork")
    with pytest.raises(NotFoundError):
        await own.compact_session(session, Selection())
    await own.delete_session(session)
    logged = await own.call("audit__list", {"action": "sessions__delete"})
    assert (len(logged["entries"]), await own.sessions(9)) == (1, [])


def on_a_server(client):
    return ServerScope(client.scope.workspace, Identity(LOCAL_USER))


async def test_a_key_that_another_server_admits_meanwhile_gives_that_turn(clients):
    own, other = map(on_a_server, clients)

    def admit_there(question, key):
        with suppress(SessionBusyError):
            admit(other, question, key)

    for overtaken_by in every_moment(clients[0]):
        question = Question("Well?", session_id=new_session(clients[0]).id)
        with overtaken_by(partial(admit_there, question, key := new_id())):
            job, _ = admit(own, question, key)
        assert admit(other, question, key) == (job, False)


async def test_a_key_waits_for_a_server_that_is_slow_to_admit_it(clients, monkeypatch):
    own, other = map(on_a_server, clients)
    question = Question("Well?", session_id=new_session(clients[0]).id)
    monkeypatch.setattr(control, "_ENDING_SECONDS", -1)
    monkeypatch.setattr(control, "_ADMITTING_SECONDS", 3600)
    turns = TurnControl(JobHost(own.workspace), launch=lambda _: asyncio.sleep(0))
    with other.database.holding_session(question.session_id):
        starting = asyncio.create_task(turns.start(own, question, "the-key"))
        await asyncio.sleep(0)
    job, _ = admit(other, question, "the-key")
    assert await starting == (job, False)


async def test_a_schedule_that_fires_while_it_is_enabled_fires_once(clients):
    own, other = clients
    database, fired = other.scope.database, []

    def tick():
        (record,) = Records(database, "scheduled_query").latest()
        if run := Trigger(database, record).on_time(datetime.now(UTC)):
            fired.append(run)
            Runs(database).finish(run.id, "success", [])

    await own.call("scheduled_queries__create", {"name": "it"} | HOURLY)
    for overtaken_by in every_moment(own):
        await own.call("scheduled_queries__update", {"scheduled_query_id": "it", "enabled": False})
        fired.clear()
        with overtaken_by(tick):
            enabling = {"scheduled_query_id": "it", "enabled": True}
            await own.call("scheduled_queries__update", enabling)
        tick()
        assert len(fired) == 1


async def test_an_issuers_user_gets_in_while_an_admin_gives_them_a_new_role(clients):
    (own, other), numbers = clients, count()
    users = IssuerUsers(own.scope.database, "seizu_role")
    claims = {"iss": "https://issuer.example", "sub": "ana", "seizu_role": "editor", "exp": 1}
    users.identity(claims)

    async def give_a_new_role():
        await other.call(
            "roles__create", {"name": (role := f"r{next(numbers)}"), "permissions": []}
        )
        await other.call("users__update", {"user_id": "ana", "role": role})

    for overtaken_by in every_moment(own):
        with overtaken_by(lambda: apart(give_a_new_role())):
            assert users.identity(claims).roles == ("seizu-editor",)


def test_the_cache_does_not_trust_a_counter_that_has_gone_back(clients):
    database, other = (client.scope.database for client in clients)
    things = Records(database, "thing")

    def seen():
        with viewing_records(RecordView()):
            return [*things.bodies()]

    apply(other, [Write("thing", "lost", None, {})], "bo")
    assert seen() == ["lost"]
    other.execute("DELETE FROM records")  # As when a replica that is behind takes over.
    other.execute("DELETE FROM counters")
    assert seen() == []
    apply(other, [Write("thing", "new", None, {})], "bo")
    assert seen() == ["new"]
