"""How far the detector's own scores have moved between two runs, whatever the threshold."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import ROUNDING, Floats, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.metrics.quantiles import t_widening
from misslens.evaluation.slices.distributions import likelihood_ratio
from misslens.evaluation.splits.split import Split

NOTABLE_INDEX = 0.1
"""Below this, a population stability index is by convention no shift."""
_LEVEL = 0.003
"""For each of the three tests, so 1% in all."""
_FEWEST_CLUSTERS = 3
"""Fewer say nothing of how alike their cases are, and each counts as one."""
_BAND_COUNT = 10
_CASES_ADDED_TO_A_BAND = 0.5
"""So that a band which one run leaves empty does not make the index infinite."""
_CURVE_POINTS = 100


class ScoreRange(NamedTuple):
    """The lowest and the highest score."""

    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low


@dataclass(frozen=True, eq=False)
class ScoreShift:
    """The scores of one class, or of all the rows that have one, in both runs. Scores are oriented."""

    index: float
    """The population stability index, on the earlier run's deciles."""
    is_notable: bool
    """Whether the index is large, and more than chance would give with so many cases."""
    median_before: float
    median_now: float
    range_before: ScoreRange
    range_now: ScoreRange
    scores: Floats
    """Ascending, and spread over both runs."""
    reaching_before: Floats
    reaching_now: Floats
    """The share of the cases at or past each of `scores`."""

    @property
    def largest_gap(self) -> float:
        """Between the two shares. It is positive where the scores have become more suspicious."""
        gaps = self.reaching_now - self.reaching_before
        return float(gaps[np.argmax(np.abs(gaps))])


class _Scores:
    """Some ranked scores, taken together."""

    def __init__(self, rankings: list[RankedScores], design_effect: float) -> None:
        self._rankings = rankings
        self.total = float(sum(ranked.weight_from(0) for ranked in rankings))
        self.size = self.total / design_effect
        """How many independent cases they are worth as evidence."""

    def share_reaching(self, scores: Floats) -> Floats:
        return safe_divide(sum(ranked.weight_from(ranked.position(scores)) for ranked in self._rankings), self.total)

    def shares_in_bands(self, edges: Floats) -> Floats:
        """A band ends with its edge, and one more lies beyond the last."""
        shares: Floats = np.diff([0, *map(self._share_up_to, edges), 1])
        return shares

    def quantile(self, share: float) -> float:
        """The lowest score that this share of the cases does not exceed."""
        reached = []
        for ranked in self._rankings:
            place = bisect_left(ranked.score, share - ROUNDING, key=self._share_up_to)
            reached += ranked.score[place : place + 1].tolist()
        return float(min(reached))

    def _share_up_to(self, score: float) -> float:
        above = sum(ranked.weight_from(ranked.position(score, "right")) for ranked in self._rankings)
        return float(1 - above / self.total)

    def spread(self) -> Floats:
        """Scores from the lowest to the highest, closer together among the most suspicious."""
        from_top = np.append(np.linspace(0, 1, _CURVE_POINTS), np.geomspace(1e-5, 1, _CURVE_POINTS))
        scored = [ranked.score for ranked in self._rankings if len(ranked.score)]
        return np.concatenate([score[((1 - from_top) * (len(score) - 1)).astype(int)] for score in scored])


@visits_rows
def measure_shifts(before: Split, now: Split) -> dict[str, ScoreShift]:
    """By row, for "all", "positives" and "negatives". One that either run has no score of is left out."""
    if now.detector.by_rank:
        # Every run has the same ranks.
        return {}
    if before.dataset.has_steps or now.dataset.has_steps:
        # An engine has grouped the scores, and one run's deciles would split the other's steps.
        return {}
    earlier_scores = _scores_by_class(before.bare)
    shifts = {}
    for name, scores in _scores_by_class(now.bare).items():
        if scores.total and earlier_scores[name].total:
            shifts[name] = _measure_shift(earlier_scores[name], scores)
    return shifts


def _scores_by_class(split: Split) -> dict[str, _Scores]:
    sweep = split.row_sweep
    of_positives, of_negatives = map(_design_effect, sweep.classes)
    return {
        "all": _Scores([*sweep.classes, split.unlabelled], max(of_positives, of_negatives)),
        "positives": _Scores([sweep.positives], of_positives),
        "negatives": _Scores([sweep.negatives], of_negatives),
    }


def _design_effect(ranked: RankedScores) -> float:
    """How much more the share past a decile varies than it would among so many independent cases."""
    if ranked.are_counts or not len(ranked.score):
        return 1
    positions = ranked.position(ranked.score[np.arange(1, _BAND_COUNT) * len(ranked.score) // _BAND_COUNT])
    squares = ranked.weight_squares(positions)
    of_whole_clusters = float(squares.whole / ranked.total)
    clusters = ranked.total / of_whole_clusters
    share = ranked.weight_from(positions) / ranked.total
    as_independent = float(np.sum(ranked.total * share * (1 - share)))
    if clusters < _FEWEST_CLUSTERS or not as_independent:
        return of_whole_clusters
    rest = 1 - share
    variance = np.sum(rest**2 * squares.flagged - 2 * share * rest * squares.products + share**2 * squares.unflagged)
    allowance = clusters / (clusters - 1) * t_widening(clusters - 1)
    return float(np.clip(allowance * variance / as_independent, min(1, of_whole_clusters), of_whole_clusters))


def _measure_shift(before: _Scores, now: _Scores) -> ScoreShift:
    from scipy.special import chdtrc

    deciles = np.unique([before.quantile(band / _BAND_COUNT) for band in range(1, _BAND_COUNT)])
    counts = np.array([scores.size * scores.shares_in_bands(deciles) for scores in (before, now)])
    counts = counts[:, counts.sum(axis=0) > 0]
    filled = np.where(counts > 0, counts, _CASES_ADDED_TO_A_BAND)
    earlier_shares, shares = filled / filled.sum(axis=1, keepdims=True)
    index = float(np.sum((shares - earlier_shares) * np.log(shares / earlier_shares)))
    earlier_spread = before.spread()
    spread = now.spread()
    scores = np.unique(np.concatenate([earlier_spread, spread]).astype(float))
    return ScoreShift(
        index=index,
        is_notable=index >= NOTABLE_INDEX and bool(chdtrc(len(shares) - 1, likelihood_ratio(counts)) < _LEVEL),
        median_before=before.quantile(0.5),
        median_now=now.quantile(0.5),
        range_before=ScoreRange(float(earlier_spread.min()), float(earlier_spread.max())),
        range_now=ScoreRange(float(spread.min()), float(spread.max())),
        scores=scores,
        reaching_before=before.share_reaching(scores),
        reaching_now=now.share_reaching(scores),
    )
