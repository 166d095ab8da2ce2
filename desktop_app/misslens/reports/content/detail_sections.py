"""The blocks of the report's deeper sections. A section that the evaluation lacks has none."""

from dataclasses import replace

from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.labels.agreement import Agreement
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.periods import PeriodResults
from misslens.reports.content import comparisons, cost_wording, findings, group_tables, outcome_tables, wording
from misslens.reports.content.case_tables import corrections_table
from misslens.reports.content.charts.period_charts import period_chart, reported_measures
from misslens.reports.content.charts.threshold_charts import ThresholdCharts
from misslens.reports.content.document import Block, Facts, Figure, Table, build_blocks, heading, note
from misslens.reports.content.gauge_scale import describe_gauge_scale
from misslens.reports.content.guarantee import guarantee_sentence
from misslens.reports.content.policy.section import threshold_change_table
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.search_runs import search_comparison_blocks, search_differences
from misslens.reports.content.summary_page import LAPSED_AUDIT
from misslens.settings.settings import Settings

_LONGEST_CONDITION_AS_TITLE = 14
"""A longer one would be broken to fit above its column of yes and no."""
_MAX_GROUPS = 25
_LOW_FIGURE_INCHES = 1.7


def typed_cost_blocks(evaluation: Evaluation) -> list[Block]:
    """There are none without a rationale or a projection, since page one has said the rest."""
    if not evaluation.settings.cost_rationale and evaluation.projection is None:
        return []
    return build_blocks(Facts(_cost_facts(evaluation)), *_projection_blocks(evaluation))


def choice_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    """The costs, how the threshold was chosen, and everything that its result is set against."""
    facts = _cost_facts(evaluation)
    facts["Threshold"] = f"{wording.threshold_text(evaluation.threshold, evaluation)}, {wording.how_chosen(evaluation)}"
    facts["Set on"] = _where_threshold_was_set(evaluation.settings)
    on_which_data = ", on the validation data" if evaluation.settings.has_held_out else ""
    return build_blocks(
        Facts(facts),
        guarantee_sentence(evaluation),
        heading("Held-out result"),
        *_comparison_blocks(comparisons.with_held_out(evaluation)),
        heading(f"Current against proposed{on_which_data}"),
        threshold_change_table(evaluation),
        heading("What-if: typed, not measured"),
        outcome_tables.what_if_table(evaluation),
        *_projection_blocks(evaluation),
    )


def _comparison_blocks(comparison: comparisons.Comparison | None) -> list[Block]:
    if comparison is None:
        return []
    lead = wording.join_sentences(comparison.verdict, comparison.detail)
    return build_blocks(lead, comparison.table, note(wording.join_sentences(*comparison.tests)))


def _cost_facts(evaluation: Evaluation) -> dict[str, str | None]:
    return {"Why these costs": evaluation.settings.cost_rationale}


def _projection_blocks(evaluation: Evaluation) -> list[Block]:
    return build_blocks(heading("At another prevalence"), findings.projection(evaluation))


def _where_threshold_was_set(settings: Settings) -> str | None:
    if settings.has_held_out:
        return "the validation data"
    if settings.has_threshold_rule:
        return "the data it is judged on"
    return None


def threshold_blocks(evaluation: ScoredEvaluation, *, with_charts: bool) -> list[Block]:
    figures = _threshold_figures(evaluation) if with_charts else []
    return build_blocks(
        cost_wording.cheapest_sentence(evaluation),
        *figures,
        heading("Nearby thresholds"),
        outcome_tables.nearby_table(evaluation),
    )


def _threshold_figures(evaluation: ScoredEvaluation) -> list[Figure]:
    # The section on the detectors overlays their curves, but for search runs.
    charts = ThresholdCharts(evaluation, with_compared=evaluation.retrieval is not None)
    distributions = charts.distributions(evaluation)
    cost = charts.cost(evaluation)
    counts = evaluation.outcome.counts
    if not counts.positives or not counts.negatives:
        # Curves of recall against precision or false alarms need both classes.
        return [Figure((distributions, cost))]
    first_figure = Figure((charts.precision_recall(evaluation), cost))
    roc = charts.roc(evaluation)
    if charts.calibration is None:
        return [first_figure, Figure((distributions, roc))]
    return [first_figure, Figure((distributions, roc)), Figure((charts.calibration, charts.decision_curve(evaluation)))]


def slice_blocks(evaluation: ScoredEvaluation, *, with_charts: bool) -> list[Block]:
    ranking = group_tables.ranking_metric(evaluation.settings)
    blocks: list[Block] = []
    if evaluation.slices:
        order = group_tables.order_note(ranking)
        legend = f"The plot shows its 95% interval, {describe_gauge_scale(ranking)}, against the overall value."
        marks = group_tables.slices_note(evaluation, list(evaluation.slices.values()), ranking.name)
        blocks.append(note(wording.join_sentences(order, legend if with_charts else "", marks)))
    groupings = [groups.breakdown.grouping for groups in evaluation.slices.values()]
    conditions = [grouping.name for grouping in groupings if grouping.condition is not None]
    # A table without a heading would seem to belong under the one before it.
    has_headings = any(len(condition) > _LONGEST_CONDITION_AS_TITLE for condition in conditions)
    for grouping, groups in zip(groupings, evaluation.slices.values(), strict=True):
        if has_headings:
            blocks.append(heading(grouping.name))
        title = "Met" if has_headings and grouping.condition is not None else grouping.name
        blocks.append(Table(group_tables.slices_table(evaluation, groups, ranking.name, title), _MAX_GROUPS))
    return build_blocks(*blocks)


def period_blocks(evaluation: ScoredEvaluation, *, with_charts: bool) -> list[Block]:
    periods = evaluation.periods
    if periods is None:
        return []
    settings = evaluation.settings
    ranking = group_tables.ranking_metric(settings)
    in_order_of_time = group_tables.periods_table(periods, settings)
    worst_first = replace(in_order_of_time, order=periods.groups.worst_first(ranking.name))
    figures = _period_figures(evaluation, periods) if with_charts else []
    order = group_tables.order_note(ranking)
    return build_blocks(
        *figures,
        note(f"{order} {group_tables.periods_note(periods, settings)}"),
        Table(worst_first, _MAX_GROUPS),
    )


def _period_figures(evaluation: ScoredEvaluation, periods: PeriodResults) -> list[Figure]:
    charts = tuple(period_chart(evaluation, periods, measure) for measure in reported_measures(evaluation.settings))
    return [Figure(charts[start : start + 2], _LOW_FIGURE_INCHES) for start in range(0, len(charts), 2)]


def query_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    if evaluation.retrieval is None:
        return []
    alone = build_blocks(findings.retrieval(evaluation), group_tables.queries_table(evaluation.retrieval))
    return [*alone, *search_comparison_blocks(search_differences(evaluation))]


def audit_blocks(evaluation: ScoredEvaluation, *, audit_lapsed: bool) -> list[Block]:
    return build_blocks(
        LAPSED_AUDIT if audit_lapsed else findings.audit(evaluation), group_tables.audit_table(evaluation)
    )


def label_blocks(report: ReportData, evaluation: DataEvaluation) -> list[Block]:
    """What the reviews corrected, and how far raters and reviewers agree."""
    reviewed = evaluation.reviewed
    tally = None
    corrections = None
    if reviewed is not None and report.reviews:
        tally = _review_tally(report, reviewed)
        if report.with_cases:
            corrections = corrections_table(report)
    after_review: list[Block] = []
    if findings.after_review(evaluation):
        after_review = build_blocks(
            outcome_tables.after_review_table(evaluation), note(findings.unlike_the_audit(evaluation))
        )
    return build_blocks(
        tally,
        *after_review,
        corrections,
        heading("Agreement"),
        _agreement_among("Rater columns", evaluation.prepared.agreement),
        _agreement_among("Reviewers", reviewed.agreement if reviewed else None),
        outcome_tables.raters_table(evaluation),
    )


def _review_tally(report: ReportData, reviewed: ReviewedCases) -> str:
    reviewers = {review.reviewer for review, _ in report.reviews}
    tally = (
        f"{format_count(len(reviewed.reviews), 'case')} reviewed by {format_count(len(reviewers), 'reviewer')}: "
        f"{int(reviewed.corrections.sum()):,} corrected or put out of scope, {reviewed.disputed:,} disputed."
    )
    if not reviewed.unmatched:
        return tally
    return f"{tally} Reviews that match no case in this data: {reviewed.unmatched:,}."


def _agreement_among(who: str, agreement: Agreement | None) -> str:
    return "" if agreement is None else f"{who}: {findings.agreement(agreement)}"
