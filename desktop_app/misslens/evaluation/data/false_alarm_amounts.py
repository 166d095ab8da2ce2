"""How dear one more false alarm could be, which the running totals do not say."""

from typing import NamedTuple

import numpy as np

from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases


class FalseAlarmAmounts(NamedTuple):
    """Of all the negatives, flagged or not. Both are 1 when they have no costs of their own."""

    mean: float = 1.0
    typical: float = 1.0
    """The amount in which a unit of their cost lies, on average."""


@visits_rows
def false_alarm_amounts(cases: Cases) -> FalseAlarmAmounts:
    if cases.cost_fp is None:
        return FalseAlarmAmounts()
    is_priced = ~cases.positive & ~np.isnan(cases.cost_fp)
    amounts = cases.cost_fp[is_priced]
    weighted = amounts if cases.weight is None else amounts * cases.weight[is_priced]
    total = float(weighted.sum())
    if not total:
        return FalseAlarmAmounts(0.0, 0.0)
    return FalseAlarmAmounts(total / cases.total_weight(is_priced), float(amounts @ (weighted / total)))
