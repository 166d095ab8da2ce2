"""The histogram of each class's scores, cut in two by the threshold."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.evaluation.backtest.trace import OverruledScores, PolicyTrace
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.data.unknown_cutoffs import UnknownCutoffs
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


class _ClassBars(NamedTuple):
    """What does not move in one class's bars."""

    ranked: RankedScores
    edge_positions: Ints
    """Among the cases that follow the threshold."""
    following: Floats
    """The weight in each bar of the cases that follow the threshold. The next two are of those that do not."""
    always_flagged: Floats
    never_flagged: Floats


class ScoreHistogram:
    """Bars that stay in place while the threshold moves: positives above the axis, and negatives below it.

    A case that a policy overrules stands at its own score in the colour of its outcome, so a bar can have both
    colours. Its flagged cases are then drawn in front, from the axis.
    """

    def __init__(self, sweep: Sweep, curve: Curve, score_axis: ScoreAxis, trace: PolicyTrace | None = None) -> None:
        self._sweep = sweep
        self._score_axis = score_axis
        self._edges = _choose_edges(score_axis, stops=score_axis.places(curve.stops[:-1]))
        if sweep.direction.unknown is not None and curve.scale.knots is None:
            self._edges = _edges_on_steps(score_axis, sweep.direction.unknown)
        self._inner_cutoffs = score_axis.cutoffs(self._edges[1:-1])
        self._is_overruled = trace is not None
        overruled = (None, None) if trace is None else trace.overruled
        self.positives, self.negatives = map(self._count_bars, sweep.classes, overruled)

    def _count_bars(self, ranked: RankedScores, overruled: OverruledScores | None) -> _ClassBars:
        # The cases of a rule lie beyond every score.
        end = int(ranked.position(self._sweep.direction.strictest_cutoff))
        edge_positions = np.minimum(self._edge_positions(ranked), end)
        following = _weights_between(ranked, edge_positions)
        if overruled is None:
            return _ClassBars(ranked, edge_positions, following, np.zeros_like(following), np.zeros_like(following))
        always, never = (_weights_between(scores, self._edge_positions(scores)) for scores in overruled)
        return _ClassBars(ranked, edge_positions, following, always, never)

    def _edge_positions(self, ranked: RankedScores) -> Ints:
        return np.concatenate([[0], ranked.position(self._inner_cutoffs), [len(ranked.score)]])

    def series(self, cutoff: float) -> tuple[Series, ...]:
        """One filled area for each cell of the matrix."""
        positives = self._outlines(self.positives, cutoff, _UPWARDS)
        negatives = self._outlines(self.negatives, cutoff, _DOWNWARDS)
        return (
            Series("missed", *positives.unflagged, "fn", SeriesStyle.AREA),
            Series("caught", *positives.flagged, "tp", SeriesStyle.AREA),
            Series("rightly ignored", *negatives.unflagged, "tn", SeriesStyle.AREA),
            Series("false alarms", *negatives.flagged, "fp", SeriesStyle.AREA),
        )

    def _outlines(self, bars: _ClassBars, cutoff: float, sign: int) -> _ClassOutlines:
        """A height is the square root of the bar's share, so that tails show."""
        weights = bars.following + bars.always_flagged + bars.never_flagged

        def heights_of(some_weights: Floats) -> Floats:
            heights: Floats = sign * np.sqrt(some_weights / (weights.max() or 1))
            return heights

        threshold_place = self._score_axis.place(cutoff)
        left_edges = np.minimum(self._edges, threshold_place)
        right_edges = np.maximum(self._edges, threshold_place)
        flags_the_left = self._edges[0] > self._edges[-1]
        short_edges = right_edges if flags_the_left else left_edges
        past_edges = left_edges if flags_the_left else right_edges

        # The bar that the threshold cuts shows a colour only if it has cases on that side.
        first_flagged = bars.ranked.position(cutoff)
        has_unflagged = np.diff(np.minimum(bars.edge_positions, first_flagged)) > 0
        has_flagged = np.diff(np.maximum(bars.edge_positions, first_flagged)) > 0
        unflagged = bar_outline(short_edges, heights_of(weights * (has_unflagged | (bars.never_flagged > 0))))
        flagged = bar_outline(past_edges, heights_of(bars.following * has_flagged + bars.always_flagged))
        if not self._is_overruled:
            return _ClassOutlines(unflagged, flagged)
        unflagged_past = bar_outline(past_edges, heights_of(weights * (bars.never_flagged > 0)))
        flagged_short = bar_outline(short_edges, heights_of(bars.always_flagged))
        return _ClassOutlines(_joined(unflagged, unflagged_past), _joined(flagged_short, flagged))


def _weights_between(ranked: RankedScores, positions: Ints) -> Floats:
    weights: Floats = np.maximum(-np.diff(ranked.weight_from(positions)), 0).astype(float)
    return weights


def _joined(short: tuple[Floats, Floats], past: tuple[Floats, Floats]) -> tuple[Floats, Floats]:
    """The bars short of the threshold, and then those past it."""
    return np.concatenate([short[0], past[0]]), np.concatenate([short[1], past[1]])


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


def _edges_on_steps(score_axis: ScoreAxis, steps: UnknownCutoffs) -> Floats:
    """An engine's steps lie on a decimal grid, whose widest cells hold a whole number of the narrower."""
    grid_step = 10.0 ** np.ceil(np.log10(float((steps.highest - steps.lowest).max())))
    width = (score_axis.strictest - score_axis.loosest) / _BARS
    loosest = (np.floor if width > 0 else np.ceil)(score_axis.loosest / grid_step) * grid_step
    return np.clip(_edges_on_grid(np.array([loosest, score_axis.strictest]), grid_step, width), *score_axis.axis.span)


def _edges_on_grid(stops: Floats, grid_step: float, ideal_width: float) -> Floats:
    """Scores on a grid, such as 0 to 99, get whole steps to a bar, or the bars would ripple."""
    steps_per_bar = max(1, round(abs(ideal_width) / grid_step))
    width = np.sign(ideal_width) * grid_step * steps_per_bar
    edge_count = (stops[-1] - stops[0]) // width + 2
    nudge = np.sign(width) * grid_step / _NUDGES_PER_STEP
    edges: Floats = stops[0] + width * np.arange(edge_count) - nudge
    return edges
