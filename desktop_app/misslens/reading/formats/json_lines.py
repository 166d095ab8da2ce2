"""Reading regular JSON Lines with DuckDB, straight from the disk. Each cell has the text that Python's reader gives."""

import json
import re

import duckdb

from misslens.core.progress import with_progress
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, file_literal, sql_literal
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.formats.record_shapes import NUMBER, STRING, KeyPath, Shape, TooVaried, cell_paths
from misslens.reading.formats.text_files import TextFile

_LINES_PER_PASS = 1000
_MOST_PASSES = 8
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
        cells = _CellSql(shape)
        select_list = ", ".join(f"{cells.text(path)} AS c{column}" for column, path in enumerate(paths))
    except (TooVaried, duckdb.Error, ValueError, RecursionError):
        return None
    names = tuple(".".join(path) for path in paths)
    if not names or len(set(names)) < len(names) or not all(name.isprintable() for name in names):
        return None
    return TablePart(
        names=names,
        types=(TEXT,) * len(names),
        sql=f"(SELECT {select_list} FROM {lines})",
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
        if pass_number == 0 and texts:
            limits.check_memory(file.name, file.size * len(texts) / sum(map(len, texts)))
        for record in map(json.loads, with_progress(texts)):
            if not isinstance(record, dict):
                raise TooVaried
            shape.learn(record)
            paths.update(dict.fromkeys(cell_paths(record)))

        fits = f"regexp_full_match(line, {sql_literal(shape.object_pattern())})"
        is_misfit = f"strlen(line) > {_LONGEST_LINE} OR NOT {fits}"
        if database.rows(f"SELECT 1 FROM {misfits.name} WHERE {is_misfit} LIMIT 1"):
            raise TooVaried
        if len(texts) < _LINES_PER_PASS:
            return shape, list(paths)
    raise TooVaried


class _CellSql:
    """Writes the SQL that takes a cell from a `line` of the records' shape."""

    def __init__(self, records: Shape) -> None:
        self._records = records
        self._key_counts = records.count_keys()
        self._has_quote_in_key = any('"' in key for key in self._key_counts)

    def text(self, path: KeyPath) -> str:
        shape = self._records.at(path)
        if shape.has_objects and (shape.scalars or shape.items):
            raise TooVaried
        readings = []
        if NUMBER in shape.scalars:
            readings.append(self._as_written(path, NUMBER))
        if shape.items:
            readings.append(_list_cell_sql(self._as_written(path, shape.list_pattern())))
        if shape.scalars - {NUMBER}:
            pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)
            readings.append(f"json_extract_string(line, {sql_literal(pointer)})")
        return f"coalesce({', '.join(readings)})" if readings else f"CAST(NULL AS {TEXT})"

    def _as_written(self, path: KeyPath, pattern: str) -> str:
        """The value's text, or NULL unless it matches the pattern."""
        padded = f"regexp_extract({self._rest_of_line(path)}, {sql_literal(f'^ *(?:{pattern})')})"
        return f"nullif(replace({padded}, ' ', ''), '')" if pattern == NUMBER else f"nullif({padded}, '')"

    def _rest_of_line(self, path: KeyPath) -> str:
        """The text from the value on. Where the line lacks the value, it is empty or begins with a brace."""
        key = path[-1]
        # Within a string, a quote has a backslash before it, so only a key can look like this.
        if self._key_counts[key] == 1 and _PLAIN_KEY.fullmatch(key) and not self._has_quote_in_key:
            return f"""split_part(line, '"{key}":', 2)"""
        return f"regexp_replace(line, {sql_literal('^' + self._records.pattern_before(path))}, '')"


def _list_cell_sql(written: str) -> str:
    """The list as `json.dumps` writes it once its numbers are strings."""
    rewritten = (
        "CASE WHEN token IN (',', ':') THEN token || ' ' "
        r"WHEN contains(token, '\') THEN CAST(to_json(json_extract_string(token, '$')) AS VARCHAR) "
        "WHEN contains('-0123456789NI', chr(ascii(token))) THEN '\"' || token || '\"' ELSE token END"
    )
    tokens = f"regexp_extract_all({written}, {sql_literal(_LIST_TOKEN)})"
    return f"array_to_string(list_transform({tokens}, lambda token: {rewritten}), '')"
