"""The number with the fewest digits that flags the same cases as a threshold."""

import math
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np

from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_WRITTEN_WITH_EXPONENT = 16
"""From this power of ten on, zeros before the point are not written out, so it is worth rounding to them."""


def with_fewest_digits(threshold: Threshold, direction: Direction, rankings: Sequence[RankedScores]) -> Threshold:
    """It flags the same cases in each of the rankings, whatever their precision. It takes only binary searches."""
    if threshold is FLAG_NOTHING or not math.isfinite(threshold):
        return threshold

    def first_flagged(number: float, ranked: RankedScores) -> int | None:
        if not direction.is_exact(number, ranked.score.dtype):
            return None
        return int(ranked.position(direction.cutoff(number, ranked.score.dtype)))

    positions = [(ranked, first_flagged(threshold, ranked)) for ranked in rankings if len(ranked.score)]
    if any(position is None for _, position in positions):
        return threshold
    low, high = -math.inf, math.inf
    if positions:
        largest, position = max(positions, key=lambda pair: len(pair[0].score))
        low, high = _gap_at(largest, position or 0)
    for rounded in _roundings(threshold):
        is_near = low <= direction.oriented(rounded) <= high
        if is_near and all(first_flagged(rounded, ranked) == position for ranked, position in positions):
            return rounded
    return threshold


def _gap_at(ranked: RankedScores, position: int) -> tuple[float, float]:
    """From just under the last unflagged score to just over the first flagged one. It spares most of the searches."""
    scores = ranked.score
    infinity = scores.dtype.type(math.inf)
    low = scores[position - 1] if position else -infinity
    high = scores[position] if position < len(scores) else infinity
    with np.errstate(over="ignore"):
        return float(np.nextafter(low, -infinity)), float(np.nextafter(high, infinity))


def _roundings(number: float) -> Iterator[float]:
    """Up and down to one significant digit, or to a whole number, and then to ever more digits. The nearer is first."""
    exact = Decimal(repr(float(number)))
    first_place = exact.adjusted()
    if first_place < _WRITTEN_WITH_EXPONENT:
        first_place = min(first_place, 0)
    last_place = int(exact.normalize().as_tuple().exponent)
    for place in range(first_place, last_place, -1):
        last_digit = Decimal(1).scaleb(place)
        neighbours = [exact.quantize(last_digit, rounding) for rounding in (ROUND_FLOOR, ROUND_CEILING)]
        for neighbour in sorted(neighbours, key=lambda neighbour: abs(neighbour - exact)):
            if math.isfinite(float(neighbour)):
                yield float(neighbour)
