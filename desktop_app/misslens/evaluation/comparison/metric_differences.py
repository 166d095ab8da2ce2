"""Intervals of the differences in the matrix's metrics, for two detectors on the same cases.

A case is in one of eight *joint cells*, by its class and the two decisions. Every metric's difference is a smooth
function of those eight totals, so one table of their products over the clusters gives the variance of each.
"""

from collections.abc import Mapping

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, sum_by
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.scatter import Scatter, effective_clusters, one_more_of, t_interval
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.interval_arithmetic import within
from misslens.evaluation.metrics.spec import CountFormula, Metric, MetricSpec, Style
from misslens.evaluation.thresholds.sweep import Sweep

_METHOD = "the delta method on the same cases, with one more case on which the two differ"
_SHAPE = (2, 2, 2)
"""Whether a case is positive, whether the first flags it, and whether the second does."""
_CELLS = 8
_IS_POSITIVE, _BY_FIRST, _BY_SECOND = np.indices(_SHAPE).reshape(3, _CELLS).astype(bool)
_RELATIVE_STEP = 1e-6
_WIDEST = {Style.PERCENT: 1.0, Style.COEFFICIENT: 2.0, Style.RATIO: np.inf}


@visits_rows
def metric_differences(
    first: Sweep, first_flags: Mask, second_flags: Mask, specs: Mapping[str, MetricSpec]
) -> dict[str, Metric]:
    """The second's figure less the first's, for each of `specs` that both have."""
    cases = first.cases
    cell = 4 * cases.positive.view(np.uint8) + 2 * first_flags.view(np.uint8) + second_flags.view(np.uint8)
    totals = sum_by(cell, cases.weight, _CELLS)
    products, largest = _spread(first, cell, totals)
    # The two could differ on all the positives of a cluster. Its negatives are too many, so they go by the gaps seen.
    largest[_IS_POSITIVE] = one_more_of(first.positives, first)
    one_more = np.diag(np.maximum(largest, 1))[_BY_FIRST != _BY_SECOND]
    steps = _RELATIVE_STEP * np.maximum(totals, 1)
    clusters = effective_clusters(first)
    differences = {}
    for name, spec in specs.items():
        value = _difference(spec.count_formula, totals)
        if not np.isfinite(value):
            continue
        slopes = (_difference(spec.count_formula, totals + np.diag(steps)) - value) / steps
        unseen = np.nan_to_num(_difference(spec.count_formula, totals + one_more) - value)
        scatter = Scatter(max(float(slopes @ products @ slopes), 0), one_more=float(np.linalg.norm(unseen)))
        difference = t_interval(float(value), scatter, clusters, _METHOD)
        differences[name] = within(difference, _WIDEST[spec.style])
    return differences


def _difference(formula: CountFormula, totals: Floats) -> Floats:
    """The joint cells are along the last axis."""

    def value(is_flagged: Mask) -> Floats:
        cells = (
            _IS_POSITIVE & is_flagged,
            ~_IS_POSITIVE & is_flagged,
            _IS_POSITIVE & ~is_flagged,
            ~_IS_POSITIVE & ~is_flagged,
        )
        return formula.values(Counts(*(totals[..., members].sum(axis=-1) for members in cells)))

    with np.errstate(invalid="ignore"):
        return value(_BY_SECOND) - value(_BY_FIRST)


def _spread(sweep: Sweep, cell: Ints, totals: Floats) -> tuple[Floats, Floats]:
    """For each two joint cells, the sum of the products of the clusters' totals; and for each, the largest total."""
    cases = sweep.cases
    if cases.cluster is None:
        squares = totals
        if cases.is_sample and cases.weight is not None:
            squares = sum_by(cell, cases.weight**2, _CELLS)
        return np.diag(squares), np.full(_CELLS, float(sweep.negatives.weight_squares(0).largest))
    # Most clusters have only negatives that neither flags, and need no row of eight.
    is_notable = cell > 0
    ignored = np.bincount(cases.cluster, ~is_notable if cases.weight is None else cases.weight * ~is_notable)
    notable = np.flatnonzero(is_notable)
    numbers, row = np.unique(cases.cluster[notable], return_inverse=True)
    by_cluster = np.bincount(row * _CELLS + cell[notable], cases.weights(notable), len(numbers) * _CELLS)
    table = by_cluster.astype(float).reshape(-1, _CELLS)
    table[:, 0] = ignored[numbers]
    products = table.T @ table
    products[0, 0] = ignored @ ignored
    return products, table.max(axis=0, initial=0)
