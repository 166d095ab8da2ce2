"""Choosing, among the slices that may be weak, a few that each say something of their own.

A finding must be significant by Fisher's exact test, both with and without the cases of the findings that are
narrower and stronger. So a slice is not listed for merely containing a weak one. No other finding takes cases away,
but a slice must be weaker than those findings would make it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats
from misslens.core.progress import report_progress
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.slices.candidate_columns import FEWEST_CASES, Trait
from misslens.evaluation.slices.error_sample import Bits, ErrorCounts, ErrorSample, fisher_p, log_likelihood_ratio
from misslens.evaluation.slices.weak_slice_candidates import LEAST_EVIDENCE, Candidate

_MOST_CHOSEN = 10
_MOST_OF_ALL_CASES = 0.9
_MOST_OVERLAP = 0.5
_MOST_WITH_LIKE_BOUND = 2
_LEAST_SIZE_RATIO_WITH_LIKE_BOUND = 3
_NEARLY_ALL = 0.9
_LEAST_ODDS_RATIO = 1.5
_LEAST_ODDS_RATIO_OF_A_PART = 3
_LEAST_RATE_RATIO_OF_A_PART = 1.1
_LEAST_STANDARD_ERRORS = 3.1


class ChosenSlice(NamedTuple):
    """A slice that is weak in the sample."""

    traits: tuple[Trait, ...]
    share: float
    p: float
    """Corrected for all that was tried."""


def choose_weak_slices(sample: ErrorSample, candidates: Iterable[Candidate]) -> list[ChosenSlice]:
    """Of two candidates that say the same, the earlier is chosen."""
    judge = _Judge(sample)
    chosen: list[Candidate] = []
    for candidate in candidates:
        report_progress()
        if judge.repeats(candidate, chosen) or not judge.adds_to(candidate, chosen):
            continue
        if judge.corrected_p(candidate, chosen) > ALPHA:
            continue
        chosen.append(candidate)
        chosen = [finding for finding in chosen if judge.corrected_p(finding, chosen) <= ALPHA]
        if len(chosen) == _MOST_CHOSEN:
            break
    return [ChosenSlice(finding.traits, finding.share, judge.corrected_p(finding, chosen)) for finding in chosen]


class _Judge:
    """Tests a slice in the light of other findings."""

    def __init__(self, sample: ErrorSample) -> None:
        self._count = sample.count
        self._rate = sample.rate_among_all
        self._everything = sample.pack(np.ones(sample.total.cases, bool))

    def repeats(self, candidate: Candidate, findings: list[Candidate]) -> bool:
        """Whether it says much the same as the findings, however significant the difference."""
        for side in _bounded_sides(candidate):
            if sum(side in _bounded_sides(finding) for finding in findings) >= _MOST_WITH_LIKE_BOUND:
                return True
        return any(self._repeats_one(candidate, finding) for finding in findings)

    def _repeats_one(self, candidate: Candidate, finding: Candidate) -> bool:
        own = self._count(candidate.members)
        found = self._count(finding.members)
        shared = self._errors_in(candidate.members & finding.members)
        smaller, larger = sorted([own.errors, found.errors])
        if shared <= _MOST_OVERLAP * smaller:
            return False
        has_like_bound = not _bounded_sides(candidate).isdisjoint(_bounded_sides(finding))
        if has_like_bound and larger < _LEAST_SIZE_RATIO_WITH_LIKE_BOUND * smaller:
            return True
        if self._rate(own) < _LEAST_RATE_RATIO_OF_A_PART * self._rate(found):
            return bool(shared > _MOST_OVERLAP * own.errors)
        # A stronger part of a finding is no repeat. `adds_to` asks more of it.
        is_mostly_the_same = shared > _MOST_OVERLAP * (own.errors + found.errors - shared)
        return bool(is_mostly_the_same) and not self._is_part(candidate, finding)

    def corrected_p(self, candidate: Candidate, findings: list[Candidate]) -> float:
        """The larger of its p-values among all the cases, and outside the narrower and stronger findings."""
        remaining = self._everything.copy()
        for finding in findings:
            if self._takes_cases(finding, candidate):
                remaining &= ~finding.members
        return max(self._corrected_p_among(candidate, among) for among in (remaining, self._everything))

    def _corrected_p_among(self, candidate: Candidate, among: Bits) -> float:
        inside = self._count(candidate.members & among)
        total = self._count(among)
        evidence = log_likelihood_ratio(inside, total) + math.log(candidate.share)
        if inside.errors < FEWEST_CASES or evidence < LEAST_EVIDENCE:
            return 1.0
        if inside.cases > _MOST_OF_ALL_CASES * total.cases or not _has_odds_ratio(_LEAST_ODDS_RATIO, inside, total):
            return 1.0
        return fisher_p(inside, total) / candidate.share

    def adds_to(self, candidate: Candidate, findings: list[Candidate]) -> bool:
        """Mantel and Haenszel's test, in which cases are compared only if they are in the same findings."""
        findings = [finding for finding in findings if not self._takes_cases(finding, candidate)]
        if not findings:
            return True
        strata = self._everything[np.newaxis]
        for finding in findings:
            strata = np.concatenate([strata & finding.members, strata & ~finding.members])
            strata = strata[self._count(strata).cases > 1]
        inside = self._count(strata & candidate.members)
        total = self._count(strata)
        excess = np.sum(inside.errors - inside.cases * total.rate)
        sampled_share = inside.cases / total.cases
        variance = np.sum(total.cases**2 / (total.cases - 1) * _spread(sampled_share) * _spread(total.rate))
        if excess <= _LEAST_STANDARD_ERRORS * math.sqrt(variance):
            return False
        is_part = any(self._is_part(candidate, finding) for finding in findings)
        return _has_odds_ratio(_LEAST_ODDS_RATIO_OF_A_PART if is_part else _LEAST_ODDS_RATIO, inside, total)

    def _takes_cases(self, finding: Candidate, other: Candidate) -> bool:
        """Whether the finding is both narrower and stronger than the other."""
        own = self._count(finding.members)
        others = self._count(other.members)
        return bool(own.errors < others.errors and own.rate > others.rate)

    def _is_part(self, candidate: Candidate, finding: Candidate) -> bool:
        errors = self._errors_in(candidate.members)
        lies_inside = self._errors_in(candidate.members & finding.members) >= _NEARLY_ALL * errors
        return lies_inside and errors < _NEARLY_ALL * self._errors_in(finding.members)

    def _errors_in(self, members: Bits) -> int:
        return int(self._count(members).errors)


def _bounded_sides(candidate: Candidate) -> set[Trait]:
    """Its bounds without their values, so that amount>=100 and amount>=250 are alike."""
    return {trait._replace(value="") for trait in candidate.traits if trait.is_bound}


def _spread(share: Floats) -> Floats:
    return share * (1 - share)


def _has_odds_ratio(least: float, inside: ErrorCounts, total: ErrorCounts) -> bool:
    """Whether the odds of an error are so many times higher inside. Arrays of counts are strata, which are pooled."""
    outside = total.without(inside)
    in_favour = np.sum(inside.errors * (outside.cases - outside.errors) / total.cases)
    against = np.sum(outside.errors * (inside.cases - inside.errors) / total.cases)
    return bool(in_favour >= least * against)
