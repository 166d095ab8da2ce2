"""The histogram of each class's scores, cut in two by the threshold."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats
from misslens.evaluation.data.ranked import RankedScores
from misslens.evaluation.thresholds.curve import Curve
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reports.content.charts.chart import Series, SeriesStyle, bar_outline
from misslens.reports.content.charts.score_axis import ScoreAxis

_BARS = 60
_FAR_APART_IN_BARS = 3
_MOST_GRID_SCORES = 4 * _BARS
_WIDEST_GRID_GAP_IN_STEPS = 8
_NUDGES_PER_STEP = 1e3
"""An edge is moved by one such nudge, so that a score that lies on it falls inside its bar."""
_UPWARDS = 1
_DOWNWARDS = -1


class _ClassOutlines(NamedTuple):
    """The x and y values of one class's bars on each side of the threshold."""

    unflagged: tuple[Floats, Floats]
    flagged: tuple[Floats, Floats]


class ScoreHistogram:
    """Bars that stay in place while the threshold moves: positives above the axis, and negatives below it."""

    def __init__(self, sweep: Sweep, curve: Curve, score_axis: ScoreAxis) -> None:
        self._sweep = sweep
        self._score_axis = score_axis
        self._edges = _choose_edges(score_axis, stops=score_axis.places(curve.stops[:-1]))
        self._inner_cutoffs = score_axis.cutoffs(self._edges[1:-1])

    def series(self, cutoff: float) -> tuple[Series, ...]:
        """One filled area for each cell of the matrix."""
        positives = self._outlines(self._sweep.positives, cutoff, _UPWARDS)
        negatives = self._outlines(self._sweep.negatives, cutoff, _DOWNWARDS)
        return (
            Series("missed", *positives.unflagged, "fn", SeriesStyle.AREA),
            Series("caught", *positives.flagged, "tp", SeriesStyle.AREA),
            Series("rightly ignored", *negatives.unflagged, "tn", SeriesStyle.AREA),
            Series("false alarms", *negatives.flagged, "fp", SeriesStyle.AREA),
        )

    def _outlines(self, ranked: RankedScores, cutoff: float, sign: int) -> _ClassOutlines:
        """A height is the square root of the bar's share, so that tails show."""
        edge_positions = np.concatenate([[0], ranked.position(self._inner_cutoffs), [len(ranked.score)]])
        weights = np.maximum(-np.diff(ranked.weight_from(edge_positions)), 0)
        heights = sign * np.sqrt(weights / (weights.max() or 1))

        # The bar that the threshold cuts shows a colour only if it has cases on that side.
        first_flagged = ranked.position(cutoff)
        has_unflagged = np.diff(np.minimum(edge_positions, first_flagged)) > 0
        has_flagged = np.diff(np.maximum(edge_positions, first_flagged)) > 0

        threshold_place = self._score_axis.place(cutoff)
        left_edges = np.minimum(self._edges, threshold_place)
        right_edges = np.maximum(self._edges, threshold_place)
        flags_the_left = self._edges[0] > self._edges[-1]
        unflagged_edges = right_edges if flags_the_left else left_edges
        flagged_edges = left_edges if flags_the_left else right_edges
        return _ClassOutlines(
            unflagged=bar_outline(unflagged_edges, np.where(has_unflagged, heights, 0)),
            flagged=bar_outline(flagged_edges, np.where(has_flagged, heights, 0)),
        )


def _choose_edges(score_axis: ScoreAxis, stops: Floats) -> Floats:
    """The places of the bars' edges, from the loosest end. `stops` are the places of the slider's scores."""
    even_edges = np.linspace(score_axis.loosest, score_axis.strictest, _BARS + 1)
    if len(stops) < 2:
        return even_edges
    # The width is negative when low scores are the suspicious ones.
    width = even_edges[1] - even_edges[0]
    gaps = np.abs(np.diff(stops))

    if gaps.min() > _FAR_APART_IN_BARS * abs(width):
        # A few scores far apart, such as 0 and 1, each get a narrow bar that starts at the score.
        return np.column_stack([stops - width / _NUDGES_PER_STEP, stops + width]).ravel()
    if len(stops) <= _MOST_GRID_SCORES and 0 < gaps.max() <= _WIDEST_GRID_GAP_IN_STEPS * gaps.min():
        return np.clip(_edges_on_grid(stops, gaps.min(), width), *score_axis.axis.span)
    return even_edges


def _edges_on_grid(stops: Floats, grid_step: float, ideal_width: float) -> Floats:
    """Scores on a grid, such as 0 to 99, get whole steps to a bar, or the bars would ripple."""
    steps_per_bar = max(1, round(abs(ideal_width) / grid_step))
    width = np.sign(ideal_width) * grid_step * steps_per_bar
    edge_count = (stops[-1] - stops[0]) // width + 2
    nudge = np.sign(width) * grid_step / _NUDGES_PER_STEP
    edges: Floats = stops[0] + width * np.arange(edge_count) - nudge
    return edges
