"""A table's header, where columns are sorted, moved, resized and hidden."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QToolTip, QWidget

from misslens.gui.widgets.controls import menu_text, popup_menu, tooltip_text
from misslens.gui.widgets.table.arrangement import Arrangement, ColumnKey, column_keys
from misslens.gui.widgets.table.model import SortOrder, column_title
from misslens.gui.widgets.table.painting import PADDING, CellText
from misslens.gui.widgets.theme import colour
from misslens.reports.content.table_spec import Column, ColumnKind

# All in pixels.
_MIN_USER_WIDTH = 30
_MARK_HALF_WIDTH = 3.5
_MARK_HALF_HEIGHT = 2
_MARK_GAP = 6


class TableHeader(QHeaderView):
    """Remembers by name how the user arranged the columns, and arranges each new table the same way.

    It paints its own sections, because Qt's painting visits every selected row to see if a whole column is selected.
    """

    rearranged = Signal()
    """The user has moved, resized, hidden or shown a column."""

    def __init__(self, parent: QWidget, cell_text: CellText, height: int) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.sort_order: SortOrder | None = None
        self.shown_columns: list[int] = []
        """The numbers of the columns that are not hidden, from left to right."""
        self.arrangement = Arrangement()
        self._cell_text = cell_text
        self._font = parent.font()
        self._height = height
        self._columns: Sequence[Column] = ()
        self._keys: list[ColumnKey] = []
        self._hidden_by_default: Collection[int] = ()
        self._is_arranging = False
        self.setSectionsClickable(True)
        self.setSectionsMovable(True)
        self.setMinimumSectionSize(1)
        self.sectionMoved.connect(self._remember_order)
        self.sectionResized.connect(self._remember_width)

    def show_columns(self, columns: Sequence[Column]) -> None:
        """Call this after each reset of the model."""
        self._columns = columns
        self._keys = column_keys(columns)
        self._arrange()

    def hide_by_default(self, numbers: Collection[int]) -> bool:
        """These columns are hidden, except those that the user has asked for. Returns whether that is news."""
        if numbers == self._hidden_by_default:
            return False
        self._hidden_by_default = numbers
        self._arrange()
        return True

    def user_widths(self) -> dict[int, int]:
        """The widths that the user has set, by column number."""
        widths = self.arrangement.widths
        return {number: widths[key] for number, key in enumerate(self._keys) if key in widths}

    def set_widths(self, widths: Mapping[int, int]) -> None:
        with self._arranging():
            for number, width in widths.items():
                self.resizeSection(number, width)

    @contextmanager
    def _arranging(self) -> Iterator[None]:
        """Changes made inside are not the user's, and are not remembered."""
        was_arranging = self._is_arranging
        self._is_arranging = True
        try:
            yield
        finally:
            self._is_arranging = was_arranging

    def _arrange(self) -> None:
        order = self.arrangement.order_of(self._keys)
        shown_columns = [number for number in order if self._is_wanted(number)]
        # With no column on screen there would be no header to bring one back from.
        self.shown_columns = shown_columns or order
        with self._arranging():
            for position, number in enumerate(order):
                self.moveSection(self.visualIndex(number), position)
                self.setSectionHidden(number, number not in self.shown_columns)

    def _is_wanted(self, number: int) -> bool:
        return self.arrangement.shown.get(self._keys[number], number not in self._hidden_by_default)

    def _rearrange(self) -> None:
        self._arrange()
        self.rearranged.emit()

    def _remember_order(self) -> None:
        if self._is_arranging:
            return
        present = [self._keys[self.logicalIndex(position)] for position in range(self.count())]
        absent = [key for key in self.arrangement.order if key not in present]
        self.arrangement.order = present + absent
        self._rearrange()

    def _remember_width(self, number: int, _old_width: int, width: int) -> None:
        if self._is_arranging:
            return
        self.arrangement.widths[self._keys[number]] = max(_MIN_USER_WIDTH, width)
        self.rearranged.emit()

    def add_column_actions(self, menu: QMenu, current_column: int) -> None:
        """Adds a tick for each column, and actions that move the current one.

        The actions name columns by key, because another table may arrive while the menu is open.
        """
        for number, key in enumerate(self._keys):
            is_shown = number in self.shown_columns
            title = menu_text(column_title(self._columns, number))
            action = menu.addAction(title)
            action.setCheckable(True)
            action.setChecked(is_shown)
            action.toggled.connect(partial(self._set_shown, key))
            action.setEnabled(self.shown_columns != [number])
        menu.addSeparator()
        if current_column in self.shown_columns:
            title = menu_text(column_title(self._columns, current_column))
            for direction, step in (("left", -1), ("right", 1)):
                move = partial(self._move, self._keys[current_column], step)
                action = menu.addAction(f"Move “{title}” {direction}", move)
                action.setEnabled(self.neighbour(current_column, step) != current_column)
        menu.addAction("Reset columns", self._forget_arrangement)

    def neighbour(self, number: int, step: int) -> int:
        """The shown column to the left (-1) or right (1) of a shown column, or itself at the edge."""
        position = self.shown_columns.index(number) + step
        if 0 <= position < len(self.shown_columns):
            return self.shown_columns[position]
        return number

    def _set_shown(self, key: ColumnKey, is_shown: bool) -> None:
        # A hidden column is on screen when all of this table's columns are hidden. From now on it counts as shown.
        for number in self.shown_columns:
            if not self._is_wanted(number):
                self.arrangement.shown[self._keys[number]] = True
        self.arrangement.shown[key] = is_shown
        self._rearrange()

    def _move(self, key: ColumnKey, step: int) -> None:
        for number in self.shown_columns:
            if self._keys[number] == key:
                self.moveSection(self.visualIndex(number), self.visualIndex(self.neighbour(number, step)))
                return

    def _forget_arrangement(self) -> None:
        self.arrangement = Arrangement()
        self._rearrange()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height if self._columns else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            _paint_background(painter, area)
            for number in self.shown_columns:
                section = QRect(self.sectionViewportPosition(number), 0, self.sectionSize(number), area.height())
                if section.intersects(area):
                    self.paintSection(painter, section, number)
            if self.sort_order is not None and self.sort_order.column in self.shown_columns:
                centre = self._sort_mark_centre(self.sort_order.column)
                _paint_sort_mark(painter, centre, descending=self.sort_order.descending)

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        """Qt also calls this for the picture of a section that is being dragged."""
        if not 0 <= logicalIndex < len(self._columns):
            return
        column = self._columns[logicalIndex]
        _paint_background(painter, rect)
        painter.setFont(self._font)
        painter.setPen(colour("muted"))
        self._cell_text.paint(painter, column.name, column.kind, rect.x(), rect.y(), rect.width(), rect.height())

    def _sort_mark_centre(self, number: int) -> QPointF:
        """The mark stands on the open side of the name, so that the name stays in line with the cells."""
        left = self.sectionViewportPosition(number)
        width = self.sectionSize(number)
        column = self._columns[number]
        name_width = min(width, self._cell_text.width(column.name))
        offset = name_width - PADDING + _MARK_GAP if column.name else width / 2
        x = left + width - offset if column.kind == ColumnKind.NUMBER else left + offset
        return QPointF(x, self._height / 2)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # A quick second click reverses the order as a slow one does.
        self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = popup_menu(self)
        self.add_column_actions(menu, self.logicalIndexAt(event.pos()))
        menu.popup(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            name = self._cut_name(self.logicalIndexAt(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip_text(name), self)
            return True
        return super().viewportEvent(event)

    def _cut_name(self, number: int) -> str:
        """The column's name if it does not fit, and otherwise nothing."""
        if number < 0:
            return ""
        name = self._columns[number].name
        return name if self._cell_text.width(name) > self.sectionSize(number) else ""


def _paint_sort_mark(painter: QPainter, centre: QPointF, *, descending: bool) -> None:
    tip = _MARK_HALF_HEIGHT if descending else -_MARK_HALF_HEIGHT
    corners = [QPointF(-_MARK_HALF_WIDTH, -tip), QPointF(_MARK_HALF_WIDTH, -tip), QPointF(0, tip)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour("muted"))
    painter.drawPolygon([centre + corner for corner in corners])


def _paint_background(painter: QPainter, area: QRect) -> None:
    painter.fillRect(area, colour("base"))
    painter.fillRect(area.x(), area.bottom(), area.width(), 1, colour("line"))
