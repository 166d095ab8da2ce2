"""How detection delay and false alarms trade as the threshold moves."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.incidents.cases import IncidentCases
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.threshold_value import Threshold

MOST_POINTS = 100


@dataclass(frozen=True, eq=False)
class DelayTrade:
    """Exact results at some of the thresholds, strictest first. Empty when no incident has a scored row."""

    cutoffs: Floats
    thresholds: Floats
    false_alarms: Floats
    """Quiet rows or windows that are flagged."""
    detected: Ints
    in_time: Ints
    median_delay: Floats
    """In seconds, among the detected incidents only. NaN without a time column."""

    def __len__(self) -> int:
        return len(self.cutoffs)


@visits_rows
def build_delay_trade(incidents: IncidentCases) -> DelayTrade:
    # A first alert moves only at one of the highs; any other cutoff just adds false alarms.
    highs = np.unique(incidents.highs.score)
    cutoffs = _choose_cutoffs(incidents.sweep, highs)[::-1]
    detected = np.zeros(len(cutoffs), np.int64)
    median_delay = np.full(len(cutoffs), np.nan)
    for point, cutoff in enumerate(cutoffs):
        delays = incidents.delays(cutoff)
        delays = delays[~np.isnan(delays)]
        detected[point] = len(delays)
        if incidents.spans.dataset.times is not None:
            median_delay[point] = np.median(delays)
    tally = incidents.sweep.tally(cutoffs)
    return DelayTrade(
        cutoffs=cutoffs,
        thresholds=np.array([_threshold(incidents.sweep, highs, float(cutoff)) for cutoff in cutoffs], float),
        false_alarms=tally.fp.astype(float),
        detected=detected,
        in_time=tally.tp.astype(np.int64),
        median_delay=median_delay,
    )


def _choose_cutoffs(sweep: Sweep, highs: Floats) -> Floats:
    """Half are spread by rank, and half by the order of magnitude of the false alarms, as a plot shows them."""
    cutoffs: Floats = highs[sweep.is_reachable(highs) & ~sweep.direction.is_strictest(highs)]
    if len(cutoffs) <= MOST_POINTS:
        return cutoffs
    last = len(cutoffs) - 1
    indexes = np.linspace(0, last, MOST_POINTS - MOST_POINTS // 2).round().astype(np.int64)
    negatives = sweep.negatives.score
    if len(negatives):
        false_alarms = np.geomspace(1, len(negatives), MOST_POINTS // 2).round().astype(np.int64)
        just_stricter = np.searchsorted(cutoffs, negatives[-false_alarms], "right")
        indexes = np.concatenate([indexes, np.minimum(just_stricter, last)])
    return cutoffs[np.unique(indexes)]


def _threshold(sweep: Sweep, highs: Floats, cutoff: float) -> Threshold:
    """As `Sweep.threshold`, but a strict one must also stay above the highs that this cutoff leaves out."""
    highs_left_out = int(np.searchsorted(highs, sweep.dtype.type(cutoff)))
    if not sweep.direction.strict or not highs_left_out:
        return sweep.threshold(cutoff)
    next_high = highs[highs_left_out - 1]
    next_case = sweep.highest_unflagged(cutoff)
    if next_case is None or next_case < next_high:
        return sweep.direction.as_written(next_high, sweep.dtype)
    return sweep.threshold(cutoff)
