"""What a suggested rule saves in the cases that judge it."""

from dataclasses import replace

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import Scope, stakes_of
from misslens.evaluation.backtest.gains import why_saving_is_rough
from misslens.evaluation.backtest.suggesting.effect import CaseChanges
from misslens.evaluation.metrics.paired import Stakes, paired_gain
from misslens.evaluation.metrics.spec import Metric


@visits_rows
def judged_saving(scope: Scope, changes: CaseChanges, bounded: Stakes | None = None) -> Metric:
    """A rule that bounds the amount has its own, `bounded` stakes."""
    sweep = scope.sweep
    weight = sweep.cases.weights(changes.positions)
    counted = weight > 0
    differing = (float(np.abs(changes.tp).sum()), float(np.abs(changes.fp).sum()))
    stakes = bounded or stakes_of(scope, *differing, has_bands=sweep.automatic is not None).saving
    saving = paired_gain(sweep.cases, changes.positions[counted], -changes.cost[counted] / weight[counted], stakes)
    return replace(saving, caveat=why_saving_is_rough(sweep))
