"""What a suggested rule saves in the cases that judge it."""

from dataclasses import replace

from misslens.core.arrays import Floats
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.suggesting.effect import CaseChanges
from misslens.evaluation.metrics.paired import Stakes, paired_gain, unseen_amount
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.thresholds.expected_cost import why_rough
from misslens.evaluation.thresholds.sweep import Sweep


@visits_rows
def judged_saving(sweep: Sweep, changes: CaseChanges, at_stake: Floats) -> Metric:
    """`at_stake` is what changing one case would save, for each that the rule might have met."""
    cases = sweep.cases
    weight = cases.weights(changes.positions)
    counted = weight > 0
    stakes = Stakes(gain=_one_more(at_stake[at_stake > 0]), loss=_one_more(-at_stake[at_stake < 0]))
    saving = paired_gain(cases, changes.positions[counted], -changes.cost[counted] / weight[counted], stakes)
    return replace(saving, caveat=why_rough(sweep))


def _one_more(amounts: Floats) -> float:
    if not len(amounts):
        return 0.0
    return unseen_amount(float(amounts.sum()), float(amounts @ amounts), float(amounts.max()), float(amounts.mean()))
