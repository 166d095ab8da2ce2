"""The warnings that go with a comparison of two runs. The earlier run's own are otherwise never seen."""

from collections.abc import Iterator

import numpy as np

from misslens.core.arrays import Ints, Mask
from misslens.core.formatting import format_count
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.incidents.spans import NO_ROW
from misslens.evaluation.scored_evaluation import evaluate_data
from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.reading.loading import LoadedData

_CODES_THAT_SPOIL_A_COMPARISON = (
    "one-class",
    "labels-only-for-alerts",
    "worse-than-chance",
    "log-barely-overlaps",
    "ids-nearly-match",
    "filter-value-absent",
    "time-reading",
    "reading",
)


@visits_rows
def comparison_warnings(name: str, before: LoadedData, now: LoadedData) -> tuple[ResultWarning, ...]:
    shared_log = tuple(_shared_log_warnings(name, before, now))
    if shared_log:
        return shared_log
    # What is said of today's reading mostly holds for both files.
    said_already = {warning.code for warning in now.prepared.warnings}
    return tuple(
        ResultWarning("earlier-run-doubtful", f"In the earlier run, {name}: {warning.text}")
        for warning in result_warnings(evaluate_data(before.settings, before.threshold_analysis))
        if warning.code in _CODES_THAT_SPOIL_A_COMPARISON and warning.code not in said_already
    )


def _shared_log_warnings(name: str, before: LoadedData, now: LoadedData) -> Iterator[ResultWarning]:
    strays = _count_incidents_during(before, now) + _count_incidents_during(now, before)
    if strays:
        text = (
            f"This run and {name} share an incident log, and count as missed {format_count(strays, 'incident')} "
            "from each other's time."
        )
        yield ResultWarning("runs-share-log", text)


def _count_incidents_during(run: LoadedData, other: LoadedData) -> int:
    """Those that a run counts though they lie outside its time, and inside the other's."""
    incidents = run.validation.incidents
    if incidents is None or run.dataset.log is None or other.dataset.log is None:
        return 0
    onsets = incidents.spans.onset[incidents.numbers]
    lacks_rows = incidents.spans.first_row[incidents.numbers] == NO_ROW
    return int(np.count_nonzero(lacks_rows & ~_are_during(onsets, run) & _are_during(onsets, other)))


def _are_during(instants: Ints, run: LoadedData) -> Mask:
    assert run.dataset.times is not None, "a log needs times"
    times = run.dataset.times.instant
    times = times[times != NO_TIME]
    during: Mask = (instants >= times.min()) & (instants <= times.max())
    return during
