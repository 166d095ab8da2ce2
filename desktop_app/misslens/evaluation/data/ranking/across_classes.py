"""How the positives and the negatives of the same clusters vary together, at every cutoff."""

from typing import Any, NamedTuple

import numpy as np

from misslens.core.arrays import Array, Floats, Ints, first_at_least, positions_up_to, sums_from, take_optional
from misslens.core.parallel import both
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.ranking.rank_order import RankOrder


class Across(NamedTuple):
    """The sums over the clusters of a total of their positives times a total of their negatives."""

    tp_fp: Any = 0.0
    tp_tn: Any = 0.0
    fn_fp: Any = 0.0
    fn_tn: Any = 0.0


class _Partners(NamedTuple):
    """The positives whose clusters have negatives, cluster after cluster and then by score."""

    members: Ints
    clusters: Ints
    """Numbered as in the negatives' clustering."""


class RunningAcross:
    """Running sums over the pairs of a positive and a negative in one cluster.

    Both of a pair are flagged once the lower is, so each pair is counted there. Of two that tie, that is the positive.
    """

    @visits_rows
    def __init__(self, positives: RankOrder, negatives: RankOrder, partners: _Partners) -> None:
        clustering = negatives.clustering
        start = clustering.bounds[partners.clusters]
        stop = clustering.bounds[partners.clusters + 1]
        first_higher = negatives.first_reaching(positives.members[partners.members])
        places = first_at_least(clustering.order, start, stop, first_higher)
        partner_weight = take_optional(positives.weight, partners.members)

        def spread_over_positives(of_partners: Array) -> Floats:
            products = np.zeros(len(positives.members))
            products[partners.members] = of_partners
            return positives.weighted(products)

        higher_negatives, all_negatives = _weights_up_to(stop, negatives, starts=(places, start))
        with_all = spread_over_positives(all_negatives)
        self._tp_higher_from = positives.totals_from(spread_over_positives(higher_negatives))
        self._tp_all_from = positives.totals_from(with_all)
        self._whole = np.bincount(positives.groups_of(positives.members), with_all, len(positives.bounds) - 1)

        def totals_of_negatives(arranged: Array) -> Array:
            return negatives.totals_from(negatives.weighted(clustering.restored(arranged)))

        positives_from = positions_up_to(len(places) + 1)[::-1] if partner_weight is None else sums_from(partner_weight)
        from_cluster = positives_from[np.searchsorted(partners.clusters, np.arange(len(clustering.bounds)))]

        def with_higher_positives() -> Array:
            higher = np.repeat(positives_from, np.diff(places, prepend=0, append=len(clustering.order)))
            higher -= clustering.repeated(from_cluster[1:])
            return totals_of_negatives(higher)

        def with_all_positives() -> Array:
            return totals_of_negatives(clustering.repeated(-np.diff(from_cluster)))

        self._fp_higher_from, self._fp_all_from = both(
            with_higher_positives, with_all_positives, rows=len(clustering.order)
        )

    @classmethod
    def of(cls, positives: RankOrder, negatives: RankOrder) -> "RunningAcross | None":
        """None when no cluster has both classes."""
        own = positives.clustering
        others = negatives.clustering.keys
        clusters = np.searchsorted(others, own.keys)
        is_mixed = own.repeated(np.append(others, -1)[clusters] == own.keys)
        if not is_mixed.any():
            return None
        return cls(positives, negatives, _Partners(own.order[is_mixed], own.repeated(clusters)[is_mixed]))

    def at(self, first_caught: Any, first_false_alarm: Any, group: Any) -> Across:
        """From each class's position. Without groups, the group is 0."""
        tp_fp = self._tp_higher_from[first_caught + group] + self._fp_higher_from[first_false_alarm + group]
        tp_tn = np.maximum(self._tp_all_from[first_caught + group] - tp_fp, 0)
        fn_fp = np.maximum(self._fp_all_from[first_false_alarm + group] - tp_fp, 0)
        return Across(tp_fp, tp_tn, fn_fp, np.maximum(self._whole[group] - tp_fp - tp_tn - fn_fp, 0))


def _weights_up_to(stop: Ints, cases: RankOrder, starts: tuple[Ints, Ints]) -> list[Array]:
    """For each of the `starts`: the weight of the cases from there up to `stop`, in the order of their clustering."""
    if cases.weight is None:
        return [stop - start for start in starts]
    weight_from = sums_from(cases.clustering.arranged(cases.weight))
    return [weight_from[start] - weight_from[stop] for start in starts]
