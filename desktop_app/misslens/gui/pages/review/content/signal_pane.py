"""A case in a series: the score over the raw signal, around the case."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent

from misslens.analysis.explaining.signals import SIGNAL_VIEW_KEY, read_signal, signal_columns
from misslens.core.errors import InputError
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import DataEvaluation, Evaluation
from misslens.evaluation.splits.split import Split
from misslens.gui.pages.review.content.heights import tallest_pane
from misslens.gui.pages.view import View
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import Picker, column, label
from misslens.reading.loading import LoadedData
from misslens.reports.content.charts.signal_chart import SignalChart, entity_of

_PICKER_WIDTH = 10
_NOTICE_HEIGHT = 48


class _Request(NamedTuple):
    """What a chart is built for. It serves every case of its entity."""

    split: Split
    entity: int | None
    picked: str | None
    blind: bool


class _Built(NamedTuple):
    """A chart, and the signals that there were to choose from."""

    chart: SignalChart
    names: list[str]


class SignalPane(View):
    """Builds an entity's chart in a job, and from then on follows the case, the zoom and the threshold at once."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._case: CaseRef | None = None
        self._split: Split | None = None
        self._is_blind = False
        self._must_frame_case = False
        self._request: _Request | None = None
        self._built: _Built | None = None
        """For `_request`. None until its job has ended."""

        self.picker = Picker("Signal", self._pick, _PICKER_WIDTH, flat=True)
        self.picker.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chart = self.chart_view(self.picker)
        self.chart.reset_link.setText("Whole series")
        # The keys stay with the queue, where the arrows do not move the threshold.
        self.chart.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.chart.plot.installEventFilter(self)
        self.chart.plot.viewport().installEventFilter(self)
        self.chart.looked.connect(self.refresh)
        self.notice = label(tone="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column((self.chart, 1), (self.notice, 1)))
        self._say("")

    def show_case(self, split: Split, case: CaseRef, *, blind: bool) -> None:
        """The case must be the split's, and have a time."""
        self._split = split
        self._case = case
        self._is_blind = blind
        self._must_frame_case = True
        self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """A pane that says something needs only a line or two. One that waits for its chart keeps the room."""
        self.setFixedHeight(_NOTICE_HEIGHT if self.notice.text() else tallest_pane(self))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls the card that the chart is in, and zooms only with Ctrl."""
        if isinstance(event, QWheelEvent) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
            return True
        return False

    def redraw(self, evaluation: Evaluation) -> None:
        loaded = self.workspace.loaded
        case = self._case
        if loaded is None or case is None or not isinstance(evaluation, DataEvaluation):
            return
        if evaluation.split is not self._split:
            # The case was numbered under other settings, and the page is about to give another.
            return
        request = _Request(evaluation.split, entity_of(evaluation.split, case), self._picked, self._is_blind)
        if request != self._request:
            self._request = request
            self._built = None
            self._must_frame_case = True
            self._say("")
            build = partial(_build, loaded, evaluation, request)
            self.workspace.jobs.start(Lane.SIGNAL, "Drawing the signal", build, self._take, self._fail)
        elif self._built is not None:
            self._draw(self._built, evaluation, case)

    @property
    def _picked(self) -> str | None:
        project = self.workspace.analysis.project
        return None if project is None else project.view.get(SIGNAL_VIEW_KEY)

    def _pick(self, name: str) -> None:
        project = self.workspace.analysis.project
        if project is not None:
            project.view[SIGNAL_VIEW_KEY] = name
            self.workspace.save()
        self.refresh()

    def _take(self, built: _Built) -> None:
        self._built = built
        self.picker.offer({name: name for name in built.names}, self._picked)
        self.picker.setVisible(len(built.names) > 1)
        self.refresh()

    def _fail(self, error: InputError | None) -> None:
        """A cancelled request may be made again. One that met an error is kept, since it would only fail again."""
        if error is None:
            self._request = None
        self._say("Drawing was cancelled." if error is None else error.cause)

    def _say(self, text: str) -> None:
        """Takes the chart away, since it may be another entity's, or have scores that must now be hidden."""
        self.notice.setText(text)
        self._fit()
        self.notice.show()
        self.chart.hide()

    def _draw(self, built: _Built, evaluation: DataEvaluation, case: CaseRef) -> None:
        signal_chart = built.chart
        if signal_chart.is_empty:
            self._say("The data has no readings to draw for this case.")
            return
        if self._must_frame_case:
            self._must_frame_case = False
            span = signal_chart.around(case)
            # Another entity's chart resets the zoom, so it must be on the plot before the zoom is set.
            self.chart.show_chart(signal_chart.chart(evaluation, case, span))
            self.chart.plot.set_view(span, None)
        self.chart.show_chart(signal_chart.chart(evaluation, case, self.chart.visible_x))
        self.notice.hide()
        self.chart.show()


def _build(loaded: LoadedData, evaluation: DataEvaluation, request: _Request) -> _Built:
    names = signal_columns(loaded, blind=request.blind)
    name = request.picked if request.picked in names else next(iter(names), None)
    signal = None if name is None else read_signal(loaded, name)
    return _Built(SignalChart(evaluation, request.entity, signal, blind=request.blind), names)
