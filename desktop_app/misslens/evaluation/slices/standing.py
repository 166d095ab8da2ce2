"""Which groups of a breakdown are worse than the rest by more than chance explains, among so many groups."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.evaluation.data.counts import CELLS
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.metrics.spec import Better, MetricSpec
from misslens.evaluation.slices.breakdown import GroupResults
from misslens.evaluation.slices.effective_counts import (
    EffectiveCounts,
    Sides,
    effective_counts,
    excess_in_standard_errors,
)


class Contrast(NamedTuple):
    """Some cells of the matrix, and those that they are set against."""

    hits: tuple[str, ...]
    others: tuple[str, ...]


MISSED = Contrast(("fn",), ("tp",))
FALSE_AMONG_ALERTS = Contrast(("fp",), ("tp",))
_FLAGGED_NEGATIVES = Contrast(("fp",), ("tn",))
_POSITIVE_AMONG_UNFLAGGED = Contrast(("fn",), ("tn",))
_ALL_WAYS_TO_BE_WORSE = (MISSED, FALSE_AMONG_ALERTS, _FLAGGED_NEGATIVES, _POSITIVE_AMONG_UNFLAGGED)
_WAYS_TO_BE_WORSE = {
    "recall": (MISSED,),
    "value_recall": (MISSED,),
    "precision": (FALSE_AMONG_ALERTS,),
    "alerts_per_finding": (FALSE_AMONG_ALERTS,),
    "specificity": (_FLAGGED_NEGATIVES,),
    "false_positive_rate": (_FLAGGED_NEGATIVES,),
    "npv": (_POSITIVE_AMONG_UNFLAGGED,),
    "f1": (MISSED, FALSE_AMONG_ALERTS),
    "f_beta": (MISSED, FALSE_AMONG_ALERTS),
}
"""Any other metric can fall in each of the four ways."""


def clearly_worse(groups: GroupResults, spec: MetricSpec, columns: int) -> Mask:
    """Those that look worse and pass a test. Its 5% is shared among so many columns, and then among these groups."""
    return groups.recent_answers.to((spec.name, columns), lambda: _test_for_worse(groups, spec, columns))


def _test_for_worse(groups: GroupResults, spec: MetricSpec, columns: int) -> Mask:
    is_worse = looks_worse(groups, spec)
    if not is_worse.any():
        return is_worse
    contrasts = _WAYS_TO_BE_WORSE.get(spec.name, _ALL_WAYS_TO_BE_WORSE)
    tests = columns * np.count_nonzero(~np.isnan(groups.values(spec.name))) * len(contrasts)
    excess = np.max([excess_in_standard_errors(contrast_counts(groups, contrast)) for contrast in contrasts], axis=0)
    is_worse &= excess > -NormalDist().inv_cdf(ALPHA / tests)
    return is_worse


def looks_worse(groups: GroupResults, spec: MetricSpec) -> Mask:
    """The groups whose whole interval is on the worse side of the overall value. One case never shows that."""
    if spec.better is Better.NEITHER:
        return np.zeros(len(groups), bool)
    overall = spec.count_formula.values(groups.tally.all_counts.mapped(np.sum))
    low, high = groups.interval(spec.name)
    is_beyond: Mask = high < overall if spec.better is Better.HIGHER else low > overall
    return is_beyond & ~groups.rests_on_one_case(spec.name)


def contrast_counts(groups: GroupResults, contrast: Contrast) -> EffectiveCounts:
    cells: Floats = np.array(groups.tally.all_counts.cells, float)
    hits = np.array([cell in contrast.hits for cell in CELLS], float)
    others = np.array([cell in contrast.others for cell in CELLS], float)
    hit_totals = hits @ cells
    other_totals = others @ cells
    spread = groups.cell_spread
    if spread.products is None:
        return EffectiveCounts(hit_totals, other_totals, hit_totals.sum(), other_totals.sum())
    sides = Sides(
        hit_totals,
        other_totals,
        hit_squares=spread.product(hits, hits),
        other_squares=spread.product(others, others),
        products=spread.product(hits, others),
    )
    breakdown = groups.breakdown
    case_weight = float(cells.sum() / breakdown.sizes.sum()) if breakdown.is_sample else 1.0
    return effective_counts(sides, case_weight)
