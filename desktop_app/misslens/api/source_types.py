"""Gives a report's texts the types that they have in the data, so that its tables can be joined to the data."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from misslens.core.arrays import Ints, Mask
from misslens.core.text import PADDING, name_key
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT
from misslens.reading.formats.frames.dataframes import with_index_as_columns
from misslens.reading.formats.frames.frame_columns import as_text
from misslens.reading.joining.joins import SCORES_FILE_SUFFIX
from misslens.reading.loading import LoadedData
from misslens.reading.sources import FrameSource
from misslens.review.identity.keys import CaseKeys

_WHOLE_NUMBER = r"0|-?[1-9][0-9]*"
_MISSING_WORDS = ("", "NA", "NaN", "nan", "N/A", "null", "NULL")
_DTYPES = {
    "BOOLEAN": "bool",
    "FLOAT": "float32",
    "DOUBLE": "float64",
    "DATE": "datetime64[us]",
    "TIMESTAMP": "datetime64[us]",
    "TIMESTAMP_S": "datetime64[s]",
    "TIMESTAMP_MS": "datetime64[ms]",
    "TIMESTAMP_NS": "datetime64[ns]",
    "TIMESTAMP WITH TIME ZONE": "datetime64[us, UTC]",
    "UBIGINT": "uint64",
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"), "int64"),
}


class SourceTypes:
    """The types of the columns of loaded data. Only `frame_column` works once its tables are closed."""

    def __init__(self, loaded: LoadedData) -> None:
        self._loaded = loaded

    @cached_property
    def _frame(self) -> pd.DataFrame | None:
        source = self._loaded.source
        return with_index_as_columns(source.frame) if isinstance(source, FrameSource) else None

    def frame_column(self, name: str) -> "pd.Series[Any] | None":
        """The caller's own column of this name, if the data is a DataFrame."""
        if self._frame is None:
            return None
        joined = self._loaded.opened.joined
        if joined is not None and name == joined.label:
            return None
        names = [str(written).strip() for written in self._frame.columns]
        name = name.removesuffix(SCORES_FILE_SUFFIX)
        return self._frame.iloc[:, names.index(name)] if names.count(name) == 1 else None

    def cells(self, name: str, texts: Sequence[str], rows: Ints) -> "pd.Series[Any]":
        """A source column's cells in these rows, whose texts are given."""
        column = self.frame_column(name)
        log = self._loaded.dataset.log
        is_from_log = log is not None and name in log.columns
        if column is not None and not is_from_log and self._are_in_frame(rows).all():
            return column.iloc[rows].reset_index(drop=True)
        return self.values(name, texts)

    def values(self, name: str, texts: Sequence[str]) -> "pd.Series[Any]":
        """What these texts stand for in the column of this name."""
        column = self.frame_column(name)
        if column is None:
            column = pd.Series(dtype=self._dtype_in_file(name))
        return typed_like(column, texts)

    def index(self, rows: Ints) -> "pd.Index[Any]":
        """These rows' labels in the frame, or their positions in a file. A case without a row of its own has none."""
        source = self._loaded.source
        if not isinstance(source, FrameSource):
            return self._positions_in_file(rows)
        are_in_frame = self._are_in_frame(rows)
        labels = source.frame.index.take(np.where(are_in_frame, rows, 0))
        if are_in_frame.all():
            return labels
        return labels.to_flat_index().astype(object).where(are_in_frame, None)

    def _positions_in_file(self, rows: Ints) -> "pd.Index[Any]":
        have_no_row = (rows < 0) | bool(self._loaded.settings.qrels)
        positions = pd.Series(rows)
        if have_no_row.any():
            positions = positions.astype("Int64").mask(have_no_row)
        index: pd.Index[Any] = pd.Index(positions)
        return index

    def _are_in_frame(self, rows: Ints) -> Mask:
        """Labels without a score follow the frame's rows. A search run loses its repeated rows, so the others move."""
        size = 0 if self._frame is None or self._loaded.settings.qrels else len(self._frame)
        return (rows >= 0) & (rows < size)

    def _dtype_in_file(self, name: str) -> str:
        loaded = self._loaded
        # A join turns the ids into text.
        is_id = name_key(name) in map(name_key, CaseKeys(loaded).id_names)
        table = loaded.inputs.scores(loaded.settings) if is_id else loaded.table
        if table.names.count(name) != 1:
            return "str"
        column = table.names.index(name)
        sql_type = table.types[column]
        if sql_type != TEXT:
            is_fraction = sql_type.startswith("DECIMAL") and sql_type.endswith(")") and not sql_type.endswith(",0)")
            return "float64" if is_fraction else _DTYPES.get(sql_type, "str")
        has_no_types = bool(table.origins[column] or table.encoding)
        # Only an id need become a number, as pandas makes it one.
        may_be_numbered = has_no_types and is_id and not loaded.settings.qrels
        return "int64" if may_be_numbered and _has_only_whole_numbers(table, column) else "str"


def _has_only_whole_numbers(table: Table, column: int) -> bool:
    """The whole column decides, so that the type does not depend on which cases are errors."""
    missing_words = ", ".join(f"'{word}'" for word in _MISSING_WORDS)
    cells = f"SELECT {table.trimmed_sql(column)} AS cell FROM {table.hold([column])}"
    is_whole = f"regexp_full_match(cell, '{_WHOLE_NUMBER}') AND TRY_CAST(cell AS BIGINT) IS NOT NULL"
    query = f"SELECT bool_and({is_whole}) FROM ({cells}) WHERE cell NOT IN ({missing_words})"
    return bool(table.database.scalar(query))


def typed_like(column: "pd.Series[Any]", texts: Sequence[str]) -> "pd.Series[Any]":
    """Texts as values of the column's type. One that cannot be, such as the key of an incident, stays a text."""
    if isinstance(column.dtype, pd.StringDtype) and column.empty:
        return pd.Series(texts, dtype="str")
    parse = _parser_for(column, texts)
    values: list[object] = []
    has_strays = False
    for text in texts:
        try:
            values.append(parse(text.strip(PADDING)))
        except (ValueError, KeyError):
            is_missing = text.strip(PADDING) in _MISSING_WORDS
            values.append(None if is_missing else text)
            has_strays = has_strays or not is_missing
    objects = pd.Series(values, dtype=object)
    if has_strays:
        return objects.infer_objects()
    if column.dtype.kind in "iub" and None in values:
        return objects.convert_dtypes()
    with suppress(OverflowError, TypeError, ValueError):
        return objects.astype(column.dtype)
    return objects


def _parser_for(column: "pd.Series[Any]", texts: Sequence[str]) -> Callable[[str], object]:
    kind = column.dtype.kind
    if kind in "iu":
        return _parse_whole_number
    if kind == "f":
        return float
    if kind == "b":
        return {"true": True, "false": False}.__getitem__
    if kind == "M":
        return _time_parser(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.categories.to_series()
    # All else was read as its text.
    written = as_text(column).str.strip(PADDING).to_numpy()
    is_listed = pd.Series(written).isin({text.strip(PADDING) for text in texts}).to_numpy()
    return dict(zip(written[is_listed], column[is_listed], strict=True)).__getitem__


def _time_parser(column: "pd.Series[Any]") -> Callable[[str], object]:
    """The texts end at the microsecond, so a finer time is looked up."""
    if not isinstance(column.array, pd.arrays.DatetimeArray) or column.dt.unit != "ns":
        return pd.Timestamp
    finer = column[column.dt.nanosecond > 0]
    by_microsecond = dict(zip(finer.dt.as_unit("us"), finer, strict=True))
    return lambda text: by_microsecond.get(pd.Timestamp(text), pd.Timestamp(text))


def _parse_whole_number(text: str) -> int:
    """007 is another id than 7."""
    if not re.fullmatch(_WHOLE_NUMBER, text):
        raise ValueError(text)
    return int(text)
