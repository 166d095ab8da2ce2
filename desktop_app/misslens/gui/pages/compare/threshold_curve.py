"""The precision-recall curve beside a comparison of two points."""

from functools import partial

from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.plot_images import build_chart_view
from misslens.gui.state.threshold import move_threshold, step_threshold
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CHART_PADDING, Card
from misslens.reports.content.charts.threshold_charts import ThresholdCharts


class ThresholdCurve(Card):
    """It marks the current and the held-out result. Dragging along it moves the threshold."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(padding=CHART_PADDING)
        self._charts: ThresholdCharts | None = None
        self.chart = build_chart_view(workspace)
        self.chart.dragged.connect(lambda cutoff: move_threshold(workspace, cutoff, "drag"))
        self.chart.stepped.connect(partial(step_threshold, workspace))
        self.body.addWidget(self.chart)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        if self._charts is None or not self._charts.serves(evaluation):
            self._charts = ThresholdCharts(evaluation)
        self.chart.show_chart(self._charts.precision_recall(evaluation))
