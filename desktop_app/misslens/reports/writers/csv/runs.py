"""A project's figures, with a row for each run."""

from collections.abc import Sequence

from misslens.analysis.runs.run_history import RunFigures
from misslens.evaluation.change.outcome_differences import figure_of
from misslens.reports.writers.csv.cells import CsvTable, value_or_undefined
from misslens.reports.writers.json.values import round_sum

_METRICS = ("recall", "precision", "prevalence")
_WITH_INTERVALS = (*_METRICS, "cost")
_ENDS = tuple(f"{name}_{end}" for name in _WITH_INTERVALS for end in ("low", "high"))
_FIGURES = ("tp", "fp", "fn", "tn", *_WITH_INTERVALS)


def runs_table(results: Sequence[RunFigures]) -> CsvTable:
    yield "run", *_FIGURES, "reason", *_ENDS, "rough"
    for result in results:
        outcome = result.outcome
        if outcome is None:
            yield result.name, *[None] * len(_FIGURES), result.fault, *[None] * len(_ENDS), None
            continue
        metrics = [value_or_undefined(outcome.metrics[name].value) for name in _METRICS]
        cost = None if outcome.cost is None else round_sum(outcome.cost.total)
        figures = {name: figure_of(outcome, name) for name in _WITH_INTERVALS}
        ends = [end for figure in figures.values() for end in (figure.low, figure.high)]
        rough = " ".join(name for name, figure in figures.items() if figure.caveat)
        yield result.name, *map(round_sum, outcome.counts.cells), *metrics, cost, None, *ends, rough or None
