"""Effective scores: under a whole policy, a row is flagged exactly when its effective score reaches the cutoff.

The parts apply in the order in which an alert meets them: the rules, the hold, and then the review. They see every
row that passes the filters, with or without a label and in either split, as the running system would.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from misslens.core.arrays import Floats, Mask, reaches
from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.counted_rows import CountedRows
from misslens.evaluation.data.dataset import Dataset, DetectorScores
from misslens.evaluation.data.detector import BY_RULE, Direction
from misslens.evaluation.data.unknown_cutoffs import UnknownCutoffs
from misslens.evaluation.policies.capacity import reached_rows
from misslens.evaluation.policies.hold import held_scores
from misslens.settings.policy_parts import NO_PARTS, PolicyParts, RuleKind


class UndatedRows(InputError):
    """A part of the policy needs the time of some rows that have none."""


@dataclass(frozen=True, eq=False)
class PolicyInputs:
    """The parts of a policy, and all that they read from one file."""

    scores: DetectorScores
    parts: PolicyParts = NO_PARTS
    rows_meeting: Mapping[str, Mask] = field(default_factory=dict)
    """By the condition of each rule. It may hold other conditions too."""

    def rows_of(self, kind: RuleKind) -> Mask:
        """The rows that meet any rule of this kind."""
        rows = np.zeros(len(self.scores.score), bool)
        for condition in self.parts.conditions(kind):
            rows |= self.rows_meeting[condition]
        return rows


@dataclass(frozen=True, eq=False)
class EffectiveScores:
    """Arrays are by source row, and scores are oriented. BY_RULE is flagged at every threshold, and NaN at none."""

    inputs: PolicyInputs
    direction: Direction
    score: Floats
    before_capacity: Floats
    """What `score` would be if every alert were reached."""
    is_automatic: Mask | None = None
    """Whether the row, when it is flagged, is acted on without review. None without an automatic threshold."""

    @property
    def parts(self) -> PolicyParts:
        return self.inputs.parts

    @property
    def automatic_score(self) -> Floats | None:
        """As `Cases.automatic_score`."""
        if self.is_automatic is None:
            return None
        return np.where(self.is_automatic, self.score, self.score.dtype.type(np.nan))


def own_scores(scores: DetectorScores, counted: CountedRows | None = None) -> EffectiveScores:
    """Under a bare threshold, they are the detector's."""
    direction = scores.detector.direction
    if counted is not None and counted.steps is not None:
        ends = direction.oriented(np.array([counted.steps.lowest, counted.steps.highest]))
        direction = replace(direction, unknown=UnknownCutoffs.of_steps(ends))
    score = direction.oriented(scores.score)
    return EffectiveScores(PolicyInputs(scores), direction, score, before_capacity=score)


@visits_rows
def effective_scores(dataset: Dataset, inputs: PolicyInputs, *, counts_unscored: bool) -> EffectiveScores:
    """Unless `counts_unscored`, a row that `dataset` has no score for is left out, and so no rule flags it."""
    parts = inputs.parts
    own = own_scores(inputs.scores, dataset.counted)
    direction = replace(own.direction, flags_by_rule=bool(parts.conditions(RuleKind.ALSO_FLAG)))
    score = own.score
    if parts.rules:
        score = direction.below_rules(score)
        score[_rows_flagged_by_rule(dataset, inputs, counts_unscored=counts_unscored)] = BY_RULE
        score[inputs.rows_of(RuleKind.NEVER_FLAG)] = np.nan
    check_times(dataset, inputs, counts_unscored=counts_unscored)
    if parts.hold:
        score = held_scores(score, dataset.series, parts.hold)

    is_automatic = None
    if parts.auto_threshold is not None:
        auto_cutoff = own.direction.cutoff(parts.auto_threshold, score.dtype)
        is_automatic = reaches(own.score, auto_cutoff)
    before_capacity = score
    if parts.review_capacity is not None:
        score = _within_capacity(score, dataset, is_automatic, parts.review_capacity)
    return EffectiveScores(inputs, direction, score, before_capacity, is_automatic)


@visits_rows
def check_times(dataset: Dataset, inputs: PolicyInputs, *, counts_unscored: bool) -> None:
    """A row that cannot be flagged, such as a label without a scored row, needs no time."""
    part = _first_timed_part(inputs.parts)
    if part is None:
        return
    assert dataset.times is not None, "the settings need a time column"
    is_undated = dataset.kept & (dataset.times.instant == NO_TIME)
    if not is_undated.any():
        return
    has_score = ~np.isnan(inputs.scores.score)
    is_undated &= has_score | _rows_flagged_by_rule(dataset, inputs, counts_unscored=counts_unscored)
    if is_undated.any():
        rows_have = format_count(int(np.count_nonzero(is_undated)), "row has", "rows have")
        raise UndatedRows(
            f"{part} needs a time on every row that can be flagged, and {rows_have} none.",
            "Leave those rows out with --where.",
        )


def _first_timed_part(parts: PolicyParts) -> str | None:
    if parts.hold:
        return "A hold"
    if parts.review_capacity is not None:
        return "A review capacity"
    return "A cool-down" if parts.cooldown else None


def _rows_flagged_by_rule(dataset: Dataset, inputs: PolicyInputs, *, counts_unscored: bool) -> Mask:
    rows = inputs.rows_of(RuleKind.ALSO_FLAG)
    is_unscored = np.isnan(inputs.scores.score)
    if inputs.parts.hold:
        # A row without a score breaks the run, whatever rule it meets.
        rows &= ~is_unscored
    elif not counts_unscored and is_unscored.any():
        rows &= ~(is_unscored & np.isnan(dataset.score))
    return rows


def rows_for_review(dataset: Dataset, before_capacity: Floats, is_automatic: Mask | None) -> Mask:
    """The rows that queue for a review whenever they are alerts."""
    for_review: Mask = dataset.kept & ~np.isnan(before_capacity)
    if is_automatic is not None:
        for_review &= ~is_automatic
    return for_review


def _within_capacity(score: Floats, dataset: Dataset, is_automatic: Mask | None, capacity: float) -> Floats:
    assert dataset.times is not None, "the settings need a time column"
    for_review = rows_for_review(dataset, score, is_automatic)
    unreached = for_review & ~reached_rows(score, for_review, dataset.times.wall // DAY, dataset.weight, capacity)
    return np.where(unreached, score.dtype.type(np.nan), score)
