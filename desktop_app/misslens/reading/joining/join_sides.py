"""The rows of each file of a join, copied into the database along with their ids."""

from collections.abc import Sequence
from dataclasses import dataclass

from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.database import Lease
from misslens.reading.engine.table import Table


@dataclass(frozen=True)
class JoinSide:
    """One of the two files of a join."""

    table: Table
    id_columns: Sequence[int]
    rows: Lease
    """A table with the file's columns, each row's `id` or NULL, and `is_listed`, which is always true."""
    row_count: int

    @property
    def sql(self) -> str:
        """The `rows`, with each one's number as `place`."""
        return f"(SELECT *, rowid AS place FROM {self.rows.name})"


def copy_side(table: Table, id_columns: Sequence[int]) -> JoinSide:
    rows = table.database.lease()
    case_id = f"nullif({id_sql(table, id_columns)}, '')" if id_columns else "NULL"

    def copy_sql(relation: str) -> str:
        return f"CREATE OR REPLACE TABLE {rows.name} AS SELECT *, {case_id} AS id, true AS is_listed FROM {relation}"

    if table.holds(table.all_columns):
        table.database.run(copy_sql(table.hold(table.all_columns)))
    else:
        table.passes.run_on_files(copy_sql, table.all_columns)
    return JoinSide(table, id_columns, rows, row_count=table.database.scalar(f"SELECT count(*) FROM {rows.name}"))
