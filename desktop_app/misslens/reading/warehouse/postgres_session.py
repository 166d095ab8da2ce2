"""One read-only transaction on a PostgreSQL server: the only code of MissLens that opens a connection."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg import errors

from misslens.core.addresses import Login
from misslens.core.errors import InputError
from misslens.core.progress import report_progress

Result = TypeVar("Result")

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CANCEL = 3
_SECONDS_BETWEEN_CHECKS = 0.05
_CONNECTION_OPTIONS: dict[str, Any] = {
    # Stated, so that PGHOSTADDR or a service file cannot lead elsewhere.
    "hostaddr": "",
    "application_name": "MissLens",
    "client_encoding": "UTF8",
    # A server that falls silent is given up after about a minute, however long its queries take.
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "keepalives_count": 3,
}
# They end with the transaction, so a pooled connection goes back as it came.
_BEGIN = """
    BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL TimeZone = 'UTC';
    SET LOCAL DateStyle = 'ISO, YMD';
    SET LOCAL extra_float_digits = 3;
    SET LOCAL standard_conforming_strings = on
"""
_STOP_IF_CLIENT_DIES = "SAVEPOINT trial; SET LOCAL client_connection_check_interval = '2s'"


class Session:
    """Its queries all see the database as it was at the first. The user can cancel any of them."""

    def __init__(self, login: Login) -> None:
        self._login = login
        try:
            self._connection = _awaited(self._connect)
        except psycopg.Error as error:
            raise self._not_connected(error) from None

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self._plain_errors():
            return _awaited(lambda: self._connection.execute(query, values).fetchall(), self._stop)

    def write_csv(self, query: str, write: Callable[[Any], object]) -> None:
        """Text is exact for every type, and far smaller than Python's objects."""

        def copy_rows() -> None:
            with self._connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv)") as copy:
                for row in copy:
                    write(row)

        with self._plain_errors():
            _awaited(copy_rows, self._stop)

    def _connect(self) -> psycopg.Connection[Any]:
        address = self._login.address
        connection = psycopg.connect(
            host=address.host,
            port=address.port,
            dbname=address.database or None,
            user=address.user or None,
            password=self._login.password or None,
            sslmode=address.sslmode or None,
            connect_timeout=_SECONDS_TO_CONNECT,
            autocommit=True,
            prepare_threshold=None,
            **_CONNECTION_OPTIONS,
        )
        connection.execute(_BEGIN)
        try:
            connection.execute(_STOP_IF_CLIENT_DIES)
        except psycopg.DatabaseError:
            # Servers before version 14, and those on Windows, cannot.
            connection.execute("ROLLBACK TO trial")
        return connection

    def _stop(self, running: Future[Any]) -> None:
        """Asks again, because a server forgets a request that comes just before the query."""
        with suppress(psycopg.Error):
            for _attempt in range(_SECONDS_TO_CANCEL):
                self._connection.cancel_safe(timeout=_SECONDS_TO_CANCEL)
                if wait([running], timeout=1).done:
                    return

    def _not_connected(self, error: psycopg.Error) -> InputError:
        server = self._login.address.server
        if isinstance(error, errors.ConnectionTimeout):
            return InputError(
                f"{server} did not answer within {_SECONDS_TO_CONNECT} seconds.", "Check the address, and any VPN."
            )
        if error.pgconn is not None and error.pgconn.needs_password:
            return InputError(f"{server} asks for a password.", "Give it, or keep it in PGPASSWORD or ~/.pgpass.")
        reason = _reason_in(error)
        if "password authentication failed" in reason:
            return InputError(f"{server} did not accept the user and password.", "Check both.")
        return InputError(f"MissLens could not connect to {server}: {reason}.", "Check the address.")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        server = self._login.address.server
        try:
            yield
        except psycopg.Error as error:
            if self._connection.broken:
                raise InputError(
                    f"The connection to {server} was lost. Saved reviews are safe.", "Try again to reconnect."
                ) from None
            raise InputError(f"The database at {server} stopped: {_reason_in(error)}.", _remedy(error)) from None


def _reason_in(error: psycopg.Error) -> str:
    """The server's own words, or the end of libpq's first line."""
    first_line = str(error).partition("\n")[0]
    reason = error.diag.message_primary or first_line.rpartition("failed: ")[2]
    return reason.removeprefix("FATAL:").strip().rstrip(".")


def _remedy(error: psycopg.Error) -> str:
    if isinstance(error, errors.InsufficientPrivilege):
        return "Ask its owner for the right to select from it."
    if isinstance(error, errors.UndefinedTable | errors.UndefinedColumn):
        return "The table has changed. Open it again."
    if isinstance(error, errors.QueryCanceled):
        return "Filter the rows, or ask for a longer statement_timeout."
    return ""


def _awaited(work: Callable[[], Result], stop: Callable[[Future[Result]], None] | None = None) -> Result:
    """Waits for the server on a thread of its own, so that neither Cancel nor Ctrl+C has to."""
    running: Future[Result] = Future()

    def do_work() -> None:
        try:
            running.set_result(work())
        except Exception as error:
            running.set_exception(error)

    report_progress()
    threading.Thread(target=do_work, name="database", daemon=True).start()
    try:
        while not wait([running], timeout=_SECONDS_BETWEEN_CHECKS).done:
            report_progress()
    except BaseException:
        if stop is not None:
            stop(running)
        raise
    return running.result()
