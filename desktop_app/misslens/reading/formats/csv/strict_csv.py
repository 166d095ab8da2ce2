"""Reading a regular delimited file with DuckDB, straight from the disk."""

import duckdb

from misslens.core.progress import report_progress
from misslens.core.text import PADDING
from misslens.reading.engine import limits
from misslens.reading.engine.database import Database, file_literal, sql_literal
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.formats.csv.swallowed_rows import SwallowedRows
from misslens.reading.formats.csv.text_layout import TextLayout
from misslens.reading.formats.layout.non_case_rows import ONLY_RULE_CHARACTERS, RULE_STROKE
from misslens.reading.formats.text_files import TextFile

_HEADER_CELLS_COMPARED = 20
_SUSPECTS_PER_BATCH = 100


def has_regular_rows(layout: TextLayout) -> bool:
    """False for rows that DuckDB would read wrongly without an error."""
    dialect = layout.dialect
    if dialect.separator == " " or dialect.quotes == "backslash":
        return False
    return not _has_quotes_after_spaces(layout)


def has_regular_ends(layout: TextLayout) -> bool:
    """False if DuckDB could not tell where the cases begin and end. A lone column has no width to tell by."""
    return layout.width > 1 and not layout.has_non_case_rows and not _has_irregular_preamble(layout)


def _has_irregular_preamble(layout: TextLayout) -> bool:
    """DuckDB counts the lines to skip by rules of its own, which quotes and mixed line ends upset."""
    skipped_lines = layout.head.lines_of(layout.rows_before_data)
    if any('"' in line for line in skipped_lines[:-1]):
        return True
    skipped_text = "".join(skipped_lines)
    return skipped_text.count("\r") not in (0, skipped_text.count("\n"))


def _has_quotes_after_spaces(layout: TextLayout) -> bool:
    """DuckDB keeps the quotes of a cell that begins with several spaces."""
    separator_and_spaces = f"{layout.dialect.separator}  "
    return any(separator_and_spaces in line and ' "' in line for line in layout.head.outline.splitlines())


def read_strictly(file: TextFile, layout: TextLayout, *, skipped_lines: int) -> TablePart:
    """Describes the file to DuckDB. Nothing is read until the part is scanned."""
    return TablePart(
        names=layout.names,
        types=(TEXT,) * layout.width,
        sql=_read_csv_sql(file, layout, skipped_lines),
        size=file.size,
        row_filter=_row_filter_sql(layout),
        notes=file.notes + layout.notes,
        separator=layout.dialect.separator,
        encoding=file.encoding,
        leases=file.leases,
    )


def _read_csv_sql(file: TextFile, layout: TextLayout, skipped_lines: int) -> str:
    separator = sql_literal(layout.dialect.separator)
    quote = sql_literal("" if layout.dialect.quotes == "ignore" else '"')
    column_types = ", ".join(f"c{column}: {sql_literal(TEXT)}" for column in range(layout.width))
    # To read in parallel, DuckDB must guess where rows begin, and gives up when cells hold lines that look like rows.
    parallel = ", parallel = false" if layout.head.spans_lines else ""
    return (
        f"read_csv({file_literal(file.path)}, auto_detect = false, header = false, skip = {skipped_lines}, "
        f"delim = {separator}, quote = {quote}, escape = {quote}, strict_mode = true, "
        f"compression = 'none', hive_partitioning = false, max_line_size = {limits.LINE_BYTES}, "
        f"columns = {{{column_types}}}{parallel})"
    )


def _row_filter_sql(layout: TextLayout) -> str:
    """A condition that is false for a repeated header and for a line without any text."""
    padding = sql_literal(PADDING)
    # CASE stops at the first column that has text, which is nearly always the first.
    when_has_text = " ".join(
        f"WHEN ascii(c{column}) BETWEEN 33 AND 126 OR trim(c{column}, {padding}) <> '' THEN true"
        for column in range(layout.width)
    )
    when_is_rule = ""
    if layout.has_non_case_rows:
        # Only the line itself tells a rule from a row of quoted dashes, so the forgiving reader must take over.
        when_is_rule = f"WHEN {_may_be_rule_sql(layout)} THEN error('a rule')"
    return f"CASE WHEN {_repeats_header_sql(layout)} THEN false {when_is_rule} {when_has_text} ELSE false END"


def _may_be_rule_sql(layout: TextLayout) -> str:
    cells = ", ".join(f"coalesce(c{column}, '')" for column in range(layout.width))
    line = f"concat_ws({sql_literal(layout.dialect.separator)}, {cells})"
    begins_with_word = "ascii(c0) BETWEEN 48 AND 57 OR ascii(c0) BETWEEN 65 AND 90 OR ascii(c0) BETWEEN 97 AND 122"
    is_rule = (
        f"regexp_full_match({line}, {sql_literal(ONLY_RULE_CHARACTERS.pattern)}) "
        f"AND regexp_matches({line}, {sql_literal(RULE_STROKE.pattern)})"
    )
    return f"CASE WHEN {begins_with_word} THEN false ELSE {is_rule} END"


def _repeats_header_sql(layout: TextLayout) -> str:
    if len(layout.header_cells) < layout.width:
        return "false"
    padding = sql_literal(PADDING)
    conditions = []
    for column, cell in enumerate(layout.header_cells[: layout.width]):
        name = cell.strip(PADDING)
        if name:
            literal = sql_literal(name)
            conditions.append(f"contains(c{column}, {literal}) AND trim(c{column}, {padding}) = {literal}")
    if not conditions:
        return "false"
    return " AND ".join(conditions[:_HEADER_CELLS_COMPARED])


def has_unusual_lone_cell(database: Database, part: TablePart) -> bool:
    """For a file of one column, where an empty line or a mark may be a row or not: whether it has any such line."""
    is_usual = "regexp_matches(c0, '^[-+.]?[0-9A-Za-z]')"
    try:
        return bool(database.rows(f"SELECT 1 FROM {part.sql} WHERE {is_usual} IS NOT TRUE LIMIT 1"))
    except duckdb.Error:
        return True


def may_swallow_rows(database: Database, part: TablePart, layout: TextLayout) -> bool:
    """Whether some cell looks like several rows. Two stray quotes make valid CSV, with the rows between in one cell."""
    swallowed_rows = SwallowedRows(layout)
    any_cell_is_suspect = " OR ".join(_has_ends_of_rows_sql(part, column) for column in range(layout.width))
    try:
        with database.cursor() as cursor:
            cursor.execute(f"FROM {part.sql} WHERE {any_cell_is_suspect}")
            while rows := cursor.fetchmany(_SUSPECTS_PER_BATCH):
                report_progress()
                if any(swallowed_rows.are_in(cell or "", column) for row in rows for column, cell in enumerate(row)):
                    return True
    except duckdb.Error:
        return True
    return False


def _has_ends_of_rows_sql(part: TablePart, column: int) -> str:
    """Whether a cell's first line is as wide as the rest of a row, and its last as wide as the start of another."""
    separator = sql_literal(part.separator)
    text = f"replace(c{column}, chr(13), chr(10))"
    cells_in_first_line = f"len(string_split(split_part({text}, chr(10), 1), {separator}))"
    cells_in_last_line = f"len(string_split(split_part({text}, chr(10), -1), {separator}))"
    return (
        f"CASE WHEN contains(c{column}, chr(10)) OR contains(c{column}, chr(13)) "
        f"THEN {cells_in_first_line} = {len(part.names) - column} AND {cells_in_last_line} = {column + 1} END"
    )
