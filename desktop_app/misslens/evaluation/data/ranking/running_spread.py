"""The spread of the cells at every cutoff, for cases that come in clusters or are a sample."""

from typing import Any

import numpy as np

from misslens.core.arrays import Floats, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.ranking.across_classes import Across, RunningAcross
from misslens.evaluation.data.ranking.rank_order import RankOrder
from misslens.evaluation.data.sorting import GroupCodes
from misslens.evaluation.data.spread import Spread


class RunningSpread:
    """What a `CellSpread` needs beyond the squares of each class."""

    @visits_rows
    def __init__(
        self,
        cases: Cases,
        grouped_by: GroupCodes | None,
        positives: RankOrder,
        negatives: RankOrder,
    ) -> None:
        self._positives_stand_alone = positives.are_counts
        self._negatives_stand_alone = negatives.are_counts
        self._is_clustered = cases.cluster is not None
        self._across = RunningAcross.of(positives, negatives) if self._is_clustered else None
        self._group: Any = 0 if grouped_by is None else np.arange(grouped_by.groups)
        self._weights = None
        if cases.is_sample and cases.weight is not None:
            self._weights = _SamplingWeights(cases, cases.weight, grouped_by)

    def at(self, first_caught: Any, first_false_alarm: Any, counts: Counts, spread: Spread) -> CellSpread:
        if self._positives_stand_alone and self._negatives_stand_alone and self._across is None:
            return CellSpread()
        across = Across() if self._across is None else self._across.at(first_caught, first_false_alarm, self._group)
        return CellSpread(
            products=_cell_products(spread, across),
            case_weights=None if self._weights is None else self._weights.of_one_more(counts, spread),
            is_clustered=self._is_clustered,
            positives_stand_alone=self._positives_stand_alone,
            negatives_stand_alone=self._negatives_stand_alone,
        )


def _cell_products(spread: Spread, across: Across) -> Floats:
    positives = spread.positives
    negatives = spread.negatives
    entries = np.broadcast_arrays(
        *(positives.flagged, across.tp_fp, positives.products, across.tp_tn),
        *(across.tp_fp, negatives.flagged, across.fn_fp, negatives.products),
        *(positives.products, across.fn_fp, positives.unflagged, across.fn_tn),
        *(across.tp_tn, negatives.products, across.fn_tn, negatives.unflagged),
    )
    return np.array(entries, float).reshape(4, 4, *entries[0].shape)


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
