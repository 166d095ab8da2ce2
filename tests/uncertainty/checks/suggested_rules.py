"""What a suggested rule saves in the cases that judge it. The rule here also flags by the second detector."""

from functools import lru_cache

import numpy as np

from misslens.evaluation.backtest.suggesting.effect import CaseChanges
from misslens.evaluation.backtest.suggesting.saving import judged_saving
from tests.uncertainty.coverage import trial


def check(population, generator):
    rows = population.draw(generator)
    gain, is_unflagged, is_added = _changes(population, rows)
    if rows.weight is not None:
        gain = gain * rows.weight
    draws = np.arange(len(gain)) if rows.cluster is None else rows.cluster
    is_judging = generator.random(draws.max() + 1)[draws] < 0.5
    positions = np.flatnonzero(is_added & is_judging)
    no_counts = np.zeros(len(positions))
    saving = judged_saving(
        rows.sweep(), CaseChanges(positions, no_counts, no_counts, -gain[positions]), gain[is_unflagged]
    )
    return {"saving of a suggested rule": trial(saving, _true_saving(population) / 2)}


def _changes(population, rows):
    amount = population.cost_fn if rows.amount is None else rows.amount
    is_unflagged = rows.score < population.threshold
    is_added = is_unflagged & (rows.rival >= population.threshold - 0.5)
    return np.where(rows.label, amount, -population.cost_fp), is_unflagged, is_added


@lru_cache(maxsize=1)
def _true_saving(population):
    gain, _, is_added = _changes(population, population.rows)
    return population.size * np.mean(gain * is_added)
