"""Keeps a verdict from moving the tables below it."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.widgets.controls import column


class SteadyWords(QWidget):
    """Lines of text. While only the threshold moves, they may gain a line but lose none."""

    def __init__(self, *lines: QWidget, spacing: int) -> None:
        super().__init__()
        self._comparison: tuple[object, ...] = ()
        self.setLayout(column(*lines, None, spacing=spacing))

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
