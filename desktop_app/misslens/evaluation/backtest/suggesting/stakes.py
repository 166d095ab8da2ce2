"""The cases that one kind of rule could change, and what changing each is worth."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, blocks, run_starts, safe_divide, take_optional
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.suggesting.threshold_moves import prices_from_threshold
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.slices.candidate_columns import FEWEST_CASES, roundest_between
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.cost import CostModel
from misslens.settings.policy_parts import RuleKind

_BAND_QUANTILES = (0, 0.02, 0.05, *np.linspace(0.1, 1, 10))


@dataclass(frozen=True, eq=False)
class Stakes:
    """Unflagged cases, for also-flag rules, or flagged ones, for never-flag rules. Arrays have an element for each."""

    positions: Ints
    """Among all the cases."""
    rows: Ints
    """The source row that describes each."""
    is_error: Mask
    """Whether the rule would put it right."""
    gain: Floats
    """What changing it saves. Negative where the policy has it right."""
    band: Ints
    """Cases of like score share a number."""

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def expected(self) -> Floats:
        """The share of errors in each case's band."""
        return self._band_means(self.is_error)[self.band]

    @cached_property
    def excess_gain(self) -> Floats:
        """Beyond what any case of its band would gain. Moving the threshold gains that, and no rule gets the credit."""
        return self.gain - np.maximum(self._band_means(self.gain), 0)[self.band]

    def _band_means(self, values: Floats | Mask) -> Floats:
        means: Floats = safe_divide(np.bincount(self.band, values), np.bincount(self.band))
        return means

    def subset(self, keep: Mask) -> "Stakes":
        return Stakes(self.positions[keep], self.rows[keep], self.is_error[keep], self.gain[keep], self.band[keep])


@dataclass(frozen=True, eq=False)
class Pool:
    """All that one kind of rule could change, in the half that suggests and in the half that judges."""

    kind: RuleKind
    prices: CostModel
    """The stated costs, or else those that `prices_from_threshold` gives."""
    score_bounds: list[float]
    """The round, oriented scores between the bands, ascending."""
    suggesting: Stakes
    judging: Stakes


@visits_rows
def build_pool(kind: RuleKind, split: Split, unit: str, cutoff: float, costs: CostModel, is_judging: Mask) -> Pool:
    sweep = split.sweep(unit)
    cases = sweep.cases
    adds_alerts = kind is RuleKind.ALSO_FLAG
    prices = costs if costs.stated else prices_from_threshold(kind, sweep, cutoff)
    pushed_out = 0.0
    if adds_alerts and split.parts.review_capacity is not None:
        pushed_out = _worth_of_a_review(split, unit, cutoff, prices)

    def scores_of(rows: Ints) -> Floats:
        score: Floats = split.direction.oriented(split.dataset.score[rows])
        score[np.isnan(score)] = -np.inf
        return score

    def gains_of(positions: Ints, rows: Ints) -> Floats:
        is_automatic = take_optional(split.effective.is_automatic, rows) if prices.has_bands else None
        gain = cost_unflagged(cases, positions, prices) - cost_flagged(cases, positions, prices, is_automatic)
        return gain - pushed_out * weights_of(cases, positions) if adds_alerts else -gain

    def stakes_of(half: Mask) -> Stakes:
        positions, rows = _changeable(kind, split, unit, cutoff, half)
        gain = np.empty(len(rows))
        band = np.empty(len(rows), np.int8)
        for block in blocks(len(rows)):
            gain[block] = gains_of(positions[block], rows[block])
            score = scores_of(rows[block])
            band[block] = np.searchsorted(np.array(bounds, score.dtype), score, "right")
        return Stakes(positions, rows, cases.positive[positions] == adds_alerts, gain, band)

    _, error_rows = _changeable(kind, split, unit, cutoff, ~is_judging & (cases.positive == adds_alerts))
    bounds = _round_bounds(scores_of(error_rows))
    return Pool(kind, prices, bounds, stakes_of(~is_judging), stakes_of(is_judging))


def cost_unflagged(cases: Cases, positions: Ints, prices: CostModel) -> Floats:
    amount = 1 if cases.cost_fn is None else cases.cost_fn[positions].astype(float)
    return np.where(cases.positive[positions], prices.miss * amount, 0.0) * weights_of(cases, positions)


def cost_flagged(cases: Cases, positions: Ints, prices: CostModel, is_automatic: Mask | None) -> Floats:
    """Before any overload. `is_automatic` is for these positions, and None without review bands."""
    amount = 1 if cases.cost_fp is None else cases.cost_fp[positions].astype(float)
    cost = np.where(cases.positive[positions], 0.0, prices.false_alarm * amount)
    if is_automatic is not None:
        cost = np.where(is_automatic, cost, prices.review)
    return cost * weights_of(cases, positions)


def weights_of(cases: Cases, positions: Ints) -> Floats:
    return cases.weights(positions).astype(float, copy=False)


def _worth_of_a_review(split: Split, unit: str, cutoff: float, prices: CostModel) -> float:
    """Roughly what one more alert pushes out of a day's reviews: one of the weaker half, if the day is full."""
    cases = split.sweep(unit).cases
    is_reviewed = cases.flagged(cutoff)
    if cases.automatic_score is not None:
        is_reviewed &= np.isnan(cases.automatic_score)
    reviewed = np.flatnonzero(is_reviewed)
    capacity = (split.parts.review_capacity or 0) * (split.days or 1)
    if len(reviewed) == 0 or capacity == 0:
        return 0.0
    weaker = reviewed[np.argsort(cases.score[reviewed], kind="stable")[: (len(reviewed) + 1) // 2]]
    is_automatic = np.zeros(len(weaker), bool) if prices.has_bands else None
    gains = cost_unflagged(cases, weaker, prices) - cost_flagged(cases, weaker, prices, is_automatic)
    fullness = min(1.0, cases.total_weight(is_reviewed) / capacity)
    return max(0.0, float(gains.sum() / weights_of(cases, weaker).sum())) * fullness


def _changeable(kind: RuleKind, split: Split, unit: str, cutoff: float, among: Mask) -> tuple[Ints, Ints]:
    """The positions of the cases that such a rule could change, and the row that describes each."""
    cases = split.sweep(unit).cases
    flagged = cases.flagged(cutoff)
    is_changeable = among & (~flagged if kind is RuleKind.ALSO_FLAG else flagged)
    if cases.weight is not None:
        is_changeable &= cases.weight > 0
    positions = np.flatnonzero(is_changeable)
    rows = cases.rows(positions)
    if split.incidents_counted(unit) is not None:
        is_incident = cases.positive[positions]
        rows[is_incident] = _peak_rows(split)[positions[is_incident]]
    keep = rows >= 0
    if kind is RuleKind.ALSO_FLAG and split.parts.conditions(RuleKind.NEVER_FLAG):
        keep &= ~split.effective.inputs.rows_of(RuleKind.NEVER_FLAG)[rows]
    return (positions, rows) if keep.all() else (positions[keep], rows[keep])


def _peak_rows(split: Split) -> Ints:
    """For each incident, its row of the highest score within the deadline, or -1."""
    incidents = split.incidents
    assert incidents is not None
    spans = incidents.spans
    score = split.direction.oriented(split.dataset.score)
    rows = np.flatnonzero(split.included & ~np.isnan(score) & (incidents.places[spans.incident_of_row] >= 0))
    if incidents.deadline is not None:
        rows = rows[spans.clock[rows] - spans.onset[spans.incident_of_row[rows]] <= incidents.deadline]
    places = incidents.places[spans.incident_of_row[rows]]
    order = np.lexsort((-score[rows], places))
    firsts = order[run_starts(places[order])]
    peak_rows = np.full(len(incidents), -1)
    peak_rows[places[firsts]] = rows[firsts]
    return peak_rows


def _round_bounds(error_scores: Floats) -> list[float]:
    """Round scores that divide the errors evenly, with several errors to a band."""
    finite = np.sort(error_scores[np.isfinite(error_scores)])
    if len(finite) == 0:
        return []
    places = (np.array(_BAND_QUANTILES) * (len(finite) - 1)).astype(int) // FEWEST_CASES * FEWEST_CASES
    return [roundest_between(low, high) for low, high in pairwise(map(float, np.unique(finite[places])))]
