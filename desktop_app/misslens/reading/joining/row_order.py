"""Pairing two files by the order of their rows: the checks that stand in for an id."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from misslens.core.errors import Choice, InputError, Question
from misslens.core.formatting import format_count, quoted
from misslens.core.row_work import visits_rows
from misslens.core.text import label_key, name_words
from misslens.reading.columns.categories import id_sql
from misslens.reading.columns.id_columns import is_id_like, is_row_index
from misslens.reading.engine.table import Table
from misslens.reading.formats.opening import open_table
from misslens.reading.joining.empty_lines import check_empty_lines
from misslens.reading.open_files import OpenFiles
from misslens.settings.settings import Settings

_SERIES_HEADER = "0"
"""What pandas writes above a column that has no name."""


class FileInRowOrder(NamedTuple):
    """A second file with one row for each row of the first."""

    table: Table
    notes: tuple[str, ...] = ()


class _SharedKey(NamedTuple):
    """A column that names the case in both files."""

    column: int
    other_column: int


@visits_rows
def open_in_row_order(files: OpenFiles, main: Table, path: str, settings: Settings) -> FileInRowOrder:
    """Raises unless the lengths agree, and no id that both files have says that their orders differ."""
    side_file = files.side_file(path, settings)

    def open_and_check() -> FileInRowOrder:
        _ask_about_series_header(main, side_file, settings)
        other, notes = _with_header_settled(side_file, Path(path), _count_rows(main))
        if _count_rows(other) != _count_rows(main):
            raise Question(
                f"{main.name} has {format_count(_count_rows(main), 'row')} and {other.name} has "
                f"{_count_rows(other):,}, so they cannot be paired by row. Empty lines are not counted.",
                "Export them again with the same rows and NA for a missing value, or join them with --id and without "
                "--pair-by-row.",
                [("Join them by an id", {"pair_by_row": False})],
            )
        notes += check_empty_lines(main, other, _count_rows(main))
        for key in _shared_keys(main, other, settings):
            notes += _check_key(main, other, key)
        return FileInRowOrder(other, notes)

    made_from = (main, side_file, settings.id, settings.labels_id, settings.time)
    return files.open_once(purpose=("row order", path), made_from=made_from, make=open_and_check)


@visits_rows
def offering_row_order(error: InputError, main: Table, other: Table, path: str) -> InputError:
    """The error that nothing joins two files, with pairing by row among its answers if their lengths agree."""
    row_count = _count_rows(main)
    if _count_rows(_with_header_settled(other, Path(path), row_count).table) != row_count:
        return error
    choices = error.choices if isinstance(error, Question) else ()
    return Question(
        f"{error.cause} Both files have {format_count(row_count, 'row')}.",
        f"{error.remedy} If their rows are in the same order, give --pair-by-row.",
        [*choices, ("Pair them by row order", {"pair_by_row": True})],
    )


def _count_rows(table: Table) -> int:
    return table.cached(("row count",), lambda: int(table.database.scalar(f"SELECT count(*) FROM {table.hold([0])}")))


def _may_have_series_header(table: Table) -> bool:
    return len(table.names) == len(table.unnamed_columns) == 1 and table.sample[0][0].strip() == _SERIES_HEADER


def _ask_about_series_header(main: Table, other: Table, settings: Settings) -> None:
    """The lengths cannot settle the main file's first line, since the other file may have the same."""
    if settings.header_row is not None or main.encoding is None or not _may_have_series_header(main):
        return
    if _may_have_series_header(other) or _count_rows(main) == _count_rows(other) + 1:
        raise Question(
            f"{main.name} begins with the line “0”. Is that a case, or the header that pandas writes?",
            "Give --header-row 0 if it is a case, or --header-row 1.",
            [("It is a case", {"header_row": 0}), ("It is the header", {"header_row": 1})],
        )


def _with_header_settled(table: Table, path: Path, row_count: int) -> FileInRowOrder:
    """A lone column gives little sign of whether its first line is a name."""
    if len(table.names) > 1:
        return FileInRowOrder(table)
    if not table.unnamed_columns and label_key(table.names[0]) in map(label_key, table.column_sample(0)):
        table = open_table(table.database, path, Settings(header_row=0, pair_by_row=True))
    elif not table.unnamed_columns and _count_rows(table) != row_count:
        # A first value that comes again is skipped there, as a repeated header.
        headless = open_table(table.database, path, Settings(header_row=0, pair_by_row=True))
        first, *rest = headless.column_sample(0)
        if first in rest and _count_rows(headless) == row_count:
            table = headless
    if _may_have_series_header(table) and _count_rows(table) == row_count + 1:
        note = f"{table.name} has one line more than there are cases, and its first, “0”, was taken for a header."
        return FileInRowOrder(open_table(table.database, path, Settings(header_row=1, pair_by_row=True)), (note,))
    return FileInRowOrder(table)


def _shared_keys(main: Table, other: Table, settings: Settings) -> Iterator[_SharedKey]:
    """Row numbers are left out: pandas keeps a sample's old ones, and numbers its predictions afresh."""
    other_names = dict(zip(settings.id, settings.labels_id, strict=False))
    stated = {main.find_column(name) for name in (*settings.id, settings.time) if name and main.has_column(name)}
    for column, name in enumerate(main.names):
        other_name = other_names[name] if other.has_column(other_names.get(name, "")) else name
        if column in main.unnamed_columns or not other.has_column(other_name):
            continue
        is_id = is_id_like(main, column) or "id" in name_words(name)
        if column in stated or (is_id and not is_row_index(main, column)):
            yield _SharedKey(column, other.find_column(other_name))


def _check_key(main: Table, other: Table, key: _SharedKey) -> tuple[str, ...]:
    """Raises if the column shows that the orders differ. A column that only names the cases otherwise gets a note."""
    main_ids = f"(SELECT rowid AS place, {id_sql(main, [key.column])} AS id FROM {main.hold([key.column])})"
    other_ids = f"(SELECT {id_sql(other, [key.other_column])} AS other_id FROM {other.hold([key.other_column])})"
    pairs = f"{main_ids} POSITIONAL JOIN {other_ids}"
    differing = f"(FROM {pairs} WHERE id <> other_id AND id <> '' AND other_id <> '')"
    examples = main.database.rows(f"SELECT place, id, other_id FROM {differing} ORDER BY place LIMIT 1")
    if not examples:
        return ()
    place, case_id, other_id = examples[0]
    name = main.names[key.column]
    finding = (
        f"Row {place + 1:,} has the {quoted(name)} {quoted(case_id)} in {main.name}, "
        f"but {quoted(other_id)} in {other.name}"
    )
    is_elsewhere = main.database.rows(
        f"SELECT 1 FROM {differing} WHERE id IN (SELECT other_id FROM {other_ids}) LIMIT 1"
    )
    both_count_rows = main.database.scalar(
        f"SELECT bool_and([id, other_id] IN ([place::VARCHAR, (place + 1)::VARCHAR], "
        f"[(place + 1)::VARCHAR, place::VARCHAR])) FROM {pairs}"
    )
    if both_count_rows or not is_elsewhere:
        return (f"{finding}. The files were paired by row all the same.",)
    join_on_it: Choice = (f"Join them on {name}", {"pair_by_row": False, "id": name})
    raise Question(
        f"{finding}, so their rows are not in the same order.",
        "Join them with --id, and without --pair-by-row.",
        [join_on_it],
    )
