"""Testing a slice of one class whose cases may err together, or stand for others."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, safe_divide, sum_by
from misslens.evaluation.slices.distributions import effective_size
from misslens.evaluation.slices.effective_counts import effective_counts, sides_by_cluster
from misslens.evaluation.slices.error_sample import ErrorCounts, fisher_p
from misslens.evaluation.splits.clusters import FEWEST_CLUSTERS

FEWEST_BURSTS = 3
"""Errors that lie in fewer clusters than this, by Kish's count, show nothing of other clusters."""


@dataclass(frozen=True, eq=False)
class ClassErrors:
    """The positives or the negatives. Every array, also of a method, has one element for each."""

    is_error: Mask
    weight: Floats | None
    is_sample: bool

    @cached_property
    def _weights(self) -> Floats:
        return np.ones(len(self.is_error)) if self.weight is None else self.weight

    def p_value(self, members: Mask, cluster: Ints | None) -> float:
        """Fisher's, one-sided, on the effective counts. Without clusters, each case stands alone."""
        if cluster is None and not self.is_sample:
            inside = self._counts(members)
            return fisher_p(inside, self._counts(np.ones(len(members), bool)))
        sides = sides_by_cluster(self.is_error, self.weight, cluster, [members, ~members])
        if sides.hits[0] ** 2 < FEWEST_BURSTS * sides.hit_squares[0]:
            return 1.0
        counts = effective_counts(sides, float(self._weights.mean()) if self.is_sample else 1.0)
        errors, correct, all_errors, all_correct = (round(figure[0]) for figure in counts)
        return fisher_p(ErrorCounts(errors, errors + correct), ErrorCounts(all_errors, all_errors + all_correct))

    def _counts(self, members: Mask) -> ErrorCounts:
        weights = self._weights[members]
        return ErrorCounts(round(float(weights @ self.is_error[members])), round(weights.sum()))

    def p_value_within(self, members: Mask, cluster: Ints, bursts: Ints | None) -> float:
        """Of the slice against the other cases of the same clusters, which no difference between clusters can sway.

        It is a t test over the clusters or, where these are series, over their bursts.
        """
        from scipy.special import stdtr

        weights = self._weights
        sizes = np.bincount(cluster, weights)

        def beyond_cluster(has_trait: Mask) -> Floats:
            shares = np.nan_to_num(safe_divide(np.bincount(cluster, weights * has_trait), sizes))
            return has_trait - shares[cluster]

        units = cluster if bursts is None else bursts
        contrast = beyond_cluster(members)
        information = sum_by(units, weights * contrast**2)
        unit_count = effective_size(information)
        if unit_count < FEWEST_CLUSTERS:
            return 1.0
        excess = np.bincount(units, weights * contrast * beyond_cluster(self.is_error))
        residuals = excess - information * excess.sum() / information.sum()
        standard_error = math.sqrt(residuals @ residuals * unit_count / (unit_count - 1))
        if not standard_error:
            return float(excess.sum() <= 0)
        return float(stdtr(unit_count - 1, -excess.sum() / standard_error))

    def design_effect(self, cluster: Ints) -> float:
        """How many times more the error rate varies than it would if each case stood alone."""
        weights = self._weights
        residuals = weights * (self.is_error - safe_divide(weights @ self.is_error, weights.sum()))
        variance_alone = residuals @ residuals
        if not variance_alone > 0:
            return 1.0
        return max(1.0, float(np.sum(np.bincount(cluster, residuals) ** 2) / variance_alone))


def likeness_in_clusters(categories: Floats, cluster: Ints) -> float:
    """Cohen's kappa of random pairs from one cluster: 1 if a cluster has one category, and 0 if it tells nothing."""
    order = np.random.default_rng(0).permutation(len(cluster))
    order = order[np.argsort(cluster[order], kind="stable")]
    is_pair = cluster[order[1:]] == cluster[order[:-1]]
    _, codes, counts = np.unique(categories, return_inverse=True, return_counts=True)
    if len(counts) < 2 or not is_pair.any():
        return 0.0
    agreement = np.mean((codes[order[1:]] == codes[order[:-1]])[is_pair])
    by_chance = 1 / effective_size(counts.astype(float))
    return max(0.0, float((agreement - by_chance) / (1 - by_chance)))
