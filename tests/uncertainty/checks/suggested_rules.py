"""What a suggested rule saves in the cases that judge it. The rule here also flags by the second detector."""

from functools import lru_cache

import numpy as np

from misslens.evaluation.backtest.at_stake import Moves, Scope
from misslens.evaluation.backtest.suggesting.effect import CaseChanges
from misslens.evaluation.backtest.suggesting.saving import judged_saving
from misslens.evaluation.thresholds.cost import CostModel
from tests.uncertainty.coverage import trial


def check(population, generator):
    rows = population.draw(generator)
    gain, is_added = _changes(population, rows)
    draws = np.arange(len(gain)) if rows.cluster is None else rows.cluster
    is_judging = generator.random(draws.max() + 1)[draws] < 0.5
    sweep = rows.sweep()
    positions = np.flatnonzero(is_added & is_judging)
    weight = sweep.cases.weights(positions)
    is_positive = rows.label[positions]
    changes = CaseChanges(positions, weight * is_positive, weight * ~is_positive, -weight * gain[positions])
    model = CostModel(population.cost_fp, population.cost_fn if rows.amount is None else 1)
    saving = judged_saving(Scope(sweep, model, Moves(adds=True, drops=False)), changes)
    return {"saving of a suggested rule": trial(saving, _true_saving(population) / 2)}


def _changes(population, rows):
    amount = population.cost_fn if rows.amount is None else rows.amount
    is_added = (rows.score < population.threshold) & (rows.rival >= population.threshold - 0.5)
    return np.where(rows.label, amount, -population.cost_fp), is_added


@lru_cache(maxsize=1)
def _true_saving(population):
    gain, is_added = _changes(population, population.rows)
    return population.size * np.mean(gain * is_added)
