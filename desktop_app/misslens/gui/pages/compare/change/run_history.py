"""The plot of a figure across the project's runs."""

from functools import partial

from misslens.analysis.run_history import RunFigures, has_history, measure_runs, results_at_hand
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.breakdown.measure_picker import MeasurePicker
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CHART_PADDING, Card
from misslens.gui.widgets.chart_view import ChartView
from misslens.gui.widgets.controls import label
from misslens.reports.content.run_history import run_chart, run_measures, run_remarks, run_table

_HEIGHT = 200
_ROWS_IN_SIGHT = 5


class RunHistory(Card):
    """The open run and the one before follow a drag. Any others are read again once it has ended."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", padding=CHART_PADDING)
        self._workspace = workspace
        self._results: KeptResult[list[RunFigures]] = KeptResult(
            workspace.jobs, Lane.RUN_HISTORY, "Reading the other runs", self._redraw
        )
        self._settled_on: object = None
        self.measure_picker = MeasurePicker("Measure", self._redraw)
        self.chart = ChartView(self.measure_picker)
        self.chart.setMinimumHeight(_HEIGHT)
        self.chart.refused.connect(workspace.refused)
        self.remarks = label(tone="muted", wrap=True, scale=0.9)
        self.table = ShortTable("Runs", always_shows=_ROWS_IN_SIGHT)
        self.table.tighten_rows()
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.table)
        self.body.addWidget(self.remarks)
        workspace.settled.connect(self._note_settled)
        workspace.opened.connect(self._results.clear)

    @property
    def is_offered(self) -> bool:
        return has_history(self._workspace.analysis, self._workspace.evaluation)

    def draw(self, evaluation: ScoredEvaluation) -> None:
        analysis = self._workspace.analysis
        project = analysis.project
        assert project is not None, "it is drawn only while it is offered"
        settings = evaluation.settings
        at_hand = results_at_hand(analysis, evaluation)
        is_complete = len(at_hand) == len(project.runs)
        results = None
        if not is_complete and self._settled_on == settings:
            key = (settings, tuple(project.runs))
            results = self._results.get(key, partial(measure_runs, project, settings, at_hand))
        waiting = "" if is_complete or results else self._results.excuse
        # Corrected labels change the runs at hand without a change of settings.
        read = results or [RunFigures(run.name) for run in project.runs]
        shown = [at_hand.get(run.id, result) for run, result in zip(project.runs, read, strict=True)]
        self.measure_picker.offer_measures(run_measures(settings))
        self.chart.show_chart(run_chart(shown, self.measure_picker.key, settings))
        self.table.show_table(run_table(shown, settings))
        self.remarks.setText(waiting or run_remarks(shown))
        self.remarks.setVisible(bool(self.remarks.text()))

    def _note_settled(self) -> None:
        self._settled_on = self._workspace.settings
        if self.isVisible():
            self._redraw()

    def _redraw(self) -> None:
        evaluation = self._workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation) and self.is_offered:
            self.draw(evaluation)
