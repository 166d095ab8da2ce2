"""The axis of scores, along which a threshold is drawn and dragged."""

import math
from decimal import Decimal
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_exact
from misslens.core.text import shortened_in_middle
from misslens.evaluation.thresholds.curve import Curve
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reports.content.charts.chart import Axis, Span, short_number

_LONGEST_NAME = 28
_FEWEST_TICKS = 3
_CANDIDATES_PER_TICK = 4
_LEAST_TICK_GAP = 0.55
"""As a share of the gap between evenly spaced ticks."""
_ROUND_DIGITS = ((1,), (0,), (5,), (2,))
_SMALLEST_WRITTEN_OUT = 1e-5
_NEAREST_TO_ONE = Decimal("1e-5")
"""Nearer, a tick has so many nines that it runs into its neighbours."""
_MOST_TICK_DIGITS = 12


class ScoreAxis:
    """Converts between a sweep's cutoffs and places on an axis of its scores as written."""

    def __init__(self, sweep: Sweep, curve: Curve, label: str) -> None:
        self._sweep = sweep
        self._scale = curve.scale
        self._oriented = sweep.direction.oriented

        low, high = self._scale.span
        self.loosest = high if sweep.direction.lower else low
        self.strictest = low if sweep.direction.lower else high
        self.axis = Axis(label, span=(low, high))
        if self._scale.knots is not None:
            label = f"{shortened_in_middle(label, _LONGEST_NAME)} ({self._scale.spread})"
            self.axis = Axis(label, span=(low, high), text=self._tick_text, round_places=self._round_places)

    def places(self, cutoffs: Floats) -> Floats:
        """The threshold "none" lies at the strictest end."""
        scores = self._oriented(cutoffs.astype(float))
        return np.where(self._sweep.direction.is_strictest(cutoffs), self.strictest, self._scale.position(scores))

    def place(self, cutoff: float) -> float:
        return float(self.places(np.array([cutoff]))[0])

    def cutoffs(self, places: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(self._oriented(self._scale.score(places)), self._sweep.dtype)

    def cutoff(self, place: float) -> float:
        """The lowest score that a threshold at this place flags. Past the strict end, no score is flagged."""
        if self._oriented(place) >= self._oriented(self.strictest):
            return self._sweep.direction.strictest_cutoff
        if self._oriented(place) <= self._oriented(self.loosest):
            return self._lowest_score_from(-math.inf)
        return self._lowest_score_from(float(self.cutoffs(np.array(place))))

    def _lowest_score_from(self, cutoff: float) -> float:
        """The line may rest on the score of a case that the policy overrules, or it would skip whole stretches."""
        own = self._sweep.direction.below_rules(self._sweep.dtype.type(self._sweep.bare.lowest_flagged(cutoff)))
        return float(np.fmin(own, self._sweep.lowest_flagged(cutoff)))

    def _round_places(self, span: Span, count: float) -> list[float]:
        """The roundest scores are served first, and each keeps its neighbours at a distance."""
        low, high = span
        count = max(count, _FEWEST_TICKS)
        edges = self._scale.score(np.linspace(low, high, round(_CANDIDATES_PER_TICK * count) + 1))
        candidates = {_roundest_between(start, end) for start, end in pairwise(edges.tolist())}
        least_gap = _LEAST_TICK_GAP * (high - low) / count
        places: list[float] = []
        for score in sorted(candidates, key=lambda score: (self._awkwardness(score), abs(score))):
            if self._awkwardness(score) >= len(_ROUND_DIGITS) and 2 * len(places) >= count:
                break
            place = float(self._scale.position(score))
            if all(abs(place - other) >= least_gap for other in places):
                places.append(place)
        return sorted(places)

    def _awkwardness(self, score: float) -> int:
        """0 for a power of ten. Among probabilities, also for 0.5, and 0.99 is as round as 0.01."""
        number = Decimal(f"{score:.{_MOST_TICK_DIGITS}g}")
        if self._sweep.holds_probabilities:
            if 2 * number == 1:
                return 0
            if 0 < 1 - number < _NEAREST_TO_ONE:
                return _MOST_TICK_DIGITS
            number = min(number, 1 - number)
        digits = number.normalize().as_tuple().digits
        return _ROUND_DIGITS.index(digits) if digits in _ROUND_DIGITS else len(_ROUND_DIGITS) + len(digits)

    def _tick_text(self, place: float) -> str:
        score = float(f"{float(self._scale.score(place)):.{_MOST_TICK_DIGITS}g}")
        if abs(score) >= 1:
            return short_number(score)
        # Rounded any further, 0.9999999 would pass for 1 and 1e-20 for 0.
        return format_exact(score) if abs(score) < _SMALLEST_WRITTEN_OUT else np.format_float_positional(score)


def _roundest_between(low: float, high: float) -> float:
    """The number with the fewest significant digits, and among those one that ends in 1, 5 or 2."""
    if low <= 0 <= high:
        return 0.0
    first_exponent = math.ceil(math.log10(max(abs(low), abs(high))))
    for exponent in range(first_exponent, first_exponent - _MOST_TICK_DIGITS, -1):
        for multiple in (10, 5, 2):
            step = float(f"{multiple}e{exponent - 1}")
            if step and math.ceil(low / step) * step <= high:
                return math.ceil(low / step) * step
    return low
