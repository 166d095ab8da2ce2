"""Comparing with other search runs."""

from collections.abc import Callable
from functools import partial

from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.search.differences import NDCG
from misslens.gui.pages.compare.ranked_source import RankedSource
from misslens.gui.pages.ids import PageId
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import card
from misslens.gui.widgets.controls import label, row
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.detectors.search_ranking import differences_by_name, search_ranking_table
from misslens.reports.content.groups import search_runs
from misslens.reports.content.words.wording import as_sentence, join_sentences

_MEASURES_IN_SIGHT = 8


class OtherSearchRuns(RankedSource):
    """Ranked by nDCG. The documents of a query are not independent, so there are no pooled curves or tests."""

    invitation = "Set other runs of the same queries against this one, on all the judgements."

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        super().__init__(workspace, "Other search runs", redraw)
        self.measures = ShortTable("Means over the queries", always_shows=_MEASURES_IN_SIGHT)
        self.largest = label(tone="muted", wrap=True)
        to_queries = link("See each query", partial(workspace.page_wanted.emit, PageId.QUERIES))
        footnote = label(search_runs.P_LEGEND, "muted")
        self._pair = card("", self.largest, self.measures, row(footnote, None), tools=[to_queries])
        self.result.left.add(self._pair)

    def fits(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.retrieval is not None

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        assert evaluation.ranking is not None
        differences = search_runs.compared_differences(evaluation)
        leading = search_runs.leading_difference(differences)
        verdict = search_runs.search_verdict(leading)
        remedy = search_runs.queries_to_settle(leading.of(NDCG))
        not_run = dict.fromkeys(map(search_runs.queries_not_run, differences))
        detail = join_sentences(as_sentence(remedy), *not_run)
        return Comparison(verdict, detail, search_ranking_table(evaluation, evaluation.ranking))

    def draw_evidence(self, evaluation: ScoredEvaluation, ranking: Ranking, focus: RankedDetector) -> None:
        difference = differences_by_name(evaluation)[focus.name]
        self._pair.set_title(search_runs.pair_title(difference))
        self.largest.setText(search_runs.largest_difference(difference))
        self.largest.setVisible(bool(self.largest.text()))
        self.measures.show_table(search_runs.measures_table(difference))
