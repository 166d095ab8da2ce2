"""Whether some kind of row grows scarce towards the end of the data, as labelled rows do while labels arrive."""

from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.evaluation.data.thinned_rows import ThinnedRows

_STEPS = 40
_FEWEST_STEPS = 8
_FEWEST_ROWS_IN_STEP = 5
_LEAST_EVIDENCE = 3.5
"""In standard errors. It is high because the start of the fall is picked to fit."""


class Fall(NamedTuple):
    """A share that holds level, and then falls in a straight line."""

    start: int
    """The time at which it leaves its level."""
    share_before: float
    share_at_end: float


def find_fall(members: ThinnedRows, others: ThinnedRows, clock: Ints | None, least_loss: float) -> Fall | None:
    """Of the members' share among both. None unless it loses `least_loss` of itself, beyond its usual ups and downs.

    `clock` has each row's time. Without it, the rows are taken to be in order of time.
    """
    member_times = members.times(clock)
    other_times = others.times(clock)
    starts = _starts_of_steps(np.concatenate([member_times, other_times]))
    if len(starts) < _FEWEST_STEPS or not len(member_times) or not len(other_times):
        return None
    hits = members.step * _count_by_step(member_times, starts)
    rows = hits + others.step * _count_by_step(other_times, starts)
    shares = hits / rows
    overall = hits.sum() / rows.sum()

    # One line for each step after which the fall could begin.
    steps = np.arange(len(starts))
    ramps = np.maximum(steps - steps[:-1, None], 0)
    centred = ramps - np.average(ramps, axis=1, weights=rows)[:, None]
    leverage = centred**2 @ rows
    slopes = centred @ hits / leverage
    best = int(np.argmin(slopes * np.sqrt(leverage)))
    fitted = overall + slopes[best] * centred[best]

    by_chance = overall * (1 - overall) * (members.step * (1 - overall) + others.step * overall)
    variance = max(by_chance, _usual_variance(shares - fitted, rows))
    evidence = -slopes[best] * np.sqrt(leverage[best] / variance)
    share_before = np.average(shares[: best + 1], weights=rows[: best + 1])
    if evidence < _LEAST_EVIDENCE or max(fitted[-1], shares[-1]) > (1 - least_loss) * share_before:
        return None
    first_lower = best + 1 + np.argmax(shares[best + 1 :] < share_before)
    return Fall(int(starts[first_lower]), float(share_before), float(shares[-1]))


def _starts_of_steps(times: Ints) -> Ints:
    """Steps hold equally many rows, as far as equal times allow."""
    count = min(_STEPS, len(times) // _FEWEST_ROWS_IN_STEP)
    return np.unique(np.sort(times)[np.arange(count) * len(times) // max(count, 1)])


def _count_by_step(times: Ints, starts: Ints) -> Ints:
    return np.bincount(starts.searchsorted(times, "right") - 1, minlength=len(starts))


def _usual_variance(residuals: Floats, rows: Ints) -> float:
    """For one row. Weekends and campaigns move neighbouring steps together, which widens it."""
    scaled = residuals * np.sqrt(rows)
    squares = scaled @ scaled
    if not squares:
        return 0.0
    correlation = max(0.0, float(scaled[1:] @ scaled[:-1] / squares))
    return float(squares / (len(rows) - 3) * (1 + correlation) / (1 - correlation))
