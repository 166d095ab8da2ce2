"""Counting the errors in every trait and every pair of traits, and sharing out the chance of a false finding.

The correction for multiple tests is Bonferroni's, with weights. Half of the chance allowed goes to single traits, and
half to pairs. Each aspect, such as a column's values or a text's words, has an equal part, which its traits divide.
So a thousand words do not drown four channels, and a second trait has to earn its place.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask
from misslens.core.progress import report_progress
from misslens.evaluation.metrics.intervals import ALPHA
from misslens.evaluation.slices.candidate_columns import FEWEST_CASES, Trait, Traits
from misslens.evaluation.slices.error_sample import Bits, ErrorCounts, ErrorSample, log_likelihood_ratio

_KINDS_OF_ERROR = 2
_MOST_WORDS_PAIRED = 400_000_000
"""Bounds the work. Past it only the most telling traits are paired, though every pair is allowed for."""
_MOST_CANDIDATES = 1000
_MOST_COMBINATIONS = 10
_LEAST_SHARE_IN_COMBINATION = 0.6
_LEAST_ODDS_RATIO_OF_COMBINATION = 10
LEAST_EVIDENCE = -math.log(ALPHA) - 4
"""Below this no exact test could pass. A p-value is somewhat smaller than the likelihood ratio suggests."""


class Candidate(NamedTuple):
    """A slice that may be weak."""

    traits: tuple[Trait, ...]
    members: Bits
    share: float
    """Its part of the chance of a false finding. Its p-value is divided by this."""


class _Ranked(NamedTuple):
    """A candidate before its members are listed."""

    evidence: float
    """The logarithm of its likelihood ratio times its share."""
    trait_indexes: tuple[int, ...]
    share: float


class TraitTable:
    """All the traits that are tried for one kind of error."""

    def __init__(self, sample: ErrorSample, aspects: Iterable[Traits]) -> None:
        self._sample = sample
        self._traits: list[Trait] = []
        members: list[Bits] = []
        shares: list[float] = []
        for aspect in aspects:
            report_progress()
            testable = self._testable(aspect)
            self._traits += testable
            members += testable.values()
            shares += [1 / len(testable) for _ in testable]
        self._members = np.array(members)
        self._shares: Floats = np.array(shares) / max(1, sum(shares))
        self._groups = _exclusive_groups(self._traits)

        group_sizes = np.bincount(self._groups)
        pair_count = (len(self._traits) ** 2 - int(np.sum(group_sizes**2))) // 2
        self.slices_tried = len(self._traits) + pair_count
        self._single_scale = 1 / _KINDS_OF_ERROR
        self._pair_scale = 0.0
        if pair_count:
            all_pair_products = (1 - np.sum(np.bincount(self._groups, self._shares) ** 2)) / 2
            self._single_scale /= 2
            self._pair_scale = self._single_scale / all_pair_products

    def _testable(self, aspect: Traits) -> dict[Trait, Bits]:
        """Leaves out the traits of too few cases or of all, and those with the very cases of an earlier one."""
        by_members: dict[bytes, tuple[Trait, Bits]] = {}
        for trait, members in aspect:
            if FEWEST_CASES <= np.count_nonzero(members) < len(members):
                bits = self._sample.pack(members)
                by_members.setdefault(bits.tobytes(), (trait, bits))
        return dict(by_members.values())

    def combinations(self) -> Iterator[Candidate]:
        """The pairs of values that come together among the errors: most errors that have either one have both."""
        values = np.flatnonzero([trait.sign == "=" for trait in self._traits])
        if len(values) == 0:
            return
        errors = self._sample.count(self._members).errors
        values = values[errors[values] >= FEWEST_CASES]
        ranked = []
        for place, first in enumerate(values):
            report_progress()
            partners = self._partners_of(first, values[place + 1 :])
            pairs = self._sample.count(self._members[partners] & self._members[first])
            shares = self._shares[partners] * self._shares[first] * self._pair_scale
            evidence = log_likelihood_ratio(pairs, self._sample.total) + np.log(shares)
            only_first = errors[first] - pairs.errors
            only_partner = errors[partners] - pairs.errors
            neither = self._sample.total.errors - errors[first] - only_partner
            is_kept = evidence >= LEAST_EVIDENCE
            is_kept &= pairs.errors >= _LEAST_SHARE_IN_COMBINATION * np.maximum(errors[first], errors[partners])
            is_kept &= pairs.errors * neither >= _LEAST_ODDS_RATIO_OF_COMBINATION * only_first * only_partner
            ranked += [_Ranked(evidence[at], (first, partners[at]), shares[at]) for at in np.flatnonzero(is_kept)]
        yield from map(self._with_members, _best_of(ranked)[:_MOST_COMBINATIONS])

    def candidates(self) -> Iterator[Candidate]:
        """The slices with the most evidence for their share, best first."""
        if not self._traits:
            return
        singles = self._sample.count(self._members)
        single_shares = self._shares * self._single_scale
        evidence = log_likelihood_ratio(singles, self._sample.total) + np.log(single_shares)
        has_enough_errors = singles.errors >= FEWEST_CASES
        ranked = [
            _Ranked(evidence[index], (int(index),), single_shares[index])
            for index in np.flatnonzero(has_enough_errors & (evidence >= LEAST_EVIDENCE))
        ]

        best_first = np.argsort(-evidence, kind="stable")
        best_first = best_first[has_enough_errors[best_first]]
        evidence_alone = self._at_best_bound(evidence)
        words_paired = 0
        for place, first in enumerate(best_first):
            report_progress()
            partners = self._partners_of(first, best_first[place + 1 :])
            ranked += self._rank_pairs(first, partners, singles, evidence_alone)
            if len(ranked) > 2 * _MOST_CANDIDATES:
                ranked = _best_of(ranked)
            words_paired += len(best_first) * self._sample.error_words + len(partners) * self._members.shape[1]
            if words_paired > _MOST_WORDS_PAIRED:
                break

        yield from map(self._with_members, _best_of(ranked))

    def _at_best_bound(self, evidence: Floats) -> Floats:
        """A bound gets the evidence of the best bound on its side. A badly placed one is too easy to improve on."""
        best_of_group = np.full(len(evidence), -np.inf)
        np.maximum.at(best_of_group, self._groups, evidence)
        return np.where([trait.is_bound for trait in self._traits], best_of_group[self._groups], evidence)

    def _with_members(self, ranked: _Ranked) -> Candidate:
        indexes = sorted(ranked.trait_indexes)
        members = np.bitwise_and.reduce(self._members[indexes])
        return Candidate(tuple(self._traits[index] for index in indexes), members, float(ranked.share))

    def _partners_of(self, first: int, others: Ints) -> Ints:
        """Those that have enough errors in common with it. The errors are few, so this spares most of the counting."""
        others = others[self._groups[others] != self._groups[first]]
        errors = self._members[:, : self._sample.error_words]
        shared_errors = np.bitwise_count(errors[others] & errors[first]).sum(-1)
        partners: Ints = others[shared_errors >= FEWEST_CASES]
        return partners

    def _rank_pairs(self, first: int, partners: Ints, singles: ErrorCounts, evidence_alone: Floats) -> list[_Ranked]:
        pairs = self._sample.count(self._members[partners] & self._members[first])
        shares = self._shares[partners] * self._shares[first] * self._pair_scale
        evidence = log_likelihood_ratio(pairs, self._sample.total) + np.log(shares)
        if not (evidence >= LEAST_EVIDENCE).any():
            return []

        def improves_on(trait: int | Ints) -> Mask:
            """Whether the pair says more than the trait can alone, or is a significantly weaker part of it."""
            alone = ErrorCounts(singles.errors[trait], singles.cases[trait])
            evidence_within = log_likelihood_ratio(pairs, alone) + np.log(shares)
            improves: Mask = (evidence > evidence_alone[trait]) | (evidence_within >= 0)
            return improves

        is_kept = (evidence >= LEAST_EVIDENCE) & improves_on(first) & improves_on(partners)
        return [_Ranked(evidence[at], (first, partners[at]), shares[at]) for at in np.flatnonzero(is_kept)]


def _best_of(ranked: list[_Ranked]) -> list[_Ranked]:
    return sorted(ranked, key=lambda candidate: -candidate.evidence)[:_MOST_CANDIDATES]


def _exclusive_groups(traits: list[Trait]) -> Ints:
    """Numbers the traits so that two which make no pair, such as a=1 and a=2, or a<1 and a<2, share a number."""
    numbers: dict[object, int] = defaultdict(lambda: len(numbers))
    keys = [trait if trait.sign == "has" else (trait.column, trait.function, trait.sign) for trait in traits]
    return np.array([numbers[key] for key in keys], int)
