"""Warning of related rows for which the intervals cannot allow."""

import numpy as np

from misslens.core.formatting import format_count, quoted
from misslens.core.result_warning import ResultWarning
from misslens.core.row_work import visits_rows
from misslens.core.times import NO_TIME
from misslens.evaluation.data.dataset import POSITIVE
from misslens.evaluation.splits.clusters import FEWEST_CLUSTERS, count_values
from misslens.evaluation.splits.split import Split
from misslens.evaluation.splits.steady_beat import BEAT_TOLERANCE, steady_beat

_FEWEST_POSITIVES = 20
_LEAST_LENGTHENING = 3
"""How many times as long as chance would make them the runs of positives must be."""


@visits_rows
def independence_warnings(split: Split) -> tuple[ResultWarning, ...]:
    text = _too_few_clusters(split) or _too_few_subjects(split) or _positives_in_runs(split)
    return () if text is None else (ResultWarning("rows-not-independent", text),)


def _too_few_clusters(split: Split) -> str | None:
    if split.clusters is None or split.cluster_count >= min(FEWEST_CLUSTERS, split.row_counts.evaluated):
        return None
    clusters = format_count(split.cluster_count, "cluster")
    if split.clusters.column is not None:
        clusters += f" by {quoted(split.clusters.column)}"
    return f"The rows form only {clusters}: too few to show how much clusters differ."


def _too_few_subjects(split: Split) -> str | None:
    """The rows of a few entities still form clusters where they have times."""
    subject = split.dataset.entity or split.dataset.query
    clusters = split.clusters
    if subject is None or (clusters is not None and (clusters.column or clusters.period)):
        return None
    count = count_values(subject.codes, split.evaluated)
    if count in (1, split.row_counts.evaluated):
        return None
    return f"Rows share {count} values of {quoted(subject.name)}, too few to allow for. Intervals hold for these alone."


def _positives_in_runs(split: Split) -> str | None:
    dataset = split.dataset
    beat = None if split.clusters is not None else steady_beat(dataset)
    if beat is None or dataset.times is None:
        return None
    times = dataset.times.instant[split.evaluated & (dataset.label == POSITIVE)]
    times = np.sort(times[times != NO_TIME])
    if len(times) < _FEWEST_POSITIVES:
        return None
    runs = 1 + int(np.count_nonzero(np.diff(times) > (1 + BEAT_TOLERANCE) * beat))
    runs_by_chance = len(times) * (1 - len(times) / split.row_counts.evaluated)
    if _LEAST_LENGTHENING * runs > runs_by_chance:
        return None
    return (
        f"The {len(times):,} positive rows come in {format_count(runs, 'unbroken run')}, "
        "but the intervals take them to be independent."
    )
