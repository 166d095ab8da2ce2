"""Putting detectors on the same cases."""

from dataclasses import dataclass, replace

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.errors import InputError
from misslens.core.formatting import quoted_list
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
def pair_detectors(main: Split, members: SplitMembers, settings: Settings) -> tuple[DetectorPair, ...]:
    """The main detector with each of the others. All the pairs have the same cases, and share their first split.

    `main` was built from `members`. It serves as that first split when every detector scored the same rows.
    """
    dataset = main.dataset
    if not dataset.compared:
        return ()
    scored_by_all = ~np.isnan(dataset.score)
    scored_by_any = scored_by_all.copy()
    for other in dataset.compared:
        scored = ~np.isnan(other.score)
        scored_by_all &= scored
        scored_by_any |= scored
    first = main
    if (scored_by_all != scored_by_any).any():
        if main.counts_unscored:
            # A case that one detector failed to score stays in, as one that it did not flag.
            members = replace(members, may_be_quiet=scored_by_any)
        else:
            members = replace(members, rows=scored_by_all if members.rows is None else members.rows & scored_by_all)
        first = build_split(dataset, settings, members)
    if not first.row_counts.evaluated:
        raise _no_common_case_error(main)
    return tuple(_pair(first, build_split(dataset.scored_by(other), settings, members)) for other in dataset.compared)


def _no_common_case_error(main: Split) -> InputError:
    compared = main.dataset.compared
    subject = "The two detectors" if len(compared) == 1 else "The detectors"
    cause = f"{subject} have no labelled case in common."
    apart = [scores.detector.name for scores in compared if np.isnan(scores.score[main.evaluated]).all()]
    if apart and len(compared) > 1:
        cause += f" None of the main detector's has a score in {quoted_list(apart)}."
    return InputError(cause, "Check --compare and --id.")


def _pair(first: Split, second: Split) -> DetectorPair:
    score_alike = np.array_equal(first.row_sweep.cases.score, second.row_sweep.cases.score, equal_nan=True)
    return DetectorPair(first, second, score_alike)


@visits_rows
def pairs_under(bare: tuple[DetectorPair, ...], main: Split, settings: Settings) -> tuple[DetectorPair, ...]:
    """Every detector under the rules, hold and review of `main`, so that only the scores differ."""
    if not bare:
        return ()
    first = main if bare[0].first is main.bare else split_under(bare[0].first, main.effective, settings)
    return tuple(DetectorPair(first, _second_under(pair, main, settings), pair.score_alike) for pair in bare)


def _second_under(bare: DetectorPair, main: Split, settings: Settings) -> Split:
    scores = bare.second.dataset.detectors[0]
    parts = main.parts
    if main.effective.is_automatic is not None:
        automatic_rows = int(np.count_nonzero(main.effective.is_automatic & main.dataset.kept))
        parts = replace(parts, auto_threshold=_threshold_for_count(scores, main.dataset.kept, automatic_rows))
    inputs = replace(main.effective.inputs, scores=scores, parts=parts)
    effective = effective_scores(bare.second.dataset, inputs, counts_unscored=main.counts_unscored)
    return split_under(bare.second, effective, settings)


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
