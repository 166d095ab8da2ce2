"""The chart of a case in a series: the score, and under it the raw signal, on one time axis."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.analysis.explaining.signals import Signal
from misslens.core.arrays import Floats
from misslens.core.formatting import format_exact
from misslens.core.row_work import visits_rows
from misslens.core.text import shortened
from misslens.core.times import NO_TIME, SECOND
from misslens.evaluation.data.case_ref import CaseRef
from misslens.evaluation.evaluation import DataEvaluation
from misslens.evaluation.incidents.timeline import Timeline
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split
from misslens.reports.content.charts.chart import Axis, Chart, Probe, Series, SeriesStyle, Span, round_axis_top
from misslens.reports.content.charts.timeline_marks import AlertMarks
from misslens.reports.content.charts.timeline_parts import (
    IncidentBands,
    Stretch,
    ends_of,
    entity_of_incident,
    is_uneven,
    row_score_axis,
    span_covering,
    time_axis,
    time_text,
)

_STEPS_EACH_SIDE = 150
_BETWEEN_LANE_NAMES = "\u2003" * 4
_LONGEST_LANE_NAME = 12
_MOST_TICKS = 4
_THIS_INCIDENT = "this incident"
# Heights, on an axis from 0 to 1.
_UPPER_LANE = (0.57, 0.98)
_LOWER_LANE = (0.03, 0.43)
_ONLY_LANE = (0.03, 0.98)


class _Lane(NamedTuple):
    """The heights that one quantity has to itself, and the axis that is laid along them."""

    name: str
    heights: Span
    axis: Axis

    def height_of(self, places: Floats) -> Floats:
        heights: Floats = np.interp(places, self.axis.span, self.heights)
        return heights

    def place_at(self, height: float) -> float:
        return float(np.interp(height, self.heights, self.axis.span))

    def ticks(self) -> list[tuple[float, str]]:
        places = (self.axis.round_places or _round_numbers)(self.axis.span, _MOST_TICKS - 1)
        if len(places) > _MOST_TICKS:
            places = places[::2]
        texts = [self.axis.text(place) for place in places]
        if len(set(texts)) < len(texts) and self.axis.round_places is None:
            texts = [f"{place:.12g}" for place in places]
        return list(zip(self.height_of(np.array(places)).tolist(), texts, strict=True))


def _round_numbers(span: Span, count: float) -> list[float]:
    low, high = span
    step = round_axis_top((high - low) / (count + 2))
    return [step * multiple for multiple in range(math.ceil(low / step), math.floor(high / step) + 1)]


class _Line(NamedTuple):
    """One quantity in one stretch of time, as it is drawn."""

    lane: _Lane
    stretch: Stretch
    heights: Floats
    series: Series


def entity_of(split: Split, case: CaseRef) -> int | None:
    """The code of the entity whose series shows the case, or None for all of the rows."""
    if case.is_incident:
        assert split.incidents is not None
        return entity_of_incident(split.incidents.spans, case.incident_number)
    entities = split.dataset.entity
    return None if entities is None else int(entities.codes[case.row])


def has_time(split: Split, case: CaseRef) -> bool:
    times = split.dataset.times
    if times is None:
        return False
    if not case.is_incident:
        return bool(times.wall[case.row] != NO_TIME)
    if split.incidents is None or not split.contains(case):
        return False
    return bool(split.incidents.spans.onset_wall[case.incident_number] != NO_TIME)


class SignalChart:
    """One entity's series. For a blind reviewer it has the signal alone: no score, threshold or incident."""

    @visits_rows
    def __init__(
        self,
        evaluation: DataEvaluation,
        entity: int | None,
        signal: Signal | None,
        *,
        blind: bool,
        held_out: OperatingPoint | None = None,
    ) -> None:
        """It is of the validation rows, unless the `held_out` result is given."""
        self._held_out = held_out
        split = (held_out or evaluation.validation).split
        dataset = split.dataset
        self._split = split
        self._signal = signal
        self._title = "Over time"
        if dataset.entity is not None:
            self._title = f"Every {dataset.entity.name}" if entity is None else dataset.entity.values[entity]
        self._signal_timeline = None
        if signal is not None:
            self._signal_timeline = Timeline(dataset, split.included, entity, signal.values)
        self._score_timeline = None
        self._bands = None
        if isinstance(evaluation, ScoredEvaluation) and not blind:
            self._score_timeline = Timeline(dataset, split.included, entity)
            self._score_axis = row_score_axis(evaluation, split)
            self._marks = AlertMarks(split, entity)
            if split.incidents is not None:
                self._bands = IncidentBands(split.incidents, entity)
        self._timelines = [line for line in (self._score_timeline, self._signal_timeline) if line is not None]
        onsets = np.zeros(0, np.int64) if self._bands is None else self._bands.onsets
        self.span = span_covering(onsets, *map(ends_of, self._timelines))
        self._latest_lines: list[_Line] = []

    @property
    def is_empty(self) -> bool:
        """Whether the entity has neither a score nor a signal to draw."""
        return not any(len(timeline.wall) for timeline in self._timelines)

    def around(self, case: CaseRef) -> Span:
        """The case, and enough on each side to show what is usual. The case must have a time."""
        start, end = self._span_of(case)
        usual_step = max(timeline.usual_step for timeline in self._timelines) / SECOND
        margin = max(end - start, _STEPS_EACH_SIDE * usual_step)
        return start - margin, end + margin

    def _span_of(self, case: CaseRef) -> Span:
        if case.is_incident:
            assert self._split.incidents is not None
            bands = self._bands or IncidentBands(self._split.incidents, entity=None)
            return bands.span_of(self._split.incident_place(case.incident_number), self.span)
        assert self._split.dataset.times is not None
        seconds = float(self._split.dataset.times.wall[case.row] / SECOND)
        return seconds, seconds

    def chart(self, evaluation: DataEvaluation, case: CaseRef, span: Span) -> Chart:
        """Drawn in detail for `span`, at the evaluation's threshold."""
        lines = self._lines(span)
        chart = Chart(
            title=self._title,
            x=time_axis(self.span, span),
            y=_lanes_axis([line.lane for line in lines]),
            series=(self._case_marker(case), *(line.series for line in lines)),
            probe=_probe(lines),
        )
        if self._score_timeline is None:
            return chart
        return self._with_threshold(chart, evaluation, lines[0])

    def close_up(self, evaluation: DataEvaluation, case: CaseRef) -> Chart:
        """For print, where nobody can zoom: just the time around the case, and an incident's deadline."""
        start, end = self.around(case)
        span = max(start, self.span[0]), min(end, self.span[1])
        chart = self.chart(evaluation, case, span)
        # A small chart's legend has room for one line, and the case is at its middle anyway.
        series = tuple(replace(one, name="") if one.name == _THIS_INCIDENT else one for one in chart.series)
        series += self._deadline_marker(case)
        return replace(chart, x=replace(chart.x, span=span), series=series)

    def _deadline_marker(self, case: CaseRef) -> tuple[Series, ...]:
        """None if the incident is over by then."""
        incidents = self._split.incidents
        if not case.is_incident or incidents is None or incidents.deadline is None:
            return ()
        onset, end = self._span_of(case)
        deadline = onset + incidents.deadline / SECOND
        if deadline >= end:
            return ()
        return (Series("deadline", np.full(2, deadline), np.array([0.0, 1.0]), "warning", SeriesStyle.DASHED),)

    def _with_threshold(self, chart: Chart, evaluation: DataEvaluation, scores: _Line) -> Chart:
        def height_of(oriented_scores: Floats) -> Floats:
            return scores.lane.height_of(self._score_axis.places(oriented_scores))

        point = self._held_out or evaluation.validation
        pages = evaluation.pages_of(point) if isinstance(evaluation, ScoredEvaluation) else None
        marks = self._marks.series(scores.stretch, evaluation.cutoff, pages, height_of)
        bands: tuple[Series, ...] = ()
        detection = point.detection
        if self._bands is not None and detection is not None:
            in_time, missed, *muted = self._bands.series(detection, pages, scores.stretch.span)
            bands = (replace(in_time, name="caught incident"), replace(missed, name="missed incident"), *muted)
        (height,) = height_of(np.array([evaluation.cutoff]))
        return replace(
            chart,
            series=(*map(_unnamed_if_empty, bands), *chart.series, *map(_unnamed_if_empty, marks)),
            threshold_at=("y", float(height)),
            cutoff_at=lambda height: self._score_axis.cutoff(scores.lane.place_at(height)),
        )

    def _case_marker(self, case: CaseRef) -> Series:
        """An upright line at the case's time, or at each end of an incident. One that outlasts the data has no end."""
        times = np.unique(self._span_of(case))
        x = np.repeat(times[times < self.span[1]], 3)
        y = np.resize([0, 1, np.nan], len(x))
        return Series(_THIS_INCIDENT if case.is_incident else "this case", x, y, "muted", SeriesStyle.DOTTED)

    def _lines(self, span: Span) -> list[_Line]:
        """The score's, and then the signal's. They are the same objects while the span stays."""
        if self._latest_lines and self._latest_lines[0].stretch.span == span:
            return self._latest_lines
        has_both = len(self._timelines) > 1
        lines = []
        if self._score_timeline is not None:
            stretch = Stretch.of(self._score_timeline, span)
            lane = _Lane("score", _UPPER_LANE if has_both else _ONLY_LANE, self._score_axis.axis)
            heights = lane.height_of(self._score_axis.places(self._split.direction.oriented(stretch.values)))
            # The label has no room to say so.
            name = "score (uneven axis)" if is_uneven(self._score_axis) else ""
            lines.append(_Line(lane, stretch, heights, replace(stretch.line(heights, "muted"), name=name)))
        if self._signal is not None and self._signal_timeline is not None:
            stretch = Stretch.of(self._signal_timeline, span)
            axis = Axis(self._signal.name, _range_in_view(stretch))
            lane = _Lane(self._signal.name, _LOWER_LANE if has_both else _ONLY_LANE, axis)
            heights = lane.height_of(stretch.values)
            lines.append(_Line(lane, stretch, heights, stretch.line(heights, "ink")))
        self._latest_lines = lines
        return lines


def _range_in_view(stretch: Stretch) -> Span:
    """A flat signal lies in the middle of its lane."""
    is_in_view = (stretch.times >= stretch.span[0]) & (stretch.times <= stretch.span[1])
    values = stretch.values[is_in_view] if is_in_view.sum() > 1 else stretch.values
    if len(values) == 0:
        return 0.0, 1.0
    low = float(values.min())
    high = float(values.max())
    is_flat = math.isclose(low, high, rel_tol=1e-12, abs_tol=1e-200)
    margin = max(1.0, 0.1 * abs(low)) if is_flat else 0.03 * (high - low)
    return low - margin, high + margin


def _lanes_axis(lanes: list[_Lane]) -> Axis:
    """The label reads upwards, so that each name stands beside its lane."""
    names = [shortened(lane.name, _LONGEST_LANE_NAME) for lane in lanes]
    ticks = tuple(tick for lane in lanes for tick in lane.ticks())
    return Axis(_BETWEEN_LANE_NAMES.join(reversed(names)), span=(0, 1), ticks=ticks)


def _probe(lines: list[_Line]) -> Probe:
    def read_out(index: int) -> str:
        for line in lines:
            times = line.stretch.times
            if index < len(times):
                # By way of text, a 32-bit number keeps the digits that it was written with.
                value = float(str(line.stretch.values[index]))
                return f"{time_text(times[index])}: {line.lane.name} {format_exact(value)}"
            index -= len(times)
        raise IndexError(index)

    times = np.concatenate([line.stretch.times for line in lines])
    return Probe(times, np.concatenate([line.heights for line in lines]), read_out)


def _unnamed_if_empty(series: Series) -> Series:
    """The legend has room only for what is in view."""
    return series if len(series.x) else replace(series, name="")
