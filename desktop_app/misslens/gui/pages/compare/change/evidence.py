"""What lies behind a change, one view at a time."""

from collections.abc import Callable
from enum import StrEnum

from PySide6.QtWidgets import QWidget

from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.compare.change.parts_card import PartsCard
from misslens.gui.pages.compare.change.run_history import RunHistory
from misslens.gui.pages.compare.change.shift_card import ShiftCard
from misslens.gui.pages.compare.change.where_card import WhereCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.cards import CARD_GAP, card
from misslens.gui.widgets.controls import box, column, label
from misslens.reports.content.change.score_shift import shift_sentence


class EvidenceView(StrEnum):
    """The value is its title on the switch."""

    DETAILS = "Details"
    SCORES = "Scores"
    RUNS = "Across runs"


class Evidence(QWidget):
    """The tables share a view, and each plot has the whole height. Only the view in sight is drawn."""

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        super().__init__()
        self.switch = Segments("Evidence", lambda _view: redraw())
        self.where = WhereCard(workspace, redraw)
        self.parts = PartsCard(workspace)
        self.shift_words = label(wrap=True)
        self._shift_line = card("", self.shift_words)
        self.shift = ShiftCard(workspace)
        self.history = RunHistory(workspace)
        self._views = {
            EvidenceView.DETAILS: box(column(self.where, self.parts, self._shift_line, None, spacing=CARD_GAP)),
            EvidenceView.SCORES: self.shift,
            EvidenceView.RUNS: self.history,
        }
        self.setLayout(column(self.switch, *((view, 1) for view in self._views.values()), spacing=4))

    def draw(self, evaluation: ScoredEvaluation, change: RunChange) -> None:
        shift = shift_sentence(change)
        is_offered = {
            EvidenceView.DETAILS: True,
            EvidenceView.SCORES: bool(shift),
            EvidenceView.RUNS: self.history.is_offered,
        }
        self.switch.offer({view: view.value for view in EvidenceView if is_offered[view]}, self.switch.key)
        shown = self.switch.key
        # Hiding comes first, or the column would for a moment need the room of two views.
        for view in sorted(self._views, key=lambda view: view is shown):
            self._views[view].setVisible(view is shown)
        if shown is EvidenceView.SCORES:
            self.shift.draw(change)
        elif shown is EvidenceView.RUNS:
            self.history.draw(evaluation)
        else:
            self.where.draw(change)
            self.parts.draw(change)
            self.shift_words.setText(shift)
            self._shift_line.setVisible(bool(shift))
