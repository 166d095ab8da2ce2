"""NumPy's npy and npz files. Arrays of Python objects are pickles, and are never loaded."""

import math
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np

from misslens.core.arrays import Array
from misslens.core.errors import InputError, Question
from misslens.core.formatting import quoted_list
from misslens.core.progress import report_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database
from misslens.reading.engine.table_part import TablePart
from misslens.reading.formats.frames.dataframes import store_columns
from misslens.reading.formats.zip_files import check_member_opens, opened_zip

NPY_MAGIC = b"\x93NUMPY"
_OBJECTS_WAY_OUT = "Python objects are never loaded, because that can run code: save them as text or numbers"
_MOST_STACKED_ARRAYS = 8
_LEAST_STACKED_LENGTH = 20

NamedArray = tuple[str, Array]


class _Header(NamedTuple):
    """What an array's file says of it before its data."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def width(self) -> int:
        return math.prod(self.shape[1:])

    @property
    def is_tabular(self) -> bool:
        """Whether it has one or two dimensions, apart from further ones of length 1."""
        return bool(self.shape) and self.width > 0 and sum(length > 1 for length in self.shape[1:]) <= 1


def read_npy(database: Database, name: str, path: Path) -> TablePart:
    """A single column takes the file's name. The columns of a plain table have none."""
    with path.open("rb") as stream:
        header = _read_header(name, stream, path.stat().st_size)
        if header.dtype.hasobject:
            raise InputError(f"{name} is a NumPy array of objects. {_OBJECTS_WAY_OUT}.")
        if not header.is_tabular:
            raise InputError(f"{name} is a NumPy array of shape {header.shape}. Save one with a row for each case.")
        array = _read_array(name, stream, header)

    notes = []
    if array.ndim == 2 and len(array) <= _MOST_STACKED_ARRAYS and header.width >= _LEAST_STACKED_LENGTH:
        notes.append(f"{name} has the shape {header.shape}, so each of its rows was read as a column.")
        array = array.T
    limits.check_columns(name, math.prod(array.shape[1:]))
    columns = list(_columns("", array))
    if len(columns) == 1 and not array.dtype.names:
        columns = [(PurePath(name).name.partition(".np")[0], columns[0][1])]
    elif not array.dtype.names:
        columns = [("", values) for _, values in columns]
    return _store(database, name, columns, notes)


def read_npz(database: Database, name: str, path: Path, wanted: str | None) -> TablePart:
    """The arrays of one length are the columns. `wanted` names one of them, for when there are several lengths."""
    with opened_zip(name, path) as archive:
        members = {member.filename[: -len(".npy")]: member for member in archive.infolist()}
        limits.check_columns(name, len(members))
        headers = {array_name: _read_member_header(name, archive, member) for array_name, member in members.items()}
        chosen = _pick_arrays(name, headers, wanted)
        unpacked_bytes = sum(members[array_name].file_size for array_name in chosen)
        limits.check_unpacked_size(name, unpacked_bytes, packed_bytes=path.stat().st_size)
        columns: list[NamedArray] = []
        for array_name in chosen:
            with archive.open(members[array_name]) as stream:
                array = _read_array(name, stream, headers[array_name])
            is_whole_table = len(chosen) == 1 and bool(array.dtype.names)
            columns.extend(_columns("" if is_whole_table else array_name, array))
    return _store(database, name, columns, _left_out_notes(name, headers, chosen))


def _read_member_header(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> _Header:
    check_member_opens(name, member)
    with archive.open(member) as stream:
        return _read_header(name, stream, member.file_size)


def _read_header(name: str, stream: IO[bytes], size: int) -> _Header:
    try:
        is_first_version = np.lib.format.read_magic(stream) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        shape, _is_fortran_order, dtype = read(stream)
    except (ValueError, SyntaxError, TokenError) as error:
        raise _damaged_error(name, str(error)) from None
    if not dtype.hasobject:
        spare_bytes = size - stream.tell() - math.prod(shape) * dtype.itemsize
        if spare_bytes < 0:
            raise _damaged_error(name, "it is cut short")
        if spare_bytes > 0:
            raise InputError(f"{name} holds more than its first array. Save several arrays with numpy.savez.")
    return _Header(shape, dtype)


def _read_array(name: str, stream: IO[bytes], header: _Header) -> Array:
    report_progress()
    limits.check_memory(name, header.shape[0])
    stream.seek(0)
    try:
        return np.lib.format.read_array(stream, allow_pickle=False)
    except ValueError as error:
        raise _damaged_error(name, str(error)) from None


def _damaged_error(name: str, reason: str) -> InputError:
    return InputError(f"{name} is a damaged NumPy file ({reason.splitlines()[0]}). Copy or export it again.")


def _pick_arrays(name: str, headers: dict[str, _Header], wanted: str | None) -> list[str]:
    by_length = defaultdict[int, list[str]](list)
    for array_name, header in headers.items():
        if header.is_tabular and header.width <= limits.COLUMNS_PER_LIST and not header.dtype.hasobject:
            by_length[header.shape[0]].append(array_name)
    if not by_length:
        has_objects = any(header.dtype.hasobject for header in headers.values())
        way_out = _OBJECTS_WAY_OUT if has_objects else "Save the labels and the scores with numpy.savez"
        raise InputError(f"{name} holds no NumPy array that can be a column. {way_out}.")

    groups = [by_length[length] for length in sorted(by_length, reverse=True)]
    for group in groups:
        if wanted in group:
            return group
    # A lone short array, such as the names of the classes, is no rival table.
    longest, *others = groups
    if not others or (len(longest) > 1 and all(len(group) == 1 for group in others) and wanted is None):
        return longest
    raise Question(
        f"{name} holds arrays of several lengths: {'; '.join(map(quoted_list, groups))}. Which hold the cases?",
        "Name one of them with --sheet.",
        [(quoted_list(group, 3), {"sheet": group[0]}) for group in groups],
    )


def _left_out_notes(name: str, headers: dict[str, _Header], chosen: list[str]) -> list[str]:
    left_out = [array_name for array_name, header in headers.items() if header.shape and array_name not in chosen]
    objects = [array_name for array_name in left_out if headers[array_name].dtype.hasobject]
    misshapen = [array_name for array_name in left_out if array_name not in objects]
    notes = []
    if objects:
        notes.append(f"{name} was read without {quoted_list(objects)}. {_OBJECTS_WAY_OUT}.")
    if misshapen:
        notes.append(f"{name} was read without {quoted_list(misshapen)}, whose shape does not fit the table.")
    return notes


def _columns(name: str, array: Array) -> Iterator[NamedArray]:
    if array.dtype.names:
        for field in array.dtype.names:
            yield from _columns(f"{name}.{field}" if name else field, array[field])
        return
    width = math.prod(array.shape[1:])
    limits.check_columns(name, width)
    table = array.reshape(len(array), width)
    for place in range(width):
        yield (name if width == 1 else f"{name}[{place}]"), table[:, place]


def _store(database: Database, name: str, columns: list[NamedArray], notes: list[str]) -> TablePart:
    import pandas as pd

    limits.check_columns(name, len(columns))
    series = [pd.Series(_for_pandas(values), copy=False) for _, values in columns]
    part = store_columns(database, name, [column_name for column_name, _ in columns], series)
    return replace(part, notes=tuple(notes))


def _for_pandas(values: Array) -> Array:
    """pandas has no type for raw bytes, and none for times finer than nanoseconds."""
    if values.dtype.kind in "SV" or values.dtype.str.endswith(("[ps]", "[fs]", "[as]")):
        return values.astype(object)
    return values.astype(values.dtype.newbyteorder("="), copy=False)
