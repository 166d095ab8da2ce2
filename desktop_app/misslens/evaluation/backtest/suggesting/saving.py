"""What a suggested rule saves in the cases that judge it."""

from dataclasses import replace

from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import ChangedFlags, Scope, stakes_of_cases
from misslens.evaluation.backtest.gains import why_saving_is_rough
from misslens.evaluation.backtest.suggesting.effect import CaseChanges
from misslens.evaluation.metrics.paired import paired_gain
from misslens.evaluation.metrics.spec import Metric


@visits_rows
def judged_saving(scope: Scope, changes: CaseChanges) -> Metric:
    sweep = scope.sweep
    weight = sweep.cases.weights(changes.positions)
    counted = weight > 0
    added = changes.tp + changes.fp
    changed = ChangedFlags(changes.positions[added > 0], changes.positions[added < 0])
    stakes = stakes_of_cases(scope, sweep.cases, changed, has_bands=sweep.automatic is not None).saving
    saving = paired_gain(sweep.cases, changes.positions[counted], -changes.cost[counted] / weight[counted], stakes)
    return replace(saving, caveat=why_saving_is_rough(sweep))
