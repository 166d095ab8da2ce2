"""Two widgets that stand side by side while there is room."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from misslens.gui.widgets.cards import CARD_GAP
from misslens.gui.widgets.controls import row

_SHARES = (2, 3)
_ROOMY_WIDTH_IN_DIGITS = 145


class SideOrStack(QWidget):
    """In a narrow window the second goes under the first, so that no table hides its last columns."""

    def __init__(self, first: QWidget, second: QWidget) -> None:
        super().__init__()
        self._layout = row(first, second, spacing=CARD_GAP)
        self._layout.setAlignment(first, Qt.AlignmentFlag.AlignTop)
        self.setLayout(self._layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_roomy = self.width() >= self.fontMetrics().horizontalAdvance("0") * _ROOMY_WIDTH_IN_DIGITS
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight if is_roomy else QBoxLayout.Direction.TopToBottom)
        for position, share in enumerate(_SHARES if is_roomy else (0, 1)):
            self._layout.setStretch(position, share)
