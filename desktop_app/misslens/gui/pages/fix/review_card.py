"""The card of review bands: their counts, the daily load, and what more capacity is worth."""

from enum import StrEnum
from functools import partial

from PySide6.QtCore import QTimer

from misslens.core.errors import InputError
from misslens.evaluation.backtest.review_load import ReviewLoad, has_review_load, measure_review_load
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.gui.dialogs.ids import DialogId
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.pages.view import View
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.buttons import link
from misslens.gui.widgets.cards import CARD_PADDING, CHART_PADDING, card
from misslens.gui.widgets.controls import Picker, box, column, elided_label, label, row
from misslens.reports.content.policy.review_bands import (
    bands_table,
    load_sentence,
    shared_load_sentence,
    worth_sentence,
)
from misslens.reports.content.policy.review_charts import capacity_chart, load_chart
from misslens.reports.content.words.wording import join_sentences
from misslens.review.selection import Selection

_PATIENCE_MS = 300
"""The load of an earlier threshold stays on show for this long, so that a drag does not flicker."""
_PAUSE_MS = 200
_MOST_ROWS_TO_FOLLOW_A_DRAG = 200_000
_LEAST_PLOT_HEIGHT = 180
_COUNTS_AND_PLOT_SHARES = (42, 58)


class _Plot(StrEnum):
    """What the card's plot can show. The value is its title in the list."""

    CAPACITY = "By capacity"
    LOAD = "By day"


class _FollowedLoad:
    """The load at the latest point that a view asked for.

    On small data a job is left to end during a drag, so that the plot keeps up. Large data waits for a pause.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._jobs = view.workspace.jobs
        self._pause = QTimer(view, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._start)
        self._asked: OperatingPoint | None = None
        self._measured: OperatingPoint | None = None
        self.load: ReviewLoad | None = None
        self.failure = ""

    def follow(self, point: OperatingPoint) -> bool:
        """Whether `load` is of this point already."""
        if _gives_same_load(self._measured, point):
            self._stop()
            return True
        is_running = self._jobs.is_running(Lane.REVIEW_LOAD)
        if len(point.split.dataset) <= _MOST_ROWS_TO_FOLLOW_A_DRAG:
            if not is_running:
                self._asked = point
                self._start()
        elif not (_gives_same_load(self._asked, point) and (is_running or self._pause.isActive())):
            self._stop()
            self._asked = point
            self._pause.start()
        return False

    def _start(self) -> None:
        if self._asked is not None and self._view.isVisible():
            work = partial(measure_review_load, self._asked)
            self._jobs.start(Lane.REVIEW_LOAD, "", work, self._keep, self._fail)

    def _stop(self) -> None:
        self._pause.stop()
        self._jobs.drop(Lane.REVIEW_LOAD)

    def forget(self) -> None:
        self._stop()
        self._asked = None
        self._measured = None
        self.load = None

    def _keep(self, load: ReviewLoad | None, failure: str = "") -> None:
        self._measured = self._asked
        self.load = load
        self.failure = failure
        self._view.refresh()

    def _fail(self, error: InputError | None) -> None:
        self._keep(None, "The daily load could not be worked out." if error is None else error.cause)


def _gives_same_load(measured: OperatingPoint | None, point: OperatingPoint) -> bool:
    if measured is None or measured.split is not point.split or measured.settings.unit != point.settings.unit:
        return False
    return (measured.threshold, measured.cost_model) == (point.threshold, point.cost_model)


class ReviewCard(View):
    """It shows only with review bands or a capacity. The counts are live, and the plot follows in a job."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._followed = _FollowedLoad(self)
        self._drawn_load: ReviewLoad | None = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._show_as_outdated)

        self.table = ShortTable("Review bands", always_shows=3)
        self.table.cell_opened.connect(lambda _row, queue: workspace.cases_wanted.emit(Selection(queue), None))
        self.sentence = label(wrap=True)
        name_time = partial(workspace.dialog_wanted.emit, DialogId.ROWS_AND_TIME)
        self.time_link = link("Name a time column to see the daily load…", name_time)
        self.picker = Picker("Kind of plot", lambda _: self.refresh(), flat=True)
        self.chart = self.chart_view(self.picker)
        self.chart.setMinimumHeight(_LEAST_PLOT_HEIGHT)

        counts = box(
            column(elided_label("Review bands", bold=True), self.table, self.sentence, self.time_link, None, spacing=6)
        )
        inset = CARD_PADDING - CHART_PADDING
        counts.setContentsMargins(inset, inset, inset, inset)
        counts_share, plot_share = _COUNTS_AND_PLOT_SHARES
        content = row((counts, counts_share), (self.chart, plot_share), spacing=0)
        self.setLayout(column(card("", (content, 1), padding=CHART_PADDING)))
        self.hide()
        workspace.opened.connect(self._let_go)

    def _let_go(self) -> None:
        self._patience.stop()
        self._followed.forget()
        self._drawn_load = None
        self.chart.plot.chart = None
        self.chart.hide()

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation) or evaluation.validation.bands is None:
            self._let_go()
            self.hide()
            return
        self.show()
        self.table.show_table(bands_table(evaluation.validation))
        has_times = has_review_load(evaluation.split)
        self.time_link.setVisible(not has_times)
        self.sentence.setVisible(has_times)
        if not has_times:
            self._let_go()
        elif self._followed.follow(evaluation.validation):
            self._patience.stop()
            self._draw_load(evaluation)
        else:
            self._draw_while_working(evaluation)

    def _draw_while_working(self, evaluation: ScoredEvaluation) -> None:
        load = self._followed.load
        if load is None:
            self._show_as_outdated()
        elif load is not self._drawn_load:
            self._draw_load(evaluation)
            self._patience.start()
        elif not self._patience.isActive():
            self._patience.start()

    def _show_as_outdated(self) -> None:
        self.sentence.setText("Working out the daily load…")

    def _draw_load(self, evaluation: ScoredEvaluation) -> None:
        load = self._followed.load
        self._drawn_load = load
        self.chart.setVisible(load is not None)
        if load is None:
            self.sentence.setText(self._followed.failure or "Some alerts have no time, so there is no daily load.")
            return
        settings = evaluation.settings
        plots = list(_Plot) if len(load.capacities) else [_Plot.LOAD]
        self.picker.offer({plot: plot.value for plot in plots}, self.picker.key)
        about_load = join_sentences(load_sentence(load), shared_load_sentence(evaluation))
        if self.picker.key is _Plot.LOAD:
            self.chart.show_chart(load_chart(load))
            self.sentence.setText(about_load)
        else:
            self.chart.show_chart(capacity_chart(load, settings))
            self.sentence.setText(worth_sentence(load, settings) or about_load)
