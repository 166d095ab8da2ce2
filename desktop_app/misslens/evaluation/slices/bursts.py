"""Allowing for errors that come in bursts, as they do in a series over time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Ints, Mask, take_optional
from misslens.evaluation.slices.distributions import effective_size


@dataclass(frozen=True, eq=False)
class Clusters:
    """Some cases, in clusters whose members may err together."""

    numbers: Ints
    """Of each case's cluster."""
    is_error: Mask
    weight: Floats | None

    def among(self, members: Mask) -> "Clusters":
        return Clusters(self.numbers[members], self.is_error[members], take_optional(self.weight, members))

    @cached_property
    def _errors(self) -> Floats:
        errors = self.is_error if self.weight is None else self.is_error * self.weight
        return np.bincount(self.numbers, errors).astype(float)

    @cached_property
    def design_effect(self) -> float:
        """How many of these cases say as much as one independent case does."""
        cases = np.bincount(self.numbers, self.weight)
        if not 0 < self._errors.sum() < cases.sum():
            return 1.0
        rate = self._errors.sum() / cases.sum()
        variance_if_independent = cases.sum() * rate * (1 - rate)
        return max(1.0, float(np.sum((self._errors - rate * cases) ** 2) / variance_if_independent))

    @property
    def burst_count(self) -> float:
        """Over how many clusters the errors are spread, if each had as many."""
        return effective_size(self._errors)
