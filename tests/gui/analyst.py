"""Drives the real window with clicks and keys, as an analyst would."""

import time

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QDialog, QTabWidget
from shiboken6 import isValid

from misslens.core.row_work import row_work
from misslens.gui.dialogs.fields import name_controls
from misslens.gui.pages.ids import PageId
from misslens.gui.shell.window import Window
from misslens.gui.start import configure_application

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier

SMALL_SCREEN = (1366, 710)
"""What a 1366x768 screen leaves after a title bar and a panel."""

_POLL_SECONDS = 0.002


def as_the_window():
    """Forbids work over the rows, as the real window does on its thread. It is a context manager and a decorator."""
    return row_work(allowed=False)


@as_the_window()
def pump():
    """Lets Qt handle the events and deletions that are waiting."""
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def indicator_point(button):
    """A point near a button's left edge. A check box ignores clicks beyond its text."""
    return QPoint(8, button.height() // 2)


class Analyst:
    """A window, and the actions that a user can take in it. Each action returns once the window shows its result."""

    def __init__(self, size=SMALL_SCREEN):
        configure_application()
        self.window = Window()
        self.workspace = self.window.workspace
        self.window.resize(*size)
        self.window.show()
        self.activate()

    def activate(self):
        """Gives the keyboard to the topmost dialog, or else to the window."""

        def is_active():
            topmost = self.dialog or self.window
            if QApplication.activeWindow() is not topmost:
                topmost.activateWindow()
            return QApplication.activeWindow() is topmost

        self.until(is_active)

    @as_the_window()
    def close(self):
        if not isValid(self.window):
            return
        while self.dialog:
            self.dialog.reject()
        self.window.close()
        self.window.deleteLater()
        pump()

    def until(self, condition, seconds=60):
        """Handles events until the condition holds."""
        deadline = time.monotonic() + seconds
        pump()
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            time.sleep(_POLL_SECONDS)
            pump()
        pump()

    def wait(self):
        """Waits until the window shows the result of all that was asked."""
        self.until(lambda: self.workspace.jobs.idle)
        self.activate()

    def settle(self):
        """Waits also for the work that starts only after a pause."""
        self.until(lambda: self.workspace.idle)
        self.activate()

    @property
    def analysis_view(self):
        return self.window.analysis_view

    @property
    def dialog(self):
        """The topmost open dialog, or None."""
        open_dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return open_dialogs[-1] if open_dialogs else None

    @property
    def banner(self):
        """The text of the window's banner, which is empty while it is hidden."""
        banner = self.window.banner
        return banner.words.text() if banner.isVisible() else ""

    @property
    def matrix(self):
        """The four counts of the confusion matrix, as they are shown."""
        return tuple(tile.count for tile in self._summary_panel().matrix.tiles.values())

    def metric(self, name):
        """The texts of a metric's row in the summary panel."""
        rows = self.rows(self._summary_panel().metrics)
        return next(row for row in rows if row[0].partition(" (")[0] == name)

    @property
    def warnings(self):
        """The texts of all the warnings, the folded ones too."""
        return "\n".join(name_controls(warning.text) for warning in self._summary_panel().warnings.warnings)

    @as_the_window()
    def _summary_panel(self):
        """On a page without the panel, it is drawn out of sight, and held to the counts that the page does show."""
        view = self.analysis_view
        panel = view.summary_panel
        if view.summary_line.isVisible():
            evaluation = self.workspace.evaluation
            panel.redraw(evaluation)
            panel.matrix.redraw(evaluation)
            for cell, chip in view.summary_line.chips.items():
                assert evaluation.settings.counts or chip.figure.value == panel.matrix.tiles[cell].count
        return panel

    def open_cases(self, cell):
        """Clicks the name of a cell of the matrix, or its count in the summary line. Returns the Review page."""
        view = self.analysis_view
        if view.summary_line.isVisible() and cell in view.summary_line.chips:
            self.click(view.summary_line.chips[cell])
        else:
            self.page(PageId.THRESHOLD)
            tile = view.summary_panel.matrix.tiles[cell]
            self.click(tile, QPoint(tile.width() // 2, tile.height() - 8))
        return view.page(PageId.REVIEW)

    @staticmethod
    def rows(table, most=1000):
        """The texts of a table's first rows, in the order shown."""
        table_spec = table.table_spec
        return [table_spec.texts(cells) for cells in table_spec.shown(most)]

    @as_the_window()
    def click(self, target, at=None, keys=NO_KEYS):
        """Clicks a widget, or the visible button whose text begins with `target`."""
        widget = self._find_button(target) if isinstance(target, str) else target
        assert widget.isVisible()
        assert widget.isEnabled()
        if at is None:
            at = indicator_point(widget) if isinstance(widget, QCheckBox) else widget.rect().center()
        QTest.mouseClick(widget, LEFT, keys, at)
        self.wait()

    def _find_button(self, text):
        topmost = self.dialog or self.window
        for button in topmost.findChildren(QAbstractButton):
            if button.isVisible() and button.text().replace("&", "").startswith(text):
                return button
        raise AssertionError(f"no button {text!r}")

    def click_cell(self, table, place, column, keys=NO_KEYS):
        """Place -1 is the header."""
        area = table.horizontalHeader() if place < 0 else table
        self.click(area.viewport(), table.cell_centre(place, column), keys)

    @as_the_window()
    def press(self, key, keys=NO_KEYS):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, keys)
        self.wait()

    @as_the_window()
    def type(self, text):
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), letter)
        self.wait()

    @as_the_window()
    def fill(self, entry, text, then=Qt.Key.Key_Tab):
        """Replaces the text of a field, and then presses a key."""
        assert entry.isVisible()
        entry.setFocus()
        self.press(Qt.Key.Key_A, CTRL)
        self.press(Qt.Key.Key_Delete)
        self.type(text)
        self.press(then)

    def set_threshold(self, text):
        self.fill(self.analysis_view.header.field, text, Qt.Key.Key_Return)

    @as_the_window()
    def pick(self, picker, text):
        """Picks the choice with this text from a drop-down list."""
        assert picker.isVisible()
        position = picker.findText(text)
        assert position >= 0, f"no choice {text!r}"
        picker.showPopup()
        picker.view().setCurrentIndex(picker.model().index(position, 0))
        QTest.keyClick(picker.view(), Qt.Key.Key_Return)
        self.wait()

    @as_the_window()
    def choose(self, menu, text):
        """Triggers the menu's action whose text begins so."""
        menu.aboutToShow.emit()
        action = next(action for action in menu.actions() if action.text().startswith(text))
        action.trigger()
        self.wait()

    @as_the_window()
    def menu(self, name):
        """Triggers an action of the menu bar."""
        action = self.window.menus.actions[name]
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def tab(self, tabs, title):
        """Clicks the tab whose title begins so."""
        position = next(position for position in range(tabs.count()) if tabs.tabText(position).startswith(title))
        tab_bar = tabs.tabBar() if isinstance(tabs, QTabWidget) else tabs
        self.click(tab_bar, tab_bar.tabRect(position).center())

    def page(self, page_id):
        """Turns to a page, by its tab or else by the plus, and returns it."""
        page_id = PageId(page_id)
        tabs = self.analysis_view.tabs
        if page_id in tabs.shown:
            self.tab(tabs.bar, page_id)
        else:
            self._pick_from_plus(page_id)
        return self.analysis_view.page(page_id)

    @as_the_window()
    def _pick_from_plus(self, page_id):
        QTest.mouseClick(self.analysis_view.tabs.plus, LEFT)
        menu = QApplication.activePopupWidget()
        action = next(action for action in menu.actions() if action.text() == page_id)
        QTest.mouseClick(menu, LEFT, NO_KEYS, menu.actionGeometry(action).center())
        self.wait()

    @as_the_window()
    def change(self, **options):
        """Changes settings without going through their controls."""
        self.workspace.change(options)
        self.wait()

    @as_the_window()
    def drag(self, chart, start, end):
        """Drags between two points given in the chart's own units."""
        viewport = chart.plot.viewport()
        start_pixel = chart.plot.pixel(*start).toPoint()
        end_pixel = chart.plot.pixel(*end).toPoint()
        QTest.mousePress(viewport, LEFT, NO_KEYS, start_pixel)
        QTest.mouseMove(viewport, (start_pixel + end_pixel) / 2)
        QTest.mouseMove(viewport, end_pixel)
        QTest.mouseRelease(viewport, LEFT, NO_KEYS, end_pixel)
        self.wait()

    @as_the_window()
    def open(self, path, **options):
        """Opens a file, and stops at the import step if there is one."""
        self.window.opener.open(path, options)
        self.wait()

    def open_sample(self, title):
        self.click(self.window.start.samples[title])

    def export(self, pdf, folder, *, with_cases=False):
        self.click("Export report")
        dialog = self.dialog
        self.fill(dialog.pdf, str(pdf))
        if not dialog.as_csv.isChecked():
            self.click(dialog.as_csv)
        self.fill(dialog.folder, str(folder))
        if with_cases != dialog.form.with_cases.isChecked():
            self.click(dialog.form.with_cases)
        self.click(dialog.ok)
