"""The shift in the scores between two runs, as a sentence and as a chart."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.formatting import format_amount, format_percents
from misslens.evaluation.change.run_change import RunChange
from misslens.evaluation.change.score_shift import NOTABLE_INDEX, ScoreRange, ScoreShift
from misslens.reports.content.change.sizes import run_names
from misslens.reports.content.charts.chart import Chart, Probe, Series, SeriesStyle, share_axis
from misslens.reports.content.charts.score_axis import ScoreAxis
from misslens.reports.content.words.wording import score_name

_LEAST_RATIO_OF_SCALES = 3
_SUBJECTS = {"positives": "The positives' scores", "negatives": "The negatives' scores", "all": "The scores"}
_COLOURS = {"positives": "tp", "negatives": "fp"}
"""Those of the cells that a flagged case is in."""


class _ReadOut(NamedTuple):
    """The shares of one class that reach a score."""

    class_name: str
    score: float
    share_before: float
    share_now: float


def shift_sentence(change: RunChange) -> str:
    """By class, since a change in prevalence alone moves the scores of all the cases together."""
    if has_other_scale(change):
        return _scale_sentence(change)
    shifts = change.earlier.score_shifts
    moved = _moved(change)
    if moved:
        return " ".join(_moved_sentence(_SUBJECTS[name], shifts[name], change) for name in moved)
    indexes = " and ".join(f"{shifts[name].index:.2f} for the {name}" for name in _COLOURS if name in shifts)
    if not indexes:
        return ""
    is_small = all(shift.index < NOTABLE_INDEX for shift in shifts.values())
    finding = "have hardly shifted" if is_small else "have shifted no more than chance would, with so few cases"
    return f"The scores {finding}: the population stability index is {indexes}."


def brief_shift_sentence(change: RunChange) -> str:
    """Empty unless it helps to explain the change."""
    if threshold_meets_two_scales(change):
        remedy = "No one threshold suits both: rescale them, or let a rule such as least cost choose one for each run."
        return f"{_scale_sentence(change)} {remedy}"
    if change.shared_cases:
        # The same cases have other scores because the detector is another, which is no news.
        return ""
    if has_other_scale(change):
        return _scale_sentence(change)
    ways = {name: _way(change.earlier.score_shifts[name], change) for name in _moved(change)}
    if len(ways) > 1 and ways["positives"] == ways["negatives"]:
        return f"The scores of both classes have shifted {ways['positives']}."
    return " ".join(f"{_SUBJECTS[name]} have shifted {way}." for name, way in ways.items())


def threshold_meets_two_scales(change: RunChange) -> bool:
    return change.before.threshold == change.now.threshold and has_other_scale(change)


def has_other_scale(change: RunChange) -> bool:
    """As when probabilities become points: the ranges are unlike, and most of a class lies outside the narrower."""
    shifts = change.earlier.score_shifts
    if "all" not in shifts:
        return False
    narrow, wide = sorted((shifts["all"].range_before, shifts["all"].range_now), key=lambda scores: scores.width)
    if not 0 < _LEAST_RATIO_OF_SCALES * narrow.width < wide.width:
        return False
    notable = [shift for shift in shifts.values() if shift.is_notable]
    medians = [shift.median_before for shift in notable] + [shift.median_now for shift in notable]
    return any(not narrow.low <= median <= narrow.high for median in medians)


def _scale_sentence(change: RunChange) -> str:
    direction = change.now.split.bare.direction
    shift = change.earlier.score_shifts["all"]

    def range_text(scores: ScoreRange) -> str:
        low, high = sorted(map(direction.oriented, scores))
        return f"from {format_amount(low)} to {format_amount(high)}"

    return f"The scores ran {range_text(shift.range_before)}, and now run {range_text(shift.range_now)}."


def _moved(change: RunChange) -> list[str]:
    moved = [name for name, shift in change.earlier.score_shifts.items() if shift.is_notable]
    return [name for name in moved if name != "all"] or moved


def _way(shift: ScoreShift, change: RunChange) -> str:
    has_risen = (shift.largest_gap > 0) != change.now.split.bare.direction.lower
    return "up" if has_risen else "down"


def _moved_sentence(subject: str, shift: ScoreShift, change: RunChange) -> str:
    direction = change.now.split.bare.direction
    before, now = (f"{direction.oriented(median):.3g}" for median in (shift.median_before, shift.median_now))
    sentence = f"{subject} have shifted {_way(shift, change)}: their population stability index is {shift.index:.2f}"
    # A shift in one tail can leave the median behind.
    shows_shift = before != now and (shift.median_now - shift.median_before) * shift.largest_gap > 0
    return f"{sentence}, and their median went from {before} to {now}." if shows_shift else f"{sentence}."


def shift_chart(change: RunChange) -> Chart | None:
    """For each class and run, the share of the cases that a bare threshold at each score would flag."""
    shifts = {name: shift for name, shift in change.earlier.score_shifts.items() if name in _COLOURS}
    if not shifts:
        return None
    analysis = change.earlier.analysis_now
    axis = ScoreAxis(analysis.sweep, analysis.curve, score_name(change.now.settings))
    before, now = run_names(change)
    series = []
    read_outs: list[_ReadOut] = []
    for name, shift in shifts.items():
        x = np.clip(axis.places(shift.scores), *axis.axis.span)
        series.append(Series(f"{name}, before", *_steps(x, shift.reaching_before), _COLOURS[name], SeriesStyle.DASHED))
        series.append(Series(f"{name}, now", *_steps(x, shift.reaching_now), _COLOURS[name]))
        read_outs += map(_ReadOut, [name] * len(x), shift.scores, shift.reaching_before, shift.reaching_now)

    def read_out(index: int) -> str:
        point = read_outs[index]
        earlier_share, share = format_percents(point.share_before, point.share_now)
        written = change.now.split.bare.direction.oriented(point.score)
        return f"{written:.4g} flags {share} of the {point.class_name} in {now}, and {earlier_share} in {before}"

    scores = np.array([point.score for point in read_outs])
    return Chart(
        title="The scores, before and now",
        x=axis.axis,
        y=share_axis("share flagged"),
        series=tuple(series),
        probe=Probe(axis.places(scores), np.array([point.share_now for point in read_outs]), read_out),
    )


def _steps(x: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """A share holds from just past the score before it."""
    return np.repeat(x, 2)[:-1], np.repeat(shares, 2)[1:]
