"""Effective scores: under a whole policy, a row is flagged exactly when its effective score reaches the cutoff.

The parts apply in the order in which an alert meets them: the rules, the hold, and then the review. They see every
row that passes the filters, with or without a label and in either split, as the running system would.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.core.errors import InputError
from misslens.core.formatting import format_count
from misslens.core.row_work import visits_rows
from misslens.core.times import DAY, NO_TIME
from misslens.evaluation.data.dataset import Dataset, DetectorScores, Times
from misslens.evaluation.data.detector import BY_RULE, Direction
from misslens.evaluation.data.entity_order import series_of
from misslens.evaluation.policies.capacity import reached_rows
from misslens.evaluation.policies.hold import held_scores
from misslens.settings.policy_parts import NO_PARTS, PolicyParts, RuleKind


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


def own_scores(scores: DetectorScores) -> EffectiveScores:
    """Under a bare threshold, they are the detector's."""
    direction = scores.detector.direction
    score = direction.oriented(scores.score)
    return EffectiveScores(PolicyInputs(scores), direction, score, before_capacity=score)


@visits_rows
def effective_scores(dataset: Dataset, inputs: PolicyInputs, *, counts_unscored: bool) -> EffectiveScores:
    """Unless `counts_unscored`, a row without a score is left out, and so no rule flags it."""
    parts = inputs.parts
    own = own_scores(inputs.scores)
    direction = replace(own.direction, has_rules=bool(parts.conditions(RuleKind.ALSO_FLAG)))
    score = own.score
    if parts.rules:
        # A row without a score breaks a hold's run, whatever rule it meets.
        score = _after_rules(score, inputs, direction, flags_unscored=counts_unscored and not parts.hold)
    if parts.hold:
        series = series_of(dataset.kept, _times_of_all(dataset, "A hold").instant, dataset.entity)
        score = held_scores(score, series, parts.hold)
    if parts.cooldown:
        _times_of_all(dataset, "A cool-down")

    is_automatic = None
    if parts.auto_threshold is not None:
        auto_cutoff = own.direction.cutoff(parts.auto_threshold, score.dtype)
        is_automatic = own.score >= score.dtype.type(auto_cutoff)
    before_capacity = score
    if parts.review_capacity is not None:
        score = _within_capacity(score, dataset, is_automatic, parts.review_capacity)
    return EffectiveScores(inputs, direction, score, before_capacity, is_automatic)


def _after_rules(own: Floats, inputs: PolicyInputs, direction: Direction, *, flags_unscored: bool) -> Floats:
    score: Floats = direction.below_rules(own)
    also_flagged = inputs.rows_of(RuleKind.ALSO_FLAG)
    if not flags_unscored:
        also_flagged &= ~np.isnan(own)
    score[also_flagged] = BY_RULE
    score[inputs.rows_of(RuleKind.NEVER_FLAG)] = np.nan
    return score


def _within_capacity(score: Floats, dataset: Dataset, is_automatic: Mask | None, capacity: float) -> Floats:
    day = _times_of_all(dataset, "A review capacity").wall // DAY
    for_review = dataset.kept & ~np.isnan(score)
    if is_automatic is not None:
        for_review &= ~is_automatic
    unreached = for_review & ~reached_rows(score, for_review, day, dataset.weight, capacity)
    return np.where(unreached, score.dtype.type(np.nan), score)


def _times_of_all(dataset: Dataset, part: str) -> Times:
    """A label without a scored row has no time either, and needs none."""
    assert dataset.times is not None, "the settings need a time column"
    is_undated = dataset.kept & (dataset.times.instant == NO_TIME) & ~np.isnan(dataset.score)
    if is_undated.any():
        rows_have = format_count(int(np.count_nonzero(is_undated)), "row has", "rows have")
        raise InputError(
            f"{part} needs a time on every scored row, and {rows_have} none.",
            "Leave those rows out with --where.",
        )
    return dataset.times
