"""From the arguments of `evaluate` or `show` to a source and options such as the command line gives."""

import difflib
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, get_args, get_origin, get_type_hints

from misslens.api.options import Column, Columns, Options
from misslens.api.second_files import FrameFiles
from misslens.core.errors import InputError
from misslens.reading.sources import DataSource, FrameSource, as_source
from misslens.settings.settings import SPECS

_UNITS = {"d": timedelta(days=1), "h": timedelta(hours=1), "m": timedelta(minutes=1), "s": timedelta(seconds=1)}
_HINTS = get_type_hints(Options)
_ONE_COLUMN = tuple(name for name, hint in _HINTS.items() if hint == Column)
_SEVERAL_COLUMNS = tuple(name for name, hint in _HINTS.items() if hint == Columns)
_PAIRS = tuple(name for name, hint in _HINTS.items() if any(get_origin(part) is Mapping for part in get_args(hint)))
"""Those that take a dict. The arrays and tables in one have been given names by the time that this matters."""


def source_and_options(
    data: Any, options: Mapping[str, Any], frame_files: FrameFiles
) -> tuple[DataSource | None, dict[str, Any]]:
    _check_keywords(options)
    options = {name: _with_duration_as_text(value) for name, value in options.items()}
    source = None if data is None else as_source(data)
    if isinstance(source, FrameSource):
        options = _with_tuples_as_names(source, options)
    arrays = {name: value for name, value in options.items() if _may_hold_values(name, value)}
    names: dict[str, Any] = {}
    if source is not None and not isinstance(source, FrameSource):
        _check_only_names(arrays, source)
    elif arrays:
        source, names = _with_arrays(data, source, arrays)
    if options.get("pair_by_row") and isinstance(source, FrameSource):
        _check_same_order(source, options)
    return source, _with_pairs_as_texts(frame_files.as_paths({**options, **names}))


def _check_keywords(options: Mapping[str, Any]) -> None:
    for name in options:
        if name not in SPECS:
            alike = difflib.get_close_matches(name, SPECS, n=1)
            raise InputError(f"There is no option {name!r}.", f"Did you mean {alike[0]!r}?" if alike else "")


def _with_duration_as_text(value: Any) -> Any:
    """In its largest whole unit, since reports quote it."""
    if not isinstance(value, timedelta):
        return value
    for unit, length in _UNITS.items():
        if not value % length:
            return f"{value // length}{unit}"
    return f"{value.total_seconds():f}s"


def _with_tuples_as_names(source: FrameSource, options: Mapping[str, Any]) -> dict[str, Any]:
    """Under several rows of headings, a column's name is a tuple."""
    names = {str(name) for name in source.frame.columns if isinstance(name, tuple)}
    if not names:
        return dict(options)

    def as_name(value: Any) -> Any:
        return str(value) if isinstance(value, tuple) and str(value) in names else value

    named = dict(options)
    for keyword in options.keys() & {*_ONE_COLUMN, *_SEVERAL_COLUMNS}:
        value = options[keyword]
        named[keyword] = list(map(as_name, value)) if isinstance(value, list) else as_name(value)
    return named


def _may_hold_values(keyword: str, value: object) -> bool:
    if keyword not in _ONE_COLUMN and keyword not in _SEVERAL_COLUMNS:
        return False
    return not isinstance(value, str | bytes) and (hasattr(value, "__iter__") or hasattr(value, "__len__"))


def _check_only_names(arrays: Mapping[str, Any], source: DataSource) -> None:
    for keyword, value in arrays.items():
        if keyword in _ONE_COLUMN or isinstance(value, Mapping) or _holds_arrays(value):
            raise InputError(
                f"{keyword} is an array, and nothing says which row of {source.name} each value belongs to.",
                "Read the file into a DataFrame, and give that.",
            )


def _holds_arrays(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(hasattr(item, "__len__") and not isinstance(item, str) for item in value)
    return hasattr(value, "shape") and not all(isinstance(item, str) for item in value)


def _with_arrays(
    data: Any, source: FrameSource | None, arrays: Mapping[str, Any]
) -> tuple[DataSource | None, dict[str, Any]]:
    import pandas as pd

    from misslens.api.arrays import with_arrays

    given_frame = None if source is None else source.frame
    frame, names = with_arrays(given_frame, arrays, _SEVERAL_COLUMNS, has_index=isinstance(data, pd.DataFrame))
    return (None if frame is None else FrameSource(frame)), names


def _check_same_order(source: FrameSource, options: Mapping[str, Any]) -> None:
    """The same index in another order says that pairing by row would give each case another's label or score."""
    import pandas as pd

    index = source.frame.index
    for keyword in ("labels", "compare_file"):
        for table in _each_table(options.get(keyword)):
            if not isinstance(table, pd.DataFrame | pd.Series) or len(table) != len(index):
                continue
            if not table.index.equals(index) and table.index.isin(index).all():
                raise InputError(
                    f"{keyword} has the data's index in another order.",
                    "Put it in that order with .reindex, or drop its index.",
                )


def _each_table(value: object) -> list[object]:
    if isinstance(value, Mapping):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [value]


def _with_pairs_as_texts(options: Mapping[str, Any]) -> dict[str, Any]:
    """A dict stands for the command line's NAME=VALUE."""
    texts = dict(options)
    for keyword in _PAIRS:
        pairs = options.get(keyword)
        if isinstance(pairs, Mapping):
            texts[keyword] = [f"{name}={value}" for name, value in pairs.items()]
    return texts
