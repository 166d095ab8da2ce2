"""How detection delay and false alarms trade as the threshold moves."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from misslens.evaluation.arrays import Floats, Ints

if TYPE_CHECKING:
    from misslens.evaluation.incidents import Incidents

MOST_POINTS = 100


@dataclass(frozen=True, eq=False)
class DelayTrade:
    """Exact results at some of the thresholds, strictest first. Empty when no incident has a scored row."""

    levels: Floats
    thresholds: Floats
    """As the analyst writes them."""
    false_alarms: Floats
    """Quiet rows or windows that are flagged."""
    detected: Ints
    in_time: Ints
    median_delay: Floats
    """In seconds, among the detected incidents only. NaN without a time column."""

    def __len__(self) -> int:
        return len(self.levels)


def delay_trade(incidents: "Incidents", most: int = MOST_POINTS) -> DelayTrade:
    sweep, levels = incidents.basis.sweep, _levels(incidents, most)
    timed = incidents.episodes.dataset.times is not None
    detected, medians = np.zeros(len(levels), np.int64), np.full(len(levels), np.nan)
    for point, level in enumerate(levels):
        delays = incidents.delays(level)
        delays = delays[~np.isnan(delays)]
        detected[point] = len(delays)
        if timed:
            medians[point] = np.median(delays)
    tally = sweep.tally(levels)
    thresholds = np.array([incidents.threshold(float(level)) for level in levels], float)
    return DelayTrade(levels, thresholds, tally.fp.astype(float), detected, tally.tp.astype(np.int64), medians)


def _levels(incidents: "Incidents", most: int) -> Floats:
    """A first alert moves only at a record score; any other level just adds false alarms."""
    levels = incidents.distinct_records
    levels = levels[incidents.basis.sweep.reaches(levels)]
    if len(levels) > most:
        # Half are spread by rank, and half by the order of magnitude of the false alarms, as a plot shows them.
        negatives = incidents.basis.sweep.negatives.score
        places = [np.linspace(0, len(levels) - 1, most - most // 2).round().astype(np.int64)]
        if len(negatives):
            alarms = np.geomspace(1, len(negatives), most // 2).round().astype(np.int64)
            places.append(np.minimum(np.searchsorted(levels, negatives[-alarms], "right"), len(levels) - 1))
        levels = levels[np.unique(np.concatenate(places))]
    strictest_first: Floats = levels[::-1]
    return strictest_first
