"""Opening a search run that is compared with the main one."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.names import column_in
from misslens.evaluation.data.dataset import DetectorScores
from misslens.evaluation.data.detector import Detector
from misslens.reading.engine.table import Table
from misslens.reading.open_files import OpenFiles
from misslens.reading.run_files import head_lines, read_head
from misslens.reading.run_signs import are_trec_lines
from misslens.reading.trec import open_compared_run, with_ids_named, without_repeated_documents
from misslens.settings.settings import Settings
from misslens.settings.spec import Stage


def document_columns(table: Table, settings: Settings) -> list[str]:
    """The columns that say which document a row is. Empty if none does."""
    named = [name for name in settings.id if name != settings.query]
    return named or [name for name in table.names if name.lower().startswith("doc")][:1]


def run_key(main: Table, other: Table, settings: Settings) -> tuple[str, ...]:
    """The columns of the query and the document, if both tables have them."""
    documents = document_columns(main, settings)
    if not settings.query or not documents or (settings.pair_by_row and not settings.qrels):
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
def ranked_once(files: OpenFiles, run: Table, detector: Detector) -> Table:
    """As the main run, it keeps the best score of a document that it lists twice."""
    score = detector.score or ""
    return files.open_once(
        purpose=("other run once", detector.file, score),
        made_from=(run, detector.lower_is_positive),
        make=lambda: without_repeated_documents(run, score, lower_is_better=detector.lower_is_positive),
    )


def named_after_files(detectors: tuple[DetectorScores, ...], main_file_name: str) -> tuple[DetectorScores, ...]:
    """Every run's column is called "score", so its file says more. Runs that share a file keep their columns' names."""
    runs_in_file = Counter(scores.detector.file for scores in detectors)
    if len(runs_in_file) == 1:
        return detectors
    named = []
    for scores in detectors:
        detector = scores.detector
        if runs_in_file[detector.file] == 1:
            file_name = detector.name.removeprefix(column_in(detector.score or "", ""))
            detector = replace(detector, run_name=main_file_name if detector.file is None else file_name)
        named.append(replace(scores, detector=detector))
    titles = {scores.detector.title for scores in named}
    return tuple(named) if len(titles) == len(named) else (detectors[0], *named[1:])
