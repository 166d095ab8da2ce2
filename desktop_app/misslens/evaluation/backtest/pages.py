"""Pages: the alerts that are left after the cool-down, and the incidents that they reach."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole, reaches
from misslens.core.row_work import visits_rows
from misslens.core.times import SECOND
from misslens.evaluation.backtest.cooldown import paging_rows, series_of_alerts
from misslens.evaluation.backtest.page_times import PageTimes
from misslens.evaluation.data.dataset import NEGATIVE, Dataset
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.incidents.spans import EVERY_ENTITY, IncidentSpans, Stretches
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.splits.split import Split


class PageOutcome(StrEnum):
    """What the cool-down leaves of an incident that is caught in time."""

    PAGED = "paged"
    LATE = "paged too late"
    MUTED = "muted"


@dataclass(frozen=True, eq=False)
class IncidentPages:
    """When each incident is first flagged and first paged. Arrays follow `incidents.numbers`."""

    incidents: IncidentCases
    alert_delays: Floats
    """In seconds since onset, as are `delays`. NaN for never."""
    delays: Floats

    def _is_in_time(self, delays: Floats) -> Mask:
        deadline = self.incidents.deadline
        return delays <= (np.inf if deadline is None else deadline / SECOND)

    @cached_property
    def is_caught(self) -> Mask:
        return self._is_in_time(self.alert_delays)

    @cached_property
    def is_paged(self) -> Mask:
        """Within any deadline."""
        return self._is_in_time(self.delays)

    @cached_property
    def is_lost(self) -> Mask:
        """Caught in time, but muted or paged too late."""
        return self.is_caught & ~self.is_paged

    @property
    def lost_numbers(self) -> Ints:
        return self.incidents.numbers[self.is_lost]

    @cached_property
    def is_delayed(self) -> Mask:
        """Paged in time, but not by its first alert."""
        return self.is_paged & (self.delays > self.alert_delays)

    @property
    def caught(self) -> int:
        return int(np.count_nonzero(self.is_caught))

    @property
    def paged(self) -> int:
        return int(np.count_nonzero(self.is_paged))

    @property
    def muted(self) -> int:
        return int(np.count_nonzero(self.is_caught & np.isnan(self.delays)))

    @property
    def late(self) -> int:
        return self.caught - self.paged - self.muted

    @cached_property
    def median_delay(self) -> float | None:
        """To the first page, among the incidents that have one. None without times."""
        delays = self.delays[~np.isnan(self.delays)]
        if self.incidents.spans.dataset.times is None or not len(delays):
            return None
        return float(np.median(delays))

    def outcome(self, index: int) -> PageOutcome | None:
        """None for an incident that is missed."""
        if not self.is_caught[index]:
            return None
        if self.is_paged[index]:
            return PageOutcome.PAGED
        return PageOutcome.MUTED if np.isnan(self.delays[index]) else PageOutcome.LATE


class PageCount(NamedTuple):
    """The pages on one split's rows."""

    total: float
    false: float
    incidents: IncidentPages | None


@dataclass(frozen=True, eq=False)
class Pages:
    """The pages of one split at one cutoff."""

    split: Split
    cutoff: float
    total: float
    false: float
    """Outside every incident and its lead time; without incidents, on a negative row."""
    incidents: IncidentPages | None
    times: PageTimes | None
    """None without a cool-down, when every alert is a page."""

    def are_of(self, point: OperatingPoint) -> bool:
        return self.split is point.split and np.array_equal(self.cutoff, point.cutoff, equal_nan=True)

    def lead_of_muting_page(self, index: int) -> float | None:
        """The seconds from the page that muted an incident's first alert to that alert.

        None if the incident is of several entities, or the page is among another split's rows.
        """
        assert self.incidents is not None and self.times is not None
        spans = self.incidents.incidents.spans
        number = self.incidents.incidents.numbers[index]
        entity = None if spans.dataset.entity is None else int(spans.entity[number])
        if entity == EVERY_ENTITY:
            return None
        alert = int(spans.onset[number]) + round(float(self.incidents.alert_delays[index]) * SECOND)
        page = self.times.latest_before(alert, entity)
        if page is None or alert - page >= self.split.parts.cooldown:
            return None
        return (alert - page) / SECOND


def has_pages(split: Split) -> bool:
    """Whether pages are a figure of its own, and not just the alerts by another name."""
    return split.incidents is not None or bool(split.parts.cooldown)


def known_pages(point: OperatingPoint, replayed: Iterable[Pages]) -> Pages | None:
    """None unless `has_pages`, or while they lack their replay."""
    return next((pages for pages in replayed if pages.are_of(point)), None) or pages_without_replay(point)


def pages_without_replay(point: OperatingPoint) -> Pages | None:
    """By binary search, where every alert is a page, every row has a score and false alarms are counted by row."""
    split = point.split
    detection = point.detection
    if detection is None or split.parts.cooldown or point.settings.quiet_window or split.counts_unscored:
        return None
    if split.row_counts.unscored or split.unlabelled_count < split.row_counts.unlabelled:
        return None
    total = split.flagged_weight(point.cutoff)
    incidents = IncidentPages(detection.incidents, alert_delays=detection.delays, delays=detection.delays)
    return Pages(split, point.cutoff, int_if_whole(total), detection.false_alarms, incidents, times=None)


@visits_rows
def page_rows(point: OperatingPoint) -> Ints:
    """The replay sees every row of the file that passes the filters, and the split keeps the pages on its own."""
    split = point.split
    rows = flagged_rows(split.dataset, split.effective.score, point.cutoff)
    if split.parts.cooldown:
        rows = paging_rows(series_of_alerts(split.dataset, rows), split.parts.cooldown)
    own_rows: Ints = rows[split.included[rows]]
    return own_rows


@visits_rows
def false_page_rows(split: Split, rows: Ints) -> Ints:
    if split.incidents is None:
        false_rows: Ints = rows[split.dataset.label[rows] == NEGATIVE]
    else:
        false_rows, _ = _lay_against_incidents(split.incidents.spans, rows)
    return false_rows


@visits_rows
def count_pages(point: OperatingPoint) -> Pages:
    split = point.split
    cooldown = split.parts.cooldown
    rows = page_rows(point)
    alert_delays = None if point.detection is None else point.detection.delays
    count = count_paging_rows(point, rows, alert_delays, has_cooldown=bool(cooldown))
    times = PageTimes(split.dataset, rows) if cooldown else None
    return Pages(split, point.cutoff, count.total, count.false, count.incidents, times)


@visits_rows
def flagged_rows(dataset: Dataset, effective_score: Floats, cutoff: float) -> Ints:
    return np.flatnonzero(dataset.kept & reaches(effective_score, cutoff))


@visits_rows
def count_paging_rows(
    point: OperatingPoint, rows: Ints, alert_delays: Floats | None, *, has_cooldown: bool
) -> PageCount:
    """`rows` are the split's own pages. Without `alert_delays`, these are taken to be its first alerts too."""
    incidents = point.split.incidents
    incident_pages = None
    if incidents is None:
        false_rows = false_page_rows(point.split, rows)
    else:
        false_rows, first_page = _lay_against_incidents(incidents.spans, rows)
        delays = first_page[incidents.numbers]
        incident_pages = IncidentPages(incidents, delays if alert_delays is None else alert_delays, delays)

    def weigh(some_rows: Ints) -> float:
        weights = page_weights(point.split, some_rows, has_cooldown=has_cooldown)
        return len(some_rows) if weights is None else int_if_whole(weights.sum(dtype=float))

    return PageCount(weigh(rows), weigh(false_rows), incident_pages)


def page_weights(split: Split, rows: Ints, *, has_cooldown: bool) -> Floats | None:
    """How many pages each of these paging rows stands for. None when each is one."""
    if split.dataset.weight is None:
        return None
    weights: Floats = split.dataset.weight[rows]
    if has_cooldown and not split.row_sweep.cases.is_sample:
        # The copies that a row stands for come at one moment, so only the first of them pages.
        return np.minimum(weights, 1)
    return weights


def _lay_against_incidents(spans: IncidentSpans, rows: Ints) -> tuple[Ints, Floats]:
    """The false pages among `rows`, and the seconds from each incident's onset to its first page."""
    dataset = spans.dataset
    is_page = np.zeros(len(dataset), bool)
    is_page[rows] = True
    is_outside = is_page.copy()
    delays = np.full(len(spans), np.nan)
    for stretches in _pages_in_stretches(spans, is_page):
        is_outside &= ~stretches.covered(len(dataset))
        has_page = stretches.start < stretches.stop
        numbers = stretches.incident[has_page]
        first_rows = stretches.order[stretches.start[has_page]]
        np.fmin.at(delays, numbers, (spans.clock[first_rows] - spans.onset[numbers]) / SECOND)
    false_rows = rows[is_outside[rows]]
    if dataset.log is None:
        false_rows = false_rows[dataset.label[false_rows] == NEGATIVE]
    return false_rows, delays


def _pages_in_stretches(spans: IncidentSpans, is_page: Mask) -> Iterator[Stretches]:
    """The incidents' bodies and then their lead times, with only the rows that page."""
    for stretches in (spans.body, spans.lead):
        if stretches is not None:
            positions = np.flatnonzero(is_page[stretches.order])
            yield Stretches(
                order=stretches.order[positions],
                incident=stretches.incident,
                start=positions.searchsorted(stretches.start),
                stop=positions.searchsorted(stretches.stop),
            )
