"""A row of small widgets that wraps, as words do."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

_GAP = 6


class Flow(QWidget):
    """As tall as its lines, and hidden while it holds nothing. It never makes its parent wider."""

    def __init__(self, widgets: Sequence[QWidget] = (), gap: int = _GAP) -> None:
        """The gap is that between the widgets of a line."""
        super().__init__()
        self._gap = gap
        self.widgets = widgets
        self.least_height = 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if widgets:
            self._hold(widgets)
        else:
            self.hide()

    def show_widgets(self, widgets: Sequence[QWidget]) -> None:
        """Deletes those that it held. Without a parent it would flash up as a window, and be ill repainted after."""
        for widget in self.widgets:
            widget.hide()
            widget.deleteLater()
        self._hold(widgets)
        self.setVisible(bool(widgets))

    def _hold(self, widgets: Sequence[QWidget]) -> None:
        self.widgets = widgets
        for widget in widgets:
            widget.setParent(self)
            widget.show()
        self.lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out()

    def lay_out(self) -> None:
        """To be called after a widget has changed its text, or was shown or hidden."""
        shown = [widget for widget in self.widgets if not widget.isHidden()]
        bottom = 0
        for widget, area in zip(shown, self._areas(shown), strict=True):
            widget.setGeometry(area)
            bottom = area.bottom() + 1
        self.setFixedHeight(max(bottom, self.least_height))

    def _areas(self, widgets: Sequence[QWidget]) -> Iterator[QRect]:
        line_height = max((widget.sizeHint().height() for widget in widgets), default=0)
        left = 0
        top = 0
        for widget in widgets:
            width = min(widget.sizeHint().width(), self.width())
            if left + width > self.width():
                left = 0
                top += line_height + _GAP
            yield QRect(left, top, width, line_height)
            left += width + self._gap

    def sizeHint(self) -> QSize:
        return QSize(0, self.minimumHeight())
