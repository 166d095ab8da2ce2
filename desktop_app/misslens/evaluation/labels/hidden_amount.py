"""Bounds on what the hidden misses of an audit amount to, when each case has its own amount.

The total is the integral, over every level, of the number of hidden misses that are dearer than it. The sample bounds
each such number as it bounds the number of all, so nothing is assumed of which cases are missed. Auditors know this as
Stringer's bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints
from misslens.core.row_work import visits_rows
from misslens.evaluation.labels.audit import BandTally, band_members, hidden_bounds, last_answered
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.splits.split import Split


@dataclass(frozen=True, eq=False)
class AuditAmounts:
    """What each case of an audit's population would cost if it were a miss."""

    drawn: Floats
    """In the order drawn."""
    undrawn: tuple[Floats, ...]
    """For each band, the dearest first."""
    guessed: int
    """How many of the cases have no amount of their own, and take the mean of the labelled positives."""


class _BandAmounts(NamedTuple):
    """The amounts of one band's cases, by what is known of them. Each has the dearest first."""

    found: Floats
    found_or_open: Floats
    drawn_and_not_cleared: Floats
    undrawn: Floats


@visits_rows
def gather_amounts(split: Split, cutoff: float, populations: Sequence[int], drawn: Ints) -> AuditAmounts | None:
    """None when every miss costs the same. `drawn` has the rows, with -1 for one that is no longer in the data."""
    dataset = split.dataset
    if dataset.cost_fn is None:
        return None
    rows = split.unflagged_unlabelled_rows(cutoff)
    amounts = dataset.cost_fn
    guessed = 0 if dataset.amount_fn is None else int(np.count_nonzero(np.isnan(dataset.amount_fn[rows])))
    if dataset.amount_fn is not None and guessed:
        positives = split.row_sweep.positives
        mean = positives.miss_amount_below(len(positives.score)) / (positives.total or 1)
        amounts = np.where(np.isnan(dataset.amount_fn), mean, amounts)

    is_undrawn = np.ones(len(dataset), bool)
    is_undrawn[drawn[drawn >= 0]] = False
    bands = [rows[members] for members in band_members(split.direction.oriented(dataset.score[rows]), populations)]
    undrawn = tuple(_dearest_first(amounts[band[is_undrawn[band]]]) for band in bands)
    return AuditAmounts(np.where(drawn >= 0, amounts[drawn], amounts[rows].max()), undrawn, guessed)


def hidden_amount(
    bands: Sequence[BandTally], sample: Sequence[tuple[int, bool | None]], amounts: AuditAmounts
) -> tuple[float, float]:
    """The least and the most that fit the answers. `sample` is as for `tally_bands`."""
    band_of_case = np.array([band for band, _ in sample])
    is_found = np.array([answer is True for _, answer in sample])
    is_cleared = np.array([answer is False for _, answer in sample])
    is_reviewed = np.arange(len(sample)) < last_answered(sample)
    alpha = ALPHA / len(bands)
    least = 0.0
    most = 0.0
    for number, band in enumerate(bands):
        possible = (band_of_case == number) & ~is_cleared
        of_band = _BandAmounts(
            found=_dearest_first(amounts.drawn[possible & is_found]),
            found_or_open=_dearest_first(amounts.drawn[possible & is_reviewed]),
            drawn_and_not_cleared=_dearest_first(amounts.drawn[possible]),
            undrawn=amounts.undrawn[number],
        )
        least += _least_amount(band, of_band, alpha)
        most += _most_amount(band, of_band, alpha)
    return least, most


def _least_amount(band: BandTally, amounts: _BandAmounts, alpha: float) -> float:
    """Each miss that was found, from the dearest down, proves some more that are at least as dear."""
    from scipy.special import betaincinv

    if not band.found:
        return 0.0
    fewest, _ = hidden_bounds(band.population, band.reviewed, band.found, alpha)
    found = np.arange(1, band.found + 1)
    proven = np.floor(band.population * betaincinv(found, band.reviewed - found + 1, alpha / 2))
    proven = np.clip(proven, found, fewest - (band.found - found))
    proven[-1] = fewest
    return float(np.diff(proven, prepend=0) @ amounts.found)


def _most_amount(band: BandTally, amounts: _BandAmounts, alpha: float) -> float:
    """As many as could have escaped the sample are the band's dearest. Each miss found allows some more like it."""
    from scipy.special import betaincinv

    found_count = len(amounts.found_or_open)
    _, most = hidden_bounds(band.population, band.reviewed, found_count, alpha)
    found = np.arange(found_count)
    allowed = np.ceil(band.population * betaincinv(found + 1, band.reviewed - found, 1 - alpha / 2))
    allowed = np.append(np.minimum(allowed, most - (found_count - found)), most).astype(int)
    ceilings = np.repeat(np.append(np.inf, amounts.found_or_open), np.diff(allowed, prepend=0))
    candidates = np.concatenate([amounts.undrawn[:most][::-1], amounts.drawn_and_not_cleared[::-1]])
    # A stable sort only has to merge the two runs.
    dearest = np.sort(candidates, kind="stable")[::-1][:most]
    return float(np.minimum(dearest, ceilings[: len(dearest)]).sum())


def _dearest_first(amounts: Floats) -> Floats:
    return np.sort(amounts)[::-1]
