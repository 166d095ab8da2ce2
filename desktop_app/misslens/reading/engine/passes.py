"""Every pass over a table's files: to hold its columns in the database, or to convert them on the way."""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import duckdb

from misslens.core.arrays import Array
from misslens.core.errors import InputError
from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, error_summary
from misslens.reading.engine.derived_columns import DerivedColumns
from misslens.reading.engine.file_signatures import FileSignatures
from misslens.reading.engine.stacked_parts import StackedParts

T = TypeVar("T")
ScanCheck = Callable[[list[Array]], bool]


class _HeldColumns(NamedTuple):
    """The columns that are in the database, and the table that has them. Threads see both change at once."""

    table_name: str
    columns: frozenset[int]


class Passes:
    """Reads the files of one table, checks that they have not changed, and knows which columns are held."""

    def __init__(
        self, database: Database, name: str, stack: StackedParts, derived: DerivedColumns, signatures: FileSignatures
    ) -> None:
        self._database = database
        self._name = name
        self._stack = stack
        self._derived = derived
        self._signatures = signatures
        self._held = _HeldColumns(table_name="", columns=frozenset())
        self._hold_lock = threading.Lock()
        self._lease = database.lease()

    def holds(self, columns: Iterable[int]) -> bool:
        return self._held.columns.issuperset(columns)

    def take_as_held(self, table_name: str, columns: Iterable[int]) -> None:
        self._held = _HeldColumns(table_name, frozenset(columns))

    def hold(self, columns: Iterable[int]) -> str:
        wanted = frozenset(columns)
        if self.holds(wanted):
            return self._held.table_name
        with self._hold_lock:
            if not self.holds(wanted):
                self._read_with_retry(lambda: self._replace_held(wanted | self._held.columns))
        return self._held.table_name

    def try_to_pack(self, all_columns: range) -> None:
        """Whatever stops this, such as a full disk or an irregular line, is left to `hold`."""
        name = self._lease.name
        with self._hold_lock, suppress(duckdb.Error):
            if not self.holds(all_columns):
                self._store(self._database.packed_name(name), all_columns)
                self._database.run(f"DROP TABLE IF EXISTS memory.{name}")
                self.take_as_held(name, all_columns)

    def _replace_held(self, columns: frozenset[int]) -> None:
        self._store(self._lease.name, columns)
        self.take_as_held(self._lease.name, columns)

    def _store(self, table_name: str, columns: Iterable[int]) -> None:
        with self._database.cursor() as cursor:
            cursor.begin()
            cursor.execute(f"CREATE OR REPLACE TABLE {table_name} AS FROM {self._relation(columns)}")
            self._signatures.check()
            cursor.commit()

    def _relation(self, columns: Iterable[int], *, filter_rows: bool = True, row_count: int | None = None) -> str:
        """SQL that reads these columns from the parts: all rows, or the first `row_count`."""
        columns = list(columns)
        sources = self._stack.relation(self._derived.sources(columns), filter_rows=filter_rows)
        if row_count is not None:
            sources = f"(FROM {sources} LIMIT {row_count})"
        return self._derived.relation(columns, sources)

    def _read_with_retry(self, read: Callable[[], T]) -> T:
        """Runs a read of the files. Where the strict reader stops at an oddity, the forgiving one takes that file."""
        while True:
            try:
                self._signatures.check()
                result = read()
                self._signatures.check()
                return result
            except MemoryError:
                raise limits.out_of_memory(self._name) from None
            except duckdb.Error as error:
                report_progress()
                self._signatures.check()
                if not self._stack.reread_failing_parts(self._database):
                    reason = error_summary(error)
                    raise InputError(f"{self._name} cannot be read ({reason}). Copy or export it again.") from None

    def _scan(self, expressions: Sequence[str], columns: Iterable[int]) -> list[Array]:
        """An array for each expression, straight from the files, with any lines of bare separators still in."""

        def read() -> list[Array]:
            relation = self._relation(columns, filter_rows=False)
            return self._database.arrays(f"SELECT {numbered_list(expressions)} FROM {relation}")

        return self._read_with_retry(read)

    def scan_and_hold(
        self, expressions: Sequence[str], columns: Iterable[int], held: Sequence[int], are_rows: ScanCheck
    ) -> list[Array]:
        """As `_scan`. The same pass holds the columns `held`, if the arrays show that every line was a row."""
        name = self._lease.name
        results = [f"e{index}" for index in range(len(expressions))]
        select_list = ", ".join([*(f"c{column}" for column in held), numbered_list(expressions)])

        def read() -> None:
            relation = self._relation({*columns, *held}, filter_rows=False)
            self._database.run(f"CREATE OR REPLACE TABLE {name} AS SELECT {select_list} FROM {relation}")

        with self._hold_lock:
            if not held or self._held.columns:
                return self._scan(expressions, columns)
            self._read_with_retry(read)
            arrays = []
            # One at a time, so that only one column is ever in memory twice.
            for result in results:
                arrays += self._database.arrays(f"SELECT {result} FROM {name}")
                self._database.run(f"ALTER TABLE {name} DROP COLUMN {result}")
            if are_rows(arrays):
                self.take_as_held(name, held)
            return arrays

    def run_on_files(self, statement: Callable[[str], str], columns: Sequence[int]) -> None:
        """Runs the statement made of a relation that reads these columns straight from the files, holding none."""
        self._read_with_retry(lambda: self._database.run(statement(self._relation(columns))))

    def first_rows(self, select_list: str, columns: Sequence[int], row_count: int) -> list[tuple[Any, ...]]:
        def read() -> list[tuple[Any, ...]]:
            relation = self._held.table_name if self.holds(columns) else self._relation(columns, row_count=row_count)
            return self._database.rows(f"SELECT {select_list} FROM {relation} LIMIT {row_count}")

        return self._read_with_retry(read)


def numbered_list(expressions: Sequence[str]) -> str:
    """A select list whose results are named e0, e1 …"""
    return ", ".join(f"{expression} AS e{index}" for index, expression in enumerate(expressions))
