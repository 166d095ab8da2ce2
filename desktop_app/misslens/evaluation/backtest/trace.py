"""A split's cases traced through its policy once, so that any threshold can be explained by binary search."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, int_if_whole
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.case_ref import CaseRefs
from misslens.evaluation.data.cases import Cases
from misslens.evaluation.data.detector import BY_RULE
from misslens.evaluation.data.ranking.ranked import RankedScores
from misslens.evaluation.policies.deciding import NO_SCORE, THRESHOLD, Decider, Passage, passage_of_rows
from misslens.evaluation.splits.split import Split
from misslens.evaluation.thresholds.sweep import Sweep


class MissesOfPart(NamedTuple):
    """The misses that one part of a policy let through."""

    decider: Decider
    misses: float
    cost: float


class OverruledScores(NamedTuple):
    """The detector's own scores of those cases of one class whose outcome no threshold changes."""

    always_flagged: RankedScores
    never_flagged: RankedScores


class _Step(NamedTuple):
    """The positives whose score one part changes, as they come to it and as they leave it."""

    before: RankedScores | None
    """None for the first step, which every alert reaches."""
    after: RankedScores

    def lost(self, cutoff: float) -> tuple[float, float]:
        """The weight and the amount of the alerts that end here."""
        weight, amount = _unflagged(self.after, cutoff)
        if self.before is None:
            return weight, amount
        if _count_flagged(self.before, cutoff) == _count_flagged(self.after, cutoff):
            # Sums taken in another order would leave a crumb.
            return 0, 0
        weight_before, amount_before = _unflagged(self.before, cutoff)
        return weight - weight_before, max(0, amount - amount_before)


class PolicyTrace:
    """Of one split in one unit."""

    @visits_rows
    def __init__(self, split: Split, unit: str) -> None:
        self._split = split
        self._counted_incidents = split.incidents_counted(unit)
        self.of_incidents = None
        if split.incidents is not None:
            find_peaks = partial(split.incidents.peaks_of, included_rows=split.included)
            self.of_incidents = self._passage_of_rows(slice(None)).map(find_peaks)
        sweep = split.sweep(unit)
        self._steps = dict(self._steps_of_positives(sweep.cases))
        self.overruled = _rank_overruled(sweep)
        """Of the positives, and of the negatives."""

    def passage(self, cases: CaseRefs) -> Passage:
        """An incident passes a part if any of its rows does so within the deadline."""
        rows = cases.rows(for_incidents=0)
        passage = self._passage_of_rows(rows)
        incidents = self._counted_incidents
        if incidents is not None and incidents.quiet_automatic_score is not None and passage.automatic is not None:
            automatic = np.where(incidents.is_quiet_row[rows], incidents.quiet_automatic_score[rows], passage.automatic)
            passage = replace(passage, automatic=automatic)
        if self._split.incidents is None or self.of_incidents is None:
            return passage
        places = self._split.incidents.places[cases.incident_numbers]
        passage.put(cases.is_incident, self.of_incidents.map(partial(_at_places, places)))
        return passage

    def misses_by_part(self, cutoff: float, price: float) -> list[MissesOfPart]:
        """They add up to all the misses. `price` is what a case's amount is multiplied by."""
        parts = []
        for decider, step in self._steps.items():
            weight, amount = step.lost(cutoff)
            parts.append(MissesOfPart(decider, int_if_whole(weight), int_if_whole(price * amount)))
        return parts

    def _passage_of_rows(self, rows: Ints | slice) -> Passage:
        return passage_of_rows(self._split.effective, rows, counts_unscored=self._split.counts_unscored)

    def _steps_of_positives(self, cases: Cases) -> Iterator[tuple[Decider, _Step]]:
        positives = cases.subset(cases.positive)
        if self._counted_incidents is not None and self.of_incidents is not None:
            passing = self.of_incidents.passing
        else:
            passing = self._passage_of_rows(cases.rows(np.flatnonzero(cases.positive))).passing

        def rank(score: Floats, members: Mask) -> RankedScores:
            if positives.weight is not None:
                members = members & (positives.weight > 0)
            return RankedScores(replace(positives, score=score), members, miss_cost=positives.cost_fn)

        has_no_score = np.isnan(passing[THRESHOLD])
        yield THRESHOLD, _Step(None, rank(passing[THRESHOLD], ~has_no_score))
        for (_, before), (decider, after) in pairwise(passing.items()):
            is_changed = (before != after) & ~np.isnan(before)
            yield decider, _Step(rank(before, is_changed), rank(after, is_changed))
        if has_no_score.any():
            yield NO_SCORE, _Step(None, rank(passing[THRESHOLD], has_no_score))


def trace_policy(split: Split, unit: str) -> PolicyTrace | None:
    """None when the threshold alone decides every case."""
    if not split.parts.changes_flags and not split.parts.has_reviews:
        return None
    return PolicyTrace(split, unit)


def _at_places(places: Ints, peaks: Floats) -> Floats:
    """An incident of the other split has the place -1, and no score."""
    at_places = np.full(len(places), np.nan, peaks.dtype)
    at_places[places >= 0] = peaks[places[places >= 0]]
    return at_places


def _unflagged(ranked: RankedScores, cutoff: float) -> tuple[float, float]:
    position = ranked.position(cutoff)
    return float(ranked.weight_below(position)), float(ranked.miss_amount_below(position))


def _count_flagged(ranked: RankedScores, cutoff: float) -> int:
    return len(ranked.score) - int(ranked.position(cutoff))


def _rank_overruled(sweep: Sweep) -> tuple[OverruledScores, OverruledScores]:
    cases = sweep.cases
    own = sweep.bare.cases
    is_always_flagged = (cases.score == BY_RULE) & sweep.direction.flags_by_rule
    is_never_flagged = np.isnan(cases.score)

    def rank(in_class: Mask) -> OverruledScores:
        return OverruledScores(
            RankedScores(own, in_class & is_always_flagged), RankedScores(own, in_class & is_never_flagged)
        )

    return rank(cases.positive), rank(~cases.positive)
