"""The window as a desktop program: small screens, screen readers, the keyboard and the dark palette."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QScrollArea, QSizePolicy, QWidget

from misslens.evaluation.metrics.catalog import metric_specs
from misslens.gui.dialogs.fields import DIALOGS
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.notes import WarningLine
from misslens.gui.widgets.table.view import TableView

SMALL_SCREEN_WIDTH = 1366
TALLEST_DIALOG = 710
TOLERATED_SQUEEZE = 12


def button_text(widget):
    return widget.text() if isinstance(widget, QAbstractButton) else ""


def lacks_accessible_name(widget):
    takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    if not takes_tab or widget.focusProxy():
        return False
    return not (widget.accessibleName() or widget.parent().accessibleName() or button_text(widget))


def parses_markup(label):
    if not label.text() or label.buddy() or isinstance(label, WarningLine):
        return False
    return label.textFormat() != Qt.TextFormat.PlainText


def is_squeezed(widget):
    if widget.sizePolicy().horizontalPolicy() == QSizePolicy.Policy.Ignored:
        return False
    return widget.width() < widget.minimumSizeHint().width() - TOLERATED_SQUEEZE


def is_off_the_edge(widget, root):
    corner = widget.mapTo(root, widget.rect().topRight())
    return corner.x() > root.width()


def faults(root):
    for widget in root.findChildren(QWidget):
        if not widget.isVisible():
            continue
        name = f"{type(widget).__name__} {button_text(widget)}"
        if lacks_accessible_name(widget):
            yield f"{name} has no accessible name"
        if isinstance(widget, QLabel) and parses_markup(widget):
            yield f"label {widget.text()} parses markup"
        if isinstance(widget, QAbstractButton | QComboBox):
            if is_squeezed(widget):
                yield f"{name} is squeezed"
            if is_off_the_edge(widget, root):
                yield f"{name} is off the edge"
        if isinstance(widget, QScrollArea) and widget.widget().width() > widget.viewport().width():
            yield "a scrolling panel is clipped"


def tab_order_from(analyst, first):
    first.setFocus()
    visited = []
    while QApplication.focusWidget() not in visited:
        visited.append(QApplication.focusWidget())
        analyst.press(Qt.Key.Key_Tab)
        while QApplication.focusWidget() is visited[-1] and isinstance(visited[-1], WarningLine):
            analyst.press(Qt.Key.Key_Tab)
    return visited


def index_of_area_holding(widget, areas):
    return next(index for index, area in enumerate(areas) if area.isAncestorOf(widget))


def background_lightness(widget):
    return widget.grab().toImage().pixelColor(2, 2).lightness()


@pytest.mark.parametrize("sample", ["Rare events", "Card payments", "Server incidents"])
def test_every_page_and_dialog_fits_a_small_screen_and_is_named(analyst, sample):
    analyst.open_sample(sample)
    analyst.change(metric=tuple(metric_specs()))
    for page_id in PageId:
        analyst.page(page_id)
        assert list(faults(analyst.window)) == [], page_id
        assert analyst.window.width() == SMALL_SCREEN_WIDTH, page_id
    for dialog_id in (*DIALOGS, DialogId.METRICS, DialogId.EXPORT, DialogId.COLUMNS):
        analyst.workspace.dialog_wanted.emit(dialog_id)
        analyst.wait()
        assert list(faults(analyst.dialog)) == [], dialog_id
        assert analyst.dialog.height() <= TALLEST_DIALOG
        analyst.press(Qt.Key.Key_Escape)


def test_tab_visits_the_header_then_the_summary_then_the_page(analyst, loans):
    view = analyst.analysis_view
    areas = (view.header, view.tabs, view.summary_panel, view.stack)
    visited = tab_order_from(analyst, view.header.data)
    area_indexes = [index_of_area_holding(widget, areas) for widget in visited]
    assert area_indexes == sorted(area_indexes)
    assert set(area_indexes) == {0, 1, 2, 3}
    assert visited.index(view.header.field) + 1 == visited.index(view.header.slider)


def test_dark_reaches_the_plots_and_is_remembered(new_analyst):
    analyst = new_analyst()
    analyst.open_sample("Rare events")
    plot = analyst.analysis_view.page(PageId.THRESHOLD).cost.plot
    assert background_lightness(plot) > 200
    analyst.menu("Dark")
    assert background_lightness(plot) < 60
    analyst.close()
    assert new_analyst().window.palette().window().color().lightness() < 60


def test_the_list_of_shortcuts_has_the_menus_and_the_review_keys(analyst):
    analyst.press(Qt.Key.Key_F1)
    keys = dict(analyst.rows(analyst.dialog.findChild(TableView)))
    assert keys["Export report"].endswith("E")
    assert "C, W, U, X" in keys.values()
    assert keys["Table: choose a column"] == "Left, Right"
    assert keys["Table: hide or move the chosen column"] == "Menu key"
