"""Many series on one chart: a lane for each entity, with its incidents and its false alarms."""

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.row_work import visits_rows
from misslens.core.text import shortened_in_middle
from misslens.core.times import DAY, NO_TIME, SECOND
from misslens.evaluation.data.grouping import EMPTY_CODE
from misslens.evaluation.incidents.spans import EVERY_ENTITY
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.reports.content.charts.chart import Axis, Chart, Series, SeriesStyle
from misslens.reports.content.charts.timeline_parts import span_covering, time_axis
from misslens.reports.content.groups.incident_outcomes import heard_in_time
from misslens.reports.content.words.wording import group_name

_MOST_LANES = 24
_LONGEST_NAME = 34
_COLUMNS = 400
"""About as many dots as can be told apart along a lane."""
_LEAST_SHARE_OF_CALENDAR = 1 / 3
"""Series that usually cover less of the whole period are laid side by side, each from its own beginning."""


class EntityLanes:
    """Those with the most incidents unheard, and then the most false alarms. The data must have incidents and times."""

    @visits_rows
    def __init__(self, evaluation: ScoredEvaluation, false_rows: Ints) -> None:
        split = evaluation.split
        dataset = split.dataset
        detection = evaluation.validation.detection
        assert dataset.entity is not None and dataset.times is not None and detection is not None
        self._entities = dataset.entity
        self._false_codes = dataset.entity.codes[false_rows]
        self._false_times = dataset.times.wall[false_rows]
        incidents = detection.incidents
        self._incident_codes = incidents.spans.entity[incidents.numbers]
        self._onsets = incidents.spans.onset_wall[incidents.numbers]
        self._has_cooldown = bool(split.parts.cooldown)
        self._is_heard = heard_in_time(detection, evaluation.pages)

        self._first, self._last = self._periods(dataset.times.wall, split.included)
        with_rows = np.flatnonzero(self._first <= self._last)
        self._entity_count = len(with_rows)
        self.codes = self._worst_first(with_rows)[:_MOST_LANES]
        lengths = self._last[self.codes] - self._first[self.codes]
        calendar = self._last.max() - self._first.min()
        self._is_by_age = bool(len(lengths) and np.median(lengths) < _LEAST_SHARE_OF_CALENDAR * calendar)

    def _periods(self, wall: Ints, included: Mask) -> tuple[Ints, Ints]:
        """Each entity's first and last time."""
        is_dated = included & (wall != NO_TIME)
        codes = self._entities.codes[is_dated]
        times = wall[is_dated]
        first = np.full(len(self._entities.values), times.max(initial=0) + 1)
        last = np.full(len(first), times.min(initial=0) - 1)
        np.minimum.at(first, codes, times)
        np.maximum.at(last, codes, times)
        return first, last

    def _worst_first(self, codes: Ints) -> Ints:
        size = len(self._entities.values)
        has_entity = self._incident_codes > EMPTY_CODE
        unheard = np.bincount(self._incident_codes[has_entity & ~self._is_heard], minlength=size)
        false_alarms = np.bincount(self._false_codes, minlength=size)
        return codes[np.lexsort((-false_alarms[codes], -unheard[codes]))]

    def chart(self) -> Chart:
        periods = self._period_lines()
        heard, unheard = ("paged in time", "no page in time") if self._has_cooldown else ("caught", "missed")
        incidents = (
            self._incident_marks(heard, self._is_heard, "tp", SeriesStyle.SQUARE),
            self._incident_marks(unheard, ~self._is_heard, "fn", SeriesStyle.CROSS),
        )
        x_axis = self._time_axis(np.concatenate([periods.x, *(marks.x for marks in incidents)]))
        names = [shortened_in_middle(group_name(self._entities.values[code]), _LONGEST_NAME) for code in self.codes]
        ticks = tuple((-lane, name) for lane, name in enumerate(names))
        y_axis = Axis("", (0.4 - len(names), 0.6), ticks=ticks, has_grid=False)
        return Chart(self._title, x_axis, y_axis, (periods, *incidents, self._false_marks(x_axis)))

    @property
    def _false_name(self) -> str:
        return "false pages" if self._has_cooldown else "false alarms"

    @property
    def _title(self) -> str:
        title = f"Incidents and {self._false_name} by {self._entities.name}"
        is_whole = len(self.codes) == self._entity_count
        return title if is_whole else f"{title}: the worst {len(self.codes)} of {self._entity_count:,}"

    def _places(self, times: Ints, codes: Ints | int) -> Floats:
        """Days since the entity's first row, or else seconds since 1970."""
        places: Floats = (times - self._first[codes]) / DAY if self._is_by_age else times / SECOND
        return places

    def _time_axis(self, places: Floats) -> Axis:
        if not self._is_by_age:
            span = span_covering((places * SECOND).astype(np.int64))
            return time_axis(span, span)
        margin = 0.01 * np.ptp(places) or 1
        return Axis("days since its own first row", (places.min() - margin, places.max() + margin))

    def _period_lines(self) -> Series:
        starts = self._places(self._first[self.codes], self.codes)
        ends = self._places(self._last[self.codes], self.codes)
        lanes = -np.arange(len(self.codes), dtype=float)
        gaps = np.full(len(lanes), np.nan)
        x = np.column_stack([starts, ends, ends]).ravel()
        y = np.column_stack([lanes, lanes, gaps]).ravel()
        return Series("", x, y, "faint")

    def _incident_marks(self, name: str, is_included: Mask, colour: str, style: SeriesStyle) -> Series:
        """At their onsets. An incident of every entity is on every lane."""
        is_drawn = is_included & (self._onsets != NO_TIME)
        by_lane = []
        for code in self.codes.tolist():
            is_own = np.isin(self._incident_codes, (code, EVERY_ENTITY))
            by_lane.append(self._places(self._onsets[is_drawn & is_own], code))
        return _marks(name, by_lane, colour, style)

    def _false_marks(self, x_axis: Axis) -> Series:
        """Those that would cover each other are one."""
        width = (x_axis.span[1] - x_axis.span[0]) / _COLUMNS
        by_lane = []
        for code in self.codes.tolist():
            places = self._places(self._false_times[self._false_codes == code], code)
            _, firsts = np.unique(places // width, return_index=True)
            by_lane.append(places[firsts])
        return _marks(self._false_name, by_lane, "ink", SeriesStyle.DOT)


def _marks(name: str, places_by_lane: list[Floats], colour: str, style: SeriesStyle) -> Series:
    lanes = np.repeat(-np.arange(len(places_by_lane), dtype=float), list(map(len, places_by_lane)))
    return Series(name, np.concatenate(places_by_lane), lanes, colour, style)
