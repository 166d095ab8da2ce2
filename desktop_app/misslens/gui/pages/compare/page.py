"""The Compare page: which is better, and did it hold?"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.compare.across_runs import AcrossRuns
from misslens.gui.pages.compare.current_policy import CurrentPolicy
from misslens.gui.pages.compare.detectors import OtherDetectors
from misslens.gui.pages.compare.earlier_run import EarlierRun
from misslens.gui.pages.compare.held_out_rows import HeldOutRows
from misslens.gui.pages.compare.other_search_runs import OtherSearchRuns
from misslens.gui.pages.compare.source import Source
from misslens.gui.pages.view import ScoredPage
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import Segments
from misslens.gui.widgets.cards import CARD_GAP
from misslens.gui.widgets.controls import box, column, label, row

_INVITATION_SCALE = 1.25
_INVITATION = "What should this result be compared with?"
_MORE = "more"
"""The switch's key for the cards of the sources that are not set."""


class ComparePage(ScoredPage):
    """One comparison at a time, with the page's whole width. Until there is one, a card for each way to start."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.sources: tuple[Source, ...] = (
            CurrentPolicy(workspace, self.refresh),
            OtherDetectors(workspace, self.refresh),
            OtherSearchRuns(workspace, self.refresh),
            HeldOutRows(workspace),
            EarlierRun(workspace, self.refresh),
            AcrossRuns(workspace),
        )
        self.shown_source: Source | None = None
        """None while the cards are shown."""
        self._set_sources: list[Source] = []

        self.switch = Segments("Comparison", self._pick)
        toolbars = [(source.toolbar, 1) for source in self.sources]
        bar = row(self.switch, *toolbars)
        bar.setAlignment(self.switch, Qt.AlignmentFlag.AlignLeft)
        self._bar = box(bar)
        # Toolbars differ in height, and the cards under them must hold still.
        self._bar.setFixedHeight(max(source.toolbar.sizeHint().height() for source in self.sources))
        self._starts = self._build_starts()
        results = [(source.result, 1) for source in self.sources]
        self.fill(self._bar, (self._starts, 1), *results)

    def _build_starts(self) -> QWidget:
        invitation = label(_INVITATION, bold=True, scale=_INVITATION_SCALE)
        cards = row(*((source, 1) for source in self.sources), spacing=CARD_GAP)
        return box(column(invitation, cards, None, spacing=CARD_GAP))

    def draw(self, evaluation: ScoredEvaluation) -> None:
        for source in self.sources:
            source.draw(evaluation)
        set_sources = [source for source in self.sources if source.has_result(evaluation)]
        unset_sources = [source for source in self.sources if source not in set_sources and source.fits(evaluation)]
        self._offer(set_sources, has_more=bool(unset_sources))
        shown = self.shown_source
        for source in self.sources:
            source.setVisible(source in unset_sources)
            source.toolbar.setVisible(source is shown)
            source.result.setVisible(source is shown)
        self._bar.setVisible(bool(set_sources))
        self._starts.setVisible(shown is None)
        if shown is not None:
            shown.draw_result(evaluation)

    def _offer(self, set_sources: list[Source], *, has_more: bool) -> None:
        """A comparison that has just been set comes forward."""
        new_sources = [source for source in set_sources if source.comes_forward and source not in self._set_sources]
        self._set_sources = set_sources
        choices: dict[Source | str, str] = {source: source.title for source in set_sources}
        if has_more:
            choices[_MORE] = "+ Compare with…"
        self.switch.offer(choices, new_sources[-1] if new_sources else self.switch.key)
        self.shown_source = None if self.switch.key == _MORE else self.switch.key

    def _pick(self, _key: Source | str) -> None:
        self.refresh()

    def show_source(self, kind: type[Source]) -> None:
        """Brings the comparison of this kind forward, if it has a result."""
        self.refresh()
        for source in self._set_sources:
            if isinstance(source, kind):
                self.switch.key = source
        self.refresh()
