"""The report's account of the incidents: how many were caught and how soon, the missed ones, and the false alarms."""

from misslens.core.row_work import visits_rows
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content import findings, group_tables, outcome_tables
from misslens.reports.content.charts.delay_charts import detected_chart, trade_chart
from misslens.reports.content.charts.timeline_chart import TimelineChart
from misslens.reports.content.document import Block, Figure, build_blocks, heading
from misslens.reports.content.incident_charts import missed_incident_blocks
from misslens.reports.content.incident_false_alarms import false_alarm_blocks
from misslens.reports.content.report_data import ReportData
from misslens.reports.content.summary_chart import LeadPlot, lead_plot

_MOST_TIMELINES = 4
_TIMELINE_INCHES = 1.7


def incident_blocks(report: ReportData, *, with_charts: bool) -> list[Block]:
    evaluation = report.evaluation
    if not isinstance(evaluation, ScoredEvaluation) or evaluation.validation.detection is None:
        return []
    point = evaluation.validation
    detection = evaluation.validation.detection
    has_charts = with_charts and detection.has_times
    return build_blocks(
        f"{findings.detection(point)} {findings.false_alarm_load(point)}",
        outcome_tables.units_table(point),
        *(report.once(_overview_figures) if has_charts else []),
        *(report.once(missed_incident_blocks, report.with_cases) if has_charts else []),
        *(report.once(false_alarm_blocks) if detection.has_times else []),
        heading("Each incident, missed ones first"),
        group_tables.incidents_table(evaluation, detection),
    )


@visits_rows
def _overview_figures(report: ReportData) -> list[Figure]:
    evaluation = report.evaluation
    assert isinstance(evaluation, ScoredEvaluation) and evaluation.validation.detection is not None
    detection = evaluation.validation.detection
    charts = [] if lead_plot(evaluation) is LeadPlot.DELAYS else [detected_chart(detection)]
    if evaluation.prepared.delay_trade is not None:
        charts.append(trade_chart(evaluation, detection, evaluation.prepared.delay_trade))
    figures = [Figure(tuple(charts))] if charts else []
    for entity in _timeline_entities(evaluation):
        timeline = TimelineChart(evaluation, entity).chart(detection, pages=evaluation.pages)
        figures.append(Figure((timeline,), _TIMELINE_INCHES))
    return figures


def _timeline_entities(evaluation: ScoredEvaluation) -> list[int | None]:
    """The code of each entity, if they are few. Many would be unreadable on one timeline, and tedious on many."""
    entity = evaluation.split.dataset.entity
    if entity is None:
        return [None]
    # Code 0 is for the rows without an entity.
    codes = range(1, len(entity.values))
    return list(codes) if len(codes) <= _MOST_TIMELINES else []
