"""A pandas DataFrame as a table."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from misslens.core.errors import InputError
from misslens.core.formatting import quoted
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, error_summary, sql_identifier, sql_literal
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TablePart
from misslens.reading.formats.lists.list_columns import with_list_columns

if TYPE_CHECKING:
    import pandas as pd

_NAME = "the DataFrame"


def frame_table(database: Database, frame: "pd.DataFrame") -> Table:
    """Copies the frame into the database, so later changes to it do not show. A named index becomes a column."""
    limits.check_columns("The DataFrame", len(frame.columns))
    frame = with_index_as_columns(frame)
    names = [str(name).encode(errors="replace").decode() for name in frame.columns]
    if not names:
        raise InputError("The DataFrame has no columns.")
    columns = _columns_of(frame)
    items = _array_items_by_name(names, columns)
    part = store_columns(database, _NAME, [*names, *items], [*columns, *items.values()])
    part = replace(part, derived_columns=frozenset(range(len(names), len(part.names))))
    return with_list_columns(Table(database, _NAME, [part]))


def write_parquet(frame: "pd.DataFrame", path: Path) -> None:
    """Writes a file that is read as the frame itself would be."""
    with closing(Database()) as database:
        table = frame_table(database, frame)
        folded_names = [name.lower() for name in table.names]
        for name in table.names:
            # DuckDB would rename one of them, and a setting could then get the other.
            if folded_names.count(name.lower()) > 1:
                raise InputError(f"The DataFrame has several columns named {quoted(name)}.", "Rename all but one.")
        select_list = ", ".join(f"c{column} AS {sql_identifier(name)}" for column, name in enumerate(table.names))
        rows = f"SELECT {select_list} FROM {table.hold(table.all_columns)}"
        try:
            database.run(f"COPY ({rows}) TO {sql_literal(str(path))} (FORMAT parquet)")
        except duckdb.Error as error:
            raise InputError(f"The DataFrame cannot be copied to {path.parent} ({error_summary(error)}).") from None


def store_columns(
    database: Database, name: str, names: Sequence[str], columns: Sequence["pd.Series[Any]"]
) -> TablePart:
    """Copies columns of one length into the database."""
    from misslens.reading.formats.frames.frame_columns import as_valid_text, for_duckdb

    lease = database.lease()
    create = f"CREATE TABLE {lease.name} AS SELECT * FROM frame"
    columns = [for_duckdb(column) for column in columns]
    try:
        database.run(create, frame=_numbered_frame(columns))
    except (duckdb.Error, UnicodeError, RuntimeError):
        columns = [column if _can_be_copied(database, column) else as_valid_text(column) for column in columns]
        try:
            database.run(create, frame=_numbered_frame(columns))
        except duckdb.Error as error:
            raise InputError(f"A column of {name} cannot be read ({error_summary(error)}). Leave it out.") from None
    types = tuple(column.sql_type for column in database.describe(lease.name))
    return TablePart(names=tuple(names), types=types, sql=lease.name, leases=(lease,))


def frame_fingerprint(frame: "pd.DataFrame") -> str:
    """Projects are named after it, so a change in how it is computed would lose their reviews."""
    import pandas as pd

    from misslens.reading.formats.frames.frame_columns import as_valid_text

    try:
        object_columns = [name for name, dtype in frame.dtypes.items() if dtype == "object"]
        row_hashes = pd.util.hash_pandas_object(frame.astype(dict.fromkeys(object_columns, str)), index=False)
    except (ValueError, TypeError, LookupError, NotImplementedError):
        texts = _numbered_frame([as_valid_text(column) for column in _columns_of(frame)])
        row_hashes = pd.util.hash_pandas_object(texts, index=False)
    digest = hashlib.sha256(row_hashes.to_numpy().tobytes())
    digest.update(repr(list(frame.columns)).encode())
    return digest.hexdigest()


def with_index_as_columns(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Only if the index has a name that no column has. A level that a column repeats is left out."""
    column_names = list(frame.columns)
    levels = [level for level, name in enumerate(frame.index.names) if name is None or name not in column_names]
    if all(frame.index.names[level] is None for level in levels):
        return frame
    repeated_levels = [level for level in range(frame.index.nlevels) if level not in levels]
    return frame.droplevel([*repeated_levels]).reset_index(allow_duplicates=True)


def _array_items_by_name(names: list[str], columns: list["pd.Series[Any]"]) -> dict[str, "pd.Series[Any]"]:
    from misslens.reading.formats.frames.frame_columns import array_items

    items: dict[str, pd.Series[Any]] = {}
    for name, column in zip(names, columns, strict=True):
        new_items = {f"{name.strip()}[{place}]": item for place, item in enumerate(array_items(column))}
        has_room = len(items) + len(new_items) <= limits.LIST_COLUMNS
        if new_items and has_room and names.count(name) == 1 and new_items.keys().isdisjoint(names):
            items |= new_items
    return items


def _columns_of(frame: "pd.DataFrame") -> list["pd.Series[Any]"]:
    return [column for _, column in frame.reset_index(drop=True).items()]


def _numbered_frame(columns: Sequence["pd.Series[Any]"]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({f"c{index}": column for index, column in enumerate(columns)}, copy=False)


def _can_be_copied(database: Database, column: "pd.Series[Any]") -> bool:
    try:
        database.run("SELECT max(hash(c0)) FROM frame", frame=_numbered_frame([column]))
    except (duckdb.Error, UnicodeError, RuntimeError):
        return False
    return True
