"""The cutoffs at which an engine's counts say nothing, because they fall within a step of grouped scores."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class UnknownCutoffs:
    """Those above the lowest oriented score of a step, up to its highest. Every case of a step has its lowest."""

    lowest: Floats
    highest: Floats
    """Both ascend."""

    @classmethod
    def of_steps(cls, ends: Floats) -> "UnknownCutoffs":
        """`ends` has a column for each step, with its two oriented ends in either order."""
        return cls(np.sort(ends.min(axis=0)), np.sort(ends.max(axis=0)))

    def __contains__(self, cutoff: float) -> bool:
        step = self._first_step_reaching(cutoff)
        return step < len(self.lowest) and float(self.lowest[step]) < cutoff

    def top_of_step(self, score: float) -> float:
        """The highest score of this one's step, or itself if it lies in none."""
        step = self._first_step_reaching(score)
        if step < len(self.lowest) and float(self.lowest[step]) <= score:
            return float(self.highest[step])
        return score

    def _first_step_reaching(self, score: float) -> int:
        # A score of another type would make NumPy convert the whole array first.
        return int(self.highest.searchsorted(np.asarray(score, self.highest.dtype)))
