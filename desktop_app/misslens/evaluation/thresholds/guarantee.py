"""Whether the cases at hand support a floor of recall or of precision on new data."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.rates import PRECISION, RECALL, Share
from misslens.evaluation.metrics.shares import Side, chance_of_less
from misslens.evaluation.metrics.significance import binomial_tails
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.settings import Settings

_MOST_CUTOFFS = 4000
"""Of more than this, only some are tried."""
_MULTIPLES_OF_THE_DATA = np.geomspace(1e-8, 1e8, 2000)
"""The sizes that are tried for the positives that a floor needs, about 2% apart."""


@dataclass(frozen=True)
class Guarantee:
    """What it takes to promise a floor on new data, with 95% confidence."""

    metric: str
    """The name of recall or of precision in the catalog."""
    floor: float
    cutoff: float | None = None
    """The one that supports the floor at the least price in the other metric; None when there is none."""
    supported: tuple[float, float] = (math.inf, -math.inf)
    """The loosest and the strictest of the cutoffs that do."""
    positives_needed: float | None = None
    """For recall: the fewest that could support it, if all were caught."""

    def holds_at(self, cutoff: float) -> bool:
        loosest, strictest = self.supported
        return loosest <= cutoff <= strictest


@visits_rows
def find_guarantee(sweep: Sweep, settings: Settings) -> Guarantee | None:
    """None when nothing is asked."""
    if settings.min_recall:
        return guarantee_recall(sweep, settings.min_recall)
    if settings.min_precision:
        return guarantee_precision(sweep, settings.min_precision)
    return None


def guarantee_recall(sweep: Sweep, floor: float) -> Guarantee:
    """Recall only grows as the cutoff falls, so to search among the cutoffs costs no confidence."""
    if floor == 1:
        return Guarantee("recall", floor, positives_needed=math.inf)
    candidates = sweep.candidates
    cutoffs = candidates.cutoff[candidates.tp >= floor * sweep.positives.total]
    cutoffs = cutoffs[_thinned(len(cutoffs))]
    needed = _positives_needed(sweep, floor)
    supporting = cutoffs[_p_values(sweep, RECALL, cutoffs, floor) <= ALPHA]
    if not len(supporting):
        return Guarantee("recall", floor, positives_needed=needed)
    cutoff = float(supporting[0])
    return Guarantee("recall", floor, cutoff, (-math.inf, cutoff), needed)


def _positives_needed(sweep: Sweep, floor: float) -> float:
    """Under clusters or weights, of positives that are clustered and weighted as these are."""
    spread = sweep.cell_spread(-np.inf)
    total = sweep.positives.total
    if RECALL.is_of_counts(spread) or not total:
        return _unbroken_run(floor, ALPHA)
    missed = RECALL.sides(sweep.counts(-np.inf), spread).others
    squares = sweep.spread(-np.inf).positives.whole
    caught = Side(total * _MULTIPLES_OF_THE_DATA, squares * _MULTIPLES_OF_THE_DATA)
    none_missed = missed._replace(total=0.0, squares=0.0)
    p_values = 2 * chance_of_less(floor, caught, none_missed, is_clustered=spread.is_clustered)
    return math.ceil(float(caught.total[p_values <= ALPHA].min(initial=caught.total[-1])))


def guarantee_precision(sweep: Sweep, floor: float) -> Guarantee:
    """Precision can rise and fall, so each cutoff needs its own test.

    Tests in a fixed order, up to the first that fails, need no correction for their number. The strictest cutoffs have
    too few alerts to pass, so there is a start at each doubling of the alerts, and the starts share the 5%.
    """
    if floor == 1:
        return Guarantee("precision", floor)
    cutoffs = _cutoffs_within_reach(sweep, floor)
    p_values = _p_values(sweep, PRECISION, cutoffs, floor)
    starts = _starts(sweep, cutoffs, floor)
    passes = np.append(p_values <= ALPHA / max(len(starts), 1), False)
    passing_starts = starts[passes[starts]]
    if not len(passing_starts):
        return Guarantee("precision", floor)
    last_start = passing_starts[-1]
    loosest = cutoffs[last_start + np.argmin(passes[last_start:]) - 1]
    # False alarms below the last positive that is caught buy nothing.
    candidates = sweep.candidates.cutoff
    cutoff = float(candidates[candidates >= loosest][-1])
    unflagged = sweep.highest_unflagged(loosest)
    flagging_the_same = -math.inf if unflagged is None else math.nextafter(unflagged, math.inf)
    return Guarantee("precision", floor, cutoff, (flagging_the_same, max(cutoff, float(cutoffs[last_start]))))


def _cutoffs_within_reach(sweep: Sweep, floor: float) -> Floats:
    """The scores of both classes, strictest first, until even all the positives could not make up for the others."""
    negatives = sweep.negatives
    most_false_alarms = sweep.positives.total * (1 - floor) / floor
    positions = range(len(negatives.score))
    lowest = bisect_left(positions, True, key=lambda position: negatives.weight_from(position) <= most_false_alarms)
    scores = np.concatenate([sweep.positives.score, negatives.score[lowest:]])
    if lowest:
        scores = scores[scores > negatives.score[lowest - 1]]
    cutoffs: Floats = np.unique(scores[sweep.is_reachable(scores)])[::-1]
    return cutoffs[_thinned(len(cutoffs))]


def _starts(sweep: Sweep, cutoffs: Floats, floor: float) -> Ints:
    """The first has just enough alerts to pass, if all are true. No label has a say in where the others lie."""
    if sweep.cases.is_sample:
        alerts = sum(len(ranked.score) - ranked.position(cutoffs) for ranked in sweep.classes)
    else:
        alerts = sweep.tally(cutoffs).all_counts.alerts
    most_alerts = np.max(alerts, initial=1)
    count = 1
    while _unbroken_run(floor, ALPHA / (count + 1)) * 2**count <= most_alerts:
        count += 1
    starts: Ints = np.searchsorted(alerts, _unbroken_run(floor, ALPHA / count) * 2 ** np.arange(count))
    return starts


def _unbroken_run(rate: float, chance: float) -> int:
    """The fewest hits in a row that this rate gives with no more than this chance."""
    return math.ceil(math.log(chance) / math.log(rate))


def _thinned(count: int) -> Ints:
    """The first of so many positions, and ever fewer of the later ones."""
    if count <= _MOST_CUTOFFS:
        return np.arange(count)
    positions: Ints = np.unique(np.rint(np.geomspace(1, count, 4 * _MOST_CUTOFFS)).astype(np.int64)) - 1
    return positions


def _p_values(sweep: Sweep, share: Share, cutoffs: Floats, floor: float) -> Numbers:
    """Of the share's being below the floor. They are exact for counts, and else doubled, for being approximate."""
    counts = sweep.tally(cutoffs).all_counts
    spread = sweep.cell_spread(cutoffs)
    if share.is_of_counts(spread):
        return binomial_tails(*share.fraction(counts), floor).at_least
    return 2 * chance_of_less(floor, *share.sides(counts, spread), is_clustered=spread.is_clustered)
