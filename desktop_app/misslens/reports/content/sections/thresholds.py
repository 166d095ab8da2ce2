"""The report's section on what other thresholds would give, and on the metrics that page one leaves out."""

from misslens.core.formatting import format_coefficient_ends, quoted
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.metrics.areas import RocArea
from misslens.evaluation.metrics.selection import offered_metrics, suits_the_data
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.result_warnings import shown_warnings
from misslens.reports.content.charts.chart import Chart
from misslens.reports.content.charts.summary_chart import LeadPlot, lead_plot
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.document import Block, Figure, build_blocks, note
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.outcomes.metric_tables import metrics_table
from misslens.reports.content.paper.accuracy import TITLES as PAPER_TITLES
from misslens.reports.content.paper.cohorts import is_for_a_paper
from misslens.reports.content.policy.deciders import areas_sentence
from misslens.reports.content.summary.metrics import lead_specs
from misslens.reports.content.summary.trust import is_of_a_further_metric
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words import cost_wording, wording
from misslens.reports.content.words.guarantee import guarantee_sentence
from misslens.reports.content.words.wording import flags_by_decision

_FIGURE_INCHES = {1: 1.65, 2: 2.05}
"""By the number of charts in the row. A wide one needs fewer lines for its legend."""
_POOLED = "These pool the documents of all the queries, and so differ from the means over the queries."


def threshold_blocks(evaluation: ScoredEvaluation, *, with_charts: bool) -> list[Block]:
    if flags_by_decision(evaluation):
        return []
    charts = _charts(evaluation) if with_charts else []
    rows = [tuple(charts[start : start + 2]) for start in range(0, len(charts), 2)]
    main_run = quoted(evaluation.split.detector.title)
    cheapest = cost_wording.cheapest_sentence(evaluation) if outcome_tables.weighs_errors(evaluation.settings) else ""
    return build_blocks(
        note(f"The figures in this section are of {main_run}." if evaluation.compared_search_runs else ""),
        wording.join_sentences(guarantee_sentence(evaluation), cheapest),
        outcome_tables.nearby_table(evaluation),
        *(Figure(row, _FIGURE_INCHES[len(row)]) for row in rows),
    )


def _charts(evaluation: ScoredEvaluation) -> list[Chart]:
    """All but the one on page one."""
    # The section on the detectors overlays their curves, but for search runs.
    drawn = ThresholdCharts(evaluation, with_compared=evaluation.retrieval is not None)
    on_page_one = lead_plot(evaluation)
    if on_page_one is LeadPlot.SCORES:
        # The other curves need both classes.
        return [drawn.cost(evaluation)]
    settings = evaluation.settings
    charts = []
    if settings.costs_are_stated and on_page_one is not LeadPlot.COST:
        charts.append(drawn.cost(evaluation))
    if on_page_one not in (LeadPlot.PRECISION_RECALL, LeadPlot.DETECTORS):
        charts.append(drawn.precision_recall(evaluation))
    if settings.qrels:
        return charts
    if not is_for_a_paper(evaluation):
        # The ROC curve is square, and comes early so that it never has a row to itself.
        charts.insert(1, drawn.roc(evaluation))
    # Calibration is of rows, and would be mistaken for that of incidents.
    if drawn.calibration is None or settings.unit == "incidents":
        return [*charts, drawn.distributions(evaluation)]
    charts += [drawn.calibration, drawn.distributions(evaluation)]
    if is_for_a_paper(evaluation):
        charts.append(drawn.decision_curve(evaluation))
    return charts


def further_metrics_blocks(evaluation: Evaluation, *, for_print: bool = False) -> list[Block]:
    """Every metric that page one leaves out.

    In print the table has no fractions, so that it folds, and the ROC area has one interval, so that none is in doubt.
    """
    shown_elsewhere = {spec.name for spec in lead_specs(evaluation)}
    if is_for_a_paper(evaluation):
        shown_elsewhere.update(PAPER_TITLES)
    specs = [spec for spec in offered_metrics(evaluation.settings) if spec.name not in shown_elsewhere]
    specs = [spec for spec in specs if suits_the_data(spec.name, evaluation.settings)]
    remarks = [_POOLED if evaluation.settings.query else ""]
    # A search's negatives are whatever happened to be judged, and its average precision is the queries' mean.
    if isinstance(evaluation, ScoredEvaluation) and not (evaluation.settings.qrels or flags_by_decision(evaluation)):
        remarks += [areas_sentence(evaluation), "" if for_print else _delong_sentence(evaluation)]
    else:
        specs = [spec for spec in specs if not spec.needs_scores]
    table = metrics_table(evaluation.outcome, specs)
    if for_print:
        rows = [[title, value, interval] for title, value, _fraction, interval in table.shown(table.size)]
        table = TableSpec.from_rows(["Metric", "Value", "95% interval"], rows)
        remarks += [each.text for each in shown_warnings(evaluation) if is_of_a_further_metric(each, evaluation)]
    return build_blocks(table, note(wording.join_sentences(*remarks)))


def _delong_sentence(evaluation: ScoredEvaluation) -> str:
    """Empty unless the cases are independent counts, and where the table for a paper has it."""
    if is_for_a_paper(evaluation):
        return ""
    outcomes = {"": evaluation.outcome}
    if evaluation.held_out is not None:
        outcomes = {" on the validation data": evaluation.outcome, " on the held-out data": evaluation.held_out.outcome}
    ranges = []
    for place, outcome in outcomes.items():
        area = outcome.metrics["roc_auc"]
        if isinstance(area, RocArea) and area.delong is not None:
            ranges.append("–".join(format_coefficient_ends(*area.delong)) + place)
    if not ranges:
        return ""
    return f"DeLong's 95% interval of the ROC area is {' and '.join(ranges)}."
