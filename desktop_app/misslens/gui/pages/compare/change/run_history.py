"""The figures of all the project's runs."""

from dataclasses import replace
from functools import partial

import numpy as np

from misslens.analysis.runs.run_history import RunFigures, has_history, measure_runs, results_at_hand
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.breakdown.measure_picker import MeasurePicker
from misslens.gui.pages.plot_images import build_chart_view
from misslens.gui.pages.short_table import ShortTable
from misslens.gui.state.jobs import Lane
from misslens.gui.state.kept_result import KeptResult
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.cards import CARD_PADDING, CHART_PADDING, Card
from misslens.gui.widgets.controls import label, row
from misslens.reports.content.change.run_history import (
    WHOLE_RUN,
    leading_measures,
    run_chart,
    run_measures,
    run_remarks,
    run_table,
)
from misslens.review.selection import Selection

_HEIGHT = 200
_ROWS_IN_SIGHT = 7


class RunHistory(Card):
    """The open run and the one before follow a drag. Any others are read again once it has ended."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("", padding=CHART_PADDING)
        self._workspace = workspace
        self._results: KeptResult[list[RunFigures]] = KeptResult(
            workspace.jobs, Lane.RUN_HISTORY, "Reading the other runs", self._redraw
        )
        self._settled_on: object = None
        self.pickers = [MeasurePicker(name, self._redraw) for name in ("First measure", "Second measure")]
        self.charts = [build_chart_view(workspace, picker) for picker in self.pickers]
        for chart in self.charts:
            chart.setMinimumHeight(_HEIGHT)
        self.remarks = label(tone="muted", wrap=True, scale=0.9)
        self.remarks.setContentsMargins(CARD_PADDING - CHART_PADDING, 0, 0, CHART_PADDING)
        self.table = ShortTable("Runs", always_shows=_ROWS_IN_SIGHT)
        self.table.tighten_rows()
        self.table.cell_opened.connect(self._open_run)
        self.body.addLayout(row(*((chart, 1) for chart in self.charts)), 1)
        self.body.addWidget(self.table)
        self.body.addWidget(self.remarks)
        workspace.settled.connect(self._note_settled)
        workspace.opened.connect(self._results.clear)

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
        for picker, chart, measure in zip(self.pickers, self.charts, leading_measures(settings), strict=True):
            picker.offer_measures(run_measures(settings), measure)
            chart.show_chart(run_chart(shown, picker.key, settings))
        table = run_table(shown, settings, open_run=project.run.name)
        latest_first = np.arange(table.size)[::-1]
        self.table.show_table(replace(table, order=latest_first))
        self.remarks.setText(waiting or run_remarks(shown, settings))
        self.remarks.setVisible(bool(self.remarks.text()))

    def _open_run(self, index: int, queue: str) -> None:
        workspace = self._workspace
        project = workspace.analysis.project
        assert project is not None
        workspace.run_wanted.emit(project.runs[index], None if queue == WHOLE_RUN else Selection(queue))

    def _note_settled(self) -> None:
        self._settled_on = self._workspace.settings
        if self.isVisible():
            self._redraw()

    def _redraw(self) -> None:
        evaluation = self._workspace.evaluation
        if isinstance(evaluation, ScoredEvaluation) and has_history(self._workspace.analysis, evaluation):
            self.draw(evaluation)
