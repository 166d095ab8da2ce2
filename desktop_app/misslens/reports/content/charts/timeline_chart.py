"""The chart of the scores along time, with the incidents as bands. Its times are seconds since 1970."""

from dataclasses import replace
from typing import NamedTuple

from misslens.core.arrays import Floats
from misslens.core.formatting import format_exact
from misslens.core.row_work import visits_rows
from misslens.core.times import SECOND
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.incidents.timeline import Timeline
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.charts.chart import Chart, Probe, Series, Span
from misslens.reports.content.charts.timeline_marks import AlertMarks
from misslens.reports.content.charts.timeline_parts import (
    IncidentBands,
    Stretch,
    ends_of,
    is_uneven,
    row_score_axis,
    span_covering,
    time_axis,
    time_text,
)

FEW_ENTITIES = 4
"""More cannot be read on one timeline, or have one each in print."""


def has_many_entities(dataset: Dataset) -> bool:
    # Code 0 is for the rows without an entity.
    return dataset.entity is not None and len(dataset.entity.values) - 1 > FEW_ENTITIES


class _ScoreLine(NamedTuple):
    """The scores in one stretch of time, as they are drawn."""

    stretch: Stretch
    cutoffs: Floats
    places: Floats
    series: Series


class TimelineChart:
    """The scores and incidents of one entity, given by its code, or of all. The evaluation must have incidents."""

    @visits_rows
    def __init__(self, evaluation: ScoredEvaluation, entity: int | None = None) -> None:
        split = evaluation.split
        assert split.incidents is not None
        self.incidents = split.incidents
        self.entity = entity
        entities = split.dataset.entity
        self.title = f"Timeline of {entities.values[entity]}" if entities and entity else "Timeline"
        self._timeline = Timeline(split.dataset, split.included, entity)
        self._direction = split.direction
        self._score_axis = row_score_axis(evaluation, split)
        self._marks = AlertMarks(split, entity)
        self._bands = IncidentBands(self.incidents, entity)
        self._latest_line: _ScoreLine | None = None
        self.span = span_covering(ends_of(self._timeline), self._bands.onsets)

    def around(self, place: int) -> Span:
        """The stretch of time that shows one incident, given by its place in `incidents`."""
        start, end = self._bands.span_of(place, self.span)
        deadline = (self.incidents.deadline or 0) / SECOND
        margin = max(end - start, deadline, 0.002 * (self.span[1] - self.span[0]))
        return start - margin, end + margin

    def chart(self, detection: Detection, span: Span | None = None, pages: Pages | None = None) -> Chart:
        """Drawn in detail for `span`, which is the whole timeline unless given."""
        span = span or self.span
        line = self._score_line(span)
        times = line.stretch.times

        def read_out(index: int) -> str:
            score = self._direction.as_written(line.cutoffs[index], line.cutoffs.dtype)
            return f"{time_text(times[index])}: {format_exact(score)}"

        return Chart(
            title=self.title,
            x=time_axis(self.span, span),
            # A timeline is too low for a label that also names the scale.
            y=replace(self._score_axis.axis, label="score (uneven)" if is_uneven(self._score_axis) else "score"),
            series=(
                *self._bands.series(detection, pages, span),
                line.series,
                *self._marks.series(line.stretch, detection.cutoff, pages, self._score_axis.places),
            ),
            probe=Probe(times, line.places, read_out),
            threshold_at=("y", self._score_axis.place(detection.cutoff)),
            cutoff_at=self._score_axis.cutoff,
        )

    def _score_line(self, span: Span) -> _ScoreLine:
        """The same object while the span stays, so that the window need not redraw it as the threshold moves."""
        if self._latest_line is None or self._latest_line.stretch.span != span:
            stretch = Stretch.of(self._timeline, span)
            cutoffs = self._direction.oriented(stretch.values)
            places = self._score_axis.places(cutoffs)
            self._latest_line = _ScoreLine(stretch, cutoffs, places, stretch.line(places, "muted"))
        return self._latest_line
