"""Which incidents are detected at one threshold, and how soon."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misslens.core.arrays import Floats, Mask, reaches
from misslens.evaluation.incidents.cases import IncidentCases


@dataclass(frozen=True, eq=False)
class Detection:
    """How the incidents fare at one cutoff. Arrays follow `incidents.numbers`."""

    incidents: IncidentCases
    cutoff: float
    alert_share: float | None
    """The share of scored rows that are flagged."""
    false_alarms: float

    @property
    def has_times(self) -> bool:
        """Without a time column, incidents are caught or missed but have no delay."""
        return self.incidents.spans.dataset.times is not None

    @cached_property
    def delays(self) -> Floats:
        return self.incidents.delays(self.cutoff)

    @cached_property
    def sorted_delays(self) -> Floats:
        """Of the detected incidents only."""
        return np.sort(self.delays)[: self.detected]

    @cached_property
    def is_in_time(self) -> Mask:
        peak_score = self.incidents.peak_score
        return reaches(peak_score, self.cutoff)

    @property
    def detected(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.delays)))

    @property
    def in_time(self) -> int:
        return int(np.count_nonzero(self.is_in_time))

    @property
    def late(self) -> int:
        return self.detected - self.in_time

    @property
    def never(self) -> int:
        return len(self.incidents) - self.detected

    def delay(self, quantile: float) -> float | None:
        """Among the detected incidents only, so it must be shown beside `never`."""
        if not self.has_times or not self.detected:
            return None
        return float(np.quantile(self.sorted_delays, quantile))

    @property
    def false_alarms_per_day(self) -> float | None:
        return self.false_alarms / self.incidents.days if self.incidents.days else None

    @property
    def caught_by_chance(self) -> float:
        """How many incidents random flags at the same rate would catch in time."""
        chance_of_no_flag = (1 - (self.alert_share or 0.0)) ** self.incidents.chances
        return float(np.sum(1 - chance_of_no_flag))

    def outcome(self, index: int) -> str:
        if self.is_in_time[index]:
            return "in time"
        if not self.incidents.has_rows[index]:
            return "no data"
        if np.isnan(self.delays[index]):
            return "below threshold"
        return "too late"
