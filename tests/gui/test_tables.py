"""The table view: selecting, sorting, arranging columns, screen readers, and ten million rows."""

import time

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from misslens.gui.widgets.table.view import TableView
from misslens.reports.content.table_spec import Column, ColumnKind, Gauge, TableSpec
from tests.gui.analyst import CTRL, LEFT, NO_KEYS, SHIFT, pump

Key = Qt.Key
TEN_MILLION = 10_000_000
STALL_SECONDS = 0.5
"""Generous, for a busy machine. Visiting ten million rows takes many seconds."""


def regions(misses=(5, 9, 2, 7), first_name="Region"):
    columns = (
        Column(first_name, ColumnKind.TEXT),
        Column("Misses", key=lambda: np.array(misses), opens="fn"),
        Column("Cost"),
        Column("", ColumnKind.GAUGE),
    )

    def row(index):
        gauge = Gauge(0.5, interval=(0.25, 0.75), reference=0.6)
        return [f"region {index}", str(misses[index]), str(10 * misses[index]), gauge]

    return TableSpec(columns, len(misses), row)


def numbered(size, fetched=None):
    def row(index):
        if fetched is not None:
            fetched.append(index)
        return [f"case {index}", str(index), "x"]

    return TableSpec((Column("Case", ColumnKind.TEXT), Column("Number"), Column("Other")), size, row)


@pytest.fixture
def table(qtbot):
    table = TableView("Regions")
    table.resize(600, 300)
    table.show_table(regions())
    table.show()
    table.activateWindow()
    table.setFocus()
    qtbot.waitUntil(table.hasFocus)
    yield table
    table.close()
    table.deleteLater()
    pump()


@pytest.fixture
def screen_reader():
    QAccessible.setActive(True)
    yield
    QAccessible.setActive(False)


def record(signal):
    emitted = []
    signal.connect(lambda *arguments: emitted.append(arguments))
    return emitted


def click(table, place, column=0, keys=NO_KEYS):
    area = table.horizontalHeader() if place < 0 else table
    QTest.mouseClick(area.viewport(), LEFT, keys, table.cell_centre(place, column))
    pump()


def drag_in_header(table, start, end):
    viewport = table.horizontalHeader().viewport()
    QTest.mousePress(viewport, LEFT, NO_KEYS, start)
    QTest.mouseMove(viewport, (start + end) / 2)
    QTest.mouseMove(viewport, end)
    QTest.mouseRelease(viewport, LEFT, NO_KEYS, end)
    pump()


def drag_cost_to_the_front(table):
    drag_in_header(table, table.cell_centre(-1, 2), QPoint(8, 8))


def headings(table):
    """The titles of the columns on screen, from left to right."""
    header = table.horizontalHeader()
    numbers = [header.logicalIndex(position) for position in range(header.count())]
    shown = [number for number in numbers if not header.isSectionHidden(number)]
    return [table.model().headerData(number, Qt.Orientation.Horizontal) for number in shown]


def open_menu(widget, reason, point):
    QApplication.sendEvent(widget, QContextMenuEvent(reason, point, widget.mapToGlobal(point)))
    return QApplication.activePopupWidget()


def header_menu(table):
    return open_menu(table.horizontalHeader().viewport(), QContextMenuEvent.Reason.Mouse, QPoint(8, 8))


def find_action(menu, text):
    return next(action for action in menu.actions() if action.text() == text)


def click_in_header_menu(table, text):
    menu = header_menu(table)
    QTest.mouseClick(menu, LEFT, NO_KEYS, menu.actionGeometry(find_action(menu, text)).center())
    pump()


def choose_by_keys(menu, text):
    for _ in menu.actions():
        if menu.activeAction() is not None and menu.activeAction().text() == text:
            break
        QTest.keyClick(menu, Key.Key_Down)
    assert menu.activeAction().text() == text
    QTest.keyClick(menu, Key.Key_Return)


def choose_column_action_by_keys(table, text):
    menu = open_menu(table, QContextMenuEvent.Reason.Keyboard, QPoint(8, 40))
    choose_by_keys(menu, "Columns")
    choose_by_keys(menu.findChildren(QMenu)[-1], text)
    pump()


def tooltip_at(widget, point):
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, point, widget.mapToGlobal(point)))
    return QToolTip.text()


def spoken(table, role):
    """The names that a screen reader is given for the table's children with this role."""
    interface = QAccessible.queryAccessibleInterface(table)
    children = [interface.child(number) for number in range(interface.childCount())]
    return [child.text(QAccessible.Text.Name) for child in children if child.role() == role]


def test_a_screen_reader_is_given_the_headers_and_the_cells_in_the_order_shown(table, screen_reader):
    click(table, -1, 1)
    interface = QAccessible.queryAccessibleInterface(table)
    assert interface.role() == QAccessible.Role.Table
    assert interface.text(QAccessible.Text.Name) == "Regions"
    assert spoken(table, QAccessible.Role.ColumnHeader) == ["Region", "Misses", "Cost", "Cost bar"]
    cells = spoken(table, QAccessible.Role.Cell)
    assert len(cells) == 16
    assert cells[:4] == ["region 2", "2", "20", "50% of the scale, from 25% to 75%, against 60%"]
    table.show_table(regions(misses=(1, 9)))
    assert spoken(table, QAccessible.Role.Cell)[::4] == ["region 0", "region 1"]


def test_a_selection_made_through_qt_as_by_a_screen_reader_moves_the_current_row(table):
    moves = record(table.moved)
    table.selectRow(2)
    assert table.place == 2
    assert moves
    table.selectionModel().setCurrentIndex(table.model().index(1, 1), QItemSelectionModel.SelectionFlag.NoUpdate)
    assert list(table.selected()) == [1]
    table.clearSelection()
    assert table.index is None


def test_focus_alone_makes_no_row_current(table):
    assert table.index is None
    QTest.keyClick(table, Key.Key_Down)
    assert table.place == 0


def test_the_current_row_is_always_a_selected_one(table):
    click(table, 0)
    click(table, 3, keys=SHIFT)
    click(table, 3, keys=CTRL)
    click(table, 1, keys=CTRL)
    assert list(table.selected()) == [0, 2]
    assert table.place == 2
    click(table, 2, keys=CTRL)
    click(table, 0, keys=CTRL)
    assert list(table.selected()) == [0]
    QTest.keyClick(table, Key.Key_Down, SHIFT)
    assert list(table.selected()) == [0, 1]


def test_counts_and_rows_open_by_index_after_sorting(table):
    opened = record(table.cell_opened)
    activated = record(table.row_activated)
    click(table, -1, 1)
    click(table, 0, 1)
    assert opened == [(2, "fn")]
    QTest.keyClick(table, Key.Key_End)
    QTest.keyClick(table, Key.Key_Return)
    QTest.mouseDClick(table.viewport(), LEFT, NO_KEYS, table.cell_centre(1, 0))
    assert activated == [(1,), (0,)]


def test_a_quick_second_click_on_a_heading_reverses_the_order(table):
    header = table.horizontalHeader()
    point = header.viewport().mapTo(table, table.cell_centre(-1, 1))
    QTest.mouseDClick(table.windowHandle(), LEFT, NO_KEYS, point)
    assert table.sort_order == (1, True)


def test_a_redraw_keeps_the_current_row_and_reports_no_move(table):
    click(table, -1, 1)
    click(table, 0)
    moves = record(table.moved)
    table.show_table(regions(misses=(5, 9, 99, 7, 1)))
    assert table.index == 2
    assert table.place == 4
    assert list(table.selected()) == [2]
    table.show_table(regions(misses=(5, 9)))
    assert table.index is None
    assert table.selection_size == 0
    assert moves == []


def test_a_redraw_keeps_the_scrolling_and_the_selection(table):
    table.show_table(numbered(500))
    table.go_to(1)
    table.go_to(3, extend=True)
    table.verticalScrollBar().setValue(200)
    for size in (500, 400):
        table.show_table(numbered(size))
        pump()
        assert table.rowAt(0) == 200
        assert list(table.selected()) == [1, 2, 3]


def test_moved_hidden_and_resized_columns_outlast_other_tables(table):
    drag_cost_to_the_front(table)
    assert table.sort_order is None
    click_in_header_menu(table, "Misses")
    width = table.columnWidth(2)
    drag_in_header(table, QPoint(width - 1, 8), QPoint(width + 59, 8))
    for table_spec in (regions(), regions(misses=(1, 2)), None, numbered(3), regions()):
        table.show_table(table_spec)
    assert headings(table) == ["Cost", "Region", "Cost bar"]
    assert table.columnWidth(2) == width + 60
    click_in_header_menu(table, "Misses")
    assert headings(table) == ["Cost", "Region", "Misses", "Cost bar"]
    click_in_header_menu(table, "Reset columns")
    assert headings(table) == ["Region", "Misses", "Cost", "Cost bar"]
    assert table.columnWidth(2) == width


def test_clicks_and_copies_follow_the_columns_as_they_are_shown(table):
    opened = record(table.cell_opened)
    drag_cost_to_the_front(table)
    click_in_header_menu(table, "Region")
    click(table, 1, 1)
    assert opened == [(1, "fn")]
    QTest.keyClick(table, Key.Key_C, CTRL)
    assert QApplication.clipboard().text() == "Cost\tMisses\n90\t9\n"


def test_columns_are_moved_and_hidden_by_keyboard(table):
    QTest.keyClick(table, Key.Key_Down)
    QTest.keyClick(table, Key.Key_Right)
    choose_column_action_by_keys(table, "Move “Misses” left")
    choose_column_action_by_keys(table, "Cost")
    assert headings(table) == ["Misses", "Region", "Cost bar"]


def test_some_column_always_stays_on_screen(table):
    for title in ("Misses", "Cost", "Cost bar"):
        click_in_header_menu(table, title)
    menu = header_menu(table)
    assert not find_action(menu, "Region").isEnabled()
    menu.close()
    table.show_table(TableSpec.from_rows(["Misses", "Cost"], [["1", "2"]]))
    assert headings(table) == ["Misses", "Cost"]


def test_columns_of_one_name_are_hidden_separately(table):
    table.show_table(TableSpec.from_rows(["Cost", "Cost", "Misses"], [["1", "2", "3"]]))
    click_in_header_menu(table, "Cost")
    assert headings(table) == ["Cost", "Misses"]


def test_users_text_stays_text_in_menus_and_tooltips(table):
    long_text = "<b>R&D</b>" + " and more" * 40
    table.show_table(TableSpec.from_rows([long_text, "<i>A&B"], [[long_text, "1"]]))
    assert tooltip_at(table.viewport(), table.cell_centre(0, 0)).startswith("<qt>&lt;b&gt;R&amp;D")
    QToolTip.hideText()
    heading_tooltip = tooltip_at(table.horizontalHeader().viewport(), table.cell_centre(-1, 0))
    assert heading_tooltip.startswith("<qt>&lt;b&gt;R&amp;D")
    QToolTip.hideText()
    click_in_header_menu(table, "<i>A&&B")
    assert headings(table) == [long_text]


def test_ten_million_rows_never_stall_even_with_a_screen_reader(table, screen_reader):
    fetched = []
    drag_cost_to_the_front(table)
    steps = {
        "show": lambda: table.show_table(numbered(TEN_MILLION, fetched)),
        "move a column": lambda: drag_cost_to_the_front(table),
        "go to the start": lambda: QTest.keyClick(table, Key.Key_Home),
        "select to the end": lambda: QTest.keyClick(table, Key.Key_End, SHIFT),
        "select all": lambda: QTest.keyClick(table, Key.Key_A, CTRL),
        "click a heading": lambda: click(table, -1, 1),
        "hide a column": lambda: click_in_header_menu(table, "Case"),
        "type a letter": lambda: QTest.keyClick(table, "q"),
        "redraw": lambda: table.show_table(numbered(TEN_MILLION, fetched)),
        "take a row out": lambda: click(table, TEN_MILLION - 2, 1, CTRL),
        "shrink": lambda: table.show_table(numbered(TEN_MILLION - 1, fetched)),
    }
    for name, step in steps.items():
        start = time.process_time()
        step()
        pump()
        table.grab()
        assert time.process_time() - start < STALL_SECONDS, name
        if name == "take a row out":
            assert table.selection_size == TEN_MILLION - 1
    assert len(fetched) < 1000


def test_the_queues_columns_stay_arranged_when_the_threshold_moves(analyst, page):
    click_in_header_menu(page.table, "Score")
    drag_in_header(page.table, page.table.cell_centre(-1, 2), QPoint(8, 8))
    arranged = headings(page.table)
    assert arranged[:2] == ["region", "Reviewed"]
    assert "Score" not in arranged
    analyst.activate()
    analyst.set_threshold("0.7")
    analyst.settle()
    assert headings(page.table) == arranged
