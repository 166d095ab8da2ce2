"""A few hundred exact points of a sweep, for drawing and for the slider. No figure is computed from them."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, run_starts
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.thresholds.sweep import Sweep

_POINTS = 200
_LARGEST_DRAWN = 1e300
"""Beyond this size, differences between scores overflow."""
_CROWDED_SHARE = 0.04
"""When most stops lie within this share of the range of scores, an axis spreads them by rank."""
_FEWEST_STOPS_TO_SPREAD = 20
_PILE_WIDTH = 0.05
"""Probabilities are piled up when half of a class lies this near to 0, or to 1."""
_LEAST_DECADES_IN_PILE = 1.2
"""Coarsely rounded probabilities, such as a forest's 0.01 and 0.02, have nothing more to show near 0."""
_OUTLYING_SHARE = 0.005


@dataclass(frozen=True, eq=False)
class Scale:
    """Places scores, as written, along an axis: evenly, or spread out where most would crowd into one spot."""

    low: float
    high: float
    knots: Floats | None = None
    """For an axis that is not even: the scores that lie at even steps from 0 to 1."""
    spread: str = ""
    """How such an axis is spread, for its label."""

    def position(self, score: Numbers) -> Numbers:
        if self.knots is None:
            return np.clip(score, self.low, self.high)
        return np.interp(score, self.knots, np.linspace(0, 1, len(self.knots)))

    def score(self, position: Numbers) -> Numbers:
        if self.knots is None:
            return position
        return np.interp(position, np.linspace(0, 1, len(self.knots)), self.knots)

    @property
    def span(self) -> tuple[float, float]:
        return (self.low, self.high) if self.knots is None else (0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Curve:
    """The cutoffs at which a sweep is drawn, and the tally at each."""

    stops: Floats
    """The slider's cutoffs: ascending, spread by rank, dense among the most suspicious, ending in the strictest."""
    points: Tally
    """At the stops and at cutoffs spread by value, in the same order."""
    scale: Scale


def build_curve(sweep: Sweep) -> Curve:
    """It takes a few hundred binary searches, and visits no row."""
    low, high = np.clip(sweep.finite_range or (0.0, 1.0), -_LARGEST_DRAWN, _LARGEST_DRAWN)
    by_rank = []
    by_value = []
    for ranked in sweep.bare.classes:
        by_rank += [_spread_by_rank(ranked), _all_if_few_distinct(ranked)]
        by_value.append(_spread_by_value(ranked, low, high))
    stops = _reachable_cutoffs(sweep, by_rank)
    if sweep.bare is not sweep:
        for ranked in sweep.classes:
            scores = _spread_by_rank(ranked)
            by_value.append(scores[np.isfinite(scores)])
    cutoffs = _reachable_cutoffs(sweep, by_rank + by_value)
    strictest = sweep.dtype.type(sweep.direction.strictest_cutoff)
    return Curve(
        stops=np.append(stops, strictest),
        points=sweep.tally(np.append(cutoffs, strictest)),
        scale=_choose_scale(sweep.bare, stops, low, high),
    )


def _reachable_cutoffs(sweep: Sweep, scores: list[Floats]) -> Floats:
    distinct = np.unique(sweep.direction.below_rules(np.concatenate(scores)))
    reachable: Floats = distinct[sweep.is_reachable(distinct)]
    return reachable


def _spread_by_rank(ranked: RankedScores) -> Floats:
    size = len(ranked.score)
    if size <= 2 * _POINTS:
        return ranked.score
    evenly = np.linspace(0, size - 1, _POINTS)
    near_the_top = size - np.geomspace(1, size, _POINTS // 2)
    positions = np.concatenate([evenly, near_the_top]).astype(np.int64)
    return ranked.score[np.clip(positions, 0, size - 1)]


def _spread_by_value(ranked: RankedScores, low: float, high: float) -> Floats:
    if not len(ranked.score):
        return ranked.score
    positions = ranked.position(np.linspace(low, high, _POINTS))
    scores: Floats = ranked.score[np.minimum(positions, len(ranked.score) - 1)]
    return scores


def _all_if_few_distinct(ranked: RankedScores) -> Floats:
    """Every score when there are few different ones, however unevenly they are shared; otherwise none."""
    distinct: list[float] = []
    position = 0
    while position < len(ranked.score):
        if len(distinct) == _POINTS:
            return ranked.score[:0]
        distinct.append(ranked.score[position])
        position = ranked.position(distinct[-1], "right")
    return np.array(distinct, ranked.score.dtype)


def _choose_scale(sweep: Sweep, stops: Floats, low: float, high: float) -> Scale:
    first, last = sorted([float(sweep.direction.oriented(low)), float(sweep.direction.oriented(high))])
    finite = stops[np.abs(stops.astype(float)) <= _LARGEST_DRAWN].astype(float)
    by_log_odds = _log_odds_knots(sweep, sweep.direction.oriented(finite), first, last)
    if by_log_odds is not None:
        return Scale(first, last, by_log_odds, "log-odds scale")
    if len(finite) > _FEWEST_STOPS_TO_SPREAD and np.ptp(np.quantile(finite, [0.1, 0.8])) < _CROWDED_SHARE * (
        high - low
    ):
        knots = np.sort(sweep.direction.oriented(finite))
        return Scale(first, last, knots[run_starts(knots)], "spread by rank")
    margin = (high - low) * 0.02
    if not margin:
        margin = max(0.5, abs(low) / 100)
    return Scale(first - margin, last + margin)


def _log_odds_knots(sweep: Sweep, scores: Floats, first: float, last: float) -> Floats | None:
    """None unless the scores are probabilities that pile up near 0 or 1. `scores` are some of them, as written."""
    inner = scores[(scores > 0) & (scores < 1)]
    if not sweep.holds_probabilities or len(inner) <= _FEWEST_STOPS_TO_SPREAD:
        return None
    medians = [abs(float(ranked.score[len(ranked.score) // 2])) for ranked in sweep.classes if len(ranked.score)]
    if all(_PILE_WIDTH < median < 1 - _PILE_WIDTH for median in medians):
        return None
    if np.minimum(inner, 1 - inner).min() > _PILE_WIDTH / 10**_LEAST_DECADES_IN_PILE:
        return None
    low, high = np.quantile(np.log(inner / (1 - inner)), [_OUTLYING_SHARE, 1 - _OUTLYING_SHARE])
    knots = np.exp(-np.logaddexp(0, -np.linspace(low, high, _POINTS)))
    # The outlying scores, and any that are exactly 0 or 1, share one step at each end.
    spread: Floats = np.unique(np.concatenate([[first], np.clip(knots, first, last), [last]]))
    return spread
