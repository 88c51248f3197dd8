"""What every repository relies on, from SQLite and from PostgreSQL."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest

from seizu_core import SeizuError, load_settings
from seizu_core.access.audit import AuditFilter, AuditLog
from seizu_core.access.permissions import Actor
from seizu_core.store.jobs import Jobs
from seizu_core.store.locks import Lock
from seizu_core.store.opening import open_database
from seizu_core.store.postgres import Postgres
from seizu_core.store.record_cache import RecordView, viewing_records
from seizu_core.store.records import Records, StaleViewError, Write, apply
from seizu_core.store.sessions import Sessions
from seizu_core.store.turns import Turns
from seizu_core.store.unit_of_work import UnitOfWork
from seizu_core.turns.jobs.event_log import EventLog
from seizu_core.turns.jobs.signals import Signals
from seizu_core.types.events import TextEvent
from seizu_core.types.messages import AssistantMessage, UserMessage
from seizu_core.util.errors import StoreError
from tests.support.waiting import wait_until

ANA = Actor("ana", "Åna", "editor", frozenset())
AWKWARD = "100% ? 'x' \\ %s $1 é 🦓 \0 end"


@pytest.fixture
def opened(store):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(open_database(load_settings())))


@pytest.fixture
def database(opened):
    return opened()


def begin(database, question="Why?", session_id="a1"):
    with database.transaction():
        Sessions(database, "ana").create(session_id, question, "demo")
        Turns(database).begin(session_id, f"t-{session_id}", UserMessage(text=question), None, None)


def side_by_side(work, count=4):
    def apart(number):
        with closing(open_database(load_settings())) as own:
            return work(own, number)

    with ThreadPoolExecutor(count) as pool:
        return [*pool.map(apart, range(count))]


def test_first_starts_at_the_same_moment_all_succeed(store):
    assert side_by_side(lambda database, _: Sessions(database, "ana").newest(1)) == [[]] * 4


def test_text_stays_text(database):
    begin(database, AWKWARD)
    assert Turns(database).latest("a1").asked.text == AWKWARD
    sessions = Sessions(database, "ana")
    for words, count in (("100% %S", 1), ("é 'X'", 1), ("\0", 1), ("1_0", 0), ("\udc80", 0)):
        assert len(sessions.search(words, 9)) == count, words


def test_ids_sort_by_their_bytes_and_files_keep_theirs(database):
    ids, files = ["B", "a-b", "a_b", "ab"], {"f": bytes(range(256))}
    with database.transaction():
        apply(database, [Write("thing", id_, None, {}, files=files) for id_ in ids[::-1]], "ana")
    records = Records(database, "thing")
    assert ([record.id for record in records.latest()], records.files("B")) == (ids, files)


def test_a_failure_undoes_the_whole_of_a_nested_transaction(database):
    def fail():
        with database.transaction():
            begin(database)
            begin(database)

    with pytest.raises(SeizuError, match="Cannot use the"):
        fail()
    assert Sessions(database, "ana").newest(9) == []


def test_writers_in_other_connections_never_take_the_same_number(database):
    begin(database)
    Jobs(database).add("j", "a1", "ana", "key", "{}", 60)

    def write(own, number):
        for _ in range(20):
            Turns(own).add_message("t-a1", AssistantMessage(text=str(number)))
            Jobs(own).append({"j": ["x", "y"]})
        return Jobs(own).claim("j", 60)

    assert sum(map(bool, side_by_side(write))) == 1
    assert len(Turns(database).latest("a1").messages) == 81
    assert [number for number, _ in Jobs(database).events("j", 0, 999)] == [*range(1, 161)]


def test_a_condition_holds_against_racing_writers_and_undoes_its_transaction(database):
    def take(own, number):
        for attempt in range(5):
            with suppress(SeizuError), own.transaction():
                Sessions(own, "ana").create(f"a{number}{attempt}", "", "demo")
                own.count_up("taken")
                own.require_at_most(SeizuError("Used up."), "taken", 7)

    side_by_side(take)
    assert (database.counter("taken"), len(Sessions(database, "ana").newest(99))) == (7, 7)


def test_a_change_is_refused_if_what_it_read_has_changed(opened):
    database, other = opened(), opened()
    with viewing_records(view := RecordView()):
        assert Records(database, "user").latest() == []
    apply(other, [Write("report", "r", None, {})], "bo")
    apply(database, [Write("role", "kept", None, {})], "ana", view)
    apply(other, [Write("user", "u", None, {})], "bo")
    with pytest.raises(StaleViewError):
        apply(database, [Write("role", "refused", None, {})], "ana", view)
    assert [*Records(database, "role").bodies()] == ["kept"]


@pytest.mark.parametrize("locks", [(), (Lock("records", "user"),)], ids=["miss", "under-a-lock"])
def test_a_view_that_has_seen_a_record_does_not_lose_it_again(opened, locks):
    database, other = opened(), opened()
    users = Records(database, "user")
    with viewing_records(RecordView()):
        assert users.latest() == []
        apply(other, [Write("user", "u", None, {})], "bo")
        with database.transaction(*locks):
            assert users.find("u")
        assert [user.id for user in users.latest()] == ["u"]


@pytest.mark.soak
def test_postgres_takes_its_locks_back_from_a_silent_client(database_url):
    with closing(Postgres(database_url)) as silent, closing(Postgres(database_url)) as other:

        def fall_silent():
            with silent.transaction(Lock("session", "a1")):
                Sessions(silent, "ana").create("a1", "Lost", "demo")
                silent.rows("SELECT 1")
                begin(other, "Kept")

        with pytest.raises(StoreError, match="idle-in-transaction"):
            fall_silent()
        assert Sessions(silent, "ana").get("a1").title == "Kept"


def test_locks_are_taken_in_one_order(database):
    with (
        pytest.raises(RuntimeError, match="must be taken before"),
        database.transaction(Lock("turn", "t")),
        database.transaction(Lock("session", "s")),
    ):
        pass


def test_a_transaction_that_lost_a_write_is_not_saved_in_part(database):
    def go_on_after_an_error():
        with database.transaction():
            database.execute("INSERT INTO format VALUES (1)")
            with suppress(StoreError):
                database.rows("SELECT 1")
            database.count_up("after")

    with pytest.raises(StoreError):
        go_on_after_an_error()
    assert database.counter("after") == 0


def test_a_finished_log_takes_no_more_and_its_key_outlasts_it(database):
    begin(database)
    (jobs := Jobs(database)).add("j", "a1", "ana", "key", "{}", 60)
    jobs.append({"j": ["last"]})
    jobs.finish("j", retention=-1)
    jobs.append({"j": ["late"]})
    assert jobs.events("j", 0, 9) == [(1, "last")]
    assert [jobs.drop_expired_logs(9), jobs.drop_expired_logs(9)] == [1, 0]
    assert (jobs.events("j", 0, 9), jobs.with_key("ana", "key").has_log) == ([], False)


def test_readers_that_share_a_query_each_get_their_own_page(database):
    begin(database)
    (jobs := Jobs(database)).add("j", "a1", "ana", "key", "{}", 60)
    jobs.append({"j": ["a", "b", "c"]})
    places = [("j", 2), ("gone", 0), ("j", 0), ("j", 3)]
    assert jobs.pages(places, 2, in_doubt=["j", "gone"]) == (
        [[(3, "c")], [], [(1, "a"), (2, "b")], []],
        {"gone"},
    )
    assert jobs.pages([], 2) == ([], set())


@pytest.mark.parametrize("was_saved", [True, False])
async def test_a_batch_whose_commit_was_in_doubt_is_written_once(database, monkeypatch, was_saved):
    begin(database)
    (jobs := Jobs(database)).add("j", "a1", "ana", "key", "{}", 60)
    log, commit = EventLog(database, Signals(database), 60_000), UnitOfWork.commit

    def lose_the_connection(*args):
        monkeypatch.setattr(UnitOfWork, "commit", commit)
        if was_saved:
            commit(*args)
        raise StoreError("Lost.")

    monkeypatch.setattr(UnitOfWork, "commit", lose_the_connection)
    log.add("j", first := TextEvent(text="1"))
    with pytest.raises(StoreError):
        log.flush()
    log.add("j", second := TextEvent(text="2"))
    log.flush()
    assert jobs.events("j", 0, 9) == [(1, first.model_dump_json()), (2, second.model_dump_json())]
    await log.close()


def test_the_audit_log_is_filtered_and_cannot_be_changed(database):
    for action in ("reports__a", "roles__b", "reports__c"):
        AuditLog(database).add("change", ANA, action, "Done")
    found = AuditLog(database).entries(9, AuditFilter(user="ÅNA", action="reports__"))
    assert [(entry.id, entry.action) for entry in found] == [(3, "reports__c"), (1, "reports__a")]
    for statement in ("UPDATE audit SET summary = ''", "DELETE FROM audit"):
        with pytest.raises(SeizuError, match="append-only"):
            database.execute(statement)


def test_a_session_has_one_holder_until_that_process_dies(opened):
    database = opened()

    def is_free(by=database):
        try:
            with by.holding_session("a1"):
                return True
        except SeizuError:
            return False

    with database.holding_session("a1"):
        assert (is_free(), is_free(opened())) == (False, False)
    hold = """from seizu_core import load_settings
from seizu_core.store.opening import open_database
with open_database(load_settings()).holding_session("a1"): input("held\\n")"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as other:
        assert (other.stdout.readline(), is_free()) == (b"held\n", False)
        other.kill()
    wait_until(is_free)


def test_a_newer_format_is_left_alone(opened):
    opened().execute("INSERT INTO format VALUES (999)")
    with pytest.raises(SeizuError, match="newer Seizu"):
        opened()
