"""Confines a run to the incidents of its own time, so that one log can serve several runs.

Alone, a file misses every logged incident for which it has no rows. Among runs, those of other times are other runs'.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.analysis.change.earlier_loading import with_dataset
from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.reading.cases.incident_log import overlap_warnings
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings


class TimeSpan(NamedTuple):
    """From the first row of a run to its last."""

    first: int
    last: int

    @classmethod
    def of(cls, dataset: Dataset) -> "TimeSpan":
        assert dataset.times is not None, "a log needs times"
        return cls(int(dataset.times.instant.min()), int(dataset.times.instant.max()))

    def is_mostly_within(self, other: "TimeSpan") -> bool:
        overlap = min(self.last, other.last) - max(self.first, other.first)
        return 2 * overlap >= self.last - self.first


@visits_rows
def are_of_other_times(before: LoadedData, now: LoadedData) -> bool:
    """False for two detectors' scores of one time, whose incidents are the same."""
    if before.dataset.log is None or now.dataset.log is None:
        return False
    earlier_span = TimeSpan.of(before.dataset)
    span = TimeSpan.of(now.dataset)
    return not (span.is_mostly_within(earlier_span) or earlier_span.is_mostly_within(span))


def is_confined(loaded: LoadedData) -> bool:
    log = loaded.prepared.read.log
    return log is not None and log.of_other_times is not None


@visits_rows
def confined(loaded: LoadedData, *, to_own_time: bool, shares_bounds: bool = False) -> LoadedData:
    """`loaded` itself if that changes nothing.

    shares_bounds: its --from and --until are another file's too, and so do not say how long it ran.
    """
    dataset = loaded.prepared.imported.read
    if dataset.log is None or dataset.times is None:
        return loaded
    shares_bounds = shares_bounds or bool(loaded.settings.against)
    of_other_times = _of_other_times(dataset, loaded.settings, shares_bounds=shares_bounds) if to_own_time else None
    if _are_equal(of_other_times, dataset.log.of_other_times):
        return loaded
    log = replace(dataset.log, of_other_times=of_other_times)
    warnings = [warning for warning in dataset.warnings if warning.code != "log-barely-overlaps"]
    if of_other_times is None or of_other_times.all():
        warnings += overlap_warnings(log, dataset.times)
    return with_dataset(loaded, replace(dataset, log=log, warnings=tuple(warnings)))


def _are_equal(mask: Mask | None, other: Mask | None) -> bool:
    return mask is other if mask is None or other is None else np.array_equal(mask, other)


def _of_other_times(dataset: Dataset, settings: Settings, *, shares_bounds: bool) -> Mask:
    """The incidents that could not be caught while the run lasted. A bound of its own says how long that was."""
    log = dataset.log
    assert log is not None
    span = TimeSpan.of(dataset)
    deadline = IncidentTiming.from_settings(settings).deadline
    last_chance = log.end if deadline is None else np.minimum(log.end, log.start.instant + deadline)
    are_too_early = (last_chance < span.first) & (shares_bounds or dataset.since is None)
    are_too_late = (log.start.instant > span.last) & (shares_bounds or dataset.until is None)
    of_other_times: Mask = are_too_early | are_too_late
    return of_other_times
