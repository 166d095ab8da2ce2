"""How much of a gap between two detectors can come from where their thresholds fell.

A rule or a match places a threshold by the very cases that then judge it. Two equal detectors that must each catch
nine of ten positives differ by hundreds of false alarms, and no case-by-case interval knows why. So the figure that
decides between them is also worked out at the thresholds that they might as well have got.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import ROUNDING
from misslens.evaluation.comparison.matching import is_matched_on_alerts_unasked, loosest_within
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.operating_point import OperatingPoint

_NOTE = "widened for where the thresholds fell"
_OPTIMISED = {"cost": "cost", "f1": "f1", "youden": "youden_j"}


def is_placed_by_labels(point: OperatingPoint) -> bool:
    """Whether the labels have a say in the threshold of a detector that was given none."""
    settings = point.settings
    return settings.has_threshold_rule or settings.compare_at in ("recall", "cost")


def with_slack(figure: str, differences: Mapping[str, Metric], first: OperatingPoint, second: OperatingPoint) -> Metric:
    """The difference in `figure`, with its interval widened. It visits the candidates, and no rows."""
    difference = differences[figure]
    if difference.low is None or difference.high is None:
        return difference
    moves_of_first = _Slack(first, second, differences).moves(figure)
    moves_of_second = _Slack(second, first, differences).moves(figure)
    shifts = [0.0, *(-move for move in moves_of_first), *moves_of_second]
    if not any(shifts):
        return difference
    method = f"{difference.method}; {_NOTE}"
    return replace(difference, low=difference.low + min(shifts), high=difference.high + max(shifts), method=method)


@dataclass(frozen=True, eq=False)
class _Slack:
    """The other thresholds that one detector of a pair might have got."""

    own: OperatingPoint
    other: OperatingPoint
    differences: Mapping[str, Metric]

    def moves(self, figure: str) -> list[float]:
        """How far each would move this detector's figure."""
        measure = self._measure(figure)
        now = measure(_tally_of(self.own))
        moves = (float(measure(tally) - now) for tally in self._other_tallies(figure))
        return [move for move in moves if math.isfinite(move)]

    def _other_tallies(self, figure: str) -> Iterator[Tally]:
        settings = self.own.settings
        rule = None if settings.compare_at else _OPTIMISED.get(settings.choose or "")
        if rule == figure:
            # At an optimum, the figure hardly depends on the threshold.
            return
        yield from self._across_a_tie()
        has_more_alerts = self.own.outcome.counts.alerts > self.other.outcome.counts.alerts
        if figure == "tp" and has_more_alerts and is_matched_on_alerts_unasked(settings):
            # The catches of the alerts that a tie gave it are no merit.
            yield self._with_alerts_of_other()
        if figure != "tp" and is_placed_by_labels(self.own):
            yield self._with_luckier_positives()
        if settings.compare_at == "cost":
            yield from self._loosest_as_good_in("cost", sign=1)
        elif settings.min_precision is not None and settings.compare_at is None:
            yield from self._loosest_as_good_in("precision", sign=-1)
        elif rule is not None:
            yield self._with_alerts_of_other()

    def _with_alerts_of_other(self) -> Tally:
        return self.own.sweep.tally(loosest_within(self.own.sweep, self.other.outcome.counts.alerts * (1 + ROUNDING)))

    def _across_a_tie(self) -> Iterator[Tally]:
        """The next threshold, if it comes nearer the other's alerts and within chance of them."""
        alerts = self.other.outcome.counts.alerts
        most_apart = math.hypot(self._reach("tp"), self._reach("fp"))
        apart_now = abs(self.own.outcome.counts.alerts - alerts)
        for cutoff in (self.own.sweep.looser(self.own.cutoff), self.own.sweep.stricter(self.own.cutoff)):
            tally = self.own.sweep.tally(cutoff)
            if abs(tally.tp + tally.fp - alerts) < min(apart_now, most_apart):
                yield tally

    def _with_luckier_positives(self) -> Tally:
        """The same catch, had it taken only the false alarms of a catch that is smaller by chance."""
        candidates = self.own.sweep.candidates
        caught = min(self.own.outcome.counts.tp, self.other.outcome.counts.tp) - self._reach("tp")
        stricter = self.own.sweep.tally(candidates.cutoff[candidates.tp.searchsorted(caught)])
        now = _tally_of(self.own)
        return replace(stricter, tp=now.tp, fn=now.fn, miss_amount=now.miss_amount)

    def _loosest_as_good_in(self, figure: str, sign: int) -> Iterator[Tally]:
        """The loosest that is within chance of the worse of the two. `sign` is 1 where more is worse."""
        measure = self._measure(figure)
        values = [sign * measure(_tally_of(point)) for point in (self.own, self.other)]
        limit = np.fmax(*values) + self._reach(figure)
        meeting = np.flatnonzero(sign * measure(self.own.sweep.candidates) <= limit)
        if len(meeting):
            yield self.own.sweep.tally(self.own.sweep.candidates.cutoff[meeting[-1]])

    def _reach(self, figure: str) -> float:
        """Half the width of the interval of its difference."""
        difference = self.differences.get(figure, Metric())
        if difference.low is None or difference.high is None:
            return math.inf
        return (difference.high - difference.low) / 2

    def _measure(self, figure: str) -> Callable[[Tally], Numbers]:
        if figure == "cost":
            return lambda tally: self.own.cost_model.costs(tally).total
        if figure in ("tp", "fp"):
            return lambda tally: getattr(tally, figure)
        return lambda tally: metric_specs()[figure].count_formula.values(tally.all_counts)


def _tally_of(point: OperatingPoint) -> Tally:
    return point.sweep.tally(point.cutoff)
