"""How far the two areas can be from those of the full table, when an engine has grouped its scores into steps."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import safe_divide
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.unknown_cutoffs import UnknownCutoffs
from misslens.evaluation.metrics.areas import RocArea
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.spec import Metric


class AreaErrors(NamedTuple):
    """Bounds that hold whatever the order within each step. The fields have the names of the metrics."""

    roc_auc: float = 0.0
    average_precision: float = 0.0


def bound_area_errors(ranked: RankedCases, steps: UnknownCutoffs) -> AreaErrors:
    """The cases of a step are counted as tied. At worst its negatives all come first, and at best its positives."""
    positives, negatives = ranked.classes
    if not positives.total:
        return AreaErrors()
    tp_before, fp_before = (side.weight_from(side.position(steps.lowest, "right")) for side in ranked.classes)
    tp, fp = (side.weight_from(side.position(steps.lowest)) for side in ranked.classes)
    has_positives = tp > tp_before
    tp_before, fp_before, tp, fp = (counts[has_positives] for counts in (tp_before, fp_before, tp, fp))
    caught = (tp - tp_before).astype(float)

    tied_pairs = float(caught @ (fp - fp_before))
    roc_auc = tied_pairs / 2 / positives.total / negatives.total if tied_pairs else 0.0

    as_counted = caught * tp / (tp + fp)
    at_best = caught * tp / (tp + fp_before)
    # The integral of the precision as the step's positives come one after another, which no sum of steps is below.
    at_worst = caught - fp * np.log1p(np.where(fp > 0, safe_divide(caught, tp_before + fp), 0))
    greatest_change = max((at_best - as_counted).sum(), (as_counted - at_worst).sum(), 0.0)
    return AreaErrors(roc_auc, float(greatest_change / positives.total))


def allowing_for(area: Metric, error: float) -> Metric:
    """With its interval wider by the error on each side."""
    if not error or area.low is None or area.high is None:
        return area
    if isinstance(area, RocArea) and area.delong is not None:
        area = replace(area, delong=_widened(area.delong, error))
    assert area.low is not None and area.high is not None
    widened = area.with_interval(_widened(Interval(area.low, area.high), error))
    return replace(widened, method=f"{area.method}.\nIt is widened for the grouping of the scores")


def _widened(interval: Interval, error: float) -> Interval:
    return Interval(max(0.0, interval.low - error), min(1.0, interval.high + error))
