"""Send a list of statements to PostgreSQL as one message, in libpq's pipeline mode.

Psycopg's own pipeline writes each statement to the socket by itself, so a client could be frozen
between a lock and its commit. It also cannot wait in any way but its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import RaiseException, UniqueViolation, error_from_result
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

from seizu_core.settings.secrets import redact
from seizu_core.store.database import DuplicateError
from seizu_core.store.pool import BUSY_TIMEOUT_SECONDS, Rows, Statement
from seizu_core.util.errors import StoreError
from seizu_core.util.text import shorten
from seizu_core.util.waiting import THREAD, is_ready

# Limit (server): PostgreSQL undoes a transaction whose process has been silent for {} s.
SILENT_SECONDS = 20
# Limit (server): PostgreSQL stops a statement after {:minutes}. From version 17, it also stops a
# transaction.
LONGEST_SECONDS = 300
_TIME_LIMITS = {
    "statement_timeout": f"{LONGEST_SECONDS}s",
    "transaction_timeout": f"{LONGEST_SECONDS}s",
}
_SETTINGS = _TIME_LIMITS | {
    "lock_timeout": f"{BUSY_TIMEOUT_SECONDS}s",
    "idle_in_transaction_session_timeout": f"{SILENT_SECONDS}s",
    "tcp_user_timeout": f"{SILENT_SECONDS}s",  # This is for a client that stops reading a result.
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "3",
    "tcp_keepalives_count": "3",
    "default_transaction_isolation": "read committed",
}
_ADVICE_BY_SQLSTATE = {
    "53100": "Free some space on PostgreSQL's disk, and try again.",
    "25006": "Name a server and a role that may write in SEIZU_DATABASE_URL, not a replica.",
    "25P03": "This process was suspended, so its last change was undone. Try again.",
    "23503": "Someone deleted what this belongs to meanwhile.",
    "40P01": "Another process was changing the same things, so this was undone. Try again.",
    "55P03": "Another process is changing the same thing. Try again, or end that process.",
    "XX001": "Restore the database from a backup.",
    "XX002": "Rebuild its indexes with REINDEX DATABASE.",
}


class PostgresConnection:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self._name = name
        with translated_errors(name):
            self._connection = THREAD.waiter.call(partial(psycopg.connect, **options))
        self._libpq = self._connection.pgconn
        self._libpq.enter_pipeline_mode()
        self._adapter = Transformer(self._connection)
        self._patience: float | None = LONGEST_SECONDS + SILENT_SECONDS
        self.run([_setting(_SETTINGS)])

    def run(self, statements: Sequence[Statement], ending: Sequence[Statement] = ()) -> list[Rows]:
        with translated_errors(self._name):
            results: list[PGresult] = []
            try:
                self._send(statements, ending)
                self._receive(results)
            except BaseException as error:
                self.close()  # Nobody knows what it has sent, or has yet to read.
                if isinstance(error, psycopg.Error):
                    _raise_failure(results, [*statements, *ending])  # It may say why.
                raise
            _raise_failure(results, [*statements, *ending])
            return [*map(self._rows, results)]

    @contextmanager
    def with_no_time_limit(self) -> Iterator[None]:
        self.run([_setting(dict.fromkeys(_TIME_LIMITS, "0"))])
        usual, self._patience = self._patience, None
        try:
            yield
        finally:
            self._patience = usual
            with suppress(StoreError):  # It is lost then.
                self.run([_setting(_TIME_LIMITS)])

    def is_usable(self) -> bool:
        if self._connection.closed or self._libpq.transaction_status != TransactionStatus.IDLE:
            return False
        return not is_ready(self._libpq.socket, 0)  # It has input only if the server has hung up.

    def close(self) -> None:
        self._connection.close()

    def _send(self, statements: Sequence[Statement], ending: Sequence[Statement]) -> None:
        for statement in statements:
            self._put(statement)
        if ending:
            self._flush()  # libpq writes whenever its buffer is full, which would split the ending.
        for statement in ending:
            self._put(statement)
        self._libpq.pipeline_sync()
        self._flush()

    def _put(self, statement: Statement) -> None:
        sql = f"SELECT seizu_require({statement.sql})" if statement.refusal else statement.sql
        adapter, params = self._adapter, statement.params
        values = adapter.dump_sequence(params, [PyFormat.AUTO] * len(params))
        self._libpq.send_query_params(_numbered(sql), values, adapter.types, adapter.formats)

    def _flush(self) -> None:
        while self._libpq.flush():
            THREAD.waiter.for_socket(self._libpq.socket, self._patience, or_writable=True)
            self._libpq.consume_input()

    def _receive(self, results: list[PGresult]) -> None:
        while True:
            while self._libpq.is_busy():
                THREAD.waiter.for_socket(self._libpq.socket, self._patience)
                self._libpq.consume_input()
            if (result := self._libpq.get_result()) is None:  # One statement's results end here.
                if self._connection.closed:
                    raise psycopg.OperationalError("the connection was lost")
            elif result.status == ExecStatus.PIPELINE_SYNC:
                return
            else:
                results.append(result)

    def _rows(self, result: PGresult) -> Rows:
        if not result.ntuples:
            return []
        names = [(result.fname(column) or b"").decode() for column in range(result.nfields)]
        self._adapter.set_pgresult(result)
        rows = self._adapter.load_rows(0, result.ntuples, tuple)
        self._adapter.set_pgresult(None)
        return [dict(zip(names, row, strict=True)) for row in rows]


@contextmanager
def translated_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (psycopg.Error, TimeoutError) as error:
        # Only the first line: the rest may quote the values of a row.
        cause = shorten(redact(str(error).partition("\n")[0]), 300).rstrip(".")
        kind = DuplicateError if isinstance(error, UniqueViolation) else StoreError
        raise kind(
            f"Cannot use the database {name}: {cause or 'it does not answer'}.",
            hint=_ADVICE_BY_SQLSTATE.get(getattr(error, "sqlstate", None) or "")
            or "Check that PostgreSQL is running, and SEIZU_DATABASE_URL.",
        ) from None


def _raise_failure(results: Sequence[PGresult], statements: Sequence[Statement]) -> None:
    for result, statement in zip(results, statements, strict=False):
        if result.status == ExecStatus.FATAL_ERROR:
            error = error_from_result(result)
            is_refusal = isinstance(error, RaiseException)
            raise statement.refusal if statement.refusal and is_refusal else error


def _setting(values: Mapping[str, str]) -> Statement:
    """Return the statement that sets those of these settings which the server has."""
    sql = """SELECT set_config(name, value, false)
        FROM unnest(CAST(? AS TEXT[]), CAST(? AS TEXT[])) AS wanted (name, value)
        WHERE current_setting(name, true) IS NOT NULL"""
    return Statement(sql, [[*values], [*values.values()]])


def _numbered(sql: str) -> bytes:
    # The columns' collation is "C", and both sides of a comparison must fold case alike.
    first, *rest = sql.replace("lower(?)", 'lower(? COLLATE "C")').split("?")
    return (first + "".join(f"${n}{part}" for n, part in enumerate(rest, start=1))).encode()
