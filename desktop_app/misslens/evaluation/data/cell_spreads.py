"""The spread of the cells at every cutoff, for cases that come in clusters or are a sample."""

from typing import Any, NamedTuple

import numpy as np

from misslens.core.arrays import Floats, first_at_least, safe_divide, totals_from
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.sorting import GroupCodes, cluster_keys, select_by_group, sort_with_selection
from misslens.evaluation.data.spread import Clustering, Spread


class CellSpreads:
    """What a `CellSpread` needs beyond the squares of each class."""

    @visits_rows
    def __init__(self, cases: Cases, grouped_by: GroupCodes | None, classes_stand_alone: tuple[bool, bool]) -> None:
        self._classes_stand_alone = classes_stand_alone
        self._mixed = None if cases.cluster is None else _MixedClusters(cases, grouped_by)
        self._weights = None
        if cases.is_sample and cases.weight is not None:
            self._weights = _SamplingWeights(cases, cases.weight, grouped_by)

    def at(self, cutoff: Any, counts: Counts, spread: Spread) -> CellSpread:
        if all(self._classes_stand_alone) and (self._mixed is None or self._mixed.is_empty):
            return CellSpread()
        across = _Across() if self._mixed is None else self._mixed.at(cutoff)
        return CellSpread(
            products=_cell_products(spread, across),
            case_weights=None if self._weights is None else self._weights.of_one_more(counts, spread),
            is_clustered=self._mixed is not None,
            positives_stand_alone=self._classes_stand_alone[0],
            negatives_stand_alone=self._classes_stand_alone[1],
        )


class _Across(NamedTuple):
    """The sums over the clusters of a total of their positives times a total of their negatives."""

    tp_fp: Any = 0.0
    tp_tn: Any = 0.0
    fn_fp: Any = 0.0
    fn_tn: Any = 0.0


def _cell_products(spread: Spread, across: _Across) -> Floats:
    positives = spread.positives
    negatives = spread.negatives
    entries = np.broadcast_arrays(
        *(positives.flagged, across.tp_fp, positives.products, across.tp_tn),
        *(across.tp_fp, negatives.flagged, across.fn_fp, negatives.products),
        *(positives.products, across.fn_fp, positives.unflagged, across.fn_tn),
        *(across.tp_tn, negatives.products, across.fn_tn, negatives.unflagged),
    )
    return np.array(entries, float).reshape(4, 4, *entries[0].shape)


class _MixedClusters:
    """The cases of the clusters that have both classes, ranked together, with running sums of their products."""

    @visits_rows
    def __init__(self, cases: Cases, grouped_by: GroupCodes | None) -> None:
        assert cases.cluster is not None
        size = np.bincount(cases.cluster)
        positives = np.bincount(cases.cluster[cases.positive], minlength=len(size))
        members = ((positives > 0) & (positives < size))[cases.cluster]
        is_unscored = np.isnan(cases.score)
        unscored = np.flatnonzero(members & is_unscored)
        selection, self._bounds = select_by_group(members & ~is_unscored, grouped_by)
        self._score = cases.score[selection]
        ranked = sort_with_selection(self._score, selection, self._bounds)

        ordered = np.concatenate([unscored, ranked])
        clustering = Clustering.by(cluster_keys(cases.cluster, ordered, grouped_by))
        weight = cases.weights(ordered)
        positive = weight * cases.positive[ordered]
        negative = weight - positive
        all_positive, following_positive = clustering.totals(positive)
        all_negative, following_negative = clustering.totals(negative)
        scored = slice(len(unscored), None)
        both_flagged = positive * following_negative + negative * following_positive
        self._tp_fp_from = totals_from(both_flagged[scored], self._bounds)
        self._tp_negatives_from = totals_from((positive * all_negative)[scored], self._bounds)
        self._fp_positives_from = totals_from((negative * all_positive)[scored], self._bounds)
        groups = np.zeros_like(ordered) if grouped_by is None else grouped_by.codes[ordered]
        self._whole = np.bincount(groups, positive * all_negative, len(self._bounds) - 1)
        self._is_grouped = grouped_by is not None

    @property
    def is_empty(self) -> bool:
        return not self._whole.any()

    def at(self, cutoff: Any) -> _Across:
        cutoff = np.asarray(cutoff, self._score.dtype)
        group: Any = 0
        if self._is_grouped:
            group = np.arange(len(self._whole))
            place = first_at_least(self._score, self._bounds[:-1], self._bounds[1:], cutoff) + group
        else:
            place = np.searchsorted(self._score, cutoff)
        tp_fp = self._tp_fp_from[place]
        tp_tn = np.maximum(self._tp_negatives_from[place] - tp_fp, 0)
        fn_fp = np.maximum(self._fp_positives_from[place] - tp_fp, 0)
        return _Across(tp_fp, tp_tn, fn_fp, np.maximum(self._whole[group] - tp_fp - tp_tn - fn_fp, 0))


class _SamplingWeights:
    """What a case would weigh that the sample happened to leave out."""

    @visits_rows
    def __init__(self, cases: Cases, weight: Floats, grouped_by: GroupCodes | None) -> None:
        self._heaviest: Any = weight.max(initial=0)
        if grouped_by is not None:
            self._heaviest = np.zeros(grouped_by.groups)
            np.maximum.at(self._heaviest, grouped_by.codes, weight)
        self._heaviest_positive = _heaviest_possible_positive(cases, weight)

    def of_one_more(self, counts: Counts, spread: Spread) -> Floats:
        """For each cell. A class, or the alerts, may have been kept whole while the rest was thinned."""
        negative = self._typical(spread.negatives.whole, counts.negatives, otherwise=self._heaviest)
        false_alarm = self._typical(spread.negatives.flagged, counts.fp, otherwise=negative)
        miss = np.minimum(self._heaviest_positive, self._heaviest)
        caught = np.maximum(self._typical(spread.positives.flagged, counts.tp, otherwise=0), false_alarm)
        return np.array(np.broadcast_arrays(np.minimum(caught, miss), false_alarm, miss, negative))

    def _typical(self, squares: Any, total: Any, otherwise: Any) -> Any:
        return np.where(total > 0, np.minimum(safe_divide(squares, total), self._heaviest), otherwise)


def _heaviest_possible_positive(cases: Cases, weight: Floats) -> float:
    """Where the scores below every positive's were sampled more thinly, a heavier one could hide among them."""
    is_positive = cases.positive & (weight > 0)
    is_negative = ~cases.positive & (weight > 0)
    if not is_positive.any() or not is_negative.any():
        return float(weight.max(initial=0))
    score = np.where(np.isnan(cases.score), -np.inf, cases.score)
    is_among_positives = is_negative & (score >= min(score[is_positive].min(), score[is_negative].max()))
    thinning = weight[is_negative].max() / weight[is_among_positives].max()
    return float(weight[is_positive].max() * thinning)
