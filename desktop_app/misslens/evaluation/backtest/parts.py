"""The parts of a policy one by one, and the cases as they would be with one of them added or taken away."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum

from misslens.core.arrays import Mask, take_optional
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.policies.effective import EffectiveScores, effective_scores
from misslens.evaluation.splits.split import Split, split_under
from misslens.settings.policy_parts import FlagRule, PolicyParts
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING


class PartName(StrEnum):
    """A part that is no rule, and that changes flags or costs. The value is the name of its setting."""

    HOLD = "hold"
    AUTO_THRESHOLD = "auto_threshold"
    REVIEW_CAPACITY = "review_capacity"


Part = FlagRule | PartName


def parts_in_force(parts: PolicyParts) -> list[Part]:
    """In the order in which they apply. To review every alert is to have no automatic threshold."""
    is_in_force = {
        PartName.HOLD: bool(parts.hold),
        PartName.AUTO_THRESHOLD: parts.acts_without_review,
        PartName.REVIEW_CAPACITY: parts.review_capacity is not None,
    }
    return [*dict.fromkeys(parts.rules), *(name for name in PartName if is_in_force[name])]


def with_part_switched(parts: PolicyParts, part: Part, settings: Settings) -> PolicyParts:
    """Without the part or, if it is a rule that they lack, with it. The price of a review stays."""
    if part is PartName.HOLD:
        return replace(parts, hold=0)
    if part is PartName.REVIEW_CAPACITY:
        return replace(parts, review_capacity=None)
    if part is PartName.AUTO_THRESHOLD:
        return replace(parts, auto_threshold=None if settings.cost_review is None else FLAG_NOTHING)
    assert isinstance(part, FlagRule)
    if part in parts.rules:
        return replace(parts, rules=tuple(rule for rule in parts.rules if rule != part))
    return replace(parts, rules=(*parts.rules, part))


@visits_rows
def scores_under(split: Split, parts: PolicyParts, rows_meeting: Mapping[str, Mask] | None = None) -> EffectiveScores:
    """Under other parts than the split's own. `rows_meeting` has the rows of any rule that is new."""
    inputs = split.effective.inputs
    inputs = replace(inputs, parts=parts, rows_meeting={**inputs.rows_meeting, **(rows_meeting or {})})
    return effective_scores(split.dataset, inputs, counts_unscored=split.counts_unscored)


@visits_rows
def cases_under(split: Split, effective: EffectiveScores, settings: Settings) -> dict[str, Cases]:
    """By unit: the split's cases in their own order, flagged by other effective scores."""
    cases = split.row_sweep.cases
    if split.incidents is not None or cases.overload is not None:
        return {unit: sweep.cases for unit, sweep in split_under(split.bare, effective, settings).sweeps.items()}
    # Nothing else follows from the scores, so the sorting that a whole split needs is saved.
    score = effective.score[split.evaluated]
    automatic_score = take_optional(effective.automatic_score, split.evaluated)
    return {"rows": replace(cases, score=score, automatic_score=automatic_score)}
