"""One read-only transaction on a PostgreSQL server: the only code of MissLens that opens a connection."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

import psycopg
from psycopg import errors
from psycopg.pq import TransactionStatus

from misslens.core.addresses import Login
from misslens.core.errors import InputError
from misslens.reading.warehouse.waiting import awaited

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CANCEL = 3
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
_ONE_STATE = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
# They end with the transaction, so a pooled or a borrowed connection goes back as it came.
_SETTINGS = """
    SET LOCAL transaction_read_only = on;
    SET LOCAL client_encoding = 'UTF8';
    SET LOCAL TimeZone = 'UTC';
    SET LOCAL DateStyle = 'ISO, YMD';
    SET LOCAL extra_float_digits = 3;
    SET LOCAL standard_conforming_strings = on;
    -- Or a scan begins where the last one stopped, and the first rows differ each time.
    SET LOCAL synchronize_seqscans = off
"""
_STOP_IF_CLIENT_DIES = "SET LOCAL client_connection_check_interval = '2s'"


class Session:
    """Its queries all see the database as it was at the first. The user can cancel any of them."""

    def __init__(self, connection: psycopg.Connection[Any], server: str) -> None:
        self._connection = connection
        self._server = server

    def rows(self, query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self.plain_errors():
            return awaited(lambda: self._connection.execute(query, values).fetchall(), self._cancel)

    def write_csv(self, query: str, write: Callable[[Any], object]) -> None:
        """Text is exact for every type, and far smaller than Python's objects."""

        def copy_rows() -> None:
            with self._connection.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv)") as copy:
                for row in copy:
                    write(row)

        with self.plain_errors():
            awaited(copy_rows, self._cancel)

    def _cancel(self) -> None:
        self._connection.cancel_safe(timeout=_SECONDS_TO_CANCEL)

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            if self._connection.closed:
                raise InputError(
                    f"The connection to {self._server} was lost. Saved reviews are safe.", "Try again to reconnect."
                ) from None
            cause = f"The database at {self._server} gave up a query: {_reason_in(error)}."
            raise InputError(cause, _remedy(error)) from None


@contextmanager
def own_session(login: Login) -> Iterator[Session]:
    """Closing ends the transaction, and waits for no server."""
    try:
        connection = awaited(partial(_connect, login))
    except psycopg.Error as error:
        raise _not_connected(login.address.server, error) from None
    with closing(connection):
        yield Session(connection, login.address.server)


@contextmanager
def borrowed_session(connection: psycopg.Connection[Any]) -> Iterator[Session]:
    """On a caller's connection. Within a transaction of the caller's, it sees what that sees."""
    if connection.closed:
        raise InputError("The Ibis table's connection is closed.", "Connect again.")
    session = Session(connection, connection.info.host)
    is_idle = connection.info.transaction_status == TransactionStatus.IDLE
    with session.plain_errors(), connection.transaction(force_rollback=True):
        if is_idle:
            connection.execute(_ONE_STATE)
        connection.execute(_SETTINGS, prepare=False)
        yield session


def _connect(login: Login) -> psycopg.Connection[Any]:
    address = login.address
    connection = psycopg.connect(
        host=address.host,
        port=address.port,
        dbname=address.database or None,
        user=address.user or None,
        password=login.password or None,
        sslmode=address.sslmode or None,
        connect_timeout=_SECONDS_TO_CONNECT,
        prepare_threshold=None,
        **_CONNECTION_OPTIONS,
    )
    connection.execute(_ONE_STATE)
    connection.execute(_SETTINGS)
    # Servers before version 14, and those on Windows, cannot.
    with suppress(psycopg.DatabaseError), connection.transaction():
        connection.execute(_STOP_IF_CLIENT_DIES)
    return connection


def _not_connected(server: str, error: psycopg.Error) -> InputError:
    if isinstance(error, errors.ConnectionTimeout):
        cause = f"{server} did not answer within {_SECONDS_TO_CONNECT} seconds."
        return InputError(cause, "Check the address, and any VPN.")
    if error.pgconn is not None and error.pgconn.needs_password:
        return InputError(f"{server} asks for a password.", "Give it, or keep it in PGPASSWORD or ~/.pgpass.")
    reason = _reason_in(error)
    if "password authentication failed" in reason:
        return InputError(f"{server} did not accept the user and password.", "Check both.")
    return InputError(f"MissLens could not connect to {server}: {reason}.", "Check the address, or try again.")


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
