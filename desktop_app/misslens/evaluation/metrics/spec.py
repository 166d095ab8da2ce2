"""What describes a metric, and what a measured one is. The metrics themselves are in `catalog.py`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.formatting import (
    format_amount_ends,
    format_amounts,
    format_coefficient,
    format_coefficient_ends,
    format_percent,
    format_percent_ends,
)
from misslens.evaluation.data.cell_spread import INDEPENDENT, CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.influence import AreaSteps
from misslens.evaluation.metrics.intervals import Fraction, Interval
from misslens.evaluation.metrics.rates import Bounds, Share


@dataclass(frozen=True)
class Metric:
    """A measured value with its 95% interval, or the reason that it has none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    """Why the value, or else its interval, is missing."""
    fraction: tuple[float, float] | None = None
    method: str | None = field(default=None, compare=False, repr=False)
    """How the interval was made, for its tooltip."""
    caveat: str | None = None
    """Why the interval may cover less than it should. It is then marked as rough."""

    def with_interval(self, interval: Interval) -> "Metric":
        return replace(self, low=float(interval.low), high=float(interval.high))

    def without_interval(self, reason: str | None) -> "Metric":
        """Unchanged when there is no reason, or no value."""
        if reason is None or self.value is None:
            return self
        return replace(self, low=None, high=None, reason=reason, method=None, caveat=None)


class Margin(NamedTuple):
    """A count that a formula divides by, and what to say when it is zero."""

    size: Callable[[Counts], Numbers]
    reason: str


CASES = Margin(lambda counts: counts.total, "no cases")
POSITIVES = Margin(lambda counts: counts.positives, "no positives")
NEGATIVES = Margin(lambda counts: counts.negatives, "no negatives")
ALERTS = Margin(lambda counts: counts.alerts, "no alerts")
UNFLAGGED = Margin(lambda counts: counts.unflagged, "everything is flagged")


@dataclass(frozen=True)
class CountFormula:
    """A metric of the confusion matrix.

    Its functions use only arithmetic and NumPy, so that they serve one matrix and arrays of matrices alike.
    They may divide by zero where a margin is empty: that result is never shown.
    """

    value: Callable[[Counts], Numbers]
    bounds: Callable[[Counts, CellSpread], Bounds]
    margins: Sequence[Margin]
    """The metric is undefined when any of these is zero. The first such margin gives the reason."""
    fraction: Callable[[Counts], Fraction] | None = None
    """The two counts to show beside the value."""

    def estimate(self, counts: Counts) -> Metric:
        """For one matrix, without an interval."""
        fraction = self.fraction(counts) if self.fraction else None
        for margin in self.margins:
            if margin.size(counts) == 0:
                return Metric(reason=margin.reason, fraction=fraction)
        with np.errstate(all="ignore"):
            return Metric(float(self.value(_as_floats(counts))), fraction=fraction)

    def measure(self, counts: Counts, spread: CellSpread = INDEPENDENT) -> Metric:
        """For one matrix."""
        estimate = self.estimate(counts)
        if estimate.value is None:
            return estimate
        with np.errstate(all="ignore"):
            bounds = self.bounds(_as_floats(counts), spread)
        caveat = bounds.caveat if bounds.is_rough else None
        low, high = map(float, bounds.interval)
        return Metric(estimate.value, low, high, fraction=estimate.fraction, method=bounds.method, caveat=caveat)

    def values(self, counts: Counts) -> Floats:
        """For arrays of counts. NaN where undefined."""
        with np.errstate(all="ignore"):
            return np.where(self._is_defined(counts), self.value(_as_floats(counts)), np.nan)

    def intervals(self, counts: Counts, spread: CellSpread = INDEPENDENT) -> Bounds:
        """For arrays of counts. NaN where undefined."""
        is_defined = self._is_defined(counts)
        with np.errstate(all="ignore"):
            bounds = self.bounds(_as_floats(counts), spread)
        interval = Interval(*(np.where(is_defined, end, np.nan) for end in bounds.interval))
        return bounds._replace(interval=interval, is_rough=is_defined & bounds.is_rough)

    def support(self, counts: Counts) -> Numbers:
        """How many cases the value rests on: the smallest of its margins."""
        return np.minimum.reduce([margin.size(counts) for margin in self.margins])

    def _is_defined(self, counts: Counts) -> Mask:
        is_defined: Mask = self.support(counts) != 0
        return is_defined


def _as_floats(counts: Counts) -> Counts:
    """As NumPy's floats, which neither overflow nor raise an error on division by zero."""
    return counts.mapped(np.float64)


def proportion(hits: Callable[[Counts], Numbers], out_of: Margin) -> CountFormula:
    """The formula of a share of a margin. Both are sums of cells."""
    share = Share(hits, out_of.size)
    return CountFormula(value=share.value, bounds=share.bounds, margins=[out_of], fraction=share.fraction)


@dataclass(frozen=True)
class RankingFormula:
    """A metric of how the scores order the cases. It is the same at every threshold, and slices have none."""

    measure: Callable[[AreaSteps], Metric]


class Style(Enum):
    """How a metric's numbers are printed."""

    PERCENT = auto()
    COEFFICIENT = auto()
    RATIO = auto()


class Better(Enum):
    """Which way a metric moves when the detector improves."""

    HIGHER = auto()
    LOWER = auto()
    NEITHER = auto()


@dataclass(frozen=True)
class MetricSpec:
    """All there is to say of one metric. Every table, plot and file takes it from here."""

    name: str
    """Its key in the JSON, its column in the CSV files, and its word for `--metric`."""
    title: str
    meaning: str
    formula: CountFormula | RankingFormula
    style: Style = Style.PERCENT
    better: Better = Better.HIGHER
    other_name: str = ""
    """What another field calls it."""
    narrow_title: str = ""
    """For where the title does not fit."""

    @property
    def full_title(self) -> str:
        """For a list of metrics, where there is room for both names."""
        return f"{self.title} ({self.other_name})" if self.other_name else self.title

    @property
    def needs_scores(self) -> bool:
        return isinstance(self.formula, RankingFormula)

    @property
    def count_formula(self) -> CountFormula:
        """For callers that have left out the metrics that need scores."""
        if not isinstance(self.formula, CountFormula):
            raise TypeError(f"{self.name} is not a metric of the confusion matrix")
        return self.formula

    def format(self, value: float) -> str:
        if self.style is Style.PERCENT:
            return format_percent(value)
        if self.style is Style.COEFFICIENT:
            return format_coefficient(value)
        return format_amounts(value)[0]

    def format_interval(self, low: float, high: float) -> list[str]:
        """Both ends, with the same decimals."""
        if self.style is Style.PERCENT:
            return format_percent_ends(low, high)
        if self.style is Style.COEFFICIENT:
            return format_coefficient_ends(low, high)
        return format_amount_ends(low, high)
