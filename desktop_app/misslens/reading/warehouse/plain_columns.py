"""An engine's columns in types that can be grouped, compared and fetched."""

from collections.abc import Iterator, Sequence

from ibis.expr import types as ir

from misslens.core.errors import InputError
from misslens.reading.engine import limits


def with_plain_columns(table: ir.Table, name: str) -> ir.Table:
    """As in a Parquet file, a struct's fields become columns such as `alert.score`. JSON and the like become text."""
    columns: dict[str, ir.Value] = {}
    for column in table.columns:
        for flat_name, value in _flattened(column, table[column]):
            if flat_name in columns:
                raise InputError(f"{name} has several columns named {flat_name}.", "Rename all but one.")
            columns[flat_name] = value
    limits.check_columns(name, len(columns))
    return table.select([value.name(flat_name) for flat_name, value in columns.items()])


def _flattened(name: str, value: ir.Value) -> Iterator[tuple[str, ir.Value]]:
    kind = value.type()
    if kind.is_struct():
        for field in kind.names:
            yield from _flattened(f"{name}.{field}", value[field])
        return
    is_scalar = kind.is_boolean() or kind.is_numeric() or kind.is_string() or kind.is_binary()
    is_time = kind.is_date() or kind.is_time() or kind.is_timestamp()
    yield name, value if is_scalar or is_time or kind.is_array() else value.cast("string")


def named(table: ir.Table, names: Sequence[str]) -> ir.Table:
    """With the names that the settings use. Two that differ only in outer spaces stay as they are."""
    if tuple(names) == table.columns or len(set(names)) < len(names):
        return table
    return table.select([table[column].name(name) for column, name in zip(table.columns, names, strict=True)])


def numbered(table: ir.Table) -> ir.Table:
    """With the columns c0, c1 …, since an engine may cut a long name short or fold its case."""
    return named(table, [f"c{place}" for place in range(len(table.columns))])
