"""What the errors of a workload like this one cost in the long run: a cost's interval."""

from dataclasses import replace
from functools import reduce

import numpy as np

from misslens.core.formatting import format_count
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.tally import Numbers, Tally
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.quantiles import t_widening
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.metrics.totals import Total, total_interval
from misslens.evaluation.thresholds.cost import Cost, CostModel
from misslens.evaluation.thresholds.cost_parts import cost_parts, overload_scale, stake_of
from misslens.evaluation.thresholds.sweep import Sweep

_METHOD = "Fay-Feuer gamma interval"
_FEWEST_AMOUNTS = 10
ROUGH_BELOW_CLUSTERS = 4
"""Both by Kish's count. Fewer say too little of how large the next could be, and the interval is marked rough."""
_DIP = 1.75
"""Set by simulation: with less, the interval at the cheapest threshold covers under 94%."""


def cost_at(sweep: Sweep, tally: Tally, cost_model: CostModel) -> Cost:
    """Of one tally of the sweep, with its interval."""
    return _with_interval(cost_model.cost(tally), sweep, cost_parts(sweep, tally, cost_model, stake_of(sweep).unseen))


def cost_band(sweep: Sweep, tally: Tally, cost_model: CostModel) -> Interval:
    """The same interval at each cutoff of a tally of arrays."""
    return _interval_of_parts(sweep, cost_parts(sweep, tally, cost_model, stake_of(sweep).unseen))


def cost_after_corrections(
    sweep: Sweep, tally: Tally, cost_model: CostModel, corrected: Cost, squares: float, dearest_found: float
) -> Cost:
    """`tally` is before the corrections, and `squares` what they add to the sum of the cases' squared costs.

    One more miss could be as dear as the dearest positive that they found.
    """
    parts = cost_parts(sweep, tally, cost_model, max(stake_of(sweep).unseen, dearest_found))
    change = corrected.total - sum(part.value for part in parts)
    if sweep.cluster_count is not None and change > 0:
        # The new errors may share their clusters.
        squares = max(squares, change * min(change, max(part.one_more for part in parts)))
    return _with_interval(corrected, sweep, [*parts, Total(change, squares, 0.0)])


def cost_of_counts(counts: Counts, cost_model: CostModel, *, are_independent: bool = True) -> Cost | None:
    """As `CostModel.typed_cost`. Only whole numbers of independent cases give an interval."""
    cost = cost_model.typed_cost(counts)
    are_whole = all(float(cell).is_integer() for cell in counts.cells)
    if cost is None or not (are_independent and are_whole and counts.total):
        return cost
    tally = Tally(None, *counts.cells, false_alarm_amount=counts.fp, miss_amount=counts.fn)
    alerts = counts.fp
    price = cost_model.false_alarm * overload_scale(tally, counts.fp, cost_model)
    if cost_model.reviews_all:
        alerts = counts.alerts
        price = cost_model.review
    variance = cost_model.miss**2 * counts.fn + price**2 * alerts - cost.total**2 / counts.total
    total = float(cost.total)
    interval = total_interval(Total(total, _possible_variance(variance, total), max(cost_model.miss, price)))
    return replace(cost, expected=Metric(cost.total, method=_METHOD).with_interval(interval))


def why_rough(sweep: Sweep) -> str | None:
    """Why the cases may say too little of what the errors can cost."""
    stake = stake_of(sweep)
    if sweep.cluster_count is not None and sweep.cluster_count < ROUGH_BELOW_CLUSTERS:
        return f"the cases form only {format_count(sweep.cluster_count, 'cluster')}"
    if stake.has_own_costs and stake.equal_clusters < _FEWEST_AMOUNTS:
        if not stake.equal_clusters:
            return "no positive shows what a miss can cost"
        return "a few positives hold most of what is at stake, and larger ones may come"
    stand_alone = stake.equal_clusters > 0 and sweep.positives.are_counts
    if sweep.cluster_count is not None and stake.equal_clusters < ROUGH_BELOW_CLUSTERS and not stand_alone:
        return "very few clusters have positives"
    return None


def _with_interval(cost: Cost, sweep: Sweep, parts: list[Total]) -> Cost:
    if not sweep.positives.total + sweep.negatives.total:
        return cost
    method = _METHOD if sweep.cluster_count is None else f"{_METHOD}, by cluster"
    expected = Metric(cost.total, method=method, caveat=why_rough(sweep))
    return replace(cost, expected=expected.with_interval(_interval_of_parts(sweep, parts)))


def _interval_of_parts(sweep: Sweep, parts: list[Total]) -> Interval:
    total = sum(part.value for part in parts)
    one_more = reduce(np.maximum, [part.one_more for part in parts])
    variance = _possible_variance(_variance(sweep, parts, total), total)
    # Whoever sets a threshold sees the costs, and a dip of chance draws them. Its depth grows as a cube root.
    dip = _DIP * np.cbrt(variance * (variance / np.where(total > 0, total, 1.0)))
    return total_interval(Total(total, variance, one_more), raised_by=np.maximum(dip - one_more, 0))


def _variance(sweep: Sweep, parts: list[Total], total: Numbers) -> Numbers:
    """The number of clusters is given, so what they all cost alike does not vary. That of sampled cases is not."""
    clusters = sweep.cluster_count
    if clusters is None:
        squares = sum(part.squares for part in parts)
        if sweep.cases.is_sample:
            return squares
        return squares - total**2 / max(sweep.positives.total + sweep.negatives.total, 1)
    # One cluster can have errors of each kind. Deviations add up when they go together, which is the worst case.
    uncentred = sum(np.sqrt(np.maximum(part.squares, 0)) for part in parts) ** 2
    if clusters < ROUGH_BELOW_CLUSTERS:
        return uncentred
    deviation = sum(np.sqrt(np.maximum(part.squares - part.value**2 / clusters, 0)) for part in parts)
    widening = clusters / (clusters - 1) * t_widening(clusters - 1)
    return np.minimum(widening * deviation**2, uncentred)


def _possible_variance(variance: Numbers, total: Numbers) -> Numbers:
    """No sum of amounts varies more than one amount of its size."""
    return np.minimum(np.maximum(variance, 0.0), np.square(total, dtype=float))
