"""The alerts and pages on a timeline. The policy decides which rows they are, and each lies at its row's own score."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from misslens.core.arrays import Floats, reaches
from misslens.core.row_work import visits_rows
from misslens.core.times import SECOND
from misslens.evaluation.backtest.page_times import PageTimes
from misslens.evaluation.backtest.pages import Pages
from misslens.evaluation.incidents.timeline import Timeline
from misslens.evaluation.splits.split import Split
from misslens.reports.content.charts.chart import Series, SeriesStyle, Span
from misslens.reports.content.charts.timeline_parts import Stretch, to_microseconds

_PAGE_COLUMNS = 150


class _Marks(NamedTuple):
    """Points on a timeline: seconds since 1970, and oriented scores. A row without a score has the lowest."""

    times: Floats
    scores: Floats


class AlertMarks:
    """Those of one entity, given by its code, or of all."""

    @visits_rows
    def __init__(self, split: Split, entity: int | None) -> None:
        self._split = split
        self._entity = entity
        self._timeline = None
        self._latest: Stretch | None = None
        if split.parts.changes_flags:
            self._timeline = Timeline(split.dataset, split.included, entity, self._effective_with_own_scores())

    def _effective_with_own_scores(self) -> Floats:
        """Complex numbers are ordered by their real part, so a thinned effective score keeps its row's own."""
        effective = self._split.effective.score
        pairs = np.empty(len(effective), np.result_type(effective, np.complex64))
        pairs.real = effective
        pairs.imag = self._oriented(self._split.dataset.score)
        return cast(Floats, pairs)

    def _oriented(self, scores: Floats) -> Floats:
        oriented: Floats = np.fmax(self._split.direction.oriented(scores), -np.inf)
        return oriented

    def series(
        self, scores: Stretch, cutoff: float, pages: Pages | None, height_of: Callable[[Floats], Floats]
    ) -> tuple[Series, ...]:
        """`scores` is the line on which they lie. Without a cool-down each alert is a page, and has one mark."""
        alerts = self._alerts(scores, cutoff)
        alert_series = Series("alerts", alerts.times, height_of(alerts.scores), "ink", SeriesStyle.DOT)
        if pages is None or pages.times is None:
            return (alert_series,)
        paged = self._pages(pages.times, scores.span)
        return alert_series, Series("pages", paged.times, height_of(paged.scores), "accent", SeriesStyle.DIAMOND)

    def _alerts(self, scores: Stretch, cutoff: float) -> _Marks:
        if self._timeline is None:
            times = scores.times
            effective = own = self._oriented(scores.values)
        else:
            if self._latest is None or self._latest.span != scores.span:
                self._latest = Stretch.of(self._timeline, scores.span)
            times = self._latest.times
            effective = self._latest.values.real
            own = self._latest.values.imag
        is_flagged = reaches(effective, cutoff)
        return _Marks(times[is_flagged], own[is_flagged])

    def _pages(self, times: PageTimes, span: Span) -> _Marks:
        dataset = self._split.dataset
        assert dataset.times is not None
        since, until = map(to_microseconds, span)
        rows = times.between(since, until, self._entity, _PAGE_COLUMNS)
        return _Marks(dataset.times.wall[rows] / SECOND, self._oriented(dataset.score[rows]))
