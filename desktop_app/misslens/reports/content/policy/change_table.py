"""The current policy beside the proposed one, as tables."""

from collections.abc import Sequence

from misslens.analysis.backtest.cause_changes import CauseChange
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_amount, format_duration
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.backtest.policy_change import ChangedCounts, PolicyChange
from misslens.evaluation.metrics.selection import default_metrics, shown_metrics
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.outcome_tables import SAME_CASES_METRICS
from misslens.reports.content.policy.blocked_money import blocked_rows
from misslens.reports.content.policy.verdict import reference_name
from misslens.reports.content.side_by_side import Side, SideBySide, figure_row, signed_text
from misslens.reports.content.table_spec import Cell, LinkedCount, TableSpec
from misslens.reports.content.wording import threshold_text
from misslens.review.selection import QUEUES_OF_CURRENT, QueueKind


def current_title(change: PolicyChange) -> str:
    return "Current" if change.is_pinned else reference_name(change).removeprefix("the ").capitalize()


def change_table(
    evaluation: ScoredEvaluation, change: PolicyChange, changed: ChangedCounts | None = None, *, is_brief: bool = False
) -> TableSpec:
    """On either split. A difference leads to its cases once `changed` shows that one queue holds them all."""
    has_queues = change.proposed is evaluation.validation
    current = change.current
    proposed = change.proposed
    current_text = ""
    proposed_text = ""
    if change.is_of_thresholds and not is_brief:
        current_text = threshold_text(current.threshold, evaluation)
        proposed_text = threshold_text(proposed.threshold, evaluation)
    current_queues = QUEUES_OF_CURRENT if has_queues else {}
    # Under a cool-down the delay that matters is that of the page, which has a row of its own.
    detections = [None if is_brief and change.has_cooldown else point.detection for point in (current, proposed)]
    workload_rows = _workload_rows(evaluation, change) if is_brief or not change.is_of_thresholds else []
    sides = SideBySide(
        Side(current_title(change), current.outcome, current_text, detections[0], other_queues=current_queues),
        Side("Proposed", proposed.outcome, proposed_text, detections[1], has_queues),
        evaluation.settings,
        queues_of_differences={} if changed is None else _queues_of_differences(changed),
        is_brief=is_brief,
        further_rows=[*blocked_rows(evaluation, (current, proposed)), *workload_rows],
    )
    return sides.table(_metrics(evaluation, is_brief=is_brief))


def present_table(evaluation: ScoredEvaluation) -> TableSpec:
    """The figures of the brief table, for while there is nothing to compare them with."""
    no_change = PolicyChange(evaluation.validation, evaluation.validation, is_pinned=False)
    table = change_table(evaluation, no_change, is_brief=True)
    return TableSpec.from_rows(["", "Now"], [[title, figure] for title, _, figure, _ in table.shown(table.size)])


def with_held_out_differences(validation: TableSpec, held_out: TableSpec, cost_unit: str | None) -> TableSpec:
    """Both are from `change_table`. To make room for the column, amounts lose their unit, which the verdict has."""
    differences = {cells[0]: cells[-1] for cells in held_out.shown(held_out.size)}
    rows = []
    for title, *figures in validation.shown(validation.size):
        figures.append(differences.get(title, ""))
        rows.append([title, *(_without_unit(figure, cost_unit) for figure in figures)])
    return TableSpec.from_rows([*validation.heading, "On held-out"], rows)


def _without_unit(figure: Cell, unit: str | None) -> Cell:
    if unit and isinstance(figure, str) and figure.endswith(f" {unit}"):
        return figure.removesuffix(f" {unit}")
    return figure


def _metrics(evaluation: ScoredEvaluation, *, is_brief: bool) -> Sequence[MetricSpec]:
    if is_brief:
        return [evaluation.metric_specs[name] for name in default_metrics(evaluation.settings, ["recall"])]
    return shown_metrics(evaluation.settings, SAME_CASES_METRICS)


def _queues_of_differences(changed: ChangedCounts) -> dict[str, str]:
    queues: dict[str, str] = {}
    if bool(changed.newly_caught) != bool(changed.newly_missed):
        queue = QueueKind.NEWLY_CAUGHT if changed.newly_caught else QueueKind.NEWLY_MISSED
        queues |= {"tp": queue, "fn": queue}
    if bool(changed.new_false_alarms) != bool(changed.spared_false_alarms):
        queue = QueueKind.NEW_FALSE_ALARMS if changed.new_false_alarms else QueueKind.SPARED_FALSE_ALARMS
        queues |= {"fp": queue, "tn": queue}
    return queues


def _workload_rows(evaluation: ScoredEvaluation, change: PolicyChange) -> list[list[str]]:
    """With incidents the pages are the workload, and else the alerts."""
    points = (change.current, change.proposed)
    has_incidents = change.proposed.split.incidents is not None
    rows = []
    if change.proposed.split.days is not None and not has_incidents:
        rows.append(figure_row("Alerts a day", [point.alerts_a_day for point in points], lambda rate: f"{rate:,.1f}"))
    pages = [evaluation.pages_of(point) for point in points]
    if has_incidents or change.has_cooldown:
        rows.append(figure_row("Pages", [counted.total if counted else None for counted in pages], format_amount))
    if has_incidents and change.has_cooldown:
        paged = [counted.incidents.paged if counted and counted.incidents else None for counted in pages]
        rows.append(figure_row("Incidents paged", paged, format_amount))
        rows.append(_page_delay_row(pages))
    return rows


def _page_delay_row(pages: Sequence[Pages | None]) -> list[str]:
    delays = [counted.incidents.median_delay if counted and counted.incidents else None for counted in pages]
    title, *texts, difference = figure_row("Median delay to a page", delays, format_duration)
    for side, counted in enumerate(pages):
        if counted is not None and delays[side] is None:
            texts[side] = "none paged"
    return [title, *texts, difference]


def cause_changes_table(change: PolicyChange, causes: Sequence[CauseChange]) -> TableSpec:
    """A row for each of `causes`, in their order."""
    rows: list[list[Cell]] = []
    for cause, current, proposed in causes:
        difference = signed_text(difference_of(current, proposed), format_amount)
        counts = (_linked(current, QueueKind.CURRENT_MISSED), _linked(proposed, QueueKind.MISSED))
        if current and not proposed:
            difference = f"all {format_amount(current)} removed"
        rows.append([cause or "Unexplained", *counts, difference])
    return TableSpec.from_rows(["Cause", current_title(change), "Proposed", "Difference"], rows)


def _linked(count: float, queue: QueueKind) -> str:
    return LinkedCount(format_amount(count), queue) if count else "0"
