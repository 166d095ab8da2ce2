"""Opening a search run that is compared with the main one."""

from collections.abc import Sequence
from pathlib import Path

from misslens.core.formatting import quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.core.text import name_key
from misslens.evaluation.comparison.names import file_of
from misslens.reading.engine.table import Table
from misslens.reading.open_files import OpenFiles
from misslens.reading.search.run_columns import RANK_NAMES, SCORE_NAMES
from misslens.reading.search.run_files import head_lines, read_head
from misslens.reading.search.run_signs import are_trec_lines
from misslens.reading.search.trec import (
    RUN_COLUMNS,
    SCORE_FROM_RANK,
    open_compared_run,
    score_column_of,
    with_ids_named,
    without_repeated_documents,
)
from misslens.settings.per_detector import Entry
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage


def score_of_search(run: Table, settings: Settings) -> str:
    """The run's own, unless the settings name that of a compared run, or a further column of its own."""
    named = settings.score or ""
    is_further_column = run.has_column(named) and name_key(named) not in RUN_COLUMNS
    return named if is_further_column or file_of(named, settings.compare_file) else score_column_of(run)


def own_ranking(run: Table, settings: Settings) -> tuple[str, bool]:
    """The column by which the main file ranks its documents, and whether its low scores come first."""
    if settings.score and run.has_column(settings.score):
        return settings.score, settings.lower_is_positive
    column = score_column_of(run)
    stated = dict(map(Entry.read, settings.compare_direction))
    direction = stated.get(column, stated.get(""))
    if direction is None:
        return column, settings.lower_is_positive and column != SCORE_FROM_RANK
    return column, direction == "low"


def document_columns(table: Table, settings: Settings) -> list[str]:
    """The columns that say which document a row is. Empty if none does."""
    named = [name for name in settings.id if name != settings.query]
    return named or [name for name in table.names if name.lower().startswith("doc")][:1]


def pairs_by_row(settings: Settings) -> bool:
    """Runs that have judgements are always paired by query and document."""
    return settings.pair_by_row and not settings.qrels


def run_key(main: Table, other: Table, settings: Settings) -> tuple[str, ...]:
    """The columns of the query and the document, if both tables have them."""
    documents = document_columns(main, settings)
    if not settings.query or not documents or pairs_by_row(settings):
        return ()
    key = (settings.query, *documents)
    return key if all(map(other.has_column, key)) else ()


@visits_rows
def open_other_run(files: OpenFiles, main: Table, path: str, settings: Settings) -> Table:
    """Its query and its document are in columns named like the main table's."""
    documents = document_columns(main, settings)
    is_run = bool(settings.qrels) or (len(documents) == 1 and are_trec_lines(head_lines(read_head(Path(path)))))
    if not is_run:
        return files.side_file(path, settings)

    def open_it() -> Table:
        run = open_compared_run(files.database, Path(path), settings.compare)
        return with_ids_named(run, query=settings.query or "query", document=documents[0])

    made_from = (settings.key(Stage.TABLE), settings.compare, settings.query, documents)
    return files.open_once(purpose=("other run", path), made_from=made_from, make=open_it)


@visits_rows
def ranked_once(files: OpenFiles, run: Table, score: str, *, lower_is_better: bool) -> Table:
    """As the main run, it keeps the best score of a document that it lists twice."""
    return files.open_once(
        purpose=("other run once", run.name, score),
        made_from=(run, lower_is_better),
        make=lambda: without_repeated_documents(run, score, lower_is_better=lower_is_better),
    )


def warnings_of_filtered_ranks(filtered_columns: Sequence[str], settings: Settings) -> list[ResultWarning]:
    """Such a filter reads one run's column, and takes the same documents from every run."""
    if not settings.query or not settings.compare_file:
        return []
    outputs = {name_key(settings.score or ""), *SCORE_NAMES, *RANK_NAMES}
    column = next((name for name in filtered_columns if name_key(name) in outputs), None)
    if column is None:
        return []
    text = (
        f"The filter on {quoted(column)} reads the main file, so every other run keeps only the documents that pass "
        "it there. To cut each run at a rank, use --top."
    )
    return [ResultWarning("reading", text)]
