"""The differences between two independent samples: two runs, or the validation and the held-out rows."""

from functools import lru_cache

from misslens.evaluation.change.outcome_differences import OutcomeDifferences, figure_of
from misslens.evaluation.change.sure_changes import differ_in_prevalence
from misslens.evaluation.data.counts import PricedCounts
from misslens.evaluation.metrics.catalog import metric_specs
from misslens.evaluation.metrics.significance import sure_sign
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.outcome import outcome_at
from tests.uncertainty.coverage import Trial, trial

_STRICTER = 1.0


@lru_cache(maxsize=4)
def true_figures(population, threshold, *, of_rival=False):
    """Those of one workload, but for the areas."""
    missed = population.missed_amount(threshold, of_rival=of_rival)
    caught = population.missed_amount(float("inf")) - missed
    counts = PricedCounts(*population.counts(threshold, of_rival=of_rival).cells, caught, missed)
    figures = {name: spec.count_formula.value(counts) for name, spec in metric_specs().items() if not spec.needs_scores}
    totals = {"cost": population.cost(threshold, of_rival=of_rival), "errors": counts.errors}
    return figures | totals | {f"{name}_per_thousand": 1000 * total / counts.total for name, total in totals.items()}


def cost_model(population):
    is_priced = population.rows.amount is not None
    return CostModel(population.cost_fp, 1 if is_priced else population.cost_fn, is_priced, is_priced, stated=True)


def relative_size(population, sweep):
    """A total's interval is for workloads with as many cases as this one, and clusters make that number vary."""
    return 1.0 if sweep.cases.cluster is None else len(sweep.cases) / population.size


def at_size(figures, size):
    return figures | {name: size * figures[name] for name in ("cost", "errors")}


def check(population, generator):
    model = cost_model(population)
    threshold = population.threshold
    earlier_sweep, sweep = (population.draw(generator).sweep() for _ in range(2))
    before = outcome_at(earlier_sweep, threshold, model, 2.0)
    alike, stricter = (outcome_at(sweep, threshold + step, model, 2.0) for step in (0, _STRICTER))

    differences = OutcomeDifferences(before, stricter)
    earlier_size = relative_size(population, earlier_sweep)
    earlier_truth = at_size(true_figures(population, threshold), earlier_size)
    truth = at_size(true_figures(population, threshold + _STRICTER), relative_size(population, sweep))
    trials = {f"change in {name}": trial(differences[name], truth[name] - earlier_truth[name]) for name in truth}
    trials |= {f"change in {name}": trial(differences[name], 0) for name in ("roc_auc", "average_precision")}

    expected = population.counts(threshold)
    trials["bar of misses"] = trial(figure_of(before, "misses"), earlier_size * expected.fn)
    trials["bar of false alarms"] = trial(figure_of(before, "false_alarms"), earlier_size * expected.fp)
    trials["bar of cost per 1,000"] = trial(figure_of(before, "cost_per_thousand"), earlier_truth["cost_per_thousand"])

    unchanged = OutcomeDifferences(before, alike)
    trials["no false fall"] = Trial(all(sure_sign(unchanged[name]) >= 0 for name in ("recall", "precision")))
    trials["no false held-out-prevalence"] = Trial(not differ_in_prevalence(before, alike))
    return trials
