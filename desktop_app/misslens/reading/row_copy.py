"""Copies a table's rows to a CSV or Parquet file, cell for cell, with further columns after their own."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from misslens.core.row_work import visits_rows
from misslens.reading.engine.database import file_literal, sql_identifier, sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT
from misslens.reading.formats.opening import is_parquet
from misslens.reading.joining.joins import LISTED_COLUMN_NAME
from misslens.reading.loading import LoadedData

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".csv", ".parquet")

_SEPARATORS = (",", ";", "\t", "|")


class AddedColumn(NamedTuple):
    """A text for each row of the table. An empty one is written as no value."""

    name: str
    texts: "pd.Categorical"
    otherwise: str | None = None
    """The column whose cell is taken where there is no text, and whose type is kept if the texts fit it."""


class _Selected(NamedTuple):
    """A column of the file to be written."""

    name: str
    sql: str


@visits_rows
def copy_rows(loaded: LoadedData, added: Sequence[AddedColumn], path: Path, suffix: str) -> None:
    """DuckDB streams the rows, so no copy of them is made in memory."""
    import pandas as pd

    table = loaded.table
    frame = pd.DataFrame({f"a{place}": column.texts for place, column in enumerate(added)})
    own_columns = _own_columns(loaded)
    needed = {*own_columns, *(table.find_column(column.otherwise) for column in added if column.otherwise)}
    rows = f"{table.hold(needed)} POSITIONAL JOIN added"
    if suffix == ".csv":
        query, options = _as_csv(table, own_columns, added, rows)
    else:
        query = _as_parquet(loaded, own_columns, added, rows)
        options = "FORMAT parquet"
    target = sql_literal(str(path.absolute()))
    table.database.run(f"COPY ({query}) TO {target} ({options}, USE_TMP_FILE false)", added=frame)
    table.signatures.check()


def _own_columns(loaded: LoadedData) -> list[int]:
    """Those that a file holds, without the join's note of which rows the labels file lists."""
    table = loaded.table
    joined = loaded.opened.joined
    columns = table.written_columns
    if joined is None or joined.is_by_row or loaded.settings.label == LISTED_COLUMN_NAME:
        return columns
    return [column for column in columns if table.names[column] != LISTED_COLUMN_NAME]


def _added_sql(table: Table, place: int, column: AddedColumn, sql_type: str) -> str:
    text = f"CAST(nullif(CAST(a{place} AS VARCHAR), '') AS {sql_type})"
    if column.otherwise is None:
        return text
    return f"CASE WHEN a{place} IS NULL THEN CAST(c{table.find_column(column.otherwise)} AS {sql_type}) ELSE {text} END"


def _as_csv(table: Table, own_columns: Sequence[int], added: Sequence[AddedColumn], rows: str) -> tuple[str, str]:
    """The header goes in as a row, because DuckDB would rename columns whose names repeat."""
    blank_names = table.unnamed_columns if len(table.unnamed_columns) < len(own_columns) else frozenset()
    names = ["" if column in blank_names else table.name_in_file(column) for column in own_columns]
    names += [column.name for column in added]
    header = ", ".join(f"{sql_literal(name) if name else 'NULL'} AS h{place}" for place, name in enumerate(names))
    cells = [f"nullif({table.text_sql(column)}, '')" for column in own_columns]
    cells += [_added_sql(table, place, column, TEXT) for place, column in enumerate(added)]
    # Beside semicolons a comma is a decimal mark, so the separator stays too.
    separator = table.separator if table.separator in _SEPARATORS else ","
    options = f"FORMAT csv, HEADER false, COMPRESSION none, DELIMITER {sql_literal(separator)}"
    return f"SELECT {header} UNION ALL SELECT {', '.join(cells)} FROM {rows}", options


def _as_parquet(loaded: LoadedData, own_columns: Sequence[int], added: Sequence[AddedColumn], rows: str) -> str:
    table = loaded.table
    new_columns = [
        _Selected(column.name, _added_sql(table, place, column, _type_for(table, column)))
        for place, column in enumerate(added)
    ]
    if loaded.path is not None and loaded.opened.joined is None and is_parquet(loaded.path):
        # Read again from the file, its structs stay whole.
        source = f"read_parquet({file_literal(loaded.path)}, hive_partitioning = false)"
        return f"FROM {source} POSITIONAL JOIN (SELECT {_select_list(new_columns)} FROM {rows})"
    own = [_Selected(table.name_in_file(column), _in_first_type(loaded, column)) for column in own_columns]
    return f"SELECT {_select_list([*own, *new_columns])} FROM {rows}"


def _select_list(columns: Sequence[_Selected]) -> str:
    return ", ".join(f"{column.sql} AS {sql_identifier(column.name)}" for column in columns)


def _type_for(table: Table, column: AddedColumn) -> str:
    if column.otherwise is None:
        return TEXT
    sql_type = table.types[table.find_column(column.otherwise)]
    casts = [f"TRY_CAST({sql_literal(text)} AS {sql_type}) IS NOT NULL" for text in column.texts.categories if text]
    return sql_type if table.database.scalar(f"SELECT list_bool_and([true, {', '.join(casts)}])") else TEXT


def _in_first_type(loaded: LoadedData, column: int) -> str:
    """A join turns the ids into text. They get their type back, unless an id of the labels file does not fit it."""
    scores = loaded.inputs.scores(loaded.settings)
    table = loaded.table
    if loaded.opened.joined is None or table.names[column] not in loaded.settings.id:
        return f"c{column}"
    typed = f"TRY_CAST(c{column} AS {scores.types[scores.find_column(table.names[column])]})"
    misfits = f"SELECT count(*) FROM {table.hold([column])} WHERE CAST({typed} AS VARCHAR) IS DISTINCT FROM c{column}"
    return f"c{column}" if table.database.scalar(misfits) else typed
