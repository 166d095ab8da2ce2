"""The report's account of the incidents: how many were caught and how soon, the missed ones, and the false alarms."""

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.evaluation.data.grouping import EMPTY_CODE
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.split import Split
from misslens.reports.content import findings
from misslens.reports.content.charts.delay_charts import detected_chart, trade_chart
from misslens.reports.content.charts.entity_lanes import EntityLanes
from misslens.reports.content.charts.summary_chart import LeadPlot, lead_plot
from misslens.reports.content.charts.timeline_chart import FEW_ENTITIES, TimelineChart
from misslens.reports.content.document import Block, Figure, build_blocks, heading
from misslens.reports.content.examples.case_facts import incident_title
from misslens.reports.content.groups.incident_outcomes import heard_in_time
from misslens.reports.content.groups.tables import format_delay, incidents_table
from misslens.reports.content.incidents.false_alarms import false_alarm_blocks, false_rows
from misslens.reports.content.incidents.missed_charts import MOST_CHARTS, held_out_cards, missed_incident_blocks
from misslens.reports.content.outcomes import outcome_tables
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.table_spec import Column, ColumnKind, TableSpec

_TIMELINE_INCHES = 1.7
_LANE_INCHES = 0.145
_INCHES_AROUND_LANES = 0.9


def incident_blocks(report: ReportData, *, with_charts: bool) -> list[Block]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.validation.detection is None:
        return []
    point = evaluation.validation
    detection = evaluation.validation.detection
    has_charts = with_charts and detection.has_times
    return build_blocks(
        f"{findings.detection(point)} {findings.false_alarm_load(point)}",
        *(report.once(_timelines) if has_charts else []),
        *(report.once(missed_incident_blocks, report.with_cases) if has_charts else []),
        *(report.once(false_alarm_blocks) if detection.has_times else []),
        heading("Each incident, missed ones first"),
        incidents_table(evaluation, detection),
        report.once(_delay_figure) if has_charts else None,
        heading("Counted by incident and by row"),
        outcome_tables.units_table(point),
    )


def held_out_incident_blocks(report: ReportData, *, with_charts: bool) -> list[Block]:
    """Page one counts these. They are listed unless each has its chart."""
    evaluation = report.scored
    held_out = evaluation.held_out
    if held_out is None or held_out.detection is None or not held_out.detection.has_times:
        return []
    detection = held_out.detection
    pages = evaluation.pages_of(held_out)
    delays = {"First alert after": detection.delays}
    if held_out.split.parts.cooldown and pages is not None and pages.incidents is not None:
        delays["First page after"] = pages.incidents.delays
    places = np.flatnonzero(~heard_in_time(detection, pages))

    def row(index: int) -> list[str]:
        place = places[index]
        title = incident_title(detection.incidents.spans, detection.incidents.numbers[place])
        return [title, *(format_delay(delay[place]) for delay in delays.values())]

    table = TableSpec((Column("Incident", ColumnKind.TEXT), *map(Column, delays)), len(places), row)
    has_charts = with_charts and len(places) > 0
    return build_blocks(
        heading("Held-out incidents without a page in time"),
        report.once(held_out_cards) if has_charts else None,
        None if has_charts and len(places) <= MOST_CHARTS else table,
    )


@visits_rows
def _delay_figure(report: ReportData) -> Figure | None:
    evaluation = report.scored
    detection = evaluation.validation.detection
    assert detection is not None
    charts = [] if lead_plot(evaluation) is LeadPlot.DELAYS else [detected_chart(detection)]
    if evaluation.prepared.delay_trade is not None:
        charts.append(trade_chart(evaluation, detection, evaluation.prepared.delay_trade))
    return Figure(tuple(charts)) if charts else None


@visits_rows
def _timelines(report: ReportData) -> list[Figure]:
    """One for each entity if they are few, and otherwise a lane for each."""
    evaluation = report.scored
    detection = evaluation.validation.detection
    assert detection is not None
    codes = _entities_with_rows(evaluation.split)
    if len(codes) > FEW_ENTITIES:
        rows, _ = report.once(false_rows)
        lanes = EntityLanes(evaluation, rows)
        height = _INCHES_AROUND_LANES + _LANE_INCHES * len(lanes.codes)
        return [Figure((lanes.chart(),), height)] if len(lanes.codes) else []
    charts = [TimelineChart(evaluation, code).chart(detection, pages=evaluation.pages) for code in codes]
    return [Figure((chart,), _TIMELINE_INCHES) for chart in charts]


def _entities_with_rows(split: Split) -> list[int | None]:
    """Their codes. None stands for the one series of data without entities."""
    entities = split.dataset.entity
    if entities is None:
        return [None]
    codes = np.flatnonzero(np.bincount(entities.codes[split.included]))
    return [code for code in codes.tolist() if code != EMPTY_CODE]
