"""The thresholds whose cost cannot be told from the least."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.evaluation.data.detector import BY_RULE
from misslens.evaluation.metrics.totals import Total, net_interval
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.cost_parts import cost_parts, stake_of
from misslens.evaluation.thresholds.expected_cost import why_rough
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.threshold_value import Threshold

_STEPS = 500
"""To each side of the cheapest, in each class: at first from case to case, and then by some 3% of the way at most."""


@dataclass(frozen=True)
class CheapestRange:
    """Between two cutoffs. It is likely to hold the one that is cheapest in the long run."""

    loosest: float
    strictest: float
    thresholds: tuple[Threshold, Threshold]
    """The same two as the analyst writes them, the lower first."""
    caveat: str | None


def cheapest_range(sweep: Sweep, cost_model: CostModel, cheapest_cutoff: float) -> CheapestRange:
    """It takes a few thousand binary searches, and visits no row."""
    cutoffs = _cutoffs_around(sweep, cheapest_cutoff)
    cheapest = int(cutoffs.searchsorted(sweep.dtype.type(cheapest_cutoff)))
    parts = cost_parts(sweep, sweep.tally(cutoffs), cost_model, stake_of(sweep).typical)
    kept = cutoffs[_could_be_as_cheap(parts, cheapest)]
    loosest = float(kept[0])
    strictest = float(kept[-1])
    ends = (sweep.threshold(loosest), sweep.threshold(strictest))
    return CheapestRange(loosest, strictest, ends[::-1] if sweep.direction.lower else ends, why_rough(sweep))


def _cutoffs_around(sweep: Sweep, cheapest_cutoff: float) -> Floats:
    """Ascending. Those of the negatives are needed too, since the best can lie below every positive seen."""
    scores = [np.array([cheapest_cutoff, sweep.direction.strictest_cutoff], sweep.dtype)]
    for ranked in sweep.classes:
        size = len(ranked.score)
        if size:
            steps = np.unique(np.geomspace(1, size + 1, _STEPS).round().astype(np.int64))
            start = ranked.position(cheapest_cutoff)
            positions = np.concatenate([start - steps, start + steps - 1])
            nearby = ranked.score[np.clip(positions, 0, size - 1)]
            # A case that a rule flags has no score that a threshold could stand at.
            scores.append(nearby[nearby != BY_RULE] if sweep.direction.flags_by_rule else nearby)
    cutoffs = np.unique(np.concatenate(scores))
    reachable: Floats = cutoffs[sweep.is_reachable(cutoffs)]
    return reachable


def _could_be_as_cheap(parts: list[Total], cheapest: int) -> Mask:
    """Only the cases between two cutoffs differ, so their squares are the difference of the running squares."""
    dearer = Total(0.0, 0.0, 0.0)
    cheaper = Total(0.0, 0.0, 0.0)
    for part in parts:
        change = part.value - part.value[cheapest]
        squares = np.minimum(np.abs(part.squares - part.squares[cheapest]), change.astype(float) ** 2)
        # What another threshold saves is part of the cheapest one's cost, so one more is like its clusters.
        one_more = np.broadcast_to(part.one_more, change.shape)[cheapest]
        dearer = _added(dearer, Total(change, squares, one_more), change > 0)
        cheaper = _added(cheaper, Total(-change, squares, one_more), change <= 0)
    could_be: Mask = net_interval(dearer, cheaper).low <= 0
    return could_be


def _added(total: Total, part: Total, where: Mask) -> Total:
    one_more = np.maximum(total.one_more, where * part.one_more)
    return Total(total.value + where * part.value, total.squares + where * part.squares, one_more)
