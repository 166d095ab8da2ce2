"""The number with the fewest digits that flags the same cases as a threshold."""

import math
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.ranked import RankedScores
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
    for rounded in _roundings(threshold):
        if all(first_flagged(rounded, ranked) == position for ranked, position in positions):
            return rounded
    return threshold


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
