"""What merely moving the threshold would do, which is what a rule has to beat."""

import numpy as np

from misslens.core.arrays import int_if_whole
from misslens.evaluation.backtest.part_effects import Change
from misslens.evaluation.backtest.suggesting.results import ThresholdMove
from misslens.evaluation.splits.operating_point import OperatingPoint
from misslens.evaluation.thresholds.cost import CostModel
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.settings.policy_parts import RuleKind

_SHARE_MOVED = 0.25
_ADVANTAGE = 2
"""Without stated costs, a rule must trade this many times better than the threshold does."""
_LEAST_SHARE_SAVED = 0.02
"""Some threshold nearly always saves a little in the very cases that chose it."""


def prices_from_threshold(kind: RuleKind, sweep: Sweep, cutoff: float) -> CostModel:
    """Prices a miss, in false alarms, by what the threshold asks to catch a quarter of the misses.

    For never-flag rules, it goes by what the threshold gives for a quarter of the caught. A miss is never the cheaper.
    """
    now = sweep.tally(cutoff)
    steps = sweep.candidates
    if kind is RuleKind.ALSO_FLAG:
        step = _step_catching_more(sweep, cutoff)
        advantage = 1 / _ADVANTAGE
    else:
        step = max(int(np.searchsorted(steps.tp, (1 - _SHARE_MOVED) * now.tp, "right")) - 1, 0)
        advantage = _ADVANTAGE
    caught = steps.tp[step] - now.tp
    false_alarms_a_catch = (steps.fp[step] - now.fp) / caught if caught else 0
    return CostModel(miss=max(1.0, float(advantage * false_alarms_a_catch)))


def move_to_consider(point: OperatingPoint, cheapest_cutoff: float) -> ThresholdMove | None:
    """To the least cost or, until costs are stated, to a quarter of the misses if most of the new alerts are true."""
    sweep = point.sweep
    costs = point.cost_model
    if not costs.stated:
        move = _move_to(sweep.candidates.cutoff[_step_catching_more(sweep, point.cutoff)], point)
        return move if move.change.tp > move.change.fp else None
    move = _move_to(cheapest_cutoff, point)
    least_saving = _LEAST_SHARE_SAVED * costs.cost(sweep.tally(point.cutoff)).total
    return move if -move.change.cost > least_saving else None


def move_like(kind: RuleKind, wanted: Change, point: OperatingPoint) -> ThresholdMove | None:
    """The least move that catches as many as an also-flag rule, or sheds as many false alarms as a never-flag rule."""
    sweep = point.sweep
    steps = sweep.candidates
    now = sweep.tally(point.cutoff)
    if kind is RuleKind.ALSO_FLAG:
        reaching = np.flatnonzero(steps.tp - now.tp >= wanted.tp)[:1]
    else:
        reaching = np.flatnonzero(steps.fp - now.fp <= wanted.fp)[-1:]
    return _move_to(steps.cutoff[reaching[0]], point) if len(reaching) else None


def _step_catching_more(sweep: Sweep, cutoff: float) -> int:
    now = sweep.tally(cutoff)
    caught = sweep.candidates.tp
    return min(int(np.searchsorted(caught, now.tp + _SHARE_MOVED * now.fn)), len(caught) - 1)


def _move_to(cutoff: float, point: OperatingPoint) -> ThresholdMove:
    sweep = point.sweep
    costs = point.cost_model
    now = sweep.tally(point.cutoff)
    moved = sweep.tally(cutoff)
    cost = costs.cost(moved).total - costs.cost(now).total
    change = Change(int_if_whole(moved.tp - now.tp), int_if_whole(moved.fp - now.fp), cost)
    return ThresholdMove(sweep.threshold(float(cutoff)), change)
