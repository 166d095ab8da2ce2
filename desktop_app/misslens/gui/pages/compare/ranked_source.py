"""What other detectors and other search runs share: a ranked table, one row of which is in focus."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from misslens.analysis.detector_options import options_to_end_comparison
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.compare.detector_adding import DetectorAdding
from misslens.gui.pages.compare.detector_line import DetectorLine
from misslens.gui.pages.compare.source import Source
from misslens.gui.state.current_policy import make_detector_main
from misslens.gui.state.workspace import Workspace
from misslens.reports.content.comparisons import Comparison
from misslens.reports.content.detectors.tables import MAIN_MARK
from misslens.reports.content.table_spec import Cell, Column, ColumnKind, Growth, LinkedCount, TableSpec
from misslens.review.selection import Selection

_MAKE_MAIN = "make main"
"""What a row's link opens, in place of a queue."""
_ROWS_IN_SIGHT = 5


class RankedSource(Source):
    """Until the analyst picks a row, the focus is on the best of the others, which the verdict names."""

    dialog = DialogId.OTHER_DETECTORS

    def __init__(self, workspace: Workspace, title: str, redraw: Callable[[], None]) -> None:
        super().__init__(workspace, title, "Choose columns or files…")
        self._redraw = redraw
        self._rows: Sequence[RankedDetector] = ()
        self._picked_name: str | None = None
        self._is_drawing = False

        self.adding = DetectorAdding(workspace, self.starts, redraw)
        self.tools.addWidget(self.adding.link)
        table = self.summary.table
        table.show_at_most(_ROWS_IN_SIGHT)
        table.tighten_rows()
        table.tips = lambda index: self._rows[index].detector.title
        table.moved.connect(self._focus_on_current_row)
        self.line = DetectorLine(workspace)
        self.summary.follow_ups.addWidget(self.line)

    def draw_evidence(self, evaluation: ScoredEvaluation, ranking: Ranking, focus: RankedDetector) -> None:
        raise NotImplementedError

    def is_set(self, evaluation: ScoredEvaluation) -> bool:
        return self.fits(evaluation) and evaluation.ranking is not None

    def describe(self, evaluation: ScoredEvaluation) -> str:
        return ""

    def end(self) -> None:
        evaluation = self.workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation):
            self.workspace.change(options_to_end_comparison(evaluation))

    def draw(self, evaluation: ScoredEvaluation) -> None:
        super().draw(evaluation)
        if self.fits(evaluation):
            self.adding.draw(evaluation)

    def draw_result(self, evaluation: ScoredEvaluation) -> None:
        ranking = evaluation.ranking
        comparison = self.compare(evaluation)
        assert ranking is not None and comparison is not None
        self._rows = ranking.rows
        others = [row for row in self._rows if not row.is_main]
        focus = next((row for row in others if row.name == self._picked_name), others[0])
        # The main detector's row stays marked once it is picked, so that the arrow keys can pass over it.
        marks_main = self._picked_name == ranking.main.name and self.summary.table.hasFocus()
        self.summary.words.hold(evaluation)
        self._show_summary(comparison, marked=ranking.main if marks_main else focus)
        self.remove.setText("Remove" if len(others) == 1 else "Remove all")
        self.line.draw(evaluation, ranking, focus)
        self.draw_evidence(evaluation, ranking, focus)

    def _show_summary(self, comparison: Comparison, marked: RankedDetector) -> None:
        assert comparison.table is not None
        index = self._rows.index(marked)
        self._is_drawing = True
        try:
            self.summary.show_comparison(comparison._replace(table=self._with_links_to_make_main(comparison.table)))
            if self.summary.table.index != index:
                self.summary.table.go_to(index)
        finally:
            self._is_drawing = False

    def _with_links_to_make_main(self, table: TableSpec) -> TableSpec:
        """They stand beside the names, where no narrow window hides them."""
        rows = self._rows

        def cells(index: int) -> list[Cell]:
            rank, name, *figures = table.row(index)
            if rows[index].is_main:
                return [rank, name, MAIN_MARK, *("" if cell is MAIN_MARK else cell for cell in figures)]
            return [rank, name, LinkedCount("Make main", _MAKE_MAIN), *figures]

        rank_column, name_column, *figure_columns = table.columns
        link_column = Column("", ColumnKind.TEXT, title="Make main", growth=Growth.NONE)
        return replace(table, columns=(rank_column, name_column, link_column, *figure_columns), row=cells)

    def _focus_on_current_row(self) -> None:
        index = self.summary.table.index
        if not self._is_drawing and index is not None:
            self._picked_name = self._rows[index].name
            self._redraw()

    def open_cases(self, row_index: int, queue: str) -> None:
        name = self._rows[row_index].name
        if queue == _MAKE_MAIN:
            self._picked_name = None
            make_detector_main(self.workspace, name)
        else:
            self.workspace.cases_wanted.emit(Selection(queue, detector=name), None)
