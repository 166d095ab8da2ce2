"""The report's section of figures for a paper."""

from misslens.core.text import shortened_in_middle
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.thresholds.curve import build_curve
from misslens.reports.content.charts.calibration_chart import diagonal_line
from misslens.reports.content.charts.chart import Axis, Chart, Series, SeriesStyle, share_text, single_point
from misslens.reports.content.charts.curve_points import roc_points
from misslens.reports.content.charts.detector_charts import LOOKS
from misslens.reports.content.document import Block, Figure, Subsection, build_blocks, note
from misslens.reports.content.paper.accuracy import accuracy_halves, estimate_text, figures_of
from misslens.reports.content.paper.cohorts import Cohort, cohorts_of, suits_a_paper
from misslens.reports.content.paper.flow import flow_chart, has_flow
from misslens.reports.content.paper.footnote import footnote

_ROC_HEIGHT = 3.3
_FLOW_HEIGHT = 2.8
_LONGEST_NAME_IN_LEGEND = 24
_AXIS_SPAN = (-0.02, 1.02)
_TICKS = tuple((fifths / 5, share_text(fifths / 5)) for fifths in range(6))
_NO_FLOW = "There is no flow diagram, since an incident spans many rows. Count by row to have one."


def paper_subsections(evaluation: Evaluation, *, with_charts: bool) -> list[Subsection]:
    if not suits_a_paper(evaluation):
        return []
    subsections = []
    for cohort in cohorts_of(evaluation):
        figures = _figures(evaluation, cohort) if with_charts else []
        blocks = build_blocks(*accuracy_halves(cohort), note(footnote(evaluation, cohort)), *figures)
        subsections.append(Subsection(cohort.titled("Diagnostic accuracy"), blocks))
    return subsections


def _figures(evaluation: Evaluation, cohort: Cohort) -> list[Block]:
    blocks: list[Block] = []
    counts = cohort.markers[0].outcome.counts
    if cohort.main.point is not None and counts.positives and counts.negatives:
        blocks.append(Figure((_roc_chart(cohort),), _ROC_HEIGHT))
    if has_flow(evaluation):
        blocks.append(Figure((flow_chart(evaluation, cohort),), _FLOW_HEIGHT))
    else:
        blocks.append(note(_NO_FLOW))
    return blocks


def _roc_chart(cohort: Cohort) -> Chart:
    """Of as many markers as have a line of their own."""
    curves = []
    marks: list[Series] = []
    main, *others = cohort.markers
    # In this order, a marker has the same line as in the report's other plots.
    others.sort(key=lambda marker: marker.outcome.metrics["average_precision"].value or 0, reverse=True)
    for marker, look in zip((main, *others), LOOKS, strict=False):
        assert marker.point is not None
        name = shortened_in_middle(" ".join(marker.name.split()), _LONGEST_NAME_IN_LEGEND)
        area = estimate_text("roc_auc", figures_of(marker)["roc_auc"])
        points = build_curve(marker.point.sweep).points
        curves.append(Series(f"{name}: area {area}", *roc_points(points), look.colour, look.line))
        metrics = marker.outcome.metrics
        x, y = metrics["false_positive_rate"].value, metrics["recall"].value
        marks.append(single_point("" if marks else "cut-off", x, y, look.colour, SeriesStyle.POINT))
    title = "Receiver operating characteristic"
    if len(curves) < len(cohort.markers):
        title += f" of {len(curves)} of the markers"
    return Chart(
        title=cohort.titled(title),
        x=Axis("1 − specificity", _AXIS_SPAN, ticks=_TICKS),
        y=Axis("sensitivity", _AXIS_SPAN, ticks=_TICKS, has_grid=False),
        series=(diagonal_line(""), *curves, *marks),
        is_square=True,
    )
