"""The blocks of the report's deeper sections. A section that the evaluation lacks has none."""

from dataclasses import replace

import numpy as np

from misslens.core.arrays import Ints
from misslens.core.formatting import format_count
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.labels.agreement import Agreement
from misslens.evaluation.labels.reviewed_cases import ReviewedCases
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.slices.periods import PeriodResults
from misslens.reports.content import comparisons, findings
from misslens.reports.content.charts.period_charts import period_chart, reported_measures
from misslens.reports.content.document import Block, Figure, Table, build_blocks, heading, note
from misslens.reports.content.groups import tables as group_tables
from misslens.reports.content.labels.corrections import corrections_table
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.outcomes.gauge_scale import describe_gauge_scale
from misslens.reports.content.outcomes.metric_tables import title_in_sentence
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.summary.trust import LAPSED_AUDIT
from misslens.reports.content.words import wording

_LONGEST_CONDITION_AS_TITLE = 14
"""A longer one would be broken to fit above its column of yes and no."""
_MAX_GROUPS = 25
_MOST_PERIODS_IN_FULL = 36
_PERIODS_OF_A_LONG_SERIES = 12
_LOW_FIGURE_INCHES = 1.9


def held_out_blocks(evaluation: ScoredEvaluation) -> list[Block]:
    comparison = comparisons.with_held_out(evaluation)
    if comparison is None:
        return []
    lead = wording.join_sentences(comparison.verdict, comparison.detail)
    return build_blocks(lead, comparison.table, note(wording.join_sentences(*comparison.tests)))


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
    table = group_tables.periods_table(periods, settings)
    selection = ""
    if table.size > _MOST_PERIODS_IN_FULL:
        ranking = group_tables.ranking_metric(settings)
        listed = _telling_periods(periods, ranking.name)
        selection = (
            f"Of {table.size:,} periods, the table has {len(listed):,} in order of time: any that are unusual, and "
            f"those with the worst {title_in_sentence(ranking)}. The CSV report has them all."
        )
        table = replace(table, size=len(listed), order=listed)
    figures = _period_figures(evaluation, periods) if with_charts else []
    return build_blocks(
        *figures,
        note(wording.join_sentences(selection, group_tables.periods_note(periods, settings))),
        Table(table, table.size),
    )


def _telling_periods(periods: PeriodResults, metric: str) -> Ints:
    """Of a series too long to list, whose plots show the rest."""
    is_unusual = np.any(list(periods.unusual.values()), axis=0)
    worst_first = periods.groups.worst_first(metric)
    unusual_first = worst_first[np.argsort(~is_unusual[worst_first], kind="stable")]
    count = np.clip(is_unusual.sum(), _PERIODS_OF_A_LONG_SERIES, _MOST_PERIODS_IN_FULL)
    return np.sort(unusual_first[:count])


def _period_figures(evaluation: ScoredEvaluation, periods: PeriodResults) -> list[Figure]:
    charts = tuple(period_chart(evaluation, periods, measure) for measure in reported_measures(evaluation.settings))
    return [Figure(charts[start : start + 2], _LOW_FIGURE_INCHES) for start in range(0, len(charts), 2)]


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
