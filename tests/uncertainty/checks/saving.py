"""What a proposed policy gains over the current one, by another threshold or another detector."""

import math

from misslens.evaluation.backtest.at_stake import Moves, Scope
from misslens.evaluation.backtest.gains import gains_by_case, gains_of_threshold
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.metrics.paired import Finding, finding_of
from misslens.evaluation.thresholds.cost import CostModel
from tests.uncertainty.coverage import Trial, trial


def check(population, generator):
    rows = population.draw(generator)
    current = population.threshold
    model = CostModel(population.cost_fp, population.cost_fn if rows.amount is None else 1)
    sweep = rows.sweep()
    trials = {}
    for name, proposed in {"looser": current - 1, "stricter": current + 1, "no alerts": math.inf}.items():
        if rows.cluster is None:
            gains = gains_of_threshold(sweep, model, current, proposed)
        else:
            scope = Scope(sweep, model, Moves.between_cutoffs(current, proposed))
            gains = _gains_over(sweep, current, proposed, scope)
        trials |= trials_of(name, gains, population, current, proposed)

    gains = _gains_over(rows.sweep(rows.rival), current, current, Scope(sweep, model, Moves(adds=True, drops=True)))
    trials |= trials_of("another detector", gains, population, current, current, of_rival=True)
    trials["no finding between equal detectors"] = Trial(finding_of(gains.saving) is Finding.TOO_FEW)
    return trials


def _gains_over(before, current, proposed, scope):
    flaggings = (CasesAtCutoff(before.cases, current), CasesAtCutoff(scope.sweep.cases, proposed))
    return gains_by_case(*flaggings, (before.tally(current), scope.sweep.tally(proposed)), scope)


def trials_of(name, gains, population, current, proposed, *, of_rival=False):
    before = population.counts(current, of_rival=of_rival)
    after = population.counts(proposed)
    saving = population.cost(current, of_rival=of_rival) - population.cost(proposed)
    return {
        f"saving, {name}": trial(gains.saving, saving),
        f"change in caught, {name}": trial(gains.caught, after.tp - before.tp),
        f"change in false alarms, {name}": trial(gains.spared, before.fp - after.fp),
    }
