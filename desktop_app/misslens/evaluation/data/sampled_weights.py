"""Tells the weights of a sample from counts of cases, by how their values are spread."""

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.counted_rows import CountedRows
from misslens.evaluation.data.thinned_rows import ThinnedRows

_LEAST_PROMINENCE = 5
"""How many times the rows of a weight must outnumber those of its neighbours, and one more."""


@visits_rows
def stratum_weights(weight: Floats, classes: tuple[Mask, ...], counted: CountedRows | None = None) -> list[float]:
    """The whole weights that seem to be one over a sampling rate, the commonest first. Empty if they seem counts."""
    looked_at = [weight[ThinnedRows.of(rows, counted).rows] for rows in classes]
    if any((of_class != np.floor(of_class)).any() for of_class in looked_at):
        # Fractions are a sample's beyond doubt, so there is nothing to ask.
        return []
    strata = [value for of_class in looked_at for value in _stratum_weights_of_class(of_class)]
    return list(dict.fromkeys(strata))


def _stratum_weights_of_class(weight: Floats) -> list[float]:
    """Counts vary by chance: where many rows count 7, others count 6 and 8. A sampling weight stands alone."""
    values, rows = np.unique(weight, return_counts=True)
    is_next = np.diff(values) == 1
    one_less = np.append(0, rows[:-1] * is_next)[: len(rows)]
    one_more = np.append(rows[1:] * is_next, 0)[: len(rows)]
    stands_alone = (values > 1) & (rows >= _LEAST_PROMINENCE * (one_less + one_more + 1))
    unseen_cases = np.maximum(values - 1, 0) * rows
    if 2 * unseen_cases[stands_alone].sum() <= unseen_cases.sum():
        return []
    commonest_first = np.argsort(-rows[stands_alone], kind="stable")
    return [float(value) for value in values[stands_alone][commonest_first]]
