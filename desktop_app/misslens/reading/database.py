"""An embedded DuckDB that stays off the network, and the means to watch and stop its work."""

import itertools
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import psutil

from misslens.evaluation.arrays import Array
from misslens.evaluation.refusal import Cancelled
from misslens.reading import limits

T = TypeVar("T")


class Progress:
    """Shared between a piece of work and whoever waits for it."""

    def __init__(self) -> None:
        self.cancelled = False
        self._share: float | None = None
        self._cursor: duckdb.DuckDBPyConnection | None = None
        self._lock = threading.Condition()
        self._interrupter: threading.Thread | None = None

    def cancel(self) -> None:
        self.cancelled = True
        with self._lock:
            if self._cursor is not None and self._interrupter is None:
                self._interrupter = threading.Thread(target=self._interrupt, daemon=True)
                self._interrupter.start()

    def _interrupt(self) -> None:
        """Again and again, because DuckDB forgets an interrupt that comes just before a query starts."""
        with self._lock:
            while self._cursor is not None:
                self._cursor.interrupt()
                self._lock.wait(0.02)

    @property
    def share(self) -> float | None:
        """Of the step under way; None when that is unknown."""
        with self._lock:
            if self._cursor is None:
                return self._share
            percent = self._cursor.query_progress()
            return percent / 100 if percent > 0 else self._share

    def tick(self, share: float | None = None) -> None:
        self._share = share
        if self.cancelled:
            raise Cancelled

    def follow(self, cursor: duckdb.DuckDBPyConnection | None) -> None:
        with self._lock:
            self._cursor = cursor
            self._lock.notify_all()
        if cursor is None and self._interrupter is not None:
            self._interrupter.join()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Makes this the progress of all reading done by this thread meanwhile."""
        token = _PROGRESS.set(self)
        try:
            yield
        finally:
            _PROGRESS.reset(token)


_PROGRESS: ContextVar[Progress | None] = ContextVar("progress", default=None)


def tick(share: float | None = None) -> None:
    """Reports progress, and raises Cancelled when the work is no longer wanted."""
    if progress := _PROGRESS.get():
        progress.tick(share)


def ticking(items: Iterable[T]) -> Iterator[T]:
    """For long loops in Python."""
    for number, item in enumerate(items):
        if not number % 4096:
            tick()
        yield item


def literal(text: str) -> str:
    """Text as an SQL value. Parameters would make DuckDB build the whole result while it holds the GIL."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """DuckDB takes paths for patterns."""
    return literal("".join(f"[{mark}]" if mark in "[*?" else mark for mark in str(path.resolve())))


class Lease:
    """A name for a table and a scratch file, both of which last as long as something refers to this."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path


class Database:
    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="misslens-", ignore_cleanup_errors=True)
        self._names = itertools.count()
        self._expired = deque[tuple[str, Path]]()
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "enable_external_file_cache": False,
                "temp_directory": self._scratch.name,
                "memory_limit": f"{psutil.virtual_memory().total // 2}B",
            }
        )
        self._connection.execute("SET GLOBAL TimeZone = 'UTC'")

    def close(self) -> None:
        self._connection.close()
        self._scratch.cleanup()

    def new_name(self) -> str:
        return f"t{next(self._names)}"

    def scratch_file(self) -> Path:
        return Path(self._scratch.name) / self.new_name()

    def lease(self) -> Lease:
        self.sweep()
        path = self.scratch_file()
        lease = Lease(path.name, path)
        # A finalizer may run on any thread and in the middle of a query, so it only leaves word.
        weakref.finalize(lease, self._expired.append, (lease.name, path))
        return lease

    def sweep(self) -> None:
        """Frees what expired leases held."""
        with suppress(IndexError), self._connection.cursor() as cursor:
            while True:
                name, path = self._expired.popleft()
                cursor.execute(f"DROP TABLE IF EXISTS {name}")
                path.unlink(missing_ok=True)

    @contextmanager
    def cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A cursor for each query lets threads share the database."""
        progress = _PROGRESS.get()
        with self._connection.cursor() as cursor:
            try:
                if progress:
                    cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
                    progress.follow(cursor)
                    progress.tick()
                yield cursor
            except duckdb.OutOfMemoryException:
                raise limits.out_of_memory("The data") from None
            except duckdb.Error:
                # An interrupt surfaces under several exception types.
                tick()
                raise
            finally:
                if progress:
                    progress.follow(None)

    def run(self, sql: str, **frames: Any) -> None:
        """Keyword arguments are DataFrames that the statement may name."""
        with self.cursor() as cursor:
            for name, frame in frames.items():
                cursor.register(name, frame)
            cursor.execute(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            return cursor.execute(sql).fetchall()

    def arrays(self, sql: str) -> list[Array]:
        with self.cursor() as cursor:
            return list(cursor.sql(sql).fetchnumpy().values())

    def describe(self, relation: str) -> list[tuple[str, str]]:
        return [(row[0], row[1]) for row in self.rows(f"DESCRIBE SELECT * FROM {relation}")]
