"""Keeps a proposal's verdict from moving the table below it."""

from PySide6.QtWidgets import QWidget

from misslens.evaluation.scored_evaluation import ScoredEvaluation


class SteadyWords:
    """While only the threshold moves, the words may gain a line but lose none. A pending interval is shorter."""

    def __init__(self, *widgets: QWidget) -> None:
        self._widgets = widgets
        self._comparison: tuple[object, ...] = ()

    def hold(self, evaluation: ScoredEvaluation) -> None:
        """Call it before the words change."""
        is_revealed = evaluation.held_out is not None
        current = evaluation.settings.current
        widths = [widget.width() for widget in self._widgets]
        comparison = (id(evaluation.split), evaluation.cost_model, current, is_revealed, widths)
        is_same = comparison == self._comparison
        self._comparison = comparison
        for widget in self._widgets:
            needed = max(widget.minimumHeight(), widget.heightForWidth(widget.width()))
            widget.setMinimumHeight(needed if is_same else 0)
