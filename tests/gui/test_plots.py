"""How a plot behaves under the mouse, and what it paints."""

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QGraphicsPathItem

from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.plot_series import KEEP_AS_PIXELS
from misslens.gui.widgets.theme import colour
from misslens.reports.content.charts.chart import Axis, Chart, Series, SeriesStyle, band, shaded_range
from misslens.reports.writers.pdf.print_chart import as_svg
from tests.gui.analyst import LEFT, NO_KEYS, pump


def test_the_axes_stand_still_during_a_drag_and_lines_break_at_gaps(analyst, loans):
    view = analyst.page(PageId.THRESHOLD).cost
    plot = view.plot
    framed = plot.view.viewRange()
    flag_nearly_all = plot.pixel(0.05, 100).toPoint()
    QTest.mousePress(plot.viewport(), LEFT, NO_KEYS, flag_nearly_all)
    analyst.wait()
    errors = analyst.workspace.evaluation.outcome.counts.errors
    assert plot.view.viewRange() == framed
    assert errors > framed[1][1]
    QTest.mouseRelease(plot.viewport(), LEFT, NO_KEYS, flag_nearly_all)
    analyst.until(lambda: plot.view.viewRange()[1][1] > errors)

    analyst.settle()
    broken = Series("", np.arange(5.0), np.array([0.33, 0.33, np.nan, 0.33, 0.33]), "fn")
    chart = Chart("Gap", Axis("", (0, 4)), Axis("", (0, 1)), (broken,))
    view.show_chart(chart)
    pump()
    picture = plot.viewport().grab().toImage()
    is_blank = [picture.pixelColor(plot.pixel(x, 0.33).toPoint()) == colour("base") for x in (0.5, 2, 3.5)]
    assert is_blank == [False, True, False]
    printed_line = as_svg(chart, width_inches=3, height_inches=2).split("stroke: #d55e00")[0].rpartition("<path")[2]
    assert printed_line.count("M ") == 2


def test_a_band_and_a_range_are_shaded_where_they_lie_and_nowhere_else(analyst, loans):
    view = analyst.page(PageId.THRESHOLD).cost
    low = np.array([0.3, 0.3, np.nan, 0.3, 0.3])
    shades = (band("interval", np.arange(5.0), low, low + 0.4, "accent"), shaded_range("range", (3.9, 3.2), "best"))
    chart = Chart("Shades", Axis("", (0, 4)), Axis("", (0, 1), has_grid=False), shades)
    analyst.settle()
    view.show_chart(chart)
    pump()
    picture = view.plot.viewport().grab().toImage()

    def shade_at(x, y):
        return picture.pixelColor(view.plot.pixel(x, y).toPoint()).name()

    assert shade_at(0.5, 0.1) == shade_at(0.5, 0.9) == shade_at(2, 0.5) == colour("base").name()
    assert len({shade_at(0.5, 0.1), shade_at(0.5, 0.5), shade_at(3.5, 0.9), shade_at(3.5, 0.5)}) == 4
    printed = as_svg(chart, width_inches=3, height_inches=2)
    assert "fill: #0072b2; fill-opacity: 0.16" in printed
    assert "fill: #009e73; fill-opacity: 0.13" in printed


def test_the_precision_band_is_not_drawn_again_while_the_threshold_moves(analyst, loans):
    plot = analyst.page(PageId.THRESHOLD).curve.plot
    (before,) = [series for series in plot.chart.series if series.style == SeriesStyle.BAND]
    mark_before = plot.chart.series[-1].x[0]
    analyst.set_threshold("0.3")
    assert plot.chart.series[-1].x[0] > mark_before
    assert before in plot.chart.series
    (item,) = [item for item in plot.view.allChildren() if isinstance(item, QGraphicsPathItem)]
    assert item.cacheMode() == KEEP_AS_PIXELS
