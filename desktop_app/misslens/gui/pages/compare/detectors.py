"""Comparing with other detectors."""

from collections.abc import Callable

from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.compare.detector_curves import CurvesCard
from misslens.gui.pages.compare.detector_pair import PairCard
from misslens.gui.pages.compare.ranked_source import RankedSource
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_GAP
from misslens.gui.widgets.controls import Picker, box, row
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.detectors.tables import ranking_table
from misslens.reports.content.detectors.verdict import detector_verdict, terms_sentences
from misslens.reports.content.words.wording import join_sentences
from misslens.settings.settings import Settings

_LEAST_COST = "least cost"
"""Among the terms on offer, it stands for --choose cost, which moves the main detector's threshold too."""
_AT_EQUAL_ALERTS = "At equal alerts"
_AT_LEAST_COST = "Each at its least cost"


class OtherDetectors(RankedSource):
    """Other detectors' scores on the same cases: all of them ranked, and the one in focus against the main one."""

    invitation = "Set other detectors' scores against these, on the same cases."

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        super().__init__(workspace, "Other detectors", redraw)
        self.terms = Picker("Compare at", self._compare_at, flat=True)
        self.tools.insertWidget(0, self.terms)
        self.curves = CurvesCard(workspace, redraw)
        self.pair = PairCard(workspace, redraw)
        self.result.left.add(box(row((self.curves, 1), (self.pair, 2), spacing=CARD_GAP)), stretch=1)

    def fits(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.retrieval is None and not evaluation.hides_cases

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        ranking = evaluation.ranking
        assert ranking is not None
        verdict = detector_verdict(ranking, evaluation.settings)
        detail = join_sentences(
            verdict.sentence, verdict.detail, verdict.at_other_thresholds, terms_sentences(evaluation, ranking)
        )
        return Comparison(verdict.headline, detail, ranking_table(evaluation, ranking, is_wide=True))

    def draw_evidence(self, evaluation: ScoredEvaluation, ranking: Ranking, focus: RankedDetector) -> None:
        self.terms.offer(_terms_on_offer(evaluation.settings), evaluation.settings.compare_at)
        self.curves.draw(evaluation, ranking, focus)
        self.pair.draw(evaluation, ranking, focus)

    def _compare_at(self, figure: str | None) -> None:
        """A threshold that was typed would not follow, so it goes."""
        options: dict[str, str | None] = {"compare_at": figure}
        if figure == _LEAST_COST:
            options = {"compare_at": None, "choose": "cost"}
        if figure is not None:
            options["compare_threshold"] = None
        self.workspace.change(options)


def _terms_on_offer(settings: Settings) -> dict[str | None, str]:
    unstated = _AT_EQUAL_ALERTS
    if settings.compare_threshold:
        unstated = "At their own thresholds"
    elif settings.choose == "cost" and settings.costs_are_stated:
        unstated = _AT_LEAST_COST
    elif settings.has_threshold_rule:
        unstated = "By the same rule"
    elif settings.top is not None:
        unstated = "At the same rank"
    terms: dict[str | None, str] = {None: unstated, "alerts": _AT_EQUAL_ALERTS, "recall": "At equal recall"}
    if unstated == _AT_EQUAL_ALERTS:
        # It is offered once, under the key that is in force.
        repeated = None if settings.compare_at == "alerts" else "alerts"
        del terms[repeated]
    if settings.costs_are_stated:
        terms["cost"] = "At equal cost"
        if unstated != _AT_LEAST_COST:
            terms[_LEAST_COST] = _AT_LEAST_COST
    elif settings.compare_at == "cost":
        terms["cost"] = "At equal errors"
    return terms
