"""Tables with a row for each slice, period, query, incident or audit band."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.formatting import (
    format_amount,
    format_coefficient,
    format_duration,
    format_percent,
    format_time,
    quoted_list,
)
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.metrics.spec import Better, MetricSpec
from misslens.evaluation.retrieval import QueryResults
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.evaluation.slices.breakdown import FEW_CASES, GroupResults
from misslens.evaluation.slices.periods import TESTED_METRICS, PeriodResults
from misslens.evaluation.splits.split import Split
from misslens.reports.content.groups.columns import (
    FilledColumn,
    build_table,
    cost_column,
    count_columns,
    gauge_column,
    interval_column,
    metric_column,
    name_column,
    number_column,
)
from misslens.reports.content.groups.incident_outcomes import incident_outcomes
from misslens.reports.content.groups.slice_findings import worse_slices
from misslens.reports.content.outcomes.metric_tables import count_metrics_or_default, title_in_sentence
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Gauge, TableSpec
from misslens.reports.content.words.score_format import score_format
from misslens.reports.content.words.wording import PENDING, join_sentences, rate_text
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import Threshold

_PEAKS_SAMPLED = 50
"""To choose the column's decimals, since its rows are made on demand."""
_WORSE_MARK = "†"
_WORSE_NOTE = f"{_WORSE_MARK} Clearly worse, given how many were compared."
_FEW_CASES_NOTE = f"* Fewer than {FEW_CASES} cases."
_EFFECTS_NOTE = "The two effects add up to the change in precision since the period before, in points."
_MAX_PERIODS_NAMED = 6

_DEFAULT_SLICE_METRICS = ("recall", "precision", "f1", "accuracy", "prevalence")
_DEFAULT_PERIOD_METRICS = ("recall", "precision", "prevalence")


def ranking_metric(settings: Settings) -> MetricSpec:
    """What a report ranks slices and periods by: recall, or else the first chosen metric that has a worse side."""
    specs = count_metrics_or_default(settings, _DEFAULT_SLICE_METRICS)
    for spec in specs:
        if spec.name == "recall":
            return spec
    for spec in specs:
        if spec.better is not Better.NEITHER:
            return spec
    return specs[0]


def order_note(ranking: MetricSpec) -> str:
    """Explains the order of `GroupResults.worst_first`."""
    worse_side = "high" if ranking.better is Better.LOWER else "low"
    return f"Strongest evidence of {worse_side} {title_in_sentence(ranking)} first."


def slices_note(
    evaluation: ScoredEvaluation, breakdowns: Sequence[GroupResults], by: str, columns_seen: int = 1
) -> str:
    """Explains those marks that the tables of these slices have, but for that of a rough interval."""
    plotted = evaluation.metric_specs[by]
    has_worse = any(worse_slices(evaluation, groups, plotted, columns_seen).any() for groups in breakdowns)
    shown = [plotted, *count_metrics_or_default(evaluation.settings, _DEFAULT_SLICE_METRICS)]
    return join_sentences(_WORSE_NOTE if has_worse else "", _small_groups_note(breakdowns, shown))


def _small_groups_note(breakdowns: Sequence[GroupResults], specs: Sequence[MetricSpec]) -> str:
    """Explains the asterisk, and why a value is undefined, where there is one."""
    has_small = False
    reasons = []
    for groups, spec in product(breakdowns, specs):
        is_undefined = np.isnan(groups.values(spec.name))
        has_small |= bool((groups.is_small(spec.name) & ~is_undefined).any())
        if is_undefined.any():
            counts = groups.tally.all_counts
            reasons += [margin.reason for margin in spec.count_formula.margins if not np.all(margin.size(counts))]
    undefined = f"Undefined: {', or '.join(dict.fromkeys(reasons))}." if reasons else ""
    return join_sentences(_FEW_CASES_NOTE if has_small else "", undefined)


def slices_table(
    evaluation: ScoredEvaluation, groups: GroupResults, by: str = "recall", title: str = "", columns_seen: int = 1
) -> TableSpec:
    """The slices of one breakdown, plotted and ranked, worst first, by any count metric."""
    plotted = evaluation.metric_specs[by]
    shown = count_metrics_or_default(evaluation.settings, _DEFAULT_SLICE_METRICS)
    is_worse = worse_slices(evaluation, groups, plotted, columns_seen)
    columns = [
        name_column(title or groups.breakdown.grouping.name, groups),
        gauge_column(groups, plotted, evaluation.outcome.metrics[by].value, is_worse),
        _with_marks(metric_column(groups, plotted), is_worse),
        interval_column(groups, plotted),
        *(metric_column(groups, spec) for spec in shown if spec.name != by),
        *count_columns(groups, ("tp", "fn", "fp", "tn")),
        *_cost_columns(groups, evaluation.settings),
    ]
    return build_table(len(groups), columns, groups.worst_first(by))


def _with_marks(filled: FilledColumn, is_worse: Mask) -> FilledColumn:
    """The gauge's colour is lost in grey print and in a terminal."""

    def cell(index: int) -> Cell:
        return f"{filled.cell(index)}{_WORSE_MARK}" if is_worse[index] else filled.cell(index)

    return FilledColumn(filled.column, cell)


def _cost_columns(groups: GroupResults, settings: Settings) -> list[FilledColumn]:
    return [cost_column(groups)] if settings.costs_are_stated else []


def periods_note(periods: PeriodResults, settings: Settings) -> str:
    """Names the periods that the table lacks, and explains its columns and marks."""
    without_labels = periods.calendar.without_labels
    absent = f"No labels yet for {quoted_list(without_labels, _MAX_PERIODS_NAMED)}." if without_labels else ""
    shown = count_metrics_or_default(settings, _DEFAULT_PERIOD_METRICS)
    return join_sentences(absent, _EFFECTS_NOTE, _small_groups_note([periods.groups], shown))


def periods_table(periods: PeriodResults, settings: Settings) -> TableSpec:
    """The periods in order of time."""
    groups = periods.groups
    shown = count_metrics_or_default(settings, _DEFAULT_PERIOD_METRICS)
    columns = [
        name_column(groups.breakdown.grouping.name.capitalize(), groups),
        *(metric_column(groups, spec) for spec in shown),
        *count_columns(groups, ("tp", "fn", "fp")),
        *_cost_columns(groups, settings),
        number_column("Prevalence effect", periods.precision_change.from_prevalence, _format_points),
        number_column("Detector effect", periods.precision_change.from_detector, _format_points),
        FilledColumn(Column("Remarks", ColumnKind.TEXT), partial(_period_remarks, periods)),
    ]
    return build_table(len(groups), columns)


def _format_points(change: float) -> str:
    """The change of a share, in percentage points."""
    if math.isnan(change):
        return ""
    return f"{100 * change:+.1f}".replace("-", "−")


def _period_remarks(periods: PeriodResults, index: int) -> str:
    remarks = []
    unusual_metrics = [name for name in TESTED_METRICS if periods.unusual[name][index]]
    if unusual_metrics:
        remarks.append(f"unusual {', '.join(unusual_metrics)}")
    unlabelled_share = periods.calendar.unlabelled[index]
    if unlabelled_share:
        remarks.append(f"{format_percent(unlabelled_share)} unlabelled")
    return "; ".join(remarks)


def queries_table(retrieval: QueryResults) -> TableSpec:
    """The queries, worst first."""
    groups = retrieval.groups
    average_precision = retrieval.queries.average_precision

    def bar(index: int) -> Gauge:
        return Gauge(float(average_precision[index]), colour="accent")

    columns = [
        name_column("Query", groups),
        FilledColumn(Column("", ColumnKind.GAUGE, lambda: average_precision), bar),
        number_column("Average precision", average_precision, format_coefficient),
        number_column(NDCG.title_at(retrieval.top), retrieval.ndcg, format_coefficient),
        number_column("Reciprocal rank", retrieval.queries.reciprocal_rank, format_coefficient),
        number_column("Precision", retrieval.precision, rate_text),
        number_column("Recall", groups.values("recall"), rate_text),
        *count_columns(groups, ("tp", "fn", "fp")),
        number_column("Never retrieved", retrieval.queries.never_retrieved),
    ]
    return build_table(len(groups), columns, retrieval.worst_first())


def incidents_table(evaluation: ScoredEvaluation, detection: Detection) -> TableSpec:
    """The incidents: missed ones first, and then any that the cool-down mutes, makes late or delays."""
    split = evaluation.split
    pages = evaluation.pages.incidents if evaluation.pages is not None and split.parts.cooldown else None
    standing = detection.is_in_time.astype(np.int8)
    if pages is not None:
        standing += pages.is_paged
        standing += pages.is_paged & ~pages.is_delayed
    spans = detection.incidents.spans
    numbers = detection.incidents.numbers
    by_onset = partial(np.arange, len(numbers))

    def name(index: int) -> str:
        return spans.name(numbers[index])

    def onset(index: int) -> str:
        return format_time(int(spans.onset_wall[numbers[index]]))

    own_outcome = incident_outcomes(evaluation, detection)

    def outcome(index: int) -> str:
        if pages is not None and pages.is_lost[index]:
            return f"caught, but {pages.outcome(index)}"
        if pages is not None and pages.is_delayed[index]:
            return "in time, page delayed"
        return own_outcome(index)

    columns = [
        FilledColumn(Column("Incident", ColumnKind.TEXT, by_onset), name),
        FilledColumn(Column("Outcome", ColumnKind.TEXT, lambda: standing), outcome),
    ]
    if detection.has_times:
        columns.append(number_column("Delay", detection.delays, format_delay))
    if pages is not None:
        columns.append(number_column("Paged after", pages.delays, format_delay))
    elif split.parts.cooldown:
        columns.append(FilledColumn(Column("Paged after"), lambda _: PENDING))
    columns.append(_peak_column(detection, split, evaluation.threshold))
    # Incidents without a name of their own are named by their entity and onset.
    is_named_by_onset = detection.has_times and len(numbers) > 0 and onset(0) in name(0)
    if spans.dataset.entity is not None and not (is_named_by_onset and spans.entity_name(numbers[0]) in name(0)):
        entity_column = Column(spans.dataset.entity.name, ColumnKind.TEXT, lambda: spans.entity[numbers])
        columns.append(FilledColumn(entity_column, lambda index: spans.entity_name(numbers[index])))
    if detection.has_times and not is_named_by_onset:
        columns.append(FilledColumn(Column("Onset", ColumnKind.TEXT, by_onset), onset))
    missed_first = np.argsort(standing, kind="stable")
    return build_table(len(numbers), columns, missed_first)


def format_delay(delay: float) -> str:
    return "never" if math.isnan(delay) else format_duration(delay)


def _peak_column(detection: Detection, split: Split, threshold: Threshold) -> FilledColumn:
    """Under a policy it is the strictest threshold that catches the incident, which its line may pass."""
    incidents = detection.incidents
    direction = split.direction
    peaks = incidents.peak_score
    sample = [peak for peak in peaks[:_PEAKS_SAMPLED] if np.isfinite(peak) and not direction.is_strictest(peak)]
    write = score_format([direction.as_written(peak, peaks.dtype) for peak in sample], threshold)

    def format_peak(oriented_score: float) -> str:
        if math.isnan(oriented_score):
            return ""
        if direction.is_strictest(oriented_score):
            return "by rule"
        return write(direction.as_written(oriented_score, peaks.dtype))

    title = "Peak" if incidents.deadline is None else "Peak in time"
    if split.parts.changes_flags:
        title = "Caught down to" if direction.lower else "Caught up to"
    return number_column(title, peaks, format_peak)


def audit_table(evaluation: DataEvaluation) -> TableSpec | None:
    """How far the review of each score band has come."""
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.audit is None:
        return None
    bands = evaluation.audit.bands
    rows = []
    for number, band in enumerate(bands, start=1):
        is_first_of_several = number == 1 and len(bands) > 1
        name = f"{number} (most suspicious)" if is_first_of_several else str(number)
        counts = (band.population, band.drawn, band.reviewed, band.found, band.open)
        rows.append([name, *map(format_amount, counts)])
    return TableSpec.from_rows(["Score band", "Cases", "Drawn", "Reviewed", "Positive", "Skipped or unsure"], rows)
