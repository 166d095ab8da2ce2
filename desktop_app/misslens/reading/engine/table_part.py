"""One file's rows as an SQL relation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, Lease
from misslens.reading.engine.sheet_rows import SheetRows

TEXT = "VARCHAR"
SHEET = "sheet"
"""The origin of a column that came from a workbook."""

_CELLS_PER_BATCH = 150_000
_MIN_CELLS_PER_ROW = 3
"""Narrower rows count as this wide, so that a batch of them is not long enough to delay cancelling."""

TextRow = Sequence[str | None]


@dataclass(frozen=True)
class TablePart:
    """The columns of one file, and the SQL that yields its rows."""

    names: tuple[str, ...]
    types: tuple[str, ...]
    sql: str
    """A relation whose columns are c0, c1 …, so that no user's name needs quoting."""
    size: int = 0
    """Bytes that each scan must read; 0 once the rows are in the database."""
    row_filter: str = "true"
    """False for lines of bare separators and repeated headers. It reads every column, so quick scans leave it out."""
    reread: Callable[[], "TablePart"] | None = None
    """Reads the file with the slow, forgiving reader, for when DuckDB's strict one fails."""
    notes: tuple[str, ...] = ()
    separator: str = ""
    encoding: str | None = None
    """The text encoding that the file was read in; None for a format that is not text."""
    sheets: tuple[str, ...] = ()
    sheet_rows: tuple[SheetRows, ...] = ()
    empty_lines: tuple[int, ...] = ()
    """For a text file of one column that is paired by row: how many rows come before each of its empty lines."""
    origins: tuple[str, ...] = ()
    """For a table joined from several files: each column's separator, or SHEET."""
    derived_columns: frozenset[int] = frozenset()
    """The columns that no file holds: a folder's file name and, in a joined table, the items of lists."""
    names_in_file: tuple[tuple[str, str], ...] = ()
    """For a joined table: each column that is read under another name, with the name that its file gives it."""
    file_column: int | None = None
    leases: tuple[Lease, ...] = ()
    """These keep alive the tables and scratch files that `sql` names."""

    @property
    def is_stored(self) -> bool:
        """Whether the rows are in a table of the database, and not read from a file at each scan."""
        return self.sql.isidentifier()


def store_rows(database: Database, name: str, column_names: Sequence[str], rows: Iterable[TextRow]) -> TablePart:
    """Puts rows of text into the database. `column_names` may grow as the rows are read; short rows are padded."""
    lease = database.lease()
    width = max(1, len(column_names))
    definitions = ", ".join(f"c{column} {TEXT}" for column in range(width))
    database.run(f"CREATE TABLE {lease.name} ({definitions})")

    remaining_rows = iter(rows)
    row_count = 0
    while True:
        report_progress()
        batch_size = 1 + _CELLS_PER_BATCH // max(width, len(column_names), _MIN_CELLS_PER_ROW)
        batch = list(islice(remaining_rows, batch_size))
        limits.check_columns(name, len(column_names))
        while width < len(column_names):
            database.run(f"ALTER TABLE {lease.name} ADD COLUMN c{width} {TEXT}")
            width += 1
        if not batch:
            break
        row_count += len(batch)
        limits.check_memory(name, row_count)
        _insert_batch(database, lease.name, batch, width)
    return TablePart(names=tuple(column_names), types=(TEXT,) * len(column_names), sql=lease.name, leases=(lease,))


def _insert_batch(database: Database, table_name: str, batch: list[TextRow], width: int) -> None:
    import pandas as pd

    full_rows = [row if len(row) == width else _padded(row, width) for row in batch]
    database.run(f"INSERT INTO {table_name} SELECT * FROM batch", batch=pd.DataFrame(full_rows, dtype=object))


def _padded(row: TextRow, width: int) -> TextRow:
    padding = [None] * (width - len(row))
    return [*row, *padding]
