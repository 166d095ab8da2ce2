"""A wrapped label for words that change in every frame of a drag."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel

from misslens.gui.widgets.controls import set_up_label


class ChangingWords(QLabel):
    """It takes the width that it is given, and measures its height for that once.

    A plain QLabel lays each new text out about ten times, in search of a width that suits it.
    """

    def __init__(self, tone: str = "", *, scale: float = 1, bold: bool = False) -> None:
        super().__init__()
        self._measured_text = ""
        self._heights: dict[int, int] = {}
        set_up_label(self, "", tone, wrap=True, scale=scale, bold=bold)
        self._one_line = QSize(self.minimumWidth(), self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self._one_line

    def minimumSizeHint(self) -> QSize:
        return self._one_line

    def heightForWidth(self, width: int) -> int:
        if self.text() != self._measured_text:
            self._measured_text = self.text()
            self._heights.clear()
        if width not in self._heights:
            self._heights[width] = super().heightForWidth(width)
        return self._heights[width]
