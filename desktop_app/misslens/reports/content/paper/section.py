"""The report's section of figures for a paper."""

from misslens.evaluation.evaluation import Evaluation
from misslens.reports.content.document import Block, Figure, Subsection, build_blocks, note
from misslens.reports.content.paper.accuracy import accuracy_halves
from misslens.reports.content.paper.cohorts import Cohort, cohorts_of, suits_a_paper
from misslens.reports.content.paper.flow import flow_chart, has_flow
from misslens.reports.content.paper.footnote import footnote
from misslens.reports.content.paper.roc import has_roc, roc_chart

_ROC_HEIGHT = 3.3
_FLOW_HEIGHT = 2.8
_NO_FLOW = "There is no flow diagram, since an incident spans many rows. Count by row to have one."


def paper_subsections(evaluation: Evaluation, *, with_charts: bool) -> list[Subsection]:
    if not suits_a_paper(evaluation):
        return []
    subsections = []
    for cohort in cohorts_of(evaluation):
        figures = _figures(evaluation, cohort) if with_charts else []
        blocks = build_blocks(*accuracy_halves(cohort), note(footnote(evaluation, cohort)), *figures)
        subsections.append(Subsection(cohort.titled("Diagnostic accuracy"), blocks))
    return subsections


def _figures(evaluation: Evaluation, cohort: Cohort) -> list[Block]:
    blocks: list[Block] = []
    if has_roc(cohort):
        blocks.append(Figure((roc_chart(cohort),), _ROC_HEIGHT))
    if has_flow(evaluation):
        blocks.append(Figure((flow_chart(evaluation, cohort),), _FLOW_HEIGHT))
    else:
        blocks.append(note(_NO_FLOW))
    return blocks
