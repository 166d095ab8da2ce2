"""The exact worst case of a rate of independent cases, which the manual quotes."""

import numpy as np
import pytest
from scipy.stats import binom

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.measured import Metrics


def worst_coverage(positives):
    """Held, and held or marked. Coverage is least just beyond the end of some interval."""
    caught = np.arange(positives + 1)
    recalls = [Metrics(Counts(int(tp), 0, positives - int(tp), 0), 2).recall for tp in caught]
    low = np.array([recall.low for recall in recalls])
    high = np.array([recall.high for recall in recalls])
    is_rough = np.array([recall.caveat is not None for recall in recalls])
    truth = np.clip(np.append(low - 1e-9, high + 1e-9), 0, 1)[:, None]
    chance = binom.pmf(caught, positives, truth)
    holds = (low <= truth) & (truth <= high)
    return (chance * holds).sum(axis=1).min(), (chance * (holds | is_rough)).sum(axis=1).min()


@pytest.mark.parametrize(
    ("positives", "held", "held_or_marked"),
    [(10, 0.835, 1.0), (30, 0.837, 0.952), (44, 0.837, 0.931), (200, 0.838, 0.939)],
)
def test_the_worst_recall(positives, held, held_or_marked):
    assert worst_coverage(positives) == pytest.approx((held, held_or_marked), abs=0.0005)
