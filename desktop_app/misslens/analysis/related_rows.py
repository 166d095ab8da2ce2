"""Warning of related rows that nobody has stated, where they are nearly free to find."""

from misslens.analysis.explaining.cluster_guess import clustering_columns
from misslens.core.formatting import quoted
from misslens.core.result_warning import ResultWarning, WarningKind
from misslens.core.row_work import visits_rows
from misslens.reading.loading import LoadedData

_MOST_ROWS = 100_000
"""The search takes another pass over the file."""


@visits_rows
def find_unstated_cluster(loaded: LoadedData) -> str | None:
    """A column such as patient_id, whose rows share their labels or errors and still count as independent."""
    if len(loaded.dataset) > _MOST_ROWS or loaded.settings.score is None or loaded.validation.clusters is not None:
        return None
    if loaded.dataset.hides_cases:
        return None
    return next(iter(clustering_columns(loaded, named_like_ids=True)), None)


def unstated_cluster_warnings(name: str | None) -> tuple[ResultWarning, ...]:
    if name is None:
        return ()
    text = f"Rows with the same {quoted(name)} tend to share their labels or errors, so the intervals are too narrow."
    kind = WarningKind("The rows seem related", "Name that column with --cluster.")
    return (ResultWarning("rows-not-independent", text, kind),)
