"""The matrix of several classes as a grid of tinted cells, each of which leads to its cases."""

import math
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from misslens.core.formatting import format_amount
from misslens.evaluation.class_matrix import ClassMatrix
from misslens.gui.widgets.controls import tooltip_text
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.gui.widgets.shapes import draw_box
from misslens.gui.widgets.table.model import AnyIndex
from misslens.gui.widgets.theme import colour, tint
from misslens.reports.content.classes import describe_cell

_Role = Qt.ItemDataRole
_HORIZONTAL = Qt.Orientation.Horizontal

_FAINTEST_TINT = 0.1
_STRONGEST_TINT = 0.55
_STRONGEST_CORRECT_TINT = 0.3
# In pixels.
_PADDING = 6
_LARGEST_CELL = QSize(120, 72)
_LONGEST_ROW_NAME = 150
_LONGEST_COLUMN_NAME = 96


class _Cells(QAbstractTableModel):
    """The matrix for Qt, and so for screen readers."""

    matrix: ClassMatrix | None = None

    def rowCount(self, parent: AnyIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if self.matrix is None or parent.isValid() else len(self.matrix)

    def columnCount(self, parent: AnyIndex = QModelIndex()) -> int:  # noqa: B008
        return self.rowCount(parent)

    def data(self, index: AnyIndex, role: int = _Role.DisplayRole) -> Any:
        if self.matrix is None or not index.isValid():
            return None
        if role == _Role.DisplayRole:
            return format_amount(self.matrix.cells[index.row(), index.column()])
        if role == _Role.AccessibleTextRole:
            return describe_cell(self.matrix, index.row(), index.column())
        if role == _Role.ToolTipRole:
            return tooltip_text(describe_cell(self.matrix, index.row(), index.column()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if self.matrix is None or not 0 <= section < len(self.matrix):
            return None
        name = self.matrix.names[section]
        if role == _Role.ToolTipRole:
            return tooltip_text(name)
        return " ".join(name.split()) if role == _Role.DisplayRole else None


class _CellPainter(QStyledItemDelegate):
    """Tints a correct cell by its class's recall, and a confusion by its size against the largest."""

    def __init__(self, cells: _Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        matrix = self._cells.matrix
        if matrix is None:
            return
        cell = index.row(), index.column()
        amount = matrix.cells[cell]
        fill = tint("muted", 0.05)
        if amount and index.row() == index.column():
            fill = tint("tp", _strength(matrix.shares[cell], _STRONGEST_CORRECT_TINT))
        elif amount:
            fill = tint("fn", _strength(amount / matrix.cells[matrix.confusions[0]], _STRONGEST_TINT))
        is_pointed_at = amount and option.state & QStyle.StateFlag.State_MouseOver
        is_marked = is_pointed_at or option.state & QStyle.StateFlag.State_HasFocus
        painter.save()
        area = option.rect.adjusted(1, 1, -1, -1)
        draw_box(painter, area, fill, colour("accent") if is_marked else None, radius=3, outline_width=2)
        if amount:
            painter.setPen(colour("ink"))
            painter.setFont(option.font)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, format_amount(amount))
        painter.restore()


def _strength(share: float, strongest: float) -> float:
    """Rounded, since every tint is cached."""
    return round(_FAINTEST_TINT + share * (strongest - _FAINTEST_TINT), 2)


class _ClassNames(QHeaderView):
    """A header of class names. Above narrow columns they stand upright."""

    is_upright = False

    def paintEvent(self, event: QPaintEvent) -> None:
        # Qt would paint the room after the last name as a button.
        super().paintEvent(event)
        rest = self.viewport().rect()
        if self.orientation() == _HORIZONTAL:
            rest.setLeft(self.length() - self.offset())
        else:
            rest.setTop(self.length() - self.offset())
        if rest.isValid():
            with QPainter(self.viewport()) as painter:
                painter.fillRect(rest, colour("base"))

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        name = self.model().headerData(section, self.orientation())
        painter.fillRect(area, colour("base"))
        painter.setPen(colour("muted"))
        alignment = Qt.AlignmentFlag.AlignCenter
        if self.orientation() != _HORIZONTAL:
            alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            area = area.adjusted(0, 0, -_PADDING, 0)
        elif self.is_upright:
            alignment = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
            painter.translate(area.bottomLeft())
            painter.rotate(-90)
            area = QRect(_PADDING, 0, area.height() - _PADDING, area.width())
        painter.drawText(
            area, alignment, self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, area.width())
        )


class ClassGrid(QTableView):
    """True classes in rows and predicted ones in columns. It fills its room, and scrolls when that is too little."""

    cell_opened = Signal(int, int)
    """Carries the positions of the true and the predicted class."""

    def __init__(self) -> None:
        super().__init__()
        self._cells = _Cells(self)
        self._columns = _ClassNames(_HORIZONTAL, self)
        self._rows = _ClassNames(Qt.Orientation.Vertical, self)
        self._widest_name = 0
        self._widest_count = 0
        self._corner = QWidget(self, autoFillBackground=True)
        """Covers Qt's button between the headers."""
        self._corner.setBackgroundRole(QPalette.ColorRole.Base)
        self.setHorizontalHeader(self._columns)
        self.setVerticalHeader(self._rows)
        self.setModel(self._cells)
        self.setItemDelegate(_CellPainter(self._cells))
        self.setAccessibleName("Confusion matrix of the classes")
        self.setFont(with_tabular_figures(self.font()))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        for header in (self._columns, self._rows):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(1)
        self.clicked.connect(self._open)

    def show_matrix(self, matrix: ClassMatrix) -> None:
        self._cells.beginResetModel()
        self._cells.matrix = matrix
        self._cells.endResetModel()
        width_of = self.fontMetrics().horizontalAdvance
        self._widest_name = max(map(width_of, matrix.names), default=0)
        largest_counts = matrix.cells.max(axis=0, initial=0)
        self._widest_count = max((width_of(format_amount(count)) for count in largest_counts), default=0)
        self._fit()

    def cell_centre(self, true: int, predicted: int) -> QPoint:
        return self.visualRect(self._cells.index(true, predicted)).center()

    def _fit(self) -> None:
        class_count = max(1, self._cells.rowCount())
        line = self.fontMetrics().height() + _PADDING
        names_width = min(self._widest_name, _LONGEST_ROW_NAME) + 2 * _PADDING
        width = math.floor((self.width() - names_width) / class_count)
        width = max(self._widest_count + 2 * _PADDING, line, min(width, _LARGEST_CELL.width()))
        self._columns.is_upright = self._widest_name + _PADDING > width and width < _LONGEST_COLUMN_NAME
        names_height = min(self._widest_name, _LONGEST_COLUMN_NAME) + 2 * _PADDING if self._columns.is_upright else line
        height = math.floor((self.height() - names_height) / class_count)
        self._rows.setFixedWidth(names_width)
        self._columns.setFixedHeight(names_height)
        self._columns.setDefaultSectionSize(width)
        self._rows.setDefaultSectionSize(max(line, min(height, _LARGEST_CELL.height())))
        self.updateGeometries()
        self._corner.setGeometry(0, 0, names_width, names_height)

    def _has_cases(self, index: AnyIndex) -> bool:
        matrix = self._cells.matrix
        return matrix is not None and index.isValid() and bool(matrix.cells[index.row(), index.column()])

    def _open(self, index: AnyIndex) -> None:
        if self._has_cases(index):
            self.cell_opened.emit(index.row(), index.column())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_link = self._has_cases(self.indexAt(event.position().toPoint()))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Does nothing: the cells hold only counts."""
