"""The detector in focus against the main one: where they differ, the cases that only one catches, and the tests."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from functools import partial

from PySide6.QtWidgets import QSizePolicy

from misslens.analysis.explaining.describing_columns import columns_without_role
from misslens.analysis.explaining.differing_columns import differing_columns
from misslens.core.formatting import format_amount
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.group_differences import GroupDifferences, SliceDifferences, compare_by_group
from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import Card
from misslens.gui.widgets.controls import Picker, column, label, menu_text, tooltip_text
from misslens.gui.widgets.flow import Flow
from misslens.gui.widgets.table.view import TableView
from misslens.reading.loading import LoadedData
from misslens.reports.content.detectors.group_tables import differences_table
from misslens.reports.content.detectors.significance import brief_tests, paired_test_sentences
from misslens.reports.content.detectors.tables import DetectorQueue, pair_table
from misslens.reports.content.table_spec import TableSpec
from misslens.reports.content.words.detector_names import quoted_name
from misslens.reports.content.words.wording import PENDING
from misslens.review.selection import QueueKind, Selection

_MAX_NAME_LENGTH = 24
_LEAST_TEXT_WIDTH = 90


class _View(Enum):
    """What the table can show, other than the slices of a column. The value is its title in the list."""

    MISS_CAUSES = "Misses by cause"
    FALSE_ALARM_CAUSES = "False alarms by cause"
    FIGURES = "All figures"


class PairCard(Card):
    """It starts on the causes, else on a column where the two differ beyond chance. Looking changes no setting."""

    def __init__(self, workspace: Workspace, redraw: Callable[[], None]) -> None:
        self.picker = Picker("Difference by", self._pick, flat=True)
        super().__init__("", self.picker)
        self._workspace = workspace
        self._redraw = redraw
        self._main_name = ""
        self._other_name = ""
        self._picked: _View | str | None = None
        self._cause_views: list[_View] = []
        self._other_columns: list[str] = []
        self._columns_of: LoadedData | None = None
        self._is_pending = False
        self._groups: GroupDifferences | None = None
        """Those of the table's rows, while their figures are up to date."""
        self._shown_view: _View | str | None = None
        self._differing: KeptResult[list[str]] = KeptResult(workspace.jobs, Lane.COLUMNS_ON_COMPARE, "", redraw)
        self._unasked: KeptResult[SliceDifferences] = KeptResult(
            workspace.jobs, Lane.SLICES_ON_COMPARE, "Breaking the difference down", redraw
        )

        self.table = TableView("Where the two differ")
        self.table.tighten_rows()
        # It takes the room that there is, and never makes the page scroll.
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.least_text_width = _LEAST_TEXT_WIDTH
        self.table.cell_opened.connect(self._open_cell)
        self.only_other = link("", partial(self._open_queue, QueueKind.ONLY_SECOND), "Open these cases")
        self.only_main = link("", partial(self._open_queue, QueueKind.ONLY_FIRST), "Open these cases")
        self.tests = label(tone="muted", wrap=True)
        self._links = Flow([self.only_other, self.only_main], gap=16)
        self.body.addLayout(column(self._links, (self.table, 1), self.tests, spacing=6))

    def draw(self, evaluation: ScoredEvaluation, ranking: Ranking, other: RankedDetector) -> None:
        loaded = self._workspace.loaded
        assert loaded is not None
        self._main_name = ranking.main.name
        self._other_name = other.name
        main_name = quoted_name(ranking, ranking.main, _MAX_NAME_LENGTH)
        other_name = quoted_name(ranking, other, _MAX_NAME_LENGTH)
        self.set_title(f"{other_name} against {main_name}")
        judgement = other.judgement
        only_other = PENDING if judgement is None else format_amount(judgement.positives.only_second)
        only_main = PENDING if judgement is None else format_amount(judgement.positives.only_first)
        self.only_other.setText(_caught_by(other_name, main_name, only_other))
        self.only_main.setText(_caught_by(main_name, other_name, only_main))
        self._links.lay_out()
        # The mark that stands in for the tests during a drag takes fewer lines.
        self.tests.setMinimumHeight(self.tests.height() if judgement is None and self.tests.text() else 0)
        self.tests.setText(brief_tests(other))
        self.tests.setToolTip(tooltip_text("\n".join(paired_test_sentences(ranking, other))))
        self._draw_table(loaded, evaluation, ranking, other)

    def _draw_table(
        self, loaded: LoadedData, evaluation: ScoredEvaluation, ranking: Ranking, other: RankedDetector
    ) -> None:
        view = self._offer_views(loaded, evaluation, other)
        self._groups = None if view is _View.FIGURES else self._find_groups(loaded, evaluation, ranking, view)
        is_newly_picked = view == self._picked and view != self._shown_view
        if view is _View.FIGURES:
            self.table.show_table(pair_table(evaluation, ranking, other))
        elif self._groups is not None:
            cell = "fp" if view is _View.FALSE_ALARM_CAUSES else "fn"
            self.table.show_table(differences_table(self._groups, ranking, other, cell))
        elif is_newly_picked or self._unasked.failure:
            self.table.placeholder = self._unasked.failure
            self.table.show_table(None)
        elif not self._is_pending:
            # Also when a drag brings another detector into focus, and with it another column.
            self.table.show_table(_without_figures(self.table.table_spec))
        self._is_pending = view is not _View.FIGURES and self._groups is None
        self._shown_view = view

    def _offer_views(self, loaded: LoadedData, evaluation: ScoredEvaluation, other: RankedDetector) -> _View | str:
        """Returns the one to show."""
        differences = evaluation.differences
        if differences is not None:
            by_cause = {
                _View.MISS_CAUSES: differences.misses_by_cause,
                _View.FALSE_ALARM_CAUSES: differences.false_alarms_by_cause,
            }
            self._cause_views = [view for view, groups in by_cause.items() if groups is not None]
        leading_columns = self._order_columns(loaded, evaluation, other)
        if self._columns_of is not loaded:
            self._columns_of = loaded
            scores = {scores.detector.score for scores in loaded.dataset.detectors}
            self._other_columns = [name for name in columns_without_role(loaded) if name not in scores]

        views: dict[_View | str, str] = {view: view.value for view in self._cause_views}
        views |= {name: f"By {name}" for name in leading_columns}
        views[_View.FIGURES] = _View.FIGURES.value
        views |= {name: f"By {name}" for name in self._other_columns}
        self.picker.offer(views, self._picked)
        view: _View | str = self.picker.key
        return view

    def _order_columns(self, loaded: LoadedData, evaluation: ScoredEvaluation, other: RankedDetector) -> list[str]:
        """Once for each pair, so that a drag leaves the table on its column. Meanwhile that column stays."""
        stated = tuple(evaluation.threshold_analysis.breakdowns)
        work = partial(differing_columns, loaded, evaluation, other)
        found = self._differing.get((loaded.dataset, other.name, stated), work)
        if found is not None:
            return found
        is_same_data = self._columns_of is not None and self._columns_of.inputs is loaded.inputs
        return [self._shown_view, *stated] if is_same_data and isinstance(self._shown_view, str) else list(stated)

    def _find_groups(
        self, loaded: LoadedData, evaluation: ScoredEvaluation, ranking: Ranking, view: _View | str
    ) -> GroupDifferences | None:
        """None until the threshold has come to rest, and the rows are counted."""
        differences = evaluation.differences
        if differences is None:
            return None
        if isinstance(view, _View):
            return differences.misses_by_cause if view is _View.MISS_CAUSES else differences.false_alarms_by_cause
        if view in differences.by_slice:
            return differences.by_slice[view]
        return self._unasked.get((differences, view), partial(_compare_by_column, loaded, ranking, view))

    def _pick(self, view: _View | str) -> None:
        self._picked = view
        self._unasked.clear()
        self._redraw()

    def _open_queue(self, queue: QueueKind) -> None:
        self._workspace.cases_wanted.emit(Selection(queue, detector=self._other_name), None)

    def _open_cell(self, index: int, text: str) -> None:
        queue = DetectorQueue.read(text)
        selection = Selection(queue.kind, detector=self._main_name if queue.is_of_main else self._other_name)
        if isinstance(self._groups, SliceDifferences):
            selection = replace(selection, group=(self._groups.grouping, int(self._groups.codes[index])))
        elif self._groups is not None:
            selection = replace(selection, cause=self._groups.names[index])
        self._workspace.cases_wanted.emit(selection, None)


@visits_rows
def _compare_by_column(loaded: LoadedData, ranking: Ranking, column_or_condition: str) -> SliceDifferences:
    return compare_by_group(ranking, loaded.grouping(column_or_condition))


def _caught_by(catcher: str, misser: str, count: str) -> str:
    text = f"Caught by {catcher}, not {misser}: {count}"
    return menu_text(text, most=len(text))


def _without_figures(table: TableSpec) -> TableSpec:
    """The rows keep their places during a drag, and show no figure that is out of date."""
    marks = [PENDING] * (len(table.columns) - 1)
    return replace(table, row=lambda index: [table.row(index)[0], *marks])
