"""The band around the precision-recall curve."""

import numpy as np

from misslens.evaluation.data.cell_spread import CellSpread
from misslens.evaluation.data.ranked import RankedCases, Tally
from misslens.evaluation.metrics.intervals import Interval
from misslens.evaluation.metrics.rates import PRECISION, RECALL, Share
from misslens.reports.content.charts.chart import Series, band
from misslens.reports.content.charts.curve_points import metric_values

_PLACES = 300
_FOR_BOTH_AT_ONCE = 1.14
"""Two intervals that reach so much further hold together 95% of the time."""


def precision_band(ranked: RankedCases, points: Tally) -> list[Series]:
    """What the intervals of recall and precision sweep out as the threshold moves. Nothing when there is no curve.

    Precision's interval alone would be a thin line where the curve falls steeply, which is where it is least sure.
    """
    spread = ranked.cell_spread(points.cutoff)
    recall = _interval(RECALL, points, spread)
    precision = _interval(PRECISION, points, spread)
    # The curve is drawn in steps, each of which reaches back to the recall of the next stricter threshold.
    recalls = np.where(np.isnan(precision.low), np.nan, metric_values("recall", points))
    left = np.fmin(recall.low, np.append(recalls[1:], np.nan))
    is_defined = np.isfinite(left + recall.high + precision.low + precision.high)
    if not is_defined.any():
        return []
    places = np.linspace(left[is_defined].min(), recall.high[is_defined].max(), _PLACES)
    reaches = is_defined & (left <= places[:, None]) & (places[:, None] <= recall.high)
    low = np.fmin.reduce(np.where(reaches, precision.low, np.nan), axis=1)
    high = np.fmax.reduce(np.where(reaches, precision.high, np.nan), axis=1)
    return [band("95% band", places, low, high, "accent")]


@np.errstate(all="ignore")
def _interval(share: Share, points: Tally, spread: CellSpread) -> Interval:
    """With a continuity correction, since the ends of a curve rest on small counts. NaN where undefined."""
    reach = share.reach(points.all_counts.mapped(np.float64), spread).widened(_FOR_BOTH_AT_ONCE)
    return Interval(reach.value - reach.down, reach.value + reach.up)
