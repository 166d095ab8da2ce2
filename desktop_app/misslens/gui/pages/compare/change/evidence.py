"""What lies behind a change, one view at a time."""

from collections.abc import Callable
from enum import StrEnum

from PySide6.QtWidgets import QWidget

from misslens.evaluation.change.run_change import RunChange
from misslens.gui.pages.compare.change.parts_card import PartsCard
from misslens.gui.pages.compare.change.shift_card import ShiftCard
from misslens.gui.pages.compare.change.where_card import WhereCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.cards import CARD_GAP
from misslens.gui.widgets.controls import box, column


class EvidenceView(StrEnum):
    """The value is its title on the switch."""

    DETAILS = "Details"
    SCORES = "Scores"


class Evidence(QWidget):
    """The tables share a view, and the plot has the whole height. Only the view in sight is drawn."""

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        super().__init__()
        self.switch = Segments("Evidence", lambda _view: redraw())
        self.where = WhereCard(workspace, redraw)
        self.parts = PartsCard(workspace)
        self.shift = ShiftCard(workspace)
        self._views = {
            EvidenceView.DETAILS: box(column(self.where, self.parts, None, spacing=CARD_GAP)),
            EvidenceView.SCORES: self.shift,
        }
        self.setLayout(column(self.switch, *((view, 1) for view in self._views.values()), spacing=4))

    def draw(self, change: RunChange) -> None:
        views = list(EvidenceView) if change.earlier.score_shifts else [EvidenceView.DETAILS]
        self.switch.offer({view: view.value for view in views}, self.switch.key)
        self.switch.setVisible(len(views) > 1)
        shown = self.switch.key
        # Hiding comes first, or the column would for a moment need the room of two views.
        for view in sorted(self._views, key=lambda view: view is shown):
            self._views[view].setVisible(view is shown)
        if shown is EvidenceView.SCORES:
            self.shift.draw(change)
        else:
            self.where.draw(change)
            self.parts.draw(change)
