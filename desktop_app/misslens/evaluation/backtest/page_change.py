"""Each incident's first page under two policies. Counts and medians hide the incidents that change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Mask
from misslens.evaluation.backtest.pages import IncidentPages, Pages


@dataclass(frozen=True, eq=False)
class PageChange:
    """The incidents of one split, which are the same and in the same order under every policy."""

    current: IncidentPages
    proposed: IncidentPages

    @classmethod
    def of(cls, current: Pages | None, proposed: Pages | None) -> "PageChange | None":
        """None without incidents, and while either side's pages are being counted."""
        if current is None or proposed is None or current.incidents is None or proposed.incidents is None:
            return None
        return cls(current.incidents, proposed.incidents)

    @cached_property
    def is_lost(self) -> Mask:
        """Paged in time only under the current policy."""
        return self.current.is_paged & ~self.proposed.is_paged

    @cached_property
    def is_later(self) -> Mask:
        """Paged in time under both, but later under the proposed policy. None is without times."""
        has_times = self.current.incidents.spans.dataset.times is not None
        is_later: Mask = self.current.is_paged & self.proposed.is_paged & (self.waits > 0) & has_times
        return is_later

    @cached_property
    def waits(self) -> Floats:
        """The seconds by which each first page comes later. NaN if either policy never pages."""
        return self.proposed.delays - self.current.delays

    @property
    def lost(self) -> int:
        return int(np.count_nonzero(self.is_lost))

    @property
    def gained(self) -> int:
        return self.proposed.paged - self.current.paged + self.lost

    @property
    def later(self) -> int:
        return int(np.count_nonzero(self.is_later))
