"""A threshold of its own for one slice: the one to propose, and the rule that gives it."""

from dataclasses import replace
from typing import NamedTuple

from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.backtest.parts import cases_under, scores_under
from misslens.evaluation.data.grouping import Grouping
from misslens.evaluation.scored_evaluation import ScoredEvaluation
from misslens.evaluation.thresholds.cost import cheapest_threshold
from misslens.evaluation.thresholds.fewest_digits import with_fewest_digits
from misslens.evaluation.thresholds.rules import cutoff_for_count
from misslens.evaluation.thresholds.sweep import Sweep
from misslens.reading.loading import LoadedData
from misslens.settings.conditions import Comparison, all_of, comparison_text, parse_condition
from misslens.settings.conditions.tree import ORDER_SIGNS, required_parts
from misslens.settings.policy_parts import FlagRule, RuleKind, all_rules
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold

_FLAGGING_SIGNS = {"≥": ">=", ">": ">", "≤": "<=", "<": "<"}
_OPPOSITE_SIGNS = {">=": "<", ">": "<=", "<=": ">", "<": ">="}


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
    loaded.policy_readers.main.rows_meeting(condition)
    earlier_rules = [rule for rule in all_rules(evaluation.settings) if _gives_threshold(rule, condition, loaded)]
    sweep = _sweep_of_slice(evaluation, grouping, code, earlier_rules)
    if not sweep.positives.total:
        return SliceProposal(condition, evaluation.shortest(evaluation.threshold), False, earlier_rules)
    if evaluation.settings.costs_are_stated:
        # An overload belongs to no one slice.
        threshold = cheapest_threshold(sweep, replace(evaluation.cost_model, capacity=None)).threshold
    else:
        recall = evaluation.outcome.metrics["recall"].value or 0
        threshold = sweep.threshold(cutoff_for_count(sweep, "tp", recall * sweep.positives.total))
    return SliceProposal(condition, with_fewest_digits(threshold, sweep.direction, sweep.classes), True, earlier_rules)


def _sweep_of_slice(evaluation: ScoredEvaluation, grouping: Grouping, code: int, replaced: list[FlagRule]) -> Sweep:
    """Under the other rules. A review capacity is shared with the other slices, and so is left aside."""
    split = evaluation.split
    unit = evaluation.settings.unit
    rules = tuple(rule for rule in split.parts.rules if rule not in replaced)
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
    if threshold == evaluation.threshold:
        return None
    if threshold is FLAG_NOTHING:
        return FlagRule(RuleKind.NEVER_FLAG, condition)
    in_force = evaluation.threshold
    is_looser = in_force is FLAG_NOTHING or direction.oriented(threshold) < direction.oriented(in_force)
    sign = _FLAGGING_SIGNS[direction.symbol]
    assert evaluation.settings.score is not None
    bound = comparison_text(evaluation.settings.score, sign if is_looser else _OPPOSITE_SIGNS[sign], threshold)
    return FlagRule(RuleKind.ALSO_FLAG if is_looser else RuleKind.NEVER_FLAG, all_of([condition, bound]))
