"""The Compare page: which is better, and did it hold?"""

from PySide6.QtWidgets import QBoxLayout, QWidget

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.compare.sources import CurrentPolicy, HeldOutRows, SecondDetector, Source
from misslens.gui.pages.short_table import ALL_SPARE_ROOM, ShortTable
from misslens.gui.pages.view import ScoredPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.cards import CARD_GAP, Card, card
from misslens.gui.widgets.controls import column, label, row
from misslens.reports.content.comparisons import Comparison
from misslens.review.selection import Selection

_VERDICT_SCALE = 1.25
_INVITATION = "What should this result be compared with?"


class ComparePage(ScoredPage):
    """One comparison at a time, beside a card for each thing that the result can be compared with."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sources = (
            CurrentPolicy(workspace, self.refresh),
            SecondDetector(workspace, self.refresh),
            HeldOutRows(workspace),
        )
        self._set_sources: list[Source] = []
        self._shown_source: Source | None = None

        self.switch = Segments("Comparison", self._show_source)
        self.verdict = label(wrap=True, bold=True, scale=_VERDICT_SCALE)
        self.detail = label(tone="muted", wrap=True)
        self.tests = label(tone="muted", wrap=True)
        self.table = ShortTable("Comparison")
        self.table.cell_opened.connect(self._open_cases)

        self._invitation = label(_INVITATION, bold=True, scale=_VERDICT_SCALE)
        self._result = self._build_result()
        self._source_cards = QBoxLayout(QBoxLayout.Direction.LeftToRight)
        self._source_cards.setSpacing(CARD_GAP)
        for source in self.sources:
            self._source_cards.addWidget(source, 1)
        self._room_under_cards = QWidget()
        cards = row((self._source_cards, 1), (self._result, 3), spacing=CARD_GAP)
        self.fill(self._invitation, cards, (self._room_under_cards, 1))

    def _build_result(self) -> Card:
        return card(
            "",
            self.switch,
            column(self.verdict, self.detail, spacing=4),
            (self.table, ALL_SPARE_ROOM),
            *(source.follow_ups for source in self.sources),
            self.tests,
            None,
        )

    def draw(self, evaluation: ScoredEvaluation) -> None:
        for source in self.sources:
            source.draw(evaluation)
        self._offer_sources([source for source in self.sources if source.has_result(evaluation)])
        shown = self._shown_source
        for source in self.sources:
            source.follow_ups.setVisible(source is shown)
        comparison = None if shown is None else shown.compare(evaluation)
        self._arrange(has_result=comparison is not None)
        if comparison is not None:
            self._show_comparison(comparison)

    def _arrange(self, *, has_result: bool) -> None:
        """Until there is a result, the ways to start have the page to themselves."""
        direction = QBoxLayout.Direction.TopToBottom if has_result else QBoxLayout.Direction.LeftToRight
        self._source_cards.setDirection(direction)
        self._result.setVisible(has_result)
        self._invitation.setVisible(not has_result)
        self._room_under_cards.setVisible(not has_result)

    def _offer_sources(self, set_sources: list[Source]) -> None:
        """A comparison that has just been set comes forward."""
        new_sources = [source for source in set_sources if source not in self._set_sources]
        self._set_sources = set_sources
        wanted = new_sources[-1] if new_sources else self._shown_source
        self.switch.offer({source: source.title for source in set_sources}, wanted)
        self.switch.setVisible(len(set_sources) > 1)
        self._shown_source = self.switch.key

    def _show_comparison(self, comparison: Comparison) -> None:
        self.verdict.setText(comparison.verdict.removesuffix("."))
        self.detail.setText(comparison.detail)
        self.detail.setVisible(bool(comparison.detail))
        self.table.show_table(comparison.table)
        self.tests.setText("\n".join(comparison.tests))

    def _show_source(self, source: Source) -> None:
        self._shown_source = source
        self.refresh()

    def _open_cases(self, _index: int, queue: str) -> None:
        self.workspace.cases_wanted.emit(Selection(queue), None)
