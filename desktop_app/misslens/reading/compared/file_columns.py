"""Adds a compared file's column to the main table as "COLUMN in FILE", once a policy or a condition names it.

A detector from another file can then be the main one, or the current one, as any other column can.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.errors import Question
from misslens.core.formatting import quoted
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.names import column_in, file_names, split_file_column
from misslens.reading.columns import roles
from misslens.reading.columns.times.time_column import read_times
from misslens.reading.compared.compared_files import ComparedFiles
from misslens.reading.compared.other_runs import pairs_by_row, ranked_once
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TablePart
from misslens.reading.joining.joins import JoinedLabels
from misslens.reading.open_files import OpenFiles
from misslens.settings.settings import Settings


class _FileColumn(NamedTuple):
    """A column of a compared file, and its name in the main table."""

    path: str
    column: str
    name: str


def lacks_file_columns(files: OpenFiles, table: Table, settings: Settings) -> bool:
    """Whether the settings name such a column, and the table has not been given it."""
    return bool(_wanted_columns(ComparedFiles(files, table, None, settings)))


@visits_rows
def with_file_columns(files: OpenFiles, table: Table, settings: Settings) -> Table:
    """The table itself, unless the settings name such a column."""
    compared = ComparedFiles(files, table, None, settings)
    wanted = _wanted_columns(compared)
    if not wanted:
        _ask_for_missing_file(table, settings)
        return table
    sources = [_source_of(compared, column) for column in wanted]
    keys = (settings.id, settings.time, settings.timezone, settings.entity, settings.day_first, settings.month_first)
    return files.open_once(
        purpose=("file columns", table.name),
        made_from=(table, wanted, sources, keys, settings.time_unit, settings.repeated_hour),
        make=lambda: _extended(_with_times(compared), wanted),
    )


@visits_rows
def joined_with_file_columns(files: OpenFiles, joined: JoinedLabels, settings: Settings) -> JoinedLabels:
    """The added columns count as the scores file's, since they were known before the labels."""
    table = with_file_columns(files, joined.table, settings)
    added_names = table.names[len(joined.table.names) :]
    if not added_names:
        return joined
    return replace(joined, table=table, scores_file_columns=joined.scores_file_columns + added_names)


def _source_of(compared: ComparedFiles, wanted: _FileColumn) -> Table:
    source = compared.open(wanted.path)
    settings = compared.settings
    if not settings.qrels or wanted.name != settings.score:
        return source
    return ranked_once(compared.files, source, wanted.column, lower_is_better=settings.lower_is_positive)


def _wanted_columns(compared: ComparedFiles) -> list[_FileColumn]:
    settings = compared.settings
    if not settings.compare_file:
        return []
    conditions = (*settings.also_flag, *settings.never_flag, *settings.where, *settings.slice)
    texts = "\n".join((settings.score or "", settings.confidence_of or "", *settings.current_with, *conditions))
    wanted = []
    for path, file_name in file_names(settings.compare_file).items():
        if column_in("", file_name) not in texts:
            continue
        source = compared.open(path)
        for column in source.names:
            name = column_in(column, file_name)
            if name.casefold() in texts.casefold() and not compared.table.has_column(name):
                wanted.append(_FileColumn(path, column, name))
    return wanted


def _with_times(compared: ComparedFiles) -> ComparedFiles:
    """The roles are not settled yet, so a time that joins the files may have to be found."""
    table = compared.table
    settings = compared.settings
    if settings.id or pairs_by_row(settings):
        return compared
    candidates = [table.find_column(settings.time, "time")] if settings.time else roles.time_candidates(table)
    if len(candidates) != 1:
        return compared
    settings = settings.changed(time=table.names[candidates[0]])
    times = read_times(table, candidates[0], settings, settings.timezone)
    return ComparedFiles(compared.files, table, times, settings)


def _extended(compared: ComparedFiles, wanted: list[_FileColumn]) -> Table:
    """Cells are copied as they are written, and keep their file's way of writing numbers."""
    import pandas as pd

    table = compared.table
    own_rows = table.hold(table.all_columns)
    row_count = table.database.scalar(f"SELECT count(*) FROM {own_rows}")
    partners = {"place": np.arange(row_count)}
    added = []
    joins = []
    types = []
    origins = []
    for number, file_column in enumerate(wanted):
        source = _source_of(compared, file_column)
        column = source.find_column(file_column.column)
        rows = compared.rows_in(source, file_column.path)
        partners[f"row{number}"] = partners["place"] if rows is None else rows
        added.append(f"file{number}.c{column} AS c{len(table.names) + number}")
        joins.append(f"LEFT JOIN {source.hold([column])} file{number} ON file{number}.rowid = partners.row{number}")
        types.append(source.types[column])
        origins.append(source.origins[column])

    lease = table.database.lease()
    own_columns = ", ".join(f"own.c{column}" for column in table.all_columns)
    added_rows = f"SELECT {', '.join(added)} FROM partners {' '.join(joins)} ORDER BY place"
    table.database.run(
        f"CREATE TABLE {lease.name} AS SELECT {own_columns}, added.* FROM {own_rows} own "
        f"POSITIONAL JOIN ({added_rows}) added",
        partners=pd.DataFrame(partners, copy=False),
    )
    part = TablePart(
        names=(*table.names, *(column.name for column in wanted)),
        types=(*table.types, *types),
        sql=lease.name,
        separator=table.separator,
        encoding=table.encoding,
        sheets=table.sheets,
        sheet_rows=table.sheet_rows,
        origins=(*table.origins, *origins),
        # They are no part of what identifies a row, so its reviews stay with it.
        derived_columns=table.derived_columns.union(range(len(table.names), len(table.names) + len(wanted))),
        names_in_file=tuple(table.names_in_file.items()),
        file_column=table.file_column,
        leases=(lease,),
    )
    notes = dict.fromkeys((*table.notes, *(warning.text for warning in compared.warnings)))
    extended = Table(table.database, table.name, [part], tuple(notes), table.signatures)
    extended.unnamed_columns = table.unnamed_columns
    return extended


def _ask_for_missing_file(table: Table, settings: Settings) -> None:
    """As in a next run. Its own column of that name may be the earlier detector's, so it is not taken unasked."""
    score = settings.score
    if not score or table.has_column(score):
        return
    named = split_file_column(score)
    if named is None or named.file_name in file_names(settings.compare_file).values():
        return
    choices = []
    remedy = "Give the file that has those scores with --compare-file, and name their column in --score."
    if table.has_column(named.column):
        rename = f"{score}={named.column}"
        choices.append((f"Read its own {quoted(named.column)} instead", {"renamed": (*settings.renamed, rename)}))
        remedy = f'To read its own {quoted(named.column)} instead, give --renamed "{rename}".'
    cause = f"The score is the column {quoted(named.column)} of {named.file_name}, which does not go with {table.name}."
    raise Question(cause, remedy, choices)
