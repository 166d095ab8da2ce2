"""What a rule adds to the cost, from which it is said to pay or not."""

from functools import lru_cache

import numpy as np

from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.change.part_costs import added_cost
from tests.uncertainty.checks.runs import cost_model
from tests.uncertainty.coverage import trial

_SMALL_AMOUNT = 40


def _scores_under_rules(rows, threshold):
    is_spared = rows.rival < threshold if rows.amount is None else rows.amount < _SMALL_AMOUNT
    return {
        "also flag": np.where(rows.rival >= threshold, threshold, rows.score),
        "never flag": np.where(is_spared, np.nan, rows.score),
    }


@lru_cache(maxsize=1)
def _true_costs(population):
    rows = population.rows
    threshold = population.threshold
    cost_of_flag = np.where(
        rows.label, -population.cost_fn if rows.amount is None else -rows.amount, population.cost_fp
    )
    return {
        rule: population.size * np.mean(cost_of_flag * (1.0 * (score >= threshold) - (rows.score >= threshold)))
        for rule, score in _scores_under_rules(rows, threshold).items()
    }


def check(population, generator):
    rows = population.draw(generator)
    threshold = population.threshold
    sweep = rows.sweep()
    without = CasesAtCutoff(sweep.cases, threshold)
    trials = {}
    for rule, score in _scores_under_rules(rows, threshold).items():
        cost = added_cost(CasesAtCutoff(rows.cases(score), threshold), without, cost_model(population), sweep)
        trials[f"cost of a rule to {rule}"] = trial(cost, _true_costs(population)[rule])
    return trials
