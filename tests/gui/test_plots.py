"""How a plot behaves under the mouse, and what it paints."""

import numpy as np
from PySide6.QtTest import QTest

from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.theme import colour
from misslens.reports.content.charts.chart import Axis, Chart, Series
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
