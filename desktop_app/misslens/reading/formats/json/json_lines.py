"""Reading regular JSON Lines with DuckDB, straight from the disk. Each cell has the text that Python's reader gives."""

import json
import re

import duckdb

from misslens.core.errors import InputError
from misslens.core.progress import with_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, file_literal, sql_literal
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.formats.json.record_shapes import NUMBER, STRING, KeyPath, Shape, TooVaried, cell_paths
from misslens.reading.formats.text_files import TextFile

_LINES_PER_PASS = 1000
_MOST_PASSES = 8
"""Each may read the whole file, so Python is soon the quicker reader of records that keep changing."""
_MOST_SEARCHED_PER_LINE = 300_000
"""Columns times characters. Each column searches the line anew, so Python reads all of a wider record sooner."""
_SEARCHES_PER_WALK = 6
"""How much slower it is to find a value by matching all that comes before it."""
_LONGEST_LINE = limits.LINE_BYTES - len("\r\n")
_PLAIN_KEY = re.compile(r"[\w@][\w@. -]*", re.ASCII)
_LIST_TOKEN = rf"{STRING}|{NUMBER}|[a-z]+|[^ ]"


def read_regular_lines(database: Database, file: TextFile) -> TablePart | None:
    """Checks every line, and describes the columns to DuckDB. None if one is faulty, or they vary too much."""
    lines = (
        f"read_ndjson_objects({file_literal(file.path)}, compression = 'none', hive_partitioning = false) lines(line)"
    )
    try:
        shape, paths = _learn_records(database, file, lines)
        cells = _cells_sql(shape, paths, lines)
    except InputError:
        # A limit holds for Python's reader too, which would only take longer to meet it.
        raise
    except (TooVaried, duckdb.Error, ValueError, RecursionError):
        return None
    names = tuple(".".join(path) for path in paths)
    if not names or len(set(names)) < len(names) or not all(name.isprintable() for name in names):
        return None
    return TablePart(
        names=names,
        types=(TEXT,) * len(names),
        sql=cells,
        size=file.size,
        notes=file.notes,
        encoding=file.encoding,
        leases=file.leases,
    )


def _learn_records(database: Database, file: TextFile, lines: str) -> tuple[Shape, list[KeyPath]]:
    """The shape of every line, and the cells in the order in which they first appear.

    Each pass learns from the first lines that do not fit yet. For most files, the second finds none.
    """
    shape = Shape()
    paths: dict[KeyPath, None] = {}
    misfits = database.lease()
    is_misfit = "true"
    for pass_number in range(_MOST_PASSES):
        database.run(
            f"CREATE OR REPLACE TABLE {misfits.name} AS FROM {lines} WHERE {is_misfit} LIMIT {_LINES_PER_PASS}"
        )
        texts = [text for (text,) in database.rows(f"FROM {misfits.name}")]
        for record in map(json.loads, with_progress(texts)):
            if not isinstance(record, dict):
                raise TooVaried
            shape.learn(record)
            paths.update(dict.fromkeys(cell_paths(record)))
        if pass_number == 0 and texts:
            _check_size(file, texts, shape, list(paths))

        fits = f"regexp_full_match(line, {sql_literal(shape.object_pattern())})"
        is_misfit = f"strlen(line) > {_LONGEST_LINE} OR NOT {fits}"
        if database.rows(f"SELECT 1 FROM {misfits.name} WHERE {is_misfit} LIMIT 1"):
            raise TooVaried
        if len(texts) < _LINES_PER_PASS:
            return shape, list(paths)
    raise TooVaried


def _check_size(file: TextFile, first_lines: list[str], records: Shape, paths: list[KeyPath]) -> None:
    line_length = sum(map(len, first_lines)) / len(first_lines)
    limits.check_memory(file.name, file.size / line_length)
    telling_keys = _keys_that_tell_their_place(records)
    searches = sum(1 if path[-1] in telling_keys else _SEARCHES_PER_WALK for path in paths)
    if searches * line_length > _MOST_SEARCHED_PER_LINE:
        raise TooVaried


def _cells_sql(records: Shape, paths: list[KeyPath], lines: str) -> str:
    """A relation with a column for each path. DuckDB works out only those that a query uses."""
    telling_keys = _keys_that_tell_their_place(records)
    written = []
    cells = []
    for column, path in enumerate(paths):
        written.append(f"{_written_sql(records, path, telling_keys)} AS written{column}")
        cells.append(f"{_cell_sql(records.at(path), f'written{column}')} AS c{column}")
    return f"(SELECT {', '.join(cells)} FROM (SELECT {', '.join(written)} FROM {lines}))"


def _keys_that_tell_their_place(records: Shape) -> set[str]:
    """Those that a plain search finds. Within a string a quote has a backslash before it, so only a key looks so."""
    key_counts = records.count_keys()
    if any('"' in key for key in key_counts):
        return set()
    return {key for key, count in key_counts.items() if count == 1 and _PLAIN_KEY.fullmatch(key)}


def _written_sql(records: Shape, path: KeyPath, telling_keys: set[str]) -> str:
    """The value as the line spells it. It is empty where there is none, or a null or an object."""
    value = records.at(path).cell_pattern()
    if path[-1] in telling_keys:
        key = f'"{path[-1]}":'
        # A capturing group would make the search several times slower.
        member = f"regexp_extract(line, {sql_literal(f'{re.escape(key)} *{value}')})"
        return f"ltrim(substr({member}, {len(key) + 1}))"
    rest_of_line = f"regexp_replace(line, {sql_literal('^' + records.pattern_before(path))}, '')"
    return f"regexp_extract({rest_of_line}, {sql_literal('^' + value)})"


def _cell_sql(shape: Shape, written: str) -> str:
    branches = [f"WHEN {written} = '' THEN NULL"]
    if STRING in shape.scalars:
        branches.append(f"WHEN starts_with({written}, '\"') THEN json_extract_string({written}, '$')")
    if shape.items:
        branches.append(f"WHEN starts_with({written}, '[') THEN {_list_cell_sql(written)}")
    return f"CASE {' '.join(branches)} ELSE {written} END"


def _list_cell_sql(written: str) -> str:
    """The list as `json.dumps` writes it once its numbers are strings."""
    rewritten = (
        "CASE WHEN token IN (',', ':') THEN token || ' ' "
        r"WHEN contains(token, '\') THEN CAST(to_json(json_extract_string(token, '$')) AS VARCHAR) "
        "WHEN contains('-0123456789NI', chr(ascii(token))) THEN '\"' || token || '\"' ELSE token END"
    )
    tokens = f"regexp_extract_all({written}, {sql_literal(_LIST_TOKEN)})"
    return f"array_to_string(list_transform({tokens}, lambda token: {rewritten}), '')"
