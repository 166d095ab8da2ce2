"""Tells the weights of a sample from counts of cases, by how their values are spread."""

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.row_work import visits_rows

_MOST_ROWS_LOOKED_AT = 100_000
_LEAST_PROMINENCE = 5
"""How many times the rows of a weight must outnumber those of its neighbours, and one more."""


@visits_rows
def stratum_weights(weight: Floats, classes: tuple[Mask, ...]) -> list[float]:
    """The whole weights that seem to be one over a sampling rate, the commonest first. Empty if they seem counts."""
    found = [value for rows in classes for value in _stratum_weights_of_class(weight[rows])]
    return list(dict.fromkeys(found))


def _stratum_weights_of_class(weight: Floats) -> list[float]:
    """Counts vary by chance: where many rows count 7, others count 6 and 8. A sampling weight stands alone."""
    step = 1 + len(weight) // _MOST_ROWS_LOOKED_AT
    values, rows = np.unique(weight[::step], return_counts=True)
    if (values != np.floor(values)).any():
        # Fractions are no counts, and are never taken for them.
        return []
    is_next = np.diff(values) == 1
    one_less = np.append(0, rows[:-1] * is_next)[: len(rows)]
    one_more = np.append(rows[1:] * is_next, 0)[: len(rows)]
    stands_alone = (values > 1) & (rows >= _LEAST_PROMINENCE * (one_less + one_more + 1))
    unseen_cases = np.maximum(values - 1, 0) * rows
    if 2 * unseen_cases[stands_alone].sum() <= unseen_cases.sum():
        return []
    commonest_first = np.argsort(-rows[stands_alone], kind="stable")
    return [float(value) for value in values[stands_alone][commonest_first]]
