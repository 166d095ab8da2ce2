"""The metrics of many matrices at once, as the JSON and the CSV files need them."""

import numpy as np

from misslens.evaluation.data.counts import Counts
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.spec import CountFormula


def count_formulas(beta: float) -> dict[str, CountFormula]:
    """The formula of every metric that a slice, a period or a threshold has, by name and in the catalog's order."""
    return {name: spec.count_formula for name, spec in metric_specs(beta).items() if not spec.needs_scores}


def undefined_reasons(formula: CountFormula, counts: Counts) -> list[str | None]:
    """For each matrix in arrays of counts, why the metric is undefined. None where it is defined."""
    reasons = np.full(np.shape(counts.tp), None, object)
    # The first empty margin gives the reason, so it is written last.
    for margin in reversed(formula.margins):
        reasons[margin.size(counts) == 0] = margin.reason
    return list(reasons)
