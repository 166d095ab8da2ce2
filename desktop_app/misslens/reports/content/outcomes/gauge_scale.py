"""How the values of any metric are laid along a gauge, which runs from 0 to 1."""

import math
from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.metrics.spec import Better, MetricSpec, Style


@dataclass(frozen=True)
class GaugeScale:
    """The values at the two ends of a gauge."""

    left: float
    right: float
    is_logarithmic: bool = False

    def position(self, value: float) -> float:
        """A value beyond either end, such as an infinite ratio, is put at that end."""
        value = min(max(value, self.left), self.right)
        if self.is_logarithmic:
            return math.log(value / self.left) / math.log(self.right / self.left)
        return (value - self.left) / (self.right - self.left)


def fit_gauge_scale(spec: MetricSpec, interval_ends: Floats, overall: float | None) -> GaugeScale:
    """The scale that shows these intervals and the overall value."""
    values = interval_ends if overall is None else np.append(interval_ends, overall)
    finite_values = values[np.isfinite(values)]
    if spec.style is Style.RATIO:
        return _fit_ratio_scale(finite_values[finite_values > 0])
    if spec.style is Style.COEFFICIENT:
        return GaugeScale(float(finite_values.min(initial=0)), 1)
    if spec.better is Better.HIGHER:
        return GaugeScale(0, 1)
    # Shares of rare events, such as the prevalence, would otherwise all sit at the left edge.
    return GaugeScale(0, float(finite_values.max(initial=0)) or 1)


def _fit_ratio_scale(ratios: Floats) -> GaugeScale:
    """It always reaches 1, against which a ratio is read."""
    lowest = float(ratios.min(initial=1))
    highest = float(ratios.max(initial=1))
    if lowest == highest:
        return GaugeScale(0.5, 2, is_logarithmic=True)
    return GaugeScale(lowest, highest, is_logarithmic=True)


def describe_gauge_scale(spec: MetricSpec) -> str:
    """The scale that `fit_gauge_scale` gives this metric, for a legend."""
    if spec.style is Style.RATIO:
        return "on a logarithmic scale"
    if spec.style is Style.COEFFICIENT:
        return "on a scale that ends at 1"
    if spec.better is Better.HIGHER:
        return "from 0 to 100%"
    return "from 0 to the highest in the table"
