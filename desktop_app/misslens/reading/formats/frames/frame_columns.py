"""A DataFrame's column, in a type that DuckDB reads faithfully."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from misslens.reading.engine import limits

_CELLS_PROBED = 1000


def for_duckdb(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Numbers, yes/no and times keep their type, and all else becomes text."""
    dtype = column.dtype
    if isinstance(dtype, pd.SparseDtype):
        return for_duckdb(pd.Series(np.asarray(column)))
    if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype == np.float32:
        # As text they would be widened, and 0.7 would fall below a threshold of 0.7.
        return column.astype(np.float32)
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        return for_duckdb(column.astype(dtype.newbyteorder("=")))
    if dtype.kind == "f":
        return _as_floats(column)
    if dtype.kind in "biumM":
        return column
    # DuckDB would give a column of objects the type of a sample of them.
    return as_text(column)


def _as_floats(column: "pd.Series[Any]") -> "pd.Series[Any]":
    size = getattr(column.dtype, "itemsize", 8)
    if size in (4, 8):
        return column
    return pd.Series(column.to_numpy(np.float32 if size < 4 else np.float64, na_value=np.nan))


def array_items(column: "pd.Series[Any]") -> list["pd.Series[Any]"]:
    """A column for each place, if the cells are short NumPy arrays of floats, whose text keeps only eight digits."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.StringDtype):
        return []
    first_cells = column.head(_CELLS_PROBED).dropna()
    if first_cells.empty or not all(map(_is_short_array, first_cells)):
        return []
    arrays = column.dropna()
    if not all(map(_is_short_array, arrays)):
        return []
    lengths = np.array([array.size for array in arrays])
    values = np.concatenate([array.ravel() for array in arrays])
    items = np.full((len(column), lengths.max()), np.nan, values.dtype)
    is_filled = np.zeros(items.shape, bool)
    is_filled[column.notna().to_numpy()] = np.arange(items.shape[1]) < lengths[:, None]
    items[is_filled] = values
    return [pd.Series(item) for item in items.T]


def _is_short_array(cell: object) -> bool:
    if not isinstance(cell, np.ndarray) or cell.dtype.kind != "f":
        return False
    return cell.size <= limits.COLUMNS_PER_LIST and cell.shape in ((cell.size,), (1, cell.size))


def as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    with suppress(ValueError, TypeError, NotImplementedError):
        return column.astype("str")
    return as_valid_text(column)


def as_valid_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The slow way, cell by cell, which also takes raw bytes and half an emoji."""
    cells = [None if is_missing else _cell_text(cell) for cell, is_missing in zip(column, column.isna(), strict=True)]
    return pd.Series(cells, dtype="str")


def _cell_text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell).encode(errors="replace").decode()
