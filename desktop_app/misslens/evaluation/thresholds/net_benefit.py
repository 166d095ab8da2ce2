"""Vickers and Elkin's net benefit, of which a decision curve is made."""

import numpy as np

from misslens.core.arrays import Floats, safe_divide
from misslens.evaluation.data.counts import Counts


def net_benefit(counts: Counts, risks: Floats) -> Floats:
    """The caught positives for each case, less the false alarms, each weighed by the odds of the risk worth acting on.

    The counts are one matrix, or arrays with a matrix for each risk.
    """
    odds = risks / (1 - risks)
    cases = counts.tp + counts.fp + counts.fn + counts.tn
    return np.asarray(safe_divide(counts.tp - counts.fp * odds, cases), float)
