"""The list of causes: for each a key, a name, a count that opens its cases, and a bar."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QSizePolicy, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from misslens.gui.widgets.buttons import draw_key_cap, key_cap_size
from misslens.gui.widgets.controls import scaled_font, tooltip_text
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.table.model import AnyIndex
from misslens.gui.widgets.theme import colour, tint

_Key = Qt.Key
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_MOVING_KEYS = (_Key.Key_Up, _Key.Key_Down, _Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown)
_MOST_ROWS_IN_SIGHT = 6.5
_FEWEST_ROWS_IN_SIGHT = 2.5
_SMALL_SCALE = 0.82
# In pixels.
_GAP = 6
_ROW_PADDING = 2
_BAR_HEIGHT = 6


class CauseRow(NamedTuple):
    """What one row shows."""

    cause: str
    """Empty for the unexplained."""
    name: str
    key: str = ""
    errors: str = ""
    cost: str = ""
    bar: float | None = None
    """Its length, as a share of the longest. A cause with no case has none, and so takes one line."""
    colour: str = "tn"
    mark: str = ""
    """A word or two about its rule."""
    is_faulty: bool = False
    action: str = ""
    """The text of the link beside its bar."""
    description: str = ""
    """All of the row in words, for its tooltip and for screen readers."""


class _Rows(QAbstractListModel):
    """The rows, as Qt's tooltips and screen readers ask for them."""

    def __init__(self, parent: QListView) -> None:
        super().__init__(parent)
        self.rows: Sequence[CauseRow] = ()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.rows)

    def data(self, index: AnyIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.rows[index.row()].description
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip_text(self.rows[index.row()].description)
        return None


class _RowPainter(QStyledItemDelegate):
    """Draws a row in two lines: the key, the name and the count above, and the bar and the cost below."""

    def __init__(self, view: "CauseList") -> None:
        super().__init__(view)
        self._view = view
        self._count_font = with_tabular_figures(view.font())
        self._small_font = with_tabular_figures(scaled_font(view.font(), _SMALL_SCALE))
        self._count_metrics = QFontMetrics(self._count_font)
        self._small_metrics = QFontMetrics(self._small_font)
        self._cap_size = key_cap_size(view, "8")
        self._short_height = self._cap_size.height() + 2 * _ROW_PADDING + 1
        self.full_height = self._short_height + self._small_metrics.height()
        self._cost_width = 0
        self._action_width = 0

    def make_room_for(self, longest_cost: str, longest_action: str) -> None:
        """All the bars end before them, so that they have one scale."""
        self._cost_width = self._small_metrics.horizontalAdvance(longest_cost) + _GAP if longest_cost else 0
        self._action_width = self._small_metrics.horizontalAdvance(longest_action) + _GAP if longest_action else 0

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(1, self.height_of(self._view.rows[index.row()]))

    def height_of(self, row: CauseRow) -> int:
        return self._short_height if row.bar is None else self.full_height

    def key_area(self, row_area: QRect) -> QRect:
        return QRect(row_area.topLeft() + QPoint(_ROW_PADDING, _ROW_PADDING), self._cap_size)

    def action_area(self, row_area: QRect) -> QRect:
        left = row_area.right() + 1 - _ROW_PADDING - self._cost_width - self._action_width
        return QRect(left, self.key_area(row_area).bottom() + 1, self._action_width, self._small_metrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        row = self._view.rows[index.row()]
        has_focus = bool(option.state & QStyle.StateFlag.State_HasFocus)
        if has_focus or option.state & QStyle.StateFlag.State_MouseOver:
            draw_box(painter, option.rect, tint("accent", 0.08), colour("accent") if has_focus else None, radius=4)
        first_line = self.key_area(option.rect)
        painter.setFont(option.font)
        if row.key:
            draw_key_cap(painter, first_line, row.key)
        first_line.setRight(option.rect.right() - _ROW_PADDING)
        second_line = first_line.translated(0, first_line.height())
        second_line.setHeight(self._small_metrics.height())
        if row.key:
            first_line.setLeft(first_line.left() + self._cap_size.width() + _GAP)
        self._paint_words(painter, first_line, row)
        self._paint_bar(painter, second_line, row)
        if row.action:
            painter.setFont(self._small_font)
            painter.setPen(colour("accent"))
            painter.drawText(self.action_area(option.rect), _RIGHT, row.action)

    def _paint_words(self, painter: QPainter, area: QRect, row: CauseRow) -> None:
        mark_width = self._small_metrics.horizontalAdvance(row.mark) + _GAP if row.mark else 0
        room = area.width() - self._count_metrics.horizontalAdvance(row.errors) - _GAP - mark_width
        metrics = painter.fontMetrics()
        # Cut in the middle, a name such as amount>300, new_device=1 would show another number.
        name = metrics.elidedText(row.name, Qt.TextElideMode.ElideRight, room)
        painter.setPen(colour("ink"))
        painter.drawText(area, _LEFT, name)
        if row.mark:
            painter.setFont(self._small_font)
            painter.setPen(colour("warning" if row.is_faulty else "muted"))
            painter.drawText(area.adjusted(metrics.horizontalAdvance(name) + _GAP, 1, 0, 0), _LEFT, row.mark)
        painter.setFont(self._count_font)
        painter.setPen(colour("muted" if row.errors == "0" else "accent"))
        painter.drawText(area, _RIGHT, row.errors)

    def _paint_bar(self, painter: QPainter, area: QRect, row: CauseRow) -> None:
        if row.bar is None:
            return
        length = max(_BAR_HEIGHT, round((area.width() - self._cost_width - self._action_width) * row.bar))
        bar = QRect(area.left(), area.center().y() - _BAR_HEIGHT // 2 + 1, length, _BAR_HEIGHT)
        draw_box(painter, bar, colour(row.colour), radius=_BAR_HEIGHT / 2)
        painter.setFont(self._small_font)
        painter.setPen(colour("muted"))
        painter.drawText(area, _RIGHT, row.cost)


class CauseList(QListView):
    """It is as high as its rows, up to a limit. A click does not take the focus, so the review keys keep working."""

    opened = Signal(str)
    """Carries the cause whose cases are wanted, by a click or by Enter."""
    picked = Signal(str)
    """Carries the cause whose key cap was clicked, or on which Space was pressed."""
    action_clicked = Signal(str)
    """Carries the cause whose link was clicked."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Rows(self)
        self._painter = _RowPainter(self)
        self.setModel(self._model)
        self.setItemDelegate(self._painter)
        self.setAccessibleName(name)
        self.setAccessibleDescription("Enter opens a cause's cases. Space gives it to the selected cases.")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()

    @property
    def rows(self) -> Sequence[CauseRow]:
        return self._model.rows

    def show_rows(self, rows: Sequence[CauseRow], longest_cost: str, longest_action: str = "") -> None:
        """Without rows it is hidden."""
        self.setVisible(bool(rows))
        self._painter.make_room_for(longest_cost, longest_action)
        if self._heights(rows) == self._heights(self.rows):
            self._model.rows = rows
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        self.updateGeometry()

    def _heights(self, rows: Sequence[CauseRow]) -> list[int]:
        return [self._painter.height_of(row) for row in rows]

    def sizeHint(self) -> QSize:
        return self._size_of(_MOST_ROWS_IN_SIGHT)

    def minimumSizeHint(self) -> QSize:
        return self._size_of(_FEWEST_ROWS_IN_SIGHT)

    def _size_of(self, most_rows: float) -> QSize:
        height = min(sum(self._heights(self.rows)), round(most_rows * self._painter.full_height))
        return QSize(super().minimumSizeHint().width(), height)

    def row_area(self, place: int) -> QRect:
        return self.visualRect(self._model.index(place))

    def key_area(self, place: int) -> QRect:
        return self._painter.key_area(self.row_area(place))

    def action_area(self, place: int) -> QRect:
        return self._painter.action_area(self.row_area(place))

    def row_at(self, point: QPoint) -> CauseRow | None:
        index = self.indexAt(point)
        return self.rows[index.row()] if index.isValid() else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row = self.row_at(point)
        if row is None or event.button() != Qt.MouseButton.LeftButton:
            return
        place = self.indexAt(point).row()
        if row.key and self.key_area(place).contains(point):
            self.picked.emit(row.cause)
        elif row.action and self.action_area(place).contains(point):
            self.action_clicked.emit(row.cause)
        elif row.errors:
            self.opened.emit(row.cause)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click may have moved the rows or the queue's cursor, so the second must do nothing."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() in _MOVING_KEYS:
            super().keyPressEvent(event)
        elif index.isValid() and event.key() in (_Key.Key_Return, _Key.Key_Enter) and self.rows[index.row()].errors:
            self.opened.emit(self.rows[index.row()].cause)
        elif index.isValid() and event.key() == _Key.Key_Space:
            self.picked.emit(self.rows[index.row()].cause)
        else:
            event.ignore()
