"""The current policy beside the proposed one, as tables."""

from collections.abc import Sequence

import numpy as np

from misslens.analysis.backtest.cause_changes import CauseChange
from misslens.core.arrays import difference_of
from misslens.core.formatting import format_amount, format_duration
from misslens.evaluation.backtest.page_change import PageChange
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.backtest.policy_change import ChangedCounts, PolicyChange
from misslens.evaluation.metrics.selection import default_metrics, shown_metrics
from misslens.evaluation.metrics.spec import MetricSpec
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.outcomes.outcome_tables import SAME_CASES_METRICS
from misslens.reports.content.outcomes.side_by_side import Side, SideBySide, figure_row, signed_text
from misslens.reports.content.policy.blocked_money import blocked_rows
from misslens.reports.content.policy.verdict import reference_name
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, LinkedCount, TableSpec
from misslens.reports.content.words.wording import threshold_text
from misslens.review.page_queues import available_page_queues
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
    detections = [None if change.has_cooldown else point.detection for point in (current, proposed)]
    shows_workload = is_brief or not change.is_of_thresholds
    page_rows = _page_rows(evaluation, change) if shows_workload else []
    further_rows = blocked_rows(evaluation, (current, proposed))
    if shows_workload:
        further_rows += _alert_rate_rows(change)
    sides = SideBySide(
        Side(current_title(change), current.outcome, current_text, detections[0], other_queues=current_queues),
        Side("Proposed", proposed.outcome, proposed_text, detections[1], has_queues),
        evaluation.settings,
        queues_of_differences={} if changed is None else _queues_of_differences(changed),
        is_brief=is_brief,
        has_own_intervals=False,
        leading_rows=page_rows if change.has_cooldown else [],
        further_rows=further_rows if change.has_cooldown else further_rows + page_rows,
    )
    return sides.table(_metrics(evaluation, is_brief=is_brief))


def present_table(evaluation: ScoredEvaluation) -> TableSpec:
    """The figures of the brief table, for while there is nothing to compare them with."""
    no_change = PolicyChange(evaluation.validation, evaluation.validation, is_pinned=False)
    table = change_table(evaluation, no_change, is_brief=True)
    rows = [[title, figure] for title, _, figure, _ in table.shown(table.size)]
    if evaluation.tuning_rule is None:
        return TableSpec.from_rows(["", "Now"], rows)
    unseen = _cross_validated_figures(evaluation)
    return TableSpec.from_rows(["", "As tuned", "Cross-validated"], [[*row, unseen.get(row[0], "")] for row in rows])


def _cross_validated_figures(evaluation: ScoredEvaluation) -> dict[Cell, Cell]:
    """By the title of their row. There are none while they are being counted."""
    if evaluation.cross_validation is None:
        return {}
    unseen = Side("", evaluation.cross_validation.outcome)
    sides = SideBySide(Side("", evaluation.outcome), unseen, evaluation.settings, is_brief=True)
    table = sides.table(_metrics(evaluation, is_brief=True))
    return {title: figure for title, _, figure, _ in table.shown(table.size)}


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


def _alert_rate_rows(change: PolicyChange) -> list[list[str]]:
    """With incidents the pages are the workload instead."""
    split = change.proposed.split
    if split.days is None or split.incidents is not None:
        return []
    rates = [change.current.alerts_a_day, change.proposed.alerts_a_day]
    return [figure_row("Alerts a day", rates, lambda rate: f"{rate:,.1f}")]


def _page_rows(evaluation: ScoredEvaluation, change: PolicyChange) -> list[list[str]]:
    """Without a cool-down, the false alarms and the incidents caught say the rest."""
    has_incidents = change.proposed.split.incidents is not None
    if not (has_incidents or change.has_cooldown):
        return []
    queues = available_page_queues(evaluation) if change.proposed is evaluation.validation else []
    pages = [evaluation.pages_of(point) for point in (change.current, change.proposed)]

    def build_row(title: str, counts: Sequence[float | None], *kinds: QueueKind | None) -> list[str]:
        title, *texts = figure_row(title, counts, format_amount)
        cells = zip(texts, kinds, strict=True)
        return [title, *(LinkedCount(text, kind) if kind in queues else text for text, kind in cells)]

    totals = [counted.total if counted else None for counted in pages]
    rows = [build_row("Pages", totals, QueueKind.CURRENT_PAGES, QueueKind.PAGES, None)]
    if not change.has_cooldown:
        return rows
    false = [counted.false if counted else None for counted in pages]
    rows.append(build_row("False pages", false, QueueKind.CURRENT_FALSE_PAGES, QueueKind.FALSE_PAGES, None))
    if not has_incidents:
        return rows
    incidents = evaluation.page_change(change)
    paged = [counted.incidents.paged if counted and counted.incidents else None for counted in pages]
    is_only_loss = incidents is not None and incidents.lost and not incidents.gained
    title = "Incidents paged in time" if evaluation.settings.deadline else "Incidents paged"
    rows.append(build_row(title, paged, None, QueueKind.PAGED, QueueKind.NO_LONGER_PAGED if is_only_loss else None))
    return [*rows, _page_delay_row(pages)]


def _page_delay_row(pages: Sequence[Pages | None]) -> list[str]:
    delays = [counted.incidents.median_delay if counted and counted.incidents else None for counted in pages]
    title, *texts, difference = figure_row("Median delay to a page", delays, format_duration)
    for side, counted in enumerate(pages):
        if counted is not None and delays[side] is None:
            texts[side] = "none paged"
    return [title, *texts, difference]


def changed_incidents_table(incidents: PageChange | None) -> TableSpec | None:
    """Those that are no longer paged, and then those that are paged later, the longest wait first."""
    if incidents is None or incidents.current.incidents.spans.dataset.times is None:
        return None
    cases = incidents.current.incidents
    later = np.flatnonzero(incidents.is_later)
    indexes = np.append(np.flatnonzero(incidents.is_lost), later[np.argsort(-incidents.waits[later], kind="stable")])

    def row(place: int) -> list[str]:
        index = indexes[place]
        delays = (incidents.current.delays[index], incidents.proposed.delays[index])
        texts = ["never" if np.isnan(delay) else format_duration(delay) for delay in delays]
        wait = incidents.waits[index]
        return [cases.spans.name(cases.numbers[index]), *texts, "" if np.isnan(wait) else format_duration(wait)]

    columns = (Column("Incident", ColumnKind.TEXT), Column("Paged after"), Column("Would be"), Column("Later by"))
    return TableSpec(columns, len(indexes), row)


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
