"""A threshold of its own for one slice: the one to propose, and the rule that gives it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.parts import cases_under, scores_under
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.cost import first_of_least
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reading.loading import LoadedData
from misslens.settings.conditions import Comparison, all_of, comparison_text, parse_condition
from misslens.settings.conditions.tree import OPPOSITE_SIGNS, ORDER_SIGNS, required_parts
from misslens.settings.policy_parts import FlagRule, RuleKind, all_rules
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


class SliceProposal(NamedTuple):
    """Where to start with a slice's own threshold."""

    condition: str
    threshold: Threshold
    """That of least cost or, until costs are stated, the one that gives the slice the recall of the whole."""
    has_positives: bool
    earlier_rules: list[FlagRule]
    """Those that give this slice a threshold already."""


def can_have_own_threshold(settings: Settings) -> bool:
    """A rule can compare only a column, and so not a score that is worked out from a predicted class."""
    return not settings.is_ranking and not settings.confidence_of and settings.score not in (None, settings.predicted)


@visits_rows
def propose_slice_threshold(
    loaded: LoadedData, evaluation: ScoredEvaluation, grouping: Grouping, code: int
) -> SliceProposal:
    """Raises InputError if no rule may name the slice."""
    condition = all_of(grouping.conditions(code))
    loaded.policy_readers.main.check(condition)
    earlier_rules = [rule for rule in all_rules(evaluation.settings) if _gives_threshold(rule, condition, loaded)]
    kept_rules = tuple(rule for rule in evaluation.split.parts.rules if rule not in earlier_rules)
    loosened = _sweep_of_slice(evaluation, grouping, code, kept_rules)
    in_force = evaluation.shortest(evaluation.threshold)
    if not loosened.positives.total:
        return SliceProposal(condition, in_force, False, earlier_rules)
    # A stricter threshold is a never-flag rule, which takes the slice's cases from the also-flag rules too.
    never_rules = tuple(rule for rule in kept_rules if rule.kind is RuleKind.NEVER_FLAG)
    tightened = loosened if never_rules == kept_rules else _sweep_of_slice(evaluation, grouping, code, never_rules)
    choose = _cheapest_cutoff if evaluation.settings.costs_are_stated else _cutoff_of_equal_recall
    cutoff = choose(evaluation, loosened, tightened)
    if cutoff is None:
        return SliceProposal(condition, in_force, True, earlier_rules)
    sweep = tightened if cutoff > evaluation.cutoff else loosened
    threshold = with_fewest_digits(sweep.threshold(cutoff), sweep.direction, sweep.classes)
    return SliceProposal(condition, threshold, True, earlier_rules)


def _cheapest_cutoff(evaluation: ScoredEvaluation, loosened: Sweep, tightened: Sweep) -> float | None:
    """None if no other costs less than the threshold in force."""
    # An overload belongs to no one slice.
    cost_model = replace(evaluation.cost_model, capacity=None)
    in_force = evaluation.cutoff
    stricter = tightened.candidates.select(np.flatnonzero(tightened.candidates.cutoff > in_force))
    looser = loosened.candidates.select(np.flatnonzero(loosened.candidates.cutoff < in_force))
    tallies = (loosened.tally(np.array([in_force], loosened.dtype)), stricter, looser)
    cheapest = first_of_least(np.concatenate([cost_model.costs(tally).total for tally in tallies]))
    return float(np.concatenate([tally.cutoff for tally in tallies])[cheapest]) if cheapest else None


def _cutoff_of_equal_recall(evaluation: ScoredEvaluation, loosened: Sweep, tightened: Sweep) -> float | None:
    """None if the slice has more only through rules, so that any stricter threshold would leave it with less."""
    caught = (evaluation.outcome.metrics["recall"].value or 0) * loosened.positives.total
    cutoff = cutoff_for_count(loosened, "tp", caught)
    if cutoff <= evaluation.cutoff:
        return cutoff
    cutoff = cutoff_for_count(tightened, "tp", caught)
    return cutoff if cutoff > evaluation.cutoff else None


def _sweep_of_slice(evaluation: ScoredEvaluation, grouping: Grouping, code: int, rules: tuple[FlagRule, ...]) -> Sweep:
    """Under these rules. A review capacity is shared with the other slices, and so is left aside."""
    split = evaluation.split
    unit = evaluation.settings.unit
    effective = scores_under(split, replace(split.parts, rules=rules, review_capacity=None))
    cases = cases_under(split, effective, evaluation.settings)[unit if split.incidents else "rows"]
    in_slice = grouping.codes_of(cases, split.incident_numbers(unit)) == code
    return Sweep(cases.subset(in_slice), effective.direction)


def _gives_threshold(rule: FlagRule, condition: str, loaded: LoadedData) -> bool:
    """Whether the rule asks for the slice, and beyond that for no more than a bound on the score."""
    try:
        rule_parts = set(required_parts(parse_condition(rule.condition, loaded.columns)))
    except InputError:
        return False
    slice_parts = set(required_parts(parse_condition(condition, loaded.columns)))
    others = rule_parts - slice_parts
    if not slice_parts <= rule_parts or len(others) > 1:
        return False
    return all(_bounds_score(other, loaded.settings) for other in others)


def _bounds_score(part: object, settings: Settings) -> bool:
    if not isinstance(part, Comparison):
        return False
    return part.column == settings.score and part.sign in ORDER_SIGNS and part.function is None


def slice_rule(evaluation: ScoredEvaluation, condition: str, threshold: Threshold) -> FlagRule | None:
    """It flags more of the slice than the threshold in force, or less. None when the two are the same."""
    direction = evaluation.split.detector.direction
    if threshold in (evaluation.threshold, evaluation.shortest(evaluation.threshold)):
        return None
    if threshold is FLAG_NOTHING:
        return FlagRule(RuleKind.NEVER_FLAG, condition)
    in_force = evaluation.threshold
    is_looser = in_force is FLAG_NOTHING or direction.oriented(threshold) < direction.oriented(in_force)
    sign = direction.sign if is_looser else OPPOSITE_SIGNS[direction.sign]
    assert evaluation.settings.score is not None
    bound = comparison_text(evaluation.settings.score, sign, threshold)
    return FlagRule(RuleKind.ALSO_FLAG if is_looser else RuleKind.NEVER_FLAG, all_of([condition, bound]))
