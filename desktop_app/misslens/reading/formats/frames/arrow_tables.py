"""A polars or Arrow table as a pandas DataFrame. DuckDB reads Arrow's stream, so neither library is imported."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import duckdb

from misslens.core.errors import InputError
from misslens.reading.engine.database import Database, error_summary, sql_literal

if TYPE_CHECKING:
    import pandas as pd

_MOST_DIGITS_OF_BIGINT = 18
_ODD_POLARS_TYPE = re.compile(r"(?<!')\b(Null|Object|U?Int128)\b(?!')")


@runtime_checkable
class ArrowTable(Protocol):
    """Any table that offers Arrow's C stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class _BareStream:
    """Hides the table's class. DuckDB would import pyarrow for a class that it knows."""

    def __init__(self, table: ArrowTable) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)


class _Column(NamedTuple):
    """A column or a struct's field, with the SQL that selects it."""

    name: str
    sql: str


def arrow_as_frame(table: ArrowTable) -> "pd.DataFrame":
    """As in a Parquet file, a struct's fields become columns such as `alert.score`."""
    table = _with_odd_columns_as_text(table)
    database = Database()
    try:
        with database.cursor() as cursor:
            relation = cursor.from_arrow(_BareStream(table))
            columns: list[_Column] = []
            for place, name in enumerate(_written_names(table, relation.columns)):
                columns.extend(_flattened(_Column(name, f"#{place + 1}"), relation.types[place]))
            select_list = ", ".join(f"{column.sql} AS c{place}" for place, column in enumerate(columns))
            frame: pd.DataFrame = relation.project(select_list).df()
    except duckdb.Error as error:
        raise InputError(f"The table cannot be read ({error_summary(error)}).", "Convert it to pandas.") from None
    finally:
        database.close()
    return frame.set_axis([column.name for column in columns], axis="columns")


def _with_odd_columns_as_text(table: Any) -> Any:
    """These types of polars do not survive the stream."""
    if not hasattr(type(table), "get_columns"):
        return table
    for column in table.get_columns():
        if _ODD_POLARS_TYPE.search(str(column.dtype)):
            texts = [None if cell is None else str(cell) for cell in column.to_list()]
            table = table.with_columns(type(column)(column.name, texts, dtype=str))
    return table


def _written_names(table: Any, names_in_duckdb: list[str]) -> list[str]:
    """DuckDB renames a column whose name differs from another only in case."""
    schema = table.schema if hasattr(type(table), "schema") else None
    names = getattr(schema, "names", names_in_duckdb)
    return list(names() if callable(names) else names)


def _flattened(column: _Column, sql_type: Any) -> Iterator[_Column]:
    if sql_type.id == "struct":
        for name, field_type in sql_type.children:
            field = _Column(f"{column.name}.{name}", f"struct_extract({column.sql}, {sql_literal(name)})")
            yield from _flattened(field, field_type)
        return
    yield column._replace(sql=_without_loss(column.sql, sql_type))


def _without_loss(sql: str, sql_type: Any) -> str:
    """pandas would get floats, in which two long ids are one."""
    if sql_type.id in ("hugeint", "uhugeint"):
        return f"CAST({sql} AS VARCHAR)"
    if sql_type.id != "decimal":
        return sql
    shape = dict(sql_type.children)
    if shape["scale"]:
        return sql
    whole_type = "BIGINT" if shape["precision"] <= _MOST_DIGITS_OF_BIGINT else "VARCHAR"
    return f"CAST({sql} AS {whole_type})"
