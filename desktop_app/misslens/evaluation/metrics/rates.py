"""The intervals of the metrics of a matrix, each from one or two shares of its cells."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import (
    Fraction,
    Interval,
    Reach,
    corrected_wilson,
    delta_interval,
    mover_difference,
    mover_ratio,
    wilson,
)
from misslens.evaluation.metrics.shares import Side, large_cluster, share_interval

WILSON = "Wilson score interval"
FEWEST_FOR_WILSON = 10
"""Of the smaller of a share's two counts. With fewer, Wilson's interval can cover as little as 84%."""
_FEWEST_IN_DIVISOR = 2.5
"""By Kish's count, so that one or two cases are too few however they are weighted."""
_TOO_FEW_FOR_WILSON = f"it rests on a count under {FEWEST_FOR_WILSON}"
_FEWEST_SAMPLED = 20
"""By Kish's count."""
_TOO_FEW_SAMPLED = f"the sampled negatives weigh as fewer than {_FEWEST_SAMPLED} equal cases"

SumOfCells = Callable[[Counts], Numbers]
_EACH_CELL = Counts(*np.eye(4))
_EACH_CLASS = list(np.array([_EACH_CELL.positives, _EACH_CELL.negatives]))


class Bounds(NamedTuple):
    """An interval, how it was made, and whether it may cover less than it should."""

    interval: Interval
    method: str
    is_rough: Numbers = False
    caveat: str = ""


class Sides(NamedTuple):
    """The arguments of `share_interval`."""

    hits: Side
    others: Side
    products: Numbers


class Share:
    """A sum of cells, out of a larger one."""

    def __init__(self, hits: SumOfCells, out_of: SumOfCells) -> None:
        self._hits = hits
        self._out_of = out_of
        self._factors: Floats = out_of(_EACH_CELL)
        self._hit_factors: Floats = hits(_EACH_CELL)
        self._other_factors = self._factors - self._hit_factors

    def fraction(self, counts: Counts) -> Fraction:
        return Fraction(self._hits(counts), self._out_of(counts))

    def value(self, counts: Counts) -> Numbers:
        return self.fraction(counts).value

    def is_of_counts(self, spread: CellSpread) -> bool:
        return spread.are_counts(self._factors)

    def bounds(self, counts: Counts, spread: CellSpread) -> Bounds:
        if not self.is_of_counts(spread):
            interval = share_interval(*self.sides(counts, spread), is_clustered=spread.is_clustered)
            is_rough = self._has_few_sampled_negatives(counts, spread)
            return Bounds(interval, f"beta interval, {_allowing_for(spread)}", is_rough, _TOO_FEW_SAMPLED)
        hits, trials = self.fraction(counts)
        is_rough = np.minimum(hits, trials - hits) < FEWEST_FOR_WILSON
        return Bounds(wilson(hits, trials), WILSON, is_rough, _TOO_FEW_FOR_WILSON)

    def _has_few_sampled_negatives(self, counts: Counts, spread: CellSpread) -> Numbers:
        """One more false alarm is taken to weigh like those seen, which a few unequal weights cannot vouch for."""
        if spread.case_weights is None or not self._factors @ _EACH_CELL.negatives:
            return np.zeros(np.shape(counts.tp), bool)
        return counts.negatives < _FEWEST_SAMPLED * Counts(*spread.case_weights).tn

    def sides(self, counts: Counts, spread: CellSpread) -> Sides:
        hits = _side(self._hit_factors, counts, spread)
        others = _side(self._other_factors, counts, spread)
        return Sides(hits, others, spread.product(self._hit_factors, self._other_factors))

    def separate_hits(self, counts: Counts, spread: CellSpread) -> Numbers:
        """Kish's count of the clusters, or sampled rows, among the hits."""
        hits = self._hits(counts)
        return hits if spread.products is None else hits**2 / spread.product(self._hit_factors, self._hit_factors)

    def reach(self, counts: Counts, spread: CellSpread) -> Reach:
        """For combining with another share."""
        if self.is_of_counts(spread):
            return corrected_wilson(self.fraction(counts))
        return Reach.of(self.value(counts), self.bounds(counts, spread).interval)

    def slopes(self, counts: Counts) -> Floats:
        """How the share moves with each cell."""
        hits, trials = self.fraction(counts)
        of_hits = np.multiply.outer(self._hit_factors, trials)
        slopes: Floats = (of_hits - np.multiply.outer(self._factors, hits)) / trials**2
        return slopes


def _side(factors: Floats, counts: Counts, spread: CellSpread) -> Side:
    one_case = factors.max()
    if spread.case_weights is not None:
        one_case = (factors * spread.case_weights.T).max(axis=-1)
    cells = np.array(counts.cells)
    side = Side(factors @ cells, spread.product(factors, factors), one_case)
    if not spread.is_clustered:
        return side
    whole_cluster = 0.0
    for in_class in _EACH_CLASS:
        factor = max((factors * in_class).tolist())
        if factor:
            whole_cluster += factor * large_cluster(in_class @ cells, spread.product(in_class, in_class))
    return side._replace(whole_cluster=whole_cluster)


def _allowing_for(spread: CellSpread) -> str:
    if not spread.is_clustered:
        return "allowing for the sampling weights"
    return "by cluster" if spread.case_weights is None else "by cluster, and allowing for the sampling weights"


RECALL = Share(lambda counts: counts.tp, lambda counts: counts.positives)
MISS_RATE = Share(lambda counts: counts.fn, lambda counts: counts.positives)
SPECIFICITY = Share(lambda counts: counts.tn, lambda counts: counts.negatives)
FALSE_POSITIVE_RATE = Share(lambda counts: counts.fp, lambda counts: counts.negatives)
PRECISION = Share(lambda counts: counts.tp, lambda counts: counts.alerts)
_OMISSION_RATE = Share(lambda counts: counts.fn, lambda counts: counts.unflagged)
_JACCARD = Share(lambda counts: counts.tp, lambda counts: counts.tp + counts.errors)


def f1_bounds(counts: Counts, spread: CellSpread) -> Bounds:
    """Those of the Jaccard index J = TP / (TP + errors), mapped to F1 = 2J / (1 + J)."""
    jaccard = _JACCARD.bounds(counts, spread)
    interval = Interval(*(2 * end / (1 + end) for end in jaccard.interval))
    return jaccard._replace(interval=interval, method=f"from TP / (TP + FP + FN), with its {jaccard.method}")


def alerts_per_finding_bounds(counts: Counts, spread: CellSpread) -> Bounds:
    precision = PRECISION.bounds(counts, spread)
    interval = Interval(1 / precision.interval.high, 1 / precision.interval.low)
    return precision._replace(interval=interval, method=f"from precision, with its {precision.method}")


def f_beta(beta: float, counts: Counts) -> Numbers:
    caught = (1 + beta**2) * counts.tp
    return np.where(caught > 0, caught / (caught + beta**2 * counts.fn + counts.fp), 0.0)


def f_beta_bounds(beta: float, counts: Counts, spread: CellSpread) -> Bounds:
    if spread.products is None:
        return _delta_bounds(partial(f_beta, beta), counts, floor=0)
    share = Share(lambda cells: (1 + beta**2) * cells.tp, lambda cells: beta**2 * cells.positives + cells.alerts)
    return share.bounds(counts, spread)


def _delta_bounds(statistic: SumOfCells, counts: Counts, floor: float) -> Bounds:
    is_rough = np.minimum(counts.tp, counts.errors) < FEWEST_FOR_WILSON
    interval = delta_interval(statistic, counts, floor)
    return Bounds(interval, "the delta method on Fisher's z", is_rough, _TOO_FEW_FOR_WILSON)


def difference_bounds(first: Share, second: Share, counts: Counts, spread: CellSpread) -> Bounds:
    reaches = _reaches(first, second, counts, spread)
    return Bounds(mover_difference(*reaches), _mover_method(spread))


def ratio_bounds(first: Share, second: Share, counts: Counts, spread: CellSpread) -> Bounds:
    reaches = _reaches(first, second, counts, spread)
    # The ratio exists only when the divisor has a case, so it reads too low where hardly one is expected.
    is_rough = second.separate_hits(counts, spread) < _FEWEST_IN_DIVISOR
    return Bounds(mover_ratio(*reaches), _mover_method(spread), is_rough, "it divides by only a case or two")


def _reaches(first: Share, second: Share, counts: Counts, spread: CellSpread) -> tuple[Reach, Reach]:
    """MOVER takes the two for independent. Where clusters move them in opposite ways, they reach further for it."""
    widening = 1.0
    if spread.is_clustered:
        correlation = _correlation(first.slopes(counts), second.slopes(counts), spread)
        widening = np.sqrt(1 - np.minimum(correlation, 0))
    return first.reach(counts, spread).widened(widening), second.reach(counts, spread).widened(widening)


def _correlation(first_slopes: Floats, second_slopes: Floats, spread: CellSpread) -> Numbers:
    variances = spread.product(first_slopes, first_slopes) * spread.product(second_slopes, second_slopes)
    correlation = spread.product(first_slopes, second_slopes) / np.sqrt(variances)
    return np.where(variances > 0, np.clip(correlation, -1, 1), 0)


def _mover_method(spread: CellSpread) -> str:
    if spread.products is None:
        return "MOVER, from the Wilson intervals of two rates, with continuity correction"
    return f"MOVER, from the beta intervals of its rates, {_allowing_for(spread)}"


def matthews_correlation(counts: Counts) -> Numbers:
    """The geometric mean of informedness and markedness. Rates, unlike products of cells, suit any scale."""
    informedness = counts.tp / counts.positives - counts.fp / counts.negatives
    markedness = counts.tp / counts.alerts - counts.fn / counts.unflagged
    return np.copysign(np.sqrt(np.abs(informedness * markedness)), informedness)


def matthews_bounds(counts: Counts, spread: CellSpread) -> Bounds:
    """Unless the cells are counts, from the intervals of informedness and markedness."""
    if spread.products is None:
        return _delta_bounds(matthews_correlation, counts, floor=-1)
    informedness = difference_bounds(RECALL, FALSE_POSITIVE_RATE, counts, spread).interval
    markedness = difference_bounds(PRECISION, _OMISSION_RATE, counts, spread).interval
    lows, highs = np.stack([informedness, markedness], axis=1)
    low = np.copysign(np.sqrt(np.abs(lows.prod(axis=0))), lows.min(axis=0))
    high = np.copysign(np.sqrt(np.abs(highs.prod(axis=0))), highs.max(axis=0))
    return Bounds(Interval(low, high).including(matthews_correlation(counts)), _mover_method(spread))
