"""The audit. Its bounds are on the workload at hand, so the truth is that workload's and not the population's."""

import numpy as np

from misslens.evaluation.data.dataset import UNKNOWN
from tests.evaluation import building
from tests.evaluation.auditing import audited
from tests.uncertainty.coverage import Trial

_ROUNDING = 1e-6


def check(population, generator):
    rows = population.draw(generator)
    flagged = rows.score >= population.threshold
    if rows.weight is not None or not flagged.any():
        return {}
    label = np.where(flagged, rows.label, UNKNOWN)
    data = building.dataset(label, rows.score, cost_fn=rows.amount, cluster=rows.cluster)
    evaluation = building.evaluate(data, threshold=population.threshold, **population.cost_options)
    bands = int(generator.choice([1, 1, 3]))
    audit = audited(evaluation, rows.label, size=300, bands=bands, seed=int(generator.integers(2**31))).audit

    missed = rows.label & ~flagged
    missed_amount = population.cost_fn * missed.sum() if rows.amount is None else rows.amount[missed].sum()
    cost = missed_amount + population.cost_fp * np.sum(flagged & ~rows.label)
    trials = {"hidden misses": _within(audit.hidden, missed.sum()), "audited cost": _within(audit.cost, cost)}
    if audit.recall is not None:
        trials["audited recall"] = _within(audit.recall, flagged[rows.label].mean())
    return trials


def _within(bounds, truth):
    low, high = bounds
    return Trial(low - _ROUNDING <= truth <= high + _ROUNDING)
