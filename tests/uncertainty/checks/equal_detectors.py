"""Two detectors that are equally good must seldom be found to differ, however their thresholds are set."""

from misslens.core.errors import InputError
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.paired import Finding
from tests.uncertainty.coverage import Trial


def ways(population):
    """The options of each way to set the thresholds."""
    given = {"threshold": population.threshold}
    alerts = population.counts(population.threshold).alerts
    return {
        "by default": given,
        "given": given | {"compare_threshold": population.threshold},
        "at equal recall": given | {"compare_at": "recall"},
        "at equal cost": given | {"compare_at": "cost"},
        "least cost": {"choose": "cost"},
        "best F1": {"choose": "f1"},
        "best J": {"choose": "youden"},
        "recall floor": {"min_recall": 0.8},
        "precision floor": {"min_precision": round(0.9 * population.counts(population.threshold).tp / alerts, 3)},
        "specificity floor": {"min_specificity": 0.95},
        "alert budget": {"max_alerts": round(alerts)},
    }


def findings(rows, options):
    """Whether the verdict finds a difference, and whether each p-value does. None if the rule is out of reach."""
    try:
        (comparison,) = rows.evaluation(with_rival=True, **options).comparisons
    except InputError:
        return None
    judgement = comparison.judge([comparison])
    p_values = {"caught": judgement.positives.p, "false alarms": judgement.negatives.p, "ROC": comparison.roc_auc.p}
    found = {name: p_value is not None and p_value < ALPHA for name, p_value in p_values.items()}
    found["verdict"] = judgement.decision is not None and judgement.decision.finding in (Finding.BETTER, Finding.WORSE)
    return found


def check(population, generator):
    """Each run takes one of the ways, with or without costs."""
    all_ways = list(ways(population).values())
    options = all_ways[generator.integers(len(all_ways))]
    rows = population.draw(generator)
    if rows.amount is not None or generator.random() < 0.5:
        options = options | population.cost_options
    found = findings(rows, options) or {}
    return {f"equal detectors.{name}": Trial(holds=not is_found) for name, is_found in found.items()}
