"""Search runs, in TREC's form or another: which column is which, and what its numbers mean."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted, quoted_list
from misslens.core.row_work import visits_rows
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.database import Database
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT
from misslens.reading.search import run_columns
from misslens.reading.search.run_columns import column_named
from misslens.reading.search.run_files import LineForm, open_fields
from misslens.reading.search.run_tables import (
    columns_renamed,
    holds_numbers,
    number_sql,
    order_of,
    select_list,
    stored_table,
    with_columns,
)
from misslens.settings.settings import Settings

RUN_COLUMNS = ("query", "unused", "document", "rank", "score", "run")
FILLER_COLUMNS = ("unused", "iteration")
"""Columns that the format demands, and that say nothing about a case."""
ID_COLUMNS = ("query", "document")
SCORE_FROM_RANK = "minus rank"
"""The score column of a run that has only ranks."""

_RUN_LINE = LineForm(RUN_COLUMNS, needed=5, listed_as="rank")
_RISES_WORTH_A_NOTE = 3


@visits_rows
def open_run(database: Database, path: Path, settings: Settings) -> Table:
    return as_run(open_fields(database, path, _RUN_LINE, settings))


@visits_rows
def open_compared_run(database: Database, path: Path, score_names: Sequence[str]) -> Table:
    """A table with a header keeps its columns if one is among `score_names`, or none is named like a score."""
    table = open_fields(database, path, _RUN_LINE, Settings())
    if not run_columns.names_query_and_document(table.names):
        return as_run(table)
    usual_column = column_named(table.names, (*run_columns.SCORE_NAMES, *run_columns.RANK_NAMES))
    if usual_column is None or any(map(table.has_column, score_names)):
        return with_columns(table, columns_renamed(table, {}))
    return as_run(table)


@visits_rows
def with_ids_named(run: Table, *, query: str, document: str) -> Table:
    if (query, document) == ID_COLUMNS:
        return run
    new_names = {"query": query, "document": document}
    return with_columns(run, {new_names.get(name, name): column for column, name in enumerate(run.names)})


@visits_rows
def as_run(table: Table) -> Table:
    """The table with the columns query and document, and the one that `score_column_of` names."""
    if run_columns.names_query_and_document(table.names):
        return _run_by_names(table)
    if len(table.names) >= _RUN_LINE.needed and holds_numbers(table, RUN_COLUMNS.index("score")):
        return with_columns(table, dict(zip(RUN_COLUMNS, table.all_columns, strict=False)))
    if len(table.unnamed_columns) == len(table.names) in (3, 4):
        return _run_by_content(table)
    raise _not_a_run_error(table)


def _run_by_names(table: Table) -> Table:
    score = column_named(table.names, run_columns.SCORE_NAMES)
    rank = column_named(table.names, run_columns.RANK_NAMES)
    if score is not None:
        return with_columns(table, columns_renamed(table, {score: "score"}), _notes_on_rising_scores(table, score))
    if rank is None:
        raise InputError(f"{table.name} has no column “score” or “rank” among {quoted_list(table.names)}. Rename one.")
    return _with_score_from_rank(table, columns_renamed(table, {rank: "rank"}))


def _run_by_content(table: Table) -> Table:
    """A query and a document, and then a rank, a score, or both in either order."""
    value_columns = table.all_columns[2:]
    if len(value_columns) > 1 and set(table.column_sample(1)) <= {"0", "Q0"}:
        raise InputError(f"{table.name} looks like judgements, not a run.", "Open the run, and give this with --qrels.")
    if not all(holds_numbers(table, column) for column in value_columns):
        raise _not_a_run_error(table)
    ids = {"query": 0, "document": 1}
    orders = {column: order_of(table, column) for column in value_columns}
    ranks = [column for column, order in orders.items() if order.are_ranks]
    scores = [column for column in value_columns if column not in ranks]
    if len(ranks) == len(scores) == 1:
        columns = ids | {"rank": ranks[0], "score": scores[0]}
        return with_columns(table, columns, _notes_on_rising_scores(table, scores[0]))
    if len(value_columns) > 1:
        raise InputError(
            f"It is not clear which field of {table.name} is the score. "
            "Add a header line, such as “query document rank score”."
        )

    taken_for = f"The third field of {table.name} was taken for a"
    if ranks:
        note = f"{taken_for} rank, lowest first. If it is a score, add the header “query document score”."
        return _with_score_from_rank(table, ids | {"rank": 2}, [note])
    if orders[2].are_whole and orders[2].rises:
        raise InputError(
            f"The third field of {table.name} holds whole numbers in no order, which could be ranks or scores. "
            "Add the header line “query document rank” or “query document score”."
        )
    notes = _notes_on_rising_scores(table, 2)
    if orders[2].are_whole:
        notes.append(f"{taken_for} score. If it is a rank, add the header “query document rank”.")
    return with_columns(table, ids | {"score": 2}, notes)


def _not_a_run_error(table: Table) -> InputError:
    return InputError(
        f"{table.name} is not a run: it begins {quoted(' '.join(table.sample[0]))}. Each line must hold a query, a "
        f"document and a rank or score, or TREC's fields: {', '.join(RUN_COLUMNS)}."
    )


def _notes_on_rising_scores(table: Table, score: int) -> list[str]:
    order = order_of(table, score)
    if order.falls or order.rises < _RISES_WORTH_A_NOTE:
        return []
    return [f"In {table.name}, scores rise down each query's list. If they are ranks or distances, flag low scores."]


def score_column_of(run: Table) -> str:
    return SCORE_FROM_RANK if run.has_column(SCORE_FROM_RANK) else "score"


@visits_rows
def without_repeated_documents(run: Table, score_name: str, *, lower_is_better: bool) -> Table:
    """Passages of one document are often retrieved apart. The best of them stands for it."""
    ids = [run.find_column(name) for name in ID_COLUMNS]
    held = run.hold(run.all_columns)
    case_id = id_sql(run, ids)
    repeated_ids = f"SELECT {case_id} AS id FROM {held} GROUP BY ALL HAVING count(*) > 1"
    count, example = run.database.rows(f"SELECT count(*), min(id) FROM ({repeated_ids})")[0]
    if not count:
        return run
    score = number_sql(run, run.find_column(score_name))
    best_first = f"{score} {'ASC' if lower_is_better else 'DESC'} NULLS LAST, rowid"
    note = (
        f"In {run.name}, {format_count(count, 'document is', 'documents are')} listed more than once for a query, "
        f"such as {quoted(example)}. Each counts once, with its best score."
    )
    is_best = f"QUALIFY row_number() OVER (PARTITION BY {case_id} ORDER BY {best_first}) = 1"
    return stored_table(run, run.names, run.types, f"SELECT * FROM {held} {is_best} ORDER BY rowid", [note])


def looks_like_trec_run(table: Table) -> bool:
    if not len(table.unnamed_columns) == len(table.names) == len(RUN_COLUMNS):
        return False
    return set(table.column_sample(RUN_COLUMNS.index("unused"))) == {"Q0"}


def _with_score_from_rank(table: Table, columns: Mapping[str, int], notes: Sequence[str] = ()) -> Table:
    types = [table.types[column] for column in columns.values()]
    rank = columns["rank"]
    # A rank that is no number stays as it is, to be reported by its row.
    score = f"coalesce(CAST(0 - {number_sql(table, rank)} AS VARCHAR), {table.text_sql(rank)}) AS c{len(columns)}"
    sql = f"SELECT {select_list(columns)}, {score} FROM {table.hold(table.all_columns)}"
    return stored_table(table, (*columns, SCORE_FROM_RANK), (*types, TEXT), sql, notes)
