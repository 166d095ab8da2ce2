"""Examples of the classes that are most often taken for one another."""

from dataclasses import replace

from misslens.core.formatting import format_count, format_percent, quoted
from misslens.core.row_work import visits_rows
from misslens.evaluation.scored_evaluation import ScoredEvaluation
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
    return build_blocks(
        heading("Examples of the largest confusions"),
        *groups,
        note("The examples are any reviewed cases, and then the first in the data."),
    )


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
        selection = Selection(QueueKind.CLASSIFIED, group=matrix.rows_in_cell(*confusion), order=QueueOrder.FILE)
        examples = shower.examples(list_cases(report.loaded, evaluation, selection))
        title = f"{quoted(matrix.names[confusion.true])} taken for {quoted(matrix.names[confusion.predicted])}"
        share = format_percent(matrix.shares[confusion])
        summary = f"{format_count(matrix.cells[confusion], 'case')}, {share} of the class."
        groups.append(replace(examples, title=title, summary=summary))
    return groups
