"""Search runs and their judgements, in TREC's form or another: which column is which, and what its numbers mean."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.formatting import format_count, quoted, quoted_list
from misslens.core.row_work import visits_rows
from misslens.core.text import looks_like_number, name_key
from misslens.reading import run_columns
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.database import Database
from misslens.reading.engine.table import Table
from misslens.reading.engine.table_part import TEXT, TablePart
from misslens.reading.run_columns import column_named
from misslens.reading.run_files import LineForm, open_fields
from misslens.settings.settings import Settings

RUN_COLUMNS = ("query", "unused", "document", "rank", "score", "run")
QRELS_COLUMNS = ("query", "iteration", "document", "relevance")
FILLER_COLUMNS = ("unused", "iteration")
"""Columns that the format demands, and that say nothing about a case."""
ID_COLUMNS = ("query", "document")
SCORE_FROM_RANK = "minus rank"
"""The score column of a run that has only ranks."""

_RUN_LINE = LineForm(RUN_COLUMNS, needed=5, listed_as="rank")
_QRELS_LINE = LineForm(QRELS_COLUMNS, needed=4, listed_as="relevance")
_HIGHEST_USUAL_GRADE = 5
_RISES_WORTH_A_NOTE = 3


class _Order(NamedTuple):
    """How a column's numbers go within each query, from one line to the next."""

    are_whole: bool
    rises: int
    falls: int
    are_places: bool
    """Whether every query has each of 1, 2, 3 … or 0, 1, 2 … once, in any order."""
    highest: float

    @property
    def are_ranks(self) -> bool:
        """Some tools count scores down to 1, so places that only fall are scores."""
        return self.are_whole and self.rises > 0 and (self.falls == 0 or self.are_places)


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
        return _with_columns(table, _columns_renamed(table, {}))
    return as_run(table)


@visits_rows
def with_ids_named(run: Table, *, query: str, document: str) -> Table:
    if (query, document) == ID_COLUMNS:
        return run
    new_names = {"query": query, "document": document}
    return _with_columns(run, {new_names.get(name, name): column for column, name in enumerate(run.names)})


@visits_rows
def as_run(table: Table) -> Table:
    """The table with the columns query and document, and the one that `score_column_of` names."""
    if run_columns.names_query_and_document(table.names):
        return _run_by_names(table)
    if len(table.names) >= _RUN_LINE.needed and _holds_numbers(table, RUN_COLUMNS.index("score")):
        return _with_columns(table, dict(zip(RUN_COLUMNS, table.all_columns, strict=False)))
    if len(table.unnamed_columns) == len(table.names) in (3, 4):
        return _run_by_content(table)
    raise _not_a_run_error(table)


def _run_by_names(table: Table) -> Table:
    score = column_named(table.names, run_columns.SCORE_NAMES)
    rank = column_named(table.names, run_columns.RANK_NAMES)
    if score is not None:
        return _with_columns(table, _columns_renamed(table, {score: "score"}), _notes_on_rising_scores(table, score))
    if rank is None:
        raise InputError(f"{table.name} has no column “score” or “rank” among {quoted_list(table.names)}. Rename one.")
    return _with_score_from_rank(table, _columns_renamed(table, {rank: "rank"}))


def _run_by_content(table: Table) -> Table:
    """A query and a document, and then a rank, a score, or both in either order."""
    value_columns = table.all_columns[2:]
    if len(value_columns) > 1 and set(table.column_sample(1)) <= {"0", "Q0"}:
        raise InputError(f"{table.name} looks like judgements, not a run.", "Open the run, and give this with --qrels.")
    if not all(_holds_numbers(table, column) for column in value_columns):
        raise _not_a_run_error(table)
    ids = {"query": 0, "document": 1}
    orders = {column: _order_of(table, column) for column in value_columns}
    ranks = [column for column, order in orders.items() if order.are_ranks]
    scores = [column for column in value_columns if column not in ranks]
    if len(ranks) == len(scores) == 1:
        columns = ids | {"rank": ranks[0], "score": scores[0]}
        return _with_columns(table, columns, _notes_on_rising_scores(table, scores[0]))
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
    return _with_columns(table, ids | {"score": 2}, notes)


def _not_a_run_error(table: Table) -> InputError:
    return InputError(
        f"{table.name} is not a run: it begins {quoted(' '.join(table.sample[0]))}. Each line must hold a query, a "
        f"document and a rank or score, or TREC's fields: {', '.join(RUN_COLUMNS)}."
    )


def _notes_on_rising_scores(table: Table, score: int) -> list[str]:
    order = _order_of(table, score)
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
    score = _number_sql(run, run.find_column(score_name))
    best_first = f"{score} {'ASC' if lower_is_better else 'DESC'} NULLS LAST, rowid"
    note = (
        f"In {run.name}, {format_count(count, 'document is', 'documents are')} listed more than once for a query, "
        f"such as {quoted(example)}. Each counts once, with its best score."
    )
    is_best = f"QUALIFY row_number() OVER (PARTITION BY {case_id} ORDER BY {best_first}) = 1"
    return _stored(run, run.names, run.types, f"SELECT * FROM {held} {is_best} ORDER BY rowid", [note])


@visits_rows
def open_judgements(database: Database, path: Path) -> Table:
    """A table with the columns query, document and relevance."""
    table = open_fields(database, path, _QRELS_LINE, Settings())
    grade = column_named(table.names, run_columns.GRADE_NAMES)
    if run_columns.names_query_and_document(table.names):
        if grade is None:
            raise InputError(f"{table.name} has no column “relevance” among {quoted_list(table.names)}. Rename one.")
        columns = _columns_renamed(table, {grade: "relevance"})
    elif len(table.names) >= len(QRELS_COLUMNS):
        _check_fifth_field(table)
        columns = dict(zip(QRELS_COLUMNS, table.all_columns, strict=False))
    elif len(table.unnamed_columns) == 3:
        columns = {"query": 0, "document": 1, "relevance": 2}
    else:
        raise InputError(
            f"{table.name} holds no judgements: it begins {quoted(' '.join(table.sample[0]))}. Each line must hold a "
            f"query, a document and a grade, or TREC's fields: {', '.join(QRELS_COLUMNS)}."
        )
    order = _order_of(table, columns["relevance"])
    if order.are_places and order.highest > _HIGHEST_USUAL_GRADE:
        raise _run_as_judgements_error(table)
    return _with_columns(table, columns)


def _check_fifth_field(table: Table) -> None:
    """A run has its score there, and sampled judgements have their grade there, after the stratum."""
    fifth = len(QRELS_COLUMNS)
    if len(table.names) == fifth or not _holds_numbers(table, fifth):
        return
    if len(table.names) == len(RUN_COLUMNS) or _order_of(table, fifth - 1).are_places:
        raise _run_as_judgements_error(table)
    order = _order_of(table, fifth)
    if order.are_whole and order.highest <= _HIGHEST_USUAL_GRADE:
        raise InputError(
            f"The fourth or the fifth field of {table.name} could be the grade. "
            "Add a header line that names the fields, among them query, document and relevance."
        )


def _run_as_judgements_error(table: Table) -> InputError:
    return InputError(f"{table.name} looks like a run, not judgements.", "Give the judgements with --qrels.")


def check_queries_are_shared(
    run: Table, judgements: Table, query: str = "query", remedy: str = "Give this run's judgements with --qrels."
) -> None:
    run_queries, judged_queries = (_queries_sql(table, query) for table in (run, judgements))
    if run.database.rows(f"{run_queries} INTERSECT {judged_queries} LIMIT 1"):
        return
    run_query = run.cell(run.find_column(query), 0)
    judged_query = judgements.cell(judgements.find_column(query), 0)
    raise InputError(
        f"{judgements.name} judges no query of {run.name}: its queries look like {quoted(judged_query)}, and the "
        f"run's like {quoted(run_query)}. Ids are compared as written.",
        remedy,
    )


def _queries_sql(table: Table, name: str) -> str:
    query = [table.find_column(name)]
    return f"SELECT {id_sql(table, query)} FROM {table.hold(query)}"


def looks_like_trec_run(table: Table) -> bool:
    if not len(table.unnamed_columns) == len(table.names) == len(RUN_COLUMNS):
        return False
    return set(table.column_sample(RUN_COLUMNS.index("unused"))) == {"Q0"}


def _holds_numbers(table: Table, column: int) -> bool:
    """Most will do: a stray word is reported later, by its row."""
    cells = table.column_sample(column)
    return 2 * sum(map(looks_like_number, cells)) >= len(cells)


def _number_sql(table: Table, column: int) -> str:
    return f"nullif(TRY_CAST(replace({table.trimmed_sql(column)}, ',', '.') AS DOUBLE), 'nan'::DOUBLE)"


def _order_of(table: Table, column: int) -> _Order:
    query = column_named(table.names, run_columns.QUERY_NAMES) or 0
    values = f"SELECT rowid AS place, c{query} AS query, {_number_sql(table, column)} AS value"
    steps = "SELECT *, value - lag(value) OVER (PARTITION BY query ORDER BY place) AS step"
    by_query = (
        "SELECT bool_and(value = floor(value)) AS are_whole, count(*) FILTER (step > 0) AS rises, "
        "count(*) FILTER (step < 0) AS falls, max(value) AS highest, min(value) IN (0, 1) "
        "AND count(DISTINCT value) = count(*) AND max(value) - min(value) + 1 = count(*) AS are_places "
        f"FROM ({steps} FROM ({values} FROM {table.hold([query, column])})) GROUP BY query"
    )
    are_whole, rises, falls, are_places, highest = table.database.rows(
        f"SELECT bool_and(are_whole), sum(rises), sum(falls), bool_and(are_places), max(highest) FROM ({by_query})"
    )[0]
    return _Order(bool(are_whole), rises, falls, are_places=bool(are_whole and are_places), highest=highest or 0)


def _columns_renamed(table: Table, value_names: Mapping[int, str]) -> dict[str, int]:
    """Every column by its new name. One that had such a name, like the query's text, gives it up."""
    new_names: dict[int | None, str] = {
        column_named(table.names, run_columns.QUERY_NAMES): "query",
        column_named(table.names, run_columns.DOCUMENT_NAMES): "document",
    }
    new_names.update(value_names.items())
    columns = {}
    for column, name in enumerate(table.names):
        own_name = f"{name} (as written)" if name_key(name) in new_names.values() else name
        columns[new_names.get(column, own_name)] = column
    return columns


def _with_columns(table: Table, columns: Mapping[str, int], notes: Sequence[str] = ()) -> Table:
    types = [table.types[column] for column in columns.values()]
    sql = f"SELECT {_select_list(columns)} FROM {table.hold(table.all_columns)}"
    return _stored(table, tuple(columns), types, sql, notes)


def _with_score_from_rank(table: Table, columns: Mapping[str, int], notes: Sequence[str] = ()) -> Table:
    types = [table.types[column] for column in columns.values()]
    rank = columns["rank"]
    # A rank that is no number stays as it is, to be reported by its row.
    score = f"coalesce(CAST(0 - {_number_sql(table, rank)} AS VARCHAR), {table.text_sql(rank)}) AS c{len(columns)}"
    sql = f"SELECT {_select_list(columns)}, {score} FROM {table.hold(table.all_columns)}"
    return _stored(table, (*columns, SCORE_FROM_RANK), (*types, TEXT), sql, notes)


def _select_list(columns: Mapping[str, int]) -> str:
    return ", ".join(f"c{column} AS c{place}" for place, column in enumerate(columns.values()))


def _stored(table: Table, names: Sequence[str], types: Sequence[str], sql: str, notes: Sequence[str]) -> Table:
    """The result of a query over a table, as a table of the same file."""
    lease = table.database.lease()
    table.database.run(f"CREATE TABLE {lease.name} AS {sql}")
    part = TablePart(
        names=tuple(names),
        types=tuple(types),
        sql=lease.name,
        separator=table.separator,
        encoding=table.encoding,
        sheets=table.sheets,
        leases=(lease,),
    )
    return Table(table.database, table.name, [part], (*table.notes, *notes), table.signatures)
