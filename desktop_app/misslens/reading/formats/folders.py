"""A folder whose files are the parts of one table, as Spark and Hive write them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.formatting import quoted_list
from misslens.core.text import name_key
from misslens.reading.engine import limits
from misslens.reading.engine.database import sql_literal
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.formats.lake_tables import logged_parts
from misslens.reading.formats.percent_escapes import unescaped

_BOOKKEEPING_PREFIXES = ("_", ".", "~$")
_BOOKKEEPING_SUFFIXES = (".misslens", ".misslens-journal", ".crc", ".md", ".pdf", "Thumbs.db", "desktop.ini")
_MISSING_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PART_NAME = re.compile(
    r"(?i)(part|chunk|shard|batch|data)([-_.]?[mr]-|[-_.]?)\d|.*\d-of-\d|\d{6}_\d"
    r"|.*[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}"
)
"""As in part-00000, data_0, train-00000-of-00004 and 000000_0, or with a UUID."""


class _Constant(NamedTuple):
    """A column with one value in all of a file's rows, such as the name of a subfolder region=EU gives."""

    column_name: str
    value: str


def part_files(path: Path) -> list[Path]:
    """The file itself, or a folder's parts in name order, without empty files and bookkeeping."""
    if not path.is_dir():
        return [path]
    files = logged_parts(path)
    if files is None:
        return _listed_parts(path)
    _check_file_count(path, files)
    return files


def is_bookkeeping(name: str) -> bool:
    return name.startswith(_BOOKKEEPING_PREFIXES) or name.endswith(_BOOKKEEPING_SUFFIXES)


def _listed_parts(folder: Path) -> list[Path]:
    files: list[Path] = []
    # Windows compares paths without their case, which would put the rows in another order there.
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if is_bookkeeping(entry.name):
            continue
        if entry.is_dir():
            if "=" in entry.name and not entry.is_symlink():
                files.extend(part_files(entry))
        elif entry.stat().st_size > 0:
            files.append(entry)
        _check_file_count(folder, files)
    return files


def _check_file_count(folder: Path, files: Sequence[Path]) -> None:
    if len(files) > limits.PART_FILES:
        raise InputError(f"{folder.name} holds more than {limits.PART_FILES:,} files. Combine them first.")


def check_same_columns(folder: Path, files: Sequence[Path], parts: Sequence[TablePart]) -> None:
    first_keys = [name_key(name) for name in parts[0].names]
    for file, part in zip(files, parts, strict=True):
        keys = [name_key(name) for name in part.names]
        if _are_same_columns(keys, first_keys):
            continue
        unshared = sorted(set(keys) ^ set(first_keys))
        difference = quoted_list(unshared) if any(unshared) else "number or order"
        raise InputError(
            f"{file.name} does not have the columns of the other files in {folder.name}: they differ in "
            f"{difference}. Open one file, or a folder that holds only the parts of one table."
        )


def _are_same_columns(keys: list[str], other_keys: list[str]) -> bool:
    """Columns may come in another order, provided that their names tell them apart."""
    if keys == other_keys:
        return True
    are_distinct = len(set(keys)) == len(keys)
    return are_distinct and sorted(keys) == sorted(other_keys)


def with_partition_columns(part: TablePart, relative_path: Path) -> TablePart:
    """Adds a column for each partition folder above the file, unless the file has that column itself."""
    known_keys = {name_key(name) for name in part.names}
    partitions = [_parse_partition(folder_name) for folder_name in relative_path.parts[:-1] if "=" in folder_name]
    partitions = [partition for partition in partitions if name_key(partition.column_name) not in known_keys]
    return _with_constants(part, partitions) if partitions else part


def with_file_column(part: TablePart, relative_path: Path) -> TablePart:
    """Adds the file's name as a column. Bare lists and files without a header are known by their width, and keep it."""
    if len(part.names) == 1 or not any(part.names):
        return part
    known_keys = {name_key(name) for name in part.names}
    names = chain(["file", "source file"], (f"source file {number}" for number in count(2)))
    column_name = next(name for name in names if name not in known_keys)
    file_name = relative_path.as_posix().encode(errors="replace").decode()
    column = len(part.names)
    extended = _with_constants(part, [_Constant(column_name, file_name)])
    return replace(extended, file_column=column, derived_columns=part.derived_columns | {column})


def names_mere_parts(file_names: Iterable[str]) -> bool:
    """Whether a program numbered these files as it cut up one table, so that their names say nothing of the rows."""
    return all(_PART_NAME.match(name.rpartition("/")[2]) for name in file_names)


def _with_constants(part: TablePart, constants: Sequence[_Constant]) -> TablePart:
    added_columns = ", ".join(
        f"{sql_literal(constant.value)} AS c{column}" for column, constant in enumerate(constants, len(part.names))
    )
    extended = replace(
        part,
        names=part.names + tuple(constant.column_name for constant in constants),
        types=part.types + (TEXT,) * len(constants),
        sql=f"(SELECT *, {added_columns} FROM {part.sql})",
    )
    reread = part.reread
    if reread is None:
        return extended
    return replace(extended, reread=lambda: _with_constants(reread(), constants))


def _parse_partition(folder_name: str) -> _Constant:
    escaped_name, _, escaped_value = folder_name.partition("=")
    value = "" if escaped_value == _MISSING_PARTITION_VALUE else unescaped(escaped_value)
    return _Constant(unescaped(escaped_name), value)
