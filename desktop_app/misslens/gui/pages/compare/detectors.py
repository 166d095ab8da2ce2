"""Comparing with other detectors."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from misslens.analysis.detector_options import options_to_end_comparison
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.detector_adding import DetectorAdding
from misslens.gui.pages.compare.detector_curves import CurvesCard
from misslens.gui.pages.compare.detector_line import DetectorLine
from misslens.gui.pages.compare.detector_pair import PairCard
from misslens.gui.pages.compare.source import Source
from misslens.gui.state.current_policy import make_detector_main
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_GAP
from misslens.gui.widgets.controls import Picker, box, row
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.detectors.tables import ranking_table
from misslens.reports.content.detectors.verdict import detector_verdict, terms_sentences
from misslens.reports.content.table_spec import Column, Growth, LinkedCount, TableSpec
from misslens.reports.content.wording import join_sentences
from misslens.review.selection import Selection
from misslens.settings.settings import Settings

_MAKE_MAIN = "make main"
"""What a row's last cell opens, in place of a queue."""
_ROWS_IN_SIGHT = 5


class OtherDetectors(Source):
    """Other detectors' scores on the same cases: all of them ranked, and the one in focus against the main one."""

    invitation = "Set other detectors' scores against these, on the same cases."
    dialog = DialogId.SECOND_DETECTOR

    def __init__(self, workspace: Workspace, on_found: Callable[[], None]) -> None:
        """`on_found` is called when a job has found something to draw."""
        super().__init__(workspace, "Other detectors", "Choose columns or files…")
        self._redraw = on_found
        self._ranking: Ranking | None = None
        self._picked_name: str | None = None
        """Until the analyst picks a row, the focus is on the detector that the verdict names."""
        self._is_drawing = False

        self.adding = DetectorAdding(workspace, self.starts, on_found)
        self.terms = Picker("Compare at", self._compare_at, flat=True)
        self.tools.addWidget(self.terms)
        self.tools.addWidget(self.adding.link)

        self.summary.table.show_at_most(_ROWS_IN_SIGHT)
        self.summary.table.tighten_rows()
        self.summary.table.moved.connect(self._focus_on_current_row)
        self.line = DetectorLine(workspace)
        self.summary.follow_ups.addWidget(self.line)
        self.curves = CurvesCard(workspace, on_found)
        self.pair = PairCard(workspace, on_found)
        evidence: QWidget = box(row((self.curves, 2), (self.pair, 3), spacing=CARD_GAP))
        self.result.left.add(evidence, stretch=1)

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        return evaluation.ranking is not None

    def end(self) -> None:
        evaluation = self.workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation):
            self.workspace.change(options_to_end_comparison(evaluation))

    def describe(self, evaluation: ScoredEvaluation) -> str:
        return ""

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        self.adding.draw(evaluation)

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        ranking = self._ranking = evaluation.ranking
        assert ranking is not None
        focus = self._focus_in(ranking)
        self._is_drawing = True
        try:
            super().draw_result(evaluation)
            self._mark_row(ranking.rows.index(focus))
        finally:
            self._is_drawing = False
        self.remove.setText("Remove" if len(ranking.in_order) == 2 else "Remove all")
        self.terms.offer(_terms_on_offer(evaluation.settings), evaluation.settings.compare_at)
        self.line.draw(evaluation, ranking, focus)
        self.curves.draw(evaluation, ranking, focus)
        self.pair.draw(evaluation, ranking, focus)

    def compare(self, evaluation: ScoredEvaluation) -> Comparison | None:
        ranking = evaluation.ranking
        assert ranking is not None
        verdict = detector_verdict(ranking, evaluation.settings)
        detail = join_sentences(verdict.detail, terms_sentences(evaluation, ranking))
        table = _with_links_to_make_main(ranking_table(evaluation, ranking, is_wide=True), ranking)
        return Comparison(verdict.sentence, detail, table)

    def _focus_in(self, ranking: Ranking) -> RankedDetector:
        picked = ranking.named(self._picked_name or "")
        return ranking.best_other if picked is None or picked.is_main else picked

    def _mark_row(self, index: int) -> None:
        """The main detector's row stays marked once it is picked, so that the arrow keys can pass over it."""
        assert self._ranking is not None
        if self._picked_name == self._ranking.main.name and self.summary.table.hasFocus():
            index = self._ranking.rows.index(self._ranking.main)
        if self.summary.table.index != index:
            self.summary.table.go_to(index)

    def _focus_on_current_row(self) -> None:
        index = self.summary.table.index
        if self._is_drawing or self._ranking is None or index is None:
            return
        self._picked_name = self._ranking.rows[index].name
        self._redraw()

    def _compare_at(self, figure: str | None) -> None:
        """A threshold that was typed would not follow, so it goes."""
        options: dict[str, str | None] = {"compare_at": figure}
        if figure is not None:
            options["compare_threshold"] = None
        self.workspace.change(options)

    def open_cases(self, row_index: int, queue: str) -> None:
        assert self._ranking is not None
        name = self._ranking.rows[row_index].name
        if queue == _MAKE_MAIN:
            self._picked_name = None
            make_detector_main(self.workspace, name)
        else:
            self.workspace.cases_wanted.emit(Selection(queue, detector=name), None)


def _terms_on_offer(settings: Settings) -> dict[str | None, str]:
    unstated = "At no more false alarms"
    if settings.compare_threshold:
        unstated = "At their own thresholds"
    elif settings.has_threshold_rule:
        unstated = "By the same rule"
    elif settings.top is not None:
        unstated = "At the same rank"
    terms: dict[str | None, str] = {None: unstated, "alerts": "At equal alerts", "recall": "At equal recall"}
    if settings.costs_are_stated:
        terms["cost"] = "At equal cost"
    elif settings.compare_at == "cost":
        terms["cost"] = "At equal errors"
    return terms


def _with_links_to_make_main(table: TableSpec, ranking: Ranking) -> TableSpec:
    links = ["" if row.is_main else LinkedCount("Make main", _MAKE_MAIN) for row in ranking.rows]
    column = Column("", title="Make main", growth=Growth.NONE)
    return replace(table, columns=(*table.columns, column), row=lambda index: [*table.row(index), links[index]])
