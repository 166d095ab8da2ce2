"""Files of texts by id, which may be far larger than the data. One pass keeps the texts that are wanted."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.core.text import PADDING
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, Lease, error_summary, file_literal, sql_literal
from misslens.reading.formats.closed_formats import PROBED_BYTES
from misslens.reading.formats.gzip_files import GZIP_MAGIC, unpack_gzip
from misslens.reading.formats.opening import open_table
from misslens.reading.formats.text_files import TextFile, open_text_file
from misslens.reading.search.run_columns import DOCUMENT_NAMES, QUERY_NAMES, column_named
from misslens.settings.settings import Settings

_ID_NAMES = ("id", "key", *DOCUMENT_NAMES[:-2], *QUERY_NAMES[:-2], *DOCUMENT_NAMES[-2:], *QUERY_NAMES[-2:])
"""The last of each list, such as "query", may as well name the text."""
_BINARY_MAGICS = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x93NUMPY")
_PROBED_CHARACTERS = 2**20
_PROBED_LINES = 200
_LONGEST_ID = 200

PickTexts = Callable[[Sequence[str], Sequence[Sequence[str]]], list[int]]
"""Given the names of some columns and the first cells of each, it returns the positions of those to keep."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """The wanted texts of one file, in a table with the columns id, t0, t1 …"""

    name: str
    id_name: str
    """Empty if the file has no header."""
    first_id: str
    text_names: tuple[str, ...]
    samples: tuple[Sequence[str], ...]
    """The first cells of each column of texts."""
    lease: Lease


class _Layout(NamedTuple):
    """A file's columns as SQL, and how to run a query over them."""

    names: Sequence[str]
    samples: Sequence[Sequence[str]]
    id_sql: Callable[[int], str]
    text_sql: Callable[[int], str]
    run: Callable[[Callable[[str], str], Sequence[int]], None]
    """Runs the statement that a function makes of the relation with these columns."""


@visits_rows
def read_corpus(database: Database, path: Path, wanted_sql: str, id_names: Sequence[str], pick: PickTexts) -> Corpus:
    """`wanted_sql` selects the ids. Theirs is the column with one of `id_names` or a usual name, or else the first."""
    id_names = (*id_names, *_ID_NAMES)
    layout = _open(database, path, id_names)
    id_column = column_named(layout.names, id_names) or 0
    others = [column for column in range(len(layout.names)) if column != id_column]
    picked = pick([layout.names[column] for column in others], [layout.samples[column] for column in others])
    text_columns = [others[position] for position in picked]
    if not text_columns:
        raise InputError(f"{path.name} has no column of texts beside its ids.")

    lease = database.lease()
    texts = ", ".join(f"{layout.text_sql(column)} AS t{number}" for number, column in enumerate(text_columns))
    case_id = layout.id_sql(id_column)
    # A bare IN becomes a join, for which DuckDB takes the file to be the smaller side and holds all of it in memory.
    is_wanted = f"coalesce({case_id} IN ({wanted_sql}), false)"

    def keep_wanted(relation: str) -> str:
        wanted_rows = f"SELECT {case_id} AS id, {texts} FROM {relation} WHERE {is_wanted}"
        return f"CREATE OR REPLACE TABLE {lease.name} AS {wanted_rows}"

    layout.run(keep_wanted, [id_column, *text_columns])
    return Corpus(
        name=path.name,
        id_name=layout.names[id_column],
        first_id=layout.samples[id_column][0],
        text_names=tuple(layout.names[column] for column in text_columns),
        samples=tuple(layout.samples[column] for column in text_columns),
        lease=lease,
    )


def _open(database: Database, path: Path, id_names: Sequence[str]) -> _Layout:
    """The two forms that large corpora take are read line by line. The usual readers would keep every row."""
    try:
        unpacked = unpack_gzip(database, path.name, path) if _begins_with(path, (GZIP_MAGIC,)) else None
        plain_path = path if unpacked is None else unpacked.path
        if plain_path.is_file() and not _begins_with(plain_path, _BINARY_MAGICS):
            lines = _Lines(database, open_text_file(database, path.name, plain_path, None), unpacked)
            layout = lines.as_records() or lines.as_ids_and_texts(id_names)
            if layout is not None:
                return layout
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    table = open_table(database, path, Settings())
    columns = table.written_columns
    return _Layout(
        names=[table.names[column] for column in columns],
        samples=[table.column_sample(column) for column in columns],
        id_sql=lambda position: id_sql(table, [columns[position]]),
        text_sql=lambda position: table.text_sql(columns[position]),
        run=lambda statement, places: table.passes.run_on_files(statement, [columns[place] for place in places]),
    )


def _begins_with(path: Path, magics: tuple[bytes, ...]) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(PROBED_BYTES).startswith(magics)


class _Lines:
    """A text file with one document on each line, where quotes mean nothing to the lines."""

    def __init__(self, database: Database, file: TextFile, unpacked: Lease | None) -> None:
        self._database = database
        self._file = file
        self._unpacked = unpacked
        start = file.read_start(_PROBED_CHARACTERS)
        lines = start.split("\n")
        if len(start) == _PROBED_CHARACTERS and len(lines) > 1:
            lines.pop()
        self._first_lines = [line for line in lines[:_PROBED_LINES] if line.strip()]

    def as_records(self) -> _Layout | None:
        """JSON Lines."""
        try:
            records = [json.loads(line, parse_int=str, parse_float=str) for line in self._first_lines]
        except (ValueError, RecursionError):
            return None
        if len(records) < 2 or not all(isinstance(record, dict) for record in records):
            return None
        keys = list(dict.fromkeys(key for record in records for key in record))
        if len(keys) < 2:
            return None

        def text_sql(position: int) -> str:
            pointer = "/" + keys[position].replace("~", "~0").replace("/", "~1")
            return f"json_extract_string(TRY_CAST(line AS JSON), {sql_literal(pointer)})"

        samples = [[_as_text(record.get(key)) for record in records] for key in keys]
        return _Layout(keys, samples, lambda position: _trimmed(text_sql(position)), text_sql, self._run)

    def as_ids_and_texts(self, id_names: Sequence[str]) -> _Layout | None:
        """An id, a tab and a text, with no header. Further tabs begin new lines of the text."""
        rows = [line.split("\t") for line in self._first_lines]
        if not rows or any(len(row) < 2 or len(row[0]) > _LONGEST_ID for row in rows):
            return None
        if column_named(rows[0], id_names) is not None:
            return None
        fields = ("split_part(line, chr(9), 1)", "replace(line[strpos(line, chr(9)) + 1:], chr(9), chr(10))")
        samples = ([row[0] for row in rows], ["\n".join(row[1:]) for row in rows])
        return _Layout(("", "text"), samples, lambda _: _trimmed(fields[0]), fields.__getitem__, self._run)

    def _run(self, statement: Callable[[str], str], _positions: Sequence[int]) -> None:
        relation = (
            f"read_csv({file_literal(self._file.path)}, auto_detect = false, header = false, delim = chr(1), "
            "quote = '', escape = '', strict_mode = false, compression = 'none', hive_partitioning = false, "
            f"max_line_size = {limits.LINE_BYTES}, columns = {{line: 'VARCHAR'}})"
        )
        try:
            self._database.run(statement(relation))
        except duckdb.Error as error:
            raise InputError(f"{self._file.name} cannot be read ({error_summary(error)}).") from None


def _trimmed(text_sql: str) -> str:
    return f"trim({text_sql}, {sql_literal(PADDING)})"


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
