"""Findings in columns that have nothing to do with the errors. A trial holds when nothing is found."""

import numpy as np

from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.slices.breakdown import Breakdown, GroupResults
from misslens.evaluation.slices.periods import PeriodResults
from misslens.evaluation.slices.standing import clearly_worse
from misslens.evaluation.thresholds.cost import CostModel
from tests.uncertainty.coverage import Trial

_METRICS = ("recall", "false_positive_rate", "f1")


def check(population, generator):
    rows = population.draw(generator)
    value_count = generator.choice([2, 5, 20])
    # The hard case: all the rows of a cluster have the same value.
    codes = generator.integers(value_count, size=len(rows.label))
    codes = codes if rows.cluster is None else codes[rows.cluster]
    grouping = Grouping("noise", codes + 1, ("", *map(str, range(value_count))))
    groups = GroupResults(Breakdown(rows.cases(), grouping), population.threshold, CostModel(), 2.0)
    found = {f"a slice worse in {name}": clearly_worse(groups, metric_specs()[name], 1) for name in _METRICS}
    found["an unusual period"] = list(PeriodResults(None, groups).unusual.values())
    return {name: Trial(holds=not np.any(marks)) for name, marks in found.items()}
