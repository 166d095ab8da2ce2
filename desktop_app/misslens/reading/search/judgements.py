"""The judgements of a search, in TREC's form or another, and whether they fit a run."""

from pathlib import Path

from misslens.core.errors import InputError
from misslens.core.formatting import quoted, quoted_list
from misslens.core.row_work import visits_rows
from misslens.reading.columns.categories import id_sql
from misslens.reading.engine.database import Database
from misslens.reading.engine.table import Table
from misslens.reading.search import run_columns
from misslens.reading.search.run_columns import column_named
from misslens.reading.search.run_files import LineForm, open_fields
from misslens.reading.search.run_tables import columns_renamed, holds_numbers, order_of, with_columns
from misslens.reading.search.trec import RUN_COLUMNS
from misslens.settings.settings import Settings

QRELS_COLUMNS = ("query", "iteration", "document", "relevance")
_QRELS_LINE = LineForm(QRELS_COLUMNS, needed=4, listed_as="relevance")
_HIGHEST_USUAL_GRADE = 5


@visits_rows
def open_judgements(database: Database, path: Path) -> Table:
    """A table with the columns query, document and relevance."""
    table = open_fields(database, path, _QRELS_LINE, Settings())
    grade = column_named(table.names, run_columns.GRADE_NAMES)
    if run_columns.names_query_and_document(table.names):
        if grade is None:
            raise InputError(f"{table.name} has no column “relevance” among {quoted_list(table.names)}. Rename one.")
        columns = columns_renamed(table, {grade: "relevance"})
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
    order = order_of(table, columns["relevance"])
    if order.are_places and order.highest > _HIGHEST_USUAL_GRADE:
        raise _run_as_judgements_error(table)
    return with_columns(table, columns)


def _check_fifth_field(table: Table) -> None:
    """A run has its score there, and sampled judgements have their grade there, after the stratum."""
    fifth = len(QRELS_COLUMNS)
    if len(table.names) == fifth or not holds_numbers(table, fifth):
        return
    if len(table.names) == len(RUN_COLUMNS) or order_of(table, fifth - 1).are_places:
        raise _run_as_judgements_error(table)
    order = order_of(table, fifth)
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
