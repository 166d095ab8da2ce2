"""The warnings that go with a comparison of two runs. The earlier run's own are otherwise never seen."""

from collections.abc import Iterator

import numpy as np

from misslens.analysis.change.own_time import TimeSpan
from misslens.analysis.change.same_rows import own_row_count
from misslens.core.formatting import format_count
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.evaluation.scored_evaluation import evaluate_data
from misslens.evaluation.warnings.result_warnings import result_warnings
from misslens.reading.columns.plain_ids import id_hashes_of_both
from misslens.reading.loading import LoadedData

_CODES_THAT_SPOIL_A_COMPARISON = (
    "one-class",
    "labels-only-for-alerts",
    "labels-immature",
    "worse-than-chance",
    "log-barely-overlaps",
    "ids-nearly-match",
    "filter-value-absent",
    "time-reading",
    "reading",
)


@visits_rows
def comparison_warnings(
    name: str, before: LoadedData, now: LoadedData, *, is_latest: bool
) -> tuple[ResultWarning, ...]:
    return (
        *_uncounted_incident_warnings(before, now, is_latest=is_latest),
        *_shared_labels_warnings(name, before, now),
        *_warnings_of_earlier(name, before, now),
    )


def _warnings_of_earlier(name: str, before: LoadedData, now: LoadedData) -> Iterator[ResultWarning]:
    # What is said of today's reading mostly holds for both files.
    said_already = {warning.code for warning in now.prepared.warnings}
    for warning in result_warnings(evaluate_data(before.settings, before.threshold_analysis)):
        if warning.code in _CODES_THAT_SPOIL_A_COMPARISON and warning.code not in said_already:
            yield ResultWarning("earlier-run-doubtful", f"In the earlier run, {name}: {warning.text}")


def _uncounted_incident_warnings(before: LoadedData, now: LoadedData, *, is_latest: bool) -> Iterator[ResultWarning]:
    """Between two runs, or after the last, the detector may have been down."""
    log = now.dataset.log
    if log is None or log.of_other_times is None or before.dataset.log is None:
        return
    onsets = log.start.instant[log.of_other_times]
    span = TimeSpan.of(now.dataset)
    earlier_span = TimeSpan.of(before.dataset)
    is_uncounted = (onsets > earlier_span.last) & (onsets < span.first)
    if is_latest:
        is_uncounted |= onsets > max(span.last, earlier_span.last)
    if is_uncounted.any():
        incidents = format_count(int(is_uncounted.sum()), "logged incident begins", "logged incidents begin")
        text = (
            f"{incidents} between the two runs or after them, where there are no scores. Neither run counts that time."
        )
        yield ResultWarning("incidents-in-no-run", text)


def _shared_labels_warnings(name: str, before: LoadedData, now: LoadedData) -> Iterator[ResultWarning]:
    """Labels without a row count only under --unscored unflagged."""
    if now.settings.is_ranking or not now.validation.counts_unscored:
        return
    if not now.settings.id or all(own_row_count(run) == len(run.dataset) for run in (before, now)):
        return
    earlier_ids, ids = id_hashes_of_both((before.table, now.table), now.settings.id)
    earlier_rows, earlier_labels = np.split(earlier_ids, [own_row_count(before)])
    rows, labels = np.split(ids, [own_row_count(now)])
    strays = int(np.isin(labels, earlier_rows).sum() + np.isin(earlier_labels, rows).sum())
    # Among the same cases, a label without a row is one that the detector skipped.
    if strays and 2 * np.isin(rows, earlier_rows).sum() <= len(rows):
        cases = format_count(strays, "labelled case")
        text = f"This run and {name} count {cases} of each other as not flagged, since their labels cover both."
        yield ResultWarning("runs-share-labels", text)
