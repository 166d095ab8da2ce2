"""The cross-validated figures, against the truth at the threshold that the rule chose on the whole workload."""

from misslens.core.errors import InputError
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.uncertainty.checks.saving import trials_of
from tests.uncertainty.coverage import trial

RULES = ({"choose": "cost"}, {"choose": "cost"}, {"choose": "f1"}, {"min_recall": 0.8})


def check(population, generator):
    rule = RULES[generator.integers(len(RULES))]
    current = population.threshold + generator.choice([-1, 0, 1])
    try:
        evaluation = population.draw(generator).evaluation(current=current, **rule, **population.cost_options)
    except InputError:
        return {}
    validation = evaluation.with_gains().cross_validation
    if validation is None:
        return {}
    chosen = float("inf") if evaluation.threshold is FLAG_NOTHING else evaluation.threshold
    outcome = validation.outcomes["rows"]
    expected = population.counts(chosen)
    trials = trials_of("cross-validated", validation.gains["rows"], population, current, chosen)
    trials["cross-validated cost"] = trial(outcome.cost.expected, population.cost(chosen))
    trials["cross-validated recall"] = trial(outcome.metrics["recall"], expected.tp / expected.positives)
    if expected.alerts:
        trials["cross-validated precision"] = trial(outcome.metrics["precision"], expected.tp / expected.alerts)
    return trials
