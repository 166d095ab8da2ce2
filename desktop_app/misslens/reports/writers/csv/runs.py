"""A project's figures, with a row for each run."""

from collections.abc import Sequence

from misslens.analysis.run_history import RunFigures
from misslens.reports.writers.csv.cells import CsvTable, value_or_undefined
from misslens.reports.writers.json.values import round_sum

_METRICS = ("recall", "precision", "prevalence")
_COLUMNS = ("run", "tp", "fp", "fn", "tn", *_METRICS, "cost", "reason")


def runs_table(results: Sequence[RunFigures]) -> CsvTable:
    yield _COLUMNS
    for result in results:
        outcome = result.outcome
        if outcome is None:
            yield (result.name, *[None] * (len(_COLUMNS) - 2), result.fault)
            continue
        metrics = [value_or_undefined(outcome.metrics[name].value) for name in _METRICS]
        cost = None if outcome.cost is None else round_sum(outcome.cost.total)
        yield (result.name, *map(round_sum, outcome.counts.cells), *metrics, cost, None)
