"""Expected cost, money caught, and the thresholds that cannot be told from the cheapest."""

from functools import lru_cache

import numpy as np

from misslens.evaluation.thresholds.cheapest_range import cheapest_range
from misslens.evaluation.thresholds.cost import CostModel, cheapest_threshold
from misslens.evaluation.thresholds.expected_cost import cost_at
from misslens.evaluation.thresholds.outcome import outcome_at
from tests.uncertainty.coverage import Trial, trial

_ABOVE_EVERY_SCORE = 20.0


def check(population, generator):
    sweep = population.draw(generator).sweep()
    model = CostModel(population.cost_fp, population.cost_options.get("cost_fn", 1))
    outcome = outcome_at(sweep, population.threshold, model, 2.0)
    cheapest = cheapest_threshold(sweep, model).cutoff
    least = cost_at(sweep, sweep.tally(cheapest), model)
    as_cheap = cheapest_range(sweep, model, cheapest)
    loosest, strictest = np.nan_to_num([as_cheap.loosest, as_cheap.strictest], nan=_ABOVE_EVERY_SCORE)
    best = _best_thresholds(population)
    trials = {
        "cost": trial(outcome.cost.expected, population.cost(population.threshold)),
        "cost at the cheapest threshold": trial(least.expected, population.cost(cheapest)),
        "cheapest range": Trial(((loosest <= best) & (best <= strictest)).any(), as_cheap.caveat is not None),
    }
    if population.rows.amount is not None:
        missed = population.missed_amount(population.threshold) / population.missed_amount(_ABOVE_EVERY_SCORE)
        trials["value_recall"] = trial(outcome.metrics["value_recall"], 1 - missed)
    return trials


@lru_cache(maxsize=1)
def _best_thresholds(population):
    thresholds = np.append(np.unique(population.rows.score[population.rows.label]), _ABOVE_EVERY_SCORE)
    costs = population.cost(thresholds)
    return thresholds[costs == costs.min()]
