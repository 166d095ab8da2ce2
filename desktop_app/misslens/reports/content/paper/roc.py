"""The ROC figure for a paper."""

from misslens.core.text import shortened_in_middle
from misslens.evaluation.thresholds.curve import build_curve
from misslens.reports.content.charts.calibration_chart import diagonal_line
from misslens.reports.content.charts.chart import Axis, Chart, Series, SeriesStyle, share_text, single_point
from misslens.reports.content.charts.curve_points import roc_points
from misslens.reports.content.charts.detector_charts import LOOKS
from misslens.reports.content.paper.accuracy import estimate_text, figures_of
from misslens.reports.content.paper.cohorts import Cohort

_LONGEST_NAME_IN_LEGEND = 24
_AXIS_SPAN = (-0.02, 1.02)
_TICKS = tuple((fifths / 5, share_text(fifths / 5)) for fifths in range(6))


def has_roc(cohort: Cohort) -> bool:
    counts = cohort.markers[0].outcome.counts
    return cohort.main.point is not None and bool(counts.positives and counts.negatives)


def roc_chart(cohort: Cohort) -> Chart:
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
