"""Whether scores that are probabilities mean what they say."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Floats, Ints, safe_divide, sum_by, take_optional
from misslens.core.parallel import take
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counted_rows import CountedRows
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.shares import Side, share_interval
from misslens.evaluation.thresholds.sweep import Sweep

_BIN_EDGES = [*np.arange(10) / 10, np.inf]


@dataclass(frozen=True, eq=False)
class Calibration:
    """The Brier score, and arrays with one element for each tenth of 0..1 that holds cases."""

    brier: float
    predicted: Floats
    """The mean probability."""
    positives: Floats
    cases: Floats
    interval: Interval
    """Of the share that is positive."""


@dataclass(frozen=True, eq=False)
class _BinnedClass:
    """One class's sums, by tenth."""

    ranked: RankedScores
    runs: list[slice]
    """Where each tenth lies among the ranked scores."""
    cases: Floats
    score_sums: Floats
    squared_error: float


@visits_rows
def measure_calibration(sweep: Sweep, counted: CountedRows | None = None) -> Calibration | None:
    """None unless the scores are probabilities of the positive class, and each is known to lie in one tenth."""
    if sweep.direction.lower or not sweep.holds_probabilities or sweep.finite_range is None:
        return None
    unknown = sweep.direction.unknown
    if unknown is not None and any(float(sweep.dtype.type(edge)) in unknown for edge in _BIN_EDGES):
        return None
    positives = _bin_class(sweep.positives, label=1)
    negatives = _bin_class(sweep.negatives, label=0)
    if unknown is not None and counted is not None:
        positives = _with_own_scores(positives, sweep.cases, counted, label=1)
        negatives = _with_own_scores(negatives, sweep.cases, counted, label=0)
    cases = positives.cases + negatives.cases
    mean_score = safe_divide(positives.score_sums + negatives.score_sums, cases)
    has_cases = cases > 0
    return Calibration(
        brier=float((positives.squared_error + negatives.squared_error) / cases.sum()),
        predicted=mean_score[has_cases],
        positives=positives.cases[has_cases],
        cases=cases[has_cases],
        interval=_intervals(sweep.cases, positives, negatives, np.flatnonzero(has_cases).tolist()),
    )


def _bin_class(ranked: RankedScores, label: int) -> _BinnedClass:
    bounds = ranked.position(_BIN_EDGES)
    runs = [slice(start, stop) for start, stop in pairwise(bounds)]
    score_sums = []
    squared_error = 0.0
    for run in runs:
        score = ranked.score[run].astype(float, copy=False)
        weight = 1.0 if ranked.weight is None else ranked.weight[run]
        score_sums.append(np.sum(score * weight))
        squared_error += np.sum((score - label) ** 2 * weight)
    return _BinnedClass(ranked, runs, -np.diff(ranked.weight_from(bounds)), np.array(score_sums), squared_error)


def _with_own_scores(binned: _BinnedClass, cases: Cases, counted: CountedRows, label: int) -> _BinnedClass:
    """The ranked scores are those of steps, but the engine has also added up the scores themselves."""
    members = np.flatnonzero((cases.positive == bool(label)) & ~np.isnan(cases.score))
    tenth = np.asarray(_BIN_EDGES, cases.score.dtype).searchsorted(cases.score[members], "right") - 1
    weight = cases.weights(members)
    mean = counted.mean_score[cases.rows(members)]
    mean_error = counted.mean_square[cases.rows(members)] - 2 * label * mean + label
    score_sums = sum_by(tenth, mean * weight, len(binned.runs))
    return replace(binned, score_sums=score_sums, squared_error=float(mean_error @ weight))


def _intervals(cases: Cases, positives: _BinnedClass, negatives: _BinnedClass, tenths: list[int]) -> Interval:
    if cases.are_counts:
        hits = positives.cases[tenths]
        others = negatives.cases[tenths]
        return share_interval(Side(hits, hits), Side(others, others))
    ends = [_interval_by_cluster(cases, positives, negatives, tenth) for tenth in tenths]
    return Interval(*np.array(ends).T)


def _interval_by_cluster(cases: Cases, positives: _BinnedClass, negatives: _BinnedClass, tenth: int) -> Interval:
    """Of one tenth. Without clusters, each case of a sample is one."""
    one_positive = 1.0
    one_negative = 1.0
    if cases.is_sample:
        one_positive = _weight_of_one_more(positives, negatives, tenth)
        one_negative = _weight_of_one_more(negatives, positives, tenth)
    # A tenth often has few cases. The beta then fits only if those of both classes weigh about 1.
    hits = _cluster_totals(cases, _members(positives, tenth)) / one_positive
    others = _cluster_totals(cases, _members(negatives, tenth)) / one_negative
    sides = (Side(hits.sum(), hits @ hits), Side(others.sum(), others @ others))
    shared = 0 if cases.cluster is None else min(len(hits), len(others))
    products = hits[:shared] @ others[:shared]
    ends = np.array(share_interval(*sides, products, is_clustered=cases.cluster is not None))
    return Interval(*(ends * one_positive / (ends * one_positive + (1 - ends) * one_negative)))


def _cluster_totals(cases: Cases, members: Ints) -> Floats:
    """By the clusters' numbers, up to the highest that a member has."""
    if cases.cluster is None:
        return cases.weights(members)
    return sum_by(take(cases.cluster, members), take_optional(cases.weight, members))


def _members(binned: _BinnedClass, tenth: int) -> Ints:
    members = binned.ranked.members
    assert members is not None
    unscored = len(members) - len(binned.ranked.score)
    return members[unscored:][binned.runs[tenth]]


def _weight_of_one_more(own: _BinnedClass, other: _BinnedClass, tenth: int) -> float:
    """As much as the heaviest of its class in this tenth, or as the other class's weights there suggest."""
    own_weight = own.ranked.weight
    other_weight = other.ranked.weight
    assert own_weight is not None
    assert other_weight is not None
    heaviest = own_weight[own.runs[tenth]].max(initial=0)
    heaviest_other = other_weight[other.runs[tenth]].max(initial=0)
    if len(own_weight) and len(other_weight):
        heaviest_other *= own_weight.min() / other_weight.min()
    return float(max(heaviest, heaviest_other))
