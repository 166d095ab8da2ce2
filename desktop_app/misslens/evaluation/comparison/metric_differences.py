"""Intervals of the differences in the matrix's metrics, for two detectors on the same cases.

A case is in one of eight *joint cells*, by its class and the two decisions. Every metric's difference is a smooth
function of those eight totals, so one table of their products over the clusters gives the variance of each.
"""

from collections.abc import Mapping

import numpy as np

from misslens.core.arrays import Floats, Mask, safe_divide
from misslens.core.row_work import visits_rows
from misslens.evaluation.comparison.chance import Scatter, effective_clusters, t_interval, within
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.counts import Counts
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
    totals = np.bincount(cell, cases.weight, _CELLS).astype(float)
    products = _products(cases, cell, totals)
    one_more = _one_more(first, totals, products)
    steps = _RELATIVE_STEP * np.maximum(totals, 1)
    clusters = effective_clusters(first)
    differences = {}
    for name, spec in specs.items():
        value = _difference(spec.count_formula, totals)
        if not np.isfinite(value):
            continue
        slopes = (_difference(spec.count_formula, totals + np.diag(steps)) - value) / steps
        unseen = np.nan_to_num(_difference(spec.count_formula, totals + one_more) - value)
        variance = max(slopes @ products @ slopes, 0) + unseen @ unseen
        difference = t_interval(float(value), Scatter(float(variance)), clusters, _METHOD)
        differences[name] = within(difference, _WIDEST[spec.style])
    return differences


def _one_more(sweep: Sweep, totals: Floats, products: Floats) -> Floats:
    """A row for each way in which the two can differ, with what one more cluster would add to the joint cells.

    They can differ on all the positives of a cluster. Its negatives are too many, so those go by the gaps seen.
    """
    sizes = np.fmax(safe_divide(products.diagonal(), totals), 1)
    sizes[_IS_POSITIVE] = sweep.positives.weight_squares(0).largest
    if sweep.cases.cluster is None:
        sizes[~_IS_POSITIVE] = sweep.negatives.weight_squares(0).largest
    return np.diag(sizes)[_BY_FIRST != _BY_SECOND]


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


def _products(cases: Cases, cell: np.ndarray, totals: Floats) -> Floats:
    """For each two joint cells, the sum over the clusters of the product of their totals."""
    if cases.cluster is None:
        if cases.is_sample and cases.weight is not None:
            return np.diag(np.bincount(cell, cases.weight**2, _CELLS))
        return np.diag(totals)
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
    return products
