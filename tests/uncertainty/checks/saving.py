"""What a proposed policy gains over the current one, by another threshold or another detector."""

from misslens.evaluation.backtest.gains import Moves, Scope, gains_by_case
from misslens.evaluation.backtest.part_effects import CasesAtCutoff
from misslens.evaluation.metrics.paired import Finding, finding_of
from misslens.settings.threshold_value import FLAG_NOTHING
from tests.evaluation import building
from tests.uncertainty.coverage import Trial, trial


def check(population, generator):
    rows = population.draw(generator)
    current = population.threshold
    evaluation = rows.evaluation(threshold=current, current=current, **population.cost_options)
    trials = {}
    for name, threshold in {"looser": current - 1, "stricter": current + 1, "no alerts": FLAG_NOTHING}.items():
        gains = building.moved(evaluation, threshold).against_current.count_gains("rows")
        trials |= trials_of(name, gains, population, current, threshold)

    sweep = evaluation.sweep
    rival = rows.sweep(rows.rival)
    gains = gains_by_case(
        CasesAtCutoff(rival.cases, current),
        CasesAtCutoff(sweep.cases, current),
        (rival.tally(current), sweep.tally(current)),
        Scope(sweep, evaluation.cost_model, Moves(adds=True, drops=True)),
    )
    trials |= trials_of("another detector", gains, population, current, current, of_rival=True)
    trials["no finding between equal detectors"] = Trial(finding_of(gains.saving) is Finding.TOO_FEW)
    return trials


def trials_of(name, gains, population, current, proposed, *, of_rival=False):
    proposed = float("inf") if proposed is FLAG_NOTHING else proposed
    before = population.counts(current, of_rival=of_rival)
    after = population.counts(proposed)
    saving = population.cost(current, of_rival=of_rival) - population.cost(proposed)
    return {
        f"saving, {name}": trial(gains.saving, saving),
        f"change in caught, {name}": trial(gains.caught, after.tp - before.tp),
        f"change in false alarms, {name}": trial(gains.spared, before.fp - after.fp),
    }
