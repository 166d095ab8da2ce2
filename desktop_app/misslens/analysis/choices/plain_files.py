"""A file so plain that the import step would have nothing to ask, and nothing to tell."""

from misslens.analysis.choices.preview import begin_preview, preview_all_rows, preview_first_rows
from misslens.analysis.choices.proposals import RecallMapping
from misslens.core.row_work import visits_rows
from misslens.evaluation.data.dataset import POSITIVE
from misslens.reading.inputs import Inputs
from misslens.reading.loading import LoadedData
from misslens.settings.settings import Settings

_PLAIN_SETTINGS = {"label", "score", "positive", "negative"}
_PLAIN_POSITIVES = ({"1"}, {"true"})


@visits_rows
def read_if_plain(inputs: Inputs, settings: Settings, recall_mapping: RecallMapping) -> LoadedData | None:
    """Plain is a label of 0 and 1 and a score that clearly rises with it, in every row, and no other column."""
    preview = preview_first_rows(inputs, begin_preview(settings, is_new=True), recall_mapping)
    table = preview.table
    if preview.error is not None or table is None or len(table.names) != 2 or table.notes or table.unnamed_columns:
        return None
    preview = preview_all_rows(inputs, preview, None)
    loaded = preview.loaded
    if loaded is None or preview.question is not None or not _is_plain(loaded):
        return None
    return loaded


def _is_plain(loaded: LoadedData) -> bool:
    positives = {value.text.lower() for value in loaded.labelling.values if value.meaning == POSITIVE}
    rows = loaded.validation.row_counts
    return (
        bool(loaded.settings.score)
        and loaded.settings.stated().keys() <= _PLAIN_SETTINGS
        and positives in _PLAIN_POSITIVES
        and len(loaded.labelling.values) == 2
        and rows.evaluated == rows.read
        and loaded.validation.row_sweep.roc_area.differs_from_chance
    )
