"""The positives that an earlier run may have caught, and that the present run no longer counts."""

from dataclasses import dataclass

import numpy as np

from misslens.core.arrays import Floats, int_if_whole


@dataclass(frozen=True, eq=False)
class DroppedCases:
    """As the earlier run has them, the most suspicious first. So those that it caught are always the first few."""

    ascending_scores: Floats
    running_weight: Floats
    """That of none of them, of the first, of the first two, and so on."""
    first_ids: tuple[str, ...]

    def _count_caught(self, earlier_cutoff: float) -> int:
        scores = self.ascending_scores
        return len(scores) - int(np.searchsorted(scores, scores.dtype.type(earlier_cutoff)))

    def weight_caught(self, earlier_cutoff: float) -> float:
        return int_if_whole(self.running_weight[self._count_caught(earlier_cutoff)])

    def ids_caught(self, earlier_cutoff: float) -> tuple[str, ...]:
        return self.first_ids[: self._count_caught(earlier_cutoff)]
