"""The detectors' curves, overlaid."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial

from misslens.evaluation.comparison.ranking import RankedDetector, Ranking
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.plot_images import build_chart_view
from misslens.gui.state.threshold import step_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CHART_PADDING, Card
from misslens.gui.widgets.controls import Picker
from misslens.reports.content.charts.detector_charts import DetectorCurves

_LEAST_HEIGHT = 220


class _Curve(StrEnum):
    """A plot that the card can show. The value is its title in the list."""

    PRECISION_RECALL = "Precision-recall"
    COST = "Cost"
    ROC = "ROC"


class CurvesCard(Card):
    """One kind of curve at a time, with a mark at each detector's threshold."""

    def __init__(self, workspace: Workspace, on_picked: Callable[[], None]) -> None:
        super().__init__(padding=CHART_PADDING)
        self._curves: DetectorCurves | None = None
        self.picker = Picker("Kind of plot", lambda _: on_picked(), flat=True)
        self.chart = build_chart_view(workspace, self.picker)
        self.chart.stepped.connect(partial(step_threshold, workspace))
        self.body.addWidget(self.chart)
        self.setMinimumHeight(_LEAST_HEIGHT)

    def draw(self, evaluation: ScoredEvaluation, ranking: Ranking, focus: RankedDetector) -> None:
        if self._curves is None or not self._curves.serves(evaluation):
            self._curves = DetectorCurves(evaluation, ranking)
        builders = {
            _Curve.PRECISION_RECALL: self._curves.precision_recall,
            _Curve.COST: self._curves.cost,
            _Curve.ROC: self._curves.roc,
        }
        if not evaluation.settings.costs_are_stated:
            del builders[_Curve.COST]
        self.picker.offer({curve: curve.value for curve in builders}, self.picker.key)
        self.chart.show_chart(builders[self.picker.key](ranking, focus))
