"""Use a PostgreSQL server, through a pool of connections that are made again when lost."""

import hashlib
import secrets
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from seizu_core.settings.secrets import keep_secret
from seizu_core.store.database import Database, SessionHeldError, session_busy
from seizu_core.store.locks import Lock
from seizu_core.store.migrations import MIGRATIONS
from seizu_core.store.pool import Connection, Pool, Statement
from seizu_core.store.unit_of_work import UnitOfWork
from seizu_core.util.errors import SettingsError, StoreError, missing_extra
from seizu_core.util.waiting import THREAD

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

    from seizu_core.store.postgres_connection import PostgresConnection, translated_errors
except ImportError:
    raise missing_extra("PostgreSQL") from None

RESTART_SECONDS = 15  # Limit (server): A request fails if it has waited {} s for PostgreSQL.
"""Calls wait this long for an outage to end. After that they fail at once until it does."""
_TOPICS_AT_ONCE = 200  # A notification holds under 8,000 bytes.
# A peer that vanished must not keep its locks, or leave us waiting, for TCP's usual two hours.
_OPTIONS = {
    "connect_timeout": 3,
    "application_name": "seizu",
    "client_encoding": "utf8",
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}


class Postgres(Database):
    dialect = "postgres"

    def __init__(self, url: str, connections: int = 1) -> None:
        self._options: dict[str, Any] = _OPTIONS | _parse_url(url)
        host, port, name = (self._options.get(key, "") for key in ("host", "port", "dbname"))
        super().__init__(f"postgresql://{host}{f':{port}' if port else ''}/{name}")
        self._pool = Pool(self.name, connections, self._connect_for_statements)
        self._holder = Pool(self.name, 1, self._connect_for_holding)
        """A lock that outlasts a transaction belongs to a connection, and this one has them all."""
        self._held: set[str] = set()
        self._sender = secrets.token_hex(8)
        self._has_connected = False
        self._lost_at: float | None = None
        self._tried_at = 0.0
        try:
            if self._version() != len(MIGRATIONS):
                self._migrate()
        except BaseException:
            self.close()
            raise

    def check_sound(self) -> None:
        """Do nothing, because the server looks after its own files."""

    @contextmanager
    def holding_session(self, session_id: str) -> Iterator[None]:
        with self._holder.lent() as connection:
            # One connection may take its own lock twice, so this process keeps count itself.
            if session_id in self._held or not connection.run([_holding(session_id)])[0][0]["ok"]:
                raise session_busy(session_id, SessionHeldError)
            self._held.add(session_id)
        try:
            yield
        finally:
            self._let_go(session_id)

    def forget_session(self, session_id: str) -> None:
        """Do nothing, because an advisory lock leaves nothing behind."""

    def announce(self, topics: Iterable[str]) -> None:
        listed = [*topics]
        for start in range(0, len(listed), _TOPICS_AT_ONCE):
            payload = " ".join([self._sender, *listed[start : start + _TOPICS_AT_ONCE]])
            self.execute("SELECT pg_notify('seizu', ?)", payload)

    async def announcements(self) -> AsyncIterator[str]:
        with translated_errors(self.name):
            listener = await psycopg.AsyncConnection.connect(**self._options, autocommit=True)
            async with listener:
                await listener.execute("LISTEN seizu")
                async for notice in listener.notifies():
                    sender, *topics = notice.payload.split(" ")
                    for topic in topics if sender != self._sender else ():
                        yield topic

    def close(self) -> None:
        self._pool.close()
        self._holder.close()

    def _borrow_for(self, statements: Sequence[Statement]) -> AbstractContextManager[Connection]:
        return self._pool.lent()

    def _new_unit(self, is_long: bool) -> UnitOfWork:
        borrow = self._borrow_with_no_limit if is_long else self._pool.lent
        return UnitOfWork(borrow, [Statement("BEGIN")])

    @contextmanager
    def _borrow_with_no_limit(self, lock: Lock | None) -> Iterator[Connection]:
        with self._pool.lent(lock) as connection, connection.with_no_time_limit():
            yield connection

    def _locking(self, lock: Lock) -> list[Statement]:
        return [Statement("SELECT pg_advisory_xact_lock(?)", [_key(f"{lock.kind}:{lock.id}")])]

    def _version(self) -> int:
        # Not to_regclass, whose cache misses a table that was made while we waited for the lock.
        own = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema AND tablename = 'format'"
        if not self.rows(own):
            return 0
        return int(self.rows("SELECT max(version) AS version FROM format")[0]["version"])

    def _let_go(self, session_id: str) -> None:
        try:
            with suppress(StoreError), self._holder.lent() as connection:
                # A connection that is lost has let go already.
                connection.run([Statement("SELECT pg_advisory_unlock(?)", [_key(session_id)])])
        finally:
            self._held.remove(session_id)

    def _connect_for_statements(self) -> PostgresConnection:
        connection = self._connect(self._pool)
        if self._held:  # If the server has restarted, borrowing takes the sessions' locks again.
            with suppress(StoreError), self._holder.lent():
                pass
        return connection

    def _connect_for_holding(self) -> PostgresConnection:
        connection = self._connect(self._holder)
        connection.run([_holding(session_id) for session_id in [*self._held]])
        return connection

    def _connect(self, pool: Pool[PostgresConnection]) -> PostgresConnection:
        """Connect, and wait through a restart. No statement is ever sent twice."""
        while True:
            now = time.monotonic()
            may_wait = self._has_connected and now - (self._lost_at or now) < RESTART_SECONDS
            if not may_wait and self._lost_at and now - self._tried_at < 1:
                with translated_errors(self.name):
                    raise psycopg.OperationalError("it does not answer")
            try:
                connection = PostgresConnection(self.name, self._options)
                break
            except StoreError:
                self._lost_at, self._tried_at = self._lost_at or now, time.monotonic()
                if not may_wait:
                    raise
            THREAD.waiter.call(lambda: time.sleep(0.1))
            if returned := pool.take_idle():  # The server may only be out of connections.
                connection = returned
                break
        self._has_connected, self._lost_at = True, None
        return connection


def _parse_url(url: str) -> dict[str, Any]:
    with suppress(psycopg.Error):  # Its message would quote the password.
        options = conninfo_to_dict(url.strip())
        # An unescaped `@` or `/` in a password turns the rest of it into the host or the port.
        is_whole = "@" not in f"{options.get('host')}{options.get('port')}{options.get('dbname')}"
        if url.strip().startswith(("postgresql://", "postgres://")) and is_whole:
            keep_secret(str(options.get("password", "")))
            return options
    raise SettingsError(
        "SEIZU_DATABASE_URL is not a PostgreSQL URL.",
        hint="Its form is postgresql://user:password@host:5432/database, with any @ or / in the "
        "password written as %40 or %2F.",
    )


def _holding(session_id: str) -> Statement:
    return Statement("SELECT pg_try_advisory_lock(?) AS ok", [_key(session_id)])


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
