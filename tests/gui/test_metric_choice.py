"""Choosing the metrics that the panel and the tables show."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from misslens.evaluation.metrics.catalog import metric_specs
from misslens.gui.pages.ids import PageId
from misslens.gui.widgets.controls import tooltip_text
from misslens.gui.widgets.table.view import TableView
from tests.gui import data
from tests.gui.analyst import CTRL
from tests.shell import split_command

Key = Qt.Key
DEFAULT_TITLES = ["Recall (sensitivity)", "Precision", "F1", "Accuracy", "Prevalence", "Alerts per finding"]


def panel_titles(analyst):
    return [row[0] for row in analyst.rows(analyst.analysis_view.summary_panel.metrics)]


def toggle_metric(analyst, name):
    analyst.click("Choose metrics")
    analyst.click(analyst.dialog.ticks[name])
    analyst.click("Close")


def visible_headings(page):
    tables = [table for table in page.findChildren(TableView) if table.isVisible()]
    return [column.name for table in tables for column in table.table_spec.columns]


def test_each_metric_of_the_catalog_reaches_the_panel(analyst, loans):
    analyst.change(cost_fn_column="amount")
    analyst.click("Choose metrics")
    dialog = analyst.dialog
    assert list(dialog.ticks) == list(metric_specs())
    for name, spec in analyst.workspace.evaluation.metric_specs.items():
        tick = dialog.ticks[name]
        assert tick.toolTip() == tooltip_text(spec.meaning)
        if not tick.isChecked():
            analyst.click(tick)
        value = analyst.workspace.evaluation.outcome.metrics[name].value
        assert analyst.metric(spec.narrow_title or spec.title)[1] == spec.format(value)
    assert analyst.dialog is dialog
    assert len(panel_titles(analyst)) == len(metric_specs())
    analyst.click("Use the defaults")
    assert panel_titles(analyst) == [DEFAULT_TITLES[0], "Money caught", *DEFAULT_TITLES[1:]]
    assert analyst.workspace.settings.metric == ()


def test_with_flat_costs_the_money_caught_is_neither_shown_nor_offered(analyst, loans):
    analyst.change(cost_fn=40)
    assert panel_titles(analyst) == DEFAULT_TITLES
    analyst.click("Choose metrics")
    assert "value_recall" not in analyst.dialog.ticks


def test_the_last_metric_cannot_be_unticked(analyst, loans):
    analyst.menu("Choose metrics")
    dialog = analyst.dialog
    for name in ("precision", "f1", "accuracy", "prevalence", "alerts_per_finding", "recall"):
        analyst.click(dialog.ticks[name])
    assert panel_titles(analyst) == ["Recall (sensitivity)"]
    assert dialog.ticks["recall"].isChecked()
    assert dialog.notice.text() == "At least one metric must stay ticked."


def test_taking_a_tick_back_restores_the_defaults(analyst, loans):
    toggle_metric(analyst, "mcc")
    toggle_metric(analyst, "mcc")
    assert analyst.workspace.settings.metric == ()


def test_the_choice_is_undone_copied_and_saved(analyst, new_analyst, loans, tmp_path):
    toggle_metric(analyst, "specificity")
    analyst.press(Key.Key_Z, CTRL)
    assert panel_titles(analyst) == DEFAULT_TITLES
    analyst.menu("Redo")
    analyst.menu("Copy the command")
    arguments = " ".join(split_command(QGuiApplication.clipboard().text()))
    assert "--metric specificity" in arguments.replace("=", " ")
    analyst.close()

    reopened = new_analyst()
    reopened.open(tmp_path / "loans.csv")
    assert panel_titles(reopened) == [*DEFAULT_TITLES, "Specificity"]


def test_metrics_are_chosen_by_keys_alone_on_a_typed_matrix(analyst):
    analyst.click("Type a matrix")
    analyst.change(counts=(8, 92, 2, 9898))
    analyst.analysis_view.summary_panel.choose_metrics.setFocus()
    analyst.press(Key.Key_Space)
    for _ in DEFAULT_TITLES:
        analyst.press(Key.Key_Tab)
    assert QApplication.focusWidget() is analyst.dialog.ticks["specificity"]
    analyst.press(Key.Key_Space)
    analyst.press(Key.Key_Return)
    assert analyst.dialog is None
    assert analyst.metric("Specificity")[1] == "99.08%"
    metrics = analyst._summary_panel().metrics
    assert "9,898/9,990 = 99.08%" in metrics.tips(panel_titles(analyst).index("Specificity"))


def test_specificity_reaches_the_slice_period_threshold_and_detector_tables(analyst, tmp_path):
    data.write_loans(tmp_path / "loans.csv")
    analyst.open(tmp_path / "loans.csv", **data.ROLES, slice="region", time="day", period="month", compare="rival")
    assert "Specificity" not in visible_headings(analyst.page(PageId.BREAKDOWN))
    analyst.page(PageId.THRESHOLD)
    toggle_metric(analyst, "specificity")
    assert "Specificity" in visible_headings(analyst.page(PageId.BREAKDOWN))
    analyst.click("By time")
    assert "Specificity" in visible_headings(analyst.page(PageId.BREAKDOWN))

    page = analyst.page(PageId.THRESHOLD)
    analyst.click("Nearby")
    assert "Specificity" in visible_headings(page)
    assert "Specificity" in analyst.page(PageId.COMPARE).shown_source.summary.table.table_spec.heading


@pytest.mark.parametrize("counts", [(8, 0, 2, 9898), (0, 0, 3, 70_000_000), (1_234_567, 7_654_321, 0, 0)])
def test_no_column_of_the_panel_is_cut_off_with_every_metric_chosen(analyst, counts):
    analyst.click("Type a matrix")
    analyst.change(counts=counts, metric=tuple(metric_specs()))
    table = analyst.analysis_view.summary_panel.metrics
    assert table.horizontalHeader().length() <= table.viewport().width()
