"""A drag repaints and measures only what changes, and must leave nothing stale."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QWidget

from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.changing_words import ChangingWords
from misslens.gui.widgets.controls import label
from misslens.gui.widgets.table.painting import PADDING, CellText
from misslens.gui.widgets.table.view import TableView
from tests.gui.analyst import LEFT, pump


def test_a_drag_leaves_the_screen_as_a_full_repaint_would(analyst, loans):
    analyst.change(cost_fp=2, cost_fn=30, current=0.5, auto_threshold=0.9)
    slider = analyst.analysis_view.header.slider
    counts_before = analyst.matrix
    point = slider.rect().center()
    QTest.mousePress(slider, LEFT, pos=point)
    for share in (0.7, 0.4, 0.2):
        point.setX(int(slider.width() * share))
        QTest.mouseMove(slider, point)
        pump()
    QTest.mouseRelease(slider, LEFT, pos=point)
    analyst.wait()

    window = analyst.window
    dragged = window.screen().grabWindow(window.winId()).toImage()
    window.repaint()
    assert dragged == window.screen().grabWindow(window.winId()).toImage()
    assert dragged.size() == window.size()
    assert analyst.matrix != counts_before
    for words in window.findChildren(ChangingWords):
        assert not words.isVisible() or words.height() >= QLabel.heightForWidth(words, words.width())


def test_changing_words_are_as_high_as_a_plain_label(analyst):
    words = ChangingWords()
    plain = label(wrap=True)
    for count in (30, 2, 12):
        for each in (words, plain):
            each.setText("word " * count)
        for width in (100, 400, 100):
            assert words.heightForWidth(width) == plain.heightForWidth(width)


@pytest.mark.parametrize("text", ["1,171.47", "−17.1–74.9%", "711/1,471", "source-17"])
def test_a_cell_is_as_wide_as_with_zeros_for_its_digits(analyst, text):
    table = TableView("Figures")
    metrics = table.fontMetrics()
    assert CellText(metrics).width(text) == pytest.approx(metrics.horizontalAdvance(text) + 2 * PADDING + 1, abs=1)


def test_nothing_on_fix_goes_up_and_down_during_a_drag(analyst, loans):
    analyst.change(cost_fp=2, cost_fn=30, current=0.5, also_flag="region=south", never_flag="amount>800")
    page = analyst.page(PageId.FIX)
    # So narrow that the links need more lines at some thresholds than at others.
    page.result.changed_links.setMaximumWidth(300)
    analyst.settle()
    slider = analyst.analysis_view.header.slider
    point = slider.rect().center()
    places = []
    QTest.mousePress(slider, LEFT, pos=point)
    for share in (0.02, 0.5, 0.98, 0.5, 0.02):
        point.setX(int(slider.width() * share))
        QTest.mouseMove(slider, point)
        pump()
        places.append((page.result.table.y(), page.result.changed_links.height()))
    QTest.mouseRelease(slider, LEFT, pos=point)
    for series in zip(*places, strict=True):
        assert list(series) == sorted(series)
    # Qt so marks a widget that was once shown empty and without a parent, and leaves its old pixels when it moves.
    assert not any(widget.testAttribute(Qt.WidgetAttribute.WA_OutsideWSRange) for widget in page.findChildren(QWidget))

    # Between these two thresholds, the verdict's detail gains a line.
    analyst.change(also_flag=None, never_flag=None, threshold=0.9)
    top = page.result.table.y()
    analyst.change(threshold=0.49)
    assert page.result.table.y() == top
