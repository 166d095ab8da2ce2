"""The metrics of the confusion matrix."""

from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.outcome import outcome_at
from tests.uncertainty.coverage import trial


def check(population, generator):
    metrics = outcome_at(population.draw(generator).sweep(), population.threshold, CostModel(), 2.0).metrics
    expected = population.counts(population.threshold)
    specs = [spec for spec in metric_specs().values() if not spec.needs_scores and spec.name != "value_recall"]
    return {spec.name: trial(metrics[spec.name], spec.count_formula.value(expected)) for spec in specs}
