"""The column of cards on the left: the matrix, the metrics, the costs and the warnings."""

from PySide6.QtCore import Qt

from misslens.evaluation.evaluation import Evaluation, TypedEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.view import View
from misslens.gui.shell.notes import TopWarnings
from misslens.gui.shell.summary.cost_card import CostCard, is_pinned
from misslens.gui.shell.summary.matrix import Matrix
from misslens.gui.shell.summary.metrics_card import MetricsCard
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_GAP, PAGE_MARGIN, card
from misslens.gui.widgets.controls import box, column, scrolling

_WIDTH_IN_DIGITS = 51
_SCROLL_BAR_WIDTH = 12
_VERTICAL_PADDING = 6
"""Less than other cards have, so that two formulas and a warning fit a small screen."""


class SummaryPanel(View):
    """The whole result at the present threshold."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.matrix = Matrix(workspace)
        self._metrics_card = MetricsCard(workspace)
        self._cost_card = CostCard(workspace)
        self.warnings = TopWarnings(workspace)
        self.metrics = self._metrics_card.table
        self.choose_metrics = self._metrics_card.choose
        self.costs = self._cost_card.prices
        self.total = self._cost_card.total
        self.cost_interval = self._cost_card.interval
        self.blocked = self._cost_card.blocked
        self._cost_card.body.addWidget(self.warnings)

        all_cards = (card("", self.matrix), self._metrics_card, self._cost_card)
        for each_card in all_cards:
            each_card.set_vertical_padding(_VERTICAL_PADDING)
        cards = column(*all_cards, None, spacing=CARD_GAP)
        cards.setContentsMargins(PAGE_MARGIN, PAGE_MARGIN, 0, 0)
        self._content = box(cards)
        area = scrolling(self._content)
        # The scroll bar lives in the gap between the cards, so that they keep their width when it is needed.
        area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        area.verticalScrollBar().setFixedWidth(_SCROLL_BAR_WIDTH)
        self.setLayout(column(area))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * _WIDTH_IN_DIGITS)

    def redraw(self, evaluation: Evaluation) -> None:
        self._content.setVisible(isinstance(evaluation, TypedEvaluation | ScoredEvaluation))
        self._metrics_card.draw(evaluation)
        self._cost_card.draw(evaluation)
        self.warnings.show_warnings_of(evaluation, has_little_room=is_pinned(evaluation))
