"""Examples of the classes that are most often taken for one another."""

from dataclasses import replace

from misslens.core.formatting import format_count, format_percent
from misslens.core.row_work import visits_rows
from misslens.evaluation.class_matrix import ClassMatrix, Confusion
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.classes import confusion_title
from misslens.reports.content.document import Block, build_blocks, heading, note
from misslens.reports.content.example_cards import Examples
from misslens.reports.content.examples.showing import CaseShower
from misslens.reports.content.report_data import ReportData
from misslens.review.queues import list_cases
from misslens.review.selection import QueueKind, QueueOrder, Selection

_MOST_CONFUSIONS = 4


def confusion_blocks(report: ReportData) -> list[Block]:
    groups = report.once(_examples_by_confusion) if report.with_cases else []
    if not groups:
        return []
    order = "those predicted most surely" if _has_probabilities(report) else "the first in the data"
    return build_blocks(
        heading("Examples of the largest confusions"),
        *groups,
        note(f"The examples are any reviewed cases, and then {order}."),
    )


def _has_probabilities(report: ReportData) -> bool:
    classes = report.loaded.dataset.classes
    return classes is not None and bool(classes.probability_columns)


@visits_rows
def _examples_by_confusion(report: ReportData) -> list[Examples]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.prepared.classes is None:
        return []
    matrix = evaluation.prepared.classes
    # The score and the cost are those of one class against the rest, and say nothing of a confusion.
    shower = CaseShower(report, evaluation, with_standing=False)
    groups = []
    for confusion in matrix.confusions[:_MOST_CONFUSIONS]:
        examples = shower.examples(list_cases(report.loaded, evaluation, _surest_first(matrix, confusion)))
        share = format_percent(matrix.shares[confusion])
        summary = f"{format_count(matrix.cells[confusion], 'case')}, {share} of the class."
        groups.append(replace(examples, title=confusion_title(matrix, confusion), summary=summary))
    return groups


def _surest_first(matrix: ClassMatrix, confusion: Confusion) -> Selection:
    """Without a probability for the predicted class, they are as in the file."""
    column = matrix.predictions.probability_columns.get(matrix.names[confusion.predicted])
    rows = matrix.rows_in_cell(*confusion)
    return Selection(QueueKind.CLASSIFIED, rows, order=QueueOrder.FILE, column=column, descending=column is not None)
