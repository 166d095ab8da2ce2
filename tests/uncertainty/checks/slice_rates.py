"""The rates of a slice that has about half of the cases, and cuts across the clusters."""

from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.slices.breakdown import Breakdown, GroupResults
from misslens.evaluation.thresholds.cost import CostModel
from tests.uncertainty.coverage import trial

_NAMES = ("recall", "precision", "false_positive_rate")


def check(population, generator):
    cases = population.draw(generator).cases()
    halves = Grouping("half", generator.integers(1, 3, len(cases), dtype="int16"), ("", "first", "second"))
    groups = GroupResults(Breakdown(cases, halves), population.threshold, CostModel(), 2.0)
    expected = population.counts(population.threshold)
    specs = metric_specs()
    return {
        f"{name} of a slice": trial(groups.measured(name, 0), specs[name].count_formula.value(expected))
        for name in _NAMES
    }
