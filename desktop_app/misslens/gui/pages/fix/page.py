"""The Fix page: the policy on the left, and what comes of it on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation, can_have_rules
from misslens.gui.pages.fix.causes_card import CausesCard
from misslens.gui.pages.fix.hand_over import HandOver
from misslens.gui.pages.fix.pages_card import PagesCard
from misslens.gui.pages.fix.policy_card import PolicyCard
from misslens.gui.pages.fix.result_card import ResultCard
from misslens.gui.pages.fix.review_card import ReviewCard
from misslens.gui.pages.fix.suggestions_card import SuggestionsCard
from misslens.gui.pages.short_table import ALL_SPARE_ROOM
from misslens.gui.pages.view import SectionPage, View
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_GAP, PAGE_MARGIN
from misslens.gui.widgets.controls import box, column, row, scrolling
from misslens.reading.loading import LoadedData
from misslens.settings.policy_parts import PolicyParts, all_rules

_LEAST_RESULT_DIGITS = 63


def can_build_policy(loaded: LoadedData, evaluation: DataEvaluation) -> bool:
    """Whether the data has something to build a policy from, or one is stated. It visits no row."""
    if not can_have_rules(evaluation):
        return False
    settings = evaluation.settings
    if settings.time or all_rules(settings) or not PolicyParts.from_settings(settings).is_bare:
        return True
    return any(columns_without_role(loaded))


class _CardColumn:
    """Cards from top to bottom, which scroll only if they must."""

    def __init__(self) -> None:
        self.cards: list[View] = []
        self._layout = column(spacing=CARD_GAP)
        self._layout.addStretch(1)
        self.area: QScrollArea = scrolling(box(self._layout))
        # The scroll bar lives in the margin. If it narrowed the cards, lines would wrap and move during a drag.
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.area.verticalScrollBar().setFixedWidth(PAGE_MARGIN)

    def add(self, card: View, stretch: int = 0) -> None:
        """A card with a stretch, such as one with a plot, takes that share of the spare height."""
        self._layout.insertWidget(len(self.cards), card, stretch * ALL_SPARE_ROOM)
        self.cards.append(card)

    def take_from(self, other: "_CardColumn", card: View) -> None:
        """Puts the card last, if the other column has it."""
        if card in other.cards:
            was_hidden = card.isHidden()
            other.cards.remove(card)
            other._layout.removeWidget(card)
            self.add(card)
            card.setHidden(was_hidden)

    def set_stretch(self, card: View, stretch: int) -> None:
        self._layout.setStretchFactor(card, stretch * ALL_SPARE_ROOM)


class FixPage(SectionPage[ScoredEvaluation]):
    """Two columns of cards. Each card is a View, whose `redraw` hides it while it has nothing to say."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "A policy needs a score column, and cannot be used on a ranking for each query.")
        self._left = _CardColumn()
        self._right = _CardColumn()

        # The left column.
        self.policy = PolicyCard(workspace)
        self.hand_over = HandOver(workspace)
        self.policy.tools.addWidget(self.hand_over)
        self._left.add(self.policy)
        self.pages = PagesCard(workspace)
        self._left.add(self.pages)
        self.suggestions = SuggestionsCard(workspace)
        self._left.add(self.suggestions)

        # The right column.
        self.result = ResultCard(workspace)
        self._right.add(self.result)
        self.review = ReviewCard(workspace)
        self._right.add(self.review, stretch=1)
        self.causes = CausesCard(workspace)
        self._right.add(self.causes)

        # After the cards have redrawn, which they do in the order in which they were made.
        workspace.changed.connect(self._place_cards)
        least_result_width = self.fontMetrics().horizontalAdvance("0") * _LEAST_RESULT_DIGITS
        self._right.area.setMinimumWidth(least_result_width + PAGE_MARGIN)
        columns = row((self._left.area, 10), (self._right.area, 9), spacing=0)
        columns.setContentsMargins(PAGE_MARGIN, PAGE_MARGIN, 0, 0)
        self.content.setLayout(columns)

    def find_section(self, evaluation: ScoredEvaluation) -> ScoredEvaluation | None:
        return evaluation if can_have_rules(evaluation) else None

    def draw(self, evaluation: ScoredEvaluation, section: ScoredEvaluation) -> None:
        for card in (*self._left.cards, *self._right.cards):
            # A hidden View does not redraw itself, and so would never learn that it has something to say again.
            if card.isHidden():
                card.redraw(evaluation)
        self._place_cards()

    def _place_cards(self) -> None:
        """The pages fill the left column under the policy, and the review the right one under the result."""
        has_pages = not self.pages.isHidden()
        if has_pages:
            self._right.take_from(self._left, self.suggestions)
        else:
            self._left.take_from(self._right, self.suggestions)
        # The policy takes the spare height, so that the table of pages holds still when a click on it adds a part.
        self._left.set_stretch(self.policy, int(has_pages))
