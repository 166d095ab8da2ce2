"""The band around the precision-recall curve."""

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.data.tally import Tally
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.rates import RECALL, Share
from misslens.reports.content.charts.chart import Series, band
from misslens.reports.content.charts.curve_points import metric_values

_PLACES = 300
_PLACES_AT_ONCE = 5
"""A table of every place and threshold would take megabytes, on the GUI thread."""
_WIDENING = 1.07
"""Without it, the band holds the corners of a curve of tied scores only 94% of the time."""
_BEST_PRECISION = Share(lambda counts: counts.positives, lambda counts: counts.positives + counts.fp)
"""What a threshold's false alarms would leave if it caught every positive. Unlike precision, it is free of recall."""


@np.errstate(all="ignore")
def precision_band(ranked: RankedCases, points: Tally) -> list[Series]:
    """At each recall, the precision that the false alarms allow at any threshold that could have that recall.

    Precision's interval alone would be a thin line where the curve falls steeply, which is where it is least sure.
    Nothing when there is no curve.
    """
    spread = ranked.cell_spread(points.cutoff)
    recall = _interval(RECALL, points, spread)
    best = _interval(_BEST_PRECISION, points, spread)
    best_value = (points.tp + points.fn) / (points.tp + points.fn + points.fp)
    precisions = metric_values("precision", points)
    recalls = np.where(np.isnan(precisions), np.nan, metric_values("recall", points))
    is_defined = np.isfinite(precisions + recall.low + recall.high + best.low + best.high)
    if not is_defined.any():
        return []
    places = np.linspace(recall.low[is_defined].min(), recall.high[is_defined].max(), _PLACES)
    # The curve is drawn in steps, each of which reaches back to the recall of the next stricter threshold.
    step_starts = np.append(recalls[1:], np.nan)

    def ends_at(across: Floats) -> tuple[Floats, Floats]:
        is_on_step = (step_starts <= across) & (across <= recalls)
        reaches = is_defined & (is_on_step | ((recall.low <= across) & (across <= recall.high)))
        nearest = np.clip(across, recall.low, recall.high)
        drawn = np.where(is_on_step, precisions, np.nan)
        # The two errors are independent, so they fill an ellipse and not its corners.
        reach_used = (across - recalls) / (np.where(across < recalls, recall.low, recall.high) - recalls)
        reach_left = np.where(is_on_step, 1, np.sqrt(1 - np.nan_to_num(reach_used) ** 2))
        least = _precision_at(nearest, best_value - reach_left * (best_value - best.low))
        most = _precision_at(nearest, best_value + reach_left * (best.high - best_value))
        low = np.where(reaches, np.fmin(least, drawn), np.nan)
        high = np.where(reaches, np.fmax(most, drawn), np.nan)
        return np.fmin.reduce(low, axis=1), np.fmax.reduce(high, axis=1)

    low, high = np.hstack([ends_at(across) for across in places.reshape(-1, _PLACES_AT_ONCE, 1)])
    return [band("95% band", places, low, high, "accent")]


def _precision_at(recall: Floats, best_precision: Floats) -> Floats:
    caught = recall * best_precision
    return np.where(best_precision < 1, caught / (caught + 1 - best_precision), 1.0)


def _interval(share: Share, points: Tally, spread: CellSpread) -> Interval:
    """With a continuity correction, since the ends of a curve rest on small counts. NaN where undefined."""
    reach = share.reach(points.all_counts.mapped(np.float64), spread).widened(_WIDENING)
    return Interval(np.maximum(reach.value - reach.down, 0), np.minimum(reach.value + reach.up, 1))
