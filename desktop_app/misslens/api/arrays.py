"""Values given in the place of a column's name. They become columns of the data."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.core.text import name_key
from misslens.reading.sources import as_frame, type_name

_ALIGNING = "Put them in one order with .reindex, or pair them by position with .to_numpy()."
_MOST_NAMES = 2000
"""A longer list is one of values."""


class _Values(NamedTuple):
    """One array, and the keyword that it was given for."""

    keyword: str
    series: "pd.Series[Any]"
    has_index: bool
    """Whether the index is the caller's own."""


def _is_array(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def with_arrays(
    frame: pd.DataFrame | None, given: Mapping[str, Any], repeatable: Collection[str], *, has_index: bool
) -> tuple[pd.DataFrame | None, dict[str, Any]]:
    """The frame with a column for each array, and the keywords with those columns' names in place of the arrays."""
    table = _GrowingTable(frame, has_index=has_index)
    named: dict[str, Any] = {}
    # Those that take one column come first: the number of rows tells a list of names from a list of values.
    for keyword in sorted(given, key=lambda keyword: keyword in repeatable):
        if keyword in repeatable:
            named[keyword] = _names_of_several(table, keyword, given[keyword])
        else:
            named[keyword] = table.add(_as_values(keyword, given[keyword]))
    return table.frame, named


def _names_of_several(table: "_GrowingTable", keyword: str, value: Any) -> list[Any]:
    as_table = as_frame(value)
    if as_table is not None:
        has_index = isinstance(value, pd.DataFrame)
        return [table.add(_Values(keyword, column, has_index)) for _, column in as_table.items()]
    if isinstance(value, Mapping) and all(map(_is_array, value.values())):
        return [table.add(_as_values(keyword, values), str(name)) for name, values in value.items()]
    if not hasattr(value, "__array__"):
        value = list(value)
        if any(map(_is_array, value[:_MOST_NAMES])):
            return [table.add(_as_values(keyword, item)) if _is_array(item) else item for item in value]
    if table.takes_for_names(value):
        return list(value)
    return [table.add(_as_values(keyword, value))]


class _GrowingTable:
    """The caller's frame, or none, with the arrays that have been added so far."""

    def __init__(self, frame: pd.DataFrame | None, *, has_index: bool) -> None:
        self.frame = frame
        self._length_from = "the data"
        self._index_from = "the data" if has_index else None

    def takes_for_names(self, items: Any) -> bool:
        """Texts that are too few or too many to be values are names or conditions."""
        if len(items) > _MOST_NAMES or getattr(items, "ndim", 1) != 1:
            return False
        if self.frame is None:
            return all(isinstance(item, str) for item in items)
        if all(self._has_column(str(item)) for item in items):
            return True
        return len(items) != len(self.frame) and all(isinstance(item, str) for item in items)

    def add(self, values: _Values, name: str | None = None) -> str:
        """Returns the name of the column that has these values."""
        if self.frame is None:
            self.frame = pd.DataFrame(index=pd.RangeIndex(len(values.series)))
            self._length_from = values.keyword
        self._check_length(self.frame, values)
        if values.has_index:
            self._take_index(self.frame, values)
        series = values.series.set_axis(self.frame.index)

        own_name = name or series.name
        if isinstance(own_name, str) and self._has_same(self.frame, own_name, series):
            return own_name
        if name is not None and self._has_column(name):
            raise InputError(f"{values.keyword} names an array {name!r}, which is taken.", "Choose another name.")
        free_name = self._free_name(own_name, values.keyword)
        self.frame.insert(len(self.frame.columns), free_name, series)
        return free_name

    def _check_length(self, frame: pd.DataFrame, values: _Values) -> None:
        if len(values.series) != len(frame):
            raise InputError(
                f"{values.keyword} has {format_count(len(values.series), 'value')}, "
                f"and {self._length_from} has {len(frame):,}.",
                "Give one value for each case.",
            )

    def _take_index(self, frame: pd.DataFrame, values: _Values) -> None:
        """It never aligns: a Series that was made from a bare array has an index that means nothing."""
        if self._index_from is None:
            frame.index = values.series.index
            self._index_from = values.keyword
        elif not frame.index.equals(values.series.index):
            raise InputError(f"{values.keyword} and {self._index_from} have different indexes.", _ALIGNING)

    def _has_column(self, name: str) -> bool:
        if self.frame is None:
            return False
        names = [*self.frame.columns, *filter(None, self.frame.index.names)]
        return name_key(name) in (name_key(str(taken)) for taken in names)

    def _has_same(self, frame: pd.DataFrame, name: str, series: "pd.Series[Any]") -> bool:
        return list(frame.columns).count(name) == 1 and frame[name].equals(series)

    def _free_name(self, own_name: object, keyword: str) -> str:
        if isinstance(own_name, str) and own_name.strip() and not self._has_column(own_name):
            return own_name
        stem = keyword.removesuffix("_column")
        name = stem
        number = 1
        while self._has_column(name):
            number += 1
            name = f"{stem}_{number}"
        return name


def _as_values(keyword: str, value: Any) -> _Values:
    if isinstance(value, pd.Series):
        return _Values(keyword, value, has_index=True)
    table = as_frame(value)
    if table is None:
        return _Values(keyword, _as_series(keyword, value), has_index=False)
    _check_one_column(keyword, table.shape)
    return _Values(keyword, table.iloc[:, 0], has_index=isinstance(value, pd.DataFrame))


def _as_series(keyword: str, value: Any) -> "pd.Series[Any]":
    """A copy of an array of any library, in the type that it has there."""
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(value, copy=True)
    if hasattr(value, "to_frame"):
        # Through NumPy, a polars Series would lose its time zone.
        table = as_frame(value.to_frame())
        if table is not None:
            _check_one_column(keyword, table.shape)
            return table.iloc[:, 0].rename(value.name)
    if hasattr(value, "to_pandas"):
        return pd.Series(value.to_pandas(), copy=True)
    if isinstance(value, Mapping | set | frozenset) or hasattr(value, "toarray"):
        raise InputError(f"{keyword} cannot be a {type_name(value)}.", "Give a column's name, or an array.")
    if not hasattr(value, "__array__"):
        value = list(value)
        if not value or not _is_array(value[0]):
            return pd.Series(value)
        value = pd.DataFrame(value).to_numpy()
    array = value if isinstance(value, np.ma.MaskedArray) else np.asarray(value)
    _check_one_column(keyword, array.shape)
    return pd.Series(array.reshape(-1), copy=True)


def _check_one_column(keyword: str, shape: tuple[int, ...]) -> None:
    if len(shape) == 1 or shape[1:] == (1,):
        return
    raise InputError(
        f"{keyword} has the shape {shape}, and takes one value for each case.",
        "Give one column, such as probabilities[:, 1].",
    )
