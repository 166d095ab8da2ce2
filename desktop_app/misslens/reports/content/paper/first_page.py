"""Page one of a report that has the figures for a paper: the same result, as a clinician says it."""

from dataclasses import replace

from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.charts.summary_chart import LeadPlot, lead_plot
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.document import (
    Block,
    Facts,
    Figure,
    Matrix,
    MatrixWords,
    Text,
    TextStyle,
    build_blocks,
    note,
)
from misslens.reports.content.paper.cohorts import validation_cohort
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.wording import reworded

_MATRIX_WORDS = MatrixWords(
    results=("test positive", "test negative"),
    cells={"tp": "true positive", "fp": "false positive", "fn": "false negative", "tn": "true negative"},
)
# Other sections still speak of recall.
_METRIC_TITLES = {
    "Recall (sensitivity)": "Sensitivity (recall)",
    "Precision": "PPV",
    "Negative predictive value": "NPV",
}
_ON_VALIDATION = "In this report, “validation data” is the derivation set, on which any cut-off is chosen."
# Whole phrases, since a single word could be the name of a column or a run.
_PHRASES = {
    "Flagging nothing": "Calling every test negative",
    "at equal alerts": "at equal numbers of positive results",
    "to raise as many alerts": "to give as many positive results",
    "to raise no more alerts": "to give no more positive results",
    "to raise the nearest number of alerts": "to give the nearest number of positive results",
    "false alarm": "false positive",
    "recall is": "sensitivity is",
}
_PLOTS_OF_PRECISION = (LeadPlot.PRECISION_RECALL, LeadPlot.DETECTORS)


def for_a_paper(page_one: list[Block], evaluation: Evaluation) -> list[Block]:
    blocks = [_for_a_clinician(block, evaluation) for block in page_one]
    if evaluation.settings.has_held_out:
        after_matrix = 1 + next(at for at, block in enumerate(blocks) if isinstance(block, Matrix))
        blocks.insert(after_matrix, note(_ON_VALIDATION))
    return build_blocks(*blocks)


def _for_a_clinician(block: Block, evaluation: Evaluation) -> Block:
    match block:
        case Text(style=TextStyle.LEAD) if block.text.startswith("Flag when "):
            return replace(block, text=block.text.replace("Flag", "Test positive", 1))
        case Text() if block.style is not TextStyle.QUOTE:
            return replace(block, text=reworded(block.text, "|".join(_PHRASES), _PHRASES))
        case Matrix():
            return replace(block, words=_MATRIX_WORDS, metrics=_retitled(block.metrics))
        case Facts():
            return Facts({name: fact for name, fact in block.pairs.items() if name != "Baseline"})
        case Figure() if isinstance(evaluation, ScoredEvaluation) and lead_plot(evaluation) in _PLOTS_OF_PRECISION:
            chart = ThresholdCharts(evaluation, with_compared=False).sensitivity_and_specificity(evaluation)
            return replace(block, charts=(replace(chart, title=validation_cohort(evaluation).titled(chart.title)),))
    return block


def _retitled(metrics: TableSpec) -> TableSpec:
    rows = [[_METRIC_TITLES.get(str(title), title), *cells] for title, *cells in metrics.shown(metrics.size)]
    return TableSpec.from_rows(metrics.heading, rows)
