"""Keeps a verdict from moving the tables below it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.widgets.controls import column

_LEAST_DETAIL_LINES = 2
"""A detail of one line often gains a second during a drag, so that has its room from the start."""


class SteadyWords(QWidget):
    """Lines of text. While only the threshold moves, they may gain a line but lose none."""

    def __init__(self, verdict: QLabel, detail: QLabel, *further: QWidget, spacing: int) -> None:
        super().__init__()
        self._comparison: tuple[object, ...] = ()
        detail.setMinimumHeight(_LEAST_DETAIL_LINES * detail.fontMetrics().lineSpacing())
        detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(verdict, detail, *further, None, spacing=spacing))

    def hold(self, evaluation: ScoredEvaluation) -> None:
        """Call it before the words change."""
        is_revealed = evaluation.held_out is not None
        earlier = None if evaluation.change is None else evaluation.change.earlier
        current = evaluation.settings.current
        comparison = (id(evaluation.split), id(earlier), evaluation.cost_model, current, is_revealed)
        if comparison == self._comparison:
            self.setMinimumHeight(max(self.minimumHeight(), self.heightForWidth(self.width())))
        else:
            self.setMinimumHeight(0)
        self._comparison = comparison

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.setMinimumHeight(0)
