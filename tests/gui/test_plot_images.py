"""Plots and the table for a paper leave the window."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from misslens.gui.pages.ids import PageId
from misslens.gui.widgets import files
from tests.gui import data


def choose_for(analyst, chart, text):
    analyst.click(chart.save_button)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().startswith(text))
    analyst.click(menu, at=menu.actionGeometry(action).center())


def test_a_plot_is_saved_as_far_as_it_is_in_view_and_copied_for_print(analyst, loans, picks, tmp_path):
    chart = analyst.analysis_view.page(PageId.THRESHOLD).curve
    chart.set_view((0.51, 0.59), None)
    picks.append(tmp_path / "curve.svg")
    choose_for(analyst, chart, "Save")
    svg = (tmp_path / "curve.svg").read_text(encoding="utf-8")
    assert ">Precision and recall</text>" in svg
    assert ">54%</text>" in svg

    choose_for(analyst, chart, "Copy image")
    copied = QGuiApplication.clipboard().image()
    assert copied.width() == 1050
    assert copied.pixelColor(0, 0) == Qt.GlobalColor.white

    source = (tmp_path / "loans.csv").read_bytes()
    (tmp_path / "link.svg").hardlink_to(tmp_path / "loans.csv")
    picks.append(tmp_path / "link.svg")
    choose_for(analyst, chart, "Save")
    assert "would change the data" in analyst.banner
    assert (tmp_path / "link.svg").read_bytes() == source

    picks.append(tmp_path / "last.svg")
    chart.save_wanted.emit(chart.plot.chart)
    analyst.workspace.close_data()
    analyst.settle()
    assert analyst.window.status.currentMessage() == f"Saved {tmp_path / 'last.svg'}"


def test_a_plot_of_a_sample_is_not_saved_among_the_programs_own_files(analyst, monkeypatch):
    proposals = []
    monkeypatch.setattr(files, "ask_file_to_save", lambda _parent, _title, path, _suffixes: proposals.append(path))
    analyst.open_sample("Blood markers")
    choose_for(analyst, analyst.page(PageId.THRESHOLD).curve, "Save")
    assert proposals == [Path.home() / "precision-and-recall.png"]


def test_the_flow_and_the_table_follow_the_threshold(analyst, loans):
    page = analyst.analysis_view.page(PageId.THRESHOLD)
    analyst.pick(page.curve_picker, "Participant flow")
    analyst.click("For a paper")
    analyst.set_threshold("0.3")
    counts = data.count_cells(loans, 0.3)
    assert page.curve.plot.chart.boxes[3].text.endswith(f"n = {counts.tp}")
    sensitivity = f"{counts.tp}/{counts.tp + counts.fn}, "
    assert analyst.rows(page.paper.tables[0])[0][2].startswith(sensitivity)

    analyst.click("Copy table")
    copied = QGuiApplication.clipboard().mimeData()
    assert f"<td>{sensitivity}" in copied.html()
    assert f"\t{sensitivity}" in copied.text()
    assert "DeLong" in copied.text()
    QGuiApplication.clipboard().clear()

    analyst.pick(page.curve_picker, "ROC for a paper")
    assert page.curve.plot.chart.x.label == "1 − specificity"
    assert page.curve.plot.chart.series[-1].y[0] == pytest.approx(counts.tp / (counts.tp + counts.fn))
    assert page.curve.plot.y_axis.isVisible()
