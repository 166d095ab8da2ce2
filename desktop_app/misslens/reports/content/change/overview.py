"""The two runs side by side, with the interval of each difference."""

from collections.abc import Sequence
from dataclasses import replace

from misslens.core.formatting import format_amount
from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.selection import shown_metrics
from misslens.evaluation.metrics.spec import Metric, MetricSpec
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.reports.content.change.sizes import run_names
from misslens.reports.content.outcomes.outcome_tables import AREAS
from misslens.reports.content.outcomes.side_by_side import Side, SideBySide, figure_row
from misslens.reports.content.table_spec import LinkedCount, TableSpec
from misslens.reports.content.words.wording import compared_threshold_text
from misslens.review.selection import QueueKind

_METRICS = ("recall", "precision")


def overview_table(change: RunChange, *, is_brief: bool = False) -> TableSpec:
    """The brief one leaves the prevalence to `why_table`, and the areas to `areas_table`."""
    points = (change.before, change.now)
    thresholds_differ = change.before.threshold != change.now.threshold

    def side(title: str, point: OperatingPoint) -> Side:
        threshold = compared_threshold_text(point) if thresholds_differ else ""
        return Side(title, point.outcome, threshold, point.detection, has_queues=point is change.now)

    before, now = map(side, run_names(change), points)
    misses = count_row("Missed", [point.outcome.counts.fn for point in points], QueueKind.MISSED)
    settings = change.now.settings
    further_rows = _page_rows(change) + _turnover_rows(change)
    specs = list(shown_metrics(settings, _METRICS))
    if not is_brief:
        shown = {spec.name for spec in specs}
        specs += [spec for spec in _specs("prevalence", *AREAS) if spec.name not in shown]
    totals = ["cost"]
    if before.outcome.counts.total != now.outcome.counts.total:
        totals.append("cost_per_thousand")
    intervals = _intervals(change, [*(spec.name for spec in specs), *totals])
    if is_brief:
        # To make room for the intervals. The verdict has the unit.
        settings = replace(settings, cost_unit=None)
    sides = SideBySide(
        before, now, settings, is_brief=True, leading_rows=[misses], further_rows=further_rows, intervals=intervals
    )
    return sides.table(specs)


def areas_table(change: RunChange) -> TableSpec:
    before = Side("Before", change.before.outcome)
    now = Side("Now", change.now.outcome)
    sides = SideBySide(before, now, change.now.settings, intervals=_intervals(change, AREAS))
    return sides.of_metrics(_specs(*AREAS))


def _specs(*names: str) -> list[MetricSpec]:
    return [metric_specs()[name] for name in names]


def _intervals(change: RunChange, names: Sequence[str]) -> dict[str, Metric | None]:
    differences = change.differences
    return {name: None if differences is None else differences[name] for name in names}


def count_row(title: str, counts: Sequence[float | None], queue: str) -> list[str]:
    title, before, now, difference = figure_row(title, counts, format_amount)
    return [title, before, LinkedCount(now, queue), difference]


def _page_rows(change: RunChange) -> list[list[str]]:
    """Without a cool-down, the false alarms and the incidents caught say it all."""
    if not change.now.split.parts.cooldown:
        return []
    return [
        count_row("Pages", [pages.total if pages else None for pages in change.pages], QueueKind.PAGES),
        count_row("False pages", [pages.false if pages else None for pages in change.pages], QueueKind.FALSE_PAGES),
    ]


def _turnover_rows(change: RunChange) -> list[list[str]]:
    if not change.shared_cases:
        return []
    return [
        ["Newly missed", "", LinkedCount(format_amount(change.newly_missed), QueueKind.MISSED_SINCE), ""],
        ["Newly caught", "", LinkedCount(format_amount(change.newly_caught), QueueKind.CAUGHT_SINCE), ""],
    ]
