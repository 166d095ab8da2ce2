"""The frame round the pages: the tabs, the summary line, typing in the matrix, and the warnings."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from misslens.gui.pages.ids import PageId
from misslens.gui.shell.window import Window
from tests.gui import data
from tests.gui.analyst import CTRL, LEFT, pump

Key = Qt.Key


def type_into(analyst, cell, text):
    """Clicks a count of the matrix, and types over it."""
    tile = analyst.analysis_view.summary_panel.matrix.tiles[cell]
    analyst.click(tile.entry)
    analyst.type(text)
    return tile


def test_a_typed_count_changes_nothing_until_it_moves_the_threshold(analyst, loans):
    matrix = analyst.analysis_view.summary_panel.matrix
    measured = analyst.matrix
    settings = analyst.workspace.settings
    tile = type_into(analyst, "fn", "2")
    threshold = np.sort(loans.score[loans.outcome == "bad"])[2]
    wanted = data.count_cells(loans, threshold)
    assert tile.aside == f"measured {measured[2]}"
    assert matrix.choice.preview.text() == f"That gives 2 missed and {wanted.fp:,} false alarms."
    assert analyst.workspace.settings == settings

    analyst.press(Key.Key_Escape)
    assert analyst.matrix == measured
    assert not matrix.choice.isVisible()

    analyst.fill(tile.entry, "few", Key.Key_Return)
    assert "not “few”" in matrix.choice.preview.text()
    assert analyst.workspace.settings == settings

    analyst.fill(tile.entry, "2", Key.Key_Return)
    assert analyst.matrix == data.format_counts(wanted)
    assert not matrix.choice.isVisible()
    analyst.type("5")
    analyst.click("Move the threshold there")
    assert analyst.matrix[2] == "5"


def test_a_typed_count_is_dropped_when_the_measured_ones_change(analyst, loans):
    type_into(analyst, "fp", "1")
    analyst.set_threshold("0.6")
    assert analyst.matrix == data.format_counts(data.count_cells(loans, 0.6))
    type_into(analyst, "fp", "1")
    analyst.page(PageId.REVIEW)
    analyst.page(PageId.THRESHOLD)
    assert analyst.matrix == data.format_counts(data.count_cells(loans, 0.6))
    assert QApplication.focusWidget() is analyst.analysis_view.header.slider


def test_a_what_if_stands_beside_the_measured_counts(analyst, loans):
    matrix = analyst.analysis_view.summary_panel.matrix
    measured = analyst.matrix
    tile = type_into(analyst, "fn", "0")
    type_into(analyst, "fp", "7")
    assert not matrix.choice.move_there.isEnabled()
    analyst.click("Keep as a what-if")
    assert analyst.matrix == (measured[0], "7", "0", measured[3])
    assert tile.aside == f"measured {measured[2]}"
    assert analyst.metric("Recall")[2:] == ["what-if", "100%"]
    curve = analyst.analysis_view.page(PageId.THRESHOLD).curve.plot.chart
    assert "what-if" in [series.name for series in curve.series]

    analyst.fill(matrix.tiles["tp"].entry, "9")
    assert analyst.workspace.settings.counts[:3] == (9, 7, 0)
    analyst.click("Back to measured")
    assert analyst.matrix == measured
    assert tile.aside == ""

    analyst.press(Key.Key_N, CTRL)
    analyst.type("8")
    analyst.press(Key.Key_Tab)
    assert analyst.matrix == ("8", "0", "0", "0")


def test_other_pages_get_one_line_whose_counts_open_their_cases(analyst, loans):
    view = analyst.analysis_view
    assert not view.summary_line.isVisible()
    analyst.change(cost_fn=10, cost_unit="EUR")
    analyst.page(PageId.LABELS)
    counts = data.count_cells(loans, 0.5)
    assert not view.summary_panel.isVisible()
    assert view.stack.width() == analyst.window.width()
    assert view.summary_line.chips["fp"].text() == f"false alarms {counts.fp:,}"
    assert dict(view.summary_line.figures) == {
        "recall": f"{counts.tp / (counts.tp + counts.fn):.1%}",
        "precision": f"{counts.tp / (counts.tp + counts.fp):.1%}",
        "cost": f"{counts.fp + 10 * counts.fn:,} EUR",
    }
    assert analyst.open_cases("fp").table.table_spec.size == counts.fp
    assert view.current_page == PageId.REVIEW

    analyst.window.resize(analyst.window.minimumSize())
    pump()
    assert view.summary_line.chips["tp"].x() >= 0


def test_pages_that_do_not_fit_the_data_wait_under_the_plus(analyst, loans):
    tabs = analyst.analysis_view.tabs
    assert PageId.INCIDENTS not in tabs.shown
    assert not analyst.analysis_view.header.lock.isVisible()
    assert analyst.page(PageId.INCIDENTS).isVisible()
    assert PageId.INCIDENTS in tabs.shown
    analyst.page(PageId.THRESHOLD)
    assert PageId.INCIDENTS not in tabs.shown

    analyst.menu("Close")
    analyst.open_sample("Server incidents")
    assert analyst.analysis_view.current_page == PageId.INCIDENTS


def test_two_warnings_show_and_each_leads_to_its_remedy(analyst, tmp_path):
    rows = [f"{number / 20},{int(number in (3, 17))},{number % 2 + 1}" for number in range(20)]
    (tmp_path / "d.csv").write_text("\n".join(["score,label,weight", *rows]))
    analyst.open(tmp_path / "d.csv", score="score", label="label", choose="f1")
    # Cross-validation then rewords a warning, which takes the keyboard off its link.
    analyst.settle()
    top = analyst.analysis_view.summary_panel.warnings
    assert len(top.warnings) > 2
    assert top.more.text() == f"{len(top.warnings) - 2} more…"

    QTest.mouseClick(top.more, LEFT)
    notes = QApplication.activePopupWidget()
    headings = [label.text() for label in notes.findChildren(QLabel) if label.text().startswith("⚠")]
    assert headings == [f"⚠ {warning.headline}" for warning in top.warnings]
    notes.close()
    analyst.activate()

    line = next(line for line in top.lines if line.remedy == "Hold some out")
    line.setFocus(Qt.FocusReason.TabFocusReason)
    analyst.press(Key.Key_Tab)
    analyst.press(Key.Key_Return)
    assert analyst.dialog.windowTitle() == "Held-out data"


def test_markup_in_a_warning_stays_text(analyst, loans):
    line = analyst.analysis_view.summary_panel.warnings.lines[0]
    line.show_warning("<img src='x.png'> & <b>", "<i>")
    assert QTextDocumentFragment.fromHtml(line.text()).toPlainText() == "⚠ <img src='x.png'> & <b> <i>"


def test_the_first_window_fits_a_small_screen_with_its_frame(analyst):
    window = Window()
    assert window.width() <= 1366 - 16
    assert window.height() <= 768 - 76
    window.close()


def test_projection_and_the_decision_curve_are_choices_of_plot(analyst, loans):
    page = analyst.page(PageId.THRESHOLD)
    analyst.pick(page.curve_picker, "Decision curve")
    assert page.curve.plot.chart.title == "Decision curve"
    analyst.menu("Another prevalence")
    analyst.fill(analyst.dialog.form.controls["prevalence"], "1%", Key.Key_Return)
    assert page.curve_picker.currentText() == "Another prevalence"
    counts = data.count_cells(loans, 0.5)
    caught = 0.01 * counts.tp / (counts.tp + counts.fn)
    false_alarms = 0.99 * counts.fp / (counts.fp + counts.tn)
    assert f"precision would be {caught / (caught + false_alarms):.1%}" in page.curve_caption.text()
    analyst.pick(page.curve_picker, "ROC")
    assert not page.curve_caption.isVisible()
