"""A real PostgreSQL server on loopback, in a temporary folder. The fixture `postgres` starts it when first asked."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import pytest

HOST = "127.0.0.1"
DATABASE = "postgres"
READER = "analyst"
"""The role that may only select."""
PASSWORD = "s3cr@t:/?#&=%41+ 'é\\$(x)"
_OWNER = "owner"
_SECONDS_TO_START = 60
_SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "fsync": "off",
    "autovacuum": "off",
    "jit": "off",
    "shared_buffers": "32MB",
    "dynamic_shared_memory_type": "mmap",
    # Not UTC, so that a test notices a reliance on the server's time zone.
    "timezone": "America/New_York",
}


class PostgresServer:
    """The server, with an owner who makes the tables and a reader whom MissLens logs in as."""

    def __init__(self, programs, folder):
        self.port = _free_port()
        self.address = f"postgresql://{READER}@{HOST}:{self.port}/{DATABASE}"
        """The reader's address, without the password."""
        self.url = self.address.replace("@", f":{quote(PASSWORD, safe='')}@")
        """The reader's address, with the password."""
        self._programs = programs
        self._folder = folder
        self._process = None
        self._table_numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None

    def create(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        password_file = self._folder / "password"
        password_file.write_text(_OWNER)
        password_file.chmod(0o644)
        options = ["--no-sync", "--encoding=UTF8", "--locale=C.UTF-8", "--auth=scram-sha-256"]
        self._run("initdb", *options, f"--username={_OWNER}", f"--pwfile={password_file}").wait()
        self.start()
        self._add_reader()

    def start(self):
        import psycopg

        options = [f"--{name}={value}" for name, value in _SETTINGS.items()]
        self._process = self._run("postgres", f"--port={self.port}", *options)
        deadline = time.monotonic() + _SECONDS_TO_START
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.as_owner().close()
                return
            except psycopg.OperationalError:
                time.sleep(0.05)
        pytest.fail(f"PostgreSQL did not start:\n{(self._folder / 'log').read_text()}")

    def stop(self):
        """At once, as in a crash. `start` brings it back with its tables."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def as_owner(self):
        """A new psycopg connection that may do anything."""
        return self._connect(_OWNER, _OWNER)

    def as_reader(self):
        return self._connect(READER, PASSWORD)

    def execute(self, statement, values=None):
        """Runs SQL as the owner, and returns any rows. The reader may select from whatever it creates."""
        with self.as_owner() as connection:
            cursor = connection.execute(statement, values)
            return cursor.fetchall() if cursor.description else None

    def add_table(self, types, rows, name=None):
        """`types` has each column's SQL type by its name, and None in a row is NULL. Returns the table's name."""
        from psycopg.sql import SQL, Identifier

        name = name or f"table_{next(self._table_numbers)}"
        columns = SQL(", ").join(Identifier(column) + SQL(f" {sql_type}") for column, sql_type in types.items())
        with self.as_owner() as connection:
            connection.execute(SQL("CREATE TABLE {} ({})").format(Identifier(name), columns))
            with connection.cursor().copy(SQL("COPY {} FROM STDIN").format(Identifier(name))) as copy:
                for row in rows:
                    copy.write_row(row)
        return name

    def _connect(self, user, password):
        import psycopg

        return psycopg.connect(
            host=HOST, hostaddr=HOST, port=self.port, dbname=DATABASE, user=user, password=password, autocommit=True
        )

    def _add_reader(self):
        from psycopg.sql import SQL

        self.execute(SQL(f"CREATE ROLE {READER} LOGIN PASSWORD {{}}").format(PASSWORD))
        self.execute(f"REVOKE TEMPORARY ON DATABASE {DATABASE} FROM PUBLIC")
        self.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        self.execute(f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {READER}")
        self.execute(f"ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO {READER}")

    def _run(self, program, *options):
        command = [self._programs / program, "-D", self._folder / "data", *options]
        with (self._folder / "log").open("a") as log:
            return subprocess.Popen(command, user=self._user, cwd=self._folder, stdout=log, stderr=log)


@contextmanager
def running_postgres():
    programs = _server_programs()
    if programs is None:
        # packaging/check.py sets this where it has provided the server.
        stop = pytest.fail if os.environ.get("MISSLENS_TESTS_NEED_POSTGRES") else pytest.skip
        stop("PostgreSQL's server is not installed, or its initdb is not on the PATH")
    # Only its own user may enter pytest's temporary folder.
    with tempfile.TemporaryDirectory(prefix="postgres-test-") as folder:
        server = PostgresServer(programs, Path(folder))
        try:
            server.create()
            yield server
        finally:
            server.stop()


def _server_programs():
    """Their folder, which Debian keeps off the PATH."""
    if os.name == "nt":
        return None
    on_debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = on_debian[-1] if on_debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


def _free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]
