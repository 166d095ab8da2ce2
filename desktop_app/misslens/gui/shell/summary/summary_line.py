"""The result in one line, for the pages that do not show the matrix."""

from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from misslens.core.formatting import format_amount, format_count
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.warnings.result_warnings import shown_warnings
from misslens.gui.pages.view import View
from misslens.gui.shell.notes import show_all_notes
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Chip, link
from misslens.gui.widgets.controls import scaled_font
from misslens.gui.widgets.fonts import with_tabular_figures, with_zeros
from misslens.gui.widgets.theme import colour
from misslens.reports.content.outcomes.metric_tables import value_text
from misslens.reports.content.words import cost_wording, wording
from misslens.review.selection import Selection

_CELLS = ("tp", "fn", "fp")
_METRICS = ("recall", "precision")
# In pixels.
_NAME_GAP = 5
_CHIP_GAP = 6
_FIGURE_GAP = 12
_CHIP_PADDING = 8


class Figure(NamedTuple):
    """A value under its name."""

    name: str
    value: str


class _FigureText:
    """Measures and draws a figure: its name, and then its value in bold."""

    def __init__(self, widget: QWidget) -> None:
        self._name_font = widget.font()
        self._value_font = with_tabular_figures(scaled_font(widget.font(), bold=True))
        self._name_width = cache(QFontMetrics(self._name_font).horizontalAdvance)
        self._value_width = cache(QFontMetrics(self._value_font).horizontalAdvance)

    def width(self, figure: Figure) -> int:
        return self._name_width(figure.name) + _NAME_GAP + self._value_width(with_zeros(figure.value))

    def draw(self, painter: QPainter, area: QRect, figure: Figure, name_colour: str) -> None:
        painter.setFont(self._name_font)
        painter.setPen(colour(name_colour))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft, figure.name)
        painter.setFont(self._value_font)
        painter.setPen(colour("ink"))
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, figure.value)


class CountChip(Chip):
    """The count of one cell of the matrix. It opens its cases."""

    def __init__(self, workspace: Workspace, cell: str) -> None:
        open_cases = partial(workspace.cases_wanted.emit, Selection(cell), None)
        super().__init__("", cell, open_cases, "Open these cases")
        self.figure = Figure(wording.CELL_TITLES[cell].lower(), "")
        self._figure_text = _FigureText(self)
        self._size = super().sizeHint()

    def show_count(self, count: str) -> None:
        self.figure = self.figure._replace(value=count)
        self._size.setWidth(self._figure_text.width(self.figure) + 2 * _CHIP_PADDING)
        self.setText(" ".join(self.figure))

    def sizeHint(self) -> QSize:
        return self._size

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_ground(painter)
            self._figure_text.draw(
                painter, self.rect().adjusted(_CHIP_PADDING, 0, -_CHIP_PADDING, 0), self.figure, "ink"
            )


class SummaryLine(View):
    """Three counts, as many figures as fit, and the way to the warnings.

    It places its own parts, so that a drag never lays out the window again.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.chips = {cell: CountChip(workspace, cell) for cell in _CELLS}
        self.notes = link("", self._show_notes, "What to know before you trust these figures")
        self.figures: list[Figure] = []
        self._placed_figures: list[tuple[Figure, QRect]] = []
        self._figure_text = _FigureText(self)
        for part in (*self.chips.values(), self.notes):
            part.setParent(self)
        self.setAccessibleName("Summary")
        size_policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        size_policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(size_policy)

    def _show_notes(self) -> None:
        show_all_notes(self.workspace, self.notes)

    def redraw(self, evaluation: Evaluation) -> None:
        is_scored = isinstance(evaluation, ScoredEvaluation)
        for cell, chip in self.chips.items():
            chip.show_count(format_amount(getattr(evaluation.outcome.counts, cell)))
            chip.setVisible(is_scored)
        self.figures = _list_figures(evaluation) if is_scored else []
        self.setAccessibleDescription(", ".join(" ".join(figure) for figure in self.figures))
        warning_count = len(shown_warnings(evaluation))
        self.notes.setText(format_count(warning_count, "note"))
        self.notes.setVisible(warning_count > 0)
        self._place_parts()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_parts()

    def _place_parts(self) -> None:
        """Goes from right to left."""
        right = self.width()
        if not self.notes.isHidden():
            right = self._place(self.notes, right) - _FIGURE_GAP
        chips_width = sum(chip.sizeHint().width() + _CHIP_GAP for chip in self.chips.values())
        self._placed_figures = []
        for figure in reversed(self._figures_within(right - chips_width)):
            width = self._figure_text.width(figure)
            self._placed_figures.append((figure, QRect(right - width, 0, width, self.height())))
            right -= width + _FIGURE_GAP
        for chip in reversed(self.chips.values()):
            right = self._place(chip, right) - _CHIP_GAP
        self.update()

    def _place(self, part: QWidget, right: int) -> int:
        """Returns the part's left edge."""
        size = part.sizeHint()
        part.setGeometry(right - size.width(), (self.height() - size.height()) // 2, size.width(), size.height())
        return part.x()

    def _figures_within(self, room: int) -> list[Figure]:
        fitting = []
        for figure in self.figures:
            room -= self._figure_text.width(figure) + _FIGURE_GAP
            if room < 0:
                break
            fitting.append(figure)
        return fitting

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for figure, area in self._placed_figures:
                self._figure_text.draw(painter, area, figure, "muted")


def _list_figures(evaluation: Evaluation) -> list[Figure]:
    outcome = evaluation.outcome
    figures = []
    for name in _METRICS:
        value = value_text(evaluation.metric_specs[name], outcome.metrics.estimate(name), with_reason=False)
        figures.append(Figure(name, value))
    if evaluation.cost_model.stated:
        figures.append(Figure("cost", cost_wording.cost_text(cost_wording.total_cost(outcome), evaluation.settings)))
    return figures
