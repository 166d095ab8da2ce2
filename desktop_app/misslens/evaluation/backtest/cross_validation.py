"""What a threshold rule does on cases that it has not seen: each fold is flagged as the other folds would have it."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.progress import report_progress
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.at_stake import Moves
from misslens.evaluation.backtest.gains import Gains, gains_by_case
from misslens.evaluation.backtest.part_effects import TALLY_SUMS, CasesAtCutoff
from misslens.evaluation.backtest.policy_change import PolicyChange
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import Direction
from misslens.evaluation.data.ranking.ranked import RankedCases
from misslens.evaluation.metrics.measured import Metrics
from misslens.evaluation.metrics.spec import Metric
from misslens.evaluation.splits.folds import FOLDS, Folds, deal_folds
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.outcome import Outcome, outcome_at
from misslens.evaluation.thresholds.rules import Choices, OutOfReachError, ThresholdRule
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.threshold_value import Threshold

_FLAGGED = 1.0
"""The score of a case that its fold's threshold flags. Any other has zero."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The folds' results, added up to a workload of the same size as the split."""

    thresholds: tuple[Threshold, ...]
    """One for each fold that has cases."""
    out_of_reach: int
    """In how many of them no threshold met the rule, so that the nearest was taken."""
    unit: str
    """In which the rule chose."""
    outcomes: dict[str, Outcome]
    """By unit."""
    gains: dict[str, Gains]
    """By unit. It is empty when there is no policy to set it against."""

    @property
    def outcome(self) -> Outcome:
        return self.outcomes[self.unit]


@visits_rows
def cross_validate(rule: ThresholdRule, point: OperatingPoint, change: PolicyChange | None) -> CrossValidation | None:
    """`point` is where the rule led on all the cases. None if they are too few to divide."""
    sweeps = point.split.sweeps
    unit = point.unit
    cases_by_unit = {name: sweep.cases for name, sweep in sweeps.items()}
    folds = deal_folds(cases_by_unit, unit, point.settings.seed, spreads_all=point.split.dataset.hides_cases)
    chosen, out_of_reach = _choose_for_folds(rule, sweeps[unit], folds[unit])
    if not chosen:
        return None
    thresholds = [chosen.get(fold, point.threshold) for fold in range(FOLDS)]
    outcomes = {}
    gains = {}
    for name, sweep in sweeps.items():
        report_progress()
        unseen = Sweep(_flagged_by_fold(sweep, folds[name], thresholds), Direction(), with_areas=False)
        outcomes[name] = _outcome_of(unseen, sweep, point)
        if change is not None:
            gains[name] = _gains_of(unseen, change, name, folds[name], thresholds)
    return CrossValidation(tuple(chosen.values()), out_of_reach, unit, outcomes, gains)


def _choose_for_folds(rule: ThresholdRule, sweep: Sweep, folds: Folds) -> tuple[dict[int, Threshold], int]:
    """The threshold for each fold that has cases, and in how many the rule was out of reach."""
    cases = replace(folds.pieces(sweep.cases), cluster=None)
    chosen = {}
    out_of_reach = 0
    left_out = [np.flatnonzero(folds.fold == fold) for fold in range(FOLDS)]
    weights = [float(cases.weights(positions).sum()) for positions in left_out]
    if np.count_nonzero(weights) < 2:
        return {}, 0
    for fold in np.flatnonzero(weights).tolist():
        report_progress()
        choices = _choices_without(sweep, RankedCases(cases.at(left_out[fold])), 1 - weights[fold] / sum(weights))
        try:
            index = rule.pick(choices)
        except OutOfReachError as error:
            index = error.nearest
            out_of_reach += 1
        chosen[fold] = sweep.threshold(float(choices.candidates.cutoff[index]))
    return chosen, out_of_reach


def _choices_without(sweep: Sweep, fold: RankedCases, share_left: float) -> Choices:
    """The whole less the fold, scaled up to the whole, so that a budget or a capacity means the same."""
    whole = sweep.candidates
    part = fold.tally(whole.cutoff)
    sums = {}
    for name in TALLY_SUMS:
        total = getattr(whole, name)
        if total is not None:
            in_fold = getattr(part, name)
            # Rounding must not leave a crumb where the fold has all.
            left = np.where(np.isclose(total, in_fold, rtol=1e-12, atol=0), 0, total - in_fold)
            sums[name] = left / share_left
    rest = replace(whole, **sums)
    # A score that only the fold's positives have is no candidate. Those of a band's automatic scores all stay.
    caught = np.diff(whole.tp)
    is_candidate = np.append(True, (caught == 0) | ~np.isclose(caught, np.diff(part.tp), rtol=1e-6, atol=0))
    positives = float(rest.tp[0] + rest.fn[0])
    negatives = float(rest.fp[0] + rest.tn[0])
    return Choices(rest.select(np.flatnonzero(is_candidate)), positives, negatives, sweep.threshold)


def _flagged_by_fold(sweep: Sweep, folds: Folds, thresholds: list[Threshold]) -> Cases:
    """With scores that only say whether each is flagged."""
    cases = folds.pieces(sweep.cases)
    cutoff = np.array([sweep.cutoff(threshold) for threshold in thresholds], sweep.dtype)[folds.fold]
    automatic_score: Floats | None = None
    if cases.automatic_score is not None:
        automatic_score = np.where(cases.automatic_score >= cutoff, np.float32(_FLAGGED), np.float32(np.nan))
    return replace(cases, score=(cases.score >= cutoff).astype(np.float32), automatic_score=automatic_score)


def _outcome_of(unseen: Sweep, sweep: Sweep, point: OperatingPoint) -> Outcome:
    """No threshold changes the areas, so they are those of the real scores."""
    beta = point.settings.beta
    tuned = outcome_at(sweep, point.threshold, point.cost_model, beta)
    outcome = outcome_at(unseen, _FLAGGED, point.cost_model, beta)
    metrics = {name: _spanning(metric, tuned.metrics[name]) for name, metric in outcome.metrics.items()}
    cost = outcome.cost
    if cost and cost.expected and tuned.cost and tuned.cost.expected:
        cost = replace(cost, expected=_spanning(cost.expected, tuned.cost.expected))
    return Outcome(outcome.counts, Metrics(outcome.counts, beta, measured=metrics | sweep.ranking_metrics), cost)


def _spanning(unseen: Metric, tuned: Metric) -> Metric:
    """The folds have thresholds of their own, so the interval also takes in that of the one that will be used."""
    if unseen.low is None or unseen.high is None or tuned.low is None or tuned.high is None:
        return unseen
    low = min(unseen.low, tuned.low)
    high = max(unseen.high, tuned.high)
    return replace(unseen, low=low, high=high, caveat=unseen.caveat or tuned.caveat)


def _gains_of(unseen: Sweep, change: PolicyChange, unit: str, folds: Folds, thresholds: list[Threshold]) -> Gains:
    before = change.current.split.sweep(unit)
    after = change.proposed.split.sweep(unit)
    moves = Moves(adds=False, drops=False)
    if change.is_pinned:
        current = CasesAtCutoff(folds.pieces(before.cases), change.current.cutoff)
        tally = before.tally(change.current.cutoff)
        for threshold in (*thresholds, change.proposed.threshold):
            moves = moves.combined_with(Moves.between_cutoffs(change.current.cutoff, after.cutoff(threshold)))
    else:
        current = CasesAtCutoff(_flagged_by_fold(before, folds, thresholds), _FLAGGED)
        tally = RankedCases(replace(current.cases, cluster=None)).tally(_FLAGGED)
    scope = change.scope(unit, moves)
    scope = scope._replace(day=folds.of_pieces(scope.day))
    gains = gains_by_case(current, CasesAtCutoff(unseen.cases, _FLAGGED), (tally, unseen.tally(_FLAGGED)), scope)
    return Gains(*map(_spanning, gains, change.count_gains(unit)))
