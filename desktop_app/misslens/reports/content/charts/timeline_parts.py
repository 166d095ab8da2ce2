"""What the charts along time share: the axis, the lines and the incidents' bands. Times are seconds since 1970."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.formatting import format_time
from misslens.core.times import NO_TIME, SECOND
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.data.grouping import EMPTY_CODE
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.incidents.detection import Detection
from misslens.evaluation.incidents.spans import EVERY_ENTITY, IncidentSpans
from misslens.evaluation.incidents.timeline import Timeline
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.curve import build_curve
from misslens.reports.content.charts.chart import Axis, AxisKind, Series, SeriesStyle, Span
from misslens.reports.content.charts.score_axis import ScoreAxis

_FURTHEST_MICROSECOND = 2**62
_LINE_COLUMNS = 400
_THINNEST_BANDS_PER_VIEW = 600
_MARGIN_SHARE = 0.01
_LEAST_MARGIN_SECONDS = 1.0
_DATE_LENGTH = len("2025-01-31")


class Stretch(NamedTuple):
    """A timeline's values in one span of time, thinned for drawing."""

    span: Span
    times: Floats
    values: Floats
    follows_gap: Mask

    @classmethod
    def of(cls, timeline: Timeline, span: Span) -> "Stretch":
        points = timeline.between(to_microseconds(span[0]), to_microseconds(span[1]), _LINE_COLUMNS)
        return cls(span, points.wall / SECOND, points.score, points.follows_gap)

    def line(self, heights: Floats, colour: str) -> Series:
        """A line through the points that breaks at each gap. A piece too short to be seen is drawn out to a dash."""
        if len(self.times) == 0:
            return Series("", self.times, heights, colour, SeriesStyle.THIN)
        shortest = (self.span[1] - self.span[0]) / _LINE_COLUMNS
        piece_starts = np.union1d([0], np.flatnonzero(self.follows_gap))
        piece_stops = np.append(piece_starts[1:], len(self.times))
        end_times = np.maximum(self.times[piece_stops - 1], self.times[piece_starts] + shortest)
        # Each piece gets two more points: its end, and one without a height, which lifts the pen.
        positions = np.repeat(piece_stops, 2)
        end_heights = np.column_stack([heights[piece_stops - 1], np.full(len(piece_stops), np.nan)]).ravel()
        x = np.insert(self.times, positions, np.repeat(end_times, 2))
        y = np.insert(heights.astype(float), positions, end_heights)
        return Series("", x, y, colour, SeriesStyle.THIN)


class IncidentBands:
    """The incidents of one entity, given by its code, or of all."""

    def __init__(self, incidents: IncidentCases, entity: int | None) -> None:
        spans = incidents.spans
        numbers = incidents.numbers
        onsets = spans.onset_wall[numbers]
        self._is_shown = onsets != NO_TIME
        if entity is not None:
            self._is_shown &= np.isin(spans.entity[numbers], (entity, EVERY_ENTITY))
        self.onsets = onsets[self._is_shown]
        """In microseconds."""
        durations = spans.end[numbers].astype(float) - spans.onset[numbers]
        self._starts = onsets / SECOND
        self._ends = self._starts + durations / SECOND

    def span_of(self, place: int, whole_span: Span) -> Span:
        """From the onset of the incident at this place to its end, or to the end of the data if it is still open."""
        return float(self._starts[place]), min(float(self._ends[place]), whole_span[1])

    def series(self, detection: Detection, pages: Pages | None, span: Span) -> tuple[Series, ...]:
        """The caught and the missed incidents, and then any that the cool-down mutes or makes late."""
        missed = self._bands("missed", ~detection.is_in_time, span, "fn")
        if pages is None or pages.incidents is None or not pages.incidents.is_lost.any():
            return self._bands("in time", detection.is_in_time, span, "tp"), missed
        lost_name = "muted or paged late" if pages.incidents.late else "muted"
        lost = self._bands(lost_name, pages.incidents.is_lost, span, "muted")
        return self._bands("in time", pages.incidents.is_paged, span, "tp"), missed, lost

    def _bands(self, name: str, is_included: Mask, span: Span, colour: str) -> Series:
        """Bands that touch on screen are drawn as one, and none is thinner than the eye can see."""
        view_start, view_end = span
        thinnest = (view_end - view_start) / _THINNEST_BANDS_PER_VIEW
        is_drawn = is_included & self._is_shown & (self._ends >= view_start) & (self._starts <= view_end)
        starts = np.maximum(self._starts[is_drawn], view_start)
        ends = np.maximum(np.minimum(self._ends[is_drawn], view_end), starts + thinnest)
        furthest_ends = np.maximum.accumulate(ends)

        opens_band = np.ones(len(starts), bool)
        opens_band[1:] = starts[1:] > furthest_ends[:-1] + thinnest
        closes_band = np.roll(opens_band, -1)
        x = np.column_stack([starts[opens_band], furthest_ends[closes_band]]).ravel()
        return Series(name, x, np.zeros(len(x)), colour, SeriesStyle.SPANS)


def entity_of_incident(spans: IncidentSpans, number: int) -> int | None:
    """The code of an incident's entity, or None when it belongs to no single one."""
    code = int(spans.entity[number])
    if spans.dataset.entity is None or code == EVERY_ENTITY:
        return None
    if code == EMPTY_CODE and not spans.entity_name(number):
        return None
    return code


def row_score_axis(evaluation: ScoredEvaluation, split: Split) -> ScoreAxis:
    """A timeline shows the rows' own scores, whatever unit is counted and whatever the policy."""
    row_sweep = split.bare.row_sweep
    if row_sweep is evaluation.sweep:
        return ScoreAxis(row_sweep, evaluation.threshold_analysis.curve, "score")
    return ScoreAxis(row_sweep, build_curve(row_sweep), "score")


def is_uneven(score_axis: ScoreAxis) -> bool:
    return score_axis.axis.round_places is not None


def span_covering(*microseconds: Ints) -> Span:
    """Covers all of these times, with a margin."""
    times = np.concatenate(microseconds) / SECOND
    if len(times) == 0:
        return -1.0, 1.0
    margin = max(_LEAST_MARGIN_SECONDS, _MARGIN_SHARE * np.ptp(times))
    return float(times.min() - margin), float(times.max() + margin)


def ends_of(timeline: Timeline) -> Ints:
    """Its first and its last time, if it has any."""
    return np.append(timeline.wall[:1], timeline.wall[-1:])


def time_axis(whole_span: Span, span: Span) -> Axis:
    """Labelled with the dates of the `span` that is in view, less the margins of `span_covering`."""
    start, end = whole_span
    margin = max(_LEAST_MARGIN_SECONDS, (end - start) * _MARGIN_SHARE / (1 + 2 * _MARGIN_SHARE))
    covered = np.clip(span, start + margin, end - margin)
    first_date, last_date = (time_text(seconds)[:_DATE_LENGTH] for seconds in covered)
    label = first_date if first_date == last_date else f"{first_date} to {last_date}"
    return Axis(label, whole_span, kind=AxisKind.TIME)


def time_text(seconds: float) -> str:
    milliseconds = round(seconds * 1e3)
    return format_time(milliseconds * 1000)


def to_microseconds(seconds: float) -> int:
    return int(np.clip(seconds * SECOND, -_FURTHEST_MICROSECOND, _FURTHEST_MICROSECOND))
