"""The timeline of scores, for the Incidents page."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from misslens.core.errors import InputError
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.evaluation import Evaluation
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.gui.pages.view import View
from misslens.gui.state.jobs import Lane
from misslens.gui.state.workspace import Workspace
from misslens.gui.widgets.controls import column
from misslens.reports.content.charts.timeline_chart import TimelineChart, has_many_entities
from misslens.reports.content.charts.timeline_parts import entity_of_incident

_FIRST_ENTITY = 1
"""Code 0 is for the rows without one."""


class _Request(NamedTuple):
    """What a timeline is being built for."""

    incidents: IncidentCases
    entity: int | None


class TimelineView(View):
    """The scores along time, with the incidents as bands. Building it visits every row, so a job does that."""

    def __init__(self, workspace: Workspace, lane: Lane, *tools: QWidget) -> None:
        super().__init__(workspace)
        self.entity: int | None = None
        """The code of the entity that is shown, or None for all of them."""
        self._has_picked_entity = False
        self._lane = lane
        self._timeline: TimelineChart | None = None
        self._request: _Request | None = None
        self._incident_to_zoom_to: int | None = None

        self.chart = self.chart_view(*tools)
        self.chart.looked.connect(self.refresh)
        self.setLayout(column(self.chart))

    def show_entity(self, entity: int | None) -> None:
        self.entity = entity
        self._has_picked_entity = True
        self.refresh()

    def show_incident(self, index: int) -> None:
        """Zooms to an incident on its own entity's timeline. The index counts the validation split's incidents."""
        evaluation = self.workspace.evaluation
        if not isinstance(evaluation, ScoredEvaluation) or evaluation.split.incidents is None:
            return
        self._incident_to_zoom_to = index
        incidents = evaluation.split.incidents
        self.show_entity(entity_of_incident(incidents.spans, incidents.numbers[index]))

    def start_on_first_miss(self, detection: Detection) -> None:
        """Many entities are unreadable on one timeline, which is therefore shown only when it is picked."""
        incidents = detection.incidents
        if self.entity is None and not self._has_picked_entity and has_many_entities(incidents.spans.dataset):
            number = incidents.numbers[detection.is_in_time.argmin()]
            self.entity = entity_of_incident(incidents.spans, number) or _FIRST_ENTITY
            self.refresh()

    def redraw(self, evaluation: Evaluation) -> None:
        if not isinstance(evaluation, ScoredEvaluation):
            return
        detection = evaluation.validation.detection
        if detection is None or not detection.has_times:
            return
        incidents = detection.incidents
        self._forget_vanished_entity(incidents)
        timeline = self._timeline
        if timeline is not None and timeline.incidents is incidents and timeline.entity == self.entity:
            self._draw_timeline(timeline, detection, evaluation.pages)
        else:
            self._request_timeline(evaluation, _Request(incidents, self.entity))

    def _forget_vanished_entity(self, incidents: IncidentCases) -> None:
        if self.entity is None:
            return
        entities = incidents.spans.dataset.entity
        if entities is None or self.entity >= len(entities.values):
            self.entity = None

    def _request_timeline(self, evaluation: ScoredEvaluation, request: _Request) -> None:
        if request == self._request:
            return
        self._request = request
        build = partial(TimelineChart, evaluation, request.entity)
        self.workspace.jobs.start(self._lane, "Drawing the timeline", build, self._take_timeline, self._handle_failure)

    def _take_timeline(self, timeline: TimelineChart) -> None:
        self._timeline = timeline
        self._request = None
        self.refresh()

    def _handle_failure(self, error: InputError | None) -> None:
        """A cancelled request may be made again. One that met an error is kept, since it would only fail again."""
        if error is None:
            self._request = None
        else:
            self.workspace.refused.emit(error)

    def _draw_timeline(self, timeline: TimelineChart, detection: Detection, pages: Pages | None) -> None:
        plot = self.chart.plot
        incident = self._incident_to_zoom_to
        self._incident_to_zoom_to = None
        if not self._is_on_plot(timeline):
            # Another timeline resets the zoom, so it must be on the plot before the zoom is set.
            self.chart.show_chart(timeline.chart(detection, pages=pages))
        if incident is not None and 0 <= incident < len(detection.incidents):
            plot.set_view(timeline.around(incident), None)
        visible_span = self.chart.visible_x if plot.zoomed else None
        self.chart.show_chart(timeline.chart(detection, visible_span, pages))

    def _is_on_plot(self, timeline: TimelineChart) -> bool:
        chart = self.chart.plot.chart
        return chart is not None and chart.title == timeline.title and chart.x.span == timeline.span
