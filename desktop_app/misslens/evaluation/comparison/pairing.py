"""Putting two detectors on the same cases."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.errors import InputError
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import DetectorScores
from misslens.evaluation.policies.effective import effective_scores
from misslens.evaluation.splits.split import Split, SplitMembers, build_split, split_under
from misslens.settings.settings import Settings
from misslens.settings.threshold_value import FLAG_NOTHING, Threshold


@dataclass(frozen=True, eq=False)
class DetectorPair:
    """The main detector and one other, as two splits whose cases correspond one to one."""

    first: Split
    second: Split
    score_alike: bool
    """Whether the two give every row the same oriented score."""


@visits_rows
def pair_detectors(main: Split, members: SplitMembers, other: DetectorScores, settings: Settings) -> DetectorPair:
    """`main` was built from `members`. It serves as the first of the pair when both scored the same rows."""
    dataset = main.dataset
    first_scored = ~np.isnan(dataset.score)
    second_scored = ~np.isnan(other.score)
    first = main
    if (first_scored != second_scored).any():
        if settings.unscored == "unflagged":
            # A case that one detector failed to score stays in, as one that it did not flag.
            members = replace(members, may_be_quiet=first_scored | second_scored)
        else:
            both_scored = first_scored & second_scored
            members = replace(members, rows=both_scored if members.rows is None else members.rows & both_scored)
        first = build_split(dataset, settings, members)
    if not first.row_counts.evaluated:
        raise InputError("The two detectors have no labelled case in common.", "Check --compare and --id.")
    second = build_split(dataset.scored_by(other), settings, members)
    score_alike = np.array_equal(first.row_sweep.cases.score, second.row_sweep.cases.score, equal_nan=True)
    return DetectorPair(first, second, score_alike)


@visits_rows
def pair_under(bare: DetectorPair, main: Split, settings: Settings) -> DetectorPair:
    """Both detectors under the rules, hold and review of `main`, so that only the scores differ."""
    first = main if bare.first is main.bare else split_under(bare.first, main.effective, settings)
    scores = bare.second.dataset.detectors[0]
    parts = main.parts
    if main.effective.is_automatic is not None:
        automatic_rows = int(np.count_nonzero(main.effective.is_automatic & main.dataset.kept))
        parts = replace(parts, auto_threshold=_threshold_for_count(scores, main.dataset.kept, automatic_rows))
    inputs = replace(main.effective.inputs, scores=scores, parts=parts)
    effective = effective_scores(bare.second.dataset, inputs, counts_unscored=main.counts_unscored)
    return DetectorPair(first, split_under(bare.second, effective, settings), bare.score_alike)


def _threshold_for_count(scores: DetectorScores, kept: Mask, count: int) -> Threshold:
    """A threshold means nothing on another scale, so the other detector gets one that as many rows reach.

    Where its scores tie, the nearer count is taken.
    """
    direction = scores.detector.direction
    score = direction.oriented(scores.score[kept & ~np.isnan(scores.score)])
    count = min(count, len(score))
    if not count:
        return FLAG_NOTHING
    boundary = np.partition(score, -count)[-count]
    reaches = score >= boundary
    is_above = score > boundary
    if count - np.count_nonzero(is_above) < np.count_nonzero(reaches) - count:
        reaches = is_above
    if not reaches.any():
        return FLAG_NOTHING
    # A strict threshold is the highest score that it leaves out.
    threshold = score[~reaches].max(initial=-np.inf) if direction.strict else score[reaches].min()
    return direction.as_written(threshold, score.dtype)
