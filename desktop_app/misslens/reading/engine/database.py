"""An embedded DuckDB that stays off the network, and the means to watch and stop its work."""

import itertools
import re
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import psutil

from misslens.core.arrays import Array
from misslens.core.progress import current_progress, report_progress
from misslens.reading.engine import limits
from misslens.temporary_files import scratch_folder

_PACKED = "packed"
"""The database of packed tables. DuckDB compresses a table as it is made only if that is in a file."""
_WILDCARD = re.compile(r"[\[*]|(?<!^\\\\)\?")
"""The question mark that begins a long path on Windows is none."""


def sql_literal(text: str) -> str:
    """Text as an SQL value. Parameters would make DuckDB build the whole result while it holds the GIL."""
    escaped = text.replace("'", "''").replace("\0", "' || chr(0) || '")
    return f"'{escaped}'"


def sql_identifier(name: str) -> str:
    escaped = name.replace('"', '""')
    return f'"{escaped}"'


def file_literal(path: Path) -> str:
    """A path as an SQL value. DuckDB takes paths for glob patterns, so wildcards are escaped."""
    escaped = _WILDCARD.sub(r"[\g<0>]", str(path.resolve()))
    return sql_literal(escaped)


def error_summary(error: duckdb.Error) -> str:
    """The first line of DuckDB's message. The rest quotes SQL, which means nothing to the analyst."""
    return str(error).splitlines()[0]


class DatabaseClosed(Exception):
    """A table was asked for after its analysis was closed."""


class ColumnSchema(NamedTuple):
    """The name and the SQL type of a relation's column."""

    name: str
    sql_type: str


@dataclass(frozen=True)
class Lease:
    """A table name and a scratch file, both of which last as long as something refers to this object."""

    name: str
    path: Path


class Database:
    """An in-memory DuckDB with a scratch folder of its own. Threads may share it."""

    def __init__(self) -> None:
        self._scratch = scratch_folder()
        self._is_closed = False
        self._has_packed_tables = False
        self._name_numbers = itertools.count()
        self._expired_paths: deque[Path] = deque()
        half_of_memory = psutil.virtual_memory().total // 2
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "enable_external_file_cache": False,
                # It turns a long IN list into a join, after which a large table's rows come back in any order.
                "disabled_optimizers": "in_clause",
                "temp_directory": self._scratch.name,
                "memory_limit": f"{half_of_memory}B",
            }
        )
        self._connection.execute("SET GLOBAL TimeZone = 'UTC'")

    def close(self) -> None:
        self._is_closed = True
        self._connection.close()
        self._scratch.cleanup()

    def _new_cursor(self) -> duckdb.DuckDBPyConnection:
        if self._is_closed:
            raise DatabaseClosed
        cursor = self._connection.cursor()
        if self._has_packed_tables:
            cursor.execute(f"SET search_path = 'memory.main,{_PACKED}.main'")
        return cursor

    def packed_name(self, name: str) -> str:
        """The name under which to make a table that takes a fifth of the memory, and three times as long to make.

        The bare name finds it, once no other table has that name.
        """
        path = sql_literal(str(Path(self._scratch.name) / _PACKED))
        self.run(f"ATTACH IF NOT EXISTS {path} AS {_PACKED} (STORAGE_VERSION 'latest', RECOVERY_MODE no_wal_writes)")
        self._has_packed_tables = True
        return f"{_PACKED}.{name}"

    def new_name(self) -> str:
        return f"t{next(self._name_numbers)}"

    def scratch_file(self) -> Path:
        return Path(self._scratch.name) / self.new_name()

    def lease(self) -> Lease:
        self.free_expired_leases()
        path = self.scratch_file()
        lease = Lease(name=path.name, path=path)
        # A finalizer may run on any thread and in the middle of a query, so it only queues the work.
        weakref.finalize(lease, self._expired_paths.append, path)
        return lease

    def free_expired_leases(self) -> None:
        """Drops the tables and deletes the files of expired leases."""
        # Another thread may empty the queue between a test and a pop, so the pop itself is the test.
        with suppress(IndexError), self._new_cursor() as cursor:
            while True:
                path = self._expired_paths.popleft()
                cursor.execute(f"DROP TABLE IF EXISTS {path.name}")
                path.unlink(missing_ok=True)

    @contextmanager
    def cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A cursor that reports its progress and can be cancelled. One for each query lets threads share the data."""
        progress = current_progress()
        with self._new_cursor() as cursor:
            try:
                if progress:
                    cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
                    progress.follow(cursor)
                    progress.report()
                yield cursor
            except duckdb.OutOfMemoryException:
                raise limits.out_of_memory("The data") from None
            except duckdb.Error:
                # An interrupt surfaces under several exception types. This raises Cancelled if it was one.
                report_progress()
                raise
            finally:
                if progress:
                    progress.follow(None)

    def run(self, sql: str, **frames: Any) -> None:
        """Runs a statement. Keyword arguments are DataFrames that it may name."""
        with self.cursor() as cursor:
            for name, frame in frames.items():
                cursor.register(name, frame)
            cursor.execute(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            return cursor.execute(sql).fetchall()

    def scalar(self, sql: str) -> Any:
        """The first column of the query's first row."""
        return self.rows(sql)[0][0]

    def arrays(self, sql: str) -> list[Array]:
        """One array for each column of the query's result."""
        with self.cursor() as cursor:
            return list(cursor.sql(sql).fetchnumpy().values())

    def describe(self, relation: str) -> list[ColumnSchema]:
        description = self.rows(f"DESCRIBE SELECT * FROM {relation}")
        return [ColumnSchema(name=row[0], sql_type=row[1]) for row in description]
