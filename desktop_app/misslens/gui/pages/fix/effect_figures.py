"""The three figures at the right of each line of the policy, and the way to their cases."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from misslens.analysis.backtest.policy_effects import unread_rows
from misslens.core.formatting import format_count
from misslens.evaluation.backtest.changed_cases import CHANGED_CODE, ChangedCases, changed_cases
from misslens.evaluation.backtest.part_effects import switch_part
from misslens.evaluation.backtest.parts import Part, parts_in_force
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Link
from misslens.gui.widgets.controls import popup_menu, row
from misslens.gui.widgets.fonts import with_tabular_figures
from misslens.gui.widgets.theme import colour
from misslens.reports.content.policy.parts_table import FIGURE_TITLES, part_name
from misslens.reports.content.words.wording import CELL_TITLES, threshold_text
from misslens.review.selection import Selection

FIGURE_GAP = 12
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Figure(Link):
    """A signed figure that opens its cases. Its size is fixed, so that a drag lays nothing out."""

    def __init__(self, figure: str, action: Callable[[], None]) -> None:
        super().__init__("", action, "The change from having this, all else kept. Click for its cases")
        self._figure = figure
        self._ink = "muted"
        self.setFont(with_tabular_figures(self.font()))
        self.setFixedHeight(self.fontMetrics().height() + 4)
        self.setEnabled(False)

    def show_text(self, text: str, *, is_in_force: bool) -> None:
        has_cases = text.startswith(("+", "−"))
        ink = "accent" if has_cases and is_in_force else "muted"
        if ink == "accent" and self._figure == "cost":
            ink = "warning" if text.startswith("+") else "best"
        if (text, ink) == (self.text(), self._ink):
            return
        self._ink = ink
        self.setText(text)
        self.setAccessibleName(f"{FIGURE_TITLES[self._figure]} {text}")
        self.setEnabled(has_cases)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setUnderline(self.isEnabled() and (self.hasFocus() or self.underMouse()))
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(colour(self._ink))
            painter.drawText(self.rect(), _RIGHT, self.text())


class EffectFigures(QWidget):
    """What one part changes in the caught, the false alarms and the cost."""

    def __init__(self, open_cases: Callable[[str], None]) -> None:
        super().__init__()
        self.links = {figure: _Figure(figure, partial(open_cases, figure)) for figure in FIGURE_TITLES}
        self.setLayout(row(*self.links.values(), spacing=FIGURE_GAP))

    @property
    def texts(self) -> list[str]:
        return [link.text() for link in self.links.values()]

    def set_widths(self, widths: Mapping[str, int]) -> None:
        for figure, link in self.links.items():
            link.setFixedWidth(widths[figure])

    def show_texts(self, texts: Mapping[str, str], *, is_in_force: bool = True) -> None:
        for figure, link in self.links.items():
            link.show_text(texts.get(figure, ""), is_in_force=is_in_force)


def open_changed_cases(workspace: Workspace, part: Part, figure: str, parent: QWidget) -> None:
    """Lists the cases behind a figure. If they lie in several queues, a menu asks which."""
    loaded = workspace.loaded
    evaluation = workspace.evaluation
    if loaded is None or not isinstance(evaluation, ScoredEvaluation):
        return
    is_in_force = part in parts_in_force(evaluation.split.parts)
    # The cases stay the same when the threshold moves on, so their name says where it stood.
    name = f"{'changed' if is_in_force else 'would change'} at {threshold_text(evaluation.threshold, evaluation)} by"
    place = _place_under(parent)

    def find() -> ChangedCases:
        switched = switch_part(evaluation.split, part, evaluation.settings, unread_rows(loaded, part))
        return changed_cases(evaluation.validation, switched, figure, name=name, value=part_name(part))

    def offer(changed: ChangedCases) -> None:
        if workspace.loaded is None or workspace.loaded.validation is not evaluation.split:
            return
        selections = {cell: Selection(cell, (changed.grouping, CHANGED_CODE)) for cell in changed.counts}
        if len(selections) == 1:
            workspace.cases_wanted.emit(*selections.values(), None)
        elif not selections:
            workspace.announced.emit("No case is flagged differently. Only the price of the false alarms changes.")
        elif parent.isVisible():
            menu = popup_menu(parent)
            for cell, selection in selections.items():
                title = f"{CELL_TITLES[cell]} now: {format_count(changed.counts[cell], 'case')}"
                menu.addAction(title, partial(workspace.cases_wanted.emit, selection, None))
            menu.popup(place)

    workspace.jobs.start(Lane.CHANGED_CASES, "Finding the cases", find, offer)


def _place_under(parent: QWidget) -> QPoint:
    """Under the figure that was pressed with a key, or else at the pointer."""
    focused = parent.focusWidget()
    if isinstance(focused, _Figure) and focused.hasFocus():
        return focused.mapToGlobal(focused.rect().bottomLeft())
    return QCursor.pos()
