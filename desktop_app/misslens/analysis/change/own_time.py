"""Confines a run to the incidents of its own time, so that one log can serve several runs.

Alone, a file misses every logged incident for which it has no rows. Among runs, those of other times are other runs'.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from misslens.core.arrays import Mask
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import Dataset
from misslens.evaluation.incidents.timing import IncidentTiming
from misslens.evaluation.prepared_data import prepare_again
from misslens.evaluation.threshold_analysis import analyse_thresholds
from misslens.reading.incident_log import overlap_warnings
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
def confined(loaded: LoadedData, *, to_own_time: bool) -> LoadedData:
    """`loaded` itself if that changes nothing. Otherwise it has the labels as imported."""
    imported = loaded.prepared.imported
    dataset = imported.read
    if dataset.log is None or to_own_time == is_confined(loaded):
        return loaded
    of_other_times = _of_other_times(dataset, loaded.settings) if to_own_time else None
    log = replace(dataset.log, of_other_times=of_other_times)
    assert dataset.times is not None, "a log needs times"
    warnings = [warning for warning in dataset.warnings if warning.code != "log-barely-overlaps"]
    if of_other_times is None or of_other_times.all():
        warnings += overlap_warnings(log, dataset.times)
    dataset = replace(dataset, log=log, warnings=tuple(warnings))
    prepared = prepare_again(imported, dataset, loaded.settings)
    return replace(loaded, threshold_analysis=analyse_thresholds(prepared, loaded.settings, loaded.grouping))


def _of_other_times(dataset: Dataset, settings: Settings) -> Mask:
    """The incidents that could not be caught while the run lasted. A stated bound says how long that was."""
    log = dataset.log
    assert log is not None
    span = TimeSpan.of(dataset)
    deadline = IncidentTiming.from_settings(settings).deadline
    last_chance = log.end if deadline is None else np.minimum(log.end, log.start.instant + deadline)
    are_too_early = (last_chance < span.first) & (dataset.since is None)
    are_too_late = (log.start.instant > span.last) & (dataset.until is None)
    of_other_times: Mask = are_too_early | are_too_late
    return of_other_times
